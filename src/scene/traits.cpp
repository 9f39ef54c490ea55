#include "scene/traits.h"

namespace lambent {

void inherit(Traits& traits, const Traits& above) {
  traits.labels.insert(traits.labels.end(), above.labels.begin(), above.labels.end());
  if (above.role != Role::kOrdinary) traits.role = above.role;
  for (const auto& ray : kRayKinds) traits.visibility.*ray.sees &= above.visibility.*ray.sees;
  if (!above.light_group.empty()) traits.light_group = above.light_group;
  if (above.links != LightLinks{}) traits.links = above.links;
  traits.is_light &= above.is_light;
  traits.gives_indirect &= above.gives_indirect;
  traits.receives_indirect &= above.receives_indirect;
  traits.direct &= above.direct;
  traits.indirect &= above.indirect;
}

}  // namespace lambent
