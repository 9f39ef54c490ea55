#include "cli/foreign.h"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <sstream>

#include "base/files.h"
#include "base/process.h"
#include "base/temporary_folder.h"
#include "cli/python.h"
#include "image/read.h"

namespace lambent::cli {
namespace {

namespace fs = std::filesystem;

// python/lambent/_foreign.py has the reader of each.
constexpr std::array<std::string_view, 5> kExtensions{".blend", ".usd", ".usda", ".usdc", ".usdz"};

void convert_into(const fs::path& folder, const SceneOptions& options) {
  const std::string file = options.files.front();
  std::vector<std::string> command = python_command("lambent._foreign", fmt::format("'{}'", file));
  command.insert(command.end(), {file, folder});
  command.insert(command.end(), options.assumptions.begin(), options.assumptions.end());
  for (const Override& change : options.overrides) {
    if (change.key == "animation.frame") command.push_back("frame=" + change.value);
    if (change.key == "render.camera") command.push_back("camera=" + change.value);
  }
  pid_t python = 0;
  if (const int failure = spawn(python, command, {}); failure != 0) {
    throw Error("cannot start '{}' to read '{}': {}; set LAMBENT_PYTHON to a Python that has Lambent",
                command.front(), file, std::generic_category().message(failure));
  }
  int status = 0;
  while (waitpid(python, &status, 0) < 0 && errno == EINTR) {
  }
  if (fs::exists(folder / "error")) throw Error("{}", read_file(folder / "error"));
  if (status != 0) throw Error("cannot read '{}': '{}' failed to convert it", file, command.front());
}

std::vector<std::string> items_of(const fs::path& list) {
  std::istringstream text(read_file(list));
  std::vector<std::string> items;
  for (std::string item; std::getline(text, item, '\0');) items.push_back(item);
  return items;
}

// The folder is about to go, so its images move into memory, and messages must name the original.
void detach(Scene& scene, const fs::path& folder, const fs::path& original) {
  const auto is_inside = [&](const fs::path& file) { return file.string().starts_with(folder.string()); };
  // Other files are named by a way that leads out of it.
  const auto shorten = [&](fs::path& file) {
    if (is_inside(file)) file = file.lexically_normal();
  };
  std::ranges::for_each(scene.sources, shorten);
  std::ranges::for_each(scene.textures, shorten, &Texture::file);
  std::ranges::for_each(scene.lights, shorten, &Light::file);
  std::ranges::for_each(scene.lights, shorten, &Light::ies);
  std::map<fs::path, std::shared_ptr<const std::string>> images;
  for (Texture& texture : scene.textures) {
    if (!is_inside(texture.file)) continue;
    auto& bytes = images[texture.file];
    if (!bytes) bytes = std::make_shared<const std::string>(read_file(texture.file));
    texture.embedded = bytes;
    texture.file = original / texture.file.filename();
  }
  for (Light& light : scene.lights) {
    if (!is_inside(light.file)) continue;
    light.pixels = std::make_shared<const TextureImage>(read_image(light.file));
    light.file.clear();
  }
  const auto relocate = [&](auto& parts) {
    for (auto& part : parts) {
      if (is_inside(part.location.file)) part.location = {original.string()};
    }
  };
  relocate(scene.cameras);
  relocate(scene.lights);
  relocate(scene.objects);
  relocate(scene.materials);
  relocate(scene.textures);
  relocate(scene.passes);
  std::erase_if(scene.sources, is_inside);
}

}  // namespace

Scene open_converted(SceneOptions options, Warnings& warnings,
                     const std::function<Scene(const SceneOptions&)>& open, Conversion* conversion) {
  if (options.files.empty() || std::ranges::count(kExtensions, lower_extension(options.files.front())) == 0)
    return open(options);
  const TemporaryFolder temporary;
  const fs::path folder = fs::canonical(temporary.path);
  convert_into(folder, options);
  const fs::path original = std::exchange(options.files.front(), folder / "scene.toml");
  for (const std::string& text : items_of(folder / "warnings")) warnings.add({original.string()}, "{}", text);
  Scene scene = open(options);
  detach(scene, folder, original);
  const std::vector<std::string> sources = items_of(folder / "sources");
  scene.sources.insert(scene.sources.begin(), sources.begin(), sources.end());
  if (conversion != nullptr)
    *conversion = {fs::exists(folder / "one_frame"), parse_frames(read_file(folder / "frames"))};
  return scene;
}

}  // namespace lambent::cli
