#pragma once

#include <filesystem>
#include <string>

#include "base/diagnostics.h"
#include "image/image.h"

namespace lambent {

// Any image file as linear Rec. 709, colour multiplied by alpha, over its display window. NaN and
// infinite values are kept. Throws Error.
Image read_image(const std::filesystem::path& file);

// A file as a texture or an environment map; safe to call from several threads.
// `color_space` is "auto" (sRGB for integer files, what the header says or else linear Rec. 709 for
// floating-point ones), "raw" (data, not converted) or an OpenColorIO name. The result is in
// `working_space`. 8-bit files stay 8-bit when they are raw, or sRGB in a Rec. 709 scene.
TextureImage read_texture(const std::filesystem::path& file, const std::string& color_space,
                          const std::string& working_space);

}  // namespace lambent
