#pragma once

#include <filesystem>

#include "scene/scene.h"

// A scene on its way to a machine that has none of its files.
namespace lambent {

// Writes a valid, staged scene into an empty folder: as a native scene, with what that format cannot hold
// beside it. The file `contents` there lists KEY=VALUE, each ended by a zero byte:
//
//   scene                       the native scene
//   file                        each file that it needs, itself included. They find each other by relative
//                               paths, so they may be copied to the same places below any folder
//   input                       each further file that no output may replace
//   pixels, parts, workers...   what a cluster has to know of the settings
//
// All paths are absolute. Throws Error.
void write_bundle(Scene scene, const std::filesystem::path& folder, Warnings& warnings);

// `file` is the native scene, or its copy. Throws Error.
Scene read_bundle(const std::filesystem::path& file);

}  // namespace lambent
