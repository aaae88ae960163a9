// Sets of slabs, as trees of 64-bit words, so that finding a member or none takes three loads.
//
// A set may list too much, and whoever is misled mends it. It never lists too little once all calls
// have returned, because every bit, at every level, obeys one protocol with the word below it:
//
//     to set the bit:     change the word below;  acquire;  set the bit
//     to clear the bit:   clear the bit;  release;  read the word below with an atomic update,
//                         and set the bit again if it is due
//
// The two updates of the word below are ordered. If the clearer's is later, it sees the change. If
// it is earlier, the setter acquires from it, so the setter's bit lands after the clearing.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/heap/layout.hpp>
#include <larder/heap/platform.hpp>
#include <larder/platform/bits.hpp>

#include <concepts>

namespace larder::detail {

struct prospects {
  bool roomy; ///< The class's roomy set may list a slab.
  bool any;   ///< Some set may list a slab that fits.
};

template <platform Platform> class slab_sets {
public:
  LARDER_FN explicit slab_sets(heap_layout const& heap) : heap_(heap) {}

  /// The members among slabs 64 * index and the 63 after it.
  [[nodiscard]] LARDER_DETAIL_INLINE u64 leaf(u32 set, u32 index) const {
    return word(set, 0, index).load();
  }

  /// Call after the update of the slab's state that made it belong.
  LARDER_DETAIL_INLINE void insert(u32 set, u32 slab) const { mark(set, 0, slab / 64, bit(slab)); }

  LARDER_DETAIL_INLINE void insert_all(u32 set, u32 index, u64 members) const {
    mark(set, 0, index, members);
  }

  /// The caller completes the protocol, or else holds a reservation that keeps the slab out of the
  /// set until a later release. The bits above are left for searches to prune.
  LARDER_DETAIL_INLINE void erase(u32 set, u32 slab) const {
    clear_bits(word(set, 0, slab / 64), bit(slab));
  }

  /// The same, but returns whether the slab was listed.
  [[nodiscard]] LARDER_DETAIL_INLINE bool test_and_erase(u32 set, u32 slab) const {
    return (word(set, 0, slab / 64).fetch_and(~bit(slab)) & bit(slab)) != 0;
  }

  /// Erases slabs of one leaf from the empty set. Whoever clears that leaf prunes above it, or else
  /// all who search would rush to do so at once. `meanwhile` runs while the answer is on its way.
  template <std::invocable Meanwhile>
  LARDER_DETAIL_INLINE void erase_empty(u32 index, u64 members, Meanwhile const& meanwhile) const {
    u64 const before = word(heap_.empty_set(), 0, index).fetch_and(~members);
    meanwhile();
    if (before != 0 && (before & ~members) == 0) {
      prune(heap_.empty_set(), 0, index);
    }
  }

  /// Where a request may find room. The three loads are in flight at once.
  [[nodiscard]] LARDER_DETAIL_INLINE prospects survey(u32 size_class) const {
    u64 const roomy = word(heap_.roomy_set(size_class), root, 0).load();
    u64 const empty = word(heap_.empty_set(), root, 0).load();
    u64 const fitting = directory().load() >> (size_class >> heap_.directory_shift);
    return {roomy != 0, (roomy | empty | fitting) != 0};
  }

  /// A random member, or none. A roomy set is only advice, so there it gives up at a stale bit once
  /// it has made `prunes` repairs.
  [[nodiscard]] LARDER_DETAIL_SERIAL u32 pick(u32 set, u32 random, u32 prunes) const {
    u32 index = 0;
    LARDER_DETAIL_NO_UNROLL
    for (u32 level = root;;) {
      u64 const members = word(set, level, index).load();
      random = (random + 1) * golden_step;
      if (members != 0) {
        index = (index * 64) + nth_bit(members, scale_to(random, count_bits(members)));
        if (level-- == 0) {
          return index;
        }
      } else if (level == root || (set > heap_.empty_set() && prunes-- == 0)) {
        return none;
      } else {
        prune(set, level, index);
        level = root;
        index = 0;
      }
    }
  }

  /// A random empty slab from among roughly the lowest `window`, or none.
  [[nodiscard]] LARDER_DETAIL_SERIAL u32 pick_empty(u32 random, u32 window) const {
    u32 const set = heap_.empty_set();
    u32 skip = scale_to(random, divide_up(window, 64U)); // Leaves that are not zero.
    u32 middle = 0; // Mostly has enough leaves, so it is tried without a look at the root.
    LARDER_DETAIL_NO_UNROLL
    for (u32 misled = 0;;) {
      u64 const leaves = word(set, 1, middle).load();
      u32 index = middle; // With `level`, the word that was listed but zero.
      u32 level = 1;
      if (skip < count_bits(leaves)) {
        index = (middle * 64) + nth_bit(leaves, skip);
        level = 0;
        if (u64 const members = leaf(set, index); members != 0) {
          u32 const choices = smaller(count_bits(members), window);
          return (index * 64) + nth_bit(members, scale_to(random * golden_step, choices));
        }
      } else {
        u64 const middles = word(set, root, 0).load();
        if (middles == 0) {
          return none;
        }
        u64 const later = middles & (~u64{1} << middle);
        bool const misleads = leaves == 0 && ((middles >> middle) & 1U) != 0;
        skip = later != 0 ? skip - count_bits(leaves) : scale_to(random, skip);
        middle = lowest_bit(later != 0 ? later : middles);
        if (!misleads) {
          continue;
        }
      }
      // Mostly, whoever cleared this word is about to prune above it.
      if (++misled > 2) {
        prune(set, level, index);
      }
    }
  }

  /// Given a leaf that was found to be zero: the highest leaf below it that may not be, or none.
  [[nodiscard]] LARDER_DETAIL_INLINE u32 leaf_below(u32 set, u32 index) const {
    u64 leaves = word(set, 1, index / 64).load() & (bit(index) - 1);
    LARDER_DETAIL_NO_UNROLL
    for (index /= 64; leaves == 0; leaves = word(set, 1, --index).load()) {
      if (index == 0) {
        return none;
      }
    }
    return (index * 64) + highest_bit(leaves);
  }

  /// The lowest class from `least` up that lists a slab with room and aligns its slots, or none.
  [[nodiscard]] LARDER_DETAIL_SERIAL u32 class_with_room(u32 least, u32 alignment) const {
    u32 const shift = heap_.directory_shift;
    u64 groups = directory().load() & ~low_bits<u64>(least >> shift);
    LARDER_DETAIL_NO_UNROLL
    for (; groups != 0; groups &= groups - 1) {
      u32 const group = lowest_bit(groups);
      bool any = false;
      LARDER_DETAIL_NO_UNROLL
      for (u32 set = group << shift; set != group_end(group); ++set) {
        if (word(set, root, 0).load() != 0) {
          if (set >= least && heap_.classes.aligns(set, alignment)) {
            return set;
          }
          any = true;
        }
      }
      if (!any) {
        prune_directory(group);
      }
    }
    return none;
  }

private:
  static constexpr u32 root = heap_layout::set_levels - 1;

  LARDER_FN static constexpr u64 bit(u32 index) { return u64{1} << (index % 64); }

  [[nodiscard]] LARDER_DETAIL_INLINE auto word(u32 set, u32 level, u32 index) const {
    return Platform::at(heap_, heap_.sets + heap_.set_word(set, level, index));
  }

  /// A level above the roots of the classes' sets, so that one load shows that nothing fits.
  [[nodiscard]] LARDER_DETAIL_INLINE auto directory() const {
    return Platform::at(heap_, heap_.directory);
  }

  [[nodiscard]] LARDER_DETAIL_INLINE u32 group_end(u32 group) const {
    return smaller((group + 1) << heap_.directory_shift, heap_.classes.count);
  }

  /// Sets bits in a word. Whoever makes a word non-zero answers for the bit above it. For empty
  /// slabs it goes on to the root, so that a thread which is held up here hides only one leaf.
  LARDER_DETAIL_SERIAL void mark(u32 set, u32 level, u32 index, u64 bits) const {
    LARDER_DETAIL_NO_UNROLL
    for (; level <= root; ++level, bits = bit(index), index /= 64) {
      Platform::acquire();
      if (word(set, level, index).fetch_or(bits) != 0 && (level == 0 || set != heap_.empty_set())) {
        return;
      }
    }
    if (set < heap_.classes.count) {
      Platform::acquire();
      directory().fetch_or(bit(set >> heap_.directory_shift));
    }
  }

  /// Clears the bit above a word that was found to be zero, and so on upwards.
  LARDER_DETAIL_SERIAL void prune(u32 set, u32 level, u32 index) const {
    LARDER_DETAIL_NO_UNROLL
    for (; level != root; ++level, index /= 64) {
      u64 const above = word(set, level + 1, index / 64).fetch_and(~bit(index));
      Platform::release();
      if (word(set, level, index).fetch_or(0) != 0) {
        mark(set, level + 1, index / 64, bit(index));
        return;
      }
      if (above != bit(index)) {
        return;
      }
    }
  }

  LARDER_DETAIL_INLINE void prune_directory(u32 group) const {
    clear_bits(directory(), bit(group));
    Platform::release();
    LARDER_DETAIL_NO_UNROLL
    for (u32 set = group << heap_.directory_shift; set != group_end(group); ++set) {
      if (word(set, root, 0).fetch_or(0) != 0) {
        Platform::acquire();
        directory().fetch_or(bit(group));
      }
    }
  }

  heap_layout const& heap_;
};

} // namespace larder::detail
