// Small situations, each built around one of the heap's races. A slab holds two blocks of `half`,
// four of `quarter`, or a run of one.
#pragma once

#include "tests/heap/trial.hpp"

namespace test::scenarios {

enum block_name : std::uint8_t { a, b, c, d, e, f, g, h };

inline constexpr std::size_t slab = trial::slab_bytes;
inline constexpr std::size_t half = slab / 2;
inline constexpr std::size_t quarter = slab / 4;

inline replacement take(block_name name, std::size_t bytes) { return {name, bytes}; }
inline replacement give(block_name name) { return {name, 0}; }

inline lane_scripts thread(std::same_as<replacement> auto... steps) {
  return {.lanes = {script{steps...}}};
}

/// Each lane makes one call.
inline lane_scripts group(std::same_as<replacement> auto... calls) {
  return {.lanes = {script{calls}...}};
}

inline std::vector<scenario> retirement() {
  return {{"the last free meets a reservation",
           {0},
           {take(a, half)},
           {thread(give(a)), thread(take(b, half))}},
          {"a third thread wants the slab for another size",
           {0},
           {take(a, half)},
           {thread(give(a)), thread(take(b, half)), thread(take(c, quarter))}},
          {"a full slab empties under a request",
           {0},
           {take(a, half), take(b, half)},
           {thread(give(a)), thread(give(b)), thread(take(c, half))}},
          {"two threads want the same freed slots",
           {0},
           {take(a, quarter), take(b, quarter), take(c, quarter), give(a)},
           {thread(take(d, quarter)), thread(take(e, quarter), give(e))}}};
}

inline std::vector<scenario> stale_hints() {
  return {{"the hinted slab changes its size",
           {0},
           {take(a, half), give(a)},
           {thread(take(b, half)), thread(take(c, quarter), give(c))}},
          {"the hinted slab is a run that is freed and reused",
           {0},
           {take(a, half), give(a), take(b, slab)},
           {thread(take(c, half)), thread(give(b), take(d, quarter))}},
          {"a stale add hides the last free",
           {0},
           {take(a, half), give(a), take(b, quarter)},
           {thread(take(c, half)), thread(give(b)), thread(take(d, slab))}}};
}

/// Slabs 0 and 64 are in different leaves of a set.
inline std::vector<scenario> summary_bits() {
  return {{"a leaf is emptied and refilled",
           {0, 1},
           {take(a, slab)},
           {thread(take(b, half)), thread(give(a))}},
          {"the root is cleared as another leaf fills",
           {0, 64},
           {take(a, slab)},
           {thread(take(b, half)), thread(give(a)), thread(take(c, quarter))}},
          {"a search prunes a class that regains room",
           {0},
           {take(a, half), take(b, half)},
           {thread(take(c, quarter)), thread(give(a))}}};
}

inline std::vector<scenario> large_and_small() {
  return {{"a run and a slot want the same slab",
           {0, 1},
           {},
           {thread(take(a, 2 * slab), give(a)), thread(take(b, half))}},
          {"two runs overlap across leaves",
           {63, 64, 65},
           {},
           {thread(take(a, 2 * slab)), thread(take(b, 3 * slab)), thread(take(c, half))}},
          {"a run takes a slab as it retires",
           {0, 1},
           {take(a, half)},
           {thread(give(a), take(b, half)), thread(take(c, 2 * slab))}}};
}

inline std::vector<scenario> aggregated_lanes() {
  return {{"two groups overfill a slab",
           {0, 1},
           {take(a, quarter)},
           {group(take(b, quarter), take(c, quarter)),
            group(take(d, quarter), take(e, quarter), take(f, quarter))}},
          {"a group frees as another reserves",
           {0},
           {take(a, quarter), take(b, quarter), take(c, quarter)},
           {group(give(a), give(b), give(c)), group(take(d, quarter), take(e, quarter))}},
          {"a row of slots meets a free and a rival",
           {0},
           {take(a, quarter)},
           {group(take(b, quarter), take(c, quarter)), thread(give(a)), thread(take(d, quarter))}},
          {"a stale add makes a row overlap a slot",
           {0},
           {take(a, half), give(a), take(b, quarter)},
           {thread(take(c, half)), thread(take(d, quarter)),
            group(take(e, quarter), take(f, quarter))}},
          {"a row reopens a slab that another size wants",
           {0},
           {take(a, half), give(a)},
           {group(take(b, half), take(c, half)), thread(take(d, quarter), give(d))}},
          {"a slot rides along with a run",
           {0, 1, 2},
           {},
           {group(take(a, quarter), take(b, 2 * slab)), thread(take(c, quarter))}},
          {"one group has two leaders",
           {0, 1},
           {},
           {group(take(a, half), take(b, 1000), take(c, 900)), thread(take(d, quarter))}},
          {"lanes share a gap that a slot splits",
           {0, 1, 2},
           {},
           {group(take(a, slab), take(b, 2 * slab)), thread(take(c, half))}}};
}

/// No request may fail.
inline std::vector<scenario> ample_room() {
  return {{"slots and a run in an empty heap",
           {},
           {},
           {thread(take(a, half), give(a)), thread(take(b, half)), thread(take(c, 2 * slab))},
           false}};
}

} // namespace test::scenarios
