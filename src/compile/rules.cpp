#include "compile/rules.h"

#include <algorithm>
#include <set>

#include "compile/controls.h"
#include "kernel/account.h"

namespace lambent::compiler {
namespace {

using Labels = std::vector<std::string>;

constexpr int kAlbedoUserLobe = 2;

uint32_t visibility_bits(const Visibility& seen, bool sheer) {
  const uint32_t shadow = sheer ? kDimsShadows : kBlocksShadows;
  return (seen.camera ? kSeenByCamera : 0) | (seen.diffuse ? kSeenByDiffuse : 0) |
         (seen.specular ? kSeenBySpecular : 0) | (seen.transmission ? kSeenByTransmission : 0) |
         (seen.shadow ? shadow : 0);
}

uint32_t also_when_bare(uint32_t bits) { return bits | bits << kWhenBareShift; }

bool intersect(const std::vector<uint32_t>& some, const std::vector<uint32_t>& sorted) {
  return std::ranges::any_of(some,
                             [&](uint32_t object) { return std::ranges::binary_search(sorted, object); });
}

// Numbers distinct keys in the order of their first use.
template <class Key>
std::pair<uint32_t, bool> number(std::map<Key, uint32_t>& known, Key key) {
  const auto [entry, is_new] = known.try_emplace(std::move(key), static_cast<uint32_t>(known.size()));
  return {entry->second, is_new};
}

class RuleBuilder {
 public:
  RuleBuilder(const Scene& scene, const Pieces& pieces, const LobeLabels& lobe_labels, CompiledScene& flat)
      : scene_(scene), pieces_(pieces), lobe_labels_(lobe_labels), flat_(flat) {
    for (const LightPass& pass : flat.passes.light)
      mentioned_.insert(pass.expression.labels.begin(), pass.expression.labels.end());
    const auto note_links = [&](const auto& part) {
      linked_.insert(part.traits.links.only.begin(), part.traits.links.only.end());
      linked_.insert(part.traits.links.except.begin(), part.traits.links.except.end());
    };
    std::ranges::for_each(scene.objects, note_links);
    std::ranges::for_each(scene.lights, note_links);
    for (const Light& light : scene.lights) groups_.insert(light_group_of(light));
    for (const Object& object : scene.objects) groups_.insert(object.traits.light_group);
    for (const Material& material : scene.materials) {
      if (max_component(material.emission.value + material.medium.glow) > 0)
        groups_.insert(light_group_of({}, material));
    }
  }

  Alphabet build(const LightSources& sources, const MediumTable& media) {
    alphabet_.albedo = symbol({.type = lpe::Type::kAlbedo});
    alphabet_.user_end = symbol({.type = lpe::Type::kAreaLight});
    alphabet_.backdrop = symbol({.type = lpe::Type::kBackground});
    flat_.light_emitters.resize(flat_.distant_lights.size() + flat_.lights.size() +
                                1);  // Idle lanes read row 0.
    flat_.emitters.push_back({alphabet_.backdrop, 0, 0, 0});
    for_each_piece(scene_, pieces_,
                   [&](uint32_t object, const Identity& identity) { add_object(object, identity); });
    for (const auto& [index, light] : sources) add_light(index, *light);
    for (size_t i = 1; i < flat_.media.size(); ++i)
      add_medium(flat_.media[i], pieces_.materials[media.rows()[i].source]);
    write_links();
    // A batch reads as many classes as its form has lobes, even in lanes that are idle.
    flat_.event_classes.resize(flat_.event_classes.size() + kernel::kMaxLobes,
                               flat_.event_classes.empty() ? 0 : flat_.event_classes[0]);
    alphabet_.labels.assign(all_labels_.begin(), all_labels_.end());
    return std::move(alphabet_);
  }

 private:
  Labels that_matter(const Labels& labels, Labels kept = {}) {
    for (const std::string& label : labels) {
      if (mentioned_.empty()) break;
      all_labels_.insert(label);
      if (mentioned_.contains(label)) kept.push_back(label);
    }
    std::ranges::sort(kept);
    kept.erase(std::ranges::unique(kept).begin(), kept.end());
    return kept;
  }

  uint32_t symbol(lpe::Event event, Exclusions exclusions = {}) {
    const auto [index, is_new] = number(
        symbols_, std::tuple(event.type, event.mode, event.lobe, event.holdout, event.labels, exclusions));
    if (!is_new) return index;
    alphabet_.events.push_back(std::move(event));
    alphabet_.exclusions.push_back(exclusions);
    return index;
  }

  uint32_t add_classes(uint32_t material, const Traits& traits) {
    const bool holdout = traits.role != Role::kOrdinary;
    const Labels labels = that_matter(traits.labels);
    const Exclusions exclusions{!traits.gives_indirect, !traits.receives_indirect};
    const auto [entry, is_new] = class_rows_.try_emplace({material, holdout, labels, exclusions},
                                                         static_cast<uint32_t>(flat_.event_classes.size()));
    if (!is_new) return entry->second;
    flat_.event_classes.push_back(
        symbol({lpe::Type::kUser, lpe::Mode::kDiffuse, kAlbedoUserLobe, holdout, labels}));
    const kernel::MaterialForm& form = flat_.forms[flat_.materials[material].form];
    for (uint32_t i = 0; i < form.lobe_count; ++i) {
      const kernel::Event& event = form.lobes[i].event;
      static_assert(static_cast<int>(lpe::Mode::kStraight) == static_cast<int>(kernel::EventMode::kStraight));
      constexpr std::array kTypes{lpe::Type::kReflect, lpe::Type::kTransmit, lpe::Type::kVolume};
      // The start of a walk is no event, but has the albedo of the diffuse transmission that ends it.
      const bool sinks = form.lobes[i].kind == kernel::LobeKind::kSubsurface;
      flat_.event_classes.push_back(
          symbol({kTypes.at(static_cast<size_t>(event.type)),
                  sinks ? lpe::Mode::kDiffuse : static_cast<lpe::Mode>(event.mode), event.lobe, holdout,
                  that_matter(lobe_labels_[material][i], labels)},
                 exclusions));
    }
    return entry->second;
  }

  uint32_t link_column(const Identity& identity) {
    std::vector<uint32_t> named;
    std::ranges::copy_if(identity.objects, std::back_inserter(named),
                         [&](uint32_t i) { return linked_.contains(i); });
    // Column 0 is the camera's, which every light reaches.
    const uint32_t column = number(columns_, std::move(named)).first + 1;
    if (column >= kernel::kMostLinkColumns) {
      throw Error(
          "light links tell more than {} sets of objects apart; link groups in place of single objects",
          kernel::kMostLinkColumns - 1);
    }
    return column;
  }

  // A light's lobes need only be told apart; the rest makes shadow rays and scattered rays disagree.
  void note_visibility(const Visibility& seen, bool of_light) {
    flat_.separates_lobes |= !seen.diffuse || !seen.specular || !seen.transmission || !seen.shadow;
    if (!seen.shadow || (!of_light && !seen.diffuse)) flat_.sweep.aims_only = kSeenByDiffuse;
  }

  uint32_t add_emitter(lpe::Event event, const Traits& traits, const std::string& group, uint32_t flags) {
    alphabet_.has_backdrop |= event.type == lpe::Type::kBackground;
    // An emitter that carried the name of another's light group would be in two groups.
    Labels labels = traits.labels;
    std::erase_if(labels, [&](const std::string& label) { return groups_.contains(label); });
    labels.push_back(group);
    event.labels = that_matter(labels);
    const uint32_t row = number(link_rows_, traits.links).first;
    flat_.emitters.push_back(
        {symbol(std::move(event)), also_when_bare(visibility_bits(traits.visibility, false)), row, flags});
    return static_cast<uint32_t>(flat_.emitters.size() - 1);
  }

  uint32_t add_emitter(const Light& light, lpe::Type type) {
    const bool distant = type == lpe::Type::kEnvironmentLight || type == lpe::Type::kDirectionalLight;
    if (!light.traits.is_light) type = distant ? lpe::Type::kBackground : lpe::Type::kObject;
    note_visibility(light.traits.visibility, true);
    return add_emitter(
        {.type = type, .mode = light.kind == LightKind::kSpot ? lpe::Mode::kGlossy : lpe::Mode::kDiffuse},
        light.traits, light_group_of(light),
        (light.traits.visibility.shadow ? 0 : kernel::kCastsNoShadows) |
            control_flags(scene_.settings.illumination, light));
  }

  void add_object(uint32_t object, const Identity& identity) {
    const Piece& piece = pieces_.list[object];
    const Traits& traits = identity.traits;
    const kernel::Finish<float>& finish = flat_.finishes[object];
    const Role role = piece.light != nullptr ? Role::kOrdinary : traits.role;
    // Lamps belong to the real place that a catcher stands for, and ordinary objects do not.
    const bool real =
        piece.light != nullptr || (finish.first_light != kNone && traits.is_light) || role != Role::kOrdinary;
    const uint32_t bits =
        visibility_bits(traits.visibility, (flat_.visibilities[object] & kDimsShadows) != 0);
    flat_.visibilities[object] = real ? also_when_bare(bits) : bits;
    note_visibility(traits.visibility, false);
    flat_.has_holes |= role != Role::kOrdinary;
    flat_.has_catcher |= role == Role::kShadowCatcher;
    static_assert(static_cast<int>(Role::kShadowCatcher) == static_cast<int>(kernel::Role::kCatcher));
    const kernel::MaterialForm& form = flat_.forms[flat_.materials[finish.material].form];
    const bool glass =
        std::ranges::count(form.lobes, kernel::LobeKind::kRefraction, &kernel::LobeForm::kind) > 0;
    const uint32_t flags = (real ? 0 : kernel::kIsOrdinaryObject) |
                           (glass && !traits.visibility.shadow ? kernel::kCastsNoShadows : 0);
    flat_.rules.push_back(
        {add_classes(finish.material, traits), static_cast<uint32_t>(role), link_column(identity), flags});

    if (finish.first_light == kNone) return;
    const uint32_t emitter =
        piece.light != nullptr
            ? add_emitter(*piece.light, lpe::Type::kAreaLight)
            : add_emitter({.type = traits.is_light ? lpe::Type::kAreaLight : lpe::Type::kObject}, traits,
                          light_group_of(traits, pieces_.materials[piece.material]),
                          (real ? 0 : kernel::kIsOrdinaryObject) |
                              control_flags(scene_.settings.illumination, traits));
    const size_t count = finish.light_stride == 0 ? 1 : piece.mesh->triangles.size();
    std::fill_n(&flat_.light_emitters[flat_.distant_lights.size() + finish.first_light], count, emitter);
  }

  void add_medium(kernel::Medium<float>& medium, const Material& source) {
    if (medium.object != kNone) {
      flat_.rules.push_back({add_classes(flat_.finishes[medium.object].material, {}),
                             static_cast<uint32_t>(Role::kOrdinary), link_column({}),
                             kernel::kIsOrdinaryObject});
    }
    if (max_component(medium.glow) <= 0) return;
    Traits traits;
    traits.labels = source.labels;
    medium.light = static_cast<uint32_t>(flat_.light_emitters.size());
    flat_.light_emitters.push_back(
        add_emitter({.type = lpe::Type::kAreaLight}, traits, light_group_of({}, source),
                    kernel::kIsOrdinaryObject | control_flags(scene_.settings.illumination, traits)));
  }

  void add_light(uint32_t index, const Light& light) {
    flat_.light_emitters[index] =
        add_emitter(light, light.kind == LightKind::kArea          ? lpe::Type::kAreaLight
                           : light.kind <= LightKind::kSpot        ? lpe::Type::kPointLight
                           : light.kind == LightKind::kDirectional ? lpe::Type::kDirectionalLight
                                                                   : lpe::Type::kEnvironmentLight);
  }

  void write_links() {
    flat_.has_links = !linked_.empty();
    const auto width = static_cast<uint32_t>(columns_.size() + 1);
    for (auto& emitter : flat_.emitters) emitter.link_row *= width;
    flat_.links.assign(std::max<size_t>(link_rows_.size(), 1) * width, 1);
    for (const auto& [links, row] : link_rows_) {
      for (const auto& [objects, column] : columns_) {
        const bool lit =
            (links.only.empty() || intersect(links.only, objects)) && !intersect(links.except, objects);
        flat_.links[size_t{row} * width + column + 1] = lit ? 1 : 0;
      }
    }
  }

  const Scene& scene_;
  const Pieces& pieces_;
  const LobeLabels& lobe_labels_;
  CompiledScene& flat_;
  Alphabet alphabet_{};
  std::set<std::string> mentioned_, all_labels_, groups_;
  std::set<uint32_t> linked_;
  std::map<std::tuple<lpe::Type, lpe::Mode, int, bool, Labels, Exclusions>, uint32_t> symbols_;
  std::map<std::tuple<uint32_t, bool, Labels, Exclusions>, uint32_t> class_rows_;
  std::map<std::vector<uint32_t>, uint32_t> columns_;
  std::map<LightLinks, uint32_t> link_rows_;
};

}  // namespace

Alphabet compile_rules(const Scene& scene, const Pieces& pieces, const LobeLabels& lobe_labels,
                       const LightSources& sources, const MediumTable& media, CompiledScene& flat) {
  const auto matters = [](const auto& part) {
    const Traits& traits = part.traits;
    return traits.role != Role::kOrdinary || traits.visibility != Visibility{} ||
           traits.links != LightLinks{};
  };
  // Cached light is that of the diffuse lobes alone.
  flat.separates_lobes = scene.settings.render.integrator == Integrator::kGather;
  flat.has_rules = flat.separates_lobes || !flat.passes.light.empty() || has_controls(scene) ||
                   std::ranges::any_of(scene.objects, matters) || std::ranges::any_of(scene.lights, matters);
  return flat.has_rules ? RuleBuilder(scene, pieces, lobe_labels, flat).build(sources, media) : Alphabet{};
}

}  // namespace lambent::compiler
