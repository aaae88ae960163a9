// Statistics are worked out on the host from the slabs' states, so kernels keep none.
#pragma once

#include <larder/core/sizes.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/slab_state.hpp>
#include <larder/heap/stats.hpp>
#include <larder/runtime/device.hpp>

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace larder::detail {

template <class T>
  requires std::is_trivially_copyable_v<T>
std::vector<T> read_back(device& home, T const* table, std::size_t count) {
  std::vector<T> copy(count);
  home.copy(copy.data(), table, count * sizeof(T));
  return copy;
}

/// In the order of the slabs.
inline std::vector<slab_state> read_states(device& home, heap_layout const& heap) {
  std::vector<u64> const words = read_back(home, heap.states, std::size_t{heap.state_mask} + 1);
  std::vector<slab_state> states(heap.slabs);
  for (u32 slab = 0; slab != heap.slabs; ++slab) {
    states[slab] = {words[heap.state_index(slab)]};
  }
  return states;
}

inline std::vector<heap_stats::size_count> count_by_size(heap_layout const& heap,
                                                         std::vector<slab_state> const& states) {
  std::vector<heap_stats::size_count> by_slab;
  for (slab_state const state : states) {
    if (state.is_run() && state.run_length() != 0) {
      by_slab.push_back({std::size_t{state.run_length()} * heap.slab_bytes, 1});
    } else if (!state.is_run() && !state.is_empty()) {
      by_slab.push_back({std::size_t{state.size()} * unit_bytes, state.capacity() - state.room()});
    }
  }
  std::ranges::sort(by_slab, {}, &heap_stats::size_count::bytes);
  std::vector<heap_stats::size_count> by_size;
  for (auto const [bytes, blocks] : by_slab) {
    if (by_size.empty() || by_size.back().bytes != bytes) {
      by_size.push_back({bytes, 0});
    }
    by_size.back().blocks += blocks;
  }
  return by_size;
}

inline heap_stats take_census(device& home, heap_layout const& heap,
                              std::vector<slab_state> const& states) {
  heap_stats stats;
  stats.capacity = heap.capacity();
  stats.live_by_size = count_by_size(heap, states);
  for (auto const [bytes, blocks] : stats.live_by_size) {
    stats.bytes_in_use += bytes * blocks;
    stats.live_blocks += blocks;
  }
  for (heap_counters const& counters : read_back(home, heap.counters, heap_counters::copies)) {
    stats.failed_allocations += counters.failed_allocations;
    stats.invalid_frees += counters.invalid_frees;
    stats.overruns += counters.overruns;
    if (counters.fault_kind != 0) {
      stats.first_fault = heap_fault{static_cast<heap_fault::cause>(counters.fault_kind),
                                     counters.fault_address, counters.fault_thread};
    }
    stats.largest_failed_request =
        std::max(stats.largest_failed_request, counters.largest_failed_request);
  }
  return stats;
}

/// The length of each stretch of empty slabs.
inline std::vector<std::size_t> find_gaps(std::vector<slab_state> const& states) {
  std::vector<std::size_t> gaps;
  for (std::size_t slab = 0; slab != states.size(); ++slab) {
    if (states[slab].is_empty()) {
      if (slab == 0 || !states[slab - 1].is_empty()) {
        gaps.push_back(0);
      }
      ++gaps.back();
    }
  }
  return gaps;
}

/// Mirrors where malloc looks: empty slabs, and free slots of this class or any larger one.
inline std::size_t count_available(device& home, heap_layout const& heap, std::size_t bytes) {
  if (bytes == 0 || bytes > heap.capacity()) {
    return 0;
  }
  std::size_t blocks = 0;
  if (bytes > heap.slab_bytes / 2) {
    std::size_t const length = divide_up(bytes, std::size_t{heap.slab_bytes});
    for (std::size_t const gap : find_gaps(read_states(home, heap))) {
      blocks += gap / length;
    }
    return blocks;
  }
  u32 const units = divide_up(static_cast<u32>(bytes), unit_bytes);
  for (slab_state const state : read_states(home, heap)) {
    if (state.is_empty()) {
      blocks += heap.classes.slab_units / units;
    } else if (state.size() >= units) {
      blocks += state.room();
    }
  }
  return blocks;
}

} // namespace larder::detail
