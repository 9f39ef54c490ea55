#include "base/files.h"
#include "cli/image_files.h"
#include "cli/messages.h"
#include "cli/verbs.h"
#include "image/read.h"
#include "render/layers.h"
#include "render/outputs.h"
#include "render/pass_header.h"
#include "render/pictures.h"
#include "scene/settings_table.h"

namespace lambent::cli {

int tonemap(const TonemapOptions& options) {
  if (options.outputs.empty()) throw UsageError("tonemap needs -o FILE");
  for (const std::filesystem::path& file : options.outputs) {
    check_image_name(file);
    check_not_read(file, {options.image});
    if (!is_for_display(output_format(file))) {
      throw UsageError(fmt::format("cannot write '{}': tonemap makes a .png, .jpg or .ppm", file.string()));
    }
  }
  // A render's EXR says how it was shown, and the options change that.
  StoredRender stored;
  if (lower_extension(options.image) == ".exr" && is_from_lambent(options.image)) {
    stored = read_render(options.image, is_catcher_name);
  } else {
    stored.result.image = read_image(options.image);
  }
  Settings& settings = stored.settings;
  ShownWarnings warnings;
  try {
    for (const Override& change : options.overrides)
      set_setting(settings, change.key, change.value, {change.option});
  } catch (const Error& failure) {
    throw UsageError(failure.what());
  }
  for (const Override& change : options.overrides) {
    if (change.key.starts_with("tonemap.") && change.option != "--operator" &&
        settings.tonemap.curve == ToneOperator::kOff) {
      warnings.add({}, "{} does nothing without an operator; add --operator photographic", change.option);
    }
    if (change.key.starts_with("bloom.") && change.option != "--bloom" && settings.bloom.strength == 0)
      warnings.add({}, "{} does nothing without bloom; add --bloom 0.2", change.option);
    if (change.option == "--view") settings.color.gamma = 0;
  }
  warnings.show();
  add_bloom(stored.result.image, settings.bloom);
  stored.options.color = view_of(settings, ocio_config());
  for (const std::filesystem::path& file : options.outputs) {
    write_beauty(file, stored.result, stored.options);
    say("Wrote {}", file.string());
  }
  return kDone;
}

}  // namespace lambent::cli
