// Where everything lies in a heap's memory:
//
//     | counters | spreads | hints | directory | runs | sets | states | bitmaps | padding | slabs |
//
// A new heap's metadata is all zero, but for the set of empty slabs.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/size_classes.hpp>

#include <cstddef>

namespace larder::detail {

/// Failures are counted in several of these, each on a cache line of its own.
struct alignas(128) heap_counters {
  static constexpr u32 copies = 32;
  u64 failed_allocations;
  u64 largest_failed_request;

  // For checked builds, in the first copy alone. Whoever changes the kind from 0 writes the rest.
  u64 invalid_frees;
  u64 overruns;
  u32 fault_kind;
  u32 fault_thread;
  void const* fault_address;
};

/// Keeps those who want runs at the same time out of each other's way. Any values are safe.
struct run_advice {
  u32 demand; ///< The slabs that searches are now asking for.
  u32 depth;  ///< How far below the top of the heap the next run probably ends.
};

/// All that a kernel needs to know of a heap. A copy stays good for as long as the heap.
struct heap_layout {
  static constexpr u32 set_levels = 3;
  static constexpr u32 max_slabs = 1U << (6 * set_levels);
  static constexpr u32 spread_row = 64; ///< Four entries for each doubling of the size.
  static constexpr u32 line_words = 16; ///< 64-bit words in a cache line.

  heap_counters* counters = nullptr;
  u32* spreads = nullptr;   ///< [copy][spread_row]
  u32* hints = nullptr;     ///< [hint][hint_row], wrapping at hint_mask
  u64* directory = nullptr; ///< One word, above the sets.
  run_advice* runs = nullptr;
  u64* sets = nullptr;    ///< [set_word(set, level, index)]
  u64* states = nullptr;  ///< [state_index(slab)]
  u32* bitmaps = nullptr; ///< [slab][slab units / 32]
  std::byte* data = nullptr;

  size_classes classes;
  u32 slab_bytes = 0;
  u32 slabs = 0;
  u32 state_mask = 0;
  u32 hint_row = 0; ///< Odd, so that one class's hints do not wrap onto each other.
  u32 hint_mask = 0;
  u32 set_count = 0;
  u32 empty_set_words = 0; ///< With their padding.
  u32 first_leaf = 0;      ///< A set's words: the root, the middle level, and from here the leaves.
  u32 directory_shift = 0; ///< A bit of the directory stands for 2^directory_shift classes.
  u32 min_spread = 0;      ///< A class uses from 2^min_spread hints...
  u32 max_spread = 0;      ///< ...to 2^max_spread.

  [[nodiscard]] LARDER_FN constexpr u32 byte_shift() const {
    return classes.slab_shift + unit_shift;
  }

  [[nodiscard]] LARDER_FN constexpr std::size_t capacity() const {
    return std::size_t{slabs} * slab_bytes;
  }

  /// Atomics on one cache line take turns, so neighbouring slabs' states are 17 words apart.
  [[nodiscard]] LARDER_FN constexpr u32 state_index(u32 slab) const {
    return (slab * 17) & state_mask;
  }

  [[nodiscard]] LARDER_FN constexpr u32 bitmap_words() const { return classes.slab_units / 32; }

  // Set c, for a class c, holds that class's slabs with room.
  [[nodiscard]] LARDER_FN constexpr u32 empty_set() const { return classes.count; }
  [[nodiscard]] LARDER_FN constexpr u32 roomy_set(u32 size_class) const {
    return classes.mirror + size_class;
  }

  /// The set, other than a roomy one, in which a slab belongs; none if it is full.
  [[nodiscard]] LARDER_FN constexpr u32 set_of(slab_state state) const {
    if (state.is_empty()) {
      return empty_set();
    }
    return state.room() != 0 ? classes.of(state) : none;
  }

  /// Where in `sets` a word lies. Level 0 is the leaves. Each word of a busy set has a cache line
  /// to itself. The empty set comes first, padded so that fills can set it up; the rest are
  /// interleaved.
  [[nodiscard]] LARDER_FN constexpr u32 set_word(u32 set, u32 level, u32 index) const {
    u32 const word = (level == 0 ? first_leaf : 2 - level) + index;
    return set == empty_set() ? word * line_words : empty_set_words + (word * set_count) + set;
  }

  [[nodiscard]] constexpr std::size_t all_set_words() const {
    return empty_set_words + (std::size_t{set_count} * (empty_set_words / line_words));
  }

  [[nodiscard]] std::size_t metadata_bytes() const {
    return static_cast<std::size_t>(
        reinterpret_cast<std::byte*>(bitmaps + (std::size_t{slabs} * bitmap_words())) -
        reinterpret_cast<std::byte*>(counters));
  }
};

inline constexpr std::size_t min_heap_bytes = mib;
inline constexpr std::size_t max_heap_bytes = 512 * gib;

} // namespace larder::detail
