// Choosing a heap's layout from its size.
#pragma once

#include <larder/core/error.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/size_classes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>

namespace larder::detail {

inline std::size_t checked_heap_bytes(std::size_t bytes) {
  if (bytes < min_heap_bytes || bytes > max_heap_bytes) {
    throw error("a heap of " + std::to_string(bytes) + " bytes is too " +
                (bytes < min_heap_bytes ? "small" : "large") + "; give it from " +
                std::to_string(min_heap_bytes) + " (1 MiB) to " + std::to_string(max_heap_bytes) +
                " (512 GiB)");
  }
  return bytes;
}

/// From 4 KiB at 1 MiB to 256 KiB at 512 MiB, which keeps about eight slabs for each size class.
/// They are larger if that is needed to stay within max_slabs.
inline u32 slab_byte_shift(std::size_t heap_bytes, std::size_t max_bytes) {
  auto const doublings = static_cast<u32>(std::bit_width(heap_bytes / min_heap_bytes)) - 1;
  auto const least = static_cast<u32>(std::bit_width((max_bytes - 1) / heap_layout::max_slabs));
  return std::max(std::min(12 + (2 * doublings / 3), 18U), least);
}

/// Each hint holds a slab open, so a heap of fewer slabs uses fewer.
inline void spread_hints(heap_layout& layout, u32 slabs) {
  auto const doublings = static_cast<u32>(std::bit_width(slabs)) - 1;
  layout.min_spread = std::clamp(doublings, 10U, 14U) - 10;
  layout.max_spread = std::min(doublings, 15U);
}

/// The slabs that fit in `bytes`, each with its bitmap.
inline u32 slabs_within(heap_layout const& layout, std::size_t bytes) {
  return static_cast<u32>(bytes / (layout.slab_bytes + (layout.bitmap_words() * sizeof(u32))));
}

inline std::byte* aligned_up(std::byte* memory, std::size_t alignment) {
  auto const start = reinterpret_cast<std::uintptr_t>(memory);
  return memory + (round_up(start, alignment) - start);
}

/// The sizes of the tables for `bytes` in slabs of 2^shift. It has no slabs and no addresses yet.
inline heap_layout size_tables(std::size_t bytes, u32 shift) {
  auto const most = static_cast<u32>(bytes >> shift);
  heap_layout layout;
  layout.classes = size_classes::for_slab(shift - unit_shift);
  layout.slab_bytes = 1U << shift;
  layout.state_mask = std::bit_ceil(most) - 1;
  layout.first_leaf = 1 + divide_up(most, 64U * 64U);
  layout.set_count = layout.roomy_set(layout.classes.count);
  layout.empty_set_words = (layout.first_leaf + divide_up(most, 64U)) * heap_layout::line_words;
  layout.directory_shift = static_cast<u32>(std::bit_width((layout.classes.count - 1) / 64));
  spread_hints(layout, most);
  layout.hint_row = layout.classes.count | 1U;
  layout.hint_mask = (std::bit_ceil(layout.classes.count) << (layout.max_spread - 3)) - 1;
  return layout;
}

inline constexpr std::size_t table_alignment = alignof(heap_counters);

/// Lays the tables out from `first`, or only measures them if that is null. Returns the bytes that
/// come before the bitmaps.
inline std::size_t place_tables(heap_layout& layout, std::byte* first) {
  std::size_t used = 0;
  auto const place = [&]<class T>(T*& table, std::size_t count) {
    table = first == nullptr ? nullptr : reinterpret_cast<T*>(first + used);
    used += round_up(count * sizeof(T), table_alignment);
  };
  place(layout.counters, heap_counters::copies);
  place(layout.spreads, std::size_t{heap_layout::spread_row} << layout.min_spread);
  place(layout.hints, std::size_t{layout.hint_mask} + 1);
  place(layout.directory, 1);
  place(layout.runs, 1);
  place(layout.sets, layout.all_set_words());
  place(layout.states, std::size_t{layout.state_mask} + 1);
  place(layout.bitmaps, 0);
  return used;
}

/// Divides `bytes` at `memory`, which is not touched. The capacity does not depend on the address.
inline heap_layout plan_heap(std::byte* memory, std::size_t bytes) {
  heap_layout layout = size_tables(bytes, slab_byte_shift(checked_heap_bytes(bytes), bytes));
  std::byte* const first = aligned_up(memory, table_alignment);
  std::size_t const tables = place_tables(layout, first);
  // Slabs are aligned to their size, and the worst padding is set aside wherever the memory lies.
  layout.slabs = slabs_within(layout, bytes - table_alignment - tables - layout.slab_bytes);
  layout.data = aligned_up(first + layout.metadata_bytes(), layout.slab_bytes);
  return layout;
}

/// A heap that may grow keeps its metadata and its slabs apart, so that each can be extended.
class growth_plan {
public:
  /// Any more, and slabs large enough for the maximum would be too few at the start.
  static constexpr std::size_t most_growth = 1024;

  growth_plan(std::size_t bytes, std::size_t max_bytes) {
    if (checked_heap_bytes(max_bytes) < checked_heap_bytes(bytes) ||
        max_bytes > bytes * most_growth) {
      throw error("a heap of " + std::to_string(bytes) + " bytes cannot have a maximum of " +
                  std::to_string(max_bytes) + "; give from 1 to " + std::to_string(most_growth) +
                  " times its size");
    }
    layout_ = size_tables(max_bytes, slab_byte_shift(bytes, max_bytes));
    layout_.slabs = slabs_within(layout_, max_bytes);
    tables_ = place_tables(layout_, nullptr);
  }

  [[nodiscard]] std::size_t metadata_bytes() const {
    return tables_ + (std::size_t{layout_.slabs} * layout_.bitmap_words() * sizeof(u32));
  }

  /// With room to align the slabs.
  [[nodiscard]] std::size_t data_bytes() const { return layout_.capacity() + layout_.slab_bytes; }

  [[nodiscard]] heap_layout at(std::byte* metadata, std::byte* data) const {
    heap_layout layout = layout_;
    place_tables(layout, metadata);
    layout.data = aligned_up(data, layout.slab_bytes);
    return layout;
  }

private:
  heap_layout layout_;
  std::size_t tables_ = 0;
};

} // namespace larder::detail
