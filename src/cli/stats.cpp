#include "cli/stats.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "base/files.h"

namespace lambent::cli {
namespace {

// Not getrusage: its peak survives exec, and so may be that of the program that started this one.
nlohmann::ordered_json peak_memory_bytes() {
  std::ifstream status("/proc/self/status");
  uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024;
  }
  return nullptr;
}

}  // namespace

void write_stats(const std::filesystem::path& file, const Stats& stats, const RenderResult& result) {
  const nlohmann::ordered_json json{{"seconds",
                                     {{"load", stats.load_seconds},
                                      {"prepare", stats.prepare_seconds},
                                      {"indirect", stats.indirect_seconds},
                                      {"render", stats.render_seconds},
                                      {"denoise", stats.denoise_seconds},
                                      {"write", stats.write_seconds}}},
                                    {"width", result.image.width},
                                    {"height", result.image.height},
                                    {"samples_per_pixel", result.samples_per_pixel},
                                    {"rays", stats.rays},
                                    {"interrupted", result.interrupted},
                                    {"isa", stats.isa},
                                    {"peak_memory_bytes", peak_memory_bytes()}};
  write_file(file, json.dump(2) + '\n');
}

}  // namespace lambent::cli
