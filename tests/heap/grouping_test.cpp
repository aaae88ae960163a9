// What the lanes of one call give up, in bytes, to share their work.
#include "tests/support/gtest.hpp"

#include <larder/backend/cpu/fiber.hpp>

#ifndef LARDER_DETAIL_TSAN

#include "tests/heap/blocks.hpp"
#include "tests/heap/simulator.hpp"

#include <larder/cpu.hpp>

#include <numeric>

namespace test {
namespace {

using size_list = std::vector<std::size_t>;

class Grouping : public testing::Test {
protected:
  static constexpr std::size_t slab = 64 * larder::detail::kib;

  /// One call, with a lane for each size. Returns what each got, which is 0 for null.
  /// The lowest lane that can go reads its hint, and then the highest has a head start.
  size_list call(size_list const& asked, u32 head_start = 0) {
    using namespace larder::detail;
    size_list got(asked.size());
    simulator run;
    run.add_group(low_bits<u64>(static_cast<u32>(asked.size())), 0, [&](auto const& lanes) {
      allocator<simulator::platform, simulator::lanes> const one{layout_, lanes};
      if (void const* const block = one.allocate(asked[lanes.lane()], unit_bytes)) {
        got[lanes.lane()] = deallocator<native_platform>{layout_}.usable_size(block);
      }
    });
    u32 steps = 0;
    run.run([&](auto waiting) { return steps++ - 2 < head_start ? waiting.size() - 1 : 0; });
    heap_.validate();
    return got;
  }

  [[nodiscard]] std::size_t capacity() const { return layout_.capacity(); }
  void reset() { heap_.reset(); }

private:
  larder::cpu_queue q_{1};
  larder::heap heap_{q_, 64 * larder::detail::mib};
  larder::detail::heap_layout layout_ = larder::detail::layout_of(heap_);
};

TEST_F(Grouping, EqualSizesAreNotRounded) {
  EXPECT_EQ(call({144, 0, 144, 144}), (size_list{144, 0, 144, 144}));
  EXPECT_EQ(call(size_list(64, 144)), size_list(64, 144));
}

TEST_F(Grouping, SmallSizesShareAClassOnlyAmongManyLargerOnes) {
  EXPECT_EQ(call({16, 48, 144, 1024, 2048}), (size_list{128, 128, 256, 1024, 2048}));
  size_list one_large(32, 16);
  one_large[0] = 8192;
  EXPECT_EQ(call(one_large)[1], 16U);
}

TEST_F(Grouping, RoundingStaysWithinItsBounds) {
  for (u32 seed = 0; seed != 24; ++seed) {
    size_list asked(2 + (seed * 5 % 31));
    u32 draw = seed * 64;
    for (std::size_t& bytes : asked) {
      bytes = (random_size(larder::detail::hash(++draw), 5 + (seed % 8)) + 15) / 16 * 16;
    }
    size_list const got = call(asked);
    std::size_t const mean = std::reduce(asked.begin(), asked.end()) / asked.size();
    for (std::size_t lane = 0; lane != asked.size(); ++lane) {
      std::size_t const step = std::min<std::size_t>(256, mean / 4);
      EXPECT_GE(got[lane], asked[lane]);
      EXPECT_LE(got[lane], asked[lane] + std::max(asked[lane] * 28 / 100, step));
    }
  }
}

TEST_F(Grouping, LargeSlotsTakeWholeSlabsOnlyBesideManyRuns) {
  EXPECT_EQ(call({slab / 4, 2 * slab}), (size_list{slab, 2 * slab}));
  EXPECT_EQ(call({slab / 4, slab}), (size_list{slab / 4, slab}));
  EXPECT_EQ(call({slab / 8, 8 * slab}), (size_list{slab / 8, 8 * slab}));
}

TEST_F(Grouping, ASlotServesWhenNoWholeSlabIsLeft) {
  ASSERT_EQ(call({slab / 4}), size_list{slab / 4});
  ASSERT_EQ(call({capacity() - slab}), size_list{capacity() - slab});
  EXPECT_EQ(call({slab / 4, 2 * slab}), (size_list{slab / 4, 0}));
}

TEST_F(Grouping, ASlotLeavesTheLastGapToARun) {
  ASSERT_EQ(call({slab / 4}), size_list{slab / 4});
  ASSERT_NE(call({capacity() - (3 * slab)})[0], 0U);
  EXPECT_EQ(call({slab / 4, 2 * slab}), (size_list{slab / 4, 2 * slab}));
}

TEST_F(Grouping, PartsOfACallDoNotHideTheLastSlabFromEachOther) {
  for (u32 head_start = 0; head_start != 30; ++head_start) {
    reset();
    ASSERT_NE(call({capacity() - slab})[0], 0U);
    EXPECT_EQ(std::ranges::count(call(size_list(9, slab / 8), head_start), 0U), 1) << head_start;
  }
}

} // namespace
} // namespace test

#endif
