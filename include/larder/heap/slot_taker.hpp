// Slots for the lanes of one call.
//
//   lanes of one class     their leader                                  each lane takes its
//   form a group       ->  finds a slab, reserves slots, claims a row -> slot, or finds another
//   (grouping)             (find_room)   (slabs)         (slots)         (slots)
//
// A lone thread is a group of one, and runs the same code.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/find_room.hpp>
#include <larder/heap/grouping.hpp>
#include <larder/heap/hint.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/platform.hpp>
#include <larder/heap/request.hpp>
#include <larder/heap/slabs.hpp>
#include <larder/heap/slots.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/lane_group.hpp>
#include <larder/platform/loop_hints.hpp>

#include <cstddef>

namespace larder::detail {

/// What a leader has got for its group.
struct haul {
  reservation held;
  u32 row = 0;           ///< Of the slots that `held` names, those that are claimed.
  bool unhinted = false; ///< The class is new here, or the last request for it failed.
};

/// Collective. The leaders' atomics saw the last owners' releases; this hands that on to all.
template <platform Platform, lane_group Lanes>
LARDER_DETAIL_INLINE void acquire_together(Lanes const& lanes) {
  Platform::acquire();
  lanes.sync();
}

/// Every member is collective. Sizes are in units, and a lane that wants no slot passes 0.
template <platform Platform, lane_group Lanes> class slot_taker {
public:
  LARDER_FN slot_taker(heap_layout const& heap, Lanes const& lanes) : heap_(heap), lanes_(lanes) {}

  /// The short cut, for lanes that all want the same and find it side by side in the hinted slab.
  /// Either all get a block, or none does and the highest has `got` something to go on with.
  [[nodiscard]] LARDER_DETAIL_INLINE std::byte* take_row(u32 units, u32 alignment,
                                                         haul& got) const {
    u32 unsettled = 0;
    std::byte* const block = in_step(lanes_, [&](auto const& group) -> std::byte* {
      mask const all = members_of(group);
      u32 const wanted = count_bits(all);
      bool const fit_one_slab = (wanted * units) - 1 < heap_.classes.slab_units;
      if (!all_equal(group, group_key(units, alignment)) || !fit_one_slab) {
        return nullptr;
      }
      u32 const leader = highest_bit(all);
      if (group.lane() == leader) {
        slot_demand const demand{units, alignment, wanted, lanes_.id(),
                                 company_of_equals<Lanes>(wanted)};
        got = try_hint(heap_, demand, unsettled);
      }
      acquire_together<Platform>(group);
      bool const complete = wanted <= 32 && got.row == low_bits<u32>(wanted);
      u32 const slot = group.shuffle(got.held.before.count(), leader) + rank_in(group, all);
      u32 const slab = group.shuffle(got.held.slab, leader);
      u32 const size = group.shuffle(complete ? got.held.before.size() : 0, leader);
      return size != 0 ? address_of(slab, slot, size) : nullptr;
    });
    // Out here, so that it is compiled once. No block may be freed until it is done.
    if (unsettled != 0) {
      slabs<Platform>{heap_}.settle(got.held.slab, heap_.classes.fitting(units, alignment),
                                    unsettled, got.held.before);
    }
    in_step(lanes_, [](auto const& group) { group.sync(); });
    return block;
  }

  /// After take_row: whether it is plain already that nothing fits.
  [[nodiscard]] LARDER_DETAIL_INLINE bool is_hopeless(u32 units, haul const& got) const {
    slab_sets<Platform> const sets{heap_};
    return ballot(got.unhinted && !sets.survey(heap_.classes.fitting(units)).any) != 0;
  }

  /// The general way. A lane that wants no slot gets its `block` back.
  [[nodiscard]] LARDER_DETAIL_INLINE std::byte* take(u32 units, u32 alignment, haul got,
                                                     std::byte* block) const {
    u32 const id = lanes_.id();
    grouping<mask> own = in_step(lanes_, [&](auto const& group) {
      return form_groups(group, heap_.classes, units, alignment, id);
    });
    LARDER_DETAIL_NO_UNROLL
    for (mask waiting = own.asking; waiting != 0; own.peers &= waiting) {
      if (own.peers >> lanes_.lane() == 1 && got.held.granted == 0) {
        slot_demand const demand{own.units, alignment, count_bits(own.peers), afresh(own.id),
                                 afresh(own.among)};
        got = lead(heap_, demand, got.held);
        block = nullptr; // It is so already, but this frees its registers for the call above.
      }
      u32 const leader = own.peers != 0 ? highest_bit(own.peers) : lanes_.lane();
      got = in_step(lanes_, [&](auto const& group) { return from_leader(group, got, leader); });

      u32 const rank = rank_in(lanes_, own.peers) % bits_in<mask>; // Tells the compiler its range.
      if (own.peers != 0 && rank < got.held.granted) {
        block = address_of(got.held.slab, own_slot(got, rank, own.id), got.held.before.size());
        own.peers = 0;
      }
      got.held.granted = 0;
      // Groups of this call may hide room from each other, so none gives up while any is served.
      mask const before = waiting;
      waiting = ballot(own.peers != 0);
      if (waiting == before) {
        // Nothing fits the rounded size, but something may still fit the lane's own.
        own.peers = own.peers != 0 && own.units != units ? own_bit(lanes_) : 0;
        own.units = units;
        waiting = ballot(own.peers != 0);
      }
    }
    return block;
  }

private:
  using mask = typename Lanes::mask;

  [[nodiscard]] LARDER_DETAIL_INLINE mask ballot(bool vote) const {
    return in_step(lanes_, [=](auto const& group) { return group.ballot(vote); });
  }

  /// The leader's part of the short cut. Leaves in `unsettled` what it added, if that is not plain.
  LARDER_DETAIL_SERIAL static haul try_hint(heap_layout const& heap, slot_demand demand,
                                            u32& unsettled) {
    slot_request const request = request_for(heap.classes, demand);
    hint const seen = hint_choice<Platform>{heap, request}.load();
    if (!seen.is_open()) {
      return {{}, 0, seen.word == 0};
    }
    slab_state const before = slabs<Platform>{heap}.add(seen.open_slab(), request.wanted);
    u32 const room = heap.classes.room_in(before, request.size_class);
    reservation const held{before, seen.open_slab(), smaller(room, request.wanted)};
    unsettled = is_plain(before, room, request.wanted) ? 0 : request.wanted;
    return {held, slots<Platform>{heap}.claim_row(held)};
  }

  /// The leader's part of the general way: some slots for its group, or none if nothing fits.
  LARDER_DETAIL_SERIAL static haul lead(heap_layout const& heap, slot_demand demand,
                                        reservation last) {
    reservation const held =
        room_finder<Platform>{heap, request_for(heap.classes, demand)}.reserve(last);
    return {held, slots<Platform>{heap}.claim_row(held)};
  }

  template <lane_group Group>
  LARDER_DETAIL_INLINE static haul from_leader(Group const& group, haul own, u32 leader) {
    acquire_together<Platform>(group);
    u32 const low = group.shuffle(static_cast<u32>(own.held.before.word), leader);
    u32 const high = group.shuffle(static_cast<u32>(own.held.before.word >> 32U), leader);
    u32 const slab = group.shuffle(own.held.slab, leader);
    u32 const granted = group.shuffle(own.held.granted, leader);
    reservation const held{slab_state{(u64{high} << 32U) | low}, slab, granted};
    return {held, group.shuffle(own.row, leader)};
  }

  [[nodiscard]] LARDER_DETAIL_INLINE u32 own_slot(haul const& got, u32 rank, u32 group) const {
    if (rank < 32 && ((got.row >> rank) & 1U) != 0) {
      return got.held.before.count() + rank;
    }
    u32 const slot = slots<Platform>{heap_}.claim_any(got.held.slab, got.held.before, rank, group);
    Platform::acquire();
    return slot;
  }

  [[nodiscard]] LARDER_DETAIL_INLINE std::byte* address_of(u32 slab, u32 slot, u32 size) const {
    u32 const offset = slot * size * unit_bytes;
    return heap_.data + (u64{slab} * heap_.slab_bytes) + offset;
  }

  heap_layout const& heap_;
  Lanes const& lanes_;
};

} // namespace larder::detail
