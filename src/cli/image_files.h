#pragma once

#include "cli/verbs.h"

// What the verbs that write images share.
namespace lambent::cli {

// Throws UsageError for a name of no known format, and Error for a place that cannot be written.
void check_image_name(const std::filesystem::path& file);
void check_sheet_name(const std::filesystem::path& file);

// Throws Error if `output`, by any path or link, is one of `inputs`.
void check_not_read(const std::filesystem::path& output, const Paths& inputs);

// The variable OCIO, or empty.
std::filesystem::path ocio_config();

}  // namespace lambent::cli
