#include "formats/pbrt/pattern.h"

#include <algorithm>

namespace lambent::pbrt {
namespace {

template <class Function>
Color per_channel(const Color& color, Function function) {
  return {function(color.x), function(color.y), function(color.z)};
}

// The fit of pbrt-v3's TrowbridgeReitzDistribution::RoughnessToAlpha.
float alpha_of(float roughness) {
  return polynomial(std::log(std::max(roughness, 1e-3f)), 1.62142f, 0.819955f, 0.1734f, 0.0171201f,
                    0.000640711f);
}

}  // namespace

Pattern::Pattern(Operation operation, std::vector<Pattern> inputs)
    : operation_(operation), inputs_(std::move(inputs)) {
  const bool vanishes =
      operation == Operation::kProduct && std::ranges::any_of(inputs_, [](const Pattern& input) {
        return input.is_constant() && length_squared(input.constant_) == 0;
      });
  if (vanishes || std::ranges::all_of(inputs_, &Pattern::is_constant)) *this = with_sources_at(0);
}

Pattern Pattern::blend(const Pattern& from, const Pattern& to, const Pattern& share) {
  return {Operation::kBlend, {from, to, share}};
}

Pattern Pattern::power(float exponent) const { return {Operation::kPower, {*this, exponent}}; }

Pattern Pattern::saturated() const {
  const auto is_inside = [&](float level) {
    const Color color = with_sources_at(level);
    return max_component(color) <= 1 && max_component(-color) <= 0;
  };
  return is_inside(0) && is_inside(1) ? *this : Pattern(Operation::kSaturate, {*this});
}

size_t Pattern::size() const {
  size_t count = 1;
  for (const Pattern& input : inputs_) count += input.size();
  return count;
}

int Pattern::degree() const {
  if (inputs_.empty()) return is_constant() ? 0 : 1;
  if (operation_ == Operation::kProduct) return inputs_[0].degree() + inputs_[1].degree();
  if (operation_ == Operation::kBlend)
    return std::max(inputs_[0].degree(), inputs_[1].degree()) + inputs_[2].degree();
  return 2;
}

std::vector<const Source*> Pattern::sources() const {
  std::vector<const Source*> found;
  evaluate([&](const Source& source) {
    if (std::ranges::count(found, &source) == 0) found.push_back(&source);
    return Color{0, 0, 0};
  });
  return found;
}

std::string Pattern::key() const {
  if (is_constant()) return fmt::format("{} {} {},", constant_.x, constant_.y, constant_.z);
  std::string text = fmt::format("{} {},", static_cast<int>(operation_), fmt::ptr(source_.get()));
  for (const Pattern& input : inputs_) text += input.key();
  return text;
}

Color Pattern::evaluate(const Read& read) const {
  if (inputs_.empty()) return is_constant() ? constant_ : read(*source_);
  const Color first = inputs_[0].evaluate(read);
  switch (operation_) {
    case Operation::kProduct:
      return first * inputs_[1].evaluate(read);
    case Operation::kBlend: {
      const Color second = inputs_[1].evaluate(read);
      const Color share = inputs_[2].evaluate(read);
      return first * (all_three(1.f) - share) + second * share;
    }
    case Operation::kPower:
      return per_channel(first, [&](float x) { return std::pow(std::max(x, 0.f), inputs_[1].constant_.x); });
    case Operation::kComplement:
      return max(all_three(1.f) - first, {0, 0, 0});
    case Operation::kSaturate:
      return min(max(first, {0, 0, 0}), {1, 1, 1});
    case Operation::kNonzero:
      // Below the darkest sRGB byte, and above what rounding takes from a neighbouring texel.
      return per_channel(first, [](float x) { return std::abs(x) > 2e-4f ? 1.f : 0.f; });
    default:
      return per_channel(first, alpha_of);
  }
}

Color Pattern::with_sources_at(float level) const {
  return evaluate([&](const Source& /*source*/) { return all_three(level); });
}

Pattern Pattern::keeping(const std::function<bool(const Source&)>& kept) const {
  if (inputs_.empty()) return is_constant() || kept(*source_) ? *this : Pattern(0.5f);
  std::vector<Pattern> inputs;
  inputs.reserve(inputs_.size());
  for (const Pattern& input : inputs_) inputs.push_back(input.keeping(kept));
  return {operation_, std::move(inputs)};
}

}  // namespace lambent::pbrt
