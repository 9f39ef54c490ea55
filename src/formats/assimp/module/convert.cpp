#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Exporter.hpp>
#include <assimp/Importer.hpp>
#include <cmath>
#include <memory>
#include <mutex>
#include <set>

#include "formats/assimp/module.h"

namespace lambent::assimp {
namespace {

template <class Item>
void remove_all(Item**& items, unsigned& count) {
  for (unsigned i = 0; i < count; ++i) delete items[i];
  delete[] items;
  items = nullptr;
  count = 0;
}

// In these formats a texture replaces the colour, where in glTF it multiplies it.
void adapt(aiMaterial& material, Conversion& result) {
  const aiColor4D white(1, 1, 1, 1);
  if (material.GetTextureCount(aiTextureType_DIFFUSE) + material.GetTextureCount(aiTextureType_BASE_COLOR) >
      0) {
    material.AddProperty(&white, 1, AI_MATKEY_COLOR_DIFFUSE);
    material.AddProperty(&white, 1, AI_MATKEY_BASE_COLOR);
  }
  // The strength and colour of a Phong highlight would be taken for a scale on Fresnel's term.
  material.RemoveProperty(AI_MATKEY_SPECULAR_FACTOR);
  material.RemoveProperty(AI_MATKEY_COLOR_SPECULAR);
  // An index of 1 is what exporters write for none, and would take the highlight away.
  if (float ior = 0; material.Get(AI_MATKEY_REFRACTI, ior) == AI_SUCCESS && ior <= 1)
    material.RemoveProperty(AI_MATKEY_REFRACTI);
  // FBX's own rule for roughness ends at a shininess of 100. This one is from Walter et al. 2007.
  float shininess = 0, roughness = 0;
  material.Get(AI_MATKEY_ROUGHNESS_FACTOR, roughness);
  if (material.Get(AI_MATKEY_SHININESS, shininess) == AI_SUCCESS && shininess > 0 && roughness <= 0) {
    roughness = std::pow(2 / (shininess + 2), 0.25f);
    material.AddProperty(&roughness, 1, AI_MATKEY_ROUGHNESS_FACTOR);
  }
  for (const aiTextureType type :
       {aiTextureType_HEIGHT, aiTextureType_DISPLACEMENT, aiTextureType_OPACITY, aiTextureType_SHININESS}) {
    if (material.GetTextureCount(type) > 0)
      result.warnings.push_back(std::string("textures of the kind '") + aiTextureTypeToString(type) +
                                "' are left out");
  }
}

// Some importers mend a broken file by a guess, and only say so to Assimp's one global log.
class Complaints final : public Assimp::LogStream {
 public:
  explicit Complaints(Conversion& result) : result_(result) {
    Assimp::DefaultLogger::create(nullptr, Assimp::Logger::NORMAL, 0)->attachStream(this, kSeverities);
  }
  ~Complaints() override {
    Assimp::DefaultLogger::get()->detachStream(this, kSeverities);
    Assimp::DefaultLogger::kill();
  }
  Complaints(const Complaints&) = delete;
  Complaints& operator=(const Complaints&) = delete;

  // A line is "Error, T0: text", or starts with "Warn". Warnings are chatter, but for the one by which it
  // passes over the missing end of an ASCII STL file.
  void write(const char* message) override {
    constexpr size_t kMost = 8;
    std::string text = message;
    if (text.find("unexpected EOF") != std::string::npos) result_.failure = "it is cut short";
    if (text.starts_with("Warn")) return;
    text = text.substr(text.find(": ") + 2);
    std::erase(text, '\n');
    if (text.find("out of range") != std::string::npos)
      result_.failure = text;  // It would use another index.
    if (seen_.size() < kMost && seen_.insert(text).second) result_.warnings.push_back(text);
  }

 private:
  static constexpr unsigned kSeverities = Assimp::Logger::Err | Assimp::Logger::Warn;
  static inline std::mutex one_at_a_time;
  std::scoped_lock<std::mutex> turn_{one_at_a_time};
  Conversion& result_;
  std::set<std::string> seen_;
};

void convert(const char* file, Conversion& result) {
  const Complaints complaints(result);
  Assimp::Importer importer;
  if (importer.ReadFile(file, aiProcess_ValidateDataStructure | aiProcess_Triangulate |
                                  aiProcess_JoinIdenticalVertices | aiProcess_SortByPType |
                                  aiProcess_GlobalScale) == nullptr) {
    result.failure = importer.GetErrorString();
    return;
  }
  if (!result.failure.empty()) return;
  const std::unique_ptr<aiScene> scene(importer.GetOrphanedScene());
  if (scene->mNumMeshes == 0) {
    result.failure = "it has no mesh";
    return;
  }
  // Each format has its own axes and units for them, which Assimp does not bring to one.
  if (scene->HasCameras() || scene->HasLights())
    result.warnings.emplace_back("cameras and lights are left out; export glTF to keep them");
  if (scene->HasAnimations())
    result.warnings.emplace_back("animations are not played, so the scene is in its default pose");
  remove_all(scene->mCameras, scene->mNumCameras);
  remove_all(scene->mLights, scene->mNumLights);
  remove_all(scene->mAnimations, scene->mNumAnimations);
  for (unsigned i = 0; i < scene->mNumMaterials; ++i) adapt(*scene->mMaterials[i], result);

  Assimp::Exporter exporter;
  const aiExportDataBlob* blob = exporter.ExportToBlob(scene.get(), "glb2");
  if (blob == nullptr) {
    result.failure = exporter.GetErrorString();
    return;
  }
  result.glb.assign(static_cast<const char*>(blob->data), blob->size);
}

}  // namespace
}  // namespace lambent::assimp

void lambent_convert_to_glb(const char* file, lambent::assimp::Conversion* result) {
  try {
    lambent::assimp::convert(file, *result);
  } catch (const std::exception& failure) {
    result->failure = failure.what();
  }
}
