// The benchmark must notice an allocator that is wrong.
#include "tests/support/conformance.hpp"
#include "tool/bench/heap_sweeps.hpp"
#include "tool/bench/heap_workloads.hpp"

#include <larder/heap.hpp>

namespace test {
namespace {

using larder::tool::outcome;

/// Larder, but with every block `Missing` bytes short, and null for more than `Most`.
template <std::size_t Missing, std::size_t Most> struct flawed : larder::heap {
  using heap::heap;

  struct handle {
    larder::heap_ref h;
    [[nodiscard]] void* malloc(std::size_t bytes) const {
      void* const block = bytes > Most ? nullptr : h.malloc(bytes - Missing);
      larder::detail::allow_access(block, block == nullptr ? 0 : bytes); // Or ASan finds it first.
      return block;
    }
    void free(void* block) const { h.free(block); }
  };

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  [[nodiscard]] handle ref() const { return {heap::ref()}; }
};

TEST(Workloads, PassOnASoundAllocatorAndFailOnAFlawedOne) {
  queue const q{1}; // With overlapping blocks, more threads would race.
  auto const all = larder::tool::heap_workloads(8 * mib, 2);
  for (auto const& work : all) {
    auto const row = larder::tool::measure<flawed<0, gib>>(q, work);
    EXPECT_EQ(row.result, outcome::measured) << row.name << ": " << row.note;
    EXPECT_EQ(row.microseconds.size(), work.rounds);
  }

  auto const overlapping = larder::tool::measure<flawed<32, gib>>(q, all[1]);
  EXPECT_EQ(overlapping.result, outcome::failed);
  EXPECT_TRUE(overlapping.note.starts_with("0 nulls")) << overlapping.note;

  auto const refusing = larder::tool::measure<flawed<0, 4000>>(q, all[3]);
  EXPECT_EQ(refusing.result, outcome::failed);
  EXPECT_EQ(refusing.note, "2048 nulls, 0 overlaps");
}

TEST(Workloads, VerifyEveryBranch) {
  queue const q{1};
  auto work = larder::tool::heap_workloads(8 * mib, 2)[3];
  work.branches = 8;
  EXPECT_EQ((larder::tool::measure<flawed<0, gib>>(q, work).result), outcome::measured);
  EXPECT_EQ((larder::tool::measure<flawed<0, 4000>>(q, work).note), "2048 nulls, 0 overlaps");
}

TEST(Workloads, EndWhenTheCallerHasSeenEnough) {
  auto work = larder::tool::heap_workloads(8 * mib, 7)[0];
  work.go_on = [](std::vector<double> const& times) { return times.size() != 3; };
  EXPECT_EQ((larder::tool::measure<flawed<0, gib>>(queue{1}, work).microseconds.size()), 3U);
}

TEST(Workloads, TheWorstFillNamesItsSize) {
  auto const row = larder::tool::measure_worst_fill<flawed<0, 4000>>(queue{1}, mib, 2048);
  ASSERT_EQ(row.figures.size(), 3U);
  EXPECT_EQ(row.figures[0].second, 0);
  EXPECT_EQ(row.figures[1].second, 4096);
  EXPECT_EQ(row.figures[2].second, 4);
}

} // namespace
} // namespace test
