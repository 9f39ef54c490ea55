#include "render/finish.h"

#include "compile/pass_list.h"

namespace lambent {
namespace {

// The user may have given them other names.
Guides guides_among(const PassList& passes) {
  Guides guides;
  for (const DataPass& pass : passes.data) {
    if (pass.kind == DataKind::kAlbedo) guides.albedo = pass.name;
    if (pass.kind == DataKind::kNormal) guides.normal = pass.name;
  }
  return guides;
}

}  // namespace

Finishing finishing_of(const Scene& scene, Warnings& warnings) {
  Finishing finishing{.denoise = {}, .bloom = scene.settings.bloom};
  if (scene.settings.render.denoise) finishing.denoise = guides_among(list_passes(scene, warnings));
  return finishing;
}

void finish(RenderResult& result, const Finishing& finishing) {
  if (finishing.denoise) denoise(result, *finishing.denoise);
}

}  // namespace lambent
