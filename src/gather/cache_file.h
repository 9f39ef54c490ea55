#pragma once

// The file of `gi.cache`.

#include <filesystem>
#include <optional>

#include "compile/fingerprint.h"
#include "gather/plan.h"
#include "gather/store.h"

namespace lambent::gathering {

// What a store depends on.
struct CacheKey {
  Fingerprint light;  // If this differs, all is stale.
  std::string view;   // If this does, points may be missing.
};

CacheKey key_of(const Scene& scene, const Plan& plan);

// Nothing if there is no such file yet or, with a warning, if it is stale or damaged. Throws Error for a file
// that must not be replaced: one that is no cache, or is of a later version.
std::optional<Store> load_cache(const std::filesystem::path& file, const CacheKey& key, const Plan& plan,
                                const kernel::FlatScene& scene, Warnings& warnings);

// Throws Error.
void save_cache(const std::filesystem::path& file, const CacheKey& key, const Store& store);

}  // namespace lambent::gathering
