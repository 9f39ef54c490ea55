#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/digest.h"
#include "scene/scene.h"

namespace lambent {

// kFilm includes how pixels are sampled: the seed, the noise level and learning.
enum class Aspect { kGeometry, kMaterials, kLights, kCamera, kFilm, kPasses, kSettings };
inline constexpr std::array kAllAspects{Aspect::kGeometry, Aspect::kMaterials, Aspect::kLights,
                                        Aspect::kCamera,   Aspect::kFilm,      Aspect::kPasses,
                                        Aspect::kSettings};

// What decides a frame's samples, as KEY=VALUE in the order of the keys, for ArchiveWriter::add_texts. A key
// is an aspect, with a digest of its parts, or a setting.
//
// It comes from the scene's description, by the names of the native format, and leaves out whatever has its
// default. Files count by their bytes. So it outlasts a move to another folder, a new layout of the tables,
// and the keys and settings that a later release adds. It ignores where a render stops, what runs it, and how
// it is shown.
using Fingerprint = std::vector<std::string>;

// The frames of one scene may share these, so that each file is read once.
using FileDigests = std::map<std::filesystem::path, Digest>;

// Of a valid scene that has a camera, as it is at `animation.frame`. Throws Error.
Fingerprint fingerprint_of(const Scene& scene, FileDigests* known = nullptr);

// Empty if they agree in `aspects`. Otherwise the causes, such as "the lights differ; film.filter was box and
// is now tent".
std::string differences(const Fingerprint& before, const Fingerprint& now,
                        std::span<const Aspect> aspects = kAllAspects);

}  // namespace lambent
