#include "formats/pbrt/pbrt.h"

#include <ranges>
#include <set>

#include "base/text.h"
#include "formats/gzip.h"
#include "formats/pbrt/colors.h"
#include "formats/pbrt/objects.h"
#include "formats/pbrt/prefilter.h"
#include "formats/pbrt/transforms.h"
#include "formats/pbrt/view.h"

namespace lambent {
namespace pbrt {
namespace {

namespace fs = std::filesystem;

constexpr size_t kDeepestFile = 32;
constexpr size_t kMostIncludes =
    100'000;  // Files that each include two others would otherwise take for ever.

// Only pbrt-v3 ends a scene so. Its last lines are enough to look at.
bool has_world_end(std::string_view text) {
  constexpr size_t kTail = 4096;
  const std::string_view tail = text.substr(text.size() - std::min(text.size(), kTail));
  const size_t word = tail.rfind("WorldEnd");
  if (word == std::string_view::npos) return false;
  const size_t before = tail.find_last_of("\n\r#", word);
  return before == std::string_view::npos || tail[before] != '#';
}

struct GraphicsState {
  Placing placing;
  bool changes_start = true, changes_end = true;
  std::shared_ptr<const ColorTransform> color_space;
  std::vector<SharedStatement> attributes;
};

struct Scope {
  std::string kind;  // What stands before "Begin".
  Location location;
  uint64_t order;
  GraphicsState outside;
};

// Runs the directives of a scene.
class Reader {
 public:
  explicit Reader(Context& context)
      : context_(context),
        textures_(context),
        materials_(context, textures_),
        objects_(context, textures_, materials_) {}

  void read(const fs::path& file) {
    read_file(file, {});
    if (order_ == 0) throw Error(Location{file.string()}, "the file holds no scene");
    if (!scopes_.empty()) {
      context_.warnings.add(scopes_.back().location, "{0}Begin has no {0}End; is the file cut short?",
                            scopes_.back().kind);
    }
    if (!in_world_ && has_view_)
      throw Error(Location{file.string()}, "the scene has no WorldBegin; is the file cut short?");
    objects_.complete();
    if (camera_media_)
      context_.scene.cameras.front().medium = materials_.of_medium(camera_media_->outside, *camera_media_);
  }

 private:
  using Action = void (Reader::*)(std::string_view directive, Tokens& tokens);
  struct Directive {
    std::string_view name;
    Action action;
  };
  static const std::array<Directive, 34> kDirectives;

  void read_file(const fs::path& file, const Location& cited_at) {
    std::error_code failure;
    const fs::path identity = fs::weakly_canonical(file, failure);
    if (std::ranges::count(open_files_, identity) > 0) {
      throw Error(cited_at, "'{}' includes itself; take this file out of the cycle", file.string());
    }
    if (open_files_.size() == kDeepestFile)
      throw Error(cited_at, "files include one another deeper than the limit of {}", kDeepestFile);
    if (++file_count_ > kMostIncludes)
      throw Error(cited_at, "the scene has more than the limit of {} includes", kMostIncludes);
    const std::string text = read_unzipped(file, cited_at);
    context_.scene.sources.push_back(file);
    if (open_files_.empty()) context_.v3 = has_world_end(text);
    open_files_.push_back(identity);
    for (Tokens tokens(text, file.string()); tokens.peek() != '\0';) run(tokens);
    open_files_.pop_back();
  }

  void run(Tokens& tokens) {
    if (std::isalpha(static_cast<unsigned char>(tokens.peek())) == 0)
      tokens.fail_expecting("a directive, such as Shape");
    const std::string_view word = tokens.word();
    ++order_;
    if (const std::optional<TransformStep> step = read_transform_step(word, tokens)) {
      Motion& motion = state_.placing.motion;
      if (state_.changes_start)
        motion.start = step->replaces ? step->transform : motion.start * step->transform;
      if (state_.changes_end) motion.end = step->replaces ? step->transform : motion.end * step->transform;
      return;
    }
    const auto known = std::ranges::find(kDirectives, word, &Directive::name);
    if (known != kDirectives.end()) return (this->*known->action)(word, tokens);
    std::vector<std::string> names{"Translate",       "Scale",     "Rotate",  "LookAt",
                                   "ConcatTransform", "Transform", "Identity"};
    for (const Directive& directive : kDirectives) names.emplace_back(directive.name);
    const std::string_view typed = word.substr(0, 40);
    throw Error(tokens.where(), "pbrt has no directive {:?}{}", typed, did_you_mean(typed, names));
  }

  // A directive and the string after it.
  Statement head(std::string_view directive, Tokens& tokens) const {
    Statement statement{std::string(directive), "", tokens.where(), order_, {}};
    statement.type = tokens.quoted(directive == "Shape" ? "a type" : "a type or a name");
    return statement;
  }

  // With its parameters, after the defaults that Attribute has given to `target`.
  Statement whole(std::string_view directive, Tokens& tokens, std::string_view target = "") const {
    Statement statement = head(directive, tokens);
    statement.parameters = read_parameters(tokens);
    if (state_.color_space) convert_colors(statement, *state_.color_space);
    for (const SharedStatement& defaults : state_.attributes | std::views::reverse) {
      if (defaults->type != target) continue;
      for (const Parameter& parameter : defaults->parameters) {
        if (!statement.has(parameter.name)) statement.parameters.push_back(parameter);
      }
    }
    return statement;
  }

  // For the directives that give a name first and their type as a parameter. Returns the name.
  static std::string take_name(Statement& statement) {
    if (!statement.has("type")) statement.fail_missing("string type");
    return std::exchange(statement.type, statement.text("type", ""));
  }

  void require_before_world(const Statement& statement) const {
    if (in_world_)
      throw Error(statement.location, "{} stands after WorldBegin; move it above", statement.directive);
  }

  void view_part(std::string_view directive, Tokens& tokens) {
    Statement statement = whole(directive, tokens);
    require_before_world(statement);
    has_view_ = true;
    if (directive == "Accelerator") return;
    if (directive == "Film" && statement.type == "image") context_.v3 = true;
    if (directive == "Camera") {
      const Motion& motion = state_.placing.motion;
      systems_["camera"] = view_.camera_to_world = {inverse(motion.start), inverse(motion.end)};
      if (!is_finite(view_.camera_to_world.start) || !is_finite(view_.camera_to_world.end)) {
        throw Error(statement.location, "the camera's transform flattens space; remove its scale of 0");
      }
      camera_media_ = state_.placing.finish.media;
    }
    (directive == "Camera"       ? view_.camera
     : directive == "Film"       ? view_.film
     : directive == "Sampler"    ? view_.sampler
     : directive == "Integrator" ? view_.integrator
                                 : view_.filter) = std::move(statement);
  }

  void transform_times(std::string_view directive, Tokens& tokens) {
    require_before_world({std::string(directive), "", tokens.where(), order_, {}});
    view_.start_time = tokens.number<double>();
    view_.end_time = tokens.number<double>();
  }

  void option(std::string_view /*directive*/, Tokens& tokens) {
    Statement options{"Option", "", tokens.where(), order_, {}};
    options.parameters = read_parameters(tokens);
    uint32_t& seed = context_.scene.settings.render.seed;
    seed = options.integer("seed", static_cast<int32_t>(seed), 0);
    options.ignore(
        {"rendercoordsys", "wavefront", "disablewavelengthjitter", "disabletexturefiltering", "pixelstats"});
    for (const Parameter& parameter : options.parameters) {
      if (!parameter.used)
        context_.warnings.add(options.location, "the option '{}' is not supported", parameter.name);
    }
  }

  void world_begin(std::string_view /*directive*/, Tokens& tokens) {
    if (in_world_) throw Error(tokens.where(), "this is a second WorldBegin; keep one scene in a file");
    if (!context_.scene.objects.empty() || !context_.scene.lights.empty() || state_.placing.finish.emitter) {
      throw Error(tokens.where(), "shapes or lights stand before WorldBegin; move them below it");
    }
    in_world_ = true;
    read_view(view_, context_);
    systems_["world"] = state_.placing.motion = {};
    state_.changes_start = state_.changes_end = true;
  }

  void world_end(std::string_view /*directive*/, Tokens& /*tokens*/) {}

  void begin(std::string_view directive, Tokens& tokens) {
    directive.remove_suffix(std::string_view("Begin").size());
    scopes_.push_back({std::string(directive), tokens.where(), order_, state_});
    if (directive != "Object") return;
    if (state_.placing.prototype)
      throw Error(tokens.where(), "an object cannot be defined inside another; add an ObjectEnd above");
    state_.placing.prototype = objects_.add_prototype(head(directive, tokens));
  }

  void end(std::string_view directive, Tokens& tokens) {
    directive.remove_suffix(std::string_view("End").size());
    if (scopes_.size() == imported_scopes_) {
      return context_.warnings.add(tokens.where(), "{0}End has no {0}Begin, and is passed over", directive);
    }
    Scope& scope = scopes_.back();
    if ((scope.kind == "Object") != (directive == "Object")) {
      throw Error(tokens.where(), "{}End stands where the {}Begin of line {} should end; put them in order",
                  directive, scope.kind, scope.location.line);
    }
    if (context_.v3 && scope.kind == "Transform") {
      state_.placing.motion = scope.outside.placing.motion;
      state_.changes_start = scope.outside.changes_start;
      state_.changes_end = scope.outside.changes_end;
    } else {
      state_ = std::move(scope.outside);
      if (context_.v3) {
        textures_.close_scope(scope.order, order_);
        materials_.close_scope(scope.order, order_);
      }
    }
    scopes_.pop_back();
  }

  void include(std::string_view directive, Tokens& tokens) {
    const Statement statement = head(directive, tokens);
    const fs::path file = find_file(context_.folder, statement.type);
    if (directive == "Include") return read_file(file, statement.location);
    const GraphicsState before = state_;
    const size_t outer = std::exchange(imported_scopes_, scopes_.size());
    read_file(file, statement.location);
    scopes_.resize(std::exchange(imported_scopes_, outer));
    state_ = before;
  }

  void active_transform(std::string_view /*directive*/, Tokens& tokens) {
    const std::string_view which = tokens.word();
    if (which != "All" && which != "StartTime" && which != "EndTime") {
      throw Error(tokens.where(), "ActiveTransform takes All, StartTime or EndTime, without quotes");
    }
    state_.changes_start = which != "EndTime";
    state_.changes_end = which != "StartTime";
  }

  void coordinate_system(std::string_view directive, Tokens& tokens) {
    const Statement statement = head(directive, tokens);
    if (directive == "CoordinateSystem") {
      systems_[statement.type] = state_.placing.motion;
    } else if (const auto found = systems_.find(statement.type); found != systems_.end()) {
      state_.placing.motion = found->second;
    } else {
      context_.warnings.add(statement.location, "no coordinate system is called '{}'; the transform stays",
                            statement.type);
    }
  }

  void reverse_orientation(std::string_view /*directive*/, Tokens& /*tokens*/) {
    state_.placing.reversed = !state_.placing.reversed;
  }

  void color_space(std::string_view directive, Tokens& tokens) {
    ColorTransform conversion = conversion_from(head(directive, tokens));
    state_.color_space = conversion ? std::make_shared<const ColorTransform>(std::move(conversion)) : nullptr;
  }

  void attribute(std::string_view directive, Tokens& tokens) {
    Statement defaults = whole(directive, tokens);
    const Words targets{"shape", "light", "material", "medium", "texture"};
    if (!defaults.is(targets)) defaults.fail_unknown_type(targets);
    for (Parameter& parameter : defaults.parameters) parameter.line = 0;
    // They need not suit every statement; but a shape's alpha is read after what it has used is dropped.
    for (const Parameter& parameter : defaults.parameters)
      parameter.used = parameter.name != "alpha" || defaults.type != "shape";
    state_.attributes.push_back(std::make_shared<const Statement>(std::move(defaults)));
  }

  void shape(std::string_view directive, Tokens& tokens) {
    objects_.add_shape(whole(directive, tokens, "shape"), state_.placing);
  }

  void instance(std::string_view directive, Tokens& tokens) {
    if (state_.placing.prototype)
      throw Error(tokens.where(), "an instance cannot be part of an object; move it below ObjectEnd");
    objects_.add_instance(head(directive, tokens), state_.placing);
  }

  void light(std::string_view directive, Tokens& tokens) {
    const Statement statement = whole(directive, tokens, "light");
    if (directive == "AreaLightSource") {
      state_.placing.finish.emitter =
          std::make_shared<const Emitter>(read_emitter(statement, textures_, context_));
    } else {
      add_light(statement, held_still(state_.placing.motion, "a light", statement.location, context_),
                light_names_, context_);
    }
  }

  void material(std::string_view directive, Tokens& tokens) {
    Statement statement =
        directive == "NamedMaterial" ? head(directive, tokens) : whole(directive, tokens, "material");
    if (directive == "MakeNamedMaterial") {
      const std::string name = take_name(statement);
      statement.directive = "Material";
      materials_.define(name, std::make_shared<const Statement>(std::move(statement)));
    } else {
      state_.placing.finish.material = std::make_shared<const Statement>(std::move(statement));
    }
  }

  void texture(std::string_view directive, Tokens& tokens) {
    const std::string name = tokens.quoted("a name");
    const std::string kind = tokens.quoted("\"spectrum\" or \"float\"");
    if (kind != "float" && kind != "spectrum" && kind != "color") {
      throw Error(tokens.where(), "a texture is \"spectrum\" or \"float\", not {:?}", kind);
    }
    textures_.define(name, kind == "float", whole(directive, tokens, "texture"), state_.placing.motion.start);
  }

  void medium(std::string_view directive, Tokens& tokens) {
    Statement statement = whole(directive, tokens, "medium");
    const std::string name = take_name(statement);
    statement.directive = "Medium";
    materials_.define_medium(name, std::make_shared<const Statement>(std::move(statement)),
                             state_.placing.motion.start);
  }

  void medium_interface(std::string_view directive, Tokens& tokens) {
    const Statement inside = head(directive, tokens);
    const std::string outside = tokens.peek() == '"' ? tokens.quoted("a name") : inside.type;
    state_.placing.finish.media =
        std::make_shared<const Sides>(Sides{inside.type, outside, inside.location, order_});
  }

  Context& context_;
  Textures textures_;
  Materials materials_;
  Objects objects_;
  PartNames light_names_;

  View view_;
  bool has_view_ = false, in_world_ = false;
  std::shared_ptr<const Sides> camera_media_;
  GraphicsState state_;
  std::vector<Scope> scopes_;
  size_t imported_scopes_ = 0;  // How many were open at the last Import, which cannot close them.
  std::map<std::string, Motion> systems_;
  uint64_t order_ = 0;
  std::vector<fs::path> open_files_;
  size_t file_count_ = 0;
};

// The commonest come first.
const std::array<Reader::Directive, 34> Reader::kDirectives{{
    {"Shape", &Reader::shape},
    {"AttributeBegin", &Reader::begin},
    {"AttributeEnd", &Reader::end},
    {"ObjectInstance", &Reader::instance},
    {"NamedMaterial", &Reader::material},
    {"Material", &Reader::material},
    {"MakeNamedMaterial", &Reader::material},
    {"Texture", &Reader::texture},
    {"TransformBegin", &Reader::begin},
    {"TransformEnd", &Reader::end},
    {"ObjectBegin", &Reader::begin},
    {"ObjectEnd", &Reader::end},
    {"LightSource", &Reader::light},
    {"AreaLightSource", &Reader::light},
    {"ReverseOrientation", &Reader::reverse_orientation},
    {"ActiveTransform", &Reader::active_transform},
    {"CoordinateSystem", &Reader::coordinate_system},
    {"CoordSysTransform", &Reader::coordinate_system},
    {"MakeNamedMedium", &Reader::medium},
    {"MediumInterface", &Reader::medium_interface},
    {"Include", &Reader::include},
    {"Import", &Reader::include},
    {"Attribute", &Reader::attribute},
    {"ColorSpace", &Reader::color_space},
    {"Option", &Reader::option},
    {"Camera", &Reader::view_part},
    {"Film", &Reader::view_part},
    {"PixelFilter", &Reader::view_part},
    {"Sampler", &Reader::view_part},
    {"Integrator", &Reader::view_part},
    {"Accelerator", &Reader::view_part},
    {"TransformTimes", &Reader::transform_times},
    {"WorldBegin", &Reader::world_begin},
    {"WorldEnd", &Reader::world_end},
}};

}  // namespace
}  // namespace pbrt

Scene read_pbrt(const std::filesystem::path& file, Warnings& warnings) {
  Scene scene;
  pbrt::Context context{scene, warnings, file.parent_path()};
  pbrt::Reader(context).read(file);
  pbrt::prefilter_colors(scene);
  std::set<std::filesystem::path> seen;
  std::erase_if(scene.sources, [&](const auto& source) { return !seen.insert(source).second; });
  return scene;
}

}  // namespace lambent
