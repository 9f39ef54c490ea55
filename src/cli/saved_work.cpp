#include "cli/saved_work.h"

#include <fmt/ranges.h>

#include "cli/finishing.h"
#include "cli/frames.h"
#include "cli/image_files.h"
#include "render/checkpoint.h"
#include "render/finished_frames.h"
#include "render/part_file.h"

namespace lambent::cli {

int merge(const Paths& parts, const Paths& outputs) {
  if (outputs.empty()) throw UsageError("merge needs -o FILE");
  for (const std::filesystem::path& file : outputs) {
    check_image_name(file);
    check_not_read(file, parts);
  }
  Merged merged = merge_parts(parts);
  merged.outline.sources = parts;
  const ImageWriter writer(merged.outline, ocio_config());
  Warnings shown_with_the_parts;
  const Finishing finishing = finishing_of(merged.outline, shown_with_the_parts);
  say("Merged {} {}: {}x{} at {} samples per pixel", parts.size(), parts.size() == 1 ? "part" : "parts",
      merged.result.image.width, merged.result.image.height, merged.result.samples_per_pixel);
  const bool finished = finish_safely(writer, {}, finishing, merged.result);
  return write_all(writer, outputs, merged.result) && finished ? kDone : kFailed;
}

std::optional<Facts> describe_saved_work(const std::filesystem::path& file) {
  const std::optional<std::string> kind = archive_kind_of(file);
  if (kind == kFinishedFramesKind.name)
    return Facts{{"finished frames", ranges_of(FinishedFrames(file).frames())}};
  const bool is_part = kind == kPartKind.name;
  if (!is_part && kind != kCheckpointKind.name) return {};
  const ArchiveReader stored(file, is_part ? kPartKind : kCheckpointKind);
  stored.verify();
  Facts facts{
      {"kind", fmt::format("{}, version {}, undamaged", *kind, stored.version())},
      {"part", is_part ? to_string(Part{stored.number<uint32_t>("number"), stored.number<uint32_t>("count")})
                       : stored.text("part")},
      {"frame", fmt::to_string(fmt::join(stored.read<uint32_t>("size"), "x"))},
      {"samples", fmt::format("{} per pixel", stored.number<uint32_t>("samples"))},
      {"rendered for", duration_text(stored.number<double>("seconds"))}};
  for (const std::string& line : stored.texts("fingerprint")) facts.emplace_back("fingerprint", line);
  return facts;
}

}  // namespace lambent::cli
