// Runs one scenario on the real heap code, under any number of schedules, and checks each outcome.
#pragma once

#include "tests/heap/simulator.hpp"

#include <larder/cpu.hpp>

#include <cstring>
#include <string>
#include <string_view>
#include <unordered_set>

namespace test {

/// Frees the block of that name, if there is one, and then allocates another unless `bytes` is 0.
struct replacement {
  u32 name = 0;
  std::size_t bytes = 0;
  std::size_t alignment = 16;
};

using script = std::vector<replacement>;

struct lane_scripts {
  std::vector<script> lanes; ///< Of equal length. No two lanes of a scenario use one name.
  u64 members = 0;           ///< By default the lowest lanes.
};

/// In a heap of 1 MiB, whose slabs have 4 KiB.
struct scenario {
  std::string name;
  std::vector<u32> slabs; ///< The only ones that are free; if none are named, all are.
  script before;          ///< Run first, by one thread.
  std::vector<lane_scripts> groups;
  bool may_give_null = true;
};

/// Any fault is thrown as an exception, after which the trial is spent.
class trial {
public:
  static constexpr std::size_t slab_bytes = 4096;

  /// Group n has the id first_id + n, which steers its hints and its random choices.
  explicit trial(scenario const& plan, u32 first_id = 0) : plan_(plan) {
    occupy_other_slabs();
    slabs_at_start_ = available(slab_bytes);
    play(simulator_.alone(), plan.before);
    start_ = save();
    for (lane_scripts const& group : plan.groups) {
      auto const lowest = larder::detail::low_bits<u64>(static_cast<u32>(group.lanes.size()));
      u64 const members = group.members != 0 ? group.members : lowest;
      simulator_.add_group(members, first_id++, [&, members](simulator::lanes const& lanes) {
        play(lanes, group.lanes[larder::detail::rank_in(lanes, members)]);
      });
    }
  }

  void run(schedule const& next) {
    restore(start_);
    simulator_.run(next);
    require(fault_ == nullptr, fault_);
    // Most schedules end alike, and the checks depend on nothing else.
    std::hash<std::string_view> const hash;
    std::string_view const held{reinterpret_cast<char const*>(held_.data()),
                                held_.size() * sizeof(block)};
    if (endings_.insert(hash({metadata(), layout_.metadata_bytes()}) + (3 * hash(held))).second) {
      check_ending();
    }
  }

  [[nodiscard]] std::size_t endings() const { return endings_.size(); }

private:
  using allocator = larder::detail::allocator<simulator::platform, simulator::lanes>;
  using deallocator = larder::detail::deallocator<simulator::platform>;

  struct block {
    std::byte* start = nullptr;
    std::size_t bytes = 0;
  };

  struct state {
    std::string metadata;
    std::vector<block> held;
  };

  static void require(bool holds, char const* fault) {
    if (!holds) {
      throw std::runtime_error(fault);
    }
  }

  [[nodiscard]] char* metadata() const { return reinterpret_cast<char*>(layout_.counters); }
  [[nodiscard]] state save() const { return {{metadata(), layout_.metadata_bytes()}, held_}; }
  void restore(state const& saved) {
    saved.metadata.copy(metadata(), saved.metadata.size());
    held_ = saved.held;
  }

  /// Without the guards that heap::available allows for under AddressSanitizer.
  [[nodiscard]] std::size_t available(std::size_t bytes) const {
    return larder::detail::count_available(*device_of(q_), layout_, bytes);
  }

  void* take(std::size_t bytes) {
    return allocator{layout_, simulator_.alone()}.allocate(bytes, 16);
  }
  void give(void const* start) { deallocator{layout_}.deallocate(simulator_.alone(), start); }

  /// With one run for each stretch between the free slabs. Runs are taken from the top down.
  void occupy_other_slabs() {
    std::vector<void*> kept_free;
    u32 end = layout_.slabs;
    for (auto slab = plan_.slabs.rbegin(); slab != plan_.slabs.rend(); end = *slab++) {
      take((end - *slab - 1) * slab_bytes);
      kept_free.push_back(take(slab_bytes));
      require(kept_free.back() == layout_.data + (*slab * slab_bytes), "a slab is out of place");
    }
    take(kept_free.empty() ? 0 : end * slab_bytes);
    for (void const* const slab : kept_free) {
      give(slab);
    }
    ballast_ = heap_.stats();
  }

  void play(simulator::lanes const& lanes, script const& steps) {
    for (auto const [name, bytes, alignment] : steps) {
      held_.resize(std::max<std::size_t>(held_.size(), name + 1));
      if (held_[name].start != nullptr) {
        simulator::yield(); // Others may run while the block is still in the books.
      }
      deallocator{layout_}.deallocate(lanes, std::exchange(held_[name], {}).start);
      auto* const start =
          static_cast<std::byte*>(allocator{layout_, lanes}.allocate(bytes, alignment));
      if (start != nullptr) {
        held_[name] = checked_block(start, bytes, alignment);
      } else if (bytes != 0 && !plan_.may_give_null) {
        fault_ = "null from a heap with ample room";
      }
    }
  }

  /// The books are exact, as only one lane runs at once. A fiber must not throw.
  block checked_block(std::byte* start, std::size_t asked, std::size_t alignment) {
    larder::detail::deallocator<larder::detail::native_platform> const unscheduled{layout_};
    block const made{start, unscheduled.usable_size(start)};
    if (made.bytes < asked || reinterpret_cast<std::uintptr_t>(start) % alignment != 0) {
      fault_ = "a block is too small or misaligned";
    }
    for (block const& other : held_) {
      if (other.start < start + made.bytes && start < other.start + other.bytes) {
        fault_ = "two blocks overlap";
      }
    }
    return made;
  }

  void check_ending() {
    heap_.validate();
    larder::heap_stats books = heap_.stats();
    for (block const& live : held_) {
      books.live_blocks -= live.start != nullptr ? 1 : 0;
      books.bytes_in_use -= live.bytes;
    }
    require(books.live_blocks == ballast_.live_blocks &&
                books.bytes_in_use == ballast_.bytes_in_use,
            "the heap counts other blocks than those held");
    require(layout_.runs->demand == 0, "a search for a run left its demand behind");

    state const ending = save();
    for (std::size_t const bytes : {512UL, 2048UL, slab_bytes, 2 * slab_bytes}) {
      require_exactly(available(bytes), bytes, "available() is not what can be allocated");
      restore(ending);
    }
    for (block const& live : ending.held) {
      give(live.start);
    }
    heap_.validate();
    require_exactly(slabs_at_start_, slab_bytes, "capacity was lost");
  }

  void require_exactly(std::size_t blocks, std::size_t bytes, char const* fault) {
    for (; blocks != 0; --blocks) {
      require(take(bytes) != nullptr, fault);
    }
    require(take(bytes) == nullptr, fault);
  }

  scenario const& plan_;
  larder::cpu_queue q_{1};
  larder::heap heap_{q_, larder::detail::mib};
  larder::detail::heap_layout layout_ = layout_of(heap_);
  simulator simulator_;
  larder::heap_stats ballast_;
  std::size_t slabs_at_start_ = 0;
  std::vector<block> held_; // By name.
  state start_;
  char const* fault_ = nullptr;
  std::unordered_set<std::size_t> endings_;
};

} // namespace test
