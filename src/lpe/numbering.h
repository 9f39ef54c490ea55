#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace lambent::lpe {

// Numbers distinct keys from 0, in the order in which they first come.
template <class Key>
class Numbering {
 public:
  uint32_t number(const Key& key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, static_cast<uint32_t>(keys_.size()));
    if (is_new) keys_.push_back(&entry->first);
    return entry->second;
  }
  const Key& operator[](size_t number) const { return *keys_[number]; }
  size_t size() const { return keys_.size(); }

 private:
  std::map<Key, uint32_t> numbers_;
  std::vector<const Key*> keys_;
};

}  // namespace lambent::lpe
