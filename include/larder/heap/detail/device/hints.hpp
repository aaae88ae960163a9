// Chooses the hint that a request uses. format/hint.hpp says what a hint holds.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/detail/device/access.hpp>
#include <larder/heap/detail/device/slot_request.hpp>
#include <larder/heap/detail/format/guest_map.hpp>
#include <larder/heap/detail/format/hint.hpp>
#include <larder/heap/detail/tuning.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/lanes.hpp>

namespace larder::detail {

/// The spreads that similar sizes share, a byte for each warp_pattern. Any leader may raise one,
/// and only the host clears them. They are advice, so they need no ordering. Every call reads this
/// word, so there are several copies.
template <heap_access Heap>
LARDER_DETAIL_INLINE auto spreads_of(Heap const& heap, slot_format format, u32 warp) {
  u32 const copy = (warp / 32) % spread_copies;
  return heap.at(heap.spreads((copy * spread_row) + gap_class(format.size)));
}

/// A class has 2^spread hints. Neighbouring warps share one, so a small launch opens few slabs. The
/// spread starts low, and rises when slabs fill so fast that warps contend for them. Each hint
/// keeps a slab partly filled, so the number of those follows the demand that the class has seen.
template <heap_access Heap> class hint_choice {
public:
  /// For the fast path, which has read `spreads` from spreads_of.
  LARDER_DETAIL_INLINE hint_choice(Heap const& heap, slot_request const& request, u32 spreads)
      : heap_(heap), request_(request), neighbourhood_(request.neighbourhood()),
        spread_((spreads >> place_of_spread()) % 32) {}

  /// For the slow path. It also raises the spread to the heap's minimum, so that the fast path does
  /// not have to work that out.
  LARDER_DETAIL_INLINE hint_choice(Heap const& heap, slot_request const& request)
      : hint_choice(heap, request, 0) {
    // The first warps have the same hint at any spread, which saves a small launch this load.
    raise_spread(heap.min_spread(), neighbourhood_ != 0 ? spreads().load() : none);
  }

  [[nodiscard]] LARDER_DETAIL_INLINE hint load() const { return {cell().load()}; }

  /// Returns the hint that was found, which is `expected` on success.
  LARDER_DETAIL_INLINE hint replace(hint expected, hint desired) const {
    return {cell().compare_exchange(expected.word, desired.word)};
  }

  /// Gives the class more hints, because too many warps contend for this one, and moves the request
  /// to one of them. `by_much` takes a larger step. Returns false if the class is at its limit.
  LARDER_DETAIL_INLINE bool widen(bool by_much) {
    u32 const neighbours = request_.neighbours();
    // Neighbouring warps that fill most of a slab waste little if they have a hint to themselves,
    // and a repeated launch then finds its slabs with no search. A lone SYCL work-item is left out,
    // since it only guesses that its warp is dense.
    bool const fill_slabs = request_.pattern == warp_pattern::dense && request_.wanted > 1 &&
                            2 * neighbours * 32 > request_.format.capacity;
    u32 const running = resident_threads / 32 / neighbours;
    // Small slots fill a slab slowly, so they need few hints. More would leave slabs mostly free.
    u32 const needed = larger(
        resident_threads * tuning::hints_for_each_slab_in_flight / request_.format.capacity, 16U);
    u32 const most = fill_slabs ? widest(warp_pattern::dense)
                                : smaller(highest_bit(smaller(running, needed)),
                                          widest(smaller(request_.pattern, warp_pattern::sparse)));
    if (spread_ >= most) {
      return false;
    }
    u32 const stride = request_.pattern == warp_pattern::mixed ? 3 : 2;
    raise_spread(fill_slabs ? most : smaller(spread_ + (by_much ? stride : 1), most),
                 spreads().load());
    return true;
  }

  /// Estimates for how many of the class's other hints a warp may be seeking a slab right now.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 rivals() const {
    return smaller(smaller(neighbourhood_, 1U << spread_), resident_threads / 64);
  }

  /// Call after opening a slab. It records the sizes that mixed calls use, for widest.
  LARDER_DETAIL_INLINE void note_opening() const {
    if (request_.pattern == warp_pattern::mixed) {
      mixed_sizes().fetch_or(bit_of(gap_class(request_.format.size)));
    }
  }

private:
  [[nodiscard]] LARDER_DETAIL_INLINE auto mixed_sizes() const {
    return heap_.at(&heap_.header()->mixed_sizes);
  }

  [[nodiscard]] LARDER_DETAIL_INLINE u32 place_of_spread() const {
    return 8 * (static_cast<u32>(request_.pattern) % 4);
  }

  /// Takes the larger of `least` and the spread in `seen`, and records it. One attempt is enough,
  /// since the next contention brings another. If `seen` is none, it only takes `least`.
  LARDER_DETAIL_INLINE void raise_spread(u32 least, u32 seen) {
    u32 const recorded = seen != none ? (seen >> place_of_spread()) % 32 : least;
    spread_ = larger(recorded, least);
    if (recorded < least) {
      spreads().compare_exchange(seen, seen + ((least - recorded) << place_of_spread()));
    }
  }

  /// The largest spread for a pattern. Sparse warps may leave most of a slab free, so their hints
  /// get at most an eighth of the heap's slabs. Mixed calls keep such slabs for all their sizes, so
  /// each size gets fewer, and fewer still if there are many.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 widest(warp_pattern pattern) const {
    u32 shift = pattern == warp_pattern::dense ? 0 : tuning::sparse_hint_shift;
    if (pattern == warp_pattern::mixed) {
      bool const are_few = count_bits(mixed_sizes().load()) <= tuning::few_mixed_sizes;
      shift = are_few ? tuning::few_mixed_hint_shift : tuning::mixed_hint_shift;
    }
    return heap_.max_spread() - shift;
  }

  [[nodiscard]] LARDER_DETAIL_INLINE auto cell() const {
    // The XOR mixes in the high bits, for kernels in which only every nth warp allocates.
    u32 const row = (neighbourhood_ ^ (neighbourhood_ >> spread_)) & ((1U << spread_) - 1);
    // A small class is known by its size, and a large one by its capacity, counted backwards. Rows
    // have an odd length, so that one class's hints do not wrap onto each other.
    slot_format const format = request_.format;
    u32 const column = format.size <= heap_.classes().exact
                           ? format.size
                           : size_classes::fewest_slots - 1 - format.capacity;
    return heap_.at(heap_.hints((row << heap_.classes().count_shift) - row + column));
  }

  [[nodiscard]] LARDER_DETAIL_INLINE auto spreads() const {
    return spreads_of(heap_, request_.format, request_.warp);
  }

  Heap const& heap_;
  slot_request const& request_;
  u32 neighbourhood_;
  u32 spread_; // The class has 2^spread_ hints.
};

} // namespace larder::detail
