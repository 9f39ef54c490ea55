#pragma once

// Ray queries for many packets at once, whose rays go every way. Where there is no broad tree, each packet
// goes to rays/query.h.

#include <variant>

#include "rays/broad_walk.h"
#include "rays/query.h"

namespace lambent::rays {

// query_of(item) gives an item's Query, and done(item, result...) is called in order for those with any rays.
template <class F>
class Stream {
 public:
  template <class Item, class QueryOf, class Done>
  void closest_hits(const HierarchyView& hierarchy, std::span<Item> items, QueryOf&& query_of, Done&& done) {
    each<true>(hierarchy, items, query_of, [&](Item& item, const Query<F>& query, uint32_t packet) {
      done(item, nearest(hierarchy, query, packet));
    });
  }

  // Objects with a bit of `blockers` stop a ray, and the others that it sees are sheer. Calls done(item,
  // clear, doubtful) with the rays that meet nothing, and those that may meet nothing but sheer objects.
  template <class Item, class QueryOf, class Done>
  void any_hits(const HierarchyView& hierarchy, std::span<Item> items, uint32_t blockers, QueryOf&& query_of,
                Done&& done) {
    uint32_t sheer_classes = 0;
    for (uint32_t i = 0; i < hierarchy.broad.class_count; ++i)
      sheer_classes |= (hierarchy.broad.classes[i].visibility & blockers) == 0 ? 1u << i : 0;
    each<false>(hierarchy, items, query_of, [&](Item& item, const Query<F>& query, uint32_t packet) {
      const Mask<F> sees_sheer = query.visibility != blockers;
      if constexpr (kIsBroad) {
        if (packet != kNone) {
          const Uint<F> met = walk_.classes_met(packet);
          Mask<F> clear = query.active && met == kNone;
          Mask<F> doubtful = query.active && !clear && ((Uint<F>(sheer_classes) >> (met & 31u)) & 1u) != 0u;
          if (hierarchy.list.quadric_count > 0) {
            const Mask<F> round = search<false>(hierarchy.list, query.ray, query.visibility).object != kNone;
            doubtful = doubtful || (clear && round && sees_sheer);
            clear = clear && !round;
          }
          return done(item, clear, doubtful);
        }
      }
      const Mask<F> open = unblocked(hierarchy, query.ray, blockers, query.active);
      done(item, open && !sees_sheer, open && sees_sheer);
    });
  }

 private:
  static constexpr bool kIsBroad = Lanes<F>::kWidth == kBreadth;

  // Calls finish(item, query, packet), whose `packet` is kNone unless the rays have walked the broad tree.
  template <bool Nearest, class Item, class QueryOf, class Finish>
  void each(const HierarchyView& hierarchy, std::span<Item> items, QueryOf& query_of, Finish&& finish) {
    while (!items.empty()) {
      size_t count = items.size();
      bool walked = false;
      if constexpr (kIsBroad) {
        if (hierarchy.broad.nodes != nullptr) {
          count = std::min<size_t>(count, BroadWalk<F>::kPackets);
          for (uint32_t i = 0; i < count; ++i) walk_.add(hierarchy.broad, query_of(items[i]), i);
          walked = walk_.template run<Nearest>(hierarchy.broad);
        }
      }
      for (uint32_t i = 0; i < count; ++i) {
        const Query<F> query = query_of(items[i]);
        if (any(query.active)) finish(items[i], query, walked ? i : kNone);
      }
      items = items.subspan(count);
    }
  }

  Hit<F> nearest(const HierarchyView& hierarchy, const Query<F>& query, uint32_t packet) const {
    if constexpr (kIsBroad) {
      if (packet != kNone)
        return with_quadrics(hierarchy.list, query.ray, query.visibility,
                             walk_.hits(hierarchy.broad, query, packet));
    }
    return closest_hit(hierarchy, query.ray, query.visibility, query.active);
  }

  std::conditional_t<kIsBroad, BroadWalk<F>, std::monostate> walk_;
};

}  // namespace lambent::rays
