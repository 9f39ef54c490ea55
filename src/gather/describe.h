#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace lambent::gathering {

bool is_cache(const std::filesystem::path& file);

// What a file of `gi.cache` holds, as names and values. Throws Error if it is damaged.
std::vector<std::pair<std::string, std::string>> describe_cache(const std::filesystem::path& file);

}  // namespace lambent::gathering
