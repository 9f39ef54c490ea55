#include "base/memo.h"

#include <algorithm>

namespace lambent {

void Memo::follow(const Memo* earlier) {
  earlier_ = earlier;
  if (earlier != nullptr) last_serial_ = earlier->last_serial_;
}

const Memo::Entry* Memo::entry_of(const Key& key) const {
  const auto found = entries_.find(key.bytes_);
  const auto is_gone = [](const std::weak_ptr<const void>& anchor) { return anchor.expired(); };
  return found == entries_.end() || std::ranges::any_of(found->second.anchors, is_gone) ? nullptr
                                                                                        : &found->second;
}

std::shared_ptr<const void> Memo::find_any(const Key& key) {
  if (const Entry* own = entry_of(key)) return own->result;
  const Entry* old = earlier_ != nullptr ? earlier_->entry_of(key) : nullptr;
  if (old == nullptr) return nullptr;
  entries_[key.bytes_] = *old;
  return old->result;
}

}  // namespace lambent
