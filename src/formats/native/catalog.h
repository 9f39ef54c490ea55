#pragma once

#include <unordered_map>

#include "formats/native/document.h"
#include "scene/keys/lights.h"
#include "scene/keys/materials.h"
#include "scene/names.h"

namespace lambent::native {

// In rising order. A name that a part really has is never a wildcard, so that every name can be addressed.
template <class Part>
std::vector<uint32_t> parts_matching(const std::vector<Part>& parts, const std::string& pattern,
                                     const Location& where, const char* noun = kSection<Part>.noun) {
  std::vector<uint32_t> found = parts_called(parts, pattern);
  if (!found.empty()) return found;
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (matches_wildcard(pattern, parts[i].name)) found.push_back(i);
  }
  if (!found.empty()) return found;
  std::string bare = pattern;
  std::erase(bare, '*');
  throw Error(where, "no {} matches '{}'{}", noun, pattern, hint_for_name(bare, names_of(parts)));
}

// What a name in one file refers to: a table of that file, or else a part that the scene already had.
template <class Part>
class Catalog {
 public:
  explicit Catalog(const std::vector<Part>& parts) : parts_(parts) {}

  // Takes in the names of the parts from index `first` on.
  void learn(size_t first) {
    for (size_t i = first; i < parts_.size(); ++i) {
      const auto [entry, is_new] = inherited_.try_emplace(parts_[i].name, i);
      if (!is_new) entry->second = kNone;
    }
  }
  bool declare(const std::string& key, uint32_t index) { return own_.try_emplace(key, index).second; }
  bool inherits(const std::string& name) const { return inherited_.contains(name); }
  bool knows(const std::string& name) const { return own_.contains(name) || inherits(name); }

  uint32_t find(const Value& reference) const {
    const std::string& name = reference.as_text();
    const char* noun = kSection<Part>.noun;
    if (const auto own = own_.find(name); own != own_.end()) return own->second;
    const auto found = inherited_.find(name);
    if (found == inherited_.end()) {
      throw Error(reference.location(), "there is no {} '{}'{}", noun, name,
                  hint_for_name(name, names_of(parts_)));
    }
    if (found->second == kNone) {
      throw Error(reference.location(), "more than one {} is called '{}'; rename one", noun, name);
    }
    return found->second;
  }

  // The same, or all that a shared name or a wildcard stands for.
  std::vector<uint32_t> find_all(const Value& reference) const {
    if (const auto own = own_.find(reference.as_text()); own != own_.end()) return {own->second};
    return parts_matching(parts_, reference.text, reference.location());
  }

 private:
  const std::vector<Part>& parts_;
  std::unordered_map<std::string, uint32_t> own_;
  std::unordered_map<std::string, uint32_t> inherited_;  // kNone where several parts share the name.
};

}  // namespace lambent::native
