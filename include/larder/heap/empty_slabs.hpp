// The host hands slabs to kernels by listing them in the set of empty slabs.
#pragma once

#include <larder/core/sizes.hpp>
#include <larder/heap/census.hpp>
#include <larder/heap/layout.hpp>
#include <larder/runtime/device.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace larder::detail {

/// Over metadata that is all zero. By fills, which need no kernel and no wait; every back end is
/// little-endian.
inline void list_all_as_empty(device& home, heap_layout const& heap) {
  u32 members = heap.slabs;
  for (u32 level = 0; level != heap_layout::set_levels; ++level) {
    u64* const first = heap.sets + heap.set_word(heap.empty_set(), level, 0);
    std::size_t const whole_bytes =
        (std::size_t{members} / 64 * heap_layout::line_words * 8) + (members % 64 / 8);
    auto* const bytes = reinterpret_cast<std::byte*>(first);
    if (whole_bytes != 0) {
      home.fill(bytes, 0xFF, whole_bytes);
    }
    if (members % 8 != 0) {
      home.fill(bytes + whole_bytes, static_cast<std::uint8_t>((1U << (members % 8)) - 1), 1);
    }
    members = divide_up(members, 64U);
  }
}

/// Brings the slabs from `first` on into a heap that is in use. Their states are still zero.
inline void add_empty_slabs(device& home, heap_layout const& heap, u32 first) {
  if (first == heap.slabs) {
    return;
  }
  std::size_t const words = heap.bitmap_words();
  home.zero_own(heap.bitmaps + (first * words), (heap.slabs - first) * words * sizeof(u32));
  std::vector<u64> set = read_back(home, heap.sets, heap.empty_set_words);
  for (u32 slab = first; slab != heap.slabs; ++slab) {
    for (u32 level = 0, index = slab; level != heap_layout::set_levels; ++level, index /= 64) {
      set[heap.set_word(heap.empty_set(), level, index / 64)] |= u64{1} << (index % 64);
    }
  }
  home.copy(heap.sets, set.data(), set.size() * sizeof(u64));
}

} // namespace larder::detail
