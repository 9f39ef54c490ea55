#pragma once

#include "formats/native/part_reader.h"

namespace lambent::native {

// Carries out the tables under [change], for each kind of part in the order of the file. Throws Error.
void apply_changes(const Value& changes, Scene& scene, PartReader& reader);

}  // namespace lambent::native
