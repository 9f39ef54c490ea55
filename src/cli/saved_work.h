#pragma once

#include <optional>

#include "cli/verbs.h"

namespace lambent::cli {

int merge(const Paths& parts, const Paths& outputs);

// For `info`: labels and texts. Nothing if the file is no part, checkpoint or list of frames. Throws Error.
using Facts = std::vector<std::pair<std::string, std::string>>;
std::optional<Facts> describe_saved_work(const std::filesystem::path& file);

}  // namespace lambent::cli
