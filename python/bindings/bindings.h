#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "formats/native/document.h"
#include "image/image.h"

// lambent._core, which python/lambent/_core.pyi describes. It is private: the package gives it names for
// users.
namespace lambent::python {

namespace nb = nanobind;

using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
using AnyArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
template <class T>
using NumPy = nb::ndarray<nb::numpy, T>;
// Dotted keys, and values as `--set` takes them.
using SettingTexts = std::vector<std::pair<std::string, std::string>>;

void bind_scenes(nb::module_& module);
void bind_renders(nb::module_& module);
void bind_farm(nb::module_& module);
void bind_tools(nb::module_& module);

// Names in old files need not be UTF-8.
nb::str text_of(std::string_view text);
nb::list texts_of(const std::vector<std::string>& texts);

// It points into `array`. Throws Error.
native::Array numbers_of(const AnyArray& array);
Image image_from(const AnyArray& array);

// An array that takes over the memory of `values`.
template <class Number, class T>
NumPy<Number> array_of(std::vector<T> values, std::initializer_list<size_t> shape) {
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return {kept->data(), shape, owner};
}

inline NumPy<float> array_of(Image image) {
  return array_of<float>(std::move(image.pixels), {image.height, image.width, 4});
}

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

// What the variable OCIO names.
std::filesystem::path ocio_config();

}  // namespace lambent::python
