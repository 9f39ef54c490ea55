#include "backends/cuda/launcher.h"

#include "backends/cuda/bvh/build.h"
#include "backends/cuda/wavefront.h"
#include "base/library_folder.h"

namespace lambent::cuda {
namespace {

Memo::Key key_of_geometry(const kernel::FlatScene& scene) {
  Memo::Key key("gpu hierarchy", scene.bodies, scene.body_meshes, scene.transforms, scene.movements,
                scene.visibilities);
  for (const kernel::Mesh& mesh : scene.meshes) key.add(mesh.serial);
  for (const Quadric& quadric : scene.quadrics) key.add(quadric.bounds);
  return key;
}

}  // namespace

std::filesystem::path installed_kernels() { return library_folder() / "lambent_kernels.fatbin"; }

std::unique_ptr<transport::Launcher> make_launcher(const kernel::FlatScene& scene, Memo* memo) {
  // First, so that a machine with no GPU is told at once.
  std::unique_ptr<Executor> gpu = make_gpu_executor(installed_kernels());
  if (memo == nullptr) return make_wavefront(std::move(gpu), scene, build_bvh(scene));
  return make_wavefront(std::move(gpu), scene,
                        *memo->get(key_of_geometry(scene), [&] { return build_bvh(scene); }));
}

}  // namespace lambent::cuda
