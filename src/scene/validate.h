#pragma once

#include "base/memo.h"
#include "scene/scene.h"

namespace lambent {

// As `validate`, but it does not look again at the meshes that `memo` knows to be sound.
void validate(const Scene& scene, Memo& memo);

class Check;
// `mesh` is the part's own, if it has one.
void check_blur(const Check& check, const Blur* blur, const Mesh* mesh);
void check_refinement(const Check& check, const Object& object, const Scene& scene);
void check_creases(const Check& check, const Mesh& mesh);

}  // namespace lambent
