// Reserves slots in a slab and gives them back, and keeps the sets up to date. The protocol of the
// state word is in format/slab_state.hpp. To "list" a slab is to insert it into a set.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/detail/device/access.hpp>
#include <larder/heap/detail/device/slab_sets.hpp>
#include <larder/heap/detail/device/slot_request.hpp>
#include <larder/heap/detail/format/slab_state.hpp>
#include <larder/platform/loop_hints.hpp>

namespace larder::detail {

/// The right to `granted` slots. It keeps the slab's size from changing, and the slab's bitmap has
/// that many bits clear beyond what all other reservations need.
struct reservation {
  slab_state before; ///< If no slot was ever freed, its count is the first free slot's index.
  u32 slab = none;
  u32 added = 0; ///< What was added to the count. Any more than `granted` must be taken back.
  u32 granted = 0;
};

/// How many of `wanted` slots an add to the count was granted, if it found the state `before`. A
/// stale hint may lead to a slab that now has another size or holds pages; that grants none.
LARDER_FN constexpr u32 granted_by(slab_state before, slot_format format, u32 wanted) {
  return before.offers(format.size) ? smaller(before.room(format.capacity), wanted) : 0;
}

/// The outcome of an add that found the state `before`, in a slab that a hint or a set named. Those
/// may be stale, from a larger launch, so it declines a scarce slab that has emptied. Most of those
/// have no size anyway, but one keeps it if a guest or the taking back of an add emptied it.
LARDER_DETAIL_INLINE reservation hinted_grant(heap_geometry const& heap, u32 slab,
                                              slab_state before, slot_format format, u32 wanted) {
  bool const declines = before.count() == 0 && is_scarce(heap, slab);
  return {before, slab, wanted, declines ? 0 : granted_by(before, format, wanted)};
}

/// Whether an add that found the state `before` neither opened the slab nor filled it.
LARDER_FN constexpr bool keeps_its_sets(slab_state before, u32 added, u32 capacity) {
  return before.count() != 0 && before.count() + added < capacity;
}

/// Whether an add was granted whole and left the slab in the same sets, so that it needs no settle.
LARDER_FN constexpr bool is_plain(reservation const& got, u32 capacity) {
  return got.added == 0 ||
         (got.granted == got.added && keeps_its_sets(got.before, got.added, capacity));
}

/// Whether a count that fell by `freed` to `left` has just reached a limit or passed it.
LARDER_FN constexpr bool has_fallen_to(u32 limit, u32 left, u32 freed) {
  return limit - left < freed;
}

/// Whether freeing `freed` slots, which left the state `now`, brings a slab into another set.
LARDER_FN constexpr bool crosses_a_limit(u32 capacity, slab_state now, u32 freed) {
  u32 const left = now.count();
  return left == 0 || now.has(slab_state::surveyed) || has_fallen_to(capacity - 1, left, freed) ||
         has_fallen_to(roomy_count(capacity), left, freed);
}

template <heap_access Heap> class slabs {
public:
  LARDER_FN explicit slabs(Heap const& heap) : heap_(heap), sets_(heap) {}

  [[nodiscard]] LARDER_DETAIL_INLINE auto state(u32 slab) const {
    return heap_.at(heap_.state(slab));
  }

  /// Reserves up to `wanted` slots. Unless the result is_plain, the caller must call settle.
  [[nodiscard]] LARDER_DETAIL_INLINE reservation add(u32 slab, slot_format format,
                                                     u32 wanted) const {
    slab_state const before{state(slab).fetch_add(wanted)};
    return {before, slab, wanted, granted_by(before, format, wanted)};
  }

  /// As add, but it also takes an empty slab of any other size, and gives it the size of `format`.
  [[nodiscard]] LARDER_DETAIL_SERIAL reservation open_or_add(u32 slab, slot_format format,
                                                             u32 wanted) const {
    slab_state const sized = slab_state::of_slots(format.size);
    slab_state seen = sized; // A guess, which saves a load.
    // The new state keeps the flag `surveyed`, which settle clears, and the count, which other
    // threads have added and have yet to take back.
    u64 const kept = slab_state::surveyed | (slab_state::one_pin - 1);
    bool taken = false;
    unrolled_while<2>([&](u32 /*turn*/) {
      u64 const expected = seen.word;
      seen = {state(slab).compare_exchange(expected, sized.word + (expected & kept) + wanted)};
      taken = seen.word == expected;
      return !taken && seen.is_empty();
    });
    if (taken) {
      forget_last_use(slab, seen, format.size);
      slab_state const before{sized.word + (seen.word & kept)};
      return {before, slab, wanted, granted_by(before, format, wanted)};
    }
    return granted_by(seen, format, wanted) != 0 ? add(slab, format, wanted)
                                                 : reservation{seen, slab};
  }

  /// Completes an add: updates the sets, and takes back what was not granted. The caller must keep
  /// one of the granted slots until this returns, so that the slab cannot empty meanwhile.
  LARDER_DETAIL_SERIAL void settle(reservation const& got) const {
    u32 const size = larger(got.before.size(), 1U);
    slot_format const format{size, heap_.classes().capacity_of(size)};
    u32 const size_class = heap_.class_set(format);
    bool const opens = got.granted != 0 && got.before.count() == 0;
    bool const fills = got.granted != 0 && got.before.count() + got.granted == format.capacity;
    u32 set = opens && !fills ? size_class : none;
    slab_state now = opens ? got.before : slab_state{};
    u64 empty_leaf = 0; // Used last, so that the insert does not wait for the erase's result.
    if (opens) {
      empty_leaf = sets_.erase_empty(got.slab / 64, bit_of(got.slab));
    } else if (fills) {
      sets_.erase(size_class, got.slab);
      if (got.before.has_freed()) {
        sets_.erase(heap_.roomy_set(size_class), got.slab);
      }
      Heap::release(); // Before the recheck below: another thread may have freed a slot since.
    }
    // While the count was too high, a free may have missed that the slab had gained room or
    // emptied. So whoever takes back an excess lists the slab again.
    u32 const excess = got.added - got.granted;
    bool gets_roomy = false;
    if (excess != 0 || (fills && !opens)) {
      now = {state(got.slab).fetch_add(u64{0} - excess) - excess};
      set = heap_.set_of(now);
      gets_roomy =
          set == size_class && has_fallen_to(roomy_count(format.capacity), now.count(), excess);
    }
    drop_survey(got.slab, now);
    if (set != none) {
      sets_.insert_unrolled(set, got.slab);
    }
    if (gets_roomy) {
      sets_.insert(heap_.roomy_set(size_class), got.slab);
    }
    sets_.finish_erasing(got.slab / 64, bit_of(got.slab), empty_leaf);
  }

  /// Gives back slots whose bits the caller has cleared, after a release fence. Returns the state
  /// that is left. If that crosses_a_limit, announce must follow.
  [[nodiscard]] LARDER_DETAIL_INLINE slab_state release(u32 slab, u32 freed) const {
    slab_state const now{state(slab).fetch_add(slab_state::one_free - freed) - freed};
    if (now.word >= slab_state::frees_mask && now.count() != 0) {
      state(slab).fetch_or(slab_state::one_free);
    }
    return now;
  }

  /// Call after an update that gave a slab more room, and left the state `now`. The slab's longest
  /// gap may have grown, so this puts it back in the unsurveyed set; see lodge.hpp.
  LARDER_DETAIL_INLINE void drop_survey(u32 slab, slab_state now) const {
    if (now.has(slab_state::surveyed)) {
      state(slab).fetch_and(~slab_state::surveyed);
      sets_.insert(heap_geometry::unsurveyed_set, slab);
    }
  }

  /// As drop_survey, after a change that did not update the state.
  LARDER_DETAIL_INLINE void note_more_room(u32 slab) const {
    Heap::release();
    drop_survey(slab, {state(slab).read_by_update()});
  }

  /// Enters a slab in the sets that a release has brought it into. A slab that empties is not
  /// erased from its class's set until something else takes it.
  LARDER_DETAIL_SERIAL void announce(u32 slab, slot_format format, slab_state now,
                                     u32 freed) const {
    drop_survey(slab, now);
    u32 const left = now.count();
    bool const empties = left == 0;
    bool const gains_room = has_fallen_to(format.capacity - 1, left, freed);
    bool const gets_roomy = has_fallen_to(roomy_count(format.capacity), left, freed);
    u32 const size_class = heap_.class_set(format);
    if (empties) {
      sets_.erase(heap_.roomy_set(size_class), slab);
      clear_bits(state(slab), slab_state::frees_mask);
      // Clears a scarce slab's size, so that it refuses stale hints. Those would scatter a later,
      // smaller launch over the slabs of this one.
      if (is_scarce(heap_, slab)) {
        u64 const sized = slab_state::of_slots(format.size).word;
        state(slab).compare_exchange(sized, 0);
        // The OR in another thread's release may have come after `frees` was cleared.
        state(slab).compare_exchange(sized + slab_state::one_free, 0);
      }
    }
    // Reads the state again: if all the slab's blocks are being freed, it has often emptied by now.
    bool const is_roomy = !empties && gets_roomy && state_of(heap_, slab).count() != 0;
    // With loops in these two, `nodes` takes a third longer.
    if (empties || gains_room) {
      sets_.insert_unrolled(empties ? heap_geometry::empty_set : size_class, slab);
    }
    if (is_roomy) {
      sets_.insert_unrolled(heap_.roomy_set(size_class), slab);
    }
  }

  /// A smaller and slower form of release and announce, for rare paths. It lowers the count by
  /// `amount`, and lists the slab whether or not its set has changed.
  LARDER_DETAIL_SERIAL void lower_count(u32 slab, u32 amount) const {
    slab_state const now{state(slab).fetch_add(u64{0} - amount) - amount};
    drop_survey(slab, now);
    list(slab, now);
  }

  /// Erases a slab's stale bit from `set`, then rechecks the state and lists the slab where it
  /// belongs.
  LARDER_DETAIL_SERIAL void relist(u32 set, u32 slab) const {
    sets_.erase(set, slab);
    Heap::release();
    list(slab, {state(slab).read_by_update()});
  }

  /// After an update that left the state `now`: enters the slab in its set.
  LARDER_DETAIL_SERIAL void list(u32 slab, slab_state now) const {
    if (u32 const set = heap_.set_of(now); set != none) {
      sets_.insert(set, slab);
    }
  }

private:
  /// Removes a newly opened slab from the index of its last use: the bitmap of paged slabs, or its
  /// old class's set. No recheck is needed, since the caller's reservation keeps the slab from
  /// going back to that use.
  LARDER_DETAIL_INLINE void forget_last_use(u32 slab, slab_state last, u32 new_size) const {
    if (last.has(slab_state::paged)) {
      Heap::acquire();
      clear_bits(heap_.at(heap_.paged_slabs() + (slab / 64)), bit_of(slab));
      Heap::release();
    } else if (last.size() != 0 && last.size() != new_size) {
      sets_.erase(heap_.class_set(heap_.classes().fitting(last.size())), slab);
    }
  }

  Heap const& heap_;
  slab_sets<Heap> sets_;
};

} // namespace larder::detail
