#pragma once

#include "compile/compile.h"
#include "compile/materials.h"

namespace lambent::compiler {

// From indirect light.
struct Exclusions {
  bool from_giving = false, from_receiving = false;

  friend auto operator<=>(const Exclusions&, const Exclusions&) = default;
};

// The events that can occur in a scene, with only the labels that its passes mention.
struct Alphabet {
  std::vector<lpe::Event> events;
  std::vector<Exclusions> exclusions;   // Of each event's object.
  std::vector<std::string> labels;      // All that the scene has, mentioned or not.
  uint32_t albedo, user_end, backdrop;  // Events that no light has.
  bool has_backdrop;                    // Whether some light is a background too.
};

// Applies the traits of objects and lights: fills the visibilities, rules, emitters and links, once the
// lights are there. `event_classes` and each emitter's terminal class are left as indices into the result.
Alphabet compile_rules(const Scene& scene, const Pieces& pieces, const LobeLabels& lobe_labels,
                       const LightSources& sources, const MediumTable& media, CompiledScene& flat);

}  // namespace lambent::compiler
