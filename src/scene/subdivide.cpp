#include "scene/subdivide.h"

#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/topologyDescriptor.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "scene/polygons.h"

namespace lambent {
namespace {

namespace far = OpenSubdiv::Far;
namespace sdc = OpenSubdiv::Sdc;

// OpenSubdiv's limit is 65535, but some of its work at a vertex grows with the square.
constexpr int kMostValence = 10'000;

// A vector as OpenSubdiv weighs it.
struct Weighed {
  Vec3f value{0, 0, 0};

  // NOLINTBEGIN(readability-identifier-naming): OpenSubdiv's names.
  void Clear() { value = {0, 0, 0}; }
  void AddWithWeight(const Weighed& other, float weight) { value += other.value * weight; }
  // NOLINTEND(readability-identifier-naming)
};

// The mesh's polygons, joined up. Both kinds of corner are indices of its vertices, most of which go unused.
struct Cage {
  std::vector<int> sizes;
  std::vector<int> corners;        // The first vertex at each one's position,
  std::vector<int> value_corners;  // and the first that has its uv and attributes too.
  std::vector<int> crease_ends;
  std::vector<float> sharpnesses;
};

bool has_values(const Mesh& mesh) { return !mesh.uvs.empty() || !mesh.attributes.empty(); }

void add_faces(const Mesh& mesh, std::span<const uint32_t> points, Cage& cage) {
  const std::vector<uint32_t> values = first_alike(points, [&](uint32_t a, uint32_t b) {
    const auto agrees = [&](const Mesh::Attribute& attribute) {
      return attribute.values[a] == attribute.values[b];
    };
    return (mesh.uvs.empty() || (mesh.uvs[a].x == mesh.uvs[b].x && mesh.uvs[a].y == mesh.uvs[b].y)) &&
           std::ranges::all_of(mesh.attributes, agrees);
  });
  const Polygons polygons = polygons_of(mesh);
  std::vector<int> valences(points.size());
  const uint32_t* face = polygons.corners.data();
  for (const uint32_t size : polygons.sizes) {
    const size_t first = cage.corners.size();
    // Sides of no length, as at the pole of a globe, are left out.
    for (uint32_t k = 0; k < size; ++k) {
      const uint32_t point = points[face[k]];
      if (point == points[face[(k + 1) % size]]) continue;
      cage.corners.push_back(static_cast<int>(point));
      cage.value_corners.push_back(static_cast<int>(values[face[k]]));
      if (++valences[point] > kMostValence || size > kMostValence)
        throw Error("subdivision takes at most {} corners to a face, and as many faces at a vertex",
                    kMostValence);
    }
    face += size;
    if (cage.corners.size() - first >= 3) {
      cage.sizes.push_back(static_cast<int>(cage.corners.size() - first));
    } else {
      cage.corners.resize(first);
      cage.value_corners.resize(first);
    }
  }
}

void add_creases(const Mesh& mesh, std::span<const uint32_t> points, double crease_angle, Cage& cage) {
  if (mesh.creases.empty() && crease_angle >= 180) return;
  struct Edge {
    Vec3d normal;  // Of its first face.
    float sharpness;
  };
  std::unordered_map<uint64_t, Edge> edges;
  const int* face = cage.corners.data();
  for (const int size : cage.sizes) {
    const auto at = [&](int k) {
      return as<double>(mesh.positions[face[k]]) - as<double>(mesh.positions[face[0]]);
    };
    Vec3d area{0, 0, 0};
    for (int k = 2; k < size; ++k) area += cross(at(k - 1), at(k));
    for (int k = 0; k < size; ++k) {
      Edge& edge = edges.try_emplace(edge_key(face[k], face[(k + 1) % size]), Edge{area, 0}).first->second;
      if (degrees(std::atan2(length(cross(edge.normal, area)), dot(edge.normal, area))) > crease_angle + 1e-6)
        edge.sharpness = sdc::Crease::SHARPNESS_INFINITE;
    }
    face += size;
  }
  for (const auto& [from, to, sharpness] : mesh.creases) {
    const auto edge = edges.find(edge_key(points[from], points[to]));
    if (edge == edges.end())
      throw Error("there is a crease from vertex {} to {}, but no face has that edge", from, to);
    edge->second.sharpness = min(sharpness, sdc::Crease::SHARPNESS_INFINITE);
  }
  for (const auto& [key, edge] : edges) {
    if (edge.sharpness == 0) continue;
    cage.crease_ends.insert(cage.crease_ends.end(),
                            {static_cast<int>(key >> 32), static_cast<int>(key & kNone)});
    cage.sharpnesses.push_back(edge.sharpness);
  }
}

std::unique_ptr<far::TopologyRefiner> refined_topology(const Mesh& mesh, const Cage& cage, uint32_t levels) {
  const far::TopologyDescriptor::FVarChannel channel = [&] {
    far::TopologyDescriptor::FVarChannel made;
    made.numValues = static_cast<int>(mesh.positions.size());
    made.valueIndices = cage.value_corners.data();
    return made;
  }();
  far::TopologyDescriptor topology;
  topology.numVertices = static_cast<int>(mesh.positions.size());
  topology.numFaces = static_cast<int>(cage.sizes.size());
  topology.numVertsPerFace = cage.sizes.data();
  topology.vertIndicesPerFace = cage.corners.data();
  topology.numCreases = static_cast<int>(cage.sharpnesses.size());
  topology.creaseVertexIndexPairs = cage.crease_ends.data();
  topology.creaseWeights = cage.sharpnesses.data();
  topology.numFVarChannels = has_values(mesh) ? 1 : 0;
  topology.fvarChannels = &channel;
  sdc::Options rules;
  rules.SetVtxBoundaryInterpolation(sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER);
  rules.SetFVarLinearInterpolation(sdc::Options::FVAR_LINEAR_BOUNDARIES);
  using Factory = far::TopologyRefinerFactory<far::TopologyDescriptor>;
  std::unique_ptr<far::TopologyRefiner> refiner(
      Factory::Create(topology, Factory::Options(sdc::SCHEME_CATMARK, rules)));
  if (!refiner) throw Error("OpenSubdiv cannot join up the faces of the mesh");
  far::TopologyRefiner::UniformOptions options(static_cast<int>(levels));
  options.fullTopologyInLastLevel = true;
  refiner->RefineUniform(options);
  return refiner;
}

// On the limit surface: by vertex of the last level or, if they have `seams`, by face-varying value.
std::vector<Weighed> limit_of(const far::TopologyRefiner& refiner, std::span<const Vec3f> coarse,
                              bool seams) {
  const far::PrimvarRefiner weigher(refiner);
  std::vector<Weighed> values(coarse.size());
  std::ranges::transform(coarse, values.begin(), [](const Vec3f& value) { return Weighed{value}; });
  for (int level = 1; level <= refiner.GetMaxLevel(); ++level) {
    const far::TopologyLevel& finer = refiner.GetLevel(level);
    std::vector<Weighed> next(seams ? finer.GetNumFVarValues() : finer.GetNumVertices());
    if (seams) {
      weigher.InterpolateFaceVarying(level, values, next);
    } else {
      weigher.Interpolate(level, values, next);
    }
    values = std::move(next);
  }
  std::vector<Weighed> limit(values.size());
  if (seams) {
    weigher.LimitFaceVarying(values, limit);
  } else {
    weigher.Limit(values, limit);
  }
  return limit;
}

// For each face at a vertex, the first that it can be reached from without crossing a sharp edge.
void find_sectors(const far::TopologyLevel& level, int vertex, std::vector<int>& sectors) {
  const far::ConstIndexArray faces = level.GetVertexFaces(vertex);
  sectors.assign(faces.size(), 0);
  if (level.GetVertexRule(vertex) == sdc::Crease::RULE_SMOOTH) return;
  std::iota(sectors.begin(), sectors.end(), 0);
  for (const int edge : level.GetVertexEdges(vertex)) {
    const far::ConstIndexArray sides = level.GetEdgeFaces(edge);
    if (sides.size() != 2 || level.GetEdgeSharpness(edge) >= 1) continue;
    const int a = sectors[faces.FindIndex(sides[0])], b = sectors[faces.FindIndex(sides[1])];
    std::ranges::replace(sectors, std::max(a, b), std::min(a, b));
  }
}

// Makes a vertex for each sector and value at each point. Returns the value of each.
std::vector<int> add_quads(const far::TopologyLevel& level, std::span<const Weighed> points, Mesh& mesh) {
  std::vector<Vec3d> areas(level.GetNumFaces());
  tbb::parallel_for(0, level.GetNumFaces(), [&](int face) {
    const auto at = [&](int k) { return as<double>(points[level.GetFaceVertices(face)[k]].value); };
    areas[face] = cross(at(2) - at(0), at(3) - at(1));
  });
  std::vector<std::array<uint32_t, 4>> quads(areas.size());
  std::vector<int> values, sectors, made_sectors;
  std::vector<Vec3d> sums;
  for (int point = 0; point < level.GetNumVertices(); ++point) {
    const far::ConstIndexArray faces = level.GetVertexFaces(point);
    find_sectors(level, point, sectors);
    sums.assign(faces.size(), {0, 0, 0});
    for (int i = 0; i < faces.size(); ++i) sums[sectors[i]] += areas[faces[i]];
    const size_t first = values.size();
    made_sectors.clear();
    for (int i = 0; i < faces.size(); ++i) {
      const int corner = level.GetVertexFaceLocalIndices(point)[i];
      const int value = level.GetNumFVarChannels() > 0 ? level.GetFaceFVarValues(faces[i])[corner] : 0;
      size_t vertex = first;
      while (vertex < values.size() &&
             (values[vertex] != value || made_sectors[vertex - first] != sectors[i]))
        ++vertex;
      quads[faces[i]][corner] = static_cast<uint32_t>(vertex);
      if (vertex < values.size()) continue;
      values.push_back(value);
      made_sectors.push_back(sectors[i]);
      mesh.positions.push_back(points[point].value);
      const Vec3d& sum = sums[sectors[i]];
      mesh.normals.push_back(length(sum) > 0 ? as<float>(normalize(sum)) : Vec3f{0, 0, 0});
    }
  }
  mesh.triangles.reserve(2 * quads.size());
  for (const auto& [a, b, c, d] : quads) mesh.triangles.insert(mesh.triangles.end(), {{a, b, c}, {a, c, d}});
  return values;
}

void remove_holes(Mesh& mesh) {
  const auto marks = std::ranges::find(mesh.attributes, "subdivision_hole", &Mesh::Attribute::name);
  if (marks == mesh.attributes.end()) return;
  std::erase_if(mesh.triangles, [&](const auto& corners) { return marks->values[corners[0]].x > 0.5f; });
  mesh.attributes.erase(marks);
}

}  // namespace

Mesh subdivided(const Mesh& mesh, uint32_t levels, double crease_angle) {
  if (levels == 0) return mesh;
  const std::vector<uint32_t> points = first_at_each_position(mesh);
  Cage cage;
  add_faces(mesh, points, cage);
  const double triangles = static_cast<double>(cage.corners.size()) * std::pow(4.0, levels) / 2;
  if (triangles > kMostRefinedTriangles) {
    throw Error(
        "{} subdivisions would make {:.0f} million triangles, past the limit of {:.0f} million; use fewer",
        levels, triangles / 1e6, kMostRefinedTriangles / 1e6);
  }
  if (cage.sizes.empty()) return {};
  add_creases(mesh, points, crease_angle, cage);
  const std::unique_ptr<far::TopologyRefiner> refiner = refined_topology(mesh, cage, levels);

  std::vector<Vec3f> uvs(mesh.uvs.size());
  std::ranges::transform(mesh.uvs, uvs.begin(), [](const Vec2f& uv) { return Vec3f{uv.x, uv.y, 0}; });
  Mesh fine;
  std::vector<int> values;
  std::vector<std::vector<Weighed>> limits(mesh.attributes.size() + 1);  // Those of the uvs are last.
  tbb::parallel_invoke(
      [&] {
        values = add_quads(refiner->GetLevel(refiner->GetMaxLevel()),
                           limit_of(*refiner, mesh.positions, false), fine);
      },
      [&] {
        tbb::parallel_for(size_t{0}, mesh.attributes.size() + (uvs.empty() ? 0 : 1), [&](size_t i) {
          limits[i] = limit_of(*refiner, i < mesh.attributes.size() ? mesh.attributes[i].values : uvs, true);
        });
      });
  for (size_t i = 0; !uvs.empty() && i < values.size(); ++i)
    fine.uvs.push_back({limits.back()[values[i]].value.x, limits.back()[values[i]].value.y});
  for (size_t i = 0; i < mesh.attributes.size(); ++i) {
    Mesh::Attribute& attribute = fine.attributes.emplace_back(Mesh::Attribute{mesh.attributes[i].name, {}});
    for (const int value : values) attribute.values.push_back(limits[i][value].value);
  }
  remove_holes(fine);
  return fine;
}

}  // namespace lambent
