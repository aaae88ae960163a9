// What a group of lanes asks of the slabs.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/size_classes.hpp>
#include <larder/platform/bits.hpp>

namespace larder::detail {

/// What the lanes of a call want, which its neighbours' lanes probably do too. A team of such
/// groups is sized as if each took 2^company blocks: a crowd's team then fills one slab, and the
/// others' use so little of one that most of them find it open.
// NOLINTNEXTLINE(performance-enum-size): on a GPU a byte would cost instructions and a register.
enum class company : u32 {
  mixed = 3, ///< Different sizes.
  few = 4,   ///< One size, in up to half a warp.
  crowd = 5, ///< One size, in most of a warp.
};

struct slot_demand {
  u32 units;     ///< Of one block.
  u32 alignment; ///< In units.
  u32 wanted;    ///< Blocks.
  u32 group;     ///< As lane_group's id().
  company among;
};

/// The same, with what follows from it.
struct slot_request : slot_demand {
  u32 size_class;
  u32 team; ///< Neighbouring groups, which share a hint.
};

/// The groups in a team, for a slab of so many slots. Any more would queue up at the slab's state.
LARDER_DETAIL_INLINE u32 team_size(u32 capacity, company among) {
  u32 const most = among == company::crowd ? 32 : 16;
  return larger(smaller(capacity >> static_cast<u32>(among), most), 1U);
}

LARDER_DETAIL_INLINE slot_request request_for(size_classes const& classes, slot_demand demand) {
  u32 const capacity = classes.slots_of(demand.units);
  return {demand, classes.aligned(classes.holding(demand.units, capacity), demand.alignment),
          small_divide(demand.group % (1U << 18U), team_size(capacity, demand.among))};
}

} // namespace larder::detail
