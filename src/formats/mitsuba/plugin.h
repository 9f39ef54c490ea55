#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/diagnostics.h"
#include "formats/spectrum.h"
#include "math/transform.h"

namespace lambent::mitsuba {

class Plugin;

// <spectrum value="0.5"/>, which is not always the same as the number.
struct UniformSpectrum {
  double value;
};

using Value = std::variant<bool, double, std::string, Vec3d, Transform, Color, UniformSpectrum, Spectrum,
                           const Plugin*>;

struct Property {
  std::string name;  // In snake_case, whatever the file's version. A nested plug-in may have none.
  Location location;
  Value value;
  mutable bool used = false;

  // The nested or referenced plug-in that it holds, or null.
  const Plugin* plugin() const;
};

// An element such as <bsdf type="diffuse">. It remembers what was asked of it, so that whatever was
// not can be reported. Names passed to it must be literals. A value of the wrong type throws Error.
class Plugin {
 public:
  std::string tag, type, id;
  Location location;
  bool legacy = false;      // From a file for Mitsuba 0.x, some of whose defaults differ.
  uint32_t references = 0;  // How many <ref> elements name it.
  std::vector<Property> properties;

  const Property* find(std::string_view name) const;
  bool has(std::string_view name) const { return find(name) != nullptr; }
  const Property& require(std::string_view name) const;
  // The place of a property or, if it is absent, of the plug-in.
  const Location& where(std::string_view name) const;

  bool flag(std::string_view name, bool fallback) const;
  double number(std::string_view name, double fallback) const;
  double positive(std::string_view name, double fallback) const;
  int integer(std::string_view name, int fallback, int lowest, int highest = INT32_MAX) const;
  std::string text(std::string_view name, const std::string& fallback) const;
  Vec3d vector(std::string_view name, const Vec3d& fallback) const;
  Transform transform(std::string_view name) const;
  // One of `options`, in lower case; the first if the property is absent.
  std::string choice(std::string_view name, std::initializer_list<std::string_view> options) const;

  // Nested and referenced plug-ins by tag, in order, whatever they are named.
  std::vector<const Plugin*> children(std::string_view child_tag, size_t at_most = SIZE_MAX) const;
  const Plugin* child(std::string_view child_tag) const;

  bool is(std::initializer_list<std::string_view> types) const;
  // Throws Error unless the type is one of the words of `known`.
  void require_type(std::string_view known) const;
  // "<bsdf type="diffuse">".
  std::string title() const;

  // For properties that have no bearing on the picture.
  void ignore(std::initializer_list<std::string_view> names) const;
  // For a plug-in that has been warned about as a whole.
  void ignore_rest() const;
  // Silent for a plug-in that nothing in the scene uses.
  void warn_of_unused(Warnings& warnings) const;

 private:
  template <class T>
  T get(std::string_view name, const T& fallback, std::string_view expected) const;

  mutable bool visited_ = false;
  mutable std::vector<std::string_view> absent_;  // What a misspelt property may have meant.
};

}  // namespace lambent::mitsuba
