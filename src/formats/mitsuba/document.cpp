#include "formats/mitsuba/document.h"

#include <algorithm>
#include <cstring>
#include <pugixml.hpp>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "formats/line_scanner.h"
#include "formats/mitsuba/values.h"
#include "scene/names.h"

namespace lambent::mitsuba {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxDepth = 64;  // Of elements, includes and references together.
constexpr size_t kMaxIncludes = 10'000;
constexpr size_t kMaxParameterGrowth = 65'536;  // Bytes that parameters may add to one attribute.

constexpr std::string_view kPluginTags =
    "bsdf emitter film integrator medium phase rfilter sampler sensor shape spectrum subsurface texture "
    "volume";
constexpr std::string_view kOtherTags =
    "alias animation blackbody boolean default float include integer path point ref rgb srgb string "
    "transform vector";

bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }

// "int_ior" for "intIOR".
std::string snake_case(std::string_view name) {
  std::string spaced;
  for (const char letter : name) {
    if (is_upper(letter) && !spaced.empty() && !is_upper(spaced.back()) && spaced.back() != '_')
      spaced += '_';
    spaced += letter;
  }
  return lower_case(spaced);
}

template <class Map>
std::vector<std::string> sorted_keys(const Map& map) {
  std::set<std::string> keys;
  for (const auto& entry : map) keys.insert(entry.first);
  return {keys.begin(), keys.end()};
}

class XmlFile {
 public:
  XmlFile(const fs::path& file, const Location& cited_at) : name_(file.string()) {
    const std::string bytes = read_file(file, cited_at);
    const pugi::xml_parse_result result = xml_.load_buffer(bytes.data(), bytes.size());
    // pugixml's offsets count UTF-8 bytes, so they give no line in a file of another encoding.
    if (result.encoding == pugi::encoding_utf8) {
      line_starts_.push_back(0);
      for (size_t i = 0; i < bytes.size(); ++i) {
        if (bytes[i] == '\n') line_starts_.push_back(static_cast<ptrdiff_t>(i) + 1);
      }
    }
    if (!result) throw Error(at(result.offset), "this is not well-formed XML: {}", result.description());
  }

  pugi::xml_node root() const { return xml_.document_element(); }

  Location at(ptrdiff_t offset) const {
    return {name_, static_cast<int>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin())};
  }

  bool legacy = false;

 private:
  std::string name_;
  pugi::xml_document xml_;
  std::vector<ptrdiff_t> line_starts_;
};

// The lines of a spectrum file each hold a wavelength and a value.
Spectrum read_spectrum_file(const fs::path& file, const Location& cited_at) {
  const std::string bytes = read_file(file, cited_at);
  std::vector<double> pairs;
  for (LineScanner lines(bytes, file.string()); lines.find_statement();) {
    for (int column = 0; column < 2; ++column) pairs.push_back(lines.finite_number());
    if (lines.has_word()) lines.fail_expecting("only a wavelength and a value");
  }
  return spectrum_from_pairs(pairs, {file.string()});
}

}  // namespace

class Document::Parser {
 public:
  Parser(Document& document, Warnings& warnings) : document_(document), warnings_(warnings) {}

  void parse(const fs::path& file) {
    Plugin& scene = document_.plugins_.emplace_back();
    scene.tag = "scene";
    parse_file(file, {}, scene, 0);
    join_references();
    height_of(scene, 0);
  }

 private:
  struct Reference {
    Plugin* holder;
    size_t property;
    std::string id;
  };

  void parse_file(const fs::path& file, const Location& cited_at, Plugin& parent, int depth) {
    XmlFile xml(file, cited_at);
    std::error_code failure;
    for (const fs::path& open : open_files_) {
      if (!fs::equivalent(open, file, failure)) continue;
      throw Error(cited_at, "'{}' includes itself; remove this <include>", file.string());
    }
    if (++files_read_ > kMaxIncludes) {
      throw Error(cited_at, "the scene has over {} includes, which is the limit; use instances",
                  kMaxIncludes);
    }
    document_.sources_.push_back(file);
    open_files_.push_back(file);

    const Tag root = tag_of(xml.root(), xml);
    if (depth == 0 && root.name != "scene") {
      throw Error(root.location, "a Mitsuba scene starts with <scene version=\"3.0.0\">, not <{}>",
                  root.name);
    }
    xml.legacy =
        root.has("version") || depth == 0 ? root.require("version").starts_with("0.") : parent.legacy;
    if (depth == 0) {
      parent.location = root.location;
      parent.legacy = xml.legacy;
    }
    if (root.name == "scene") {
      parse_children(xml.root(), xml, parent, depth + 1);
    } else {
      parse_element(xml.root(), xml, parent, depth + 1);
    }
    open_files_.pop_back();
  }

  void parse_children(pugi::xml_node node, const XmlFile& xml, Plugin& parent, int depth) {
    for (const pugi::xml_node child : node.children()) parse_element(child, xml, parent, depth);
  }

  void parse_element(pugi::xml_node node, const XmlFile& xml, Plugin& parent, int depth) {
    const Tag tag = tag_of(node, xml);
    check_depth(depth, tag.location);
    if (tag.name == "transform" || tag.name == "animation") {
      add_value(parent, tag, parse_transform(node, tag, xml));
    } else if (std::ranges::find(plugin_tags_, tag.name) != plugin_tags_.end() &&
               (tag.name != "spectrum" || tag.has("type"))) {
      parse_children(node, xml, add_plugin(parent, tag, xml.legacy), depth + 1);
    } else {
      parse_leaf(tag, parent, depth);
      if (node.first_child()) throw Error(tag.location, "<{}> can hold nothing; end it with />", tag.name);
    }
  }

  void parse_leaf(const Tag& tag, Plugin& parent, int depth) {
    if (tag.name == "default") {
      parameters_.try_emplace(tag.require("name"), tag.require("value"));
    } else if (tag.name == "include") {
      parse_file(document_.resolve(tag.require("filename"), tag.location), tag.location, parent, depth);
    } else if (tag.name == "path") {
      document_.folders_.insert(document_.folders_.begin(),
                                document_.resolve(tag.require("value"), tag.location));
    } else if (tag.name == "alias") {
      aliases_.push_back(tag);
    } else if (tag.name == "ref") {
      tag.allow_only({"id", "name"});
      references_.push_back({&parent, parent.properties.size(), tag.require("id")});
      add_property(parent, tag, static_cast<const Plugin*>(nullptr));
    } else if (tag.name == "spectrum" && tag.has("filename")) {
      document_.sources_.push_back(document_.resolve(tag.require("filename"), tag.location));
      add_value(parent, tag, read_spectrum_file(document_.sources_.back(), tag.location));
    } else if (std::optional<Value> value = parse_value(tag)) {
      add_value(parent, tag, std::move(*value));
    } else {
      const std::string known = fmt::format("{} {}", kPluginTags, kOtherTags);
      const std::vector<std::string_view> names = split_words(known);
      throw Error(tag.location, "<{}> cannot stand in {}{}", tag.name, parent.title(),
                  did_you_mean(tag.name, std::vector<std::string>(names.begin(), names.end())));
    }
  }

  Transform parse_transform(pugi::xml_node node, const Tag& tag, const XmlFile& xml) {
    if (tag.name == "animation") {
      warnings_.add(tag.location, "<animation> is not supported; its first transform is used");
      node = node.child("transform");
    }
    Transform transform = kIdentity;
    for (const pugi::xml_node step : node.children()) {
      transform = parse_transform_step(tag_of(step, xml)) * transform;
    }
    return transform;
  }

  Plugin& add_plugin(Plugin& parent, const Tag& tag, bool legacy) {
    tag.allow_only({"type", "id", "name", "version"});
    Plugin& plugin = document_.plugins_.emplace_back();
    plugin.tag = tag.name;
    plugin.type = tag.require("type");
    plugin.location = tag.location;
    plugin.legacy = legacy;
    if (tag.has("id")) plugin.id = tag.require("id");
    if (!plugin.id.empty()) add_id(plugin.id, plugin, tag.location);
    add_property(parent, tag, &plugin);
    return plugin;
  }

  static void add_property(Plugin& parent, const Tag& tag, Value value) {
    parent.properties.push_back(
        {tag.has("name") ? snake_case(tag.require("name")) : "", tag.location, std::move(value)});
  }

  void add_value(Plugin& parent, const Tag& tag, Value value) {
    if (!value_names_.emplace(&parent, snake_case(tag.require("name"))).second) {
      throw Error(tag.location, "'{}' is given twice in {}; keep one", tag.require("name"), parent.title());
    }
    add_property(parent, tag, std::move(value));
  }

  void add_id(const std::string& id, Plugin& plugin, const Location& where) {
    const auto [entry, is_new] = document_.ids_.try_emplace(id, &plugin);
    if (is_new) return;
    const Location& first = entry->second->location;
    throw Error(where, "the id '{}' is already used at {}:{}; rename one", id, first.file, first.line);
  }

  Tag tag_of(pugi::xml_node node, const XmlFile& xml) const {
    Tag tag{node.name(), xml.at(node.offset_debug()), {}};
    if (node.type() != pugi::node_element) {
      const auto blanks = static_cast<ptrdiff_t>(std::strspn(node.value(), " \t\n"));
      throw Error(xml.at(node.offset_debug() + blanks),
                  "text stands between the elements; remove it or put it in <!-- -->");
    }
    for (const pugi::xml_attribute attribute : node.attributes()) {
      if (!tag.attributes.emplace(attribute.name(), substitute(attribute.value(), tag.location)).second) {
        throw Error(tag.location, "<{}> has the attribute '{}' twice; keep one", tag.name, attribute.name());
      }
    }
    return tag;
  }

  // The longest parameter name that follows each $ is replaced.
  std::string substitute(std::string_view text, const Location& where) const {
    const size_t limit = text.size() + kMaxParameterGrowth;
    std::string result;
    for (size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
      result += text.substr(0, dollar);
      text.remove_prefix(dollar + 1);
      if (result.ends_with('\\')) {
        result.back() = '$';
        continue;
      }
      const auto& [name, value] = parameter_starting(text, where);
      result += value;
      text.remove_prefix(name.size());
      if (result.size() > limit) {
        throw Error(where, "parameters add over {} bytes to a value, which is the limit",
                    kMaxParameterGrowth);
      }
    }
    return result.append(text);
  }

  const std::pair<const std::string, std::string>& parameter_starting(std::string_view text,
                                                                      const Location& where) const {
    const std::string_view word = text.substr(0, text.find_first_of(" ,$/\\"));
    for (std::string_view name = word; !name.empty(); name.remove_suffix(1)) {
      if (const auto found = parameters_.find(name); found != parameters_.end()) return *found;
    }
    const std::string hint = did_you_mean(word, sorted_keys(parameters_));
    throw Error(where, "the parameter '${}' has no value{}", word,
                hint.empty() ? fmt::format("; add <default name=\"{}\" value=\"...\"/> above", word) : hint);
  }

  Plugin& plugin_with(const std::string& id, const Location& where) const {
    if (const auto found = document_.ids_.find(id); found != document_.ids_.end()) return *found->second;
    throw Error(where, "nothing has the id '{}'{}", id, hint_for_name(id, sorted_keys(document_.ids_)));
  }

  void join_references() {
    for (const Tag& alias : aliases_) {
      add_id(alias.require("as"), plugin_with(alias.require("id"), alias.location), alias.location);
    }
    for (const Reference& reference : references_) {
      Property& property = reference.holder->properties[reference.property];
      Plugin& target = plugin_with(reference.id, property.location);
      ++target.references;
      property.value = &target;
    }
  }

  // The longest chain of plug-ins below this one. Throws Error for a cycle.
  int height_of(const Plugin& plugin, int depth) {
    constexpr int kOpen = -1;
    const auto [entry, is_new] = heights_.try_emplace(&plugin, kOpen);
    int& height = entry->second;
    if (!is_new && height == kOpen) {
      throw Error(plugin.location, "{} contains itself through <ref>; remove that reference", plugin.title());
    }
    check_depth(depth + std::max(height, 0), plugin.location);
    if (!is_new) return height;
    int tallest = 0;
    for (const Property& property : plugin.properties) {
      if (const Plugin* child = property.plugin())
        tallest = std::max(tallest, 1 + height_of(*child, depth + 1));
    }
    return height = tallest;
  }

  static void check_depth(int depth, const Location& where) {
    if (depth <= kMaxDepth) return;
    throw Error(where, "elements, includes or references nest over {} deep, which is the limit", kMaxDepth);
  }

  Document& document_;
  Warnings& warnings_;
  std::vector<std::string_view> plugin_tags_ = split_words(kPluginTags);
  std::map<std::string, std::string, std::less<>> parameters_;
  std::vector<fs::path> open_files_;
  size_t files_read_ = 0;
  std::vector<Tag> aliases_;
  std::vector<Reference> references_;
  std::set<std::pair<const Plugin*, std::string>> value_names_;
  std::unordered_map<const Plugin*, int> heights_;
};

Document::Document(const fs::path& file, Warnings& warnings) : folders_{file.parent_path()} {
  Parser(*this, warnings).parse(file);
}

fs::path Document::file_of(const Plugin& plugin) const {
  const Location& where = plugin.require("filename").location;
  return resolve(plugin.text("filename", ""), where);
}

fs::path Document::resolve(const std::string& name, const Location& cited_at) const {
  std::error_code failure;
  for (const fs::path& folder : folders_) {
    if (fs::path file = find_file(folder, name); fs::exists(file, failure)) return file;
  }
  return find_file(fs::path(cited_at.file).parent_path(), name);
}

}  // namespace lambent::mitsuba
