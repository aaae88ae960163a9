// Steers concurrent requests for pages to different places. Its words are in format/header.hpp.
//
// A ticket is the next stretch of pages at a shared cursor, drawn with one add. It owns nothing,
// but tickets do not overlap, so callers fill a large gap without contention. Fresh pages are those
// that the cursor has not yet passed.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/kernel_std.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/detail/device/access.hpp>
#include <larder/heap/detail/device/gap_tree.hpp>
#include <larder/heap/detail/tuning.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/lane_group.hpp>

namespace larder::detail {

/// The advice that a caller gets from page_adviser::arrive.
struct page_outlook {
  u32 ticket = none;
  u32 extent = 0;        ///< If not 0, the pages below this have gaps that are worth a look.
  u32 glances = 0;       ///< To make there before drawing a ticket. With 0, the caller probes.
  bool is_alone = false; ///< No other call is asking for pages.
  bool is_fresh = false; ///< The cursor has not been moved back, so the ticket is likely free.
};

template <heap_access Heap> class page_adviser {
public:
  LARDER_FN explicit page_adviser(Heap const& heap) : heap_(heap) {}

  /// The end of the pages that have memory.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 limit() const { return present_slabs(heap_) * slab_pages; }

  /// Collective: adds the lanes to the demand, and draws their tickets together if no probe is due.
  template <calling_lanes Lanes>
  [[nodiscard]] LARDER_DETAIL_INLINE page_outlook arrive(Lanes const& lanes,
                                                         page_request request) const {
    auto const own = pool(lanes, request, request.length, false);
    page_outlook outlook;
    if (own.leads) {
      outlook = look_ahead(count_bits(own.peers), own.pages.total, request.alignment == 1);
    }
    // The old mask is only a key here: lanes with equal `peers` were in one pool. A lane whose
    // leader misses this step goes on with no advice.
    static_assert(tuning::frugal_glances < 8);
    u32 const packed = (outlook.extent << 4U) | (outlook.glances << 1U) | u32{outlook.is_fresh};
    u32 ticket = none;
    u32 const told = lanes.step([&](step_group<Lanes> const& group) {
      auto const same = match(group, own.peers);
      u32 const from = lowest_bit(same); // The leader was the lowest.
      ticket = group.shuffle(outlook.ticket, from);
      return group.shuffle(packed, from);
    });
    return {ticket != none ? ticket + own.pages.below : none, told >> 4U, (told >> 1U) % 8,
            outlook.is_alone, (told & 1U) != 0};
  }

  /// Collective: removes the lanes from the demand's callers, and the pages of those that `failed`
  /// from its pages.
  template <calling_lanes Lanes>
  LARDER_DETAIL_INLINE void leave(Lanes const& lanes, page_request request, bool failed) const {
    if (auto const own = pool(lanes, request, failed ? request.length : 0, true); own.leads) {
      demand().fetch_add(0 - (count_bits(own.peers) * page_advice::one_caller) - own.pages.total);
    }
  }

  /// The first page of a new ticket, or none if that many pages do not fit above the cursor.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 draw_ticket(u32 pages) const {
    return draw_ticket(cursor().load(), pages, limit());
  }

  /// Moves the cursor past a block that was not placed by a ticket, unless it is there already.
  LARDER_DETAIL_INLINE void pass(u32 end) const {
    if (cursor().load() < end) {
      cursor().fetch_max(end);
    }
  }

  /// Call after losing a race for the gap that starts at `page`. If the cursor has reached the end
  /// of the heap, and samples suggest that the gap holds many blocks, this moves the cursor there,
  /// so that tickets share the gap out.
  LARDER_DETAIL_INLINE void return_cursor_to(u32 page, u32 length) const {
    u32 const position = cursor().load();
    u32 const end = limit();
    if (position + length <= end || page + (u64{16} * length) >= end) {
      return;
    }
    LARDER_DETAIL_NO_UNROLL
    for (u32 blocks = 4; blocks <= 16; blocks += 4) {
      if (has_page_bit(heap_, page_bit::used, page + (blocks * length))) {
        return;
      }
    }
    extent().fetch_max(position);
    cursor().compare_exchange(position, page + length);
  }

  LARDER_DETAIL_INLINE void note_growth(page_range added) const {
    demand().fetch_add(added.end - added.first);
    pass(added.end);
  }

  /// Removes freed pages from the demand. Once most pages below the cursor are free, it moves the
  /// cursor back to page 0.
  LARDER_DETAIL_INLINE void note_free(u32 pages) const {
    u64 const live = (demand().fetch_add(u64{0} - pages) - pages) % page_advice::one_caller;
    if (u32 const position = cursor().load(); live == 0 || tuning::rewind_ratio * live < position) {
      extent().exchange(0);
      cursor().exchange(0);
    }
  }

private:
  [[nodiscard]] LARDER_DETAIL_INLINE auto demand() const {
    return heap_.at(&heap_.header()->pages.demand);
  }
  [[nodiscard]] LARDER_DETAIL_INLINE auto cursor() const {
    return heap_.at(&heap_.header()->pages.cursor);
  }
  [[nodiscard]] LARDER_DETAIL_INLINE auto extent() const {
    return heap_.at(&heap_.header()->pages.extent);
  }

  /// Lanes that make one atomic operation together.
  template <bit_word Mask> struct page_pool {
    Mask peers;
    partial_sum pages;
    bool leads;
  };

  /// A step: pools the lanes that want short, unaligned blocks of one heap, and adds up `pages`.
  template <calling_lanes Lanes>
  [[nodiscard]] LARDER_DETAIL_INLINE auto pool(Lanes const& lanes, page_request request, u32 pages,
                                               bool is_leaving) const {
    constexpr u32 length_bits = 10;
    bool const joins = request.length - 1 < (1U << length_bits) - 1 && request.alignment == 1;
    u64 const key =
        joins ? reinterpret_cast<std::uintptr_t>(heap_.data) + (is_leaving ? 1 : 0) : lanes.lane();
    return lanes.step([&](step_group<Lanes> const& group) {
      auto const peers = match(group, key);
      partial_sum const sum = sum_over<length_bits>(group, peers, pages);
      bool const leads = request.length != 0 && rank_in(group, peers) == 0;
      return page_pool<typename step_group<Lanes>::mask>{peers, joins ? sum : partial_sum{0, pages},
                                                         leads};
    });
  }

  /// Run by a pool's leader: adds its `callers` and their `pages` to the demand. If the used part
  /// of the heap has enough gaps it advises a look at those, and otherwise it draws one ticket for
  /// the pool.
  [[nodiscard]] LARDER_DETAIL_SERIAL page_outlook look_ahead(u32 callers, u32 pages,
                                                             bool is_unaligned) const {
    u64 const before = demand().fetch_add((callers * page_advice::one_caller) + pages);
    u32 const position = cursor().load();
    u32 const reach = larger(extent().load(), position);
    u64 const live = before % page_advice::one_caller;
    u32 const end = limit();
    page_outlook outlook{none, 0, 0, before == live && callers == 1, position == reach};
    if (reach > live + (outlook.is_alone ? 0 : live / tuning::tolerated_gap_share)) {
      outlook.extent = smaller(reach, end);
      outlook.glances = glances_for(reach, static_cast<u32>(live), end);
    } else if (is_unaligned && (!outlook.is_alone || starts_a_gap(position, end))) {
      outlook.ticket = draw_ticket(position, pages, end);
    }
    return outlook;
  }

  /// How hard to look for a gap, when `live` pages lie below `reach` in a heap of `end` pages. Each
  /// caller that finds none takes fresh pages, and once those run out everyone must probe, which is
  /// several times slower. So callers look longer if gaps have used up much of a half-empty heap.
  [[nodiscard]] LARDER_FN static constexpr u32 glances_for(u32 reach, u32 live, u32 end) {
    if (reach >= end / 8 * tuning::ample_page_eighths) {
      return 0;
    }
    bool const is_frugal = reach > end / 8 * tuning::frugal_page_eighths && live < end / 2;
    return is_frugal ? tuning::frugal_glances : 1;
  }

  [[nodiscard]] LARDER_DETAIL_INLINE bool starts_a_gap(u32 page, u32 end) const {
    return page == 0 || (page <= end && has_page_bit(heap_, page_bit::used, page - 1));
  }

  /// As the public form, for a caller that has just read the cursor as `position`, and the limit as
  /// `end`.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 draw_ticket(u32 position, u32 pages, u32 end) const {
    if (u64{position} + pages > end) {
      return none;
    }
    u32 const ticket = cursor().fetch_add(pages);
    if (u64{ticket} + pages <= end) {
      return ticket;
    }
    cursor().fetch_min(smaller(ticket, end));
    return none;
  }

  Heap const& heap_;
};

} // namespace larder::detail
