// Times the parts of `./run bench effects`, and prints the seconds of each repeat.
//
//   time_effects draw SCENE SPRITES IMAGE REPEATS   Rows of x y z radius opacity r g b, to a picture of
//   floats time_effects step SCENE REPEATS time_effects preview FIRST_FRAME REPEATS SCENE...

#include <chrono>

#include "backends/cpu/launcher.h"
#include "base/files.h"
#include "compile/film.h"
#include "effects/compositor.h"
#include "effects/simulation.h"
#include "formats/load.h"
#include "render/finish.h"
#include "scene/staging.h"

namespace lambent {
namespace {

template <class Work>
void time_it(const Work& work, char end = '\n') {
  const auto start = std::chrono::steady_clock::now();
  work();
  fmt::print("{}{}", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), end);
}

const effects::Routines& routines() { return effects::routines_for(cpu::available_isas().front()); }

void draw(const Scene& scene, const std::string& rows, const std::string& output, int repeats) {
  kernel::FlatScene flat{};
  compiler::compile_film(scene, flat);
  effects::Overlay overlay{{}, flat.camera, flat.window, &routines()};
  std::array<float, 8> row{};
  for (size_t at = 0; at + sizeof row <= rows.size(); at += sizeof row) {
    memcpy(row.data(), &rows[at], sizeof row);
    const auto [x, y, z, radius, opacity, r, g, b] = row;
    overlay.sprites.push_back(
        {.position = {x, y, z}, .radius = radius, .opacity = opacity, .color = {r, g, b}});
  }
  // A floor, from 80 m at the top of the picture to 20 m at the bottom.
  const auto [width, height] = scene.settings.film.resolution;
  std::vector<float> depth;
  for (uint32_t y = 0; y < height; ++y)
    depth.insert(depth.end(), width, 80 - 60 * (to_float(y) + 0.5f) / to_float(height));
  Image image;
  for (int i = 0; i < repeats; ++i) {
    image = Image(width, height);
    time_it([&] { composite(overlay, depth, image); });
  }
  write_file(output,
             {reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size() * sizeof(Vec4f)});
}

void step(const Scene& scene, int repeats) {
  effects::Simulation simulation(scene, routines());
  const double rate = scene.settings.effects.rate;
  simulation.advance_to(2 / rate);
  for (int i = 0; i < repeats; ++i) time_it([&] { simulation.advance_to((3 + i) / rate); });
}

// Each line has the seconds of updating, rendering and finishing.
void preview(Scene scene, int first_frame, int repeats) {
  Warnings warnings;
  stage(scene);
  scene.settings.animation.frame = first_frame;
  Renderer renderer(scene, warnings);
  const Finishing finishing = finishing_of(scene, warnings);
  for (int i = 0; i < repeats; ++i) {
    ++scene.settings.animation.frame;
    RenderResult result;
    time_it([&] { renderer.update(scene, warnings); }, ' ');
    time_it([&] { result = renderer.render(); }, ' ');
    time_it([&] { finish(result, finishing); });
  }
}

void run(const std::vector<std::string>& words) {
  Warnings warnings;
  if (words.at(1) == "draw") {
    draw(read_scene(words.at(2), warnings), read_file(words.at(3)), words.at(4), std::stoi(words.at(5)));
  } else if (words.at(1) == "step") {
    step(read_scene(words.at(2), warnings), std::stoi(words.at(3)));
  } else {
    const int first_frame = std::stoi(words.at(2)), repeats = std::stoi(words.at(3));
    preview(load_scene(std::vector<std::filesystem::path>(words.begin() + 4, words.end()), warnings),
            first_frame, repeats);
  }
}

}  // namespace
}  // namespace lambent

int main(int argc, char** argv) {
  try {
    lambent::run({argv, argv + argc});
    return 0;
  } catch (const std::exception& failure) {
    std::fputs(failure.what(), stderr);
    return 1;
  }
}
