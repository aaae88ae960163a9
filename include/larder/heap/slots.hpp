// The bitmaps that say which slots are taken. Whoever changes a bit from 0 to 1 owns that slot.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/platform.hpp>
#include <larder/heap/slabs.hpp>
#include <larder/platform/bits.hpp>

namespace larder::detail {

template <platform Platform> class slots {
public:
  LARDER_FN explicit slots(heap_layout const& heap) : heap_(heap) {}

  /// Where nothing was freed, the reservations' numbers name distinct and neighbouring slots. Tries
  /// for the first 32 of a reservation, and returns a bit for each that it won.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 claim_row(reservation const& held) const {
    if (held.before.has_freed() || held.granted == 0) {
      return 0;
    }
    u32 const first = held.before.count();
    u64 const row = u64{low_bits<u32>(held.granted)} << (first % 32);
    auto const beyond = static_cast<u32>(row >> 32U);
    u32 const low = word(held.slab, first / 32).fetch_or(static_cast<u32>(row));
    u32 const high = beyond != 0 ? word(held.slab, (first / 32) + 1).fetch_or(beyond) : 0;
    return static_cast<u32>((row & ~((u64{high} << 32U) | low)) >> (first % 32));
  }

  /// Claims some slot for lane number `rank` of a group that found the state `before`. Ends because
  /// the reservation guarantees a clear bit: one that is seen and lost has gone to a thread that is
  /// now done. The lanes look at one sector together, which costs the memory no more than one lane.
  [[nodiscard]] LARDER_DETAIL_SERIAL u32 claim_any(u32 slab, slab_state before, u32 rank,
                                                   u32 group) const {
    if (rank >= 32 && claim_row(reservation{slab_state{before.word + rank}, slab, 1}) != 0) {
      return before.count() + rank;
    }
    u32 const words = divide_up(before.capacity(), 32U);
    // If nothing was freed, a count that was briefly too high made others skip slots just below
    // this number. Taking those, rather than any, spares a later thread a hunt for the last hole.
    u32 nearby = before.has_freed() ? 0 : 6;
    u32 end = before.count() + rank + 1;
    u32 random = (before.count() + (group * 1031)) * golden_step;
    LARDER_DETAIL_NO_UNROLL
    for (;; random += golden_step) { // Visits the words evenly, and so all of them soon.
      u32 index = (end - 1) / 32;
      if (nearby != 0 && end != 0) {
        --nearby;
      } else {
        nearby = 0;
        end = before.capacity();
        index = scale_to(random, words);
        index ^= (index ^ (rank % 8)) < words ? rank % 8 : 0;
      }
      u32 const valid = low_bits<u32>(end - (32 * index));
      end = 32 * index;
      auto const cell = word(slab, index);
      LARDER_DETAIL_NO_UNROLL
      for (u32 clear = ~cell.load() & valid; clear != 0;) {
        u32 const from_start = clear & (~0U << (((random >> 10U) + (5 * rank)) % 32));
        u32 const bit = lowest_bit(from_start != 0 ? from_start : clear);
        u32 const taken = cell.fetch_or(1U << bit);
        if (((taken >> bit) & 1U) == 0) {
          return end + bit;
        }
        clear &= ~taken;
      }
    }
  }

  /// Clears `count` slots from `first` on, but none past the end of its word.
  LARDER_DETAIL_INLINE void clear(u32 slab, u32 first, u32 count) const {
    clear_bits(word(slab, first / 32), low_bits<u32>(count) << (first % 32));
  }

  [[nodiscard]] LARDER_DETAIL_INLINE bool is_taken(u32 slab, u32 slot) const {
    return ((word(slab, slot / 32).load() >> (slot % 32)) & 1U) != 0;
  }

private:
  [[nodiscard]] LARDER_DETAIL_INLINE auto word(u32 slab, u32 index) const {
    return Platform::at(heap_, heap_.bitmaps + ((slab * heap_.bitmap_words()) + index));
  }

  heap_layout const& heap_;
};

} // namespace larder::detail
