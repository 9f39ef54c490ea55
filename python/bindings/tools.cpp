// What needs no scene: images, environment maps and light path expressions.
#include <algorithm>

#include "bindings.h"
#include "ibl/assemble.h"
#include "ibl/convolve.h"
#include "ibl/harmonics.h"
#include "ibl/stereo.h"
#include "ibl/write_probe.h"
#include "image/compare.h"
#include "image/read.h"
#include "lpe/automaton.h"
#include "lpe/explain.h"
#include "lpe/passes.h"
#include "render/pass_header.h"
#include "scene/names.h"
#include "scene/settings_table.h"

namespace lambent::python {
namespace {

namespace fs = std::filesystem;

Settings settings_from(const SettingTexts& texts) {
  Settings settings;
  for (const auto& [key, value] : texts) set_setting(settings, key, value);
  return settings;
}

template <class Enum, size_t kCount>
Enum choose(const std::string& word, const std::array<const char*, kCount>& words, const char* what) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end())
    throw Error("there is no {} '{}'{}", what, word, hint_for_name(word, {words.begin(), words.end()}));
  return static_cast<Enum>(found - words.begin());
}

ibl::Mapping mapping_called(const std::string& name) {
  return choose<ibl::Mapping>(name, ibl::kMappingNames, "mapping");
}

uint32_t within(int64_t value, int64_t least, int64_t most, const char* name) {
  if (value < least || value > most)
    throw Error("{} is {}; it must be from {} to {}", name, value, least, most);
  return static_cast<uint32_t>(value);
}

Image map_from(const AnyArray& array, Warnings& warnings) {
  Image map = image_from(array);
  ibl::mend_texels(map, {}, warnings);
  return map;
}

void bind_images(nb::module_& module) {
  module.def("read_image",
             [](const fs::path& file) { return array_of(without_gil([&] { return read_image(file); })); });
  module.def(
      "write_image",
      [](const fs::path& file, const AnyArray& pixels, const SettingTexts& texts) {
        const Settings settings = settings_from(texts);
        WriteOptions options;
        options.color = view_of(settings, ocio_config());
        options.half = settings.film.half;
        write_image(file, image_from(pixels), options);
      },
      WithoutGil());
  module.def("tonemap", [](const AnyArray& pixels, const SettingTexts& texts) {
    auto bytes = without_gil(
        [&] { return display_bytes(image_from(pixels), view_of(settings_from(texts), ocio_config())); });
    return array_of<uint8_t>(std::move(bytes), {pixels.shape(0), pixels.shape(1), 3});
  });
  module.def("bloom", [](const AnyArray& pixels, const SettingTexts& texts) {
    Image image = image_from(pixels);
    without_gil([&] { add_bloom(image, settings_from(texts).bloom); });
    return array_of(std::move(image));
  });
  module.def("compare", [](const AnyArray& image, const AnyArray& reference) {
    const Comparison found = without_gil([&] { return compare(image_from(image), image_from(reference)); });
    return nb::make_tuple(found.relative_mse, found.psnr, found.differing_pixels, found.non_finite_pixels);
  });
}

// Lights and lamps are both rows of seven numbers, in the order of their structs.
template <class Row>
NumPy<float> rows_of(std::vector<Row> rows) {
  static_assert(sizeof(Row) == 7 * sizeof(float));
  const size_t count = rows.size();
  return array_of<float>(std::move(rows), {count, 7});
}

NumPy<float> assemble(const std::vector<fs::path>& files, const std::optional<std::vector<double>>& exposures,
                      Warnings& warnings) {
  return array_of(without_gil([&] {
    if (files.empty() || (exposures && exposures->size() != files.size()))
      throw Error("give photographs, and an exposure for each or none");
    if (exposures && !std::ranges::all_of(*exposures, [](double e) { return e > 0 && std::isfinite(e); }))
      throw Error("exposures must be above 0");
    const std::vector<double> times = exposures           ? *exposures
                                      : files.size() == 1 ? std::vector{1.0}
                                                          : ibl::exif_exposures(files);
    const ibl::Bracket bracket = ibl::read_bracket(files, times, warnings);
    const ibl::Response response = bracket.integers ? ibl::recover_response(bracket) : ibl::Response{};
    return ibl::unwrap_ball(bracket, response, {}, HUGE_VAL, warnings).latlong;
  }));
}

void bind_maps(nb::module_& module) {
  constexpr int64_t kWidest = 32768, kWidestConvolution = 2048;
  module.def("read_map", [](const fs::path& file, const std::string& mapping, const std::string& color_space,
                            Warnings& warnings) {
    return array_of(without_gil([&] {
      return ibl::read_latlong(file, mapping_called(mapping), color_space, kLinearRec709, warnings);
    }));
  });
  module.def(
      "write_map",
      [](const fs::path& file, const AnyArray& pixels, const std::string& mapping, Warnings& warnings) {
        ibl::Probe probe = ibl::latlong_probe(map_from(pixels, warnings));
        const ibl::Mapping to = mapping_called(mapping);
        const ibl::Atlas atlas = to <= ibl::Mapping::kLatLong
                                     ? probe.atlas
                                     : ibl::atlas_like(to, std::max(probe.atlas.width, 16u));
        ibl::write_probe(file, ibl::convert(std::move(probe), atlas), kLinearRec709);
      },
      WithoutGil());
  module.def("resize_map", [](const AnyArray& pixels, int64_t width, double turn, Warnings& warnings) {
    if (!std::isfinite(turn)) throw Error("the rotation is not finite");
    return array_of(without_gil([&] {
      return ibl::resize_latlong(map_from(pixels, warnings), within(width, 2, kWidest, "width"), turn);
    }));
  });
  module.def(
      "convolve",
      [](const AnyArray& pixels, std::optional<float> roughness, int64_t width, Warnings& warnings) {
        if (roughness && !(*roughness >= 0 && *roughness <= 1)) throw Error("roughness must be from 0 to 1");
        const uint32_t columns = within(width, 2, kWidestConvolution, "width");
        return array_of(without_gil([&] {
          const Image map = map_from(pixels, warnings);
          return roughness ? ibl::convolve_ggx(map, square(*roughness), columns)
                           : ibl::convolve_diffuse(map, columns);
        }));
      },
      nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("harmonics", [](const AnyArray& pixels, int64_t order, Warnings& warnings) {
    ibl::Harmonics found = without_gil([&] {
      return ibl::project_on_harmonics(map_from(pixels, warnings),
                                       within(order, 0, ibl::kHighestOrder, "order"));
    });
    const size_t count = found.coefficients.size();
    return array_of<double>(std::move(found.coefficients), {count, 3});
  });
  module.def("extract", [](const AnyArray& pixels, const std::string& method, int64_t count) {
    return rows_of(without_gil([&] {
      return ibl::extract_lights(image_from(pixels),
                                 choose<ibl::Extraction>(method, ibl::kExtractionNames, "method"),
                                 within(count, 1, ibl::kMostExtractedLights, "count"));
    }));
  });
  module.def("stereo", [](const std::vector<AnyArray>& maps, const std::vector<std::array<double, 3>>& places,
                          Warnings& warnings) {
    if (maps.size() < 2 || maps.size() != places.size())
      throw Error("stereo needs two or more probes, and a position for each");
    std::vector<Vec3d> positions;
    positions.reserve(places.size());
    for (const auto& [x, y, z] : places) positions.push_back({x, y, z});
    ibl::StereoLighting found = without_gil([&] {
      return ibl::triangulate_lights(
          positions, [&](size_t i) { return map_from(maps[i], warnings); }, warnings);
    });
    return nb::make_tuple(rows_of(std::move(found.lamps)), rows_of(std::move(found.distant)),
                          array_of(std::move(found.residual)));
  });
  module.def("assemble", assemble, nb::arg(), nb::arg().none(), nb::arg());
}

lpe::Expression expression_of(const std::string& text, const std::string& dialect, Warnings& warnings) {
  lpe::Expression expression =
      lpe::parse(text, dialect.empty() ? std::nullopt : std::optional(lpe::parse_dialect(dialect)));
  lpe::check(expression, {}, warnings);
  return expression;
}

}  // namespace

void bind_tools(nb::module_& module) {
  bind_images(module);
  bind_maps(module);
  module.def("lpe_matches", [](const std::string& text, const std::string& path, const std::string& dialect,
                               Warnings& warnings) {
    return lpe::matches(expression_of(text, dialect, warnings), lpe::parse_path(path));
  });
  module.def("lpe_explain", [](const std::string& text, const std::string& dialect, Warnings& warnings) {
    return lpe::explain(expression_of(text, dialect, warnings));
  });
  module.def("lpe_built_in", [](const std::string& name) {
    SettingTexts passes;
    for (const lpe::Pass& pass : lpe::built_in_passes(name)) passes.emplace_back(pass.name, pass.expression);
    return passes;
  });
}

}  // namespace lambent::python
