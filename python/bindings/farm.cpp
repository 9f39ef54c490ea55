// What the tasks of lambent.cluster do on a worker.
#include <chrono>

#include "bindings.h"
#include "formats/bundle.h"
#include "render/finish.h"
#include "render/part_file.h"
#include "scene/still.h"

namespace lambent::python {
namespace {

namespace fs = std::filesystem;

// Keeps a bundle's scene, and what was built for its last frame.
class Station {
 public:
  Station(const fs::path& file, uint32_t threads) : scene_(read_bundle(file)) {
    scene_.settings.render.threads = threads;
  }

  // Returns false, and writes nothing, if `is_wanted` says no. It is asked a few times a second.
  bool render(double frame, uint32_t number, uint32_t count, const fs::path& file,
              const nb::callable& is_wanted, Warnings& warnings) {
    const nb::gil_scoped_release released;
    if (frame_ != frame) prepare(frame, warnings);
    std::atomic<bool> stop = false;
    auto asked_at = std::chrono::steady_clock::now();
    const auto ask = [&](double /*fraction*/) {
      const auto now = std::chrono::steady_clock::now();
      if (now - asked_at < std::chrono::milliseconds(250)) return;
      asked_at = now;
      const nb::gil_scoped_acquire held;
      if (!nb::cast<bool>(is_wanted())) stop = true;
    };
    const Part part{number, count};
    const RenderResult result =
        renderer_->render({.on_progress = ask, .stop = &stop, .part = part, .warnings = &warnings});
    if (!result.interrupted) writer_->write(file, part, result);
    return !result.interrupted;
  }

  bool traces_photons(double frame, Warnings& warnings) {
    if (frame_ != frame) prepare(frame, warnings);
    return renderer_->traces_photons();
  }

 private:
  void prepare(double frame, Warnings& warnings) {
    frame_.reset();
    const Scene still = still_at(scene_, frame, warnings);
    writer_.emplace(still, ocio_config(), &digests_);
    if (renderer_) {
      renderer_->update(still, warnings);
    } else {
      renderer_.emplace(still, warnings);
    }
    frame_ = frame;
  }

  Scene scene_;
  FileDigests digests_;
  std::optional<double> frame_;
  std::optional<Renderer> renderer_;
  std::optional<PartWriter> writer_;
};

// An output that ends in .part gets the finished frame with no loss, as a part 1/1.
void merge(const std::vector<fs::path>& parts, const std::vector<fs::path>& outputs, Warnings& warnings) {
  auto [outline, result] = merge_parts(parts);
  finish(result, finishing_of(outline, warnings));
  for (const fs::path& file : outputs) {
    if (file.extension() == ".part") {
      PartWriter(outline, ocio_config()).write(file, {}, result);
    } else {
      ImageWriter(outline, ocio_config()).write(file, result);
    }
  }
}

}  // namespace

void bind_farm(nb::module_& module) {
  nb::class_<Station>(module, "Station")
      .def(nb::init<const fs::path&, uint32_t>(), WithoutGil())
      .def("render", &Station::render)
      .def("traces_photons", &Station::traces_photons, WithoutGil());
  module.def("merge", merge, WithoutGil());
  module.def("write_bundle", write_bundle, WithoutGil());
  module.def("check_image", [](const Scene& scene, const fs::path& file) {
    output_format(file);
    check_output(scene, file);
  });
}

}  // namespace lambent::python
