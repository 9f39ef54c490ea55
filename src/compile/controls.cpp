#include "compile/controls.h"

#include <algorithm>
#include <array>

#include "kernel/controls.h"

namespace lambent::compiler {
namespace {

using kernel::ControlState;

// The bits of a control class. With none, the event is no bounce.
constexpr uint32_t kBounces = 1, kIsDiffuse = 2, kGivesNone = 4, kReceivesNone = 8;

uint32_t flags_of(Gives type, const Traits& traits) {
  const bool direct = traits.direct && (type == Gives::kBoth || type == Gives::kDirect);
  const bool indirect = traits.indirect && (type == Gives::kBoth || type == Gives::kIndirect);
  return (direct ? 0 : kernel::kGivesNoDirect) | (indirect ? 0 : kernel::kGivesNoIndirect);
}

ControlState after(ControlState state, uint32_t event) {
  using enum ControlState;
  if ((event & kBounces) == 0) return state;
  const bool diffuse = (event & kIsDiffuse) != 0;
  const bool closes = diffuse && (event & kReceivesNone) != 0;
  const auto past_diffuse = [&](ControlState open, ControlState closed) {
    return (event & kGivesNone) != 0 ? kDead : closes ? closed : open;
  };
  switch (state) {
    case kUnscattered:
      return !diffuse ? kSpecularOnce : closes ? kDiffuseOnceClosed : kDiffuseOnce;
    case kSpecularOnce:
    case kSpecularOnly:
      return !diffuse ? kSpecularOnly : closes ? kSpecularClosed : kSpecular;
    case kDiffuseOnce:
    case kDiffuse:
      return past_diffuse(kDiffuse, kDiffuseClosed);
    case kSpecular:
      return past_diffuse(kSpecular, kSpecularClosed);
    case kGathering:
      return past_diffuse(kGathering, kGatheringClosed);
    default:
      return kDead;
  }
}

double gain(const Illumination& illumination, ControlState state, size_t channel) {
  if (state == ControlState::kDead) return 0;
  if (state < ControlState::kDiffuse) return illumination.direct ? 1 : 0;
  if (state >= ControlState::kGathering) return 1;
  if (!illumination.indirect) return 0;
  return state < ControlState::kSpecularOnly
             ? illumination.diffuse_multiplier * illumination.diffuse_color.at(channel)
             : illumination.specular_multiplier * illumination.specular_color.at(channel);
}

}  // namespace

bool has_controls(const Scene& scene) {
  const auto is_controlled = [](const auto& part) {
    const Traits& traits = part.traits;
    return !traits.direct || !traits.indirect || !traits.gives_indirect || !traits.receives_indirect;
  };
  return scene.settings.illumination != Illumination{} || std::ranges::any_of(scene.objects, is_controlled) ||
         std::ranges::any_of(scene.lights, is_controlled);
}

uint32_t control_flags(const Illumination& illumination, const Light& light) {
  // In the order of LightKind.
  const std::array types{
      illumination.point,       illumination.spot,        illumination.directional, illumination.area,
      illumination.environment, illumination.environment, illumination.ambient,     Gives::kBoth};
  return flags_of(types.at(static_cast<size_t>(light.kind)), light.traits);
}

uint32_t control_flags(const Illumination& illumination, const Traits& emissive) {
  return flags_of(illumination.emissive, emissive);
}

uint32_t control_class(const Alphabet& alphabet, uint32_t event) {
  const lpe::Event& what = alphabet.events[event];
  if (what.type > lpe::Type::kVolume || what.mode == lpe::Mode::kStraight) return 0;
  const Exclusions& excluded = alphabet.exclusions[event];
  return kBounces | (what.mode == lpe::Mode::kDiffuse ? kIsDiffuse : 0) |
         (excluded.from_giving ? kGivesNone : 0) | (excluded.from_receiving ? kReceivesNone : 0);
}

kernel::Automaton compile_controls(const Illumination& illumination, const Alphabet& alphabet,
                                   std::span<const uint32_t> examples, kernel::FlatScene& flat) {
  std::vector<uint32_t>& rows = flat.automaton_rows;
  kernel::Automaton automaton{};
  automaton.mask = kernel::kControlStates - 1;
  automaton.first_next = static_cast<uint32_t>(rows.size());
  automaton.scatter_classes = static_cast<uint32_t>(examples.size());
  for (uint32_t state = 0; state < kernel::kControlStates; ++state) {
    for (const uint32_t event : examples)
      rows.push_back(static_cast<uint32_t>(after(ControlState{state}, control_class(alphabet, event))));
  }
  flat.sweep.has_controls = true;
  flat.sweep.first_gain = static_cast<uint32_t>(rows.size());
  for (const uint32_t further : {0u, kBounces}) {
    for (size_t channel = 0; channel < 3; ++channel) {
      for (uint32_t state = 0; state < kernel::kControlStates; ++state) {
        rows.push_back(
            bits_of(static_cast<float>(gain(illumination, after(ControlState{state}, further), channel))));
      }
    }
  }
  return automaton;
}

}  // namespace lambent::compiler
