// malloc, for a group of lanes. docs/heap-design.md describes the whole algorithm.
//
// A block of up to half a slab is a slot (slot_taker), and a larger one is a run of slabs (runs).
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/platform.hpp>
#include <larder/heap/runs.hpp>
#include <larder/heap/slot_taker.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/lanes.hpp>

#include <cstddef>

namespace larder::detail {

/// One collective call. Every lane of the group makes one of these and calls allocate().
template <platform Platform, lane_group Lanes> class allocator {
public:
  LARDER_FN allocator(heap_layout const& heap, Lanes const& lanes) : heap_(heap), lanes_(lanes) {}

  /// Null for 0 bytes. `alignment` is a power of two, and at least unit_bytes. A null is recorded
  /// as a failed request of `recorded_bytes`, unless that is 0.
  [[nodiscard]] LARDER_DETAIL_INLINE void* allocate(std::size_t bytes, std::size_t alignment,
                                                    std::size_t recorded_bytes = 0) const {
    u32 const largest_slot = heap_.slab_bytes / 2;
    bool const in_slot = bytes - 1 < largest_slot && alignment <= larger(largest_slot, unit_bytes);
    auto const padded = static_cast<u32>((bytes + alignment - 1) & ~(alignment - 1));
    u32 const units = in_slot ? padded >> unit_shift : 0;
    u32 const unit_alignment = in_slot ? static_cast<u32>(alignment >> unit_shift) : 1;

    slot_taker<Platform, Lanes> const taker{heap_, lanes_};
    haul got;
    std::byte* block = taker.take_row(units, unit_alignment, got);
    if (block != nullptr) {
      return block;
    }
    if (lanes_.ballot(units == 0 && bytes != 0) != 0) {
      block = take_run(bytes, alignment, units);
      got = {}; // It is so already, but this frees its registers for the call above.
    }
    if (!taker.is_hopeless(units, got)) {
      block = taker.take(block == nullptr ? units : 0, unit_alignment, got, block);
    }
    record_failures(block == nullptr ? recorded_bytes : 0);
    return block;
  }

private:
  using mask = typename Lanes::mask;

  /// Collective. `units` is 0 unless a slot would do.
  [[nodiscard]] LARDER_DETAIL_INLINE std::byte* take_run(std::size_t bytes, std::size_t alignment,
                                                         u32 units) const {
    bool const wanted = units == 0 && bytes - 1 < heap_.capacity() && alignment <= max_heap_bytes;
    u32 const length = wanted ? slabs_for(bytes) : 0;
    u32 const slab_alignment = wanted ? slabs_for(alignment) : 1;
    u32 first = none;
    if constexpr (prefers_serial_code) {
      first = take_run_alone(heap_, length, slab_alignment);
    } else {
      bool const rides = slots_ride_along(units, length) && units != 0;
      first = runs<Platform>{heap_}.allocate(lanes_, rides ? 1 : length, slab_alignment, rides);
    }
    acquire_together<Platform>(lanes_);
    return first == none ? nullptr : heap_.data + (u64{first} * heap_.slab_bytes);
  }

  /// Collective: whether the lanes that want slots should first try for a whole slab each, which
  /// spares the call a second search. They must all be large, and add at most half to its slabs.
  [[nodiscard]] LARDER_DETAIL_INLINE bool slots_ride_along(u32 units, u32 length) const {
    u32 const riders = count_bits(lanes_.ballot(units != 0));
    bool const any_small = lanes_.ballot(units - 1 < heap_.classes.slab_units / 8) != 0;
    return !any_small && 2 * riders <= total_over_lanes(lanes_, length);
  }

  LARDER_DETAIL_SERIAL static u32 take_run_alone(heap_layout const& heap, u32 length,
                                                 u32 alignment) {
    return runs<Platform>{heap}.allocate(lone_lane{}, length, alignment, false);
  }

  [[nodiscard]] LARDER_DETAIL_INLINE u32 slabs_for(std::size_t bytes) const {
    return static_cast<u32>((bytes - 1) >> heap_.byte_shift()) + 1;
  }

  /// Collective: counts the lanes whose `failed_bytes` is not 0.
  LARDER_DETAIL_INLINE void record_failures(std::size_t failed_bytes) const {
    mask const failed = lanes_.ballot(failed_bytes != 0);
    if (failed == 0 || heap_.counters == nullptr) {
      return;
    }
    heap_counters* const counters =
        heap_.counters + scale_to(lanes_.id() * golden_step, heap_counters::copies);
    if (lanes_.lane() == lowest_bit(failed)) {
      Platform::at(heap_, &counters->failed_allocations).fetch_add(count_bits(failed));
    }
    auto const largest = Platform::at(heap_, &counters->largest_failed_request);
    if (largest.load() < failed_bytes) {
      largest.fetch_max(failed_bytes);
    }
    lanes_.sync();
  }

  heap_layout const& heap_;
  Lanes const& lanes_;
};

} // namespace larder::detail
