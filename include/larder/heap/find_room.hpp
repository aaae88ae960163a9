// Which slab serves a request: the hinted one, or else, in this order,
//
//   1. a roomy slab of the class, so that freed memory is used again before new;
//   2. an empty slab, low in the heap, which keeps the top clear for runs;
//   3. any slab with room, of the class or failing that of a larger one.
//
// Those who share a hint miss at the same moment. They agree on one new slab by compare-and-swap on
// the hint, and any of them may then format it, so nobody waits for the winner.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/hint.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/platform.hpp>
#include <larder/heap/request.hpp>
#include <larder/heap/slab_sets.hpp>
#include <larder/heap/slabs.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/loop_hints.hpp>

#include <cstdint>

namespace larder::detail {

template <platform Platform> class room_finder {
public:
  LARDER_DETAIL_INLINE room_finder(heap_layout const& heap, slot_request const& request)
      : heap_(heap), request_(request), sets_(heap), slabs_(heap), choice_(heap, request),
        seen_(choice_.load()) {}

  /// Grants at least one slot, unless the sets list nothing that fits.
  /// `last` is what this group had of the slab that it tried before, if any.
  [[nodiscard]] LARDER_DETAIL_INLINE reservation reserve(reservation const& last) {
    stage reached = seen_.slab() == last.slab ? stage::settled : stage::untried;
    slab_state before = last.before;
    if (reached == stage::untried && seen_.is_open()) {
      before = slabs_.add(seen_.open_slab(), request_.wanted);
      if (is_plain(before, heap_.classes.room_in(before, request_.size_class), request_.wanted)) {
        return {before, seen_.open_slab(), request_.wanted};
      }
      reached = stage::added;
    }
    return persist(reached, before);
  }

private:
  struct candidate {
    u32 slab;
    u32 set; ///< Where this group found it, or one of the two below.
  };
  static constexpr u32 from_hint = none;
  static constexpr u32 from_sharer = none - 1; ///< Its proposal beat this group's own.

  /// How far the request has got with a slab.
  enum class stage : std::uint8_t { untried, added, settled };

  /// Starts with the hinted slab. Unless that is untried, `before` is the state that was met there.
  [[nodiscard]] LARDER_DETAIL_INLINE reservation persist(stage reached, slab_state before) {
    candidate next{seen_.slab(), from_hint};
    LARDER_DETAIL_NO_UNROLL
    for (;; ++attempts_, reached = stage::untried) {
      if (next.slab != none) {
        u32 const size_class = is_last_resort(next) ? next.set : request_.size_class;
        if (u32 const got = finish(next.slab, size_class, reached, before); got != 0) {
          make_known(next);
          return {before, next.slab, got};
        }
        mend(next);
        bool const followed = next.set == from_sharer;
        bool const overrun = followed || (attempts_ == 0 && choice_.is_crowded(before));
        if (overrun && heap_.classes.of(before) == size_class && spread_out(followed)) {
          next = {seen_.slab(), from_hint};
          continue;
        }
      }
      before = {}; // Frees its registers for the search.
      next = search();
      if (next.slab == none) {
        forget_hint();
        return {};
      }
      next = agree_on(next);
    }
  }

  /// Takes a request through its remaining stages, and returns the slots that are granted.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 finish(u32 slab, u32 size_class, stage reached,
                                                slab_state& before) const {
    if (reached == stage::settled ||
        (reached == stage::untried &&
         !slabs_.open_or_add(slab, size_class, request_.wanted, before))) {
      return 0;
    }
    slabs_.settle(slab, size_class, request_.wanted, before);
    return smaller(heap_.classes.room_in(before, size_class), request_.wanted);
  }

  [[nodiscard]] LARDER_DETAIL_INLINE bool is_last_resort(candidate found) const {
    return found.set < heap_.classes.count;
  }

  [[nodiscard]] LARDER_DETAIL_SERIAL candidate search() const {
    prospects const found = sets_.survey(request_.size_class);
    if (!found.any) {
      return {none, none};
    }
    bool worth_picking = found.roomy;
    u32 const random = hash(Platform::thread() + (attempts_ * golden_step) + seen_.word);
    // If a crowd all pruned the same stale bit, they would queue up behind each other.
    u32 const prunes = choice_.rivals() == 0 ? 2 : u32{random % 8 == 0};
    LARDER_DETAIL_NO_UNROLL
    for (u32 set = heap_.roomy_set(request_.size_class); set != none;
         set = sets_.class_with_room(request_.size_class, request_.alignment)) {
      if (u32 const slab = worth_picking ? sets_.pick(set, random, prunes) : none; slab != none) {
        return {slab, set};
      }
      worth_picking = true;
      if (u32 const slab = sets_.pick_empty(random, empty_window()); slab != none) {
        return {slab, heap_.empty_set()};
      }
    }
    return {none, none};
  }

  /// Wide enough that rivals seldom pick the same empty slab, and wider after each time they do,
  /// but never so wide that small blocks end up all over the heap. In a mixed call the other
  /// classes are rivals too.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 empty_window() const {
    u32 const rivals = choice_.rivals();
    u32 const first =
        afresh(request_.among) == company::mixed ? 32 * (rivals + 1) : (4 * rivals) + 1;
    return smaller(first << smaller(2U * attempts_, 12U), (2 * rivals) + 1 + (heap_.slabs / 8));
  }

  /// Proposes `own` to those who share the hint. Returns it, or what one of them proposed first.
  LARDER_DETAIL_SERIAL candidate agree_on(candidate own) {
    bool const larger_class = is_last_resort(own) && own.set != request_.size_class;
    if (!larger_class && overloads_ < (is_last_resort(own) ? 1U : 4U)) {
      hint const expected = seen_;
      seen_ = choice_.replace(expected, hint::proposed(own.slab));
      if (seen_.word != expected.word) {
        return {seen_.slab(), seen_.slab() != expected.slab() ? from_sharer : from_hint};
      }
      seen_ = hint::proposed(own.slab);
    }
    if (own.set > heap_.empty_set()) {
      sets_.erase(own.set, own.slab); // Roomy sets are only advice, and need no second look.
    }
    return own;
  }

  /// The hint has too many sharers; by far, if the slab that this group `followed` them to was full
  /// already. Returns whether there was another hint. Groups that have none soon stop agreeing.
  LARDER_DETAIL_SERIAL bool spread_out(bool followed) {
    if (!choice_.widen(followed)) {
      if (followed) {
        ++overloads_;
      }
      return false;
    }
    seen_ = choice_.load();
    return true;
  }

  /// Lets others find the room that is left in a slab which this group chose.
  LARDER_DETAIL_INLINE void make_known(candidate used) const {
    if (used.set >= from_sharer) {
      return;
    }
    if (seen_.slab() == used.slab) {
      choice_.replace(seen_, hint::open(used.slab));
    } else if (!is_last_resort(used)) {
      slabs_.advertise(used.slab);
    }
  }

  /// After a set misled. An empty slab lost to a rival is about to be erased, unless it is held up.
  LARDER_DETAIL_INLINE void mend(candidate lost) const {
    if (is_last_resort(lost) || (lost.set == heap_.empty_set() && attempts_ > 2)) {
      slabs_.relist(lost.set, lost.slab);
    }
  }

  /// Spares the next request that is bound to fail two atomics.
  LARDER_DETAIL_INLINE void forget_hint() const {
    if (seen_.word != 0) {
      choice_.replace(seen_, hint{});
    }
  }

  heap_layout const& heap_;
  slot_request request_;
  slab_sets<Platform> sets_;
  slabs<Platform> slabs_;
  hint_choice<Platform> choice_;
  hint seen_;
  u32 attempts_ : 29 = 0; // These two share a register.
  u32 overloads_ : 3 = 0;
};

} // namespace larder::detail
