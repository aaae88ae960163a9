// Chooses the slab that serves a request for slots: the hinted one, or else, in this order,
//
//   1. a roomy slab of the class, so that freed memory is used again before new;
//   2. an empty slab, unless should_spare says to use up the class's partly filled slabs first;
//   3. any slab of the class that has room;
//   4. an empty slab;
//   5. a slab of a class that is less than twice as large.
//
// To open a slab is to reserve its first slots, and to give it a slot size if necessary.
//
// The warps that share a hint find its slab full at the same moment. Each proposes a new slab by
// compare-and-swap on the hint, and the losers adopt the winner's. Any of them may then open it, so
// nobody waits for the winner.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/detail/device/access.hpp>
#include <larder/heap/detail/device/hints.hpp>
#include <larder/heap/detail/device/slab_sets.hpp>
#include <larder/heap/detail/device/slabs.hpp>
#include <larder/heap/detail/device/slot_request.hpp>
#include <larder/heap/detail/tuning.hpp>
#include <larder/platform/bits.hpp>

namespace larder::detail {

/// What a leader remembers from one attempt to the next.
class search_history {
public:
  enum flag : u32 { // NOLINT(performance-enum-size,cppcoreguidelines-use-enum-class): bits of a
                    // word.
    met_full_slab = 1U << 19U, ///< Opening an empty slab would only replace one that has filled.
    is_thrifty = 1U << 20U,    ///< Empty slabs are scarce, so the next attempt tries choice 3.
    is_exhausted = 1U << 21U,  ///< The sets list nothing that fits.
    met_crowd = 1U << 22U,     ///< Too many warps contend for the hint.
  };

  [[nodiscard]] LARDER_FN constexpr bool has(flag which) const { return (word_ & which) != 0; }
  LARDER_FN constexpr void set(flag which, bool value) {
    word_ = (word_ & ~which) | (value ? which : 0U);
  }

  /// Whether `slab` is the last hinted slab that granted nothing.
  [[nodiscard]] LARDER_FN constexpr bool has_missed(u32 slab) const {
    return (word_ & missed_mask) == slab + 1;
  }

  /// Records that a hinted slab granted nothing. `led` says that the hint was another warp's
  /// proposal; if that slab is full already, the hint is heavily contended.
  LARDER_DETAIL_INLINE void note_miss(slot_request const& request, reservation const& got,
                                      bool led) {
    word_ = (word_ & ~missed_mask) | (got.slab + 1);
    if (got.before.size() == request.format.size && got.before.count() != 0) {
      set(met_full_slab, !got.before.has_freed() && !sharing_is_costly);
      set(met_crowd, led || (attempts() == 0 && request.is_contended(got.before.count())));
    }
  }

  /// How often, up to 3, another warp's proposal was full when the class could get no more hints.
  [[nodiscard]] LARDER_FN constexpr u32 overloads() const { return (word_ >> 23U) % 4; }
  LARDER_FN constexpr void note_overload() { word_ += overloads() < 3 ? 1U << 23U : 0; }

  /// The attempts so far. It wraps from 127 to 64, so it stays high and still varies random
  /// choices.
  [[nodiscard]] LARDER_FN constexpr u32 attempts() const { return word_ >> 25U; }
  LARDER_FN constexpr void note_attempt() { word_ = (word_ + (1U << 25U)) | (word_ & (1U << 31U)); }

private:
  static constexpr u32 missed_mask = (1U << 19U) - 1;

  u32 word_ = 0;
};

/// Makes one attempt at a reservation. The retry loop is in retry_slot, which the whole group
/// runs, so that the leader does not split from its warp.
template <heap_access Heap> class room_finder {
public:
  LARDER_DETAIL_INLINE room_finder(Heap const& heap, slot_request const& request,
                                   search_history& history)
      : heap_(heap), request_(request), history_(history), sets_(heap), slabs_(heap),
        choice_(heap, request) {}

  /// Searches the sets if the hint is of no use. If it grants nothing, the
  /// caller retries unless the history says is_exhausted.
  [[nodiscard]] LARDER_DETAIL_INLINE reservation try_again() {
    if (history_.has(search_history::met_crowd)) {
      bool const by_far = history_.attempts() != 0;
      if (!choice_.widen(by_far) && by_far) {
        history_.note_overload();
      }
      history_.set(search_history::met_crowd, false);
    }
    history_.note_attempt();
    seen_ = choice_.load();
    candidate next = hinted();
    if (next.slab == none || history_.has_missed(next.slab)) {
      next = search();
      if (next.slab == none) {
        return {};
      }
      next = agree_on(next);
    }
    slot_format const format =
        heap_.is_class_set(next.set) ? heap_.classes().format_of(next.set) : request_.format;
    reservation const got = next.set == heap_geometry::empty_set || next.set == from_proposal
                                ? slabs_.open_or_add(next.slab, format, request_.wanted)
                                : add(next.slab, format);
    if (got.granted != 0) {
      make_known(next, got);
    } else {
      mend(next);
      if (next.slab == seen_.slab()) {
        history_.note_miss(request_, got, next.set == from_proposal);
      }
    }
    return got;
  }

  /// Moves the hint from the slab `from`, which is nearly full, to a roomy slab if it finds one. It
  /// leaves stale bits to the search that follows once the slab is full.
  LARDER_DETAIL_INLINE void move_on(u32 from) const {
    u32 const set = heap_.roomy_set(own_class());
    u64 const root = sets_.root_of(set);
    if (root == 0) {
      return;
    }
    set_pick const found = sets_.template pick<false>(set, root, hash(request_.warp + from));
    if (!found.was_misled() &&
        choice_.replace(hint::open(from), hint::open(found.slab)).word == hint::open(from).word) {
      sets_.erase(set, found.slab);
    }
  }

private:
  struct candidate {
    u32 slab = none;
    u32 set = none; ///< The set that listed the slab, or from_hint or from_proposal.
  };
  static constexpr u32 from_hint = none;
  static constexpr u32 from_proposal = none - 1; ///< Another warp proposed it in the hint.

  [[nodiscard]] LARDER_DETAIL_INLINE u32 own_class() const {
    return heap_.class_set(request_.format);
  }

  /// One past the largest class that may serve the request: those below twice its size may, or all
  /// of them if it is aligned.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 end_of_classes() const {
    size_classes const classes = heap_.classes();
    u32 const twice = 2 * request_.format.size;
    return request_.alignment_shift != 0 || twice > classes.largest_slot()
               ? classes.count()
               : classes.class_of(classes.fitting(twice));
  }

  [[nodiscard]] LARDER_DETAIL_INLINE candidate hinted() const {
    // A proposal may be stale, from an earlier launch, and must not open a scarce slab then. So it
    // is treated as a plain hint, which only joins a slab that is in use.
    bool const joins =
        seen_.is_open() || (is_scarce(heap_, seen_.slab()) && !request_.fills_half_a_slab());
    return {seen_.slab(), joins ? from_hint : from_proposal};
  }

  [[nodiscard]] LARDER_DETAIL_INLINE reservation add(u32 slab, slot_format format) const {
    slab_state const before = slabs_.add(slab, format, request_.wanted).before;
    return hinted_grant(heap_, slab, before, format, request_.wanted);
  }

  /// Picks a slab from the sets, in the order given at the top of this file. If it returns none,
  /// the caller retries unless the history says is_exhausted.
  [[nodiscard]] LARDER_DETAIL_SERIAL candidate search() {
    u32 const page_slabs = heap_.read(&heap_.header()->pages.cursor) / slab_pages;
    set_survey const roots = sets_.survey(own_class());
    u32 const random = hash(Heap::thread() + (history_.attempts() * golden_step) + seen_.word);
    // After a few failed attempts, other warps are probably taking the roomy slabs too.
    bool const tries_roomy = history_.attempts() <= tuning::roomy_attempts;
    u32 set = heap_.roomy_set(own_class());
    u64 root = tries_roomy ? roots.roomy : 0;
    if (root == 0 && roots.has_room &&
        (roots.empty == 0 || history_.has(search_history::is_thrifty))) {
      set = roots.empty != 0
                ? own_class()
                : sets_.class_with_room(own_class(), end_of_classes(), request_.alignment_shift);
      root = set != none ? sets_.root_of(heap_geometry::among_many(set)) : 0;
    }
    if (root == 0 && roots.empty == 0) {
      // If the chosen class's root was cleared just now, other classes may still have room: retry.
      if (!heap_.is_class_set(set)) {
        give_up();
      }
      return {};
    }
    set_pick found;
    if (root != 0) {
      found = sets_.pick(heap_geometry::among_many(set), root, random);
    }
    // At first only one warp in eight prunes a stale bit, or they would all contend for its word.
    bool const prunes = choice_.rivals() == 0 || random % 8 == 0 || history_.attempts() > 4;
    // The others go on to an empty slab. A roomy set that many warps have just drained is mostly
    // stale bits, and each further try would cost a whole attempt.
    if (root == 0 || (found.was_misled() && !prunes && roots.empty != 0 &&
                      !history_.has(search_history::is_thrifty))) {
      set = heap_geometry::empty_set;
      found = sets_.pick_empty(roots.empty, random, empty_window());
    }
    if (found.was_misled() && prunes) {
      sets_.prune(set, found.stale_level, found.stale_index);
    }
    if (set == heap_geometry::empty_set && found.slab != none && roots.has_room &&
        should_spare(found.slab, page_slabs)) {
      history_.set(search_history::is_thrifty, true);
      return {};
    }
    if (history_.attempts() > tuning::thrifty_attempts) {
      history_.set(search_history::is_thrifty, false);
    }
    return {found.slab, set};
  }

  /// Whether to leave an empty slab alone, and try the class's partly filled slabs first.
  ///
  /// Replacing a slab that has filled adds no partly filled one, so that is usually allowed. But
  /// mixed calls keep such a slab for every hint of many classes. In a tight heap they fill those
  /// instead, or the empty slabs would run out and most later blocks would be guests.
  [[nodiscard]] LARDER_DETAIL_INLINE bool should_spare(u32 empty_slab, u32 page_slabs) const {
    bool const is_tight = request_.pattern == warp_pattern::mixed &&
                          empty_slab < page_slabs + (heap_.slabs / 8 * tuning::tight_slab_eighths);
    bool const replaces = history_.has(search_history::met_full_slab) && !is_tight;
    return is_scarce(heap_, empty_slab, page_slabs) && !request_.fills_half_a_slab() && !replaces &&
           !history_.has(search_history::is_thrifty) &&
           history_.attempts() <= tuning::thrifty_attempts;
  }

  /// How many of the highest empty slabs to pick from at random. The window is wide enough that
  /// warps seldom collide, and grows with each retry, but is capped so that slots do not scatter
  /// over the heap. In a mixed call the other classes compete too, so it starts wider.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 empty_window() const {
    u32 const rivals = choice_.rivals();
    constexpr u32 each =
        sharing_is_costly ? tuning::window_for_each_cpu_rival : tuning::window_for_each_rival;
    u32 const first =
        request_.pattern == warp_pattern::mixed ? 2 * each * (rivals + 1) : (each * rivals) + 1;
    u32 const most = (request_.fills_half_a_slab() ? 2 * rivals : 0) +
                     (heap_.slabs / tuning::empty_window_share);
    return smaller(first << smaller(2 * (history_.attempts() - 1), 12U), most);
  }

  /// Proposes the slab `own` to the warps that share the hint. Returns it, or the slab that one of
  /// them proposed first. A request that keeps finding their proposals full stops proposing, and
  /// uses `own` by itself.
  LARDER_DETAIL_SERIAL candidate agree_on(candidate own) {
    bool const nearly_full = heap_.is_class_set(own.set);
    bool const larger_class = nearly_full && own.set != own_class();
    // A class's set may still list a scarce slab that has emptied. It must not be proposed, or
    // another warp would open it, however far down it lies. Its count alone does not tell, since
    // that may hold adds that are about to be taken back.
    bool const has_emptied = own.set != heap_geometry::empty_set && is_scarce(heap_, own.slab) &&
                             !state_of(heap_, own.slab).holds_slots();
    if (!larger_class && !has_emptied && history_.overloads() < (nearly_full ? 1U : 3U)) {
      hint const expected = seen_;
      seen_ = choice_.replace(expected, hint::proposed(own.slab));
      if (seen_.word != expected.word && seen_.word != 0 && !history_.has_missed(seen_.slab())) {
        return {seen_.slab(), from_proposal};
      }
      seen_ = seen_.word == expected.word ? hint::proposed(own.slab) : seen_;
    }
    if (!nearly_full && own.set != heap_geometry::empty_set) {
      // A roomy set is only advice, so this needs no recheck.
      sets_.erase(heap_geometry::among_many(own.set), own.slab);
    }
    return own;
  }

  /// After a grant from a slab that this request chose or opened: lets others find the rest of its
  /// room, through the hint if that names the slab, and otherwise through the roomy set.
  LARDER_DETAIL_INLINE void make_known(candidate used, reservation const& got) const {
    if ((used.set == from_hint && seen_.is_open()) ||
        (used.set == from_proposal && got.before.count() != 0)) {
      return;
    }
    if (got.before.count() == 0) {
      choice_.note_opening();
    }
    if (seen_.slab() == used.slab) {
      choice_.replace(seen_, hint::open(used.slab));
    } else if (!heap_.is_class_set(used.set) &&
               got.before.count() + got.granted <= roomy_count(request_.format.capacity)) {
      sets_.insert(heap_.roomy_set(own_class()), used.slab);
    }
  }

  /// Corrects a set that listed a slab with no room. If another thread took an empty slab first,
  /// that thread erases it. After several attempts this one does, since the other may be stalled.
  LARDER_DETAIL_INLINE void mend(candidate lost) const {
    if (heap_.is_class_set(lost.set) ||
        (lost.set == heap_geometry::empty_set && history_.attempts() > 3)) {
      slabs_.relist(lost.set, lost.slab);
    }
  }

  /// Reports that no slab has room. It clears the hint too, which saves the next failing request an
  /// add and its undoing.
  LARDER_DETAIL_INLINE void give_up() {
    history_.set(search_history::is_exhausted, true);
    if (seen_.word != 0) {
      choice_.replace(seen_, hint{});
    }
  }

  Heap const& heap_;
  slot_request const& request_;
  search_history& history_;
  slab_sets<Heap> sets_;
  slabs<Heap> slabs_;
  hint_choice<Heap> choice_;
  hint seen_;
};

} // namespace larder::detail
