// A test platform: groups of simulated lanes on one thread. Every lane stops before each atomic
// operation, and a schedule says whose operation comes next. What lanes do in between touches
// nothing that is shared, so its order is not a choice.
#pragma once

#include <larder/backend/cpu/fiber.hpp>
#include <larder/heap.hpp>

#include <array>
#include <deque>
#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

namespace test {

using larder::detail::u32;
using larder::detail::u64;

/// Both are numbered from 0, in the order in which they were added.
struct waiting_lane {
  u32 thread;
  u32 group;
};

/// Returns the position of the lane that goes next.
using schedule = std::function<std::size_t(std::span<waiting_lane const>)>;

/// Only one may exist at a time.
class simulator {
  struct group_state {
    u64 members = 0;
    u32 id = 0;
    u32 first_thread = 0;
    u32 arrived = 0;
    u32 collectives = 0;
    std::array<std::array<u32, 64>, 2> values{}; // A lane may be one collective ahead of another.
  };

public:
  /// Has only what the lane_group concept demands, so the portable algorithms do the rest.
  class lanes {
  public:
    using mask = u64;
    lanes(group_state& group, u32 lane) : group_(&group), lane_(lane) {}

    [[nodiscard]] u32 lane() const { return lane_; }
    [[nodiscard]] u32 id() const { return group_->id; }
    [[nodiscard]] u32 shuffle(u32 value, u32 from) const {
      if (((group_->members >> from) & 1U) == 0) {
        std::abort(); // On a GPU the result would be undefined.
      }
      return gather(value)[from];
    }
    void sync() const { gather(0); }
    [[nodiscard]] mask ballot(bool vote) const {
      auto const& votes = gather(vote ? 1 : 0);
      mask result = 0;
      for (mask rest = group_->members; rest != 0; rest &= rest - 1) {
        result |= votes[larder::detail::lowest_bit(rest)] != 0 ? rest & (0 - rest) : 0;
      }
      return result;
    }

  private:
    std::array<u32, 64> const& gather(u32 value) const {
      u32 const number = group_->collectives;
      group_->values[number % 2][lane_] = value;
      if (++group_->arrived == larder::detail::count_bits(group_->members)) {
        group_->arrived = 0;
        ++group_->collectives;
      } else {
        active->running_->waits_for = number + 1;
        active->suspend(status::runnable);
      }
      return group_->values[number % 2];
    }

    group_state* group_;
    u32 lane_;
  };

  struct platform {
    template <class T> struct cell {
      T* word;
      [[nodiscard]] auto step() const {
        yield();
        return larder::detail::atomic_cell<T, larder::space::global>{word};
      }
      [[nodiscard]] T load() const { return step().load(); }
      T exchange(T value) const { return step().exchange(value); }
      T fetch_add(T value) const { return step().fetch_add(value); }
      T fetch_and(T value) const { return step().fetch_and(value); }
      T fetch_or(T value) const { return step().fetch_or(value); }
      T fetch_min(T value) const { return step().fetch_min(value); }
      T fetch_max(T value) const { return step().fetch_max(value); }
      T compare_exchange(T from, T to) const { return step().compare_exchange(from, to); }
    };

    template <class T> static cell<T> at(larder::detail::heap_layout const& /*heap*/, T* word) {
      return {word};
    }
    static void acquire() {}
    static void release() {}
    static u32 thread() { return active->running_ != nullptr ? active->running_->position : 0; }
  };

  using lane_body = std::function<void(lanes const&)>;

  simulator() { active = this; }

  /// A step of the schedule. Outside run() it only guards against a call that never returns.
  static void yield() {
    if (active->running_ != nullptr) {
      active->suspend(status::waiting);
    } else if (++active->steps_ > most_steps) {
      throw std::runtime_error("a call with no other in flight did not return");
    }
  }

  /// A group of one, for calls between runs.
  [[nodiscard]] lanes alone() {
    steps_ = 0;
    return {lone_group_, 0};
  }

  /// `members` has a bit for each lane.
  void add_group(u64 members, u32 id, lane_body const& body) {
    group_state& group = groups_.emplace_back(members, id, static_cast<u32>(threads_.size()));
    for (; members != 0; members &= members - 1) {
      u32 const lane = larder::detail::lowest_bit(members);
      thread& made = threads_.emplace_back(threads_.size());
      made.body = [body, own = lanes{group, lane}] { body(own); };
      made.group = static_cast<u32>(groups_.size()) - 1;
      made.position = (id * 64) + lane;
      order_.push_back(&made);
    }
  }

  /// Runs every lane's body from its start. After it has thrown, it must not be called again.
  void run(schedule const& next) {
    for (thread* const lane : order_) {
      lane->now = status::runnable;
    }
    for (group_state const& group : groups_) {
      settle(group);
    }
    for (steps_ = 0; find_waiting(); ++steps_) {
      if (steps_ == most_steps) {
        throw std::runtime_error("a hang: a lane goes round a loop for ever");
      }
      waiting_lane const chosen = waiting_[next(waiting_)];
      order_[chosen.thread]->now = status::runnable;
      settle(groups_[chosen.group]);
    }
    if (std::ranges::any_of(order_, [](thread* lane) { return lane->now != status::done; })) {
      throw std::runtime_error("a hang: the lanes of a group disagree on their collectives");
    }
  }

private:
  static constexpr u64 most_steps = 200'000;
  static inline simulator* active = nullptr;

  enum class status : std::uint8_t { runnable, waiting, done };

  struct thread {
    explicit thread(std::size_t number) : stack(serve, this, number) {}

    larder::detail::fiber stack;
    std::function<void()> body;
    u32 group = 0;
    u32 position = 0;
    u32 waits_for = 0; ///< It cannot run until its group has completed so many collectives.
    status now = status::done;
  };

  [[noreturn]] static void serve(void* self) {
    for (;;) {
      static_cast<thread*>(self)->body();
      active->suspend(status::done);
    }
  }

  void suspend(status why) {
    running_->now = why;
    running_->stack.switch_to(home_);
  }

  /// Runs a group until each lane is done, is at an atomic operation, or waits for one that is.
  void settle(group_state const& group) {
    auto const members =
        std::span{order_}.subspan(group.first_thread, larder::detail::count_bits(group.members));
    for (u32 before = ~group.collectives; before != group.collectives;) {
      before = group.collectives;
      for (thread* const lane : members) {
        if (lane->now == status::runnable && group.collectives >= lane->waits_for) {
          running_ = lane;
          home_.switch_to(lane->stack);
        }
      }
    }
    running_ = nullptr;
  }

  bool find_waiting() {
    waiting_.clear();
    for (u32 number = 0; number != order_.size(); ++number) {
      if (order_[number]->now == status::waiting) {
        waiting_.push_back({number, order_[number]->group});
      }
    }
    return !waiting_.empty();
  }

  std::deque<group_state> groups_;
  std::deque<thread> threads_;
  std::vector<thread*> order_;
  std::vector<waiting_lane> waiting_;
  group_state lone_group_{.members = 1};
  larder::detail::fiber home_;
  thread* running_ = nullptr;
  u64 steps_ = 0;
};

} // namespace test
