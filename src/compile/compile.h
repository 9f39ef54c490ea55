#pragma once

#include <map>

#include "base/memo.h"
#include "compile/pass_list.h"
#include "kernel/types/scene.h"
#include "scene/scene.h"

namespace lambent {

// The kernel's tables, and what its layers stand for. The layers are those of the light passes, then a
// shadow catcher's sums, then those of the probes.
struct CompiledScene : kernel::FlatScene {
  PassList passes;

  // One for each of `passes.data`.
  struct DataSource {
    std::optional<kernel::Probe> probe;  // None if it needs no rays.
    std::vector<std::pair<std::string, float>> ids;
  };
  std::vector<DataSource> data_sources;

  // What the user calls the kernel's objects and lights.
  struct Names {
    struct Object {
      std::string name, material;
      bool is_mesh;
    };
    std::vector<Object> objects;
    std::map<uint32_t, std::string> lights;  // By the first of each one's indices among all lights.
  } names;

  Memo memo;  // What the next compilation may use again.
};

enum class Naming { kNothing, kEverything };

// Validates a scene, reads its images and lays it out as the kernel's tables, as it is at `animation.frame`.
// Throws Error.
CompiledScene compile(const Scene& scene, Warnings& warnings, Naming naming = Naming::kNothing);

// Fills `next`, which is new but for a memo that follows the other's, with no more work than what differs
// from `previous` needs. It takes the large tables of that, and leaves the rows that it uses as they are.
// Throws Error.
void recompile(const Scene& scene, Warnings& warnings, CompiledScene& next, CompiledScene& previous);
// Makes `previous` whole again, whether or not `recompile` threw.
void undo_recompile(CompiledScene& next, CompiledScene& previous);

}  // namespace lambent
