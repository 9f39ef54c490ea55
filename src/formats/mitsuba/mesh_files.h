#pragma once

#include <map>

#include "formats/mitsuba/context.h"

namespace lambent::mitsuba {

// Gathers the meshes that shapes name, then reads them in parallel, each once.
class MeshFiles {
 public:
  explicit MeshFiles(Context& context) : context_(context) {}

  // `object` already has its transform and flags.
  void request(const Plugin& shape, const std::filesystem::path& file, uint32_t object);

  // Gives each object its mesh. Warnings, and the Error that is thrown, follow the order of the scene.
  void load();

 private:
  struct Source {
    std::filesystem::path file;
    std::string format;
    uint32_t shape_index;
    bool reverse_v;

    auto operator<=>(const Source&) const = default;
  };
  struct User {
    uint32_t object;
    bool keeps_outside;  // Under a mirror.
  };
  struct Job {
    Source source;
    Location cited_at;
    std::vector<User> users{};
    bool smooth = false;  // Whether any object shades it smoothly.

    std::shared_ptr<Mesh> mesh{};
    bool has_own_normals = false;
    Warnings warnings{};
    std::string failure{};
  };

  static void run(Job& job);

  Context& context_;
  std::vector<Job> jobs_;
  std::map<Source, size_t> job_indices_;
};

}  // namespace lambent::mitsuba
