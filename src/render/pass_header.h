#pragma once

#include <filesystem>
#include <span>

#include "image/write.h"
#include "render/render.h"

// What an EXR's header says of its passes, as docs/color.md lists it.
namespace lambent {

// The kinds, expressions and manifests of these layers of `result`.
void describe_layers(const RenderResult& result, std::span<const Layer* const> layers,
                     std::vector<Attribute>& header);

void describe_sets(const RenderResult& result, std::vector<Attribute>& header);

// So that a picture made later from the EXR looks like the one made with it.
void describe_view(const Settings& settings, std::vector<Attribute>& header);

ViewSettings view_of(const Settings& settings, const std::filesystem::path& ocio_config = {});

struct StoredRender {
  RenderResult result;   // Its manifests have names for their passes, but no ids.
  Settings settings;     // Those that decide how it is shown.
  WriteOptions options;  // To write it again: its view, crop window and header, without the passes.
};

// A layer whose name is not `wanted` is listed without its values. Throws Error.
StoredRender read_render(const std::filesystem::path& file,
                         const std::function<bool(const std::string& name)>& wanted);

}  // namespace lambent
