#include "viewer/live_denoiser.h"

#include <tbb/global_control.h>

#include <OpenImageDenoise/oidn.hpp>

#include "render/layers.h"

namespace lambent::viewer {

struct LiveDenoiser::Parts {
  oidn::DeviceRef device;
  // Setting one up for another size costs more than filtering a preview.
  std::map<std::pair<uint32_t, uint32_t>, oidn::FilterRef> filters;

  // Whether the last call ran to its end.
  bool check() {
    const char* message = nullptr;
    const oidn::Error error = device.getError(message);
    if (error == oidn::Error::None || error == oidn::Error::Cancelled) return error == oidn::Error::None;
    throw Error("cannot denoise: {}", message != nullptr ? message : "Open Image Denoise failed");
  }

  oidn::FilterRef& filter_for(const Image& image) {
    constexpr size_t kMostFilters = 12;
    if (!device) {
      device = oidn::newDevice(oidn::DeviceType::CPU);
      check();
      device.set(
          "numThreads",
          static_cast<int>(tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)));
      device.set("setAffinity", false);
      device.commit();
      check();
    }
    if (filters.size() > kMostFilters) filters.clear();
    oidn::FilterRef& filter = filters[{image.width, image.height}];
    if (!filter) filter = device.newFilter("RT");
    check();
    return filter;
  }
};

LiveDenoiser::LiveDenoiser() : parts_(std::make_unique<Parts>()) {}

LiveDenoiser::~LiveDenoiser() = default;

bool LiveDenoiser::filter(Image& image, const Frame& frame, const std::function<bool()>& is_wanted) {
  constexpr int kMostMegabytes = 512;
  oidn::FilterRef& filter = parts_->filter_for(image);
  for (const char* name : {"color", "output"})
    filter.setImage(name, image.pixels.data(), oidn::Format::Float3, image.width, image.height, 0,
                    sizeof(Vec4f));
  // It takes a normal only beside an albedo.
  bool is_guided = true;
  for (const auto& [name, pass] :
       {std::pair{"albedo", &frame.guides.albedo}, {"normal", &frame.guides.normal}}) {
    const Layer* guide = find_layer(frame.result, *pass);
    is_guided = is_guided && guide != nullptr && guide->channels.size() == 3;
    if (is_guided) {
      filter.setImage(name, const_cast<float*>(guide->values.data()), oidn::Format::Float3, image.width,
                      image.height);
    } else {
      filter.unsetImage(name);
    }
  }
  filter.set("hdr", true);
  filter.set("maxMemoryMB", kMostMegabytes);
  filter.set("quality", frame.is_last ? oidn::Quality::Balanced : oidn::Quality::Fast);
  std::function<bool()> asked = is_wanted;
  filter.setProgressMonitorFunction(
      [](void* ask, double /*fraction*/) { return (*static_cast<std::function<bool()>*>(ask))(); }, &asked);
  filter.commit();
  filter.execute();
  return parts_->check();
}

}  // namespace lambent::viewer
