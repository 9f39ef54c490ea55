#pragma once

#include "lpe/expression.h"
#include "scene/scene.h"

namespace lambent {

inline constexpr size_t kMostPasses = 256;

struct LightPass {
  std::string name;
  Location location;
  lpe::Expression expression;
  bool built_in;  // So it may rightly be empty.
};

enum class DataKind {
  // Averaged as the beauty is.
  kAlbedo,
  kNormal,
  kUv,
  kOcclusion,
  kTexture,
  kAttribute,
  kCryptoObject,
  kCryptoMaterial,
  kCryptoAsset,
  // Taken at the pixel's centre.
  kDepth,
  kDistance,
  kPosition,
  kMotion,
  kObjectId,
  kMaterialId,
  kCachePoints,
  kPhotons,
  // Of the beauty's samples.
  kVariance,
  kSamples,
};

struct DataPass {
  std::string name;
  DataKind kind;
  uint32_t texture = 0;      // An index into Scene::textures.
  std::string attribute{};   // The name of a Mesh::Attribute.
  bool is_borrowed = false;  // Smoothing needs it, and it is gone from the finished render.
};

// The passes of a scene, with sets expanded, expressions parsed, and each name legal and used once.
struct PassList {
  std::vector<LightPass> light;
  std::vector<DataPass> data;
  std::vector<std::vector<std::string>> sets;  // The names of passes that add up to the beauty.
};

bool is_smoothed(const Settings& settings);

// Adds the guides of denoising or smoothing. Throws Error.
PassList list_passes(const Scene& scene, Warnings& warnings);

// The labels by which expressions and `lightgroups` know an emitter's group.
std::string light_group_of(const Light& light);
std::string light_group_of(const Traits& object, const Material& emissive);

}  // namespace lambent
