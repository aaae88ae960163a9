// The soak, on the host. Each cycle has four phases, which all streams run at once on one heap:
//
//     calm: ordinary sizes  ->  flood: more than fits  ->  recovery: as calm  ->  drain: free all
#pragma once

#include "tool/allocator_concept.hpp"
#include "tool/soak/fault_text.hpp"
#include "tool/soak/kernel.hpp"
#include "tool/soak/progress.hpp"

#include <larder/heap.hpp>
#include <larder/runtime/buffer.hpp>

#include <algorithm>
#include <bit>
#include <chrono>
#include <future>
#include <string>
#include <utility>
#include <vector>

namespace larder::tool::soak {

/// Allocates one block and frees it.
template <allocator_ref Ref> struct try_block {
  Ref heap;
  std::size_t bytes;
  void** got;

  LARDER_FN void operator()(std::size_t /*index*/) const {
    *got = call_aligned_alloc(heap, nullptr, 16, bytes);
    call_aligned_alloc(heap, *got, 16, 0);
  }
};

/// `Heap` is larder::heap, or in tests a flawed one.
template <queue Queue, allocator Heap = heap> class session {
public:
  /// One queue for each stream, all of one device.
  session(std::vector<Queue> queues, settings const& wanted)
      : queues_(std::move(queues)), wanted_(wanted), limits_(queues_.front().limits()),
        threads_(threads_per_stream()),
        tables_(queues_.front(), queues_.size() * threads_ * blocks_per_thread),
        totals_(queues_.front(), 1), probe_(queues_.front(), 1),
        // Zeroed, so that nothing left by an earlier program looks like a live block.
        memory_(queues_.front(),
                wanted.memory - (tables_.size() * sizeof(held_block)) - detail::kib),
        heap_(queues_.front(), memory_.data(), memory_.size()), random_(detail::hash(wanted.seed)),
        room_at_start_(heap_.available(sizeof(unit))) {
    now_.capacity = heap_.stats().capacity;
    now_.threads = queues_.size() * threads_;
  }

  /// Runs whole cycles until it has done what was asked, or has met a fault.
  progress run(observer const& notify) {
    start_ = clock::now();
    try {
      do {
        cycle(notify);
      } while (wanted_.operations != 0 ? operations_left() > 0 : now_.seconds < wanted_.seconds);
    } catch (error const& failure) {
      now_.fault = failure.what();
    }
    now_.seconds = elapsed();
    return now_;
  }

private:
  /// Lanes that have drifted apart start together again in each launch.
  static constexpr u32 steps_per_launch = 8;

  using clock = std::chrono::steady_clock;
  using ref = decltype(std::declval<Heap&>().ref());

  /// Enough to fill the device, but few enough that calm phases leave most of the heap free.
  [[nodiscard]] u32 threads_per_stream() const {
    std::size_t const all = std::min(std::size_t{limits_.compute_units} * (is_wide() ? 2048 : 512),
                                     wanted_.memory / (8 * detail::kib));
    return static_cast<u32>(std::bit_floor(std::max(all / queues_.size(), std::size_t{256})));
  }

  [[nodiscard]] bool is_wide() const { return limits_.lanes > 1; }
  [[nodiscard]] u32 slab_units() const {
    return detail::layout_of(heap_).slab_bytes / u32{sizeof(unit)};
  }
  [[nodiscard]] double elapsed() const {
    return std::chrono::duration<double>(clock::now() - start_).count();
  }
  [[nodiscard]] double operations_left() const {
    return wanted_.operations - static_cast<double>(now_.operations());
  }
  u32 random() { return detail::hash(random_ += detail::golden_step); }

  void cycle(observer const& notify) {
    // Ordinary sizes go up to two slabs, since a launch lasts as long as its largest check.
    request_mix const ordinary{.doublings = detail::highest_bit(slab_units()) - 2};
    // The first cycles are short, so that a slow device is not taken for one that hangs.
    double steps = steps_per_launch << std::min<u64>(now_.cycles, now_.threads >= 32'768 ? 7 : 4);
    if (wanted_.operations != 0) {
      steps = std::clamp(operations_left() / static_cast<double>(3 * now_.threads), 4.0, steps);
    }
    u64 const nulls_before = now_.nulls;
    phase("calm", {ordinary, static_cast<u32>(steps)}, notify);
    u64 const nulls_when_calm = now_.nulls;
    now_.calm_nulls += nulls_when_calm - nulls_before;
    phase("flood", {flood(ordinary), 4}, notify);
    now_.exhaustions += now_.nulls != nulls_when_calm ? 1U : 0U;
    phase("recovery", {ordinary, static_cast<u32>(steps)}, notify);
    phase("drain", {{}, blocks_per_thread, true}, notify);
    check_capacity();
    ++now_.cycles;
    now_.seconds = elapsed();
  }

  /// Asks for about three times the capacity, in blocks of a size that is new in each cycle.
  request_mix flood(request_mix mix) {
    u64 const each = detail::divide_up(2 * now_.capacity / sizeof(unit), now_.threads);
    u64 const doublings = detail::highest_bit(std::max(4 * u64{slab_units()} / each, u64{2}));
    mix.flood_units = static_cast<u32>(each << (random() % doublings));
    mix.flood_share = static_cast<u32>(each * ~u32{0} / mix.flood_units);
    return mix;
  }

  void phase(std::string_view name, launch_plan plan, observer const& notify) {
    now_.phase = name;
    now_.seconds = elapsed();
    notify(now_);
    // A thread for each stream, since a launch on the CPU returns only when it is done. The tables
    // go round, so that blocks are freed on other streams too.
    ++turn_;
    std::vector<std::future<void>> running;
    for (std::size_t stream = 0; stream != queues_.size(); ++stream) {
      std::size_t const table = (stream + turn_) % queues_.size();
      plan.seed = random();
      running.push_back(std::async(std::launch::async, &session::run_stream, this, stream,
                                   tables_.data() + (table * threads_ * blocks_per_thread), plan));
    }
    for (std::future<void>& stream : running) {
      stream.get();
    }
    check_books();
  }

  void run_stream(std::size_t stream, held_block* table, launch_plan plan) const {
    for (u32 left = plan.steps; left != 0; left -= plan.steps) {
      plan.steps = std::min(left, steps_per_launch);
      plan.seed = detail::hash(plan.seed + left);
      for_each(queues_[stream], threads_,
               replace_blocks<ref>{heap_.ref(), plan, table, threads_, slab_units() / 2,
                                   totals_.data()});
    }
    queues_[stream].wait();
  }

  void check_books() {
    tally const seen = totals_.to_host().front();
    now_.mallocs = seen.mallocs;
    now_.frees = seen.frees;
    now_.nulls = seen.nulls;
    now_.large_blocks = seen.large;
    now_.bytes = seen.units * sizeof(unit);
    if (seen.faults.count != 0) {
      throw error(fault_text(seen.faults));
    }
    heap_.validate();
    u64 const held = seen.mallocs - seen.frees;
    if (u64 const live = heap_.stats().live_blocks; live != held) {
      throw error(std::string{live > held ? "a leak" : "blocks were freed unasked"} +
                  ": the heap counts " + std::to_string(live) + " live blocks, and " +
                  std::to_string(held) + " are held");
    }
  }

  /// Of a drained heap: by its own account, and by taking every slab as one block.
  void check_capacity() const {
    if (std::size_t const room = heap_.available(sizeof(unit)); room != room_at_start_) {
      throw error("lost capacity: " + std::to_string(room) + " blocks of 16 bytes fit, and " +
                  std::to_string(room_at_start_) + " did at the start");
    }
    std::size_t const bytes = now_.capacity - (detail::layout_of(heap_).slab_bytes / 2);
    for_each(queues_.front(), 1, try_block<ref>{heap_.ref(), bytes, probe_.data()});
    if (probe_.to_host().front() == nullptr) {
      throw error("lost capacity: the empty heap refused a block of " + std::to_string(bytes) +
                  " bytes");
    }
  }

  std::vector<Queue> queues_;
  settings wanted_;
  device_limits limits_;
  u32 threads_; // Of each stream.
  buffer<held_block> tables_;
  buffer<tally> totals_;
  buffer<void*> probe_;
  buffer<std::byte> memory_;
  Heap heap_;
  u32 random_;
  std::size_t room_at_start_;
  std::size_t turn_ = 0;
  clock::time_point start_;
  progress now_;
};

} // namespace larder::tool::soak
