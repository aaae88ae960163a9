// Blocks larger than half a slab are runs of whole slabs, taken from the top of the heap down.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/platform.hpp>
#include <larder/heap/slab_sets.hpp>
#include <larder/heap/slabs.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/lane_group.hpp>

#include <cstdint>

namespace larder::detail {

template <platform Platform> class runs {
public:
  LARDER_FN explicit runs(heap_layout const& heap) : heap_(heap), sets_(heap), slabs_(heap) {}

  /// Collective: the first slab of a new run; none if no gap fits, or `length` is 0. Both numbers
  /// are in slabs. The lanes first try for one gap together, so as not to compete with each other,
  /// and then take turns. A lane whose run is `optional` takes no turn.
  template <lane_group Lanes>
  [[nodiscard]] LARDER_DETAIL_INLINE u32 allocate(Lanes const& lanes, u32 length, u32 alignment,
                                                  bool optional) const {
    u32 first = none;
    bool together = lanes.ballot(alignment != 1) == 0;
    length = optional && !together ? 0 : length;
    LARDER_DETAIL_NO_UNROLL
    for (auto asking = lanes.ballot(length != 0); asking != 0; asking = lanes.ballot(length != 0)) {
      u32 const leader = lowest_bit(asking);
      bool const alone = !together || count_bits(asking) == 1;
      bool const takes_part = !alone || lanes.lane() == leader;
      u32 const got = share_a_gap(lanes, leader, takes_part ? length : 0, alignment);
      // If a run does not fit, nor does one that is as long and as strictly aligned.
      u32 const too_long = lanes.shuffle(alone && got == none ? length : none, leader);
      u32 const too_strict = lanes.shuffle(alignment, leader);
      if (got != none || optional || (length >= too_long && alignment >= too_strict)) {
        first = length != 0 ? got : first;
        length = 0;
      }
      together = false;
    }
    return first;
  }

  /// After a release fence.
  LARDER_DETAIL_INLINE void free(u32 first, u32 length) const {
    bool const higher = heap_.slabs - first - length < depth().load();
    release(first, length);
    if (higher) {
      depth().fetch_min(heap_.slabs - first - length);
    }
  }

private:
  /// After a release fence. Also undoes part of a claim.
  LARDER_DETAIL_SERIAL void release(u32 first, u32 length) const {
    LARDER_DETAIL_NO_UNROLL
    for (u32 slab = first; slab != first + length; ++slab) {
      slabs_.state(slab).fetch_and(~slab_state::size_mask);
    }
    LARDER_DETAIL_NO_UNROLL
    for (u32 slab = first; slab < first + length; slab = (slab | 63U) + 1) {
      sets_.insert_all(heap_.empty_set(), slab / 64, members(slab, first + length));
    }
  }

  /// Collective: lays the lanes' runs end to end, and moves on with those whose slabs were taken.
  template <lane_group Lanes>
  [[nodiscard]] LARDER_DETAIL_INLINE u32 share_a_gap(Lanes const& lanes, u32 leader, u32 length,
                                                     u32 alignment) const {
    bool const leads = lanes.lane() == leader;
    partial_sum share = sum_over_lanes(lanes, length);
    // Those who ask at the same time queue up. The first searches. The others first try the place
    // that they draw, and then search with room left for the demand ahead of them.
    u32 const demand = share.total;
    auto const queue = Platform::at(heap_, &heap_.runs->demand);
    u32 skip = leads ? queue.fetch_add(demand) : 0;
    u32 drawn = leads ? heap_.slabs - depth().fetch_add(demand) - demand : none;
    u32 first = none;
    LARDER_DETAIL_NO_UNROLL
    for (u32 rivals = 2; share.total != 0; share = sum_over_lanes(lanes, length), drawn = none) {
      u32 gap = leads ? choose_gap(share.total, alignment, skip, drawn) : none;
      lanes.sync();
      gap = lanes.shuffle(gap, leader);
      if (gap == none) {
        break;
      }
      bool contended = false;
      if (length != 0) {
        if (u32 const blocker = claim(gap + share.below, length); blocker == none) {
          first = gap + share.below;
          length = 0;
        } else {
          // A bit that was merely stale is no reason to leave a gap. One that another cleared is.
          contended = !slabs_.relist(heap_.empty_set(), blocker);
        }
      }
      lanes.sync();
      if (lanes.ballot(contended) != 0) {
        // Whole lengths, so that runs of one length still pack without gaps.
        rivals = smaller(larger(4 * rivals, skip / share.total), heap_.slabs / share.total);
        skip = share.total * scale_to(hash(Platform::thread() + (gap * golden_step)), rivals);
      }
    }
    if (leads) {
      queue.fetch_add(0 - demand);
    }
    return first;
  }

  /// `drawn` is the place that this group drew, or none once that has been tried.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 choose_gap(u32 length, u32 alignment, u32 skip,
                                                    u32 drawn) const {
    if (skip != 0 && alignment == 1 && is_gap(drawn, length)) {
      return drawn;
    }
    u32 const gap = find_gap(length, alignment, skip);
    if (skip == 0 && drawn != none) { // Those who come next should draw what lies below.
      depth().fetch_add(gap != none ? drawn - gap : 0 - length);
    }
    return gap;
  }

  [[nodiscard]] LARDER_DETAIL_INLINE auto depth() const {
    return Platform::at(heap_, &heap_.runs->depth);
  }

  [[nodiscard]] LARDER_DETAIL_INLINE bool is_gap(u32 first, u32 length) const {
    bool empty = first < heap_.slabs && length <= heap_.slabs - first;
    LARDER_DETAIL_NO_UNROLL
    for (u32 slab = first; empty && slab < first + length; slab = (slab | 63U) + 1) {
      empty = (~sets_.leaf(heap_.empty_set(), slab / 64) & members(slab, first + length)) == 0;
    }
    return empty;
  }

  /// The first place that lies `skip` slabs or more below the highest, or else the highest.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 find_gap(u32 length, u32 alignment, u32 skip) const {
    u32 found = none;
    LARDER_DETAIL_NO_UNROLL
    for (u32 end = heap_.slabs;; skip = 0) {
      u32 const gap = gap_below(end, length, alignment);
      if (gap == none || skip == 0 || skip > gap) {
        return gap == none ? found : gap;
      }
      found = gap;
      end = gap + length - skip;
    }
  }

  /// The bits of slabs [from, end) in the leaf that holds `from`.
  LARDER_DETAIL_INLINE static u64 members(u32 from, u32 end) {
    return low_bits<u64>(end - from) << (from % 64);
  }

  /// Takes the slabs from the last down. Overlapping claims go the same way, so one of them wins.
  /// Returns none, or else the slab that was not empty.
  [[nodiscard]] LARDER_DETAIL_SERIAL u32 claim(u32 first, u32 length) const {
    u32 const end = first + length;
    LARDER_DETAIL_NO_UNROLL
    for (u32 slab = end; slab-- != first;) {
      slab_state const mark = slab == first ? slab_state::run_head(length) : slab_state::run_tail();
      if (slab_state guess; !slabs_.take_if_empty(slab, mark.word, guess)) {
        Platform::release(); // For the sets from which take_if_empty erased them.
        release(slab + 1, end - slab - 1);
        return slab;
      }
    }
    LARDER_DETAIL_NO_UNROLL
    for (u32 slab = first; slab < end; slab = (slab | 63U) + 1) {
      sets_.erase_empty(slab / 64, members(slab, end), [] {});
    }
    return none;
  }

  /// The highest place below `end` where the set of empty slabs shows room, or none.
  [[nodiscard]] LARDER_DETAIL_SERIAL u32 gap_below(u32 end, u32 length, u32 alignment) const {
    auto const phase =
        static_cast<u32>(reinterpret_cast<std::uintptr_t>(heap_.data) >> heap_.byte_shift());
    u64 empty = 0;
    u32 loaded = none;
    // Slabs [below, end) are empty.
    LARDER_DETAIL_NO_UNROLL
    for (u32 below = end;;) {
      u32 const needed = length + ((phase + end - length) & (alignment - 1));
      if (end - below >= needed) {
        return end - needed;
      }
      if (below == 0) {
        return none;
      }
      u32 const leaf = (below - 1) / 64;
      if (leaf != loaded) {
        empty = sets_.leaf(heap_.empty_set(), leaf);
        loaded = leaf;
      }
      u64 const in_reach = low_bits<u64>(below - (leaf * 64));
      if (empty == 0) {
        end = below = (sets_.leaf_below(heap_.empty_set(), leaf) + 1) * 64; // none + 1 is 0.
      } else if (((empty >> ((below - 1) % 64)) & 1U) != 0) {
        below = (leaf * 64) + width_of(~empty & in_reach);
      } else {
        end = below = (leaf * 64) + width_of(empty & in_reach);
      }
    }
  }

  LARDER_DETAIL_INLINE static u32 width_of(u64 bits) {
    return bits == 0 ? 0 : highest_bit(bits) + 1;
  }

  heap_layout const& heap_;
  slab_sets<Platform> sets_;
  slabs<Platform> slabs_;
};

} // namespace larder::detail
