// Reserving slots in a slab and giving them back, with the sets kept in step.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/platform.hpp>
#include <larder/heap/slab_sets.hpp>
#include <larder/heap/slab_state.hpp>

namespace larder::detail {

/// The right to `granted` slots. It pins the slab's format, and its bitmap has that many bits clear
/// beyond what all other reservations need.
struct reservation {
  slab_state before; ///< Its count is the number of the first slot, if none was ever freed.
  u32 slab = none;
  u32 granted = 0;
};

/// For an add of `wanted` to the state `before`, which had `room` for the class: whether all of it
/// is granted and the slab stays in the same sets.
LARDER_FN constexpr bool is_plain(slab_state before, u32 room, u32 wanted) {
  return room > wanted && before.count() != 0;
}

template <platform Platform> class slabs {
public:
  LARDER_FN explicit slabs(heap_layout const& heap) : heap_(heap), sets_(heap) {}

  [[nodiscard]] LARDER_DETAIL_INLINE auto state(u32 slab) const {
    return Platform::at(heap_, heap_.states + heap_.state_index(slab));
  }

  /// Reserves as many of `wanted` slots as the state before had room for. Unless that is plain,
  /// settle() must follow.
  [[nodiscard]] LARDER_DETAIL_INLINE slab_state add(u32 slab, u32 wanted) const {
    return {state(slab).fetch_add(wanted)};
  }

  /// The same, but an empty slab of any format will do. Costs a second atomic if it is not empty.
  /// Returns false, with nothing added, if the slab belongs to another class or is full.
  [[nodiscard]] LARDER_DETAIL_INLINE bool open_or_add(u32 slab, u32 size_class, u32 wanted,
                                                      slab_state& before) const {
    slab_state const format = heap_.classes.format(size_class);
    before = format;
    if (take_if_empty(slab, format.word + wanted, before)) {
      before = {format.word + before.count()};
    } else if (heap_.set_of(before) == size_class) {
      before = add(slab, wanted);
    } else {
      return false;
    }
    return true;
  }

  /// After `wanted` was added to the state `before`: brings the sets up to date, and takes back
  /// what there was no room for.
  LARDER_DETAIL_SERIAL void settle(u32 slab, u32 size_class, u32 wanted, slab_state before) const {
    u32 const room = heap_.classes.room_in(before, size_class);
    bool const opens = room != 0 && before.count() == 0;
    bool const fills = room != 0 && room <= wanted;
    if (fills) {
      sets_.erase(size_class, slab);
    }
    if (opens) {
      // The reservation keeps the slab from being empty.
      sets_.erase_empty(slab / 64, u64{1} << (slab % 64), [&] {
        if (!fills) {
          sets_.insert(size_class, slab);
        }
      });
    } else if (fills) {
      if (before.has_freed()) {
        sets_.erase(heap_.roomy_set(size_class), slab);
      }
      Platform::release(); // Others hold slots here, and may have freed one since.
    }
    if (room < wanted || (fills && !opens)) {
      take_back(slab, wanted - room);
    }
  }

  /// Gives back slots whose bits the caller has cleared, after a release fence. A slab that empties
  /// keeps its format, and is not erased from its class's set, until another class takes it.
  LARDER_DETAIL_SERIAL void release(u32 slab, u32 freed) const {
    slab_state const before{state(slab).fetch_add(slab_state::one_free - freed)};
    u32 const left = before.count() - freed;
    // Each of these holds if the count has just fallen to that limit or past it.
    bool const empties = left == 0;
    bool const gains_room = before.capacity() - 1 - left < freed;
    bool const gets_roomy = before.roomy_count() - left < freed;
    if (!empties && !gains_room && !gets_roomy) {
      return;
    }
    if (empties) {
      sets_.erase(heap_.roomy_set(heap_.classes.of(before)), slab);
      clear_bits(state(slab), slab_state::frees_mask);
    }
    if (empties || gains_room) {
      sets_.insert(empties ? heap_.empty_set() : heap_.classes.of(before), slab);
    }
    if (!empties && gets_roomy) {
      advertise(slab);
    }
  }

  /// Enters a slab in its class's roomy set if it is roomy now. When a whole slab is being freed,
  /// that moment has mostly passed, and an entry would only mislead.
  LARDER_DETAIL_SERIAL void advertise(u32 slab) const {
    slab_state const now{state(slab).load()};
    if (u32 const set = heap_.set_of(now); set < heap_.classes.count && now.is_roomy()) {
      sets_.insert(heap_.roomy_set(set), slab);
    }
  }

  /// For a slab that a set listed wrongly. Returns whether the set still listed it.
  LARDER_DETAIL_SERIAL bool relist(u32 set, u32 slab) const {
    bool const was_listed = sets_.test_and_erase(set, slab);
    Platform::release();
    list(slab, add(slab, 0));
    return was_listed;
  }

  /// Replaces an empty state by `claim`, keeping any count that passers-by have yet to take back.
  /// `seen` comes in as a guess at the state, and goes out as the state that was found.
  LARDER_DETAIL_SERIAL bool take_if_empty(u32 slab, u64 claim, slab_state& seen) const {
    LARDER_DETAIL_NO_UNROLL
    while (seen.is_empty()) {
      u64 const expected = seen.word;
      seen = {state(slab).compare_exchange(expected, claim + seen.count())};
      if (seen.word == expected) {
        if (seen.capacity() != 0 && !seen.has_format_of({claim})) {
          sets_.erase(heap_.classes.of(seen), slab); // The claim keeps that class from returning.
        }
        return true;
      }
    }
    return false;
  }

private:
  /// The excess may have hidden a change of set from others, so the slab is listed in any case.
  LARDER_DETAIL_INLINE void take_back(u32 slab, u32 excess) const {
    slab_state const inflated{state(slab).fetch_add(u64{0} - excess)};
    slab_state const now{inflated.word - excess};
    list(slab, now);
    if (now.is_roomy() && !inflated.is_roomy()) {
      advertise(slab);
    }
  }

  LARDER_DETAIL_SERIAL void list(u32 slab, slab_state now) const {
    if (u32 const set = heap_.set_of(now); set != none) {
      sets_.insert(set, slab);
    }
  }

  heap_layout const& heap_;
  slab_sets<Platform> sets_;
};

} // namespace larder::detail
