#include "formats/gltf/textures.h"

#include "formats/gltf/uri.h"
#include "math/transform.h"

namespace lambent::gltf {
namespace {

constexpr size_t kNearest = 9728, kRepeat = 10497, kClampToEdge = 33071, kMirroredRepeat = 33648;

Wrap wrap_of(const Json& mode) {
  const size_t code = mode.whole(kRepeat);
  if (code == kClampToEdge) return Wrap::kClamp;
  if (code == kMirroredRepeat) return Wrap::kMirror;
  if (code != kRepeat)
    mode.fail("is {}; it must be {}, {} or {}", code, kRepeat, kClampToEdge, kMirroredRepeat);
  return Wrap::kRepeat;
}

std::array<float, 6> uv_matrix_of(const Json& transform) {
  const auto [x, y] = transform["offset"].numbers<2>({0, 0});
  const auto [along_x, along_y] = transform["scale"].numbers<2>({1, 1});
  const Transform flip = translation({0, 1, 0}) * scaling({1, -1, 1});  // Between our v and glTF's.
  const Affine<float> m = as<float>(flip * translation({x, y, 0}) *
                                    rotation({0, 0, -1}, degrees(transform["rotation"].number(0))) *
                                    scaling({along_x, along_y, 1}) * flip);
  return {m.x.x, m.y.x, m.origin.x, m.x.y, m.y.y, m.origin.y};
}

// By the bytes, since a stated type is often wrong.
const char* extension_of(std::string_view bytes) {
  if (bytes.starts_with("\xff\xd8")) return "jpg";
  if (bytes.starts_with("RIFF")) return "webp";
  return "png";
}

}  // namespace

size_t uv_set_of(const Json& reference) {
  return reference.extension("KHR_texture_transform")["texCoord"].whole(reference["texCoord"].whole(0));
}

const Texture& Textures::image(const Json& index) {
  const Json source = index.item_of(document_["images"]);
  const auto [entry, is_new] = images_.try_emplace(index.whole());
  Texture& texture = entry->second;
  if (!is_new) return texture;
  texture.location = source.location();
  std::optional<std::string> bytes =
      source["uri"] ? data_of(source["uri"]) : std::string(document_.view(source["bufferView"]));
  if (!bytes) {
    texture.file = file_of(source["uri"], document_.file().parent_path());
    return texture;
  }
  texture.file = fmt::format("{}.{}", source.path(), extension_of(*bytes));
  texture.embedded = std::make_shared<const std::string>(std::move(*bytes));
  return texture;
}

std::optional<Texture> Textures::read(const Json& reference) {
  if (!reference) return {};
  const Json given = reference["index"].item_of(document_["textures"]);
  const Json source = given["source"] ? given["source"] : given.extension("EXT_texture_webp")["source"];
  if (!source && given.extension("KHR_texture_basisu")) {
    warnings_.add(given.location(),
                  "KTX2 textures cannot be decoded, and are left out; export the model with PNG, JPEG or "
                  "WebP images, or "
                  "convert it with `gltf-transform ktxdecompress`");
    return {};
  }
  if (!source) {
    warnings_.add(given.location(), "textures with no PNG, JPEG or WebP image are left out");
    return {};
  }
  Texture texture = image(source);
  texture.uv_matrix = uv_matrix_of(reference.extension("KHR_texture_transform"));
  if (!given["sampler"]) return texture;
  const Json sampler = given["sampler"].item_of(document_["samplers"]);
  if (sampler["magFilter"].whole(0) == kNearest) texture.filter = TextureFilter::kNearest;
  texture.wrap = wrap_of(sampler["wrapS"]);
  if (wrap_of(sampler["wrapT"]) != texture.wrap) texture.wrap_v = wrap_of(sampler["wrapT"]);
  return texture;
}

}  // namespace lambent::gltf
