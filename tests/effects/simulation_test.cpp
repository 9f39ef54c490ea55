#include "effects/simulation.h"

#include <tbb/task_arena.h>

#include <map>

#include "backends/cpu/launcher.h"
#include "formats/load.h"
#include "render/harness.h"
#include "render/simulate.h"

namespace lambent::testing {
namespace {

using effects::Simulation;
using effects::Sprite;

const std::string kFloor = "[objects.floor]\nshape = 'plane'\nrotate = [-90, 0, 0]\n";

// A box of 2 x 1 m, with walls of no thickness that are 0.5 m high.
const std::string kBox = R"(
[objects.box]
vertices = [[-1, 0, -0.5], [1, 0, -0.5], [1, 0, 0.5], [-1, 0, 0.5],
            [-1, 0.5, -0.5], [1, 0.5, -0.5], [1, 0.5, 0.5], [-1, 0.5, 0.5]]
faces = [[0, 1, 2, 3], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]]
)";

struct Played : Simulation {
  Played(const std::string& toml, double time) : Played(parse(toml), time) {}
  Played(const Scene& scene, double time, const std::string& isa = cpu::available_isas().front())
      : Simulation((validate(scene), scene), effects::routines_for(isa)) {
    advance_to(time);
  }

  std::vector<Sprite> sprites(size_t effect = 0) const {
    std::vector<Sprite> all;
    add_sprites(effect, all);
    return all;
  }
  std::vector<Vec3f> positions() const {
    std::vector<Vec3f> all;
    for (const Sprite& sprite : sprites()) all.push_back(sprite.position);
    return all;
  }
  double mass(const std::string& holder) const {
    const auto all = masses();
    return std::map(all.begin(), all.end()).at(holder);
  }
};

Bounds bounds_of(const std::vector<Vec3f>& points) {
  Bounds box;
  for (const Vec3f& point : points) box.grow(point);
  return box;
}

// Between the mesh and the plane y = 0.
double volume_under(const Mesh& mesh) {
  double volume = 0;
  for (const auto& [i, j, k] : mesh.triangles) {
    const Vec3f a = mesh.positions[i], b = mesh.positions[j], c = mesh.positions[k];
    volume += cross(b - a, c - a).y / 2 * (a.y + b.y + c.y) / 3;
  }
  return volume;
}

TEST(Worksite, KeepsItsMassAndPassesSoilThroughEveryHolder) {
  Warnings warnings;
  Scene scene = read_scene(source_folder() / "examples/worksite.toml", warnings);
  // Smoke and fire carry no soil, and take most of the time.
  std::erase_if(scene.effects, [](const Effect& effect) { return !effect.setup->is_soil(); });
  const std::vector<SimulatedFrame> frames = simulate(scene, 0, 960);

  const auto total = [](const SimulatedFrame& frame) {
    double sum = 0;
    for (const auto& [holder, kilograms] : frame.mass) sum += kilograms;
    return sum;
  };
  std::map<std::string, double> gained, lost;
  for (size_t i = 1; i < frames.size(); ++i) {
    ASSERT_NEAR(total(frames[i]), total(frames[0]), 1e-6) << "kilograms, at frame " << i;
    for (size_t h = 0; h < frames[i].mass.size(); ++h) {
      const auto& [holder, kilograms] = frames[i].mass[h];
      ASSERT_GE(kilograms, 0) << holder;
      const double change = kilograms - frames[i - 1].mass[h].second;
      (change > 0 ? gained : lost)[holder] += std::abs(change);
    }
  }
  for (const char* holder : {"bucket", "air", "bed", "hopper", "belt", "heap"})
    EXPECT_GT(gained[holder], 1000) << holder;
  for (const char* holder : {"bank", "bucket", "air", "bed", "hopper", "belt"})
    EXPECT_GT(lost[holder], 1000) << holder;
  EXPECT_GT(gained["heap"], 0.9 * lost["bank"]);
  EXPECT_LT(gained["spilled"], 0.1 * lost["bank"]);
}

TEST(Particles, FallAndDriftAsTheClosedFormsSay) {
  const std::string one =
      "[[effects]]\nwind = [2, 0, 0]\nrate = 1000\n[[effects]]\ntype = 'particles'\nrate = 0\n"
      "burst = 1\nlife = 9\ncone = 0\nvariety = 0\nspeed = 3\n";
  const Vec3f thrown = Played(one + "weight = 1", 1.001).positions().at(0);
  EXPECT_NEAR(thrown.y, 3 - 9.81 / 2, 0.01);
  EXPECT_EQ(thrown.x, 0);
  const Vec3f blown = Played(one + "drag = 2", 1.001).positions().at(0);
  EXPECT_NEAR(blown.y, 3 * (1 - std::exp(-2)) / 2, 0.005);
  EXPECT_NEAR(blown.x, 2 - 2 * (1 - std::exp(-2)) / 2, 0.005);
}

TEST(Particles, AreBornAtTheirRateBetweenStartAndStop) {
  const std::string toml =
      "[[effects]]\ntype = 'particles'\nrate = 1000\nlife = 3\nvariety = 0\nstart = 1\nstop = 2\n";
  EXPECT_EQ(Played(toml, 1).particle_count(), 0);
  EXPECT_NEAR(Played(toml, 3).particle_count(), 1000, 1);
  EXPECT_NEAR(Played(toml + "throttle = [[1, 0], [2, 1]]", 3).particle_count(), 500, 1);
  EXPECT_EQ(Played(toml, 5.1).particle_count(), 0);
}

TEST(Particles, DependOnTheSeedAndNotOnThreadsOrInstructionSets) {
  Scene scene = parse(kFloor + "[[effects]]\ntype = 'dust'\nrate = 2000\nposition = [0, 0.1, 0]");
  const auto on_threads = [&](int count) {
    return tbb::task_arena(count).execute([&] { return Played(scene, 1).positions(); });
  };
  const std::vector<Vec3f> alone = on_threads(1);
  EXPECT_TRUE(alone == on_threads(3));
  for (const std::string& isa : cpu::available_isas())
    EXPECT_TRUE(alone == Played(scene, 1, isa).positions()) << isa;
  scene.settings.effects.seed = 1;
  EXPECT_FALSE(alone == on_threads(1));
}

TEST(Particles, CollideWithStillShapes) {
  const std::string toml = kFloor +
                           "[objects.ball]\nshape = 'sphere'\n[[effects]]\ntype = 'particles'\n"
                           "position = [0, 2, 0]\ncone = 180\nweight = 1\nbounce = 0.5\nlife = 5\n";
  EXPECT_LT(bounds_of(Played(toml + "collides = false", 3).positions()).lower.y, -10);
  const std::vector<Vec3f> positions = Played(toml, 3).positions();
  ASSERT_GT(positions.size(), 290);
  for (const Vec3f& position : positions) {
    EXPECT_GE(position.y, 0);
    EXPECT_GT(length(position), 0.99);
  }
}

TEST(Particles, FollowTheirEmitterAndStayOutOfIt) {
  // The cube drives at 5 m/s through the dust that it puts out ahead of itself.
  const std::string toml = R"(
[objects.cube]
shape = "cube"
keyframes = [{ time = 0, position = [0, 0, 0] }, { time = 2, position = [10, 0, 0] }]
[[effects]]
type = "dust"
parent = "cube"
position = [1.5, 0, 0]
rate = 200
drag = 10
)";
  const auto inside = [](const std::vector<Vec3f>& positions) {
    return std::ranges::count_if(positions,
                                 [](const Vec3f& p) { return max_component(abs(p - Vec3f{10, 0, 0})) < 1; });
  };
  const std::vector<Vec3f> positions = Played(toml, 2).positions();
  EXPECT_NEAR(positions.back().x, 11.5, 0.4);
  EXPECT_EQ(inside(positions), 0);
  EXPECT_GT(inside(Played(toml + "collides = false", 2).positions()), 20);
}

TEST(Soil, BuildsAHeapAtItsAngleOfReposeAndRaisesDust) {
  for (const double repose : {25, 40}) {
    Played run(kFloor + fmt::format(
                            "[[effects]]\ntype = 'falling_soil'\nposition = [0, 2, 0]\nflow = 800\nstop = 2\n"
                            "grains = {{ rate = 500, cone = 0 }}\n"
                            "[[effects]]\nname = 'heap'\ntype = 'heap'\nrepose = {}",
                            repose),
               3.5);
    EXPECT_NEAR(run.mass("heap"), 1600, 1e-6);
    EXPECT_NEAR(run.mass("supply"), -1600, 1e-6);
    // A cone of one cubic metre.
    const double height = std::cbrt(3 * square(std::tan(radians(repose))) / kPi);
    EXPECT_NEAR(bounds_of(run.soil(1).mesh->positions).upper.y, height, 0.17 * height);
    EXPECT_GT(std::ranges::count(run.sprites(), false, &Sprite::solid), 30);
  }
}

TEST(Soil, ThatMissesEveryHolderIsSpilled) {
  const Played run(kFloor + "[[effects]]\ntype = 'falling_soil'\nposition = [0, 1, 0]\nflow = 10\nstop = 1",
                   2);
  EXPECT_NEAR(run.mass("spilled"), 10, 1e-9);
}

TEST(Soil, NeitherLeaksThroughAFloorAtBirthNorVanishesInALongFall) {
  const std::string pour = "[[effects]]\ntype = 'falling_soil'\nflow = 10\nstop = 1\n";
  const std::string heap = "\n[[effects]]\nname = 'heap'\ntype = 'heap'\nposition = [0, -2, 0]\n";
  EXPECT_EQ(Played(kFloor + pour + "position = [0, 0.05, 0]\ngrains.speed = 5" + heap, 3).mass("heap"), 0);
  EXPECT_NEAR(Played(pour + "position = [0, 60, 0]" + heap, 6).mass("heap"), 10, 1e-9);
}

TEST(Conveyor, HoldsNoMoreThanAFullLoad) {
  const std::string belt =
      "[[effects]]\nname = 'belt'\ntype = 'conveyor'\npath = [[0, 0, 0], [4, 0, 0]]\n"
      "flow = 2000\ngrains.rate = 10\n";
  const double full = 1600 * 4 * 0.7 * 0.18 * 2 / 3;
  EXPECT_NEAR(Played(belt, 5).mass("belt"), full, 0.03 * full);
  const Played stopped(belt +
                           "speed = 0\n[[effects]]\ntype = 'falling_soil'\nposition = [2, 0.5, 0]\n"
                           "flow = 1000\nstop = 2\ngrains.rate = 100",
                       3);
  EXPECT_NEAR(stopped.mass("belt"), full, 0.03 * full);
  EXPECT_NEAR(stopped.mass("supply"), -2000, 1e-6);
}

TEST(Container, IsFittedToItsParentAndHeapedAtTheAngleOfRepose) {
  const std::string toml =
      kBox + "[[effects]]\nname = 'c'\ntype = 'container'\nparent = 'box'\ndensity = 1000\n";
  // The box, and a hipped roof on it.
  const double ridge = 0.5 * std::tan(radians(34)), volume = 1 + ridge * (2.0 / 2 - 1.0 / 6);
  Played full(toml + "fill = 1", 0.1);
  EXPECT_NEAR(full.mass("c"), 1000 * volume, 80 * volume);
  EXPECT_NEAR(bounds_of(full.soil(0).mesh->positions).upper.y, 0.5 + ridge, 0.08);
  for (const double fill : {0.1, 0.5, 1.0}) {
    Played run(toml + fmt::format("fill = {}", fill), 0.1);
    const Mesh& mesh = *run.soil(0).mesh;
    EXPECT_NEAR(volume_under(mesh), fill * volume, 0.08 * fill * volume) << fill;
    const Bounds box = bounds_of(mesh.positions);
    EXPECT_LE(max_component(max(abs(box.lower), abs(box.upper)) - Vec3f{1, 1, 0.5f}), 1e-5)
        << "through a wall";
    EXPECT_GE(box.lower.y, 0);
  }
}

TEST(Container, GoesFromItsEmptyShapeToItsFullOne) {
  Played run(R"(
[objects.low]
vertices = [[0, 0, 0], [0, 0, 1], [1, 0, 1], [1, 0, 0]]
uvs = [[0, 0], [0, 1], [1, 1], [1, 0]]
faces = [[0, 1, 2, 3]]
hidden = true
[objects.high]
vertices = [[0, 2, 0], [0, 2, 1], [1, 2, 1], [1, 2, 0]]
uvs = [[4, 0], [4, 1], [5, 1], [5, 0]]
faces = [[0, 1, 2, 3]]
hidden = true
[[effects]]
name = "c"
type = "container"
empty = "low"
full = "high"
fill = 0.25
)",
             0);
  const Mesh& mesh = *run.soil(0).mesh;
  EXPECT_FLOAT_EQ(mesh.positions[0].y, 0.5);
  EXPECT_FLOAT_EQ(mesh.uvs[0].x, 1);
  EXPECT_NEAR(run.mass("c"), 800, 40);
}

TEST(Container, PoursFromItsLowSideAsItTilts) {
  const Scene scene =
      parse(kBox +
            "keyframes = [{ time = 0, rotate = [0, 0, 0] }, { time = 0.5, rotate = [0, 0, -45] }]\n"
            "[[effects]]\nname = 'c'\ntype = 'container'\nparent = 'box'\nfill = 1\ngrains.rate = 200");
  const Played run(scene, 2.5);
  EXPECT_NEAR(run.mass("c") / Played(scene, 0).mass("c"), 0.5, 1e-3);
  EXPECT_GT(bounds_of(Played(scene, 0.7).positions()).lower.x, 0.8);
}

const std::string kBelt =
    "[[effects]]\nname = 'belt'\ntype = 'conveyor'\npath = [[0, 0, 0], [2, 0, 0], [4, 0, 1]]\n"
    "width = 0.6\nheight = 0.2\nspeed = 1\ngrains.rate = 10\n";

TEST(Conveyor, CarriesItsFlowAtItsSpeed) {
  const std::string toml = kBelt + "flow = 100";
  Played early(toml, 1.5);
  EXPECT_NEAR(early.mass("belt"), 150, 1e-6);
  EXPECT_NEAR(bounds_of(early.soil(0).mesh->positions).upper.x, 1.5, 0.2);
  EXPECT_NEAR(volume_under(*early.soil(0).mesh), 150.0 / 1600, 0.2 * 150 / 1600);
  EXPECT_NEAR(Played(toml, 6).mass("belt"), 100 * (2 + std::sqrt(5)), 1);
}

TEST(Conveyor, HasNoGapOrSpikeAtItsEnds) {
  // As it fills, runs full, and runs out.
  Played run(kBelt + "flow = 128\nstop = 5", 0);
  float highest = 0;
  for (int step = 1; step < 60; ++step) {
    run.advance_to(0.15 * step);
    const Mesh& mesh = *run.soil(0).mesh;
    ASSERT_FALSE(mesh.triangles.empty()) << step;
    const auto welded = [&](uint32_t vertex) {
      return static_cast<uint32_t>(std::ranges::find(mesh.positions, mesh.positions[vertex]) -
                                   mesh.positions.begin());
    };
    std::map<std::pair<uint32_t, uint32_t>, int> uses;
    for (const auto& corners : mesh.triangles) {
      for (int i = 0; i < 3; ++i)
        ++uses[std::minmax({welded(corners.at(i)), welded(corners.at((i + 1) % 3))})];
    }
    for (const auto& [edge, count] : uses) {
      const Vec3f a = mesh.positions[edge.first], b = mesh.positions[edge.second];
      ASSERT_LT(length(a - b), 0.2) << "a spike, at step " << step;
      ASSERT_TRUE(count == 2 || max(abs(a.y), abs(b.y)) < 1e-3) << "an edge off the belt, at step " << step;
    }
    for (const Vec3f& normal : mesh.normals) ASSERT_GT(normal.y, 0) << step;
    const Bounds box = bounds_of(mesh.positions);
    highest = max(highest, box.upper.y);
  }
  EXPECT_NEAR(highest, 0.2, 0.2 * 0.16) << "the height, and its lumps";
}

}  // namespace
}  // namespace lambent::testing
