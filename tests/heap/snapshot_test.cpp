// Copies of a heap on the host, and going back to them.
#include "tests/heap/blocks.hpp"

namespace test {
namespace {

struct alignas(64) list_node {
  list_node* next;
  std::size_t value;
};

LARDER_TEST(Snapshot, LetsTheHostWalkListsAfterTheHeapIsGone) {
  constexpr std::size_t lists = 200;
  auto const heads = larder::make_buffer<list_node*>(q, lists);
  larder::heap_snapshot copy;
  {
    larder::heap const heap{q, 8 * mib};
    allocate(q, heap.ref(), 1, 1); // Would misalign whatever was packed straight after it.
    auto const h = heap.ref();
    list_node** const head = heads.data();
    larder::for_each(q, lists, [=] LARDER_FN(std::size_t i) {
      for (std::size_t length = 0; length != i; ++length) {
        head[i] = h.create<list_node>(head[i], length);
      }
    });
    copy = heap.snapshot();
  }
  std::size_t length = 0;
  for (list_node const* const head : heads.to_host()) {
    std::size_t left = length++;
    for (auto const* node = copy.translate(head); node != nullptr;
         node = copy.translate(node->next)) {
      ASSERT_EQ(reinterpret_cast<std::uintptr_t>(node) % alignof(list_node), 0U);
      ASSERT_EQ(node->value, --left);
    }
    ASSERT_EQ(left, 0U);
  }
}

LARDER_TEST(Snapshot, KnowsWhatItLacks) {
  larder::heap heap{q, mib};
  larder::heap const other{q, mib};
  blocks const made = allocate(q, heap.ref(), {100, 100, 100, 50'000});
  release(q, heap.ref(), {made[1], made[3]});
  larder::heap_snapshot const copy = heap.snapshot();
  EXPECT_TRUE(copy.contains(made[0].address));
  EXPECT_FALSE(copy.contains(made[1].address));
  EXPECT_FALSE(copy.contains(made[3].address));
  EXPECT_FALSE(copy.contains(static_cast<char const(*)[2000]>(made[0].address)));
  EXPECT_NE(error_from([&] { (void)copy.translate(&heap); }).find("no block at"),
            std::string::npos);
  EXPECT_THROW(heap.restore(other.snapshot()), larder::error);
  EXPECT_THROW(heap.restore({}), larder::error);
  // The second will probably get the addresses of the first.
  larder::heap_snapshot const of_the_dead = larder::heap{q, mib}.snapshot();
  EXPECT_THROW(larder::heap(q, mib).restore(of_the_dead), larder::error);
  expect_consistent(heap, {made[0], made[2]});
}

LARDER_TEST(Snapshot, RollsBackBlocksContentsAndStatistics) {
  larder::heap heap{q, 16 * mib};
  std::vector<std::size_t> sizes(3000);
  for (u32 i = 0; i != sizes.size(); ++i) {
    sizes[i] = random_size(i, i % 100 == 0 ? 18 : 11);
  }
  blocks live = allocate(q, heap.ref(), sizes);
  release(q, heap.ref(), {live.begin() + 1000, live.end()});
  live.resize(1000);
  std::size_t const room = heap.available(200);
  larder::heap_snapshot const before = heap.snapshot();

  for (std::size_t const bytes : {48U, 70'000U}) {
    release(q, heap.ref(), live); // Checks each block's marks.
    fill(q, heap, bytes);
    heap.restore(before);
    expect_consistent(heap, live);
    EXPECT_EQ(heap.available(200), room);
    EXPECT_EQ(heap.stats().failed_allocations, 0U);
  }
  append(live, fill(q, heap, 200));
  expect_consistent(heap, live);
  release(q, heap.ref(), live);
  EXPECT_FALSE(heap.stats().first_fault);
}

/// Passes everything on, and notes what crosses.
class metered_device final : public larder::detail::device {
public:
  explicit metered_device(std::shared_ptr<device> real) : real_(std::move(real)) {}
  [[nodiscard]] larder::device_limits limits() const override { return real_->limits(); }
  void wait() override { real_->wait(); }
  void* try_allocate(std::size_t bytes) override { return real_->try_allocate(bytes); }
  void deallocate(void* at, std::size_t bytes) noexcept override { real_->deallocate(at, bytes); }
  void fill(void* at, std::uint8_t value, std::size_t bytes) override {
    real_->fill(at, value, bytes);
  }
  double time(std::function<void()> const& issue) override { return real_->time(issue); }
  void copy(void* to, void const* from, std::size_t bytes) override {
    copies.push_back(bytes);
    real_->copy(to, from, bytes);
  }

  std::vector<std::size_t> copies;

private:
  std::shared_ptr<device> real_;
};

LARDER_TEST(Snapshot, SkipsWideGapsAndCrossesNarrowOnesInBoundedSteps) {
  using larder::detail::sparse_copy;
  auto const memory = larder::make_buffer<std::byte>(q, 40 * mib);
  sparse_copy copy;
  for (std::size_t at = 0; at != 16 * mib; at += 4 * kib) {
    copy.add(memory.data() + at, 16);
  }
  copy.add(memory.data() + (30 * mib), 32);
  metered_device device{device_of(q)};
  copy.read(device);
  std::size_t const step = sparse_copy::staging_bytes - (4 * kib) + 16;
  EXPECT_EQ(device.copies, (std::vector<std::size_t>{step, step, 32}));
}

LARDER_TEST(Snapshot, OfSixtyGibibytesHoldsOnlyWhatIsUsed) {
  if (!can_hold(q, 60 * gib)) {
    GTEST_SKIP() << "the device cannot hold 60 GiB";
  }
  larder::heap const heap{q, 60 * gib};
  // 5% on a GPU. A CPU would hold that twice, and sanitizers several times more.
  std::size_t const used = is_gpu(q) ? 3 * gib : 48 * mib;
  blocks live = allocate(q, heap.ref(), used / 2 / 4000, 4000);
  append(live, allocate(q, heap.ref(), used / 2 / (8 * mib), 8 * mib));
  larder::heap_snapshot const copy = heap.snapshot();
  // The heap's tables take 50 MiB. On a GPU, the fiftieth of `used` covers a part of that.
  std::size_t const tables = (is_gpu(q) ? 32 : 50) * mib;
  EXPECT_LT(copy.bytes(), heap.stats().bytes_in_use + (used / 50) + tables);
  for (block const& b : live) {
    ASSERT_EQ(*copy.translate(&marks::first(b)), marks::of(b));
    ASSERT_EQ(*copy.translate(&marks::last(b)), marks::of(b));
  }
}

} // namespace
} // namespace test
