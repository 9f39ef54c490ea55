#include "render/light_cache_file.h"

#include "transport/light_tutor.h"

namespace lambent {
namespace {

// Calls section(name, a number of its type, rows).
template <class Cache, class Section>
void for_each_table(Cache& cache, const Section& section) {
  section("slots", uint32_t{}, cache.slots);
  section("leanings", float{}, cache.leanings);
  section("evidence", float{}, cache.evidence);
  section("tallies", uint64_t{}, cache.tallies);
  section("claims", uint32_t{}, cache.claims);
}

}  // namespace

void write_light_cache(ArchiveWriter& file, const std::string& prefix, const kernel::FlatScene& scene,
                       const transport::LightCache& cache) {
  if (cache.slots.empty() && cache.lessons == 0) return;
  file.add<uint32_t>(prefix + "method", transport::LightTutor(scene).method());
  file.add_number(prefix + "lessons", cache.lessons);
  for_each_table(cache, [&](const char* name, auto number, const auto& rows) {
    file.add<decltype(number)>(prefix + name, rows);
  });
}

transport::LightCache read_light_cache(const ArchiveReader& file, const std::string& prefix,
                                       const kernel::FlatScene& scene) {
  const transport::LightTutor tutor(scene);
  if (!file.has(prefix + "method") || file.read<uint32_t>(prefix + "method") != tutor.method()) return {};
  transport::LightCache cache;
  cache.lessons = file.number<uint32_t>(prefix + "lessons");
  for_each_table(cache, [&]<class Row>(const char* name, auto number, std::vector<Row>& rows) {
    rows = file.read<decltype(number), Row>(prefix + name);
  });
  if (!tutor.is_sound(cache)) file.fail("the tables of what it has learned about the lights disagree");
  return cache;
}

}  // namespace lambent
