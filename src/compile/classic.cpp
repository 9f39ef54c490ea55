#include "compile/classic.h"

#include "compile/program.h"

namespace lambent::compiler {
namespace {

using kernel::EventMode;
using kernel::EventType;
using kernel::Fresnel;
using kernel::LobeKind;

ClassicLobe reflection(LobeKind kind, EventMode mode, const ColorInput& weight, float factor = 1) {
  ClassicLobe lobe{{}, {}, {weight.value * factor, weight.texture}};
  lobe.form.kind = kind;
  lobe.form.event = {EventType::kReflect, mode, mode == EventMode::kDiffuse ? kDiffuseLobe : kSpecularLobe};
  return lobe;
}

void use_conductor_fresnel(const Material& material, ClassicLobe& lobe) {
  lobe.form.fresnel = Fresnel::kGoodConductor;
  lobe.numbers.ior = material.ior;
  lobe.numbers.k = all_three(material.classic.extinction);
}

void use_facet_fresnel(const Material& material, ClassicLobe& lobe) {
  const Classic& classic = material.classic;
  use_conductor_fresnel(material, lobe);
  if (!classic.schlick) return;
  lobe.form.fresnel = Fresnel::kSchlick;
  lobe.numbers.color = all_three(square((classic.facet_ior - 1) / (classic.facet_ior + 1)));
}

ClassicLobe diffuse(const Material& material) {
  const Brdf brdf = material.classic.brdf;
  const bool normalized =
      brdf == Brdf::kNormalizedPhong || brdf == Brdf::kNormalizedBlinnPhong || brdf == Brdf::kTorranceSparrow;
  ClassicLobe lobe =
      reflection(LobeKind::kDiffuse, EventMode::kDiffuse, material.color, normalized ? 1 : kPi);
  if (brdf == Brdf::kTorranceSparrow && material.classic.fresnel_diffuse) {
    lobe.form.kind = LobeKind::kUnderFacets;
    lobe.numbers.albedo = 1;
    use_facet_fresnel(material, lobe);
  }
  return lobe;
}

ClassicLobe highlight(const Material& material) {
  const Classic& classic = material.classic;
  const Brdf brdf = classic.brdf;
  const float p = classic.exponent;
  const bool facets = brdf == Brdf::kTorranceSparrow;
  const LobeKind kind = facets                           ? LobeKind::kTorranceSparrow
                        : brdf <= Brdf::kNormalizedPhong ? LobeKind::kPhong
                                                         : LobeKind::kBlinnPhong;
  // What makes the albedo about 1 when it is seen head-on.
  const float norm = kind == LobeKind::kBlinnPhong ? (p + 8) / (8 * kPi) : (p + 2) / (2 * kPi);
  const bool normalized = facets || brdf == Brdf::kNormalizedPhong || brdf == Brdf::kNormalizedBlinnPhong;
  ClassicLobe lobe = reflection(kind, EventMode::kGlossy, classic.specular, normalized ? norm : 1);
  lobe.form.without_cosine = brdf == Brdf::kPhong || brdf == Brdf::kBlinnPhong;
  lobe.numbers.exponent = p;
  lobe.numbers.albedo = 1 / norm;
  lobe.numbers.alpha_u = lobe.numbers.alpha_v = std::sqrt(2 / (p + 2));
  if (facets) use_facet_fresnel(material, lobe);
  return lobe;
}

}  // namespace

std::vector<ClassicLobe> classic_lobes(const Material& material) {
  const Classic& classic = material.classic;
  std::vector<ClassicLobe> lobes{reflection(LobeKind::kAmbient, EventMode::kDiffuse, {classic.ambient}),
                                 diffuse(material), highlight(material)};
  ClassicLobe sharp = reflection(LobeKind::kMirror, EventMode::kSharp, {classic.mirror});
  sharp.form.sharp = true;
  sharp.form.blurred = classic.blur > 0;
  sharp.numbers.alpha_u = classic.blur;
  if (classic.sharp == Sharp::kConductor) use_conductor_fresnel(material, sharp);
  if (classic.sharp == Sharp::kGlass) {
    for (ClassicLobe& lobe : lobes) lobe.form.side = kernel::Side::kFront;
    sharp.weight.value = {1, 1, 1};
    sharp.form.fresnel = classic.schlick ? Fresnel::kSchlickGlass : Fresnel::kDielectric;
    sharp.form.has_inside = true;
    sharp.form.event.lobe = kGlassLobe;
    sharp.numbers.ior = material.ior;
    lobes.push_back(sharp);
    sharp.form.kind = LobeKind::kRefraction;
    sharp.form.event.type = EventType::kTransmit;
    sharp.form.keeps_radiance = true;
  }
  lobes.push_back(sharp);
  return lobes;
}

}  // namespace lambent::compiler
