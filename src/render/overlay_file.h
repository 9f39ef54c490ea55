#pragma once

#include "base/archive.h"
#include "render/render.h"

namespace lambent {

// Keeps RenderResult::sprites in a part, so that they can be drawn after a merge. Both throw Error.
void write_overlay(ArchiveWriter& file, const effects::Overlay& overlay);
// Null if the file has none.
std::shared_ptr<const effects::Overlay> read_overlay(const ArchiveReader& file);

}  // namespace lambent
