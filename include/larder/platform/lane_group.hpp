// Lanes that run a call together, and the algorithms that need only their primitives.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/platform/bits.hpp>

#include <concepts>

namespace larder::detail {

/// From 1 to 64 lanes, not necessarily adjacent. Every member makes each collective call, at the
/// same point of the program; nothing here works on a subset, since SYCL has no such thing.
template <class Lanes>
concept lane_group = bit_word<typename Lanes::mask> && requires(Lanes const& lanes, u32 value) {
  { lanes.lane() } -> std::same_as<u32>;
  // Tells this group from others that run at the same time. Neighbours have adjacent numbers.
  { lanes.id() } -> std::same_as<u32>;
  // Collective: the lanes that pass true.
  { lanes.ballot(true) } -> std::same_as<typename Lanes::mask>;
  // Collective: the value passed by the member named second.
  { lanes.shuffle(value, value) } -> std::same_as<u32>;
  // Collective: what each lane did before happens before what any does after.
  lanes.sync();
};

/// Returns step(lanes), for a short step that is made of collectives. Where those are cheaper in a
/// group that is known to be whole, the step is compiled a second time for that case.
template <lane_group Lanes, std::invocable<Lanes const&> Step>
LARDER_DETAIL_INLINE auto in_step(Lanes const& lanes, Step const& step) {
  if constexpr (requires { lanes.is_whole(); }) {
    if (lanes.is_whole()) {
      return step(Lanes::whole());
    }
  }
  return step(lanes);
}

/// Collective, though most groups know it without asking.
template <lane_group Lanes>
LARDER_DETAIL_INLINE typename Lanes::mask members_of(Lanes const& lanes) {
  if constexpr (requires { lanes.members(); }) {
    return lanes.members();
  } else {
    return lanes.ballot(true);
  }
}

template <lane_group Lanes> LARDER_DETAIL_INLINE typename Lanes::mask own_bit(Lanes const& lanes) {
  return typename Lanes::mask{1} << lanes.lane();
}

/// How many of `peers` are below the calling lane.
template <lane_group Lanes>
LARDER_DETAIL_INLINE u32 rank_in(Lanes const& lanes, typename Lanes::mask peers) {
  return count_bits(peers & (own_bit(lanes) - 1));
}

/// Collective: the lanes that pass the same key as the caller.
template <lane_group Lanes>
LARDER_DETAIL_INLINE typename Lanes::mask match(Lanes const& lanes, u32 key) {
  if constexpr (requires { lanes.match(key); }) {
    return lanes.match(key);
  } else {
    // One ballot for each bit in which the keys differ.
    auto peers = lanes.ballot(true);
    u32 const difference = key ^ lanes.shuffle(key, lowest_bit(peers));
    for (u32 rest = difference; lanes.ballot(rest != 0) != 0; rest >>= 1U) {
      bool const differs = (rest & 1U) != 0;
      auto const differing = lanes.ballot(differs);
      peers &= differs ? differing : ~differing;
    }
    return peers;
  }
}

/// Collective: whether all the lanes pass the same key.
template <lane_group Lanes> LARDER_DETAIL_INLINE bool all_equal(Lanes const& lanes, u32 key) {
  if constexpr (requires { lanes.all_equal(key); }) {
    return lanes.all_equal(key);
  } else {
    return lanes.ballot(key != lanes.shuffle(key, highest_bit(members_of(lanes)))) == 0;
  }
}

struct partial_sum {
  u32 below; ///< Over the lanes below the caller.
  u32 total;
};

/// Collective: adds up small values, with one ballot for each bit that any of them has.
template <lane_group Lanes>
LARDER_DETAIL_INLINE partial_sum sum_over_lanes(Lanes const& lanes, u32 value) {
  partial_sum sum{0, 0};
  LARDER_DETAIL_NO_UNROLL
  for (u32 bit = 0; lanes.ballot(value != 0) != 0; ++bit, value >>= 1U) {
    auto const having = lanes.ballot((value & 1U) != 0);
    sum.below += rank_in(lanes, having) << bit;
    sum.total += count_bits(having) << bit;
  }
  return sum;
}

/// Collective: the total alone.
template <lane_group Lanes>
LARDER_DETAIL_INLINE u32 total_over_lanes(Lanes const& lanes, u32 value) {
  if constexpr (requires { lanes.reduce_add(value); }) {
    return lanes.reduce_add(value);
  } else {
    return sum_over_lanes(lanes, value).total;
  }
}

} // namespace larder::detail
