#pragma once

#include <string>

#include "base/archive.h"
#include "transport/state.h"

namespace lambent {

void write_light_cache(ArchiveWriter& file, const std::string& prefix, const kernel::FlatScene& scene,
                       const transport::LightCache& cache);

// It is empty if the file has none that this release can use, and then learning starts again.
transport::LightCache read_light_cache(const ArchiveReader& file, const std::string& prefix,
                                       const kernel::FlatScene& scene);

}  // namespace lambent
