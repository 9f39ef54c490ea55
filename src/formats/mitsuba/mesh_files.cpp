#include "formats/mitsuba/mesh_files.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "formats/mitsuba/primitives.h"
#include "formats/mitsuba/serialized.h"
#include "formats/obj/obj.h"
#include "formats/ply/ply.h"

namespace lambent::mitsuba {

void MeshFiles::request(const Plugin& shape, const std::filesystem::path& file, uint32_t object) {
  const int shape_index = shape.type == "serialized" ? shape.integer("shape_index", 0, 0) : 0;
  // Our v is the reverse of Mitsuba's, so a file that Mitsuba flips is right as it is.
  const bool reverse_v = !shape.flag("flip_tex_coords", shape.type == "obj");
  const Source source{file, shape.type, static_cast<uint32_t>(shape_index), reverse_v};
  const auto [entry, is_new] = job_indices_.try_emplace(source, jobs_.size());
  if (is_new) jobs_.push_back({source, shape.where("filename")});
  Job& job = jobs_[entry->second];
  // Mitsuba 0.x rewinds the triangles of a mirrored mesh of this type alone (src/shapes/serialized.cpp).
  job.users.push_back({object, shape.legacy && shape.type == "serialized"});
  job.smooth = job.smooth || !context_.scene.objects[object].flat;
}

void MeshFiles::run(Job& job) {
  const Source& source = job.source;
  try {
    job.mesh =
        std::make_shared<Mesh>(source.format == "obj"   ? read_obj_mesh(source.file, job.warnings)
                               : source.format == "ply" ? read_ply_mesh(source.file, job.warnings)
                                                        : read_serialized(source.file, source.shape_index));
  } catch (const Error& error) {
    job.failure = error.what();
    return;
  }
  if (source.reverse_v) reverse_v(*job.mesh);
  job.has_own_normals = !job.mesh->normals.empty();
  if (!job.smooth) {
    job.mesh->normals = std::vector<Vec3f>();
  } else if (!job.has_own_normals) {
    compute_smooth_normals(*job.mesh);
  }
}

void MeshFiles::load() {
  // The largest start first, so that no thread is left with one at the end.
  std::vector<std::pair<uintmax_t, Job*>> by_size(jobs_.size());
  tbb::parallel_for(size_t{0}, jobs_.size(), [&](size_t i) {
    std::error_code left_to_the_reader;
    by_size[i] = {file_size(jobs_[i].source.file, left_to_the_reader), &jobs_[i]};
  });
  std::ranges::sort(by_size, std::greater());
  std::atomic<size_t> next = 0;
  tbb::parallel_for(
      size_t{0}, jobs_.size(), [&](size_t) { run(*by_size[next++].second); }, tbb::simple_partitioner());
  for (const Job& job : jobs_) {
    if (!job.mesh) throw Error(job.cited_at, "{}", job.failure);
    for (const std::string& message : job.warnings.messages()) context_.warnings.add({}, "{}", message);
    context_.scene.sources.push_back(job.source.file);
    for (const auto& [index, keeps_outside] : job.users) {
      Object& object = context_.scene.objects[index];
      object.mesh = job.mesh;
      // Mitsuba derives normals from the winding after the transform, so a mirror turns them over.
      const bool from_winding = object.flat || !job.has_own_normals;
      if (from_winding && !keeps_outside && object.transform.determinant() < 0)
        object.flip_normals = !object.flip_normals;
    }
  }
}

}  // namespace lambent::mitsuba
