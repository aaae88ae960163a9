// Hints remember where a class last found room. They own nothing, so any value in range is safe
// and they need no ordering.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/platform.hpp>
#include <larder/heap/request.hpp>
#include <larder/heap/slab_state.hpp>
#include <larder/platform/bits.hpp>
#include <larder/platform/lanes.hpp>
#include <larder/platform/loop_hints.hpp>

namespace larder::detail {

/// Zero names no slab.
struct hint {
  u32 word = 0;

  /// The slab had room in the hint's class.
  LARDER_FN static constexpr hint open(u32 slab) { return {(slab << 2U) | 1U}; }

  /// The slab was chosen, but may not be formatted yet; anyone may do that.
  LARDER_FN static constexpr hint proposed(u32 slab) { return {(slab << 2U) | 2U}; }

  [[nodiscard]] LARDER_FN constexpr bool is_open() const { return (word & 1U) != 0; }
  [[nodiscard]] LARDER_FN constexpr u32 open_slab() const { return word >> 2U; }
  [[nodiscard]] LARDER_FN constexpr u32 slab() const { return word == 0 ? none : open_slab(); }
};

/// The hint that one group of lanes uses for one class.
///
/// Neighbouring groups form a team that shares a hint, so a small launch opens few slabs. A class
/// starts with few hints, and learns to spread over more when slabs fill so fast that their
/// sharers queue up. So the slabs held open follow the demand that a class has seen.
template <platform Platform> class hint_choice {
public:
  LARDER_DETAIL_INLINE hint_choice(heap_layout const& heap, slot_request const& request)
      : heap_(heap), request_(request), spread_(heap.min_spread) {
    // The first teams have the same hint at any spread, which saves a small launch this load.
    if (request.team >> spread_ != 0) {
      spread_ = smaller(spread_ + learned().load(), widest(request.among == company::crowd));
    }
  }

  [[nodiscard]] LARDER_DETAIL_INLINE hint load() const { return {cell().load()}; }

  /// Returns the hint that was found, which is `expected` on success.
  LARDER_DETAIL_INLINE hint replace(hint expected, hint desired) const {
    return {cell().compare_exchange(expected.word, desired.word)};
  }

  /// Whether the hint has too many sharers, judging by the state that one met in its full slab. The
  /// excess of its count is what others had added, and not yet taken back.
  [[nodiscard]] LARDER_DETAIL_INLINE bool is_crowded(slab_state met) const {
    u32 const bearable = sharing_is_costly ? 0 : (met.capacity() / 32) + (2 * request_.wanted);
    return met.count() >= met.capacity() + bearable;
  }

  /// Moves to one of more hints. Returns false if the class has all that it should have.
  LARDER_DETAIL_INLINE bool widen(bool by_much) {
    company const among = afresh(request_.among);
    u32 const groups = team_size(heap_.classes.slots_of(request_.units), among);
    // Teams that fill most of a slab waste little if each has a hint of its own. A launch that is
    // repeated then finds, in one step, the slabs that it had before. A lone SYCL work-item only
    // guesses that it is in a crowd.
    bool const dense = among == company::crowd && request_.wanted > 1 &&
                       2 * groups * 32 * request_.units > heap_.classes.slab_units;
    u32 const running_teams = resident_threads / 32 / smaller(groups, 16U);
    u32 const most = dense ? widest(true) : smaller(highest_bit(running_teams), widest(false));
    if (spread_ >= most) {
      return false;
    }
    u32 const stride = among == company::mixed ? 3 : 2;
    spread_ = dense ? most : smaller(spread_ + (by_much ? stride : 1), most);
    if (learned().load() < spread_ - heap_.min_spread) {
      learned().fetch_max(spread_ - heap_.min_spread);
    }
    return true;
  }

  /// An estimate of how many other hints may be looking for a slab.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 rivals() const {
    return smaller(smaller(request_.team, 1U << spread_), resident_threads / 64);
  }

private:
  /// Teams that may leave most of their slab free must not hold more than an eighth of the heap.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 widest(bool fills_slabs) const {
    return heap_.max_spread - (fills_slabs ? 0 : 3);
  }

  [[nodiscard]] LARDER_DETAIL_INLINE auto cell() const {
    // The fold brings in the high bits, for kernels in which only every so many groups allocate.
    u32 const row = (request_.team ^ (request_.team >> spread_)) & ((1U << spread_) - 1);
    u32 const index = (row * heap_.hint_row) + request_.size_class;
    return Platform::at(heap_, heap_.hints + (index & heap_.hint_mask));
  }

  /// In several copies, since every call reads one. Like sizes share an entry, so that the groups
  /// of a mixed call all read one cache line.
  [[nodiscard]] LARDER_DETAIL_INLINE auto learned() const {
    u32 const copy = request_.team & ((1U << heap_.min_spread) - 1);
    u32 const doubling = highest_bit(request_.units | 4U) - 2;
    u32 const entry = (4 * doubling) + (request_.units >> doubling);
    return Platform::at(heap_, heap_.spreads + ((copy * heap_layout::spread_row) + entry));
  }

  heap_layout const& heap_;
  slot_request request_;
  u32 spread_; // The class has 2^spread_ hints.
};

} // namespace larder::detail
