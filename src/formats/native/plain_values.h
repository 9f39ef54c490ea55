#pragma once

// Reading the values that need no other part of the scene. Each function throws Error.

#include <filesystem>

#include "formats/native/document.h"
#include "scene/scene.h"

namespace lambent::native {

// What the meaning of a value depends on.
struct Context {
  const std::filesystem::path& folder;
  const std::string& working_space;
};

// The position in `words` of the one that `value` is, in any letter case.
size_t read_word(const Value& value, std::span<const char* const> words);
std::filesystem::path read_path(const Value& value, const std::filesystem::path& folder);

// The text that set_setting takes for the setting `key`.
std::string read_setting(const Value& value, std::string_view key, const std::filesystem::path& folder);

void read_plain(const Value& value, bool& slot, const Context& context);
void read_plain(const Value& value, uint32_t& slot, const Context& context);
void read_plain(const Value& value, float& slot, const Context& context);
void read_plain(const Value& value, double& slot, const Context& context);
void read_plain(const Value& value, std::string& slot, const Context& context);
void read_plain(const Value& value, std::filesystem::path& slot, const Context& context);
void read_plain(const Value& value, Color& slot, const Context& context);
void read_plain(const Value& value, Vec2<double>& slot, const Context& context);
void read_plain(const Value& value, Vec3d& slot, const Context& context);
void read_plain(const Value& value, std::array<uint32_t, 16>& permutation, const Context& context);
// Tables as a scene's own, such as { render.spp = 4 }. Keeps what they do not name.
void read_plain(const Value& value, std::map<std::string, std::string>& settings, const Context& context);
void read_plain(const Value& value, std::array<Color, 2>& slot, const Context& context);
void read_plain(const Value& value, std::array<float, 6>& uv_matrix, const Context& context);
void read_plain(const Value& value, std::array<double, 8>& distortion, const Context& context);
// Adds to the labels, unless the list is empty, which clears them.
void read_plain(const Value& value, std::vector<std::string>& labels, const Context& context);
// Keeps what the table does not name.
void read_plain(const Value& value, Visibility& slot, const Context& context);
void read_plain(const Value& value, Corners& slot, const Context& context);
void read_plain(const Value& value, StandIns& slot, const Context& context);
void read_plain(const Value& value, Intrinsics& slot, const Context& context);
void read_plain(const Value& value, ComplexIor& slot, const Context& context);
// A list of steps, each as an item of `copies` is.
void read_plain(const Value& value, std::shared_ptr<const Blur>& slot, const Context& context);

}  // namespace lambent::native
