// The calling lanes of each back end. lane_group.hpp has the rules for using them.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/kernel_std.hpp>
#include <larder/core/sizes.hpp>
#include <larder/platform/lane_group.hpp>
#include <larder/platform/thread_position.hpp>

namespace larder::detail {

/// About how many threads a large GPU runs at once.
inline constexpr u32 resident_threads = 1U << 18U;

/// CPU threads slow each other down many times over if they update the same cache line.
#ifdef LARDER_DETAIL_DEVICE
inline constexpr bool sharing_is_costly = false;
#else
inline constexpr bool sharing_is_costly = true;
#endif

/// Whether Lanes shows one lane of what is really a warp. A SYCL work-item cannot see the other
/// lanes, which probably make the same request at the same time.
template <class Lanes> inline constexpr bool hides_its_warp = false;

/// A thread on its own. The collectives vanish, which leaves the one-lane algorithm.
struct lone_lane {
  using group = lone_lane;
  using mask = u32;

  LARDER_DETAIL_INLINE static u32 id() { return thread_position() / 32; }
  LARDER_DETAIL_INLINE static bool any(bool vote) { return vote; }
  template <std::invocable<group const&> Step>
  LARDER_DETAIL_INLINE static auto step(Step const& work) {
    return work(lone_lane{});
  }
  template <std::invocable<group const&> Work>
  LARDER_DETAIL_INLINE static auto bound_or_alone(Work const& work) {
    return step(work);
  }

  LARDER_DETAIL_INLINE static u32 lane() { return 0; }
  LARDER_DETAIL_INLINE static mask present() { return 1; }
  LARDER_DETAIL_INLINE static mask ballot(bool vote) { return vote ? 1 : 0; }
  LARDER_DETAIL_INLINE static u32 shuffle(u32 value, u32 /*from*/) { return value; }
  LARDER_DETAIL_INLINE static mask match(u64 /*key*/) { return 1; }
  LARDER_DETAIL_INLINE static u32 total(u32 value) { return value; }
  LARDER_DETAIL_INLINE static void sync() {}
};

#ifdef LARDER_DETAIL_SYCL_DEVICE
template <> inline constexpr bool hides_its_warp<lone_lane> = true;
#endif

#if defined(LARDER_DETAIL_CUDA_DEVICE) && !defined(__CUDACC_DEBUG__)

/// Whichever lanes of a warp reach a call together. They are not bound, so they may diverge between
/// steps: binding them would need a mask that outlives a step.
class warp_lanes {
public:
  class group {
  public:
    using mask = u32;
    group(group const&) = delete;
    group& operator=(group const&) = delete;

    LARDER_DETAIL_INLINE static u32 lane() { return warp_lanes::lane(); }
    LARDER_DETAIL_INLINE mask present() const { return present_; }
    LARDER_DETAIL_INLINE mask ballot(bool vote) const { return __ballot_sync(present_, vote); }
    LARDER_DETAIL_INLINE u32 shuffle(u32 value, u32 from) const {
      return __shfl_sync(present_, value, static_cast<int>(from));
    }
    template <bit_word Key> LARDER_DETAIL_INLINE mask match(Key key) const {
      return __match_any_sync(present_, key);
    }
#if __CUDA_ARCH__ >= 800
    LARDER_DETAIL_INLINE u32 total(u32 value) const { return __reduce_add_sync(present_, value); }
#endif
    LARDER_DETAIL_INLINE void sync() const { __syncwarp(present_); }

  private:
    friend class warp_lanes;
    LARDER_DETAIL_INLINE explicit group(mask present) : present_(present) {}

    mask present_;
  };

  LARDER_DETAIL_INLINE static u32 id() { return thread_position() / 32; }
  LARDER_DETAIL_INLINE static u32 lane() {
    u32 index;
    asm("mov.u32 %0, %%laneid;" : "=r"(index));
    return index;
  }
  LARDER_DETAIL_INLINE static bool any(bool vote) { return __any_sync(__activemask(), vote) != 0; }
  template <std::invocable<group const&> Step>
  LARDER_DETAIL_INLINE static auto step(Step const& work) {
    return work(group{__activemask()});
  }

  /// If the whole warp is here, returns work(group) for a group of it all, which unlike a step may
  /// branch. Otherwise each lane does the work as a group of its own.
  template <std::invocable<group const&> Work>
  LARDER_DETAIL_INLINE static auto bound_or_alone(Work const& work) {
    return __activemask() == whole_warp ? work(group{whole_warp}) : work(lone_lane{});
  }

private:
  /// A constant mask is safe anywhere: no other part of the warp exists that could join it.
  static constexpr u32 whole_warp = ~u32{0};
};

/// As warp_lanes, but the lanes that are present when this is made are bound, and reconverge at
/// every any(). Each of them must then make every call of any(), or the others wait for ever.
class rejoining_lanes : public warp_lanes {
public:
  LARDER_DETAIL_INLINE rejoining_lanes() : callers_(__activemask()) {}

  /// This is the one collective whose mask outlives a step. CUDA promises that it waits for all of
  /// the mask, but ptxas may let a lane through with another part of the warp; see lane_group.hpp.
  /// The two ballots show who really voted, so such a lane finds its own group missing, and votes
  /// again.
  ///
  /// The register's name starts with %, which no C++ name can. When ptxas 13.0 copies a function
  /// for a second kernel, it takes the `p` of `!p` for the user's __device__ variable of that name,
  /// and this loop would never end.
  LARDER_DETAIL_INLINE bool any(bool vote) const {
    u32 ayes;
    u32 noes;
    do {
      asm volatile(
          "{ .reg .pred %%aye; setp.ne.u32 %%aye, %2, 0; vote.sync.ballot.b32 %0, %%aye, %3;"
          "vote.sync.ballot.b32 %1, !%%aye, %3; } // verified"
          : "=r"(ayes), "=r"(noes)
          : "r"(u32{vote}), "r"(callers_));
    } while ((callers_ & ~(ayes | noes)) != 0);
    return (ayes & callers_) != 0;
  }

private:
  u32 callers_;
};

LARDER_DETAIL_INLINE rejoining_lanes kept_together(warp_lanes /*lanes*/) { return {}; }

#elif defined(LARDER_DETAIL_HIP_DEVICE)

/// The active lanes of a wavefront of 32 or 64. They run in lock step, and need no mask.
struct warp_lanes {
  using group = warp_lanes;
  using mask = u64;

  LARDER_DETAIL_INLINE static u32 id() { return thread_position() / warpSize; }
  LARDER_DETAIL_INLINE static bool any(bool vote) { return __ballot(vote) != 0; }
  template <std::invocable<group const&> Step>
  LARDER_DETAIL_INLINE static auto step(Step const& work) {
    return work(warp_lanes{});
  }
  template <std::invocable<group const&> Work>
  LARDER_DETAIL_INLINE static auto bound_or_alone(Work const& work) {
    return step(work);
  }

  LARDER_DETAIL_INLINE static u32 lane() { return __lane_id(); }
  LARDER_DETAIL_INLINE static mask present() { return __ballot(true); }
  LARDER_DETAIL_INLINE static mask ballot(bool vote) { return __ballot(vote); }
  LARDER_DETAIL_INLINE static u32 shuffle(u32 value, u32 from) {
    return __shfl(value, static_cast<int>(from));
  }
  LARDER_DETAIL_INLINE static void sync() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }
};

#else

/// Neither a CPU thread nor a SYCL work-item can find out who runs beside it. Under nvcc -G a lane
/// could, but every collective is then a call, which a step must not have.
using warp_lanes = lone_lane;

#endif

/// Call at the start of a function whose loops may split a warp. On CUDA the overload above makes
/// the callers reconverge at each any(); other kinds of lanes are returned as they are.
template <calling_lanes Lanes> LARDER_DETAIL_INLINE Lanes kept_together(Lanes const& lanes) {
  return lanes;
}

/// Collective: the lanes with `is_due` do the work, and then all the callers reconverge.
template <calling_lanes Lanes, std::invocable Work>
LARDER_DETAIL_INLINE void run_where(Lanes const& callers, bool is_due, Work const& work) {
  auto const lanes = kept_together(callers);
  if (is_due) {
    work();
  }
  static_cast<void>(lanes.any(is_due));
}

/// The lanes for a call that every member of a group makes.
template <calling_lanes Lanes> LARDER_DETAIL_INLINE Lanes lanes_of(Lanes const& lanes) {
  return lanes;
}

/// A cooperative group of CUDA or HIP.
template <class Group>
concept cooperative_group = requires(Group const& group) {
  group.thread_rank();
  group.sync();
};

/// The lanes for a call by a cooperative group. Synchronising the group makes its lanes converge,
/// perhaps with those of other groups.
template <cooperative_group Group>
LARDER_DETAIL_INLINE warp_lanes lanes_of([[maybe_unused]] Group const& group) {
#ifdef LARDER_DETAIL_DEVICE
  group.sync();
#endif
  return {};
}

#ifdef LARDER_DETAIL_SYCL

/// All the work-items of a sub-group of at most 64. They are bound, and every step has them all.
class sub_group_lanes {
public:
  using group = sub_group_lanes;
#ifdef __NVPTX__
  using mask = u32;
  LARDER_DETAIL_INLINE mask match(u64 key) const {
    return __nvvm_match_any_sync_i64(ballot(true), key);
  }
#else
  using mask = u64;
#endif
  explicit sub_group_lanes(sycl::sub_group items) : items_(items) {}

  LARDER_DETAIL_INLINE u32 id() const {
    return (thread_position() - lane()) / static_cast<u32>(items_.get_max_local_range()[0]);
  }
  LARDER_DETAIL_INLINE bool any(bool vote) const { return ballot(vote) != 0; }
  template <std::invocable<group const&> Step>
  LARDER_DETAIL_INLINE auto step(Step const& work) const {
    return work(*this);
  }

  LARDER_DETAIL_INLINE u32 lane() const { return items_.get_local_linear_id(); }
  LARDER_DETAIL_INLINE mask present() const { return ballot(true); }
  LARDER_DETAIL_INLINE mask ballot(bool vote) const {
    mask votes = 0;
    sycl::ext::oneapi::group_ballot(items_, vote).extract_bits(votes);
    return votes;
  }
  LARDER_DETAIL_INLINE u32 shuffle(u32 value, u32 from) const {
    return sycl::select_from_group(items_, value, from);
  }
  LARDER_DETAIL_INLINE u32 total(u32 value) const {
    return sycl::reduce_over_group(items_, value, sycl::plus<u32>{});
  }
  LARDER_DETAIL_INLINE void sync() const { sycl::group_barrier(items_); }

private:
  sycl::sub_group items_;
};

LARDER_DETAIL_INLINE sub_group_lanes lanes_of(sycl::sub_group const& group) {
  return sub_group_lanes{group};
}

#endif

/// What users may pass where all the lanes of a group make a call together.
template <class Group>
concept sub_group = requires(Group const& group) { lanes_of(group); };

/// The caller's group, for code that every lane of it is known to reach.
LARDER_DETAIL_INLINE auto whole_sub_group() {
#ifdef LARDER_DETAIL_SYCL_DEVICE
  return sub_group_lanes{sycl::ext::oneapi::this_work_item::get_sub_group()};
#else
  return warp_lanes{};
#endif
}

} // namespace larder::detail
