// The host hands slabs to kernels by listing them in the set of empty slabs.
#pragma once

#include <larder/core/sizes.hpp>
#include <larder/heap/layout.hpp>
#include <larder/platform/bits.hpp>
#include <larder/runtime/device.hpp>

#include <cstddef>
#include <cstdint>

namespace larder::detail {

/// The byte that holds a bit of one level. Each word starts a cache line, and every back end is
/// little-endian.
inline std::byte* byte_with(u64* level, u32 bit) {
  return reinterpret_cast<std::byte*>(level + (std::size_t{bit} / 64 * heap_layout::line_words)) +
         (bit % 64 / 8);
}

/// Sets bits [first, end), of which none above is set, and the padding between their words. Fills
/// need no kernel, and only a byte that is shared with lower bits needs a wait.
inline void set_bits(device& home, u64* level, u32 first, u32 end) {
  while (first != end) {
    std::byte* const at = byte_with(level, first);
    u32 const shift = first % 8;
    u32 const count = smaller(8 - shift, end - first);
    if (count == 8) {
      first = end / 8 * 8;
      home.fill(at, 0xFF, static_cast<std::size_t>(byte_with(level, first) - at));
    } else {
      std::uint8_t lower = 0;
      if (shift != 0) {
        home.copy(&lower, at, 1);
      }
      home.fill(at, static_cast<std::uint8_t>(lower | (low_bits<u32>(count) << shift)), 1);
      first += count;
    }
  }
}

/// Lists the slabs from `first` on, whose states and bitmaps are zero. From 0, it does not wait.
inline void list_as_empty(device& home, heap_layout const& heap, u32 first) {
  u32 end = heap.slabs;
  for (u32 level = 0; level != heap_layout::set_levels && first != end; ++level) {
    set_bits(home, heap.sets + heap.set_word(heap.empty_set(), level, 0), first, end);
    first /= 64;
    end = divide_up(end, 64U);
  }
}

} // namespace larder::detail
