// Statements and options are those of Alias|Wavefront's "File Formats" 4.2 (1995), chapter 5, and of the
// PBR extension (Pr, Pm, norm and so on).

#include "formats/obj/mtl.h"

#include "base/files.h"
#include "base/text.h"
#include "formats/line_scanner.h"

namespace lambent::obj {
namespace {

namespace fs = std::filesystem;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string usual_spelling(std::string_view keyword) {
  std::string key = lower_case(keyword);
  if (key == "map_bump") return "bump";
  if (is_one_of(key, {"map_norm", "map_normal", "map_kn"})) return "norm";
  if (key == "map_refl") return "refl";
  return key == "kt" ? "tf" : key;
}

// One number, and up to two more.
Vec3f read_triple(LineScanner& in, float otherwise) {
  return {in.finite_number(), in.try_number<float>().value_or(otherwise),
          in.try_number<float>().value_or(otherwise)};
}

Channel read_channel(LineScanner& in) {
  const std::string_view letter = in.peek_word();
  if (!is_one_of(letter, {"r", "g", "b", "m", "l", "z"})) in.fail_expecting("r, g, b, m, l or z");
  in.word();
  if (letter == "r") return Channel::kRed;
  if (letter == "g") return Channel::kGreen;
  if (letter == "b") return Channel::kBlue;
  return letter == "m" ? Channel::kAlpha : Channel::kRgb;
}

// False, with nothing read, if the next word is no option: the file's name starts there.
bool read_option(LineScanner& in, Map& map, Mtl& mtl) {
  const std::string option = lower_case(in.peek_word());
  if (!is_one_of(option, {"-o", "-s", "-t", "-bm", "-mm", "-clamp", "-imfchan", "-blendu", "-blendv",
                          "-boost", "-cc", "-texres", "-type", "-colorspace"})) {
    return false;
  }
  in.word();
  std::array<float, 6>& matrix = map.texture.uv_matrix;
  bool honoured = true;
  if (option == "-o") {
    const Vec3f offset = read_triple(in, 0);
    matrix[2] = offset.x;
    matrix[5] = offset.y;
  } else if (option == "-s") {
    const Vec3f scale = read_triple(in, 1);
    matrix[0] = scale.x;
    matrix[4] = scale.y;
  } else if (option == "-t") {
    honoured = read_triple(in, 0) == Vec3f{0, 0, 0};
  } else if (option == "-bm") {
    map.gain *= in.finite_number();
  } else if (option == "-mm") {
    const Vec3f range = read_triple(in, 1);
    honoured = range.x == 0;
    map.gain *= range.y;
  } else if (option == "-clamp") {
    map.texture.wrap = lower_case(in.word()) == "on" ? Wrap::kClamp : Wrap::kRepeat;
  } else if (option == "-imfchan") {
    map.texture.channel = read_channel(in);
    map.has_channel = true;
  } else if (option == "-colorspace") {
    const std::string space = lower_case(in.word());
    if (space == "linear") map.texture.color_space = "raw";
    honoured = space == "linear" || space == "srgb";
  } else {
    in.word();  // The others tune a scanline renderer's filtering.
  }
  if (!honoured) mtl.unsupported.emplace_back(option, in.where());
  return true;
}

void read_map(LineScanner& in, const std::string& key, const fs::path& folder, Mtl& mtl) {
  Map map;
  map.texture.location = in.where();
  while (read_option(in, map, mtl)) {
  }
  std::string name = in.name();
  // Some exporters put the strength after the name.
  if (const size_t late = name.rfind(" -bm "); late != std::string::npos) {
    const std::string strength = name.substr(late + 5);
    if (const auto gain = LineScanner(strength, "").try_number<float>()) {
      map.gain *= *gain;
      name.resize(late);
    }
  }
  if (name.empty()) return;  // An empty slot.
  map.texture.file = find_asset(folder, name);
  map.texture.name = mtl.name + "_" + key;
  mtl.maps.insert_or_assign(key, std::move(map));
}

void read_value(LineScanner& in, const std::string& key, Mtl& mtl) {
  if (const std::string form = lower_case(in.peek_word()); is_one_of(form, {"spectral", "xyz", "-halo"})) {
    mtl.unsupported.emplace_back(key + " " + form, in.where());
    in.finish_line();
    return;
  }
  Color value = all_three(in.finite_number());
  if (in.has_word()) value = {value.x, in.finite_number(), in.finite_number()};
  in.try_number<float>();  // An alpha, which some exporters add.
  if (in.has_word()) in.fail_expecting("the end of the line");
  mtl.values.insert_or_assign(key, value);
}

}  // namespace

fs::path find_asset(const fs::path& folder, const std::string& name) {
  std::error_code failure;
  fs::path file = find_file(folder, name);
  if (fs::exists(file, failure)) return file;
  // Exporters write paths of the machine that they ran on, so ever shorter ends of it are tried.
  for (size_t start = 0; (start = name.find_first_of("/\\", start)) != std::string::npos;) {
    start = std::min(name.find_first_not_of("/\\", start), name.size());
    if (fs::path end = find_file(folder, name.substr(start)); fs::is_regular_file(end, failure)) return end;
  }
  return file;
}

std::vector<Mtl> read_mtl(const fs::path& file) {
  const std::string text = read_file(file);
  LineScanner in(text, file.string());
  const bool from_blender = in.unread().starts_with("# Blender");
  std::vector<Mtl> materials;
  while (in.find_statement()) {
    const std::string_view keyword = in.word();
    const std::string key = usual_spelling(keyword);
    if (key == "newmtl") {
      materials.push_back({in.name(), in.where(), from_blender, {}, {}, {}});
    } else if (materials.empty()) {
      throw Error(in.where(),
                  "expected 'newmtl', not {:?}; the file must be an MTL library in ASCII or UTF-8",
                  keyword.substr(0, 16));
    } else if (is_one_of(key, {"ka", "kd", "ks", "ke", "tf", "ns", "ni", "d", "tr", "illum", "pr", "pm", "ps",
                               "pc", "pcr", "aniso", "anisor"})) {
      read_value(in, key, materials.back());
    } else if (key.starts_with("map_") || is_one_of(key, {"bump", "norm", "refl"})) {
      read_map(in, key, file.parent_path(), materials.back());
    } else {
      materials.back().unsupported.emplace_back(keyword, in.where());
      while (in.has_word()) in.word();
    }
  }
  return materials;
}

}  // namespace lambent::obj
