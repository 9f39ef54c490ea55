#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/memo.h"
#include "math/vector.h"

namespace lambent::compiler {

// A rough interface, as far as its albedo depends on it.
struct Interface {
  enum class Kind {
    kMirror,        // Facets that reflect everything.
    kGlass,         // Seen from both sides.
    kCoat,          // Seen from outside; what single scattering loses is lost.
    kLosslessCoat,  // Seen from outside; all that is not reflected goes through.
    kLayer,         // Seen from outside; `transmitted` is what facets that reflected everything would add.
    kGlassLayer,    // As kLayer from the side of lower index, and as kGlass from the other.
  };
  Kind kind;
  bool beckmann;
  bool anisotropic;
  std::optional<std::pair<float, float>> alphas;  // Along u and v; none if they are textured.
  float ior;

  friend auto operator<=>(const Interface&, const Interface&) = default;
};

// Computes the tables of kernel/lobes/albedo.h by sampling the kernel's own microfacets.
class AlbedoTables {
 public:
  explicit AlbedoTables(std::vector<Vec4f>& entries, Memo* memo = nullptr) : entries_(entries), memo_(memo) {}

  // The index of the table's first entry.
  uint32_t table(const Interface& interface);

  // The first of kIorPoints tables in a row, whatever the index of `interface`.
  uint32_t tables_by_ior(Interface interface);

  // The share of diffuse light from below that a coat sends back down. Its alphas may be 0.
  float inner_reflectance(const Interface& coat);

  // The first row of the same table for append_diffusion_profile.
  uint32_t diffusion_profile(const Color& color, const Color& free_paths, float anisotropy, float ior);

 private:
  void append_table(const Interface& interface);
  void integrate_table(const Interface& interface);

  std::vector<Vec4f>& entries_;
  Memo* memo_;
  std::map<Interface, uint32_t> tables_;
};

}  // namespace lambent::compiler
