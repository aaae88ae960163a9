#pragma once

#include <larder/core/error.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/census.hpp>
#include <larder/heap/empty_slabs.hpp>
#include <larder/heap/guards.hpp>
#include <larder/heap/heap_memory.hpp>
#include <larder/heap/heap_ref.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/snapshot.hpp>
#include <larder/heap/stats.hpp>
#include <larder/heap/usage.hpp>
#include <larder/heap/validator.hpp>
#include <larder/runtime/queue.hpp>

#include <cstddef>
#include <memory>

namespace larder {
namespace detail {

struct layout_getter;

} // namespace detail

/// Owns the memory that kernels allocate from, through ref().
///
/// It works in the order of its queue. Kernels on other queues may use it too, once the queue has
/// done the work of making or resetting it. The queries wait for the queue, and are exact when no
/// kernel elsewhere is using the heap. None may be using it during reset, grow, snapshot or
/// restore.
class heap {
public:
  /// Takes `bytes` of device memory, metadata included: from 1 MiB to 512 GiB.
  template <queue Queue>
  heap(Queue const& q, std::size_t bytes)
      : memory_(std::make_unique<detail::heap_memory>(detail::device_of(q), bytes)) {
    reset();
  }

  /// One that can grow to `max_bytes`, at most 1024 times as large. Its tables are sized for that,
  /// and come on top of `bytes`. Throws on a back end that has no virtual memory.
  template <queue Queue>
  heap(Queue const& q, std::size_t bytes, std::size_t max_bytes)
      : memory_(std::make_unique<detail::heap_memory>(detail::device_of(q), bytes, max_bytes)) {
    reset();
  }

  /// Uses the caller's device memory, of any alignment and contents, which must outlive the heap.
  template <queue Queue>
  heap(Queue const& q, void* memory, std::size_t bytes)
      : memory_(std::make_unique<detail::heap_memory>(detail::device_of(q), memory, bytes)) {
    reset();
  }

  [[nodiscard]] heap_ref ref() const { return memory_ ? heap_ref{memory_->whole()} : heap_ref{}; }

  /// The bytes that it was made with and has grown by.
  [[nodiscard]] std::size_t size() const { return memory().bytes(); }
  [[nodiscard]] std::size_t max_size() const { return memory().max_bytes(); }

  [[nodiscard]] heap_stats stats() const {
    return detail::take_census(home(), layout(), detail::read_states(home(), layout()));
  }

  /// The statistics, with the fragmentation and a map of the heap.
  [[nodiscard]] heap_usage usage() const {
    return detail::measure_usage(home(), layout(), is_guarded() ? detail::guard_bytes : 0);
  }

  /// How many more blocks of `bytes` fit.
  [[nodiscard]] std::size_t available(std::size_t bytes) const {
    return detail::count_available(home(), layout(),
                                   is_guarded() ? detail::guards::padded(bytes) : bytes);
  }

  /// Throws if an invariant is broken.
  void validate() const { detail::heap_validator{home(), layout()}.validate(); }

  /// Frees every block and clears the statistics, touching only metadata. Refs stay valid.
  void reset() {
    memory().zero_metadata();
    detail::list_as_empty(home(), layout(), 0);
  }

  /// Adds `bytes` to its size. Every pointer and ref stays valid, and old refs reach the new room.
  /// Throws past max_size(), or out_of_memory, and is then as it was.
  void grow(std::size_t bytes) {
    home().wait();
    detail::u32 const before = layout().slabs;
    memory().grow(bytes);
    detail::list_as_empty(home(), layout(), before);
    home().wait();
  }

  /// Copies the live blocks to the host.
  [[nodiscard]] heap_snapshot snapshot() const { return {home(), layout(), memory().identity()}; }

  /// Goes back to a snapshot of this heap: its blocks at their addresses, and its statistics. Room
  /// that the heap has gained since is kept.
  void restore(heap_snapshot const& earlier) {
    if (earlier.source_ != memory().identity()) {
      throw error("this snapshot was not taken of this heap; restore it into the one it came from");
    }
    memory().zero_metadata();
    earlier.write(home());
    detail::list_as_empty(home(), layout(), earlier.layout_.slabs);
    home().wait();
  }

private:
  friend struct detail::layout_getter;

  [[nodiscard]] detail::heap_memory& memory() const {
    if (!memory_) {
      throw error("this heap was moved from; use the one it was moved to");
    }
    return *memory_;
  }

  [[nodiscard]] detail::device& home() const { return memory().home(); }
  [[nodiscard]] detail::heap_layout const& layout() const { return memory().present(); }

  /// The host's sanitizer does not reach a device's kernels.
  [[nodiscard]] bool is_guarded() const {
    return detail::checked || (detail::address_sanitized && home().is_host());
  }

  std::unique_ptr<detail::heap_memory> memory_;
};

namespace detail {

struct layout_getter {
  heap_layout const& operator()(heap const& owner) const { return owner.layout(); }
};

/// For the project's own tests and benchmarks.
inline constexpr layout_getter layout_of;

} // namespace detail
} // namespace larder
