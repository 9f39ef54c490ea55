#pragma once

#include "compile/rules.h"

namespace lambent::compiler {

// Whether anything leaves out or filters direct or indirect light.
bool has_controls(const Scene& scene);

// The flags of an emitter: kGivesNoDirect and kGivesNoIndirect.
uint32_t control_flags(const Illumination& illumination, const Light& light);
uint32_t control_flags(const Illumination& illumination, const Traits& emissive);

// Events that the controls treat alike have one number.
uint32_t control_class(const Alphabet& alphabet, uint32_t event);

// Appends the automaton's rows and gains, and marks `flat.sweep`. `examples` has an event of each scatter
// class.
kernel::Automaton compile_controls(const Illumination& illumination, const Alphabet& alphabet,
                                   std::span<const uint32_t> examples, kernel::FlatScene& flat);

}  // namespace lambent::compiler
