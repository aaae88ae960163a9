// free, for a group of lanes: clear the slots' bits, then lower the slab's count.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/platform.hpp>
#include <larder/heap/runs.hpp>
#include <larder/heap/slabs.hpp>
#include <larder/heap/slots.hpp>
#include <larder/platform/lane_group.hpp>

#include <cstddef>
#include <cstdint>

namespace larder::detail {

/// Where a block lies. While the block is live, its slab's format cannot change.
struct block_place {
  slab_state state;
  u32 slab = 0;
  u32 slot = 0;
};

template <platform Platform> class deallocator {
public:
  LARDER_FN explicit deallocator(heap_layout const& heap) : heap_(heap), slabs_(heap) {}

  /// Collective. A lane with nothing to free passes null.
  template <lane_group Lanes>
  LARDER_DETAIL_INLINE void deallocate(Lanes const& lanes, void const* block) const {
    freed const own = in_step(lanes, [&](auto const& group) { return clear_slots(group, block); });
    if (own.blocks != 0) {
      give_back(heap_, own);
    }
    in_step(lanes, [](auto const& group) { group.sync(); }); // The caller's lanes go on together.
  }

  [[nodiscard]] LARDER_DETAIL_INLINE bool contains(void const* block) const {
    return offset_of(block) < heap_.capacity();
  }

  /// The start of the live block that holds `inside`.
  [[nodiscard]] LARDER_DETAIL_INLINE void const* start_of(void const* inside) const {
    block_place place = locate(inside);
    u32 const slot_bytes = place.state.size() * unit_bytes;
    u32 const offset = place.state.is_run() ? 0 : bytes_into_slab(inside) / slot_bytes * slot_bytes;
    while (place.state.is_run() && place.state.run_length() == 0) {
      place.state = {slabs_.state(--place.slab).load()};
    }
    return heap_.data + (u64{place.slab} * heap_.slab_bytes) + offset;
  }

  [[nodiscard]] LARDER_DETAIL_INLINE std::size_t usable_size(void const* block) const {
    slab_state const state = locate(block).state;
    return state.is_run() ? std::size_t{state.run_length()} * heap_.slab_bytes
                          : std::size_t{state.size()} * unit_bytes;
  }

  [[nodiscard]] LARDER_DETAIL_INLINE u32 bytes_into_slab(void const* block) const {
    return static_cast<u32>(offset_of(block)) & (heap_.slab_bytes - 1);
  }

  [[nodiscard]] LARDER_DETAIL_INLINE block_place locate(void const* block) const {
    return place_of(block, {slabs_.state(slab_of(block)).load()});
  }

private:
  /// What one lane gives back, for itself and others.
  struct freed {
    slab_state state;
    u32 slab = 0;
    u32 blocks = 0;
  };

  /// Collective: releases what the lanes did to their blocks, and clears the slots' bits. Leaves
  /// the rest to one lane for each slab.
  template <lane_group Lanes>
  [[nodiscard]] LARDER_DETAIL_INLINE freed clear_slots(Lanes const& lanes,
                                                       void const* block) const {
    if (lanes.ballot(block != nullptr) == 0) {
      return {};
    }
    // One fence serves both updates: the next owner acquires from the bit if the slab keeps its
    // format, and from the state if it does not. The load is in flight meanwhile.
    slab_state const state{block != nullptr ? slabs_.state(slab_of(block)).load() : 0};
    lanes.sync();
    Platform::release();

    block_place const place = place_of(block, state);
    auto const peers = match(lanes, block != nullptr ? place.slab : none);
    u32 const rank = rank_in(lanes, peers);
    // Blocks that were allocated together lie in a row, and take one atomic for each word.
    u32 const first = lanes.shuffle(place.slot, lowest_bit(peers));
    bool const in_row = (lanes.ballot(place.slot != first + rank) & peers) == 0;
    if (state.capacity() != 0 && (!in_row || rank == 0 || place.slot % 32 == 0)) {
      slots<Platform>{heap_}.clear(place.slab, place.slot, in_row ? count_bits(peers) - rank : 1);
    }
    lanes.sync();
    return {state, place.slab, block != nullptr && rank == 0 ? count_bits(peers) : 0};
  }

  LARDER_DETAIL_SERIAL static void give_back(heap_layout const& heap, freed own) {
    if (own.state.capacity() != 0) {
      slabs<Platform>{heap}.release(own.slab, own.blocks);
    } else if (own.state.is_run()) {
      runs<Platform>{heap}.free(own.slab, own.state.run_length());
    }
  }

  [[nodiscard]] LARDER_DETAIL_INLINE block_place place_of(void const* block,
                                                          slab_state state) const {
    return {state, slab_of(block),
            heap_.classes.slot_at(bytes_into_slab(block) >> unit_shift, state)};
  }

  [[nodiscard]] LARDER_DETAIL_INLINE u32 slab_of(void const* block) const {
    return static_cast<u32>(offset_of(block) >> heap_.byte_shift());
  }

  [[nodiscard]] LARDER_DETAIL_INLINE u64 offset_of(void const* block) const {
    return reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(heap_.data);
  }

  heap_layout const& heap_;
  slabs<Platform> slabs_;
};

} // namespace larder::detail
