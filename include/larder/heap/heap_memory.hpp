#pragma once

#include <larder/core/error.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/plan.hpp>
#include <larder/platform/sanitizer.hpp>
#include <larder/runtime/address_range.hpp>
#include <larder/runtime/allocation.hpp>
#include <larder/runtime/device.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

namespace larder::detail {

/// The memory under a heap: one allocation, the caller's, or two ranges of addresses that grow.
///
/// Kernels see the layout of the largest size from the start, so a ref never goes out of date. They
/// reach a slab only through the set of empty slabs, which lists none until it has memory.
class heap_memory {
public:
  heap_memory(std::shared_ptr<device> home, std::size_t bytes)
      : owned_(std::move(home), checked_heap_bytes(bytes)), bytes_(bytes), max_bytes_(bytes),
        whole_(plan_heap(owned_.data(), bytes)), present_(whole_) {}

  heap_memory(std::shared_ptr<device> home, void* borrowed, std::size_t bytes)
      : owned_(std::move(home), 0), bytes_(bytes), max_bytes_(bytes), is_borrowed_(true) {
    if (borrowed == nullptr) {
      throw error("a heap was given null for its memory; pass device memory, or only a size");
    }
    whole_ = present_ = plan_heap(static_cast<std::byte*>(borrowed), bytes);
  }

  heap_memory(std::shared_ptr<device> home, std::size_t bytes, std::size_t max_bytes)
      : owned_(std::move(home), 0), max_bytes_(max_bytes) {
    growth_plan const plan{bytes, max_bytes};
    metadata_ = this->home().reserve(plan.metadata_bytes());
    slabs_ = this->home().reserve(plan.data_bytes());
    whole_ = plan.at(metadata_->data(), slabs_->data());
    grow(bytes);
  }

  heap_memory(heap_memory const&) = delete;
  heap_memory(heap_memory&&) = delete;
  heap_memory& operator=(heap_memory const&) = delete;
  heap_memory& operator=(heap_memory&&) = delete;

  ~heap_memory() {
    if (home().is_host()) {
      allow_access(present_.data, present_.capacity());
    }
  }

  [[nodiscard]] device& home() const { return *owned_.home(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::size_t max_bytes() const { return max_bytes_; }

  /// Unlike an address, it is not used again while a snapshot holds it.
  [[nodiscard]] std::shared_ptr<void const> const& identity() const { return identity_; }

  /// For kernels: with every slab that the heap may come to have.
  [[nodiscard]] heap_layout const& whole() const { return whole_; }

  /// For the host: with the slabs that it has now.
  [[nodiscard]] heap_layout const& present() const { return present_; }

  void zero_metadata() {
    if (is_borrowed_) {
      home().fill(present_.counters, 0, present_.metadata_bytes());
    } else {
      home().zero_own(present_.counters, present_.metadata_bytes());
    }
  }

  /// The new slabs' bitmaps are zero. If this throws, the size is as it was.
  void grow(std::size_t more) {
    if (more > max_bytes_ - bytes_) {
      throw error("a heap of " + std::to_string(bytes_) + " bytes cannot grow by " +
                  std::to_string(more) + ", since its maximum is " + std::to_string(max_bytes_) +
                  "; make it as heap{queue, bytes, max_bytes}, with a larger maximum");
    }
    if (more == 0) {
      return;
    }
    heap_layout next = whole_;
    next.slabs = slabs_within(whole_, bytes_ + more);
    auto const padding = static_cast<std::size_t>(next.data - slabs_->data());
    if (!home().try_back(*metadata_, next.metadata_bytes()) ||
        !home().try_back(*slabs_, padding + next.capacity())) {
      home().throw_out_of_memory(more);
    }
    std::size_t const words = next.bitmap_words();
    if (next.slabs != present_.slabs) {
      home().zero_own(next.bitmaps + (present_.slabs * words),
                      (next.slabs - present_.slabs) * words * sizeof(u32));
    }
    bytes_ += more;
    present_ = next;
    // Hints are only advice, so refs made before and after this may spread them differently.
    spread_hints(whole_, static_cast<u32>(bytes_ >> whole_.byte_shift()));
  }

private:
  allocation owned_; // Holds only the device, unless the heap is one allocation.
  std::unique_ptr<address_range> metadata_;
  std::unique_ptr<address_range> slabs_;
  std::shared_ptr<void const> identity_ = std::make_shared<char>();
  std::size_t bytes_ = 0;
  std::size_t max_bytes_;
  bool is_borrowed_ = false;
  heap_layout whole_;
  heap_layout present_;
};

} // namespace larder::detail
