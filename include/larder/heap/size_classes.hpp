#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/slab_state.hpp>
#include <larder/platform/bits.hpp>

namespace larder::detail {

/// Sizes are counted in units of 16 bytes, which is also the alignment of every block.
inline constexpr u32 unit_shift = 4;
inline constexpr u32 unit_bytes = 1U << unit_shift;

/// Stands for no class, no slab and no set.
inline constexpr u32 none = ~u32{0};

/// The slot sizes of a heap, numbered upwards. Every size up to the square root of a slab has a
/// class of its own. Above that there is one for each number of slots that fit in a slab, so a slab
/// always holds as many blocks of one size as could fit in it.
struct size_classes {
  u32 slab_shift = 0; ///< A slab has 2^slab_shift units.
  u32 exact = 0;      ///< Classes below this have slots of class + 1 units.
  u32 count = 0;
  // These follow from the rest. A kernel reads them from its parameters, and so saves registers.
  u32 slab_units = 0;
  u32 mirror = 0; ///< From `exact` up, a class has mirror - class slots in a slab.

  static constexpr size_classes for_slab(u32 shift) {
    u32 const exact_sizes = 1U << ((shift + 1) / 2);
    u32 const all = exact_sizes + ((1U << shift) / exact_sizes) - 2;
    return {shift, exact_sizes, all, 1U << shift, all + 1};
  }

  /// How many blocks fit in a slab. Here and below, 1 <= units <= slab_units / 2.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 slots_of(u32 units) const {
    return small_divide(slab_units, units);
  }

  /// The class for a size, given slots_of(units).
  [[nodiscard]] LARDER_FN constexpr u32 holding(u32 units, u32 capacity) const {
    return units <= exact ? units - 1 : mirror - capacity;
  }

  [[nodiscard]] LARDER_DETAIL_INLINE u32 fitting(u32 units, u32 alignment = 1) const {
    return aligned(holding(units, slots_of(units)), alignment);
  }

  /// The first class from this one whose slots are all aligned; at the latest that of two a slab.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 aligned(u32 size_class, u32 alignment) const {
    LARDER_DETAIL_NO_UNROLL
    while (!aligns(size_class, alignment)) {
      ++size_class;
    }
    return size_class;
  }

  /// The class of a slab of slots.
  [[nodiscard]] LARDER_FN constexpr u32 of(slab_state state) const {
    return holding(state.size(), state.capacity());
  }

  /// The slots that a slab has left for one class.
  [[nodiscard]] LARDER_FN constexpr u32 room_in(slab_state state, u32 size_class) const {
    return of(state) == size_class ? state.room() : 0;
  }

  [[nodiscard]] LARDER_DETAIL_INLINE slab_state format(u32 size_class) const {
    bool const by_size = size_class < exact;
    u32 const known = by_size ? size_class + 1 : mirror - size_class;
    u32 const derived = slots_of(known);
    return by_size ? slab_state::of_slots(known, derived) : slab_state::of_slots(derived, known);
  }

  /// Whether every slot of a class is aligned. `alignment` is in units, and a power of two.
  [[nodiscard]] LARDER_DETAIL_INLINE bool aligns(u32 size_class, u32 alignment) const {
    return alignment == 1 || (format(size_class).size() & (alignment - 1)) == 0;
  }

  /// The slot that starts `offset` units into a slab. capacity / slab_units is just under
  /// 1 / size, and near enough that rounding up makes it exact.
  [[nodiscard]] LARDER_FN constexpr u32 slot_at(u32 offset, slab_state state) const {
    return static_cast<u32>(((u64{offset} * state.capacity()) + (slab_units - 1)) >> slab_shift);
  }

  /// Rounds up to one of four sizes a doubling, and to a multiple of `step`, a power of two, so
  /// that lanes with different sizes can share a class. The largest classes are that far apart
  /// already.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 shared_size(u32 units, u32 step) const {
    if (units > slab_units / 8) {
      return slots_of(slots_of(units));
    }
    u32 const below = ((1U << (highest_bit(units | 4U) - 2)) - 1) | (step - 1);
    return (units + below) & ~below;
  }
};

} // namespace larder::detail
