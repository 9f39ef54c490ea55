#include "backends/cpu/launcher.h"
#include "runner.h"

int main(int count, char** arguments) {
  using namespace lambent;
  return tools::run(count, arguments, [](const tools::Pack& pack, const tools::Options& /*options*/) {
    return cpu::make_launcher(pack.scene, cpu::available_isas().front());
  });
}
