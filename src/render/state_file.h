#pragma once

#include <optional>

#include "base/archive.h"
#include "compile/compile.h"
#include "transport/iterations.h"

namespace lambent {

// All that a checkpoint keeps of a render.
struct Headway {
  transport::RenderState& state;
  transport::Position position{};
  // The state before the first iteration that a limit cut short. A longer render goes on from there, since it
  // would have taken that iteration whole.
  std::optional<transport::RenderState> fork{};
  uint32_t short_iterations = 0;  // Since then.
};

// Each member is a section of its own, and each layer goes by its pass's name, so that the file depends on
// neither padding nor the order of the kernel's layers. The names start with `prefix`. Throws Error.
void write_state(ArchiveWriter& file, const std::string& prefix, const CompiledScene& scene,
                 const transport::RenderState& state);

// Into a new state. Returns false if what had been learned is of no use here and must be learned again.
// Throws Error.
bool read_state(const ArchiveReader& file, const std::string& prefix, const CompiledScene& scene,
                transport::RenderState& state);

}  // namespace lambent
