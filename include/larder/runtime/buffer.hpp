#pragma once

#include <larder/core/error.hpp>
#include <larder/core/sizes.hpp>
#include <larder/platform/address.hpp>
#include <larder/runtime/allocation.hpp>
#include <larder/runtime/queue.hpp>

#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace larder {
namespace detail {

template <class T>
concept buffer_element = std::is_trivially_copyable_v<T> && alignof(T) <= device::alignment;

} // namespace detail

/// Owns an array in a queue's device memory. Kernels capture data(), not the buffer.
template <detail::buffer_element T> class buffer {
public:
  using value_type = T;

  buffer() = default;

  /// Every byte starts as zero.
  template <queue Queue>
  buffer(Queue const& q, std::size_t count)
      : memory_(detail::device_of(q), detail::checked_multiply(count, sizeof(T))) {
    zero();
  }

  /// Users get buffers from make_buffer.
  explicit buffer(detail::allocation memory) : memory_(std::move(memory)) {}

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(memory_.data()); }
  [[nodiscard]] std::size_t size() const { return memory_.bytes() / sizeof(T); }

  /// Sets every byte to zero, in the order of the queue.
  void zero() {
    if (size() != 0) {
      memory_.home()->zero_own(data(), memory_.bytes());
    }
  }

  /// Overwrites the elements from `first` on. `source` may be reused on return.
  void copy_from(std::span<T const> source, std::size_t first = 0) {
    if (needs_copy(first, source.size())) {
      memory_.home()->copy(data() + first, source.data(), source.size_bytes());
    }
  }

  /// Waits for earlier work, then fills `target` with the elements from `first` on.
  void copy_to(std::span<T> target, std::size_t first = 0) const {
    if (needs_copy(first, target.size())) {
      memory_.home()->copy(target.data(), data() + first, target.size_bytes());
    }
  }

  /// Waits for earlier work, then returns all the elements.
  [[nodiscard]] std::vector<T> to_host() const {
    if constexpr (std::is_same_v<T, bool>) { // A vector packs them into bits.
      auto const flags = std::make_unique<bool[]>(size());
      copy_to({flags.get(), size()});
      return std::vector<T>(flags.get(), flags.get() + size());
    } else {
      std::vector<T> elements(size());
      copy_to(elements);
      return elements;
    }
  }

private:
  [[nodiscard]] bool needs_copy(std::size_t first, std::size_t count) const {
    if (first > size() || count > size() - first) {
      throw error("cannot copy " + std::to_string(count) + " elements at position " +
                  std::to_string(first) + " of a buffer of " + std::to_string(size()) +
                  "; copy fewer, or make a larger buffer");
    }
    return count != 0;
  }

  detail::allocation memory_;
};

namespace detail {

template <buffer_element T> inline constexpr bool owns_global_memory<buffer<T>> = true;

} // namespace detail

/// `count` elements, with every byte zero.
template <detail::buffer_element T, queue Queue>
[[nodiscard]] buffer<T> make_buffer(Queue const& q, std::size_t count) {
  return buffer<T>{q, count};
}

/// A copy of elements on the host.
template <queue Queue, std::ranges::contiguous_range Range>
[[nodiscard]] buffer<std::ranges::range_value_t<Range>> make_buffer(Queue const& q,
                                                                    Range const& elements) {
  using element = std::ranges::range_value_t<Range>;
  std::span<element const> const source{elements};
  buffer<element> made{detail::allocation{detail::device_of(q), source.size_bytes()}};
  made.copy_from(source);
  return made;
}

} // namespace larder
