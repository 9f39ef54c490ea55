#include "render/outline.h"

#include <algorithm>

#include "base/text.h"
#include "render/layers.h"
#include "render/overlay_file.h"
#include "scene/settings_table.h"

namespace lambent {
namespace {

using Texts = std::vector<std::string>;

// A list of texts whose length is a multiple of `columns`.
Texts read_table(const ArchiveReader& file, const std::string& name, size_t columns) {
  Texts texts = file.texts(name);
  if (texts.size() % columns != 0) file.fail(fmt::format("the section '{}' is not whole", name));
  return texts;
}

template <class Enum>
Enum read_choice(const ArchiveReader& file, const std::string& name, Enum last) {
  const auto number = file.number<uint32_t>(name);
  if (number > static_cast<uint32_t>(last)) file.fail(fmt::format("the section '{}' is out of range", name));
  return static_cast<Enum>(number);
}

// What an image's header is made from. A focal length or a calibration of 0 stands for none.
auto numbers_of(Camera& camera) {
  if (!camera.focal_length) camera.focal_length = 0;
  Intrinsics& k = camera.intrinsics ? *camera.intrinsics : camera.intrinsics.emplace();
  std::vector<double*> numbers{&camera.fov,
                               &*camera.focal_length,
                               &camera.film_back,
                               &camera.shift.x,
                               &camera.shift.y,
                               &camera.size,
                               &camera.aperture_radius,
                               &camera.focus_distance,
                               &k.fx,
                               &k.fy,
                               &k.cx,
                               &k.cy};
  Transform& m = camera.transform;
  for (Vec3d* column : {&m.x, &m.y, &m.z, &m.origin})
    numbers.insert(numbers.end(), {&column->x, &column->y, &column->z});
  for (double& term : camera.distortion) numbers.push_back(&term);
  return numbers;
}

void write_camera(ArchiveWriter& file, Camera camera) {
  std::vector<double> numbers;
  for (const double* number : numbers_of(camera)) numbers.push_back(*number);
  file.add<double>("camera.numbers", numbers);
  file.add<uint32_t>("camera.calibrated_at", camera.intrinsics->resolution);
  file.add_text("camera.name", camera.name);
  file.add_number("camera.projection", static_cast<uint32_t>(camera.projection));
  file.add_number("camera.fit", static_cast<uint32_t>(camera.fit));
}

Camera read_camera(const ArchiveReader& file) {
  Camera camera;
  const std::vector<double*> places = numbers_of(camera);
  std::vector<double> numbers(places.size());
  file.read_into<double>("camera.numbers", numbers);
  for (size_t i = 0; i < places.size(); ++i) *places[i] = numbers[i];
  file.read_into<uint32_t>("camera.calibrated_at", camera.intrinsics->resolution);
  if (camera.focal_length == 0) camera.focal_length.reset();
  if (camera.intrinsics->fx == 0) camera.intrinsics.reset();
  camera.name = file.text("camera.name");
  camera.projection = read_choice(file, "camera.projection", Projection::kOctahedral);
  camera.fit = read_choice(file, "camera.fit", Fit::kLarger);
  return camera;
}

void write_layers(ArchiveWriter& file, const RenderResult& result) {
  Texts rows;
  for (const Layer& layer : result.layers) {
    rows.insert(rows.end(), {layer.name, layer.expression, layer.dialect});
    file.add_texts("channels." + layer.name, layer.channels);
    file.add_number("kind." + layer.name, static_cast<uint32_t>(layer.kind));
  }
  file.add_texts("layers", rows);

  Texts passes;
  for (const Manifest& manifest : result.manifests) {
    passes.push_back(manifest.pass);
    Texts names;
    for (const auto& entry : manifest.ids) names.push_back(entry.first);
    file.add_texts("names." + manifest.pass, names);
    file.add<float>("ids." + manifest.pass, manifest.ids, &std::pair<std::string, float>::second);
    file.add_number<uint8_t>("is_cryptomatte." + manifest.pass, manifest.is_cryptomatte);
  }
  file.add_texts("manifests", passes);
  for (size_t i = 0; i < result.sets.size(); ++i) file.add_texts(fmt::format("set.{}", i), result.sets[i]);
}

void read_layers(const ArchiveReader& file, RenderResult& result) {
  const Texts rows = read_table(file, "layers", 3);
  for (size_t i = 0; i < rows.size(); i += 3) {
    const std::string& name = rows[i];
    const Texts channels = file.texts("channels." + name);
    if (channels.empty() || channels.size() > 4 || find_layer(result, name) != nullptr)
      file.fail(fmt::format("the layer '{}' cannot be", name));
    result.layers.push_back({name,
                             channels,
                             {},
                             read_choice(file, "kind." + name, Layer::Kind::kExact),
                             rows[i + 1],
                             rows[i + 2]});
  }
  for (const std::string& pass : file.texts("manifests")) {
    Manifest manifest{pass, file.number<uint8_t>("is_cryptomatte." + pass) != 0, {}};
    for (std::string& name : file.texts("names." + pass)) manifest.ids.emplace_back(std::move(name), 0);
    file.read_into<float>("ids." + pass, manifest.ids, &std::pair<std::string, float>::second);
    result.manifests.push_back(std::move(manifest));
  }
  for (size_t i = 0; file.has(fmt::format("set.{}", i)); ++i)
    result.sets.push_back(file.texts(fmt::format("set.{}", i)));
}

}  // namespace

Scene outline_of(const Scene& scene) {
  Scene outline;
  outline.settings = scene.settings;
  outline.settings.render.camera.clear();
  outline.cameras = {active_camera(scene)};
  for (const Pass& pass : scene.passes) {
    const std::string what = lower_case(pass.expression.empty() ? pass.name : pass.expression);
    if (!what.starts_with("texture:") && !what.starts_with("attribute:")) {
      outline.passes.push_back(pass);
    } else if (!pass.expression.empty()) {
      outline.passes.push_back({pass.name, pass.location, "uv", ""});  // It keeps the name from a guide.
    }
  }
  return outline;
}

void write_outline(ArchiveWriter& file, const Scene& outline, const RenderResult& result) {
  Texts settings, passes;
  for (const Setting& setting : settings_table()) {
    if (const std::string value = setting.print(outline.settings);
        !setting.is_path && value != setting.print({}))
      settings.insert(settings.end(), {setting.key, value});
  }
  file.add_texts("settings", settings);
  for (const Pass& pass : outline.passes)
    passes.insert(passes.end(), {pass.name, pass.expression, pass.dialect});
  file.add_texts("passes", passes);
  write_camera(file, outline.cameras.front());
  write_layers(file, result);
  if (result.sprites) write_overlay(file, *result.sprites);
}

void read_outline(const ArchiveReader& file, Scene& outline, RenderResult& result) {
  const Location where{file.file().string()};
  const Texts settings = read_table(file, "settings", 2), passes = read_table(file, "passes", 3);
  for (size_t i = 0; i < settings.size(); i += 2)
    set_setting(outline.settings, settings[i], settings[i + 1], where);
  validate(outline.settings);
  for (size_t i = 0; i < passes.size(); i += 3)
    outline.passes.push_back({passes[i], where, passes[i + 1], passes[i + 2]});
  outline.cameras = {read_camera(file)};
  read_layers(file, result);
  result.sprites = read_overlay(file);
}

}  // namespace lambent
