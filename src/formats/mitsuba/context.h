#pragma once

#include <unordered_map>
#include <unordered_set>

#include "formats/mitsuba/document.h"
#include "scene/scene.h"

namespace lambent::mitsuba {

// Mitsuba's cameras and lights look along +Z with +X to the left; this turns ours into theirs. It does
// the same for latitude-longitude maps, whose centre Mitsuba puts at +Z.
inline constexpr Transform kHalfTurn{{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 0}};

// Hands out the names of one kind of part, each once.
class Names {
 public:
  explicit Names(const Document& document) : document_(document) {}

  // The id if there is one and it is free. Else it or `stem`, with a number if that is needed to keep
  // clear of other names and of every id.
  std::string take(const std::string& id, const std::string& stem) {
    if (!id.empty() && taken_.insert(id).second) return id;
    const std::string& base = id.empty() ? stem : id;
    for (uint32_t& count = counts_[base];;) {
      std::string name = ++count == 1 ? base : fmt::format("{}_{}", base, count);
      if (!document_.has_id(name) && taken_.insert(name).second) return name;
    }
  }

 private:
  const Document& document_;
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, uint32_t> counts_;
};

// What the parts of the reader share.
struct Context {
  const Document& document;
  Scene& scene;
  Warnings& warnings;
  bool media = false;  // Whether the integrator is one that sees participating media.

  // Warns that a plug-in is not supported and what happens in its place.
  void substitute(const Plugin& plugin, std::string_view outcome) const {
    warnings.add(plugin.location, "{} is not supported; {}", plugin.title(), outcome);
    plugin.ignore_rest();
  }
};

// Appends `part` and returns its index.
template <class Part>
uint32_t append(std::vector<Part>& parts, Part part) {
  parts.push_back(std::move(part));
  return static_cast<uint32_t>(parts.size() - 1);
}

}  // namespace lambent::mitsuba
