#pragma once

// Samples that are not text, so they are made and not checked in. Each comes with a scene that reads it.

#include <filesystem>
#include <string>

namespace lambent::testing {

// Two meshes, of which the scene takes both.
void make_serialized(const std::filesystem::path& file, const std::filesystem::path& scene);

// One mesh before `deflated_mesh`, since zlib's checksum would stop every change to it.
void make_inflated_mesh(const std::filesystem::path& file, const std::filesystem::path& scene);
std::string deflated_mesh(const std::string& inflated);

void make_vol(const std::filesystem::path& file, const std::filesystem::path& scene);

// It is its own scene.
void make_glb(const std::filesystem::path& file, const std::filesystem::path& scene);

}  // namespace lambent::testing
