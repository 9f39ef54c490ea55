#include "runner.h"

#include <chrono>
#include <ctime>
#include <numeric>
#include <span>
#include <utility>

#include "agreement.h"
#include "transport/iterations.h"

namespace lambent::tools {
namespace {

constexpr const char* kUsage = R"(usage: RUNNER PACK [NAME=VALUE...]

  spp=N           samples per pixel (16)
  seed=N          the random seed (0)
  repeat=N        render N times, report the median time, and fail unless the films are equal (1)
  film=FILE       write the film
  reference=FILE  with reseeded=FILE, films of this seed and of another: fail unless it agrees with them
  kernels=FILE    gpu_runner: use these kernels
  profile=1       gpu_runner: wait for each kernel, and report its share of the time)";

Options parse(std::span<char*> arguments) {
  Options options{{"spp", "16"},     {"seed", "0"},    {"repeat", "1"}, {"film", ""},
                  {"reference", ""}, {"reseeded", ""}, {"kernels", ""}, {"profile", ""}};
  for (const std::string argument : arguments) {
    const size_t sign = argument.find('=');
    const auto option = options.find(argument.substr(0, sign));
    if (sign == std::string::npos || option == options.end()) throw Error("'{}'?\n{}", argument, kUsage);
    option->second = argument.substr(sign + 1);
  }
  return options;
}

Film read_film(const std::string& file, size_t planes) {
  TableReader read(file);
  Film film(planes);
  for (std::vector<float>& plane : film) read(plane);
  return film;
}

void render(std::span<char*> arguments, MakeLauncher make_launcher) {
  if (arguments.empty()) throw Error("{}", kUsage);
  const Options options = parse(arguments.subspan(1));
  const auto number = [&](const char* name, int least) {
    return static_cast<uint32_t>(std::max(std::stoi(options.at(name)), least));
  };
  Pack pack;
  pack.load(arguments[0]);
  reseed(pack.scene, number("seed", 0));
  const kernel::Window& window = pack.scene.window;
  const std::unique_ptr<transport::Launcher> launcher = make_launcher(pack, options);

  Film film;
  uint64_t rays = 0;
  std::vector<double> seconds;
  const std::clock_t first_tick = std::clock();
  while (seconds.size() < number("repeat", 1)) {
    const auto start = std::chrono::steady_clock::now();
    transport::RenderState state(pack.scene);
    transport::run_iterations(*launcher, state, {number("spp", 1)}, {});
    seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    rays = state.rays;
    const Film last = std::exchange(film, film_of(pack.scene, state));
    if (!last.empty() && last != film) throw Error("two renders of {} differ", arguments[0]);
  }
  const double busy_cores = static_cast<double>(std::clock() - first_tick) / CLOCKS_PER_SEC /
                            std::reduce(seconds.begin(), seconds.end());
  std::ranges::sort(seconds);
  const double median = seconds[seconds.size() / 2];
  fmt::println(
      "{} {}x{} {} spp on {}: {} rays in {:.4f} s ({:.4f} to {:.4f}), {:.1f} M rays/s, {:.1f} cores busy",
      arguments[0], window.width, window.height, number("spp", 1), launcher->name(), rays, median,
      seconds.front(), seconds.back(), static_cast<double>(rays) / median / 1e6, busy_cores);

  if (!options.at("film").empty()) {
    TableWriter write(options.at("film"));
    for (const std::vector<float>& plane : film) write(plane);
  }
  if (!options.at("reference").empty()) {
    const Agreement found = agreement(film, read_film(options.at("reference"), film.size()),
                                      read_film(options.at("reseeded"), film.size()));
    fmt::println("  over {} planes it differs by {:.4f} of the noise, with a bias of {:.3f} standard errors",
                 film.size(), found.difference, found.bias);
    if (!found.holds(pack.scene)) throw Error("{} does not agree with its reference", arguments[0]);
  }
}

}  // namespace

int run(int count, char** arguments, MakeLauncher make_launcher) try {
  render({arguments + 1, arguments + count}, make_launcher);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}

}  // namespace lambent::tools
