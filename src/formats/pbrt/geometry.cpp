#include "formats/pbrt/geometry.h"

#include <tbb/parallel_for.h>

#include "formats/pbrt/bake.h"
#include "formats/pbrt/meshes.h"
#include "formats/pbrt/refine.h"
#include "formats/ply/ply.h"

namespace lambent::pbrt {
namespace {

// So that a head of hair is many tasks.
constexpr size_t kMostSegmentsInBatch = 1 << 15;
// Of a tube at the coarsest.
constexpr double kTrianglesPerSegment = 24;

std::string stem_of(const std::filesystem::path& file) {
  return (lower_extension(file) == ".gz" ? file.stem() : file).stem().string();
}

}  // namespace

Geometry& Geometries::add(const Statement& shape) {
  geometries_.emplace_back().location = shape.location;
  return geometries_.back();
}

// In the space of a shape. Nothing for a shape that has no one place before one camera.
std::optional<Vec3f> Geometries::eye_for(const std::optional<Transform>& to_world) const {
  if (!to_world || context_.scene.cameras.empty()) return std::nullopt;
  constexpr double kFar = 1e9;
  const Camera& camera = context_.scene.cameras.front();
  const Vec3d eye = camera.transform.point({0, 0, camera.projection == Projection::kOrthographic ? kFar : 0});
  const Vec3f local = as<float>(inverse(*to_world).point(eye));
  return is_finite(local) ? std::optional(local) : std::nullopt;
}

Geometry& Geometries::add_curve(const Statement& shape, const std::optional<Transform>& to_world,
                                Geometry* batch) {
  if (batch == nullptr || batch->curves.empty() || batch->curves.size() >= kMostSegmentsInBatch) {
    batch = &add(shape);
    batch->build = [this, batch, eye = eye_for(to_world)](Warnings& /*warnings*/) {
      return curve_mesh(std::exchange(batch->curves, {}), eye, curve_segments_);
    };
  }
  const size_t before = batch->curves.size();
  read_curve(shape, batch->curves);
  batch->has_tubes |= !eye_for(to_world) && shape.text("type", "") != "ribbon";
  curve_segments_ += batch->curves.size() - before;
  context_.count_triangles(kTrianglesPerSegment * static_cast<double>(batch->curves.size() - before),
                           shape.location);
  return *batch;
}

Geometry& Geometries::add_file(const Statement& shape, const std::filesystem::path& file,
                               const Transform& to_world) {
  context_.scene.sources.push_back(file);
  if (!shape.has("displacement")) {
    Geometry*& shared = files_[file];
    if (shared == nullptr) {
      shared = &add(shape);
      shared->build = [file](Warnings& warnings) { return read_ply_mesh(file, warnings); };
    }
    return *shared;
  }
  const Pattern given = textures_.scalar(shape, "displacement", 0.f);
  for (const Source* source : given.sources()) {
    if (!source->texture.file.empty()) context_.scene.sources.push_back(source->texture.file);
  }
  const Pattern height = given.keeping([&](const Source& source) {
    if (source.mapping == TextureMapping{}) return true;
    context_.warnings.add(shape.location, "only textures of uv displace a mesh; '{}' is taken as constant",
                          source.texture.name);
    return false;
  });
  Geometry& geometry = add(shape);
  geometry.build = [file, height, to_world, longest = shape.positive("edgelength", 1)](Warnings& warnings) {
    Mesh mesh = read_ply_mesh(file, warnings);
    const PatternSampler sampler(height);
    displace(mesh, to_world, longest, [&](const Vec2f& uv) { return sampler.at(uv).y; });
    return mesh;
  };
  return geometry;
}

Geometry& Geometries::add_subdivision(const Statement& shape) {
  const int levels = shape.integer("levels", shape.integer("nlevels", 3, 0), 0);
  Mesh cage = read_triangle_mesh(shape, context_.warnings);
  context_.count_triangles(static_cast<double>(cage.triangles.size()) * std::pow(4.0, levels),
                           shape.location);
  shape.ignore({"scheme"});
  Geometry& geometry = add(shape);
  geometry.build = [cage = std::move(cage), levels](Warnings& /*warnings*/) {
    return loop_subdivided(cage, levels);
  };
  return geometry;
}

Geometry& Geometries::add_listed(const Statement& shape) {
  Geometry& geometry = add(shape);
  Mesh mesh;
  if (shape.type == "trianglemesh") {
    mesh = read_triangle_mesh(shape, context_.warnings);
  } else if (shape.type == "bilinearmesh") {
    Patches patches = read_bilinear_mesh(shape, context_);
    mesh = std::move(patches.mesh);
    geometry.patches = patches.count;
  } else if (shape.type == "heightfield") {
    mesh = read_height_field(shape);
  } else if (shape.type == "nurbs") {
    mesh = read_nurbs(shape, context_);
  } else {
    shape.fail_unknown_type({"trianglemesh", "plymesh", "sphere", "disk", "cylinder", "bilinearmesh", "curve",
                             "loopsubdiv", "cone", "paraboloid", "hyperboloid", "heightfield", "nurbs"});
  }
  geometry.mesh = std::make_shared<const Mesh>(std::move(mesh));
  return geometry;
}

Geometries::Placed Geometries::read(const Statement& shape, const Transform& to_world, bool is_instanced,
                                    Geometry* batch) {
  if (shape.type == "curve")
    return {&add_curve(shape, is_instanced ? std::nullopt : std::optional(to_world), batch), kIdentity,
            "curves"};
  if (shape.type == "loopsubdiv") return {&add_subdivision(shape), kIdentity, shape.type};
  if (shape.type == "plymesh") {
    const std::filesystem::path file = context_.file_of(shape, "filename");
    return {&add_file(shape, file, to_world), kIdentity, stem_of(file)};
  }
  const std::optional<PlacedQuadric> placed = read_quadric(shape);
  if (!placed) return {&add_listed(shape), kIdentity, shape.type};
  Geometry*& shared = quadrics_[placed->quadric];
  if (shared == nullptr) {
    shared = &add(shape);
    shared->quadric = placed->quadric;
    if (placed->quadric.exact_shape() == Shape::kMesh) {
      context_.count_triangles(placed->quadric.triangle_count(), shape.location);
      shared->build = [quadric = placed->quadric](Warnings& /*warnings*/) { return quadric.mesh(); };
    }
  }
  return {shared, placed->transform, shape.type};
}

void Geometries::build() {
  struct Job {
    Geometry* geometry;
    Warnings warnings{};
    std::string failure{};
  };
  std::vector<Job> jobs;
  for (Geometry& geometry : geometries_) {
    if (geometry.build) jobs.push_back({&geometry});
  }
  tbb::parallel_for(size_t{0}, jobs.size(), [&](size_t index) {
    Job& job = jobs[index];
    try {
      job.geometry->mesh = std::make_shared<const Mesh>(std::exchange(job.geometry->build, {})(job.warnings));
    } catch (const Error& error) {
      job.failure = error.what();
    }
  });
  for (const Job& job : jobs) {
    if (!job.geometry->mesh) throw Error(job.geometry->location, "{}", job.failure);
    for (const std::string& message : job.warnings.messages()) context_.warnings.add({}, "{}", message);
  }
}

const std::shared_ptr<const Mesh>& Geometries::mesh_of(Geometry& geometry) {
  if (!geometry.mesh) geometry.mesh = std::make_shared<const Mesh>(geometry.quadric->mesh());
  return geometry.mesh;
}

}  // namespace lambent::pbrt
