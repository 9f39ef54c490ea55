#include <chrono>
#include <thread>

#include "bindings.h"
#include "render/checkpoint.h"
#include "render/finish.h"
#include "render/layers.h"
#include "render/outputs.h"
#include "render/part_file.h"
#include "render/pass_header.h"
#include "render/pictures.h"
#include "render/ray_cast.h"
#include "render/relight.h"
#include "scene/staging.h"
#include "scene/still.h"

namespace lambent::python {
namespace {

namespace fs = std::filesystem;

// Lets Python see its signals and the progress, now and then, on the thread that it called from.
class Watch {
 public:
  explicit Watch(nb::handle progress) : progress_(progress) {}

  RenderControl control() {
    return {.on_progress = [this](double fraction) { report(fraction); }, .stop = &stop_};
  }

  // Calls Python, and stops the render if that raises.
  void call(const std::function<void()>& python) {
    if (stop_) return;
    const nb::gil_scoped_acquire held;
    try {
      python();
    } catch (const nb::python_error&) {
      failure_ = std::current_exception();
      stop_ = true;
    }
  }

  // Throws the exception that stopped the render, if one did.
  void check() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{100};

  void report(double fraction) {
    if (std::this_thread::get_id() != caller_ || Clock::now() < due_) return;
    call([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (!progress_.is_none()) progress_(fraction);
    });
    due_ = Clock::now() + kInterval;
  }

  nb::handle progress_;
  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point due_ = Clock::now() + kInterval;
  std::atomic<bool> stop_ = false;
  std::exception_ptr failure_;
};

struct Result : RenderResult {
  std::optional<ImageWriter> writer;  // None if it was read from a file.
  WriteOptions options;
};

// Keeps what one render built for the next.
class Engine {
 public:
  Result render(Scene scene, const fs::path& checkpoint_file, nb::handle progress, nb::handle preview,
                Warnings& warnings) {
    Watch watch(progress);
    validate(scene);
    stage(scene);
    const double frame = scene.settings.animation.frame;
    scene = still_at(std::move(scene), frame, warnings);
    Result result{{}, ImageWriter(scene, ocio_config()), {}};
    result.options.color = view_of(scene.settings, ocio_config());
    const Finishing finishing = finishing_of(scene, warnings);
    if (renderer_) {
      renderer_->update(scene, warnings);
    } else {
      renderer_.emplace(scene, warnings);
    }
    RenderControl control = watch.control();
    control.warnings = &warnings;
    if (!preview.is_none()) {
      control.on_iteration = [&](const RenderSoFar& so_far) {
        Result shown{so_far.develop(false), {}, result.options};
        watch.call([&] { preview(std::move(shown)); });
      };
    }
    std::optional<Checkpoint> checkpoint;
    std::string note;
    if (!checkpoint_file.empty())
      control.checkpoint =
          &checkpoint.emplace(checkpoint_file, scene, Part{}, [&](const std::string& text) { note = text; });
    static_cast<RenderResult&>(result) = renderer_->render(control);
    if (checkpoint && !checkpoint->is_current()) warnings.add({}, "{}", note);
    watch.check();
    finish(result, finishing);
    return result;
  }

 private:
  std::optional<Renderer> renderer_;
};

Result read_result(const fs::path& file) {
  StoredRender stored = read_render(file, [](const std::string&) { return true; });
  stored.options.color.config = ocio_config();
  return {std::move(stored.result), {}, std::move(stored.options)};
}

Result read_parts(const std::vector<fs::path>& files) {
  Merged merged = merge_parts(files);
  Result result{std::move(merged.result), ImageWriter(merged.outline, ocio_config()), {}};
  result.options.color = view_of(merged.outline.settings, ocio_config());
  return result;
}

nb::list layers_of(nb::pointer_and_handle<Result> result) {
  nb::list layers;
  const Image& image = result.p->image;
  for (Layer& layer : result.p->layers) {
    const NumPy<float> values(layer.values.data(), {image.height, image.width, layer.channels.size()},
                              result.h);
    layers.append(nb::make_tuple(text_of(layer.name), layer.channels, values));
  }
  return layers;
}

nb::dict manifests_of(const Result& result) {
  nb::dict manifests;
  for (const Manifest& manifest : result.manifests) {
    nb::dict ids;
    for (const auto& [name, id] : manifest.ids) ids[text_of(name)] = id;
    manifests[text_of(manifest.pass)] = ids;
  }
  return manifests;
}

void save(const Result& result, const fs::path& file) {
  if (result.writer) {
    result.writer->write(file, result);
  } else {
    write_beauty(file, result, result.options);
  }
}

NumPy<uint8_t> display(const Result& result, std::optional<size_t> layer) {
  std::vector<uint8_t> bytes = without_gil([&] {
    const ViewSettings& view = result.options.color;
    if (!layer) return display_bytes(flattened(result, view.exposure).value_or(result.image), view);
    const Picture picture = picture_of(result, result.layers.at(*layer), view);
    return display_bytes(picture.image, picture.view);
  });
  return array_of<uint8_t>(std::move(bytes), {result.image.height, result.image.width, 3});
}

// The layers that are shares of the beauty's light would no longer add up to it, so they are left out.
Result relit(Result result, const std::vector<std::pair<std::string, std::array<float, 3>>>& factors,
             Warnings& warnings) {
  std::vector<Gain> gains;
  gains.reserve(factors.size());
  for (const auto& [passes, c] : factors) gains.push_back({passes, {c[0], c[1], c[2]}});
  relight(result, gains, warnings);
  std::erase_if(result.layers, is_light_pass);
  result.sets.clear();
  return result;
}

using Vectors = nb::ndarray<const float, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;

// A row of ten words for each ray, in the order of CastHit.
NumPy<float> cast_rays(const RayCaster& caster, const Vectors& origins, const Vectors& directions) {
  static_assert(sizeof(Vec3f) == 3 * sizeof(float) && sizeof(CastHit) == 10 * sizeof(float));
  const auto span_of = [](const Vectors& v) {
    return std::span(reinterpret_cast<const Vec3f*>(v.data()), v.shape(0));
  };
  return array_of<float>(without_gil([&] { return caster.cast(span_of(origins), span_of(directions)); }),
                         {origins.shape(0), 10});
}

}  // namespace

void bind_renders(nb::module_& module) {
  nb::class_<Result>(module, "Result")
      .def_static("read", read_result, WithoutGil())
      .def_static("read_parts", read_parts, WithoutGil())
      .def("image",
           [](nb::pointer_and_handle<Result> result) {
             Image& image = result.p->image;
             return NumPy<float>(image.pixels.data(), {image.height, image.width, 4}, result.h);
           })
      .def("layers", layers_of)
      .def("manifests", manifests_of)
      .def("counts",
           [](const Result& result) {
             return nb::make_tuple(result.samples_per_pixel, result.rays, result.seconds);
           })
      .def("save", save, WithoutGil())
      .def(
          "save_contact_sheet",
          [](const Result& result, const fs::path& file) {
            if (result.writer) result.writer->check(file);
            write_contact_sheet(file, result, result.options.color);
          },
          WithoutGil())
      .def("display", display, nb::arg("layer").none())
      .def("relit", relit, WithoutGil());

  nb::class_<Engine>(module, "Engine")
      .def(nb::init<>())
      .def("render", &Engine::render, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
           WithoutGil());

  nb::class_<RayCaster>(module, "RayCaster")
      .def(nb::init<const Scene&>(), WithoutGil())
      .def("objects", [](const RayCaster& caster) { return texts_of(caster.objects()); })
      .def("cast", cast_rays);

  module.def("devices", describe_devices);
}

}  // namespace lambent::python
