#include "effects/splats.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "effects/patterns.h"
#include "kernel/camera.h"

namespace lambent::effects {
namespace {

constexpr float kLeastRadius = 1.25f;  // In pixels. Smaller sprites would flicker as they cross pixels.
constexpr float kLeastBillowing = 3;   // In pixels.

class Projector {
 public:
  explicit Projector(const Overlay& overlay)
      : camera_(overlay.camera),
        at_origin_(overlay.camera),
        window_(overlay.window),
        is_flat_(camera_.projection <= kernel::Projection::kOrthographic) {
    at_origin_.to_world = at_origin_.to_local = as<float>(kIdentity);
    const Vec3f axis = camera_.to_world.z;
    unit_ = length(axis);
  }

  // False if it touches no pixel.
  bool project(const Sprite& sprite, Splat& splat) const {
    const Vec3f local = camera_.to_local.vector(sprite.position - camera_.to_world.origin);
    const float radius = sprite.radius / unit_, depth = is_flat_ ? -local.z : length(local);
    // A puff fades as the camera enters it, and so never pops.
    const float nearness = smooth_step((depth - camera_.near_clip) / (2 * radius));
    if (!(nearness > 0 && radius > 0) || depth > camera_.far_clip) return false;

    // Its axes face the camera. The first follows its stretch, or else points anywhere.
    const Frame<float> facing =
        is_flat_ ? Frame<float>{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}} : frame_around(local / depth);
    const Vec3f drawn_out = facing.to_local(camera_.to_local.vector(sprite.stretch));
    const float stretch = sqrt(square(drawn_out.x) + square(drawn_out.y));
    const Vec2f turn = stretch > 0         ? Vec2f{drawn_out.x, drawn_out.y} * (1 / stretch)
                       : sprite.billow > 0 ? unit_circle(Dice(~sprite.seed)())
                                           : Vec2f{1, 0};
    const Vec3f along = facing.to_world({turn.x, turn.y, 0}), across = facing.to_world({-turn.y, turn.x, 0});
    const Vec2f centre = kernel::project(at_origin_, local);
    const auto pixels_per_unit = [&](const Vec3f& axis) {
      const float step = 0.01f * depth;
      return (kernel::project(at_origin_, local + axis * step) - centre) * (1 / step);
    };
    Vec2f a = pixels_per_unit(along), b = pixels_per_unit(across);
    const float magnification = sqrt(abs(a.x * b.y - a.y * b.x));

    // Defocus and the least size make it wider and thinner, so that it hides and gives as much as before.
    const float defocus = camera_.aperture_radius * abs(depth / camera_.focus_distance - 1);
    const float wide = max(sqrt(square(radius) + square(defocus)), kLeastRadius / magnification);
    const float thinning = nearness * square(radius) / (wide * (wide + stretch));
    a = a * (wide + stretch), b = b * wide;
    splat.centre = centre - Vec2f{to_float(window_.x), to_float(window_.y)};
    if (!bound(splat, {sqrt(square(a.x) + square(b.x)), sqrt(square(a.y) + square(b.y))})) return false;

    const float per_area = 1 / (a.x * b.y - a.y * b.x), pixels = wide * magnification;
    splat.to_u = Vec2f{b.y, -b.x} * per_area;
    splat.to_v = Vec2f{-a.y, a.x} * per_area;
    splat.front = (depth - radius) * unit_;
    splat.per_depth = 0.5f / sprite.radius;
    splat.opacity = (sprite.solid ? min(sprite.opacity, 1.f) : sprite.opacity) * thinning;
    splat.color = sprite.color;
    splat.glow = sprite.solid ? sprite.glow : sprite.glow * thinning;
    const Vec3f light = camera_.to_local.vector(sprite.towards_light) * unit_;
    splat.shading = {dot(light, along), dot(light, across)};
    splat.billow = sprite.billow * smooth_step(pixels / kLeastBillowing - 0.5f);
    splat.phases = sprite.phases;
    splat.sharpness = sprite.solid ? max(0.5f * wide / max(defocus, 1 / magnification), 1.5f) : 0;
    const float bending = sprite.bends() ? nearness * magnification / unit_ *
                                               smooth_step(1 - length(local) * unit_ / sprite.reach)
                                         : 0;
    splat.distortion = sprite.distortion * bending;
    splat.blur = sprite.blur * bending;
    return std::isfinite(per_area);
  }

 private:
  bool bound(Splat& splat, const Vec2f& reach) const {
    const auto pixel = [](float at, uint32_t size) {
      return static_cast<int32_t>(clamp(at + 0.5f, 0.f, to_float(size)));
    };
    splat.x0 = pixel(splat.centre.x - reach.x, window_.width);
    splat.x1 = pixel(splat.centre.x + reach.x, window_.width);
    splat.y0 = pixel(splat.centre.y - reach.y, window_.height);
    splat.y1 = pixel(splat.centre.y + reach.y, window_.height);
    return splat.x0 < splat.x1 && splat.y0 < splat.y1;
  }

  const kernel::Camera& camera_;
  kernel::Camera at_origin_;
  kernel::Window window_;
  bool is_flat_;
  float unit_;  // The length in the world of one unit of the camera's space.
};

// All that sorting and binning read, so that they need not visit the splats.
struct Place {
  uint32_t depth;  // The bits of a positive float sort as it does.
  Splats::Entry entry;
  uint16_t first_row, last_row;
  bool is_seen, bends;
};

// A stable radix sort, so that the cost is linear and equal depths keep their order.
void sort_by_depth(std::vector<Place>& places) {
  constexpr int kBits = 11;
  std::vector<Place> sorted(places.size());
  for (int shift = 0; shift < 32; shift += kBits) {
    const auto digit = [&](const Place& place) { return (place.depth >> shift) % (1 << kBits); };
    std::array<uint32_t, 1 << kBits> starts{};
    for (const Place& place : places) ++starts[digit(place)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0u);
    for (const Place& place : places) sorted[starts[digit(place)]++] = place;
    places.swap(sorted);
  }
}

}  // namespace

Splats::Splats(const Overlay& overlay)
    : all(std::make_unique_for_overwrite<Splat[]>(overlay.sprites.size())),
      seen((overlay.window.height + Tile::kSide - 1) / Tile::kSide),
      bending(seen.size()) {
  const Projector projector(overlay);
  std::vector<Place> places(overlay.sprites.size());
  tbb::parallel_for(tbb::blocked_range<uint32_t>(0, places.size(), 1024), [&](const auto& range) {
    for (uint32_t i = range.begin(); i < range.end(); ++i) {
      const Sprite& sprite = overlay.sprites[i];
      Splat& splat = all[i];
      if (!projector.project(sprite, splat)) continue;
      const auto tile = [](int32_t pixel) { return static_cast<uint16_t>(pixel / Tile::kSide); };
      places[i] = {bits_of(max(splat.front + sprite.radius, 0.f)),
                   {i, tile(splat.x0), tile(splat.x1 - 1)},
                   tile(splat.y0),
                   tile(splat.y1 - 1),
                   sprite.is_seen(),
                   splat.distortion > 0 || splat.blur > 0};
    }
  });
  sort_by_depth(places);
  for (const Place& place : places) {
    for (uint32_t row = place.first_row; row <= place.last_row; ++row) {
      if (place.is_seen) seen[row].push_back(place.entry);
      if (place.bends) bending[row].push_back(place.entry);
    }
  }
}

}  // namespace lambent::effects
