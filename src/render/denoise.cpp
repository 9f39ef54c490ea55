#include "render/denoise.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <OpenImageDenoise/oidn.hpp>

#include "render/balance.h"
#include "render/layers.h"

namespace lambent {
namespace {

using Values = std::vector<float>;  // Three a pixel.

// Filters images of one size that share their guides.
class Denoiser {
 public:
  Denoiser(const Image& frame, Values albedo, Values normal)
      : width_(frame.width),
        height_(frame.height),
        albedo_(std::move(albedo)),
        normal_(std::move(normal)),
        device_(oidn::newDevice(oidn::DeviceType::CPU)) {
    check();
    const size_t allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
    device_.set("numThreads", int(std::min<size_t>(allowed, tbb::this_task_arena::max_concurrency())));
    device_.set("setAffinity", false);  // Pinned threads would fight other jobs for the same cores.
    device_.commit();
    check();

    // The guides are noisy too, at edges and out of focus. Once they are clean the filter can trust them.
    for (const auto& [name, guide] : {std::pair{"albedo", &albedo_}, {"normal", &normal_}}) {
      oidn::FilterRef filter = new_filter();
      attach(filter, name, *guide);
      // The larger network would make denoising 1.6 times as slow, for at most 3% less error.
      filter.set("quality", oidn::Quality::Balanced);
      run(filter, *guide);
    }
    filter_ = new_filter();
    attach(filter_, "albedo", albedo_);
    attach(filter_, "normal", normal_);
    filter_.set("hdr", true);
    filter_.set("cleanAux", true);
  }

  // The network tints what it is given a little, so a channel that is black all over is kept so.
  void filter(Values& light) {
    std::array<bool, 3> lit{};
    for (size_t i = 0; i < light.size(); ++i) lit[i % 3] = lit[i % 3] || light[i] != 0;
    if (lit == std::array<bool, 3>{}) return;
    attach(filter_, "color", light);
    run(filter_, light);
    for (size_t i = 0; i < light.size(); ++i) light[i] = lit[i % 3] ? light[i] : 0;
  }

 private:
  oidn::FilterRef new_filter() {
    constexpr int kMostMegabytes = 1024;  // Larger images are filtered in tiles.
    oidn::FilterRef filter = device_.newFilter("RT");
    check();
    filter.set("maxMemoryMB", kMostMegabytes);
    return filter;
  }

  void attach(oidn::FilterRef& filter, const char* name, Values& values) const {
    filter.setImage(name, values.data(), oidn::Format::Float3, width_, height_);
  }

  void run(oidn::FilterRef& filter, Values& output) {
    attach(filter, "output", output);
    filter.commit();
    filter.execute();
    check();
  }

  void check() {
    const char* message = nullptr;
    if (device_.getError(message) == oidn::Error::None) return;
    throw Error("cannot denoise: {}", message != nullptr ? message : "Open Image Denoise failed");
  }

  size_t width_, height_;
  Values albedo_, normal_;
  oidn::DeviceRef device_;
  oidn::FilterRef filter_;
};

Layer layer_of(const Image& beauty) {
  Layer layer{kNoisy, {"R", "G", "B"}, {}};
  layer.values.reserve(3 * beauty.pixels.size());
  for (const Vec4f& p : beauty.pixels) layer.values.insert(layer.values.end(), {p.x, p.y, p.z});
  return layer;
}

Layer denoised(Denoiser& denoiser, const Layer& noisy, const Image& beauty) {
  Layer layer = noisy;
  if (is_catcher(layer)) {
    // It is filtered as it will be seen, under the foreground, so that its edges are those of the guides. A
    // shadow is filtered as the light lost: the network keeps 0 more nearly than 1.
    const bool is_shadow = layer.name == kCatcherShadow;
    const auto uncovered = [&](size_t i) { return 1 - beauty.pixels[i / 3].w; };
    for (size_t i = 0; i < layer.values.size(); ++i) {
      layer.values[i] = (is_shadow ? std::max(1 - layer.values[i], 0.f) : layer.values[i]) * uncovered(i);
    }
    denoiser.filter(layer.values);
    for (size_t i = 0; i < layer.values.size(); ++i) {
      const float value = ratio_or_zero(layer.values[i], uncovered(i));
      layer.values[i] = is_shadow ? std::max(1 - value, 0.f) : value;
    }
    return layer;
  }
  denoiser.filter(layer.values);
  // Light that bled into empty pixels would glow over the plate.
  for (size_t i = 0; i < layer.values.size(); ++i) {
    if (beauty.pixels[i / 3].w == 0) layer.values[i] = noisy.values[i];
  }
  return layer;
}

std::vector<std::vector<size_t>> members_of_sets(const RenderResult& result,
                                                 const std::vector<Layer>& passes) {
  std::vector<std::vector<size_t>> sets;
  for (const std::vector<std::string>& names : result.sets) {
    std::vector<size_t>& members = sets.emplace_back();
    for (const std::string& name : names) {
      members.push_back(std::ranges::find(passes, name, &Layer::name) - passes.begin());
      if (members.back() == passes.size())
        throw Error("cannot denoise: the render has no light pass '{}'", name);
    }
  }
  return sets;
}

}  // namespace

void denoise(RenderResult& result, const Guides& guides) {
  std::vector<Layer> made;
  std::vector<size_t> origins;
  Layer noisy = layer_of(result.image);
  Image beauty = result.image;
  {
    Denoiser denoiser(result.image, guide_layer(result, guides.albedo, 3).values,
                      guide_layer(result, guides.normal, 3).values);
    const Layer clean = denoised(denoiser, noisy, result.image);
    for (size_t i = 0; i < beauty.pixels.size(); ++i) {
      const Color c = color_at(clean, i);
      beauty.pixels[i] = {c.x, c.y, c.z, beauty.pixels[i].w};
    }
    for (size_t i = 0; i < result.layers.size(); ++i) {
      if (!is_light_pass(result.layers[i]) && !is_catcher(result.layers[i])) continue;
      if (result.layers[i].name == kCatcherPlate) continue;  // A photograph's detail is not noise.
      made.push_back(denoised(denoiser, result.layers[i], result.image));
      origins.push_back(i);
    }
  }
  std::vector<FilteredPass> passes(made.size());
  for (size_t i = 0; i < made.size(); ++i) passes[i] = {&result.layers[origins[i]], &made[i]};
  balance_sets(beauty, passes, members_of_sets(result, made));

  // The new layers take the names of the noisy ones, and then trade values with the originals.
  std::vector<std::string> taken;
  const auto claim = [&](std::string name) {
    while (find_layer(result, name) != nullptr || std::ranges::count(taken, name) > 0)
      name += fmt::format("_{}", kNoisy);
    return taken.emplace_back(name);
  };
  noisy.name = claim(kNoisy);
  for (Layer& layer : made) layer.name = claim(fmt::format("{}_{}", layer.name, kNoisy));
  result.layers.reserve(result.layers.size() + made.size() + 1);

  // Nothing below can throw.
  result.image = std::move(beauty);
  result.layers.push_back(std::move(noisy));
  for (size_t i = 0; i < made.size(); ++i) {
    made[i].values.swap(result.layers[origins[i]].values);
    result.layers.push_back(std::move(made[i]));
  }
}

}  // namespace lambent
