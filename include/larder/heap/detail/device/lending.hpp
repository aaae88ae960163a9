// How a slab lends its free cells (its slots, or else its pages) to guests, and gets them back.
//
// Lent cells are reserved and claimed like any others, so the slab keeps its use, and its own
// blocks come and go as before. They are freed when the last user of the guest map leaves.
// guest_ledger, in format/guest_map.hpp, counts the users.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/detail/device/access.hpp>
#include <larder/heap/detail/device/guests.hpp>
#include <larder/heap/detail/device/page_map.hpp>
#include <larder/heap/detail/device/slabs.hpp>
#include <larder/heap/detail/format/guest_map.hpp>
#include <larder/platform/lanes.hpp>
#include <larder/platform/loop_hints.hpp>

namespace larder::detail {

template <heap_access Heap> class lender {
public:
  LARDER_FN lender(Heap const& heap, u32 slab) : heap_(heap), slabs_(heap), slab_(slab) {}

  /// Makes the caller a user of the guest map, and returns the ledger's old value. If that has
  /// `closing` set, the caller must not touch the map. In either case it must call leave.
  [[nodiscard]] LARDER_DETAIL_INLINE u64 enter() const {
    u64 const before = ledger().fetch_add(guest_ledger::one_user);
    Heap::acquire();
    return before;
  }

  /// Lends the slab's free cells to its guest map, of which the caller is a user. It takes one word
  /// of the bitmap at a time, so that several users share the work, each from a random word.
  /// Returns whether it lent any.
  [[nodiscard]] LARDER_DETAIL_SERIAL bool lend_all(u32 random) const {
    ledger().fetch_add(guest_ledger::one_lender);
    slab_state state = state_of(heap_, slab_);
    bool has_lent = false;
    u32 const words = divide_up(cells_in(heap_, state).capacity, 64U);
    LARDER_DETAIL_NO_UNROLL
    for (u32 turn = 0; turn != words && has_free_cells(heap_, slab_, state); ++turn) {
      u32 const ahead = scale_to(random, words) + turn;
      u32 const index = ahead < words ? ahead : ahead - words;
      u64 won = state.size() != 0 ? borrow_slots(index, state) : borrow_pages(index, state);
      u32 const size = cells_in(heap_, state).size;
      has_lent |= won != 0;
      Heap::acquire(); // The two fences order the cells' last owners before their guests.
      Heap::release();
      LARDER_DETAIL_NO_UNROLL
      while (won != 0) {
        u32 const first = lowest_bit(won);
        u32 const end = first + low_zeros(~(won >> first));
        guest_map<Heap>{heap_, slab_}.open(((64 * index) + first) * size,
                                           ((64 * index) + end) * size);
        won &= ~low_bits<u64>(end);
      }
      state = state_of(heap_, slab_);
    }
    ledger().fetch_add(0 - guest_ledger::one_lender);
    slabs_.note_more_room(slab_);
    return has_lent;
  }

  /// Frees the guest [first, end), if that is not empty, and ends the caller's use of the map. The
  /// `end` of a whole guest may be given as none. Returns the pages that the caller must have the
  /// tree measure.
  [[nodiscard]] LARDER_DETAIL_SERIAL static page_range leave(Heap const& heap, u32 slab, u32 first,
                                                             u32 end) {
    lender const self{heap, slab};
    page_range unmeasured;
    if (first != end) {
      guest_map<Heap>{heap, slab}.vacate(first,
                                         end != none ? end : end_of_guest(heap, slab, first));
    }
    Heap::release();
    if (self.ledger().fetch_add(0 - guest_ledger::one_user) == guest_ledger::one_user &&
        self.ledger().compare_exchange(0, guest_ledger::closing) == 0) {
      Heap::acquire();
      unmeasured = self.give_all_back();
    } else if (first == end) {
      return {};
    }
    self.slabs_.note_more_room(slab);
    return unmeasured;
  }

private:
  [[nodiscard]] LARDER_DETAIL_INLINE auto ledger() const { return heap_.at(heap_.ledger(slab_)); }

  /// Reserves and claims the free slots of one word of the bitmap, and returns the bits that it
  /// won. If there are any, the slab still has the slot size of `state`.
  [[nodiscard]] LARDER_DETAIL_INLINE u64 borrow_slots(u32 index, slab_state state) const {
    u32 const capacity = heap_.classes().capacity_of(state.size());
    auto const word = heap_.at(heap_.slot_bitmap(slab_) + index);
    u64 wanted = ~word.load() & bits_within(index, 0, capacity);
    if (wanted == 0) {
      return 0;
    }
    // As slabs::add, but a slab that is picked lends too, and an empty one does not.
    reservation const held{
        {slabs_.state(slab_).fetch_add(count_bits(wanted))}, slab_, count_bits(wanted)};
    slab_state const open{held.before.word & ~slab_state::picked};
    u32 const granted =
        open.count() != 0 ? granted_by(open, {state.size(), capacity}, held.added) : 0;
    wanted &= granted < held.added ? low_bits<u64>(nth_bit(wanted, granted)) : wanted;
    u64 const won = wanted != 0 ? wanted & ~word.fetch_or(wanted) : 0;
    if (won != 0) {
      slabs_.state(slab_).fetch_or(slab_state::lends);
    }
    // If this fills the slab, its bit in the class's set goes stale, and a later search clears it.
    if (count_bits(won) != held.added) {
      slabs_.lower_count(slab_, held.added - count_bits(won));
    }
    return won;
  }

  /// Claims the free pages of one word, and returns the bits that it won. All the lent pages share
  /// one pin, which is added together with the flag `lends`.
  [[nodiscard]] LARDER_DETAIL_INLINE u64 borrow_pages(u32 index, slab_state state) const {
    if (!state.has(slab_state::lends) &&
        slabs_.state(slab_).compare_exchange(state.word, state.word + slab_state::lends +
                                                             slab_state::one_pin) != state.word) {
      return 0;
    }
    return index < 2
               ? ~heap_.at(heap_.page_bits(page_bit::used) + (2 * slab_) + index).fetch_or(~u64{0})
               : 0;
  }

  /// Frees all the lent cells, and reopens the ledger, which the caller has set to `closing`. No
  /// guest is left, so each run of lent units consists of whole cells.
  [[nodiscard]] LARDER_DETAIL_SERIAL page_range give_all_back() const {
    slab_state const state{slabs_.state(slab_).fetch_and(~slab_state::lends)};
    bool const has_lent = state.has(slab_state::lends);
    u32 const size = cells_in(heap_, state).size;
    u64* const words = cell_bitmap(heap_, slab_, state);
    u32 cells = 0;
    u32 first = 0;
    LARDER_DETAIL_NO_UNROLL
    for (u32 end = 0; has_lent; first = end) {
      end = guest_map<Heap>{heap_, slab_}.close_next(first);
      if (end == none) {
        break;
      }
      Heap::release();
      page_range const run{small_divide(first, size), small_divide(end, size)};
      LARDER_DETAIL_NO_UNROLL
      for (u32 index = run.first / 64; 64 * index < run.end; ++index) {
        clear_bits(heap_.at(words + index), bits_within(index, run.first, run.end));
      }
      cells += run.end - run.first;
    }
    Heap::release();
    page_range unmeasured;
    if (has_lent && state.size() != 0) {
      slabs_.lower_count(slab_, cells);
    } else if (has_lent) {
      unmeasured = page_map<Heap>{heap_}.unpin(slab_);
    }
    ledger().fetch_add(guest_ledger::closing); // The top bit, so this clears it.
    return unmeasured;
  }

  Heap const& heap_;
  slabs<Heap> slabs_;
  u32 slab_;
};

} // namespace larder::detail
