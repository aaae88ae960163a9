// The request that a leader makes for its group's slots.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/detail/format/geometry.hpp>
#include <larder/heap/detail/format/size_classes.hpp>
#include <larder/heap/detail/tuning.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/lanes.hpp>

namespace larder::detail {

/// How the lanes of a warp allocate. Neighbouring warps are assumed to do the same, and share a
/// hint; each is counted as taking 2^pattern slots. So dense warps fill one slab together, and the
/// others use so little of one that most of them find it already open.
// NOLINTNEXTLINE(performance-enum-size): on a GPU a byte would cost instructions and a register.
enum class warp_pattern : u32 {
  mixed = 3,  ///< Different sizes.
  sparse = 4, ///< One size, in up to half a warp.
  dense = 5,  ///< One size, in most of a warp.
};

struct slot_request {
  slot_format format;
  u32 alignment_shift; ///< Slots must be aligned to 2^alignment_shift units.
  u32 wanted;          ///< Slots.
  u32 warp;            ///< The leader's warp. Neighbouring warps have adjacent numbers.
  warp_pattern pattern;

  /// How many neighbouring warps share a hint. More would contend for the slab's state.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 neighbours() const {
    u32 const most =
        pattern == warp_pattern::dense ? tuning::dense_neighbours : tuning::other_neighbours;
    return larger(smaller(format.capacity >> static_cast<u32>(pattern), most), 1U);
  }

  /// The number of the run of neighbouring warps to which this one belongs. It selects the hint.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 neighbourhood() const {
    return small_divide(warp % (1U << 18U), neighbours());
  }

  /// Whether too many warps share a hint, judging by the `count` that this request saw in the
  /// hint's full slab. What exceeds the capacity is other warps' adds that are not yet taken back.
  [[nodiscard]] LARDER_FN constexpr bool is_contended(u32 count) const {
    return count >=
           format.capacity + (sharing_is_costly ? 0 : (format.capacity / 32) + (2 * wanted));
  }

  /// Whether it takes half a slab or more, so that opening an empty one wastes little.
  [[nodiscard]] LARDER_FN constexpr bool fills_half_a_slab() const {
    return 2 * wanted >= format.capacity;
  }
};

/// Whether a slab lies so far down that it should stay empty if possible. Slots are taken from the
/// top of the heap down. Near the top, a request opens an empty slab to avoid contention; further
/// down, it fills the open slabs first. The lowest `page_slabs` hold pages, and do not count.
/// To a ref from before the heap grew, all the new slabs are scarce, since the subtraction wraps.
LARDER_DETAIL_INLINE bool is_scarce(heap_geometry const& heap, u32 slab, u32 page_slabs = 0) {
  return heap.slabs - 1 - slab >=
         (heap.slabs - smaller(page_slabs, heap.slabs)) / tuning::speed_share;
}

} // namespace larder::detail
