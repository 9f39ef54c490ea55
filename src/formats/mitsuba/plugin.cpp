#include "formats/mitsuba/plugin.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "formats/mitsuba/values.h"
#include "scene/names.h"

namespace lambent::mitsuba {

const Plugin* Property::plugin() const {
  const auto* held = std::get_if<const Plugin*>(&value);
  return held ? *held : nullptr;
}

const Property* Plugin::find(std::string_view name) const {
  visited_ = true;
  const auto found = std::ranges::find(properties, name, &Property::name);
  if (found == properties.end()) {
    if (std::ranges::find(absent_, name) == absent_.end()) absent_.push_back(name);
    return nullptr;
  }
  found->used = true;
  return &*found;
}

const Property& Plugin::require(std::string_view name) const {
  const Property* property = find(name);
  if (!property) throw Error(location, "{} needs a property named '{}'; add it", title(), name);
  return *property;
}

const Location& Plugin::where(std::string_view name) const {
  const Property* property = find(name);
  return property ? property->location : location;
}

template <class T>
T Plugin::get(std::string_view name, const T& fallback, std::string_view expected) const {
  const Property* property = find(name);
  if (!property) return fallback;
  if (const T* value = std::get_if<T>(&property->value)) return *value;
  throw Error(property->location, "'{}' of {} must be given as {}", name, title(), expected);
}

bool Plugin::flag(std::string_view name, bool fallback) const { return get(name, fallback, "a <boolean>"); }

double Plugin::number(std::string_view name, double fallback) const {
  return get(name, fallback, "a <float>");
}

double Plugin::positive(std::string_view name, double fallback) const {
  const double value = number(name, fallback);
  if (value <= 0) throw Error(where(name), "'{}' is {}; it must be above 0", name, value);
  return value;
}

int Plugin::integer(std::string_view name, int fallback, int lowest, int highest) const {
  const auto value = get<double>(name, fallback, "an <integer>");
  if (value != std::floor(value) || value < lowest || value > highest) {
    throw Error(where(name), "'{}' is {}; it must be a whole number from {} to {}", name, value, lowest,
                highest);
  }
  return static_cast<int>(value);
}

std::string Plugin::text(std::string_view name, const std::string& fallback) const {
  return get(name, fallback, "a <string>");
}

Vec3d Plugin::vector(std::string_view name, const Vec3d& fallback) const {
  return get(name, fallback, "a <point> or a <vector>");
}

Transform Plugin::transform(std::string_view name) const { return get(name, kIdentity, "a <transform>"); }

std::string Plugin::choice(std::string_view name, std::initializer_list<std::string_view> options) const {
  std::string value = lower_case(text(name, std::string(*options.begin())));
  if (std::ranges::find(options, value) == options.end()) {
    throw Error(where(name), "'{}' is '{}'; use one of {}", name, value, fmt::join(std::span(options), ", "));
  }
  return value;
}

std::vector<const Plugin*> Plugin::children(std::string_view child_tag, size_t at_most) const {
  visited_ = true;
  std::vector<const Plugin*> found;
  for (const Property& property : properties) {
    const Plugin* plugin = property.plugin();
    if (!plugin || plugin->tag != child_tag || found.size() == at_most) continue;
    property.used = true;
    found.push_back(plugin);
  }
  return found;
}

const Plugin* Plugin::child(std::string_view child_tag) const {
  const auto found = children(child_tag, 1);
  return found.empty() ? nullptr : found.front();
}

bool Plugin::is(std::initializer_list<std::string_view> types) const {
  return std::ranges::find(types, type) != types.end();
}

void Plugin::require_type(std::string_view known) const {
  const std::vector<std::string_view> types = split_words(known);
  if (std::ranges::find(types, type) != types.end()) return;
  throw Error(location, "Mitsuba has no {} of type '{}'{}", tag, type,
              hint_for_name(type, std::vector<std::string>(types.begin(), types.end())));
}

std::string Plugin::title() const {
  return type.empty() ? fmt::format("<{}>", tag) : fmt::format("<{} type=\"{}\">", tag, type);
}

void Plugin::ignore(std::initializer_list<std::string_view> names) const {
  for (const Property& property : properties) {
    if (std::ranges::find(names, property.name) != names.end()) property.used = true;
  }
}

void Plugin::ignore_rest() const {
  for (const Property& property : properties) property.used = true;
}

void Plugin::warn_of_unused(Warnings& warnings) const {
  if (!visited_) return;
  for (const Property& property : properties) {
    if (property.used) continue;
    const Plugin* plugin = property.plugin();
    const std::string what =
        plugin && property.name.empty() ? plugin->title() : fmt::format("'{}'", property.name);
    warnings.add(property.location, "{} in {} is ignored{}", what, title(),
                 did_you_mean(property.name, std::vector<std::string>(absent_.begin(), absent_.end())));
  }
}

}  // namespace lambent::mitsuba
