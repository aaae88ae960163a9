// Claims and frees pages.
//
// Whoever changes a page's `used` bit from 0 to 1 owns the page, provided that its pin on the slab
// holds; see slab_state. A block has one pin on each slab that it touches. The bits and the pin are
// tried at once, and both are taken back if either fails.
//
// Only a block's owner changes its `first` and `last` bits and its overhang, which record its
// extent. All these words are relaxed. A claim ends with an acquire fence, and a free has a release
// fence between clearing the extent and clearing `used`, so the next owner sees neither the old
// extent nor late writes to the block.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/detail/device/access.hpp>
#include <larder/heap/detail/device/gap_tree.hpp>
#include <larder/heap/detail/device/page_advice.hpp>
#include <larder/heap/detail/device/slab_sets.hpp>
#include <larder/heap/detail/device/slabs.hpp>
#include <larder/heap/detail/format/guard_format.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/lanes.hpp>
#include <larder/platform/loop_hints.hpp>

namespace larder::detail {

/// A used page, or a slab of slots, that lies in a candidate's way.
struct page_obstacle {
  u32 end = 0; ///< The page after it; 0 if there is none.
  bool is_slots = false;
};

template <heap_access Heap> class page_map {
public:
  LARDER_FN explicit page_map(Heap const& heap) : heap_(heap), sets_(heap), slabs_(heap) {}

  /// The highest obstacle among some pages, which lets a search skip the furthest. It only reads.
  [[nodiscard]] LARDER_DETAIL_SERIAL page_obstacle last_obstacle(page_range pages) const {
    page_obstacle found;
    repeat_while(slabs_under(pages), [&](u32 turn) {
      u32 const slab = slabs_below(pages.end) - 1 - turn;
      slab_state const state = state_of(heap_, slab);
      u64 const low = used(2 * slab).load() & within(2 * slab, pages);
      u64 const high = used((2 * slab) + 1).load() & within((2 * slab) + 1, pages);
      if (state.holds_slots()) {
        found = {(slab + 1) * slab_pages, true};
      } else if ((low | high) != 0) {
        found.end = (slab * slab_pages) + (high != 0 ? 64 + bit_width(high) : bit_width(low));
      }
      return found.end == 0;
    });
    return found;
  }

  /// Claims all the pages or none. If the claim `extends` a block of the caller's, that block's pin
  /// serves for the slab in which it ends. Even after a failure the caller must update the tree,
  /// since another thread may have measured the bits that were briefly set.
  [[nodiscard]] LARDER_DETAIL_SERIAL bool claim(page_range pages, bool extends) const {
    u32 const first_pinned = extends ? slabs_below(pages.first) : pages.first / slab_pages;
    u32 slab = pages.first / slab_pages;
    u64 opened = 0; // Of the current leaf of the empty set.
    repeat_while(slabs_under(pages), [&](u32 /*turn*/) {
      if (!claim_in(slab, pages, slab >= first_pinned, opened)) {
        return false;
      }
      if (opened != 0 && (slab % 64 == 63 || slab + 1 == slabs_below(pages.end))) {
        sets_.finish_erasing(slab / 64, opened, sets_.erase_empty(slab / 64, opened));
        opened = 0;
      }
      ++slab;
      return true;
    });
    if (slab == slabs_below(pages.end)) {
      Heap::acquire();
      return true;
    }
    Heap::release();
    release({pages.first, larger(pages.first, slab * slab_pages)},
            {smaller(first_pinned, slab + 1), slab + 1});
    if (extends) {
      slabs_.note_more_room(pages.first / slab_pages);
    }
    return false;
  }

  /// Records where a block that the caller has claimed starts and ends.
  LARDER_DETAIL_INLINE void mark(page_range block) const {
    marks(page_bit::first, block.first).fetch_or(bit_of(block.first));
    if (is_in_one_slab(block)) {
      marks(page_bit::last, block.end - 1).fetch_or(bit_of(block.end - 1));
    } else {
      heap_.at(heap_.overhangs() + (block.first / slab_pages)).exchange(block.end);
    }
  }

  LARDER_DETAIL_INLINE void unmark(page_range block) const {
    clear_bits(marks(page_bit::first, block.first), bit_of(block.first));
    if constexpr (guarded) {
      Heap::release(); // A double free that sees the end unmarked must see the start so too.
    }
    if (is_in_one_slab(block)) {
      clear_bits(marks(page_bit::last, block.end - 1), bit_of(block.end - 1));
    }
  }

  /// Frees the live block that starts at page `first`, but for its first `kept` pages. Returns the
  /// pages that the caller must have the tree measure.
  [[nodiscard]] LARDER_DETAIL_SERIAL page_range free(u32 first, u32 kept) const {
    page_range const block{first, end_of_pages(heap_, first)};
    u32 const from = first + kept;
    unmark(block);
    if (from != block.first) {
      mark({block.first, from});
    }
    page_adviser<Heap>{heap_}.note_free(block.end - from);
    Heap::release();
    release({from, block.end},
            {from != block.first ? slabs_below(from) : from / slab_pages, slabs_below(block.end)});
    if (kept != 0) {
      slabs_.note_more_room((from - 1) / slab_pages);
    }
    return gap_tree<Heap>{heap_}.if_measured({from, block.end});
  }

  /// Drops one pin from a slab, for pages whose bits the caller has cleared. Returns the pages that
  /// the caller must have the tree measure.
  [[nodiscard]] LARDER_DETAIL_INLINE page_range unpin(u32 slab) const {
    release({}, {slab, slab + 1});
    return gap_tree<Heap>{heap_}.if_measured({slab * slab_pages, (slab + 1) * slab_pages});
  }

  /// Makes the live block that starts at page `first` longer, if the pages after it are free.
  [[nodiscard]] LARDER_DETAIL_SERIAL bool extend(u32 first, u32 length) const {
    page_adviser<Heap> const adviser{heap_};
    page_range const added{end_of_pages(heap_, first), first + length};
    if (added.end > adviser.limit() || last_obstacle(added).end != 0) {
      return false;
    }
    bool const taken = claim(added, true);
    if (taken) {
      unmark({first, added.first});
      mark({first, added.end});
      adviser.note_growth(added);
    }
    gap_tree<Heap> const tree{heap_};
    tree.measure(lone_lane{}, tree.if_measured(added));
    return taken;
  }

private:
  /// The slabs [first, end).
  struct slab_range {
    u32 first;
    u32 end;
  };

  LARDER_FN static constexpr u32 slabs_below(u32 page) { return divide_up(page, slab_pages); }
  LARDER_FN static constexpr u32 slabs_under(page_range pages) {
    return slabs_below(pages.end) - (pages.first / slab_pages);
  }
  LARDER_FN static constexpr bool is_in_one_slab(page_range block) {
    return block.first / slab_pages == (block.end - 1) / slab_pages;
  }
  LARDER_DETAIL_INLINE static u64 within(u32 index, page_range pages) {
    return bits_within(index, pages.first, pages.end);
  }

  [[nodiscard]] LARDER_DETAIL_INLINE auto used(u32 index) const {
    return heap_.at(heap_.page_bits(page_bit::used) + index);
  }
  [[nodiscard]] LARDER_DETAIL_INLINE auto marks(page_bit kind, u32 page) const {
    return heap_.at(heap_.page_bits(kind) + (page / 64));
  }

  /// Claims the part of `pages` that lies in one slab, and sets the slab's bit in `opened` if it
  /// was empty. On failure it clears the bits that it set, but the caller must drop the pin.
  [[nodiscard]] LARDER_DETAIL_INLINE bool claim_in(u32 slab, page_range pages, bool pins,
                                                   u64& opened) const {
    u64 const low = within(2 * slab, pages);
    u64 const high = within((2 * slab) + 1, pages);
    // No result is used until all three atomics are under way, so their latencies overlap.
    slab_state const before{slabs_.state(slab).fetch_add(pins ? slab_state::one_pin : 0)};
    u64 const had_low = low != 0 ? used(2 * slab).fetch_or(low) : 0;
    u64 const had_high = high != 0 ? used((2 * slab) + 1).fetch_or(high) : 0;
    u64 const lost_low = had_low & low;
    u64 const lost_high = had_high & high;
    if (before.holds_slots() || (lost_low | lost_high) != 0) {
      clear_bits(used(2 * slab), low & ~lost_low);
      clear_bits(used((2 * slab) + 1), high & ~lost_high);
      return false;
    }
    dedicate(slab, before);
    opened |= before.is_empty() ? bit_of(slab) : 0;
    return true;
  }

  /// Marks a slab as one of pages, once the caller's pin holds. It clears the slot size, since free
  /// tells pages from slots by the size alone.
  LARDER_DETAIL_INLINE void dedicate(u32 slab, slab_state before) const {
    if (before.size() != 0 || (before.is_empty() && before.has(slab_state::picked))) {
      clear_bits(slabs_.state(slab), slab_state::size_mask | slab_state::picked);
    }
    if (!before.has(slab_state::paged) || (before.is_empty() && before.has(slab_state::surveyed))) {
      slabs_.drop_survey(slab, {slabs_.state(slab).fetch_or(slab_state::paged)});
      Heap::acquire(); // Orders the OR after forget_last_use's clearing of the same bit.
      heap_.at(heap_.paged_slabs() + (slab / 64)).fetch_or(bit_of(slab));
    }
  }

  /// After a release fence: clears the bits of `pages`, and drops a pin from each of `pinned`. It
  /// ends with the fence that the tree needs.
  LARDER_DETAIL_SERIAL void release(page_range pages, slab_range pinned) const {
    LARDER_DETAIL_NO_UNROLL
    for (u32 index = pages.first / 64; 64 * index < pages.end; ++index) {
      clear_bits(used(index), within(index, pages));
    }
    u64 emptied = 0; // Of the current leaf of the empty set.
    LARDER_DETAIL_NO_UNROLL
    for (u32 slab = pinned.first; slab < pinned.end; ++slab) {
      slab_state const now{slabs_.state(slab).fetch_add(0 - slab_state::one_pin) -
                           slab_state::one_pin};
      slabs_.drop_survey(slab, now);
      if (now.is_empty()) {
        emptied |= bit_of(slab);
      } else if (now.holds_slots()) {
        slabs_.list(slab, now); // The pin may have hidden its room.
      }
      if (emptied != 0 && (slab % 64 == 63 || slab + 1 == pinned.end)) {
        sets_.insert_all(heap_geometry::empty_set, slab / 64, emptied);
        emptied = 0;
      }
    }
    Heap::fence();
  }

  Heap const& heap_;
  slab_sets<Heap> sets_;
  slabs<Heap> slabs_;
};

} // namespace larder::detail
