// How the heap's advice adapts to a program: the number of hints, and how hard to look for a gap.
#include "tests/support/gtest.hpp"

#include <larder/backend/cpu/fiber.hpp>

#ifndef LARDER_DETAIL_TSAN

#include "tests/heap/schedules.hpp"
#include "tests/heap/simulated_heap.hpp"

#include <larder/cpu.hpp>

#include <vector>

namespace test {
namespace {

using larder::detail::allocate_block;
using larder::detail::free_block;
using larder::detail::lone_lane;
using larder::detail::mib;
using larder::detail::native_heap;
namespace tuning = larder::detail::tuning;

/// The most hints that one size may get, after a warp has asked for `sizes` sizes in one call.
u32 most_hints_after(larder::heap& heap, u32 sizes) {
  heap.reset();
  simulated_heap const access{heap};
  simulator threads;
  u64 const members = larder::detail::low_bits<u64>(sizes);
  threads.add_warp(members, 0, binding::sub_group, [&](simulator::lanes const& own) {
    EXPECT_NE(allocate_block(access, own, {std::size_t{256} << own.lane()}), nullptr);
  });
  seeded_schedule order{0};
  threads.run(order);

  native_heap const plain = access.unscheduled();
  u32 const late_warp = 100'000;
  larder::detail::slot_request const request{plain.classes().fitting(16), 0, 1, late_warp,
                                             larder::detail::warp_pattern::mixed};
  larder::detail::hint_choice<native_heap> choice{plain, request};
  while (choice.widen(false)) {
  }
  return choice.rivals();
}

TEST(Advice, MixedCallsOfFewSizesGetMoreHints) {
  larder::cpu_queue const q{1};
  larder::heap heap{q, 512 * mib};
  u32 const for_many = most_hints_after(heap, tuning::few_mixed_sizes + 1);
  EXPECT_EQ(most_hints_after(heap, tuning::few_mixed_sizes),
            for_many << (tuning::mixed_hint_shift - tuning::few_mixed_hint_shift));
}

/// The glances advised once blocks have filled `filled` sixteenths of a heap, and `kept` remain.
u32 glances_after(u32 filled, u32 kept) {
  larder::cpu_queue const q{1};
  larder::heap const heap{q, 8 * mib};
  native_heap const plain = simulated_heap{heap}.unscheduled();
  std::vector<void const*> blocks(filled);
  for (void const*& block : blocks) {
    block = allocate_block(plain, lone_lane{}, {plain.capacity() / 16});
    EXPECT_NE(block, nullptr);
  }
  for (u32 i = 0; i != filled - kept; ++i) {
    free_block(plain, lone_lane{}, blocks[i]);
  }
  return larder::detail::page_adviser<native_heap>{plain}.arrive(lone_lane{}, {4, 1}).glances;
}

TEST(Advice, CallersLookLongerForGapsThatUseUpAHalfEmptyHeap) {
  EXPECT_EQ(glances_after(9, 6), 1U);
  EXPECT_EQ(glances_after(12, 6), tuning::frugal_glances);
  EXPECT_EQ(glances_after(12, 10), 1U);
  EXPECT_EQ(glances_after(15, 6), 0U);
}

} // namespace
} // namespace test

#endif
