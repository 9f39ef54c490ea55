#pragma once

#include "kernel/types/event.h"
#include "math/vector.h"

namespace lambent::kernel {

inline constexpr uint32_t kMaxLobes = 8;
inline constexpr uint32_t kMaxFrames = 4;
// A microfacet lobe with a smaller constant alpha is sharp; a textured one is held at this.
inline constexpr float kSmallestAlpha = 5e-4f;

enum class LobeKind : uint8_t {
  kDiffuse,
  kCoatedDiffuse,  // Lit and seen through a dielectric coat.
  kMirror,         // Microfacet reflection; as a transmission, its mirror image behind a thin sheet.
  kRefraction,
  kStraight,
  // See kernel/lobes/classic.h.
  kAmbient,
  kPhong,
  kBlinnPhong,
  kTorranceSparrow,
  kUnderFacets,
  // See kernel/lobes/soft.h.
  kRoughDiffuse,
  kBurleyDiffuse,
  kBurleySheen,
  kBurleyCoat,
  kFuzz,
  kPhase,  // A medium's, with `exponent` as its mean cosine.
  // The start of a walk (kernel/stages/subsurface.h) in the medium whose id is `table`, with the extinction
  // `k` and the mean cosine `exponent`, that has the albedo `color`. It counts as a delta, since it sees no
  // light.
  kSubsurface,
  kHair,  // See kernel/lobes/hair.h.
};
enum class Fresnel : uint8_t {
  kNone,
  kSchlick,
  kConductor,
  kDielectric,
  kThinSheet,
  kGoodConductor,
  kSchlickGlass,
  // Of layers.
  kGloss,       // A dielectric's curve, scaled to go from `color` head-on to `k` at a graze.
  kEdgeTinted,  // Schlick's, times `k` at 82 degrees.
  kRest,        // None, since the layers above have taken their share.
};
// What a lobe is to a layered material.
enum class Part : uint8_t {
  kNone,
  kSheen,
  kCoat,
  kMetal,
  kSpecular,
  kInnerSpecular,
  kTransmission,
  kDiffuse,
  kTranslucent,
  kSubsurface,
  kExit,  // From a walk under the surface. It is then the only lobe, and otherwise none.
};
enum class Side : uint8_t { kBoth, kFront, kBack };

// Which code a lobe runs. It is the same in all lanes, so it is branched on.
struct LobeForm {
  LobeKind kind;
  Event event;
  Fresnel fresnel;
  Side side;
  uint8_t frame;
  bool sharp;        // It, or the coat over it, has no roughness.
  bool beckmann;     // Else GGX.
  bool compensated;  // Gains the energy of multiple scattering.
  bool correlated;   // Masking and shadowing are, by the height of a facet.
  bool has_table;    // Of albedo; see kernel/lobes/albedo.h.
  bool varies_in_roughness;
  bool anisotropic;
  bool has_inside;  // Seen from behind, its index of refraction is inverted.
  bool nonlinear;
  bool without_cosine;  // A highlight that does not dim with the light's cosine.
  bool blurred;         // A delta whose ray is moved sideways by up to half of alpha_u.
  bool keeps_radiance;  // A refraction that leaves out the factor 1 / eta^2.
  bool uniform;         // It is sampled evenly over the hemisphere.
  bool is_paired;  // It is the reflection of rough glass and the next lobe the refraction, or the reverse.

  Part part;
  bool is_thin;    // Its material is a sheet.
  bool is_layer;   // See kernel/lobes/layers.h.
  uint8_t covers;  // How many of the next lobes lie under it.
  bool has_film;
  bool varies_in_ior;
  bool beside_walk;  // A diffuse lobe that leaves the subsurface share to a walk.
  bool diffuses;     // A subsurface lobe that follows a profile in place of a walk.
  uint8_t order;     // Of a hair lobe: how often its light has crossed the fibre.

  LM_INLINE bool transmits() const { return event.type == EventType::kTransmit; }
  LM_INLINE bool follows_guide() const {
    const bool cosine = kind <= LobeKind::kCoatedDiffuse || kind == LobeKind::kRoughDiffuse ||
                        kind == LobeKind::kBurleyDiffuse;
    return cosine && !transmits() && !uniform && frame == 0;
  }
  LM_INLINE bool is_delta() const { return event.mode >= EventMode::kSharp; }
  friend bool operator==(const LobeForm&, const LobeForm&) = default;
};

// A lobe's numbers, which may differ from lane to lane.
template <class F>
struct alignas(kRecordAlignment<F>) Lobe {
  Rgb<F> weight;
  Rgb<F> color;  // A coated base's albedo, Schlick's colour or a conductor's eta.
  Rgb<F> k;      // A conductor's extinction.
  F alpha_u, alpha_v;
  F ior;
  F inner_reflectance;  // Of a coat, for diffuse light that meets it from below.
  Uint<F> table;
  F exponent, albedo;  // Of a classic lobe; the albedo is an estimate, at a weight of 1.

  // A reflection under a thin film needs none of those three, and keeps the film there.
  LM_INLINE F film_weight() const { return inner_reflectance; }
  LM_INLINE F film_ior() const { return exponent; }
  LM_INLINE F film_thickness() const { return albedo; }
  LM_INLINE void set_film(F amount, F index, F thickness) {
    inner_reflectance = amount;
    exponent = index;
    albedo = thickness;
  }
};

// What materials must share to be shaded in one batch.
struct MaterialForm {
  std::array<LobeForm, kMaxLobes> lobes;
  uint8_t lobe_count;
  uint8_t frame_count;
  uint8_t crossing_frame;  // The frame that tells reflection from transmission.
  bool has_program;
  bool needs_tangents;
  bool is_bumped;
  bool follows_guide;  // Some lobe does.
  bool is_glossy;      // Some lobe has a mirror direction.
  bool has_spread;     // Some lobe is not a delta, so lights are worth sampling.
  bool transmits;
  bool is_sheer;        // Some lobe lets light straight through.
  bool fixed_normal;    // It is neither turned nor tilted towards the view.
  bool is_layered;      // Some lobe is a layer.
  bool turns_tangents;  // Its program sets them.
  bool has_subsurface;
  bool is_volume;  // It stands for scattering in a medium,
  bool is_walk;    // and that under a surface.
  bool is_fibre;   // Its surface stands for a hair,
  bool is_tube;    // and is a round one.

  friend bool operator==(const MaterialForm&, const MaterialForm&) = default;
};

enum class Operation : uint8_t {
  kScaleWeight,
  kScaleWeightByAmount,
  kScaleWeightByRest,  // By one less the amount.
  kScaleColor,
  kSetAlphaU,
  kSetAlphaV,
  kBump,
  kNormalMap,
  kTexelBump,
  kTexelNormalMap,
  kSolidBump,
  // See kernel/layered.h. These may have no texture.
  kSetTangent,
  kTurnTangent,  // By the value, in turns.
  kMapTangent,
  kOpenPbr,  // These three are followed by their inputs.
  kPrincipled,
  kHair,
  kInput,
};

// One step of a material's program: it reads `texture` times `factor`, and changes the lobes from
// `first` up to `last`, or makes frame `last` from frame `first`.
struct Instruction {
  Operation operation;
  uint8_t first, last;
  bool squared;  // Alpha is the square of the value.
  uint32_t texture;
  float factor;
};

template <class F>
struct alignas(kRecordAlignment<F>) Material {
  Uint<F> form;
  Uint<F> first_lobe;
  Uint<F> first_instruction;  // Its program ends where that of the next material starts.
  Uint<F> media;  // The ids of those behind it and, 16 bits higher, in front of it; see kernel/medium.h.
};

// Floats are in `float_texels`, and the other images in `byte_texels`: bytes have a word to a texel, and
// packed texels lie end to end. The texels of tiles are the indices of their textures, ten to a row.
enum class TextureKind : uint8_t {
  kBytes,
  kSrgbBytes,
  kPacked,
  kTiles,
  kFloats,
  kPatches,
  kVeins,
  kSolidChecker,
};
enum class Precision : uint8_t { kByte, kShort, kHalf, kFloat };
enum class Wrap : uint8_t { kRepeat, kClamp, kMirror };
enum class Channel : uint8_t { kRgb, kRed, kGreen, kBlue, kAlpha };

// The tables by which a picture is sampled, over 2^levels by 2^(levels - 1) cells.
struct Grid {
  uint32_t levels, first_split, first_density;
};

struct Texture {
  TextureKind kind;
  Wrap wrap_x, wrap_y;
  Channel channel;
  bool nearest;
  // A packed texel has 1, 2 or 4 numbers: grey, grey and alpha, or RGBA.
  Precision precision;
  uint8_t channels;
  bool is_srgb;
  bool changes_primaries;  // By the columns of `to_working`.
  std::array<Color, 3> to_working;
  uint32_t width, height;
  uint64_t first_texel;  // A checker is a 2x2 image of floats.
  // To image coordinates, from (0, 0) at the top left to (1, 1): two rows that act on (u, v, 1).
  Vec3f to_x, to_y;
  Vec2f step;  // In u and v, for a bump's finite differences.
  Grid grid;   // Over the map if it is an environment's; over u and v if it is a picture light's.
  bool corner_texels;
  bool in_object_space;
  bool is_adjusted;  // By `gain` and `bias`, and perhaps by `cutoff`.
  bool has_cutoff;
  float gain;
  Color bias;
  float cutoff;
  // If it reads attributes: the first rows of those that multiply it and that replace uv, or kNone.
  bool reads_attributes;
  uint32_t factor_rows, uv_rows;
  // A solid texture's texels are its two colours or, for noise, 16 pairs of a gradient and an index.
  float solid_scale, solid_offset;
  uint32_t octaves;

  LM_INLINE bool is_solid() const { return kind > TextureKind::kFloats; }
};

}  // namespace lambent::kernel
