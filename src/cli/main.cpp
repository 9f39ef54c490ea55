#include <CLI/CLI.hpp>
#include <array>

#include "base/text.h"
#include "cli/messages.h"
#include "cli/verbs.h"

namespace lambent::cli {
namespace {

// Options that are short for `--set KEY=VALUE`.
struct Shorthand {
  const char* option;
  const char* value;
  const char* key;
  const char* help;
};
constexpr auto kShorthands = std::to_array<Shorthand>({
    {"--spp", "N", "render.spp", "Stop at this many samples per pixel"},
    {"--time", "SECONDS", "render.time", "Stop after rendering for this long"},
    {"--resolution", "WxH", "film.resolution", "The size of the image"},
    {"--crop", "X0,Y0,X1,Y1", "film.crop", "Render only these pixels, from the top left; X1 and Y1 excluded"},
    {"--camera", "NAME", "render.camera", "A camera's name, or its number from 1"},
    {"--max-depth", "N", "render.max_depth", "Scattering events allowed; 1 is direct light"},
    {"--filter", "NAME", "film.filter", "The pixel filter: box, tent, gaussian..."},
    {"--seed", "N", "render.seed", "Another seed gives other noise"},
    {"--threads", "N", "render.threads", "Threads to use; 0 is every core"},
    {"--device", "NAME", "render.device", "What to render on"},
    {"--integrator", "NAME", "render.integrator", "How light is followed"},
});

void add_scene_options(CLI::App& verb, SceneOptions& scene) {
  verb.add_option("SCENE", scene.files, "A scene or a mesh; further files are laid over the first")
      ->type_name("")
      ->required();
  const auto add = [&](const char* name, const char* value, const char* help,
                       const std::function<void(const std::string&)>& take) {
    verb.add_option_function<std::string>(name, take, help)->type_name(value)->trigger_on_parse();
  };
  for (const Shorthand& shorthand : kShorthands) {
    add(shorthand.option, shorthand.value, shorthand.help, [&](const std::string& value) {
      scene.overrides.push_back({shorthand.option, shorthand.key, value});
    });
  }
  add("--set", "KEY=VALUE", "Any setting, by its dotted name; may be repeated", [&](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw UsageError(fmt::format("--set takes KEY=VALUE, such as film.half=false, not '{}'", text));
    }
    scene.overrides.push_back({"--set", text.substr(0, equals), text.substr(equals + 1)});
  });
  verb.add_option("--env", scene.environment,
                  "Light the scene with this map, in place of its own environment")
      ->type_name("FILE");
}

// CLI11 would report a misspelt word only as an argument too many, or by what else is then missing.
void refuse_unknown_words(const CLI::App& program) {
  const CLI::App& app = program.get_subcommands().empty() ? program : *program.get_subcommands().front();
  if (app.remaining_size() == 0) return;
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  for (const CLI::App* verb : app.get_subcommands({})) known.push_back(verb->get_name());
  const std::string word = app.remaining().front();
  throw UsageError(fmt::format("unknown argument '{}'{}", word, did_you_mean(word, known)));
}

int run(int argc, char** argv) {
  CLI::App app("Lambent, a physically based renderer", "lambent");
  app.set_version_flag("--version", "lambent " LAMBENT_VERSION);
  app.require_subcommand(1);

  RenderOptions rendering;
  CLI::App& render_verb = *app.add_subcommand("render", "Render a scene");
  render_verb
      .add_option_function<std::string>(
          "-o,--output", [&](const std::string& file) { rendering.outputs.emplace_back(file); },
          "An .exr, .png, .jpg or .hdr; may be repeated. Default: SCENE.png and SCENE.exr, here")
      ->type_name("FILE")
      ->trigger_on_parse();
  add_scene_options(render_verb, rendering.scene);
  render_verb.add_option("--stats", rendering.stats, "Write times, counts and peak memory")
      ->type_name("FILE.json");

  Paths inspected;
  CLI::App& info_verb =
      *app.add_subcommand("info", "Show what a scene or image holds, and what is not supported");
  info_verb.add_option("FILE", inspected, "Images, or a scene and its overlays")->type_name("")->required();

  SceneOptions converted;
  std::filesystem::path native_file;
  CLI::App& convert_verb = *app.add_subcommand("convert", "Write any scene in the native format");
  convert_verb.add_option("-o,--output", native_file, "The scene to write")
      ->type_name("FILE.toml")
      ->required();
  add_scene_options(convert_verb, converted);

  CompareOptions comparing;
  CLI::App& compare_verb = *app.add_subcommand("compare", "Measure how an image differs from a reference");
  compare_verb.add_option("IMAGE", comparing.image, "The image to judge")->type_name("")->required();
  compare_verb.add_option("REFERENCE", comparing.reference, "The truth")->type_name("")->required();
  compare_verb.add_option("-o,--output", comparing.output, "Write a picture of the difference")
      ->type_name("FILE");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& failure) {
    refuse_unknown_words(app);
    if (argc > 1) throw UsageError(failure.what());
    say("{}", app.help());
    return kWrongUsage;
  }
  if (render_verb) return render(rendering);
  if (info_verb) return info(inspected);
  if (convert_verb) return convert(converted, native_file);
  return compare(comparing);
}

}  // namespace
}  // namespace lambent::cli

int main(int argc, char** argv) {
  using namespace lambent::cli;
  try {
    return run(argc, argv);
  } catch (const UsageError& failure) {
    report(failure);
    say_line("See `lambent --help` and `lambent VERB --help`.");
    return kWrongUsage;
  } catch (const std::exception& failure) {
    report(failure);
    return kFailed;
  }
}
