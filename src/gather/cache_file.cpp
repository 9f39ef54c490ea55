#include "gather/cache_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/archive.h"
#include "gather/describe.h"

namespace lambent::gathering {
namespace {

// Tables are saved as the words that they are. So the version must rise if their layout, or the order of a
// compiled scene's objects and lights, changes.
constexpr ArchiveKind kCache{"light cache", 1};

// The settings that say where points are needed, and those that no point or photon depends on.
constexpr std::array kViewKeys{"camera=", "film.resolution=", "film.crop="};
constexpr std::array kFreeKeys{"gi.preset=",
                               "gi.min=",
                               "gi.max=",
                               "gi.contrast=",
                               "gi.view_rate=",
                               "gi.sec_rate=",
                               "gi.interpolate=",
                               "gi.cache_memory=",
                               "gi.caustic",
                               "illumination.direct=",
                               "illumination.diffuse_",
                               "illumination.specular_"};
constexpr std::array kAspects{Aspect::kGeometry, Aspect::kMaterials, Aspect::kLights, Aspect::kSettings};

bool starts_with_any(const std::string& line, std::span<const char* const> starts) {
  return std::ranges::any_of(starts, [&](const char* start) { return line.starts_with(start); });
}

// Calls visit(name, rows) for each of the store's tables.
template <class SomeStore, class Visit>
void for_each_table(SomeStore& store, const Visit& visit) {
  for (const auto& [name, set] : {std::pair{"later", &store.later}, {"visible", &store.visible}}) {
    visit(fmt::format("{}.sites", name), set->sites);
    visit(fmt::format("{}.balls", name), set->balls);
    visit(fmt::format("{}.points", name), set->points);
    visit(fmt::format("{}.shares", name), set->shares);
  }
  for (const auto& [name, map] :
       {std::pair{"global", &store.photons.global}, {"caustic", &store.photons.caustic}}) {
    visit(fmt::format("{}.photons", name), map->photons);
    visit(fmt::format("{}.events", name), map->events);
    visit(fmt::format("{}.buckets", name), map->buckets);
    visit(fmt::format("{}.columns", name), map->columns);
  }
  visit("ends", store.ends);
}

bool fits(const PointSet& set, const kernel::FlatScene& scene) {
  const auto is_ball = [](const Vec4f& ball) {
    return std::isfinite(ball.x + ball.y + ball.z + ball.w) && ball.w > 0;
  };
  const auto is_site = [&](const Site& site) {
    const auto is_medium = [&](uint32_t id) {
      return (id & kernel::kMaxMedia) < std::max<size_t>(scene.media.size(), 1);
    };
    return site.bounces <= scene.max_depth && is_medium(site.inner_media) &&
           is_medium(site.inner_media >> 16) && is_medium(site.outer_media) &&
           is_medium(site.outer_media >> 16) &&
           std::isfinite(length(site.position + site.normal + site.lift) + site.margin) &&
           abs(length(site.shading_normal) - 1) < 0.01f && site.time >= 0 && site.time <= 1;
  };
  return set.balls.size() == set.size() && set.points.size() == set.size() &&
         std::ranges::all_of(set.balls, is_ball) && std::ranges::all_of(set.sites, is_site);
}

bool fits(const transport::PhotonMap& map, const kernel::FlatScene& scene) {
  const kernel::PhotonGrid& grid = map.grid;
  if (map.photons.empty()) return grid.level_ends == std::array{0u, 0u} || grid.bounds.empty();
  for (size_t i = 0; i < map.events.size(); ++i) {
    const auto& event = map.events[i];
    if ((event.earlier != kNone && event.earlier >= i) || event.object >= scene.finishes.size()) return false;
    if ((event.lobes & 0x888) != 0) return false;  // Each is below kMaxLobes.
  }
  const auto is_photon = [&](const auto& photon) {
    return (photon.history == kNone || photon.history < map.events.size()) &&
           photon.light < scene.distant_lights.size() + scene.lights.size();
  };
  return std::ranges::all_of(map.photons, is_photon) && map.buckets.size() >= size_t{grid.bucket_mask} + 3 &&
         std::ranges::max(map.buckets) <= map.photons.size() &&
         grid.column_size >= map.photons.size() + kernel::kPhotonPadding &&
         map.columns.size() >= size_t{grid.column_size} * kernel::kPhotonColumnCount &&
         grid.level_shift < 32 && std::ranges::max(grid.level_ends) <= 1u << 16;
}

// Checksums vouch for the bytes. This keeps a file that was made in some other way from leading a stage
// astray.
bool fits(const Store& store, const kernel::FlatScene& scene) {
  const auto& ends = store.ends;
  return !ends.empty() && ends.size() == store.views.size() &&
         std::ranges::is_sorted(ends, {}, &Store::Ends::later) &&
         std::ranges::is_sorted(ends, {}, &Store::Ends::visible) && ends.back().later == store.later.size() &&
         ends.back().visible == store.visible.size() && fits(store.later, scene) &&
         fits(store.visible, scene) && fits(store.photons.global, scene) &&
         fits(store.photons.caustic, scene);
}

Store read_store(const ArchiveReader& reader) {
  Store store;
  for_each_table(store, [&]<class Row>(const std::string& name, std::vector<Row>& rows) {
    rows = reader.read<uint32_t, Row>(name);
  });
  std::array<kernel::PhotonGrid, 2> grids{};
  reader.read_into<uint32_t>("grids", grids);
  store.photons.global.grid = grids[0];
  store.photons.caustic.grid = grids[1];
  store.views = reader.texts("views");
  store.passes = reader.text("passes");
  return store;
}

size_t count_points(const ArchiveReader& reader) {
  return reader.count<Site>("later.sites") + reader.count<Site>("visible.sites");
}

}  // namespace

CacheKey key_of(const Scene& scene, const Plan& plan) {
  CacheKey key;
  std::string view = fmt::format("{} {} {} {}", plan.min, plan.max, plan.contrast, plan.bytes);
  for (const std::string& line : fingerprint_of(scene)) {
    if (starts_with_any(line, kViewKeys)) view += line;
    if (!starts_with_any(line, kFreeKeys)) key.light.push_back(line);
  }
  key.light.push_back(plan.grades_rates ? "gi.view_rate=auto"
                                        : fmt::format("gi.view_rate={}", plan.view_rate));
  key.light.push_back(fmt::format("gi.sec_rate={}", plan.sec_rate));
  // The share of it that points hold goes by that number.
  key.light.push_back(plan.direct_rays > 0 ? fmt::format("gi.caches_sky=as {} rays", plan.direct_rays)
                                           : "gi.caches_sky=false");
  // The camera names it, but it fills the scene.
  key.light.push_back(fmt::format("atmosphere={}", active_camera(scene).medium.value_or(kNone)));
  key.view = fmt::format("{:016x}", fmt::join(digest_of(view), ""));
  return key;
}

std::optional<Store> load_cache(const std::filesystem::path& file, const CacheKey& key, const Plan& plan,
                                const kernel::FlatScene& scene, Warnings& warnings) {
  std::error_code unknown;
  if (!exists(file, unknown)) return {};
  const Location where{file.string()};
  if (!is_cache(file))
    throw Error(where, "this is no light cache, and is left as it is; give gi.cache another name");
  try {
    const ArchiveReader reader(file, kCache);
    std::string cause = differences(reader.texts("fingerprint"), key.light, kAspects);
    if (cause.empty() && count_points(reader) * kBytesPerPoint > plan.bytes)
      cause = "it is larger than gi.cache_memory";
    if (!cause.empty()) {
      warnings.add(where, "the light cache is made anew, since {}", cause);
      return {};
    }
    Store store = read_store(reader);
    if (!fits(store, scene)) reader.fail("its tables do not fit together");
    return store;
  } catch (const ArchiveError& error) {
    if (error.cause != ArchiveError::Cause::kDamaged) throw;
    warnings.add(where, "the light cache is damaged, and is made anew");
    return {};
  }
}

void save_cache(const std::filesystem::path& file, const CacheKey& key, const Store& store) {
  write_archive(file, kCache, [&](ArchiveWriter& writer) {
    writer.add_texts("fingerprint", key.light);
    writer.add_texts("views", store.views);
    writer.add_text("passes", store.passes);
    writer.add<uint32_t>("grids", std::array{store.photons.global.grid, store.photons.caustic.grid});
    for_each_table(store,
                   [&](const std::string& name, const auto& rows) { writer.add<uint32_t>(name, rows); });
  });
}

bool is_cache(const std::filesystem::path& file) {
  std::error_code unknown;
  return is_regular_file(file, unknown) && archive_kind_of(file) == kCache.name;
}

std::vector<std::pair<std::string, std::string>> describe_cache(const std::filesystem::path& file) {
  const ArchiveReader reader(file, kCache);
  reader.verify();
  Fingerprint settings = reader.texts("fingerprint");
  std::erase_if(settings, [](const std::string& line) { return !line.starts_with("gi."); });
  using Photon = kernel::Photon<float>;
  const size_t shares = reader.count<Color>("later.shares") + reader.count<Color>("visible.shares");
  return {{"kind", fmt::format("{}, version {}", kCache.name, reader.version())},
          {"views", fmt::format("{}", reader.texts("views").size())},
          {"points", fmt::format("{} visible, {} later", reader.count<Site>("visible.sites"),
                                 reader.count<Site>("later.sites"))},
          {"histories", fmt::format("{} for passes", shares / std::max<size_t>(count_points(reader), 1))},
          {"photons", fmt::format("{} global, {} caustic", reader.count<Photon>("global.photons"),
                                  reader.count<Photon>("caustic.photons"))},
          {"settings", fmt::format("{}", fmt::join(settings, ", "))}};
}

}  // namespace lambent::gathering
