#pragma once

#include <filesystem>

#include "formats/read_options.h"
#include "scene/scene.h"

namespace lambent {

// A scene of METU's courses CENG795 and CENG477, XML or JSON, of any year. Throws Error.
Scene read_ceng795(const std::filesystem::path& file, Warnings& warnings, const ReadOptions& options);

// Whether its root is Scene; Mitsuba's is scene.
bool is_ceng795_xml(const std::filesystem::path& file);

}  // namespace lambent
