#pragma once

#include "compile/fingerprint.h"

namespace lambent::compiler {

// The parts of a still scene as bytes for a digest. Stored fingerprints depend on every byte, so what a scene
// of an earlier release gives must never change: a new field may add bytes only where it has not its default.
std::string describe_geometry(const Scene& scene, FileDigests& known);
std::string describe_materials(const Scene& scene, FileDigests& known);
std::string describe_lights(const Scene& scene, FileDigests& known);
std::string describe_camera(const Camera& camera, FileDigests& known);
std::string describe_passes(const Scene& scene, FileDigests& known);

}  // namespace lambent::compiler
