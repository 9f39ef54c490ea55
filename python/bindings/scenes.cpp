// Scenes never change once Python holds them: an edit yields a new one, which shares meshes and pixels. So a
// failed edit leaves no trace, and threads need no lock.
#include <deque>

#include "api/edit.h"
#include "api/open.h"
#include "bindings.h"
#include "formats/load.h"
#include "formats/native/native.h"
#include "formats/native/pixels.h"
#include "render/outputs.h"
#include "render/simulate.h"
#include "scene/placements.h"
#include "scene/settings_table.h"
#include "scene/staging.h"
#include "scene/still.h"

namespace lambent::python {
namespace {

using native::Value;

// Python's plain values as the tree that a TOML file would be.
class Document {
 public:
  Document(nb::handle values, std::string file, int line)
      : file_(std::move(file)), line_(line), root_(convert(values, "")) {}

  const Value& root() const { return root_; }

 private:
  Value convert(nb::handle from, const std::string& key) {
    Value value;
    value.key = key;
    value.file = &file_;
    value.line = line_;
    if (nb::isinstance<nb::dict>(from)) {
      for (const auto [name, item] : nb::borrow<nb::dict>(from))
        value.items.push_back(convert(item, nb::cast<std::string>(name)));
    } else if (nb::isinstance<nb::list>(from)) {
      value.kind = Value::Kind::kList;
      for (const nb::handle item : from) value.items.push_back(convert(item, key));
    } else if (nb::isinstance<nb::str>(from)) {
      value.kind = Value::Kind::kText;
      value.text = nb::cast<std::string>(from);
    } else if (nb::ndarray_check(from)) {
      value.hold(arrays_.emplace_back(numbers_of(held_.emplace_back(nb::cast<AnyArray>(from)))));
    } else {
      value.kind = nb::isinstance<nb::bool_>(from) ? Value::Kind::kBool : Value::Kind::kNumber;
      value.number = nb::cast<double>(from);
    }
    return value;
  }

  std::string file_;
  int line_;
  std::deque<AnyArray> held_;
  std::deque<native::Array> arrays_;
  Value root_;
};

Scene edited(Scene scene, nb::handle values, const std::string& file, int line, Warnings& warnings) {
  const Document document(values, file, line);
  without_gil([&] { edit(scene, document.root(), warnings); });
  return scene;
}

Scene with_options(Scene scene, const SettingTexts& settings, const std::filesystem::path& environment,
                   const std::vector<std::string>& passes, const std::string& dialect) {
  SceneOptions options{{}, {}, environment, passes, dialect, {}};
  for (const auto& [key, value] : settings) options.overrides.push_back({"", key, value});
  apply_options(scene, options);
  return scene;
}

std::optional<std::array<std::array<float, 3>, 2>> bounds(const Scene& scene, Warnings& warnings) {
  validate(scene);
  const Bounds box = world_bounds(still_at(scene, scene.settings.animation.frame, warnings));
  if (box.empty()) return {};
  return {{{{box.lower.x, box.lower.y, box.lower.z}, {box.upper.x, box.upper.y, box.upper.z}}}};
}

nb::list settings_of(const Scene& scene) {
  nb::list rows;
  for (const Setting& setting : settings_table())
    rows.append(nb::make_tuple(setting.key, text_of(setting.print(scene.settings)), setting.is_text));
  return rows;
}

nb::list simulated(const Scene& scene, int64_t first, int64_t last) {
  if (first < 0 || first > last || last > kLastFrame)
    throw Error("the frames must have 0 <= first <= last <= {}", kLastFrame);
  const auto frames = without_gil([&] {
    validate(scene);
    return simulate(scene, static_cast<uint32_t>(first), static_cast<uint32_t>(last));
  });
  nb::list rows;
  for (const SimulatedFrame& one : frames)
    rows.append(nb::make_tuple(one.frame, one.time, one.particles, one.mass));
  return rows;
}

template <class T>
bool point_at(const AnyArray& array, native::Array& numbers) {
  if (array.dtype() != nb::dtype<T>()) return false;
  numbers.numbers = static_cast<const T*>(array.data());
  return true;
}

}  // namespace

nb::str text_of(std::string_view text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

nb::list texts_of(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(text_of(text));
  return list;
}

native::Array numbers_of(const AnyArray& array) {
  native::Array numbers{{}, {array.shape_ptr(), array.shape_ptr() + array.ndim()}};
  const auto point_at_any = [&]<class... T>(std::variant<const T*...> /*types*/) {
    return (point_at<T>(array, numbers) || ...);
  };
  if (!point_at_any(numbers.numbers))
    throw Error("the array's numbers are of an unknown type; make them float32");
  return numbers;
}

Image image_from(const AnyArray& array) {
  std::optional<Image> image = native::image_of(numbers_of(array));
  if (!image) throw Error("an image is an array of height x width, with up to 4 channels");
  return std::move(*image);
}

std::filesystem::path ocio_config() {
  const char* variable = std::getenv("OCIO");
  return variable != nullptr ? variable : "";
}

void bind_scenes(nb::module_& module) {
  nb::class_<Warnings>(module, "Warnings").def(nb::init<>()).def("messages", [](const Warnings& warnings) {
    return texts_of(warnings.messages());
  });

  nb::class_<Scene>(module, "Scene")
      .def(nb::init<>())
      .def_static(
          "open",
          [](const std::vector<std::filesystem::path>& files, const std::vector<std::string>& assumptions,
             Warnings& warnings) { return open_scene({files, {}, {}, {}, {}, assumptions}, warnings); },
          WithoutGil())
      .def("edited", edited)
      .def("with_options", with_options, WithoutGil())
      .def(
          "without",
          [](Scene scene, const std::string& section, const std::string& pattern) {
            remove_parts(scene, section, pattern);
            return scene;
          },
          WithoutGil())
      .def(
          "staged",
          [](Scene scene) {
            validate(scene);
            stage(scene);
            return scene;
          },
          WithoutGil())
      .def("names", [](const Scene& scene,
                       const std::string& section) { return texts_of(part_names(scene, section)); })
      .def("find", [](const Scene& scene, const std::string& section,
                      const std::string& pattern) { return find_parts(scene, section, pattern); })
      .def("active_camera", [](const Scene& scene) { return &active_camera(scene) - scene.cameras.data(); })
      .def("settings", settings_of)
      .def("simulate", simulated)
      .def("describe", describe_native, WithoutGil())
      .def("bounds", bounds, WithoutGil())
      .def(
          "save",
          [](const Scene& scene, const std::filesystem::path& file) {
            validate(scene);
            check_output(scene, file);
            write_native(scene, file);
          },
          WithoutGil());
}

}  // namespace lambent::python

NB_MODULE(_core, module) {
  using namespace lambent::python;
  const nb::handle error = PyErr_NewExceptionWithDoc(
      "lambent.Error", "Bad input. Its text names the place, the cause and the remedy.", PyExc_ValueError,
      nullptr);
  module.attr("Error") = error;
  module.attr("version") = LAMBENT_VERSION;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const lambent::Error& failure) {
          PyErr_SetObject(static_cast<PyObject*>(type), text_of(failure.what()).ptr());
        }
      },
      error.ptr());
  // Scenes that a module's globals hold are still alive when the interpreter ends.
  nb::set_leak_warnings(false);
  bind_scenes(module);
  bind_renders(module);
  bind_farm(module);
  bind_tools(module);
}
