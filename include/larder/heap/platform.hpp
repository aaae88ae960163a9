#pragma once

#include <larder/core/config.hpp>
#include <larder/heap/layout.hpp>
#include <larder/platform/address.hpp>
#include <larder/platform/atomic_value.hpp>
#include <larder/platform/atomics.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/lanes.hpp>

#include <concepts>

namespace larder::detail {

/// How the algorithm reaches a heap's metadata. The tests supply a platform that switches threads
/// at every atomic operation, and the benchmark one that counts them.
template <class Platform>
concept platform = requires(heap_layout const& heap, u64* word) {
  { Platform::at(heap, word).load() } -> std::same_as<u64>;
  Platform::acquire();
  Platform::release();
  { Platform::thread() } -> std::same_as<u32>;
};

/// An atomic update that writes but does not read, so no acquire fence may rely on it.
template <std::copy_constructible Cell, bit_word T>
LARDER_DETAIL_INLINE void clear_bits(Cell const& cell, T mask) {
  if constexpr (requires { cell.clear_bits(mask); }) {
    cell.clear_bits(mask);
  } else {
    cell.fetch_and(~mask);
  }
}

struct native_platform {
  template <atomic_value T>
  LARDER_DETAIL_INLINE static atomic_cell<T, space::global> at(heap_layout const& /*heap*/,
                                                               T* word) {
    return atomic_cell<T, space::global>{as_global(word)};
  }
  LARDER_DETAIL_INLINE static void acquire() { acquire_fence(); }
  LARDER_DETAIL_INLINE static void release() { release_fence(); }
  LARDER_DETAIL_INLINE static u32 thread() { return thread_position(); }
};

} // namespace larder::detail
