// Chooses where a block of pages goes. Pages are taken from the bottom of the heap up.
//
// Concurrent callers that all searched for the best place would all contend for the same one. So
// they get their candidates from these sources, in turn:
//
//   a glance   the tightest gap in a few regions, chosen at random, while there are fresh pages;
//   a probe    the same in a wider part of the heap, through the tree of gaps, once they run low;
//   a ticket   the next pages at a shared cursor; see page_advice.hpp;
//   a search   first fit from the ticket on, and then from page 0, so that null means nothing fits.
//
// A candidate is only a suggestion, which must then be checked and claimed. A caller that is alone
// takes the lowest gap that fits, and always from its first page, which makes available() exact.
//
// This is a state machine in one loop, so that each part is inlined once. Nested calls would add
// their registers to every kernel that allocates.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/detail/device/access.hpp>
#include <larder/heap/detail/device/gap_tree.hpp>
#include <larder/heap/detail/device/page_advice.hpp>
#include <larder/heap/detail/device/page_map.hpp>
#include <larder/heap/detail/device/skip_slots.hpp>
#include <larder/heap/detail/tuning.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/lane_group.hpp>
#include <larder/platform/loop_hints.hpp>

namespace larder::detail {

/// A request for pages, and the number of places that have been tried for it.
struct page_search {
  page_request request;
  u32 turn = 0;
};

template <heap_access Heap> class page_placer {
public:
  LARDER_DETAIL_INLINE page_placer(Heap const& heap, page_search& search, page_outlook outlook)
      : heap_(heap), tree_(heap), map_(heap), adviser_(heap), request_(search.request),
        turn_(search.turn) {
    if (request_.length == 0) {
      set(source::done, none);
    } else if (outlook.ticket != none) {
      set(outlook.is_alone || !outlook.is_fresh ? source::ticket : source::fresh_ticket,
          outlook.ticket);
      turn_ = outlook.is_alone ? lone_turn : 0;
    } else if (outlook.is_alone) {
      set(source::last_search, 0);
    } else if (outlook.extent != 0) {
      bool const is_short = padded_length() < tuning::glance_regions * gap_span(1) / 2;
      set(is_short && outlook.glances != 0 ? source::glance : source::probe, outlook.extent);
      turn_ = source_ == source::glance ? tuning::gap_probes - outlook.glances : 0;
    }
  }

  /// Collective: the first page of a block that is now the caller's, or none.
  template <calling_lanes Lanes> [[nodiscard]] LARDER_DETAIL_INLINE u32 place(Lanes const& lanes) {
    LARDER_DETAIL_NO_UNROLL
    do {
      tree_.measure(lanes, source_ != source::done ? take_turn() : page_range{});
    } while (lanes.any(source_ != source::done));
    return position_;
  }

private:
  /// Where the next candidate comes from. The comments say what `position_` holds in each state.
  // NOLINTNEXTLINE(performance-enum-size): on a GPU a byte would cost instructions.
  enum class source : u32 {
    done,         ///< The block's first page, or none.
    undecided,    ///< Nothing. The next turn draws a ticket.
    glance,       ///< The end of the part of the heap that has gaps.
    probe,        ///< The same.
    fresh_ticket, ///< The ticket, which is claimed without checking it first.
    ticket,       ///< The ticket.
    search,       ///< The page from which the search continues.
    last_search,  ///< The same, for one that started at page 0.
  };

  /// Marks the first turn of a caller that is alone.
  static constexpr u32 lone_turn = 1U << 30U;

  LARDER_DETAIL_INLINE void set(source next, u32 position) {
    source_ = next;
    position_ = position;
  }

  /// Glances and probes both end at the turn gap_probes. Glances are fewer, so they start later.
  [[nodiscard]] LARDER_DETAIL_INLINE bool seeks_gaps() const {
    return source_ == source::glance || source_ == source::probe;
  }

  /// Tries one place. Returns the pages that the tree should now measure.
  [[nodiscard]] LARDER_DETAIL_SERIAL page_range take_turn() {
    page_range unmeasured;
    u32 const first = suggest(unmeasured);
    if (first == none ? source_ == source::last_search : try_place(first, unmeasured)) {
      set(source::done, first);
    } else if (turn_ == lone_turn || (source_ == source::search && first == none)) {
      set(source::last_search, 0);
    } else if (seeks_gaps() ? turn_ + 1 >= tuning::gap_probes : source_ < source::search) {
      source_ = source::undecided;
    }
    ++turn_;
    return unmeasured;
  }

  [[nodiscard]] LARDER_DETAIL_INLINE u32 random() const {
    return hash(Heap::thread() + (golden_step * (turn_ + (request_.length << 8U))));
  }

  /// The length of a gap that holds the block, however the gap is aligned.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 padded_length() const {
    return request_.length + request_.alignment - 1;
  }

  /// The first page of the next candidate, or none. Sets `unmeasured` to any pages that the tree
  /// should measure.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 suggest(page_range& unmeasured) {
    if (seeks_gaps()) {
      u32 const gap = find_gap(unmeasured);
      if (gap != none || turn_ + 1 < tuning::gap_probes) {
        bool const fits = gap != none && gap + padded_length() <= position_;
        return fits ? aligned_page(heap_, gap, request_.alignment) : none;
      }
      source_ = source::undecided;
    }
    bool starts_at_random = false;
    if (source_ == source::undecided) {
      // If a caller's ticket is occupied, a search from there would take the next caller's pages,
      // and so on down the line. So a caller first draws a few new tickets instead.
      u32 const ticket = adviser_.draw_ticket(padded_length());
      starts_at_random = ticket == none;
      if (starts_at_random) {
        set(source::search, scale_to(random(), adviser_.limit()));
      } else if (turn_ < tuning::gap_probes + tuning::ticket_tries) {
        set(source::ticket, aligned_page(heap_, ticket, request_.alignment));
      } else {
        set(source::search, ticket);
      }
    }
    if (source_ == source::fresh_ticket || source_ == source::ticket) {
      return position_;
    }
    u32 const first = tree_.first_fit({position_, adviser_.limit()}, request_);
    // A random start in the middle of a gap would cut it in two.
    return starts_at_random && first - position_ < request_.alignment ? none : first;
  }

  /// The first page of a gap found by a glance or a probe, or none.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 find_gap(page_range& unmeasured) const {
    u32 const noise = random() | 1U;
    u32 region = scale_to(noise, position_) >> gap_span_shift(1);
    if (source_ == source::probe) {
      if (page_range const page{region * gap_span(1), (region * gap_span(1)) + 1};
          !tree_.is_measured(page)) {
        unmeasured = page;
      }
      u32 level = 2;
      for (u32 wider = 3; wider <= top_gap_level; ++wider) {
        level += gap_span(wider - 1) / tuning::probe_window_blocks < request_.length ? 1U : 0U;
      }
      u32 const gap = tree_.tight_fit(level, region >> (3 * (level - 1)), padded_length(), noise);
      if (gap == none || (gap & gap_tree<Heap>::in_region) == 0) {
        return gap;
      }
      region = (gap & ~gap_tree<Heap>::in_region) >> gap_span_shift(1);
    }
    return tree_.glance(region, source_ == source::glance ? tuning::glance_regions : 1,
                        padded_length(), noise);
  }

  /// Tries to claim the pages from `first` on. Most sources check them with loads first: that is
  /// cheaper than undoing a failed claim, and tells a search how far it can skip.
  [[nodiscard]] LARDER_DETAIL_INLINE bool try_place(u32 first, page_range& unmeasured) {
    page_range const pages{first, first + request_.length};
    bool const looks = source_ != source::fresh_ticket && source_ != source::glance;
    if (page_obstacle const obstacle = looks ? map_.last_obstacle(pages) : page_obstacle{};
        obstacle.end != 0) {
      if (source_ >= source::search) {
        position_ = obstacle.is_slots ? pass_slots(obstacle.end) : obstacle.end;
      }
      // Measuring slows every later free in the region, so tickets do without.
      if (!obstacle.is_slots && source_ != source::ticket) {
        unmeasured = {obstacle.end - 1, obstacle.end};
      }
      return false;
    }
    bool const taken = map_.claim(pages, false);
    if (taken) {
      map_.mark(pages);
    }
    if (source_ >= source::search && taken) {
      adviser_.pass(pages.end);
    } else if (source_ >= source::search) {
      adviser_.return_cursor_to(first, request_.length);
      source_ = source::undecided;
    }
    unmeasured = tree_.if_measured(pages);
    return taken;
  }

  /// The next page from `from` on that starts enough adjacent slabs that may be free of slots.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 pass_slots(u32 from) const {
    return slab_pages * skip_slots(heap_, from / slab_pages, present_slabs(heap_),
                                   divide_up(request_.length, slab_pages));
  }

  Heap const& heap_;
  gap_tree<Heap> tree_;
  page_map<Heap> map_;
  page_adviser<Heap> adviser_;
  page_request const& request_;
  u32& turn_;
  source source_ = source::undecided;
  u32 position_ = 0;
};

} // namespace larder::detail
