// The arithmetic that the heap rests on, and the validator that other tests rest on.
#include "tests/heap/blocks.hpp"

namespace test {
namespace {

using namespace larder::detail;

TEST(SizeClasses, EverySizeGetsASlotThatWastesNoWholeBlock) {
  for (u32 shift = 8; shift <= 17; ++shift) {
    auto const classes = size_classes::for_slab(shift);
    for (u32 units = 1; units <= classes.slab_units / 2; ++units) {
      u32 const size_class = classes.fitting(units);
      ASSERT_LT(size_class, classes.count);
      slab_state const format = classes.format(size_class);
      ASSERT_EQ(classes.of(format), size_class);
      ASSERT_GE(format.size(), units);
      ASSERT_EQ(format.capacity(), classes.slab_units / units);
      ASSERT_LE(format.size() * format.capacity(), classes.slab_units);
      ASSERT_GE(classes.shared_size(units, 16), units);
      ASSERT_LE(classes.shared_size(units, 16), classes.slab_units / 2);
    }
  }
}

TEST(SizeClasses, EverySlotIsFoundFromItsAddress) {
  for (u32 shift = 8; shift <= 17; ++shift) {
    auto const classes = size_classes::for_slab(shift);
    for (u32 size_class = 0; size_class != classes.count; ++size_class) {
      slab_state const format = classes.format(size_class);
      for (u32 slot = 0; slot != format.capacity(); ++slot) {
        ASSERT_EQ(classes.slot_at(slot * format.size(), format), slot);
      }
    }
  }
}

TEST(HeapLayout, FitsItsMemoryAtEverySize) {
  for (std::size_t bytes = min_heap_bytes; bytes <= max_heap_bytes; bytes += bytes / 8) {
    for (std::size_t const size : {bytes, std::bit_floor(bytes), std::bit_ceil(bytes)}) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): planning touches nothing.
      auto* const memory = reinterpret_cast<std::byte*>((u64{1} << 40U) + hash(size % 65'521));
      heap_layout const heap = plan_heap(memory, size);
      auto const* const metadata = reinterpret_cast<std::byte*>(heap.counters);
      ASSERT_GE(metadata, memory);
      ASSERT_LE(metadata + heap.metadata_bytes(), heap.data);
      ASSERT_LE(heap.data + heap.capacity(), memory + size);
      ASSERT_LE(heap.slabs, heap_layout::max_slabs);
      ASSERT_LE(u64{heap.slabs} * heap.bitmap_words(), u64{1} << 32U);
      ASSERT_LT((heap.classes.count - 1) >> heap.directory_shift, 64U);
    }
  }
}

LARDER_TEST(Validator, FindsEachKindOfDamage) {
  auto const expect = [&](char const* cause, auto damage) {
    larder::heap const heap{q, mib};
    heap_layout const& layout = layout_of(heap);
    auto const offset = static_cast<std::byte*>(heap.ref().malloc(64)) - layout.data;
    auto const slab = static_cast<u32>(offset / layout.slab_bytes);
    ASSERT_NE(heap.ref().malloc(10'000), nullptr);
    damage(layout, layout.states[layout.state_index(slab)],
           layout.bitmaps + (std::size_t{slab} * layout.bitmap_words()));
    std::string const verdict = error_from([&] { heap.validate(); });
    EXPECT_NE(verdict.find(cause), std::string::npos) << verdict;
  };
  expect("no error", [](auto&, u64&, u32*) {});
  expect("differs from its bitmap", [](auto&, u64&, u32* bitmap) { bitmap[0] = 0; });
  expect("a slot that it lacks", [](auto&, u64&, u32* bitmap) { bitmap[2] = 1; });
  expect("more reservations", [](auto&, u64& state, u32*) { state += 100; });
  expect("no size class", [](auto&, u64& state, u32*) { state += slab_state::run_tail().word; });
  expect("the run before", [](auto& h, u64&, u32*) { h.states[h.state_index(h.slabs - 1)] = 0; });
  expect("no search can find", [](auto& h, u64&, u32*) { *h.directory = 0; });
  expect("no search can find",
         [](auto& h, u64&, u32*) { h.sets[h.set_word(h.empty_set(), 0, 1)] = 0; });
  expect("does not exist", [](auto& h, u64&, u32*) { h.hints[5] = hint::open(h.slabs).word; });
}

} // namespace
} // namespace test
