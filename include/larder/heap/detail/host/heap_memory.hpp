#pragma once

#include <larder/core/error.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/detail/format/geometry.hpp>
#include <larder/heap/detail/format/guard_format.hpp>
#include <larder/heap/detail/host/empty_slabs.hpp>
#include <larder/heap/detail/host/sizing.hpp>
#include <larder/platform/sanitizer.hpp>
#include <larder/runtime/address_range.hpp>
#include <larder/runtime/allocation.hpp>
#include <larder/runtime/device.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

namespace larder::detail {

/// The memory under a heap: one allocation, the caller's memory, or two ranges of addresses that
/// grow.
///
/// A heap that may grow reserves addresses for its maximum, and lays its tables out for that. So a
/// ref describes the whole heap from the start, and never goes out of date. Kernels learn which
/// slabs have memory from the empty set and from heap_constants::absent_slabs, which grow changes
/// once the memory is there.
class heap_memory {
public:
  heap_memory(std::shared_ptr<device> home, std::size_t bytes)
      : owned_(std::move(home), checked_heap_bytes(bytes)), bytes_(bytes), max_bytes_(bytes),
        geometry_(fixed_geometry(owned_.data(), bytes)) {
    set_up();
  }

  heap_memory(std::shared_ptr<device> home, void* borrowed, std::size_t bytes)
      : owned_(std::move(home), 0), bytes_(bytes), max_bytes_(bytes), is_borrowed_(true) {
    if (borrowed == nullptr) {
      throw error("a heap was given null for its memory; pass device memory, or only a size");
    }
    geometry_ = fixed_geometry(static_cast<std::byte*>(borrowed), bytes);
    set_up();
  }

  heap_memory(std::shared_ptr<device> home, std::size_t bytes, std::size_t max_bytes)
      : owned_(std::move(home), 0), bytes_(bytes), max_bytes_(max_bytes),
        most_backed_(this->home().is_host() ? this->home().limits().largest_buffer : max_size),
        geometry_(growing_geometry(bytes, max_bytes)) {
    metadata_ = this->home().reserve(metadata_bytes(geometry_.max_slabs()));
    slabs_ = this->home().reserve(geometry_.max_capacity() + geometry_.slab_bytes());
    geometry_.bitmaps = metadata_->data() + geometry_.table_bytes();
    geometry_.data = aligned_up(slabs_->data(), geometry_.slab_bytes());
    back_slabs(slabs_within(geometry_, bytes), bytes);
    set_up();
    publish_slab_count();
  }

  heap_memory(heap_memory const&) = delete;
  heap_memory(heap_memory&&) = delete;
  heap_memory& operator=(heap_memory const&) = delete;
  heap_memory& operator=(heap_memory&&) = delete;

  ~heap_memory() {
    if (home().is_host()) {
      allow_access(geometry_.data, geometry_.capacity());
    }
  }

  [[nodiscard]] std::shared_ptr<device> const& shared_home() const { return owned_.home(); }
  [[nodiscard]] device& home() const { return *owned_.home(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::size_t max_bytes() const { return max_bytes_; }
  [[nodiscard]] bool can_grow() const { return slabs_ != nullptr; }
  [[nodiscard]] heap_geometry const& geometry() const { return geometry_; }

  /// Tells a snapshot which heap it came from. Unlike the heap's address, it cannot be reused while
  /// a snapshot holds it.
  [[nodiscard]] std::shared_ptr<void const> const& identity() const { return identity_; }

  /// Zeroes the tables, the bitmaps and the caches. Unlike reset, it lists no slab as empty.
  void zero_metadata() {
    zero(geometry_.tables(), geometry_.slabs);
    clear_caches();
  }

  /// Frees every block. A CUDA graph that captured this may replay it after the heap has grown. So
  /// it copies the empty set from a spare one on the device, which grow keeps up to date. Under
  /// capture it also clears the bitmaps of the slabs that have no memory yet.
  void reset() {
    u32 const slabs = can_grow() && home().is_captured() ? geometry_.max_slabs() : geometry_.slabs;
    if (can_grow() && !home().try_back(*metadata_, metadata_bytes(slabs))) {
      home().throw_out_of_memory(metadata_bytes(slabs) - metadata_bytes(geometry_.slabs));
    }
    zero(geometry_.tables(), slabs);
    clear_caches();
    for (u32 const set : {heap_geometry::empty_set, heap_geometry::unsurveyed_set}) {
      home().copy_within(geometry_.set_start(set), geometry_.new_empty_set(),
                         geometry_.empty_set_bytes());
    }
  }

  /// If the size is refused or the memory is lacking, the heap is as it was.
  void grow(std::size_t more) {
    if (more > max_bytes_ - bytes_) {
      throw error("a heap of " + std::to_string(bytes_) + " bytes cannot grow by " +
                  std::to_string(more) + ", since its maximum is " + std::to_string(max_bytes_) +
                  "; make it as heap{queue, bytes, max_bytes}, with a larger maximum");
    }
    if (more == 0) {
      return;
    }
    u32 const before = geometry_.slabs;
    back_slabs(slabs_within(geometry_, bytes_ + more), more);
    bytes_ += more;
    if (geometry_.slabs != before) {
      zero(geometry_.slot_bitmap(before), geometry_.slabs);
      list_as_empty(home(), geometry_, geometry_.new_empty_set(), before);
      list_new_slabs(home(), geometry_, before);
      publish_slab_count();
    }
  }

private:
  [[nodiscard]] std::size_t metadata_bytes(u32 slabs) const {
    return geometry_.table_bytes() + geometry_.bitmap_bytes(slabs);
  }

  void set_up() {
    // AddressSanitizer does not reach into a device's code.
    bool const has_guards = home().is_host() ? guarded : checked;
    geometry_.shape |= (home().is_host() ? 0 : heap_geometry::on_device) |
                       (has_guards ? heap_geometry::with_guards : 0);
    if (home().is_host()) {
      caches_ = allocation{shared_home(), cache_count(bytes_) * sizeof(thread_cache)};
    }
    if (!is_borrowed_) {
      home().prefer_large_pages(geometry_.data, geometry_.max_capacity());
    }
    home().fill(geometry_.constants(), 0, sizeof(heap_constants) + geometry_.empty_set_bytes());
    list_as_empty(home(), geometry_, geometry_.new_empty_set(), 0);
    reset();
  }

  /// Empties the caches, and records them in the header, which the caller has just zeroed.
  void clear_caches() {
    if (caches_.bytes() != 0) {
      home().zero_own(caches_.data(), caches_.bytes());
      thread_caches const all{reinterpret_cast<thread_cache*>(caches_.data()),
                              static_cast<u32>(caches_.bytes() / sizeof(thread_cache)), none};
      home().copy(&geometry_.header()->caches, &all, sizeof all);
    }
  }

  /// Zeroes from `first` to the end of the bitmaps of `slabs` slabs.
  void zero(void* first, u32 slabs) {
    auto const bytes = static_cast<std::size_t>(geometry_.bitmaps + geometry_.bitmap_bytes(slabs) -
                                                static_cast<std::byte*>(first));
    if (is_borrowed_) {
      home().fill(first, 0, bytes);
    } else {
      home().zero_own(first, bytes);
    }
  }

  /// Maps memory for the first `slabs` slabs and their metadata. `asked` is for the error message.
  void back_slabs(u32 slabs, std::size_t asked) {
    auto const padding = static_cast<std::size_t>(geometry_.data - slabs_->data());
    std::size_t const data_bytes = padding + (std::size_t{slabs} * geometry_.slab_bytes());
    if (metadata_bytes(slabs) + data_bytes > most_backed_ ||
        !home().try_back(*metadata_, metadata_bytes(slabs)) ||
        !home().try_back(*slabs_, data_bytes)) {
      home().throw_out_of_memory(asked);
    }
    geometry_.slabs = slabs;
  }

  void publish_slab_count() {
    u32 const absent = geometry_.max_slabs() - geometry_.slabs;
    home().copy(&geometry_.constants()->absent_slabs, &absent, sizeof absent);
  }

  allocation owned_; // Holds only the device, unless the heap is one allocation.
  allocation caches_;
  std::unique_ptr<address_range> metadata_;
  std::unique_ptr<address_range> slabs_;
  std::shared_ptr<void const> identity_ = std::make_shared<char>();
  std::size_t bytes_;
  std::size_t max_bytes_;
  // A host backs pages only when they are touched, and so never refuses a range itself.
  std::size_t most_backed_ = max_size;
  bool is_borrowed_ = false;
  heap_geometry geometry_;
};

} // namespace larder::detail
