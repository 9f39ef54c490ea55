// What libFuzzer calls; tools/fuzz.py builds and runs it. libFuzzer leaves arguments that start with --
// alone:
//   --list            prints the parsers' names
//   --parser=NAME     chooses one
//   --sample=FILE     writes its sample there

#include <tbb/global_control.h>

#include <cstdlib>
#include <span>

#include "base/files.h"
#include "fuzz/parsers.h"
#include "image/read.h"

namespace {

std::optional<lambent::testing::Trial>& trial() {
  static std::optional<lambent::testing::Trial> chosen;
  return chosen;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter): libFuzzer sets them.

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  lambent::limit_image_threads(1);
  for (const std::string_view argument : std::span(*arguments, *count)) {
    const std::string_view value = argument.substr(argument.find('=') + 1);
    if (argument.starts_with("--parser=")) trial().emplace(value);
    if (argument.starts_with("--sample=")) lambent::write_file(value, trial().value().sample());
    if (argument != "--list") continue;
    for (const std::string& name : lambent::testing::parser_names()) fmt::print("{}\n", name);
    std::exit(0);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    trial().value().read({data, data + size});
  } catch (const lambent::Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}

// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)
