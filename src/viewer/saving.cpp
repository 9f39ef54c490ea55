#include "viewer/saving.h"

#include "base/files.h"
#include "base/temporary_folder.h"
#include "render/layers.h"
#include "render/outputs.h"
#include "render/pictures.h"
#include "viewer/display.h"

namespace lambent::viewer {
namespace {

namespace fs = std::filesystem;

// The faders' passes are scaled too, so that they still add up. Other light passes would not, and go.
void mix(RenderResult& result, const std::map<std::string, Color>& gains) {
  if (gains.empty()) return;
  apply_gains(result, gains);
  const auto has_gain = [&](const std::string& pass) { return gains.contains(pass); };
  std::erase_if(result.sets, [&](const auto& set) { return std::ranges::none_of(set, has_gain); });
  std::erase_if(result.layers, [&](const Layer& layer) {
    return is_light_pass(layer) && std::ranges::none_of(result.sets, [&](const auto& set) {
             return std::ranges::count(set, layer.name) > 0;
           });
  });
  for (Layer& layer : result.layers) {
    if (!is_light_pass(layer) || !has_gain(layer.name)) continue;
    const Color gain = gains.at(layer.name);
    for (size_t i = 0; i < layer.values.size(); ++i) layer.values[i] *= gain[static_cast<int>(i % 3)];
  }
}

std::string on_one_line(std::string text) {
  std::erase_if(text, [](unsigned char c) { return c < ' ' || c >= 0x7f; });
  return text;
}

}  // namespace

std::string saved_image(const State& state, const std::string& extension, const ViewerOptions& options) {
  if (!state.full_frame) throw Error("there is no picture yet");
  const Frame& frame = *state.full_frame;
  Scene scene = *frame.scene;
  scene.settings = with_look(scene.settings, state.changes);
  scene.settings.film.separate_passes = false;
  RenderResult result = frame.result;
  mix(result, state.changes.gains);

  // A PNG is of the pass that is shown, and no other is worth denoising for it.
  const bool is_png = extension == ".png";
  if (is_png) {
    result.sets.clear();
    std::erase_if(result.layers,
                  [&](const Layer& layer) { return is_light_pass(layer) && layer.name != state.pass; });
  }
  finish(result, finishing_for(frame, state.changes, true));

  const TemporaryFolder folder;
  const fs::path file = folder.path / ("image" + extension);
  WriteOptions plain;
  plain.color = view_of(scene.settings, options.ocio_config);
  if (const Layer* layer = is_png ? find_layer(result, state.pass) : nullptr) {
    const Picture picture = picture_of(result, *layer, plain.color);
    plain.color = picture.view;
    write_image(file, picture.image, plain);
  } else if (state.scene) {
    ImageWriter(scene, options.ocio_config).write(file, result);
  } else {
    write_beauty(file, result, plain);
  }
  return read_file(file);
}

std::string saved_overlay(const State& state, const ViewerOptions& options) {
  if (!state.scene) throw Error("an image has no scene to lay changes over");
  std::string command = "lambent render";
  for (const fs::path& file : options.scene.files) command += " " + file.string();
  command += " THIS_FILE";
  for (const std::string& choice : options.scene.assumptions) command += " --assume " + choice;
  Warnings warnings;
  const std::string overlay = whole_overlay(*state.scene, state.changes, warnings);
  std::string header = fmt::format("# {}\n", on_one_line(command));
  for (const std::string& warning : warnings.messages())
    header += fmt::format("# Warning: {}\n", on_one_line(warning));
  return header + overlay;
}

}  // namespace lambent::viewer
