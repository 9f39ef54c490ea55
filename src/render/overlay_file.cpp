#include "render/overlay_file.h"

#include "backends/cpu/launcher.h"
#include "effects/compositor.h"
#include "scene/effect.h"

namespace lambent {
namespace {

using effects::Overlay;
using effects::Sprite;

constexpr const char* kPositions = "sprites.position";
constexpr const char* kPassNames = "sprites.pass_names";

// Calls visit(section, rows, member, number), where the member is made of numbers of that type.
template <class AnyOverlay, class Visit>
void for_each_section(AnyOverlay& overlay, const Visit& visit) {
  auto& sprites = overlay.sprites;
  visit(kPositions, sprites, &Sprite::position, 0.f);
  visit("sprites.radius", sprites, &Sprite::radius, 0.f);
  visit("sprites.stretch", sprites, &Sprite::stretch, 0.f);
  visit("sprites.opacity", sprites, &Sprite::opacity, 0.f);
  visit("sprites.color", sprites, &Sprite::color, 0.f);
  visit("sprites.glow", sprites, &Sprite::glow, 0.f);
  visit("sprites.towards_light", sprites, &Sprite::towards_light, 0.f);
  visit("sprites.billow", sprites, &Sprite::billow, 0.f);
  visit("sprites.phases", sprites, &Sprite::phases, 0.f);
  visit("sprites.distortion", sprites, &Sprite::distortion, 0.f);
  visit("sprites.blur", sprites, &Sprite::blur, 0.f);
  visit("sprites.reach", sprites, &Sprite::reach, 0.f);
  visit("sprites.seed", sprites, &Sprite::seed, 0u);
  visit("sprites.pass_kinds", overlay.passes, &std::pair<std::string, size_t>::second, size_t{});

  using View = kernel::Camera;
  std::span camera(&overlay.camera, 1);
  visit("sprites.to_world", camera, &View::to_world, 0.f);
  visit("sprites.to_local", camera, &View::to_local, 0.f);
  visit("sprites.projection", camera, &View::projection, uint8_t{});
  visit("sprites.centre", camera, &View::centre, 0.f);
  visit("sprites.scale", camera, &View::scale, 0.f);
  visit("sprites.lens", camera, &View::distortion, 0.f);
  visit("sprites.aperture_radius", camera, &View::aperture_radius, 0.f);
  visit("sprites.focus_distance", camera, &View::focus_distance, 0.f);
  visit("sprites.near_clip", camera, &View::near_clip, 0.f);
  visit("sprites.far_clip", camera, &View::far_clip, 0.f);
  std::span window(&overlay.window, 1);
  visit("sprites.window", window, std::identity(), 0u);
}

}  // namespace

void write_overlay(ArchiveWriter& file, const Overlay& overlay) {
  for_each_section(overlay, [&]<class Number>(const char* name, const auto& rows, auto member,
                                              Number /*type*/) { file.add<Number>(name, rows, member); });
  std::vector<uint8_t> solid(overlay.sprites.size());
  std::ranges::transform(overlay.sprites, solid.begin(), &Sprite::solid);
  file.add<uint8_t>("sprites.solid", solid);
  file.add_number<uint8_t>("sprites.distorts", overlay.camera.distorts);
  std::vector<std::string> names(overlay.passes.size());
  std::ranges::transform(overlay.passes, names.begin(), &std::pair<std::string, size_t>::first);
  file.add_texts(kPassNames, names);
}

std::shared_ptr<const Overlay> read_overlay(const ArchiveReader& file) {
  if (!file.has(kPositions)) return nullptr;
  auto overlay = std::make_shared<Overlay>();
  overlay->routines = &effects::routines_for(cpu::available_isas().front());
  overlay->sprites.resize(file.count<Vec3f>(kPositions));
  for (std::string& name : file.texts(kPassNames)) overlay->passes.emplace_back(std::move(name), 0);
  for_each_section(*overlay, [&]<class Number>(const char* name, auto& rows, auto member, Number /*type*/) {
    file.read_into<Number>(name, rows, member);
  });
  std::vector<uint8_t> solid(overlay->sprites.size());
  file.read_into<uint8_t>("sprites.solid", solid);
  for (size_t i = 0; i < solid.size(); ++i) overlay->sprites[i].solid = solid[i] != 0;
  overlay->camera.distorts = file.number<uint8_t>("sprites.distorts") != 0;
  for (const auto& [name, kind] : overlay->passes) {
    if (kind >= kEffectPasses.size()) file.fail(fmt::format("the pass '{}' is of no known kind", name));
  }
  return overlay;
}

}  // namespace lambent
