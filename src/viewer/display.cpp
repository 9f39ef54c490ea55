#include "viewer/display.h"

#include <algorithm>

#include "render/layers.h"
#include "render/pictures.h"
#include "render/relight.h"
#include "viewer/live_denoiser.h"

namespace lambent::viewer {
namespace {

constexpr uint32_t kWidestThumbnail = 480;

bool wants_denoising(const State& state) {
  const Frame* frame = state.frame.get();
  if (frame == nullptr || !state.can_denoise) return false;
  const auto chosen = state.changes.settings.find("render.denoise");
  const Layer* layer = find_layer(frame->result, state.pass);
  return chosen != state.changes.settings.end() && chosen->second == "true" &&
         (layer == nullptr || is_light_pass(*layer));
}

bool is_outdated(const Frame& frame, const State& state) {
  return !frame.is_first && frame.take != state.take;
}

// The mixed beauty if the frame has no such pass.
Picture compose(const Frame& frame, const std::string& pass, const Changes& changes,
                const ViewSettings& view) {
  const RenderResult& whole = frame.result;
  if (const Layer* layer = find_layer(whole, pass)) return picture_of(whole, *layer, view);
  RenderResult mixed;
  mixed.image = whole.image;
  std::ranges::copy_if(whole.layers, std::back_inserter(mixed.layers), [&](const Layer& layer) {
    return is_catcher(layer) || changes.gains.contains(layer.name);
  });
  apply_gains(mixed, changes.gains);
  if (std::optional<Image> flat = flattened(mixed, view.exposure)) mixed.image = std::move(*flat);
  return {std::move(mixed.image), view, {}};
}

Image shrunk(const Image& image, uint32_t by) {
  Image small((image.width + by - 1) / by, (image.height + by - 1) / by, {0, 0, 0, 0});
  for (uint32_t y = 0; y < image.height; ++y) {
    const uint32_t rows = std::min(by, image.height - y / by * by);
    for (uint32_t x = 0; x < image.width; ++x) {
      Vec4f& sum = small.at(x / by, y / by);
      sum = sum + image.at(x, y) * (1.f / static_cast<float>(rows * std::min(by, image.width - x / by * by)));
    }
  }
  return small;
}

}  // namespace

void apply_gains(RenderResult& result, const std::map<std::string, Color>& gains) {
  std::vector<Gain> present;
  for (const auto& [pass, factor] : gains) {
    const Layer* layer = find_layer(result, pass);
    if (layer != nullptr && is_light_pass(*layer)) present.push_back({pass, factor});
  }
  Warnings of_one_set;
  relight(result, present, of_one_set);
}

Finishing finishing_for(const Frame& frame, const Changes& changes, bool may_denoise) {
  Scene bare;
  bare.settings = with_look(frame.scene->settings, changes);
  const bool denoises = std::exchange(bare.settings.render.denoise, false) && may_denoise &&
                        find_layer(frame.result, frame.guides.albedo) != nullptr &&
                        find_layer(frame.result, frame.guides.normal) != nullptr;
  bare.settings.render.smooth = false;  // The frame has the denoiser's guides instead.
  Warnings none;
  Finishing finishing = finishing_of(bare, none);
  if (denoises) finishing.denoise = frame.guides;
  return finishing;
}

bool shows_clean(const State& state) {
  return wants_denoising(state) && state.clean && state.clean->mix == state.mix;
}

const Frame* shown_frame(const State& state) {
  return shows_clean(state) ? state.clean->frame.get() : state.frame.get();
}

bool needs_denoising(const State& state) {
  if (!wants_denoising(state) || is_outdated(*state.frame, state)) return false;
  if (!shows_clean(state)) return true;
  const Frame &done = *state.clean->frame, &next = *state.frame;
  if (&done == &next) return false;
  // It takes its time from the render, and a few more samples would hardly show.
  return next.is_preview || next.is_last || done.is_preview || done.take != next.take ||
         next.result.samples_per_pixel >= 2 * done.result.samples_per_pixel;
}

std::string packed(const Image& image, const ViewSettings& view) {
  const std::array size{image.width, image.height};
  const std::vector<uint8_t> bytes = display_bytes(image, view);
  return std::string(reinterpret_cast<const char*>(size.data()), sizeof size)
      .append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

std::string main_picture(const State& state, const std::filesystem::path& ocio_config) {
  const Frame* frame = shown_frame(state);
  if (frame == nullptr) throw Error("there is no picture yet");
  const ViewSettings view = view_of(with_look(frame->scene->settings, state.changes), ocio_config);
  Picture picture = shows_clean(state) ? Picture{state.clean->image, view, {}}
                                       : compose(*frame, state.pass, state.changes, view);
  if (find_layer(frame->result, state.pass) != nullptr || !state.scene)
    return packed(picture.image, picture.view);
  RenderResult beauty;
  beauty.image = std::move(picture.image);
  beauty.sprites = frame->result.sprites;
  // Sprites are hidden by a pass of depth.
  const auto is_depth = [&](const Layer& layer) {
    return beauty.sprites && layer.channels == std::vector<std::string>{"Z"};
  };
  std::ranges::copy_if(frame->result.layers, std::back_inserter(beauty.layers), is_depth);
  finish(beauty, finishing_for(*frame, state.changes, false));
  return packed(beauty.image, view);
}

std::string thumbnail(const State& state, const std::string& pass, const std::filesystem::path& ocio_config) {
  if (!state.full_frame) throw Error("there is no picture yet");
  const Frame& frame = *state.full_frame;
  const Picture picture = compose(frame, pass, state.changes,
                                  view_of(with_look(frame.scene->settings, state.changes), ocio_config));
  return packed(shrunk(picture.image, (picture.image.width + kWidestThumbnail - 1) / kWidestThumbnail),
                picture.view);
}

void keep_denoising(Board& board) {
  LiveDenoiser denoiser;
  for (State state; !(state = board.wait(needs_denoising)).closing;) {
    if (!needs_denoising(state)) continue;
    const Frame& frame = *state.frame;
    const auto is_wanted = [&] {
      return board.shows(
          [&](const State& now) { return !now.closing && now.mix == state.mix && !is_outdated(frame, now); });
    };
    try {
      Image image = compose(frame, state.pass, state.changes, view_of(frame.scene->settings)).image;
      if (!denoiser.filter(image, frame, is_wanted)) continue;
      const auto clean = std::make_shared<const Clean>(state.frame, state.mix, std::move(image));
      board.write([&](State& now) { now.clean = clean; });
    } catch (const std::exception& failure) {
      board.write([&](State& now) {
        now.can_denoise = false;
        now.load_warnings.emplace_back(failure.what());
      });
    }
  }
}

}  // namespace lambent::viewer
