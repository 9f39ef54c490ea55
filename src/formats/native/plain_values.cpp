#include "formats/native/plain_values.h"

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "formats/native/colors.h"
#include "formats/native/placing.h"
#include "scene/blur.h"
#include "scene/names.h"
#include "scene/settings_table.h"

namespace lambent::native {
namespace {

// For a file that a render writes: a scene may come from a stranger.
void check_stays_within(const Value& value, const std::filesystem::path& folder) {
  std::string text = value.as_text();
  std::ranges::replace(text, '\\', '/');
  const std::filesystem::path path(text);
  const auto climbs = [](const std::filesystem::path& way) { return std::ranges::count(way, "..") > 0; };
  // A link that came with the scene may lead anywhere.
  std::error_code failure;
  const auto real_way = relative(find_file(folder / ".", value.text).parent_path(), folder / ".", failure);
  if (!path.has_root_path() && !climbs(path) && !climbs(real_way)) return;
  throw Error(value.location(),
              "a scene file may put its cache only in or below its own folder; for another place, use --set "
              "gi.cache=FILE");
}

}  // namespace

size_t read_word(const Value& value, std::span<const char* const> words) {
  const auto found = std::ranges::find(words, lower_case(value.as_text()));
  if (found != words.end()) return static_cast<size_t>(found - words.begin());
  throw Error(value.location(), "'{}' cannot be '{}'{}", value.key, value.text,
              hint_for_name(value.text, {words.begin(), words.end()}));
}

std::filesystem::path read_path(const Value& value, const std::filesystem::path& folder) {
  // In "textures\teak.png", TOML reads \t as a tab.
  if (std::ranges::any_of(value.as_text(), [](unsigned char c) { return c < ' '; })) {
    throw Error(value.location(), "a backslash in this path was read as an escape; use / or 'single quotes'");
  }
  return value.text.empty() ? std::filesystem::path() : find_file(folder, value.text);
}

std::string read_setting(const Value& value, std::string_view key, const std::filesystem::path& folder) {
  const auto setting = std::ranges::find(settings_table(), key, &Setting::key);
  const bool is_path = setting != settings_table().end() && setting->is_path;
  if (key == "gi.cache") check_stays_within(value, folder);
  return is_path ? read_path(value, folder).string() : value.excerpt();
}

void read_plain(const Value& value, bool& slot, const Context& /*context*/) { slot = value.as_bool(); }

void read_plain(const Value& value, float& slot, const Context& /*context*/) {
  slot = static_cast<float>(value.as_number());
}

void read_plain(const Value& value, double& slot, const Context& /*context*/) { slot = value.as_number(); }

void read_plain(const Value& value, std::string& slot, const Context& /*context*/) { slot = value.as_text(); }

void read_plain(const Value& value, std::filesystem::path& slot, const Context& context) {
  slot = read_path(value, context.folder);
}

void read_plain(const Value& value, Color& slot, const Context& context) {
  slot = read_color(value, context.working_space);
}

void read_plain(const Value& value, Vec2<double>& slot, const Context& /*context*/) {
  const std::vector<double> numbers = value.as_numbers({2});
  slot = {numbers[0], numbers[1]};
}

void read_plain(const Value& value, uint32_t& slot, const Context& /*context*/) { slot = value.as_whole(); }

void read_plain(const Value& value, Vec3d& slot, const Context& /*context*/) { slot = read_vector(value); }

void read_plain(const Value& value, std::array<uint32_t, 16>& permutation, const Context& /*context*/) {
  value.as_numbers({16});
  std::ranges::transform(value.items, permutation.begin(), &Value::as_whole);
}

void read_plain(const Value& value, std::map<std::string, std::string>& settings, const Context& context) {
  for (const Value& section : value.as_table()) {
    for (const Value& item : section.as_table()) {
      const std::string key = section.key + "." + item.key;
      Settings checked;
      set_setting(checked, key, read_setting(item, key, context.folder), item.location());
      settings[key] = std::ranges::find(settings_table(), key, &Setting::key)->print(checked);
    }
  }
}

void read_plain(const Value& value, std::array<Color, 2>& slot, const Context& context) {
  if (value.as_list().size() != 2) value.expected("a list of 2 colours");
  slot = {read_color(value.items[0], context.working_space),
          read_color(value.items[1], context.working_space)};
}

void read_plain(const Value& value, std::array<float, 6>& uv_matrix, const Context& /*context*/) {
  std::ranges::transform(value.as_numbers({6}), uv_matrix.begin(),
                         [](double x) { return static_cast<float>(x); });
}

void read_plain(const Value& value, std::array<double, 8>& distortion, const Context& /*context*/) {
  distortion = {};
  std::ranges::copy(value.as_numbers({4, 5, 8}), distortion.begin());
}

void read_plain(const Value& value, std::vector<std::string>& labels, const Context& /*context*/) {
  if (value.one_or_more().empty()) labels.clear();
  for (const Value& label : value.one_or_more()) {
    if (std::ranges::count(labels, label.as_text()) == 0) labels.push_back(label.text);
  }
}

void read_plain(const Value& value, Visibility& slot, const Context& /*context*/) {
  if (value.kind != Value::Kind::kTable) value.expected("a table such as { camera = false }");
  Table table(value);
  for (const RayKind& ray : kRayKinds) {
    if (const Value* sees = table.take(ray.name)) slot.*ray.sees = sees->as_bool();
  }
  table.refuse_the_rest("'visibility'");
}

void read_plain(const Value& value, Corners& slot, const Context& /*context*/) {
  if (value.as_list().size() != 2) value.expected("two corners, such as [[-5, 0, -5], [5, 3, 5]]");
  slot = {read_vector(value.items[0]), read_vector(value.items[1])};
}

void read_plain(const Value& value, StandIns& slot, const Context& context) {
  slot = {};
  if (value.kind == Value::Kind::kNumber) {
    slot.count = value.as_whole();
  } else if (value.kind == Value::Kind::kText) {
    slot.file = read_path(value, context.folder);
  } else if (value.kind == Value::Kind::kList) {
    for (const Value& item : value.items) {
      Table table(item);
      const Value* diameter = table.take("angular_diameter");
      slot.list.push_back({as<float>(read_vector(table.require("direction"))),
                           read_color(table.require("irradiance"), context.working_space),
                           diameter != nullptr ? static_cast<float>(diameter->as_number()) : 0});
      table.refuse_the_rest("an extracted light");
    }
  } else {
    value.expected("a count, a file or a list such as [{ direction = [0, 1, 0], irradiance = 3 }]");
  }
}

void read_plain(const Value& value, Intrinsics& slot, const Context& /*context*/) {
  Table table(value);
  slot = {table.require("fx").as_number(), table.require("fy").as_number(), table.require("cx").as_number(),
          table.require("cy").as_number()};
  if (const Value* resolution = table.take("resolution")) {
    resolution->as_numbers({2});
    slot.resolution = {resolution->items[0].as_whole(), resolution->items[1].as_whole()};
  }
  table.refuse_the_rest("'intrinsics'");
}

void read_plain(const Value& value, ComplexIor& slot, const Context& context) {
  Table table(value);
  slot = {read_color(table.require("eta"), context.working_space),
          read_color(table.require("k"), context.working_space)};
  table.refuse_the_rest("'complex_ior'");
}

void read_plain(const Value& value, std::shared_ptr<const Blur>& slot, const Context& /*context*/) {
  Blur blur;
  for (const Value& step : value.as_list()) blur.steps.push_back(read_copy(step));
  slot = blur.steps.empty() ? nullptr : std::make_shared<const Blur>(std::move(blur));
}

}  // namespace lambent::native
