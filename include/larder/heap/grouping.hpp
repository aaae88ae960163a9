// Which lanes of a call share a reservation. Each group costs its own atomics, so few are best.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/request.hpp>
#include <larder/heap/size_classes.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/lanes.hpp>

namespace larder::detail {

template <bit_word Mask> struct grouping {
  Mask asking; ///< All the lanes that want a slot.
  Mask peers;  ///< Those in the caller's group; 0 if it wants nothing.
  u32 units;   ///< The size that they share.
  u32 id;      ///< Tells the group from others of that size.
  company among;
};

/// Equal for lanes that may share a class.
LARDER_DETAIL_INLINE u32 group_key(u32 units, u32 alignment) {
  return units | (alignment == 1 ? 0 : highest_bit(alignment) << 20U);
}

template <lane_group Lanes> LARDER_DETAIL_INLINE company company_of_equals(u32 count) {
  return hides_a_crowd<Lanes> || count > 16 ? company::crowd : company::few;
}

/// Collective: what the sizes of a mixed call are rounded to a multiple of. It is at most a quarter
/// of their mean, in which a few large ones count for little, and at most 256 bytes.
template <lane_group Lanes>
LARDER_DETAIL_INLINE u32 rounding_step(Lanes const& lanes, u32 units, u32 asking) {
  u32 const mean = small_divide(total_over_lanes(lanes, smaller(units, 128U)), asking);
  return smaller(1U << highest_bit((mean / 4) | 1U), 16U);
}

/// Collective. A lane that wants no slot passes 0 units. `id` is that of the lanes.
template <lane_group Lanes>
LARDER_DETAIL_INLINE grouping<typename Lanes::mask>
form_groups(Lanes const& lanes, size_classes const& classes, u32 units, u32 alignment, u32 id) {
  auto const asking = lanes.ballot(units != 0);
  grouping<typename Lanes::mask> own{asking, asking, units, id,
                                     company_of_equals<Lanes>(count_bits(asking))};
  if (asking == 0) {
    return own;
  }
  u32 const key = group_key(units, alignment);
  u32 const first_key = lanes.shuffle(key, highest_bit(asking));
  if (lanes.ballot(units != 0 && key != first_key) != 0) {
    u32 const step = rounding_step(lanes, units, count_bits(asking));
    own.units = alignment != 1 ? units : classes.shared_size(units, step);
    own.peers = match(lanes, group_key(own.units, alignment));
    own.among = company::mixed;
  }
  // A group that needs several slabs splits, so that it looks for them all at once.
  if (lanes.ballot(count_bits(own.peers) * own.units > classes.slab_units) != 0) {
    u32 const capacity = classes.slots_of(larger(own.units, 1U));
    u32 const part = small_divide(rank_in(lanes, own.peers), capacity);
    u32 const parts = small_divide(count_bits(own.peers) - 1, capacity) + 1;
    // Mixed groups differ from call to call, so a fixed stride keeps their hints apart.
    own.id = (id * (own.among == company::mixed ? 2 : parts)) + part;
    own.peers &= match(lanes, part);
  }
  own.peers = units != 0 ? own.peers : 0;
  return own;
}

} // namespace larder::detail
