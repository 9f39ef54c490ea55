#include "formats/native/effects.h"

#include <fmt/ranges.h>

#include "formats/native/plain_values.h"
#include "scene/keys/effects.h"
#include "scene/settings_table.h"

namespace lambent::native {
namespace {

bool holds_settings(const Value& item) {
  return !item.as_table().empty() && item.find("type") == nullptr &&
         std::ranges::count(settings_table(), "effects." + item.items[0].key, &Setting::key) > 0;
}

class EffectReader {
 public:
  EffectReader(Effect& effect, const Scene& scene, PartReader& parts)
      : effect_(effect), parts_(parts), context_{folder_, scene.settings.color.space} {}

  // A new type starts again from its preset.
  void apply(Table& table) {
    effect_.location = table.value().location();
    if (const Value* name = table.take("name")) effect_.name = name->as_text();
    if (const Value* hidden = table.take("hidden")) effect_.hidden = hidden->as_bool();
    const Value* type = table.take("type");
    if (type == nullptr && !effect_.setup) {
      throw Error(effect_.location,
                  "a new effect needs a 'type' ({}). To alter one, use [change.effects.NAME]",
                  list_of_choices({kEffectKindNames.begin(), kEffectKindNames.end()}));
    }
    const EffectKind kind =
        type != nullptr ? static_cast<EffectKind>(read_word(*type, kEffectKindNames)) : effect_.setup->kind;
    EffectSetup setup = effect_.setup && effect_.setup->kind == kind ? *effect_.setup : preset(kind);
    read_keys(setup, table);
    effect_.setup = std::make_shared<const EffectSetup>(std::move(setup));
  }

 private:
  template <class Part>
  void read_keys(Part& part, Table& table) {
    for_each_key(part, [&](const char* key, auto&& slot, bool applies) {
      if (const Value* value = table.take(key, applies)) read(*value, slot);
    });
  }

  void read(const Value& value, Emitter& emitter) {
    if (value.kind == Value::Kind::kBool && !value.as_bool()) {
      emitter.rate = 0;
      emitter.burst = 0;
      return;
    }
    if (value.kind != Value::Kind::kTable) value.expected("a table such as { rate = 20 }, or false");
    Table table(value);
    read_keys(emitter, table);
    table.refuse_the_rest(fmt::format("an effect's {}", value.key));
  }

  template <class Part>
  void read(const Value& value, Reference<Part> reference) {
    if (value.kind == Value::Kind::kText && value.text.empty()) {
      reference.index.reset();
    } else if constexpr (std::is_same_v<Part, Material>) {
      reference.index = parts_.material(value, effect_.name);
    } else {
      reference.index = parts_.catalog<Object>().find(value);
    }
  }

  // Three numbers are one colour, and not three greys.
  template <class T>
  void read(const Value& value, std::vector<T>& list) {
    const auto is_number = [](const Value& item) { return item.kind == Value::Kind::kNumber; };
    const bool is_one =
        std::is_same_v<T, Color> && value.items.size() == 3 && std::ranges::all_of(value.items, is_number);
    list.clear();
    for (const Value& item : is_one ? std::span(&value, 1) : value.one_or_more())
      read(item, list.emplace_back());
  }

  static void read(const Value& value, std::array<double, 4>& row) {
    std::ranges::copy(value.as_numbers({4}), row.begin());
  }

  template <class T>
  void read(const Value& value, T& slot) {
    read_plain(value, slot, context_);
  }

  Effect& effect_;
  PartReader& parts_;
  std::filesystem::path folder_;  // No key names a file.
  Context context_;
};

class EffectWriter {
 public:
  EffectWriter(const std::vector<std::string>& objects, const std::vector<std::string>& materials)
      : objects_(objects), materials_(materials) {}

  // The lines for the values that are not the preset's.
  std::string differences(EffectSetup setup) const {
    EffectSetup fresh = preset(setup.kind);
    const Lines own = lines_of(setup, ""), usual = lines_of(fresh, "");
    std::string text;
    for (size_t i = 0; i < own.size(); ++i) text += own[i] != usual[i] ? own[i] : "";
    return text;
  }

 private:
  using Lines = std::vector<std::string>;

  template <class Part>
  Lines lines_of(Part& part, const std::string& table) const {
    Lines lines;
    for_each_key(part, [&]<class T>(const std::string& key, T&& value, bool applies) {
      if (!applies) return;
      if constexpr (std::is_same_v<T, Emitter&>) {
        std::ranges::move(lines_of(value, key + "."), std::back_inserter(lines));
      } else {
        lines.push_back(fmt::format("{}{} = {}\n", table, key, spell(value)));
      }
    });
    return lines;
  }

  template <class T>
  static std::string spell(const T& value) {
    return fmt::format("{}", value);
  }
  static std::string spell(const std::string& text) { return toml_string(text); }
  static std::string spell(const Vec2<double>& v) { return spell(std::array{v.x, v.y}); }
  template <class T>
  static std::string spell(const Vec3<T>& v) {
    return spell(std::array{v.x, v.y, v.z});
  }
  template <class T>
  static std::string spell(const std::vector<T>& list) {
    Lines items(list.size());
    std::ranges::transform(list, items.begin(), [](const T& item) { return spell(item); });
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  template <class Part>
  std::string spell(const Reference<Part>& reference) const {
    const Lines& keys = std::is_same_v<Part, Object> ? objects_ : materials_;
    return toml_string(reference.index ? keys.at(*reference.index) : "");
  }

  const Lines& objects_;
  const Lines& materials_;
};

}  // namespace

std::vector<const Value*> settings_in(const Value& section) {
  if (section.key != "effects") return {&section};
  if (section.kind != Value::Kind::kList) {
    const auto is_table = [](const Value& item) { return item.kind == Value::Kind::kTable; };
    if (section.find("type") == nullptr && std::ranges::none_of(section.items, is_table)) return {&section};
    throw Error(section.location(),
                "[effects] holds settings; start each effect with [[effects]] and a 'name'");
  }
  std::vector<const Value*> tables;
  for (const Value& item : section.items) {
    if (holds_settings(item)) tables.push_back(&item);
  }
  return tables;
}

void read_effects(const Value* section, Scene& scene, PartReader& reader) {
  if (section == nullptr || section->kind != Value::Kind::kList) return;
  for (const Value& item : section->items) {
    if (holds_settings(item)) continue;
    Table table(item);
    Effect effect;
    EffectReader(effect, scene, reader).apply(table);
    table.refuse_the_rest(fmt::format("an effect of type {}", table.require("type").text));
    scene.effects.push_back(std::move(effect));
  }
}

void change_effects(const Value* changes, Scene& scene, PartReader& reader) {
  if (changes == nullptr) return;
  for (const Value& change : changes->as_table()) {
    Table table(change);
    for (const uint32_t index : parts_matching(scene.effects, change.key, change.location()))
      EffectReader(scene.effects[index], scene, reader).apply(table);
    table.refuse_the_rest(fmt::format("the effect '{}'", change.key));
  }
}

std::string spell_effects(const Scene& scene, const std::vector<std::string>& objects,
                          const std::vector<std::string>& materials) {
  std::string text;
  for (const Effect& effect : scene.effects) {
    text += "\n[[effects]]\n";
    if (!effect.name.empty()) text += fmt::format("name = {}\n", toml_string(effect.name));
    text += fmt::format("type = \"{}\"\n", kEffectKindNames.at(static_cast<size_t>(effect.setup->kind)));
    if (effect.hidden) text += "hidden = true\n";
    text += EffectWriter(objects, materials).differences(*effect.setup);
  }
  return text;
}

}  // namespace lambent::native
