#include "cli/finishing.h"

#include <algorithm>

namespace lambent::cli {

namespace fs = std::filesystem;

bool finish_safely(const ImageWriter& writer, const Paths& files, Finishing finishing, RenderResult& result) {
  bool denoised = true;
  if (const std::optional<Guides> guides = std::exchange(finishing.denoise, {})) {
    constexpr double kSecondsWorthSaving = 10;
    const auto fullest =
        std::ranges::find_if(files, [&](const fs::path& file) { return writer.keeps_passes(file); });
    if (!files.empty() && (result.seconds > kSecondsWorthSaving || result.interrupted))
      attempt([&] { writer.write(fullest == files.end() ? files.front() : *fullest, result); });
    say("Denoising.");
    denoised = attempt([&] { denoise(result, *guides); });
    if (!denoised) say("Writing the render as it is.");
  }
  return attempt([&] { finish(result, finishing); }) && denoised;
}

bool write_all(const ImageWriter& writer, const Paths& files, const RenderResult& result) {
  bool all_written = true;
  for (const fs::path& file : files) {
    all_written &= attempt([&] {
      const auto [more, numbered] = writer.write(file, result);
      say("Wrote {}{}", file.string(),
          more == 0
              ? ""
              : fmt::format(", and {} more as {}", more, ImageWriter::file_of_pass(file, "PASS").string()));
      for (const fs::path& other : numbered)
        say("One of them is {}, to spare another program's file.", other.string());
    });
  }
  return all_written;
}

}  // namespace lambent::cli
