// The last resort of malloc: finds room for a guest between the blocks of some slab, its host.
// Start at lodge, at the end of this file.
//
// To survey a slab is to find its longest gap and list it in the set for that length. It is done
// lazily, by the searches that meet the slab. A slab that has gained room since its last survey is
// in the unsurveyed set, which at first holds all. Surveys follow the protocol of slab_sets.hpp,
// with the state's flag `surveyed` as the word below: whoever adds room and sees the flag lists the
// slab as unsurveyed again.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/kernel_std.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/detail/device/access.hpp>
#include <larder/heap/detail/device/gap_tree.hpp>
#include <larder/heap/detail/device/guests.hpp>
#include <larder/heap/detail/device/lending.hpp>
#include <larder/heap/detail/device/slab_sets.hpp>
#include <larder/heap/detail/format/capacity.hpp>
#include <larder/heap/detail/tuning.hpp>
#include <larder/platform/calls.hpp>
#include <larder/platform/loop_hints.hpp>

namespace larder::detail {

class guest_request {
public:
  /// `size` is a size of guest, in units, and the alignment 2^alignment_shift units.
  LARDER_FN constexpr guest_request(u32 size, u32 alignment_shift, bool avoids_picked)
      : word_((size << 6U) | (u32{avoids_picked} << 5U) | alignment_shift) {}

  [[nodiscard]] LARDER_FN constexpr u32 size() const { return word_ >> 6U; }
  [[nodiscard]] LARDER_FN constexpr u32 alignment() const { return 1U << (word_ % 32); }
  /// Whether to skip the slabs that compaction has picked, because the block is leaving one.
  [[nodiscard]] LARDER_FN constexpr bool avoids_picked() const { return (word_ & 32U) != 0; }
  /// The length of a gap that holds the guest, however the gap is aligned.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 gap() const {
    return guest_size(size() + alignment() - 1);
  }

private:
  u32 word_;
};

struct host_found {
  u32 slab = none;
  u32 setbacks = 0; ///< How often the request has lost a race to another thread.
};

/// The units [first, end) that a visit claimed. They are too few if another thread took the rest.
struct lodging {
  u32 first = none;
  u32 end = none;
  bool has_lent_more = false; ///< The visit added room to the map, so a retry may well succeed.
};

template <heap_access Heap> class lodger {
public:
  LARDER_FN lodger(Heap const& heap, guest_request request)
      : heap_(heap), sets_(heap), request_(request) {}

  /// Looks for a slab that seems to have room. Returns none if no slab is listed with room, or
  /// after too many setbacks.
  LARDER_DETAIL_SERIAL static host_found search(Heap const& heap, guest_request request,
                                                u32 setbacks) {
    lodger const self{heap, request};
    LARDER_DETAIL_NO_UNROLL
    for (u32 random = hash(Heap::thread() + (setbacks * golden_step));
         self.has_patience_for(setbacks); random = hash(random + 1)) {
      // After a setback, half the retries skip the tightest sets, where contention is highest.
      u32 const skip = setbacks != 0 && random % 2 == 0 ? (random >> 28U) : 0;
      u32 const set = self.next_set(skip, setbacks, random);
      u64 const root = set != none ? self.sets_.root_of(set) : 0;
      if (root == 0) {
        // Nothing is listed. Without contention that is final. After a setback it allows a few more
        // tries, since another thread's survey may be hiding a slab for a moment.
        setbacks += set != none || skip != 0 ? 1 : tuning::guest_setbacks / (setbacks != 0 ? 8 : 1);
        continue;
      }
      set_pick const found = self.sets_.template pick<false>(set, root, random);
      if (found.was_misled()) {
        self.sets_.prune(set, found.stale_level, found.stale_index);
        continue;
      }
      slab_state const state = state_of(heap, found.slab);
      bool const is_avoided = request.avoids_picked() && state.has(slab_state::picked);
      if (!is_avoided && self.confirms(set, found.slab, state)) {
        return {found.slab, setbacks};
      }
      // A change of state counts as a setback. Otherwise this could loop for ever on a busy slab
      // that other threads list again as fast as it is surveyed.
      if (is_avoided ||
          ((state_of(heap, found.slab).word ^ state.word) & ~slab_state::surveyed) != 0) {
        ++setbacks;
      }
    }
    return {};
  }

  /// Tries to place the guest in a slab, after having the slab lend its free cells. The caller
  /// becomes a user of the slab's guest map, and must call lender::leave even if this fails.
  LARDER_DETAIL_SERIAL static lodging visit(Heap const& heap, guest_request request, u32 slab) {
    lender<Heap> const host{heap, slab};
    lodging got;
    if (host.enter() < guest_ledger::closing) {
      if (slab_state const state = state_of(heap, slab); has_free_cells(heap, slab, state)) {
        got.has_lent_more = host.lend_all(hash(Heap::thread())) && state.has(slab_state::lends);
      }
      got.first = lodger{heap, request}.place(slab, got.end);
    }
    return got;
  }

  /// Notes how a search ended, for has_patience_for. One that only lost too many races starts no
  /// shortage while there are slabs left to survey, or it would make thousands of others fail.
  LARDER_DETAIL_INLINE void note_outcome(bool found_room) const {
    if (!found_room && sets_.root_of(heap_geometry::unsurveyed_set) != 0) {
      return;
    }
    u32 const level = shortage().load();
    if (found_room ? level != 0 : level < tuning::shortage_level / 2) {
      shortage().exchange(found_room ? level - 1 : tuning::shortage_level);
    }
  }

private:
  [[nodiscard]] LARDER_DETAIL_INLINE auto shortage() const {
    return heap_.at(&heap_.header()->shortages[highest_bit(request_.size())]);
  }

  /// Whether to retry after so many setbacks. In a shortage the limit is low: when far more is
  /// asked for than there is, retries only slow everyone's failure.
  [[nodiscard]] LARDER_DETAIL_INLINE bool has_patience_for(u32 setbacks) const {
    return setbacks < tuning::setbacks_in_a_shortage ||
           (setbacks < tuning::guest_setbacks && shortage().load() == 0);
  }

  /// A few listed slabs can draw every thread while thousands are unsurveyed, so after many
  /// setbacks most retries go straight to those.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 next_set(u32 skip, u32 setbacks, u32 random) const {
    bool const avoids_crowd = setbacks >= tuning::setbacks_in_a_crowd && random / 2 % 4 != 0 &&
                              sets_.root_of(heap_geometry::unsurveyed_set) != 0;
    return avoids_crowd ? heap_geometry::unsurveyed_set : first_listed(skip);
  }

  /// The non-empty set with the shortest gaps that fit, skipping the first `skip` classes of gap.
  /// Failing that, the unsurveyed set; or none if that is empty too.
  [[nodiscard]] LARDER_DETAIL_SERIAL u32 first_listed(u32 skip) const {
    u32 const end = gap_class(heap_.largest_guest()) + 1;
    LARDER_DETAIL_NO_UNROLL
    for (u32 first = gap_class(request_.gap()) + skip; first < end; first += 4) {
      u32 listed = 0;
      for (u32 i = 0; i != 4; ++i) {
        listed |= u32{sets_.root_of(heap_.gap_set(smaller(first + i, end - 1))) != 0} << i;
      }
      if (listed != 0) {
        return heap_.gap_set(first + lowest_bit(listed));
      }
    }
    return sets_.root_of(heap_geometry::unsurveyed_set) != 0 ? heap_geometry::unsurveyed_set : none;
  }

  /// Whether a slab that `set` lists really has room. If not, this surveys it and moves it to the
  /// right set. That hides the slab for a moment, so it first checks with loads alone.
  [[nodiscard]] LARDER_DETAIL_SERIAL bool confirms(u32 set, u32 slab, slab_state state) const {
    LARDER_DETAIL_NO_UNROLL
    for (bool surveys = false;; surveys = true) {
      u32 const gap = promise(slab, state, surveys ? none : request_.gap());
      if (surveys && gap != 0) {
        sets_.insert(heap_.gap_set(gap_class(gap)), slab);
      }
      if (surveys || gap >= request_.gap()) {
        return gap >= request_.gap();
      }
      sets_.erase(set, slab);
      Heap::release();
      state = {heap_.at(heap_.state(slab)).fetch_or(slab_state::surveyed)};
      Heap::acquire();
    }
  }

  /// The longest guest, in units, that a slab may have room for. It stops once it has found
  /// `enough`.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 promise(u32 slab, slab_state state, u32 enough) const {
    bool const lends = state.has(slab_state::lends);
    bool const has_cells = has_free_cells(heap_, slab, state);
    u32 const most = heap_.largest_guest_in(state);
    // Free cells may adjoin lent ones, but the joint gap shows only once they are lent too. So this
    // promises the most, as it does while another thread is lending cells.
    if (lends && (has_cells || heap_.read(heap_.ledger(slab)) % guest_ledger::closing >=
                                   guest_ledger::one_lender)) {
      return most;
    }
    slot_format const cells =
        lends ? slot_format{1, heap_.classes().slab_units} : cells_in(heap_, state);
    u32 const words = lends || has_cells ? divide_up(cells.capacity, 64U) : 0;
    // Room is likeliest at the guest cursor, so a quick check starts there and wraps round.
    u32 const start = lends && enough != none
                          ? (heap_.read(heap_.guest_cursor(slab)) / 64) & (heap_.bitmap_words() - 1)
                          : 0;
    u32 longest = 0;
    auto const note = [&](u32 gap) { longest = larger(longest, gap * cells.size); };
    gap_walk<decltype(note)> walk{note};
    LARDER_DETAIL_NO_UNROLL
    for (u32 index = start;
         index < start + words && larger(longest, walk.length() * cells.size) < enough; ++index) {
      if (index == words) {
        walk.end();
      }
      u32 const word = index < words ? index : index - words;
      walk.add(~(lends ? vacant_units(heap_, slab, word) : free_cells(heap_, slab, state, word)));
    }
    walk.end();
    return smaller(longest, most);
  }

  /// Claims the first gap that fits after the slab's guest cursor, or else from the slab's start.
  /// Returns the guest's first unit or none, and sets `end` to what guest_map::occupy returned. A
  /// guest always starts its gap, which makes available() exact.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 place(u32 slab, u32& end) const {
    guest_map<Heap> const map{heap_, slab};
    auto const cursor = heap_.at(heap_.guest_cursor(slab));
    u32 from = cursor.load();
    from = from != 0 && map.is_vacant(from - 1) ? 0 : from;
    u32 first = none;
    repeat_while(tuning::guest_tries, [&](u32 /*turn*/) {
      u32 const gap = map.find(from, request_.gap());
      if (gap == none) {
        first = end = none;
        bool const has_more = from != 0;
        from = 0;
        return has_more;
      }
      first = (gap + request_.alignment() - 1) & (0 - request_.alignment());
      end = map.occupy(first, first + request_.size());
      from = gap;
      return end == first; // Lost the race. Retry, as the gap probably goes on after the winner.
    });
    if (first != none && end != first) {
      cursor.exchange(end);
    }
    return first;
  }

  Heap const& heap_;
  slab_sets<Heap> sets_;
  guest_request request_;
};

/// Allocates a guest; null if there is no room.
template <heap_access Heap>
LARDER_DETAIL_SERIAL std::byte* lodge(Heap const& heap, guest_request const& request) {
  host_found host_room;
  LARDER_DETAIL_NO_UNROLL
  for (host_found& host = kept_in_memory(host_room);;) {
    host = lodger<Heap>::search(heap, request, host.setbacks);
    if (host.slab == none) {
      lodger<Heap>{heap, request}.note_outcome(false);
      return nullptr;
    }
    lodging const got = lodger<Heap>::visit(heap, request, host.slab);
    if (got.end - got.first == request.size()) {
      lodger<Heap>{heap, request}.note_outcome(true);
      return heap.unit_address(host.slab, got.first);
    }
    host.setbacks += got.has_lent_more && got.first == none && host.setbacks == 0 ? 0U : 1U;
    gap_tree<Heap>{heap}.measure(lone_lane{},
                                 lender<Heap>::leave(heap, host.slab, got.first, got.end));
  }
}

} // namespace larder::detail
