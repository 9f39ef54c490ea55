#include <CLI/CLI.hpp>
#include <array>
#include <span>

#include "base/text.h"
#include "cli/completion.h"
#include "cli/ibl_verbs.h"
#include "cli/messages.h"
#include "cli/saved_work.h"
#include "cli/simulate.h"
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
    {"--noise", "LEVEL", "render.noise",
     "Stop each pixel once its relative error is below this, such as 0.01"},
    {"--clamp", "VALUE", "render.clamp",
     "The most that scattered light may add to a sample, in all passes alike"},
    {"--resolution", "WxH", "film.resolution", "The size of the image"},
    {"--crop", "X0,Y0,X1,Y1", "film.crop", "Render only these pixels, from the top left; X1 and Y1 excluded"},
    {"--camera", "NAME", "render.camera", "A camera's name, or its number from 1"},
    {"--max-depth", "N", "render.max_depth", "Scattering events allowed; 1 is direct light"},
    {"--filter", "NAME", "film.filter", "The pixel filter: box, tent, gaussian..."},
    {"--seed", "N", "render.seed", "Another seed gives other noise"},
    {"--threads", "N", "render.threads", "Threads to use; 0 is every core"},
    {"--device", "NAME", "render.device", "What to render on"},
    {"--integrator", "NAME", "render.integrator", "How light is followed: path, whitted, gather or lookup"},
    {"--from", "MAPPING", "environment.mapping",
     "The layout of the environment map, if its file does not tell"},
});

constexpr auto kToneShorthands = std::to_array<Shorthand>({
    {"--exposure", "STOPS", "color.exposure", "Brighten, after the operator"},
    {"--operator", "NAME", "tonemap.operator", "none, photographic, photographic-local, filmic or aces"},
    {"--key", "VALUE", "tonemap.key", "What the log-average luminance becomes; usually 0.18"},
    {"--burn", "PERCENT", "tonemap.burn", "The share of pixels that reach white"},
    {"--saturation", "VALUE", "tonemap.saturation", "0 is grey, 1 keeps the colours"},
    {"--gamma", "VALUE", "color.gamma", "A plain power in place of the view; 0 is the view"},
    {"--white", "VALUE", "color.white", "The value that shows as white, with no operator"},
    {"--view", "NAME", "color.view", "standard, aces or a view of OpenColorIO"},
    {"--truncate", "BOOL", "color.truncate", "true rounds 8-bit values down, and false to the nearest"},
    {"--bloom", "SHARE", "bloom.strength", "Spread this share of the brightest light into a glow; try 0.2"},
    {"--bloom-radius", "SHARE", "bloom.radius", "How far it reaches, as a share of the longer side"},
    {"--bloom-threshold", "VALUE", "bloom.threshold", "The luminance above which pixels glow"},
});

void add_shorthands(CLI::App& verb, std::span<const Shorthand> shorthands, std::vector<Override>& overrides) {
  for (const Shorthand& shorthand : shorthands) {
    const auto take = [&](const std::string& value) {
      overrides.push_back({shorthand.option, shorthand.key, value});
    };
    verb.add_option_function<std::string>(shorthand.option, take, shorthand.help)
        ->type_name(shorthand.value)
        ->trigger_on_parse();
  }
}

// Each use takes one value, whole: CLI11's own lists would split it, and swallow the words after it.
template <class T>
CLI::Option* add_repeatable(CLI::App& verb, const char* name, const char* value, const char* help,
                            std::vector<T>& values) {
  const auto take = [&values](const std::string& text) { values.emplace_back(text); };
  return verb.add_option_function<std::string>(name, take, help)->type_name(value)->trigger_on_parse();
}

void add_dialect(CLI::App& verb, std::string& dialect) {
  verb.add_option(
          "--dialect", dialect,
          "Of the expressions: heckbert, iray, osl, arnold, karma or renderman. Default: told from the text")
      ->type_name("NAME");
}

CLI::App& add_lpe_verb(CLI::App& lpe, const char* name, const char* help, LpeOptions& options) {
  CLI::App& verb = *lpe.add_subcommand(name, help);
  verb.add_option("EXPR", options.expression, "A light path expression")->type_name("")->required();
  add_dialect(verb, options.dialect);
  return verb;
}

void add_scene_options(CLI::App& verb, SceneOptions& scene) {
  verb.add_option("SCENE", scene.files, "A scene or a mesh; further files are laid over the first")
      ->type_name("")
      ->required();
  const auto add = [&](const char* name, const char* value, const char* help,
                       const std::function<void(const std::string&)>& take) {
    verb.add_option_function<std::string>(name, take, help)->type_name(value)->trigger_on_parse();
  };
  add_shorthands(verb, kShorthands, scene.overrides);
  add("--set", "KEY=VALUE", "Any setting, by its dotted name; may be repeated", [&](const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw UsageError(fmt::format("--set takes KEY=VALUE, such as film.half=false, not '{}'", text));
    }
    scene.overrides.push_back({"--set", text.substr(0, equals), text.substr(equals + 1)});
  });
  verb.add_option("--env", scene.environment,
                  "Light the scene with this map, or this .json of lights, in place of its own environment")
      ->type_name("FILE");
  add_repeatable(verb, "--pass", "NAME[=EXPR]",
                 "A built-in pass or set, such as depth, classic or lightgroups, or a light path expression; "
                 "may be repeated",
                 scene.passes);
  add_dialect(verb, scene.dialect);
  add_repeatable(verb, "--assume", "KEY=VALUE",
                 "Settle what a CENG795 or glTF file leaves open, such as mirrors=typed or animation=Walk",
                 scene.assumptions);
  verb.add_flag_callback(
          "--denoise", [&] { scene.overrides.push_back({"--denoise", "render.denoise", "true"}); },
          "Denoise the beauty and the passes; an EXR keeps the noisy ones too")
      ->trigger_on_parse();
}

// CLI11 would report a misspelt word only as an argument too many, or by what else is then missing.
void refuse_unknown_words(const CLI::App& program) {
  const CLI::App* innermost = &program;
  while (!innermost->get_subcommands().empty()) innermost = innermost->get_subcommands().front();
  const CLI::App& app = *innermost;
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
  add_repeatable(render_verb, "-o,--output", "FILE",
                 "An .exr, .png, .jpg, .ppm, .hdr or .mp4; may be repeated; #### takes the frame's number. "
                 "Default, here: the cameras' own names, or else SCENE.png and SCENE.exr",
                 rendering.outputs);
  add_scene_options(render_verb, rendering.scene);
  render_verb
      .add_option("--frames", rendering.frames,
                  "Render the frames from A to B, both included; or one frame; or all")
      ->type_name("A:B");
  render_verb.add_option("--stats", rendering.stats, "Write times, counts and peak memory")
      ->type_name("FILE.json");
  render_verb
      .add_option("--contact-sheet", rendering.contact_sheet,
                  "Write all the passes, labelled, as one picture")
      ->type_name("FILE.png");

  render_verb
      .add_option("--checkpoint", rendering.checkpoint, "Save progress there, and go on from it if it exists")
      ->type_name("FILE");
  render_verb
      .add_option("--part", rendering.part, "Render part I of N, to a .part or .exr for `lambent merge`")
      ->type_name("I/N");
  render_verb
      .add_option("--cluster", rendering.cluster,
                  "Render on a Dask cluster: its scheduler's address, or local")
      ->type_name("ADDRESS");

  Paths parts, merged;
  CLI::App& merge_verb = *app.add_subcommand("merge", "Join the parts of a frame, and finish it");
  merge_verb.add_option("PART", parts, "What `render --part` wrote")->type_name("")->required();
  add_repeatable(merge_verb, "-o,--output", "FILE", "An .exr, .png, .jpg or .hdr; may be repeated", merged);
  SceneOptions viewed;
  Paths maps;
  uint16_t port = 0;
  CLI::App& view_verb = *app.add_subcommand("view", "Light a scene, or look through an EXR, in a browser");
  add_scene_options(view_verb, viewed);
  add_repeatable(view_verb, "--maps", "FOLDER", "Environment maps to choose from; may be repeated", maps);
  view_verb.add_option("--port", port, "Default: any free one")->type_name("N");

  std::string shell;
  CLI::App& completion_verb = *app.add_subcommand("completion", "Print a script that completes commands");
  completion_verb.add_option("SHELL", shell)->required()->check(CLI::IsMember({"bash", "zsh", "fish"}));

  Paths inspected;
  CLI::App& info_verb =
      *app.add_subcommand("info", "Show what a scene or image holds, and what is not supported");
  info_verb.add_option("FILE", inspected, "Images, or a scene and its overlays")->type_name("");
  const CLI::Option& devices = *info_verb.add_flag("--devices", "List what there is to render on");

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

  SceneOptions traced;
  std::string pixel;
  uint32_t sample = 0;
  CLI::App& trace_verb = *app.add_subcommand("trace", "Print the rays of one pixel, with every term");
  trace_verb.add_option("--pixel", pixel, "From 0,0 at the top left")->type_name("X,Y")->required();
  trace_verb.add_option("--sample", sample, "Which of the pixel's samples, from 0")->type_name("N");
  add_scene_options(trace_verb, traced);

  TonemapOptions toning;
  CLI::App& tonemap_verb = *app.add_subcommand("tonemap", "Make a picture for display from a linear image");
  tonemap_verb.add_option("IMAGE", toning.image, "An EXR, HDR or other image")->type_name("")->required();
  add_repeatable(tonemap_verb, "-o,--output", "FILE", "A .png, .jpg or .ppm; may be repeated",
                 toning.outputs);
  add_shorthands(tonemap_verb, kToneShorthands, toning.overrides);

  SimulateOptions simulating;
  CLI::App& simulate_verb =
      *app.add_subcommand("simulate", "Run a scene's effects, and report where the soil is");
  add_scene_options(simulate_verb, simulating.scene);
  simulate_verb.add_option("--frames", simulating.frames, "From A to B, both included. Default: all")
      ->type_name("A:B");
  simulate_verb.add_option("--stats", simulating.stats, "Write the masses of each frame")
      ->type_name("FILE.json");

  LpeOptions expression;
  CLI::App& lpe_verb = *app.add_subcommand("lpe", "Try out a light path expression")->require_subcommand(1);
  CLI::App& match_verb = add_lpe_verb(lpe_verb, "match", "Print `match` or `no`", expression);
  match_verb.add_option("PATH", expression.path, "From the camera outwards, such as 'C RD TS:glass La:key'")
      ->type_name("")
      ->required();
  const CLI::App& explain_verb = add_lpe_verb(
      lpe_verb, "explain", "Say what it selects, with paths that it takes and leaves", expression);

  RelightOptions relighting;
  CLI::App& relight_verb = *app.add_subcommand("relight", "Remix the passes of a finished render");
  relight_verb.add_option("IMAGE", relighting.image, "An EXR with passes")->type_name("")->required();
  add_repeatable(relight_verb, "--gain", "PASS=R,G,B",
                 "Or one number. PASS may hold wildcards; may be repeated", relighting.gains);
  add_repeatable(relight_verb, "-o,--output", "FILE", "An .exr, .png, .jpg or .hdr; may be repeated",
                 relighting.outputs);

  std::filesystem::path layered, sheet;
  CLI::App& sheet_verb =
      *app.add_subcommand("contact-sheet", "Show the passes of a finished render in one picture");
  sheet_verb.add_option("IMAGE", layered, "An EXR with passes")->type_name("")->required();
  sheet_verb.add_option("-o,--output", sheet, "The picture to write")->type_name("FILE.png")->required();

  Action ibl_action;
  CLI::App& ibl_verb =
      *app.add_subcommand("ibl", "Prepare captured environments for lighting")->require_subcommand(1);
  add_map_verbs(ibl_verb, ibl_action);
  add_light_verbs(ibl_verb, ibl_action);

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
  if (merge_verb) return merge(parts, merged);
  if (view_verb) return view(viewed, maps, port);
  if (completion_verb) {
    fmt::print("{}", completion_script(app, shell));
    return kDone;
  }
  if (ibl_verb) return ibl_action();
  if (devices) list_devices();
  if (info_verb) return devices && inspected.empty() ? kDone : info(inspected);
  if (trace_verb) return trace(traced, pixel, sample);
  if (tonemap_verb) return tonemap(toning);
  if (simulate_verb) return simulate(simulating);
  if (match_verb) return lpe_match(expression);
  if (explain_verb) return lpe_explain(expression);
  if (relight_verb) return relight(relighting);
  if (sheet_verb) return contact_sheet(layered, sheet);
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
