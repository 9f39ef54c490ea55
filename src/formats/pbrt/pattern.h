#pragma once

#include <functional>
#include <memory>

#include "math/transform.h"
#include "scene/material.h"

namespace lambent::pbrt {

// What a texture is read at. Our textures know only uv and object space, so shapes do the rest.
struct TextureMapping {
  enum class Kind { kUv, kPlanar, kSpherical, kCylindrical, kSolid };
  Kind kind = Kind::kUv;
  Transform from_world = kIdentity;  // Planar: its x and y are the coordinates.

  friend bool operator==(const TextureMapping&, const TextureMapping&) = default;
};

// An image, a noise, or a checker of 0 and 1.
struct Source {
  Texture texture;
  TextureMapping mapping;
  bool is_scalar = false;     // An image that gives its alpha if it has one, and else its grey.
  bool by_luminance = false;  // If scalar, it gives that instead, as in pbrt-v3.
  bool black_outside = false;

  bool is_solid() const { return mapping.kind == TextureMapping::Kind::kSolid; }
};

// A tree of pbrt's textures, as arithmetic on sources. Constants are folded as it is built.
class Pattern {
 public:
  using Read = std::function<Color(const Source&)>;

  Pattern(const Color& constant) : constant_(constant) {}
  Pattern(float constant) : constant_(all_three(constant)) {}
  explicit Pattern(std::shared_ptr<const Source> source)
      : operation_(Operation::kSource), source_(std::move(source)) {}

  friend Pattern operator*(const Pattern& a, const Pattern& b) { return {Operation::kProduct, {a, b}}; }
  static Pattern blend(const Pattern& from, const Pattern& to, const Pattern& share);
  Pattern power(float exponent) const;
  Pattern complement() const { return {Operation::kComplement, {*this}}; }  // 1 - x, and at least 0.
  Pattern saturated() const;                                                // From 0 to 1.
  Pattern v3_alpha() const { return {Operation::kV3Alpha, {*this}}; }       // Of a roughness.
  Pattern nonzero() const { return {Operation::kNonzero, {*this}}; }        // 0 where it is 0, and else 1.

  bool is_constant() const { return operation_ == Operation::kConstant; }
  bool is_black() const { return is_constant() && max_component(constant_) <= 0; }
  size_t size() const;
  // 1 if it is a constant plus multiples of its sources.
  int degree() const;
  std::vector<const Source*> sources() const;
  // Equal for equal patterns.
  std::string key() const;

  Color evaluate(const Read& read) const;
  Color with_sources_at(float level) const;
  // With the sources that are not `kept` at one half.
  Pattern keeping(const std::function<bool(const Source&)>& kept) const;

 private:
  enum class Operation {
    kConstant,
    kSource,
    kProduct,
    kBlend,
    kPower,
    kComplement,
    kSaturate,
    kNonzero,
    kV3Alpha
  };

  Pattern(Operation operation, std::vector<Pattern> inputs);

  Operation operation_ = Operation::kConstant;
  Color constant_{0, 0, 0};
  std::shared_ptr<const Source> source_;
  std::vector<Pattern> inputs_;
};

}  // namespace lambent::pbrt
