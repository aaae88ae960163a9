// The threads that run a team together: a CUDA or HIP block, a SYCL work-group, or a CPU's fibers.
// Positions are linear, whatever the dimensions of the launch.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/kernel_std.hpp>
#include <larder/core/sizes.hpp>
#include <larder/platform/host_thread.hpp>

namespace larder::detail {

/// Every back end aligns a group's shared memory to this.
inline constexpr std::size_t shared_base_alignment = 16;

struct alignas(shared_base_alignment) shared_unit {
  std::byte bytes[shared_base_alignment];
};

struct group_place {
  u32 rank;
  u32 size;
  std::size_t group;
  std::size_t groups;
};

LARDER_DETAIL_INLINE group_place this_group() {
#if defined(LARDER_DETAIL_SYCL_DEVICE)
  // this_work_item's queries are undefined unless they name the dimensions of the launch, which are
  // not known here. SPIR-V's built-ins have three in every launch, with x varying fastest.
  auto const rank = __spirv::initLocalInvocationId<3, sycl::id<3>>();
  auto const size = __spirv::initWorkgroupSize<3, sycl::range<3>>();
  auto const group = __spirv::initWorkgroupId<3, sycl::id<3>>();
  auto const groups = __spirv::initNumWorkgroups<3, sycl::range<3>>();
  return {static_cast<u32>(rank[2] + (size[2] * (rank[1] + (size[1] * rank[0])))),
          static_cast<u32>(size.size()),
          group[2] + (groups[2] * (group[1] + (groups[1] * group[0]))), groups.size()};
#elif defined(LARDER_DETAIL_DEVICE)
  return {threadIdx.x + (blockDim.x * (threadIdx.y + (blockDim.y * threadIdx.z))),
          blockDim.x * blockDim.y * blockDim.z,
          blockIdx.x + (std::size_t{gridDim.x} * (blockIdx.y + (gridDim.y * blockIdx.z))),
          std::size_t{gridDim.x} * (gridDim.y * gridDim.z)};
#else
  host_place const& place = this_thread_windows().place;
  return {place.rank, place.team_size, place.group, place.groups};
#endif
}

/// Waits for the whole group, and makes its writes to either space visible within it.
LARDER_DETAIL_INLINE void group_barrier() {
#if defined(LARDER_DETAIL_SYCL_DEVICE)
  // What sycl::group_barrier does, for a work-group of any dimensions.
  using semantics = __spv::MemorySemanticsMask;
  __spirv_ControlBarrier(__spv::Scope::Workgroup, __spv::Scope::Workgroup,
                         semantics::SequentiallyConsistent | semantics::SubgroupMemory |
                             semantics::WorkgroupMemory | semantics::CrossWorkgroupMemory);
#elif defined(LARDER_DETAIL_DEVICE)
  __syncthreads();
#else
  host_place const& place = this_thread_windows().place;
  if (place.barrier != nullptr) {
    place.barrier(place.runner);
  }
#endif
}

#if defined(LARDER_DETAIL_CUDA) || defined(LARDER_DETAIL_HIP)
inline constexpr bool has_dynamic_shared_memory = true;
#else
inline constexpr bool has_dynamic_shared_memory = false;
#endif

/// The dynamic shared memory of a CUDA or HIP block; null elsewhere.
LARDER_DETAIL_INLINE void* dynamic_shared_memory() {
#if defined(LARDER_DETAIL_CUDA_DEVICE) || defined(LARDER_DETAIL_HIP_DEVICE)
  extern __shared__ __attribute__((aligned(shared_base_alignment))) std::byte larder_shared[];
  return larder_shared;
#else
  return nullptr;
#endif
}

/// A thread's place among the warps, wavefronts or sub-groups of its group.
struct warp_place {
  u32 lane;
  u32 lanes; ///< Of this warp: the last may be short.
  u32 warp;
  u32 warps;
};

/// The width of a warp, on back ends where shuffles are faster if it is a constant; otherwise 0.
#if defined(LARDER_DETAIL_CUDA_DEVICE)
inline constexpr u32 constant_warp_lanes = 32;
#else
inline constexpr u32 constant_warp_lanes = 0;
#endif

LARDER_DETAIL_INLINE warp_place this_warp([[maybe_unused]] u32 rank, [[maybe_unused]] u32 size) {
#if defined(LARDER_DETAIL_SYCL_DEVICE)
  auto const sub_group = sycl::ext::oneapi::this_work_item::get_sub_group();
  return {sub_group.get_local_linear_id(), sub_group.get_local_linear_range(),
          sub_group.get_group_linear_id(), sub_group.get_group_linear_range()};
#else
#if defined(LARDER_DETAIL_CUDA_DEVICE)
  constexpr u32 width = 32;
#elif defined(LARDER_DETAIL_HIP_DEVICE)
  u32 const width = warpSize;
#else
  constexpr u32 width = 1;
#endif
  u32 const warp = rank / width;
  return {rank - (warp * width), smaller(width, size - (warp * width)), warp,
          divide_up(size, width)};
#endif
}

/// The value of lane `from`. Every lane of the warp calls.
LARDER_DETAIL_INLINE u32 warp_shuffle([[maybe_unused]] warp_place place, u32 value,
                                      [[maybe_unused]] u32 from) {
#if defined(LARDER_DETAIL_SYCL_DEVICE)
  return sycl::select_from_group(sycl::ext::oneapi::this_work_item::get_sub_group(), value, from);
#elif defined(LARDER_DETAIL_CUDA_DEVICE)
  return __shfl_sync(~0U >> (32 - place.lanes), value, static_cast<int>(from));
#elif defined(LARDER_DETAIL_HIP_DEVICE)
  return __shfl(value, static_cast<int>(from));
#else
  return value;
#endif
}

/// warp_sum adds up the values of a whole warp in one instruction. Every lane calls.
#if defined(LARDER_DETAIL_CUDA_DEVICE) && __CUDA_ARCH__ >= 800
inline constexpr bool has_warp_sum = true;
template <std::same_as<u32> Word> LARDER_DETAIL_INLINE u32 warp_sum(Word value) {
  return __reduce_add_sync(~0U, value);
}
#else
inline constexpr bool has_warp_sum = false;
template <std::same_as<u32> Word> LARDER_FN u32 warp_sum(Word value) = delete;
#endif

/// Replaces `value` with that of the lane `distance` below, and returns whether there is such a
/// lane. Every lane calls.
LARDER_DETAIL_INLINE bool warp_shuffle_up(warp_place place, u32& value, u32 distance) {
#if defined(LARDER_DETAIL_CUDA_DEVICE)
  // The instruction gives the answer too, but __shfl_up_sync drops it.
  u32 exists;
  asm volatile("{ .reg .pred %%exists; shfl.sync.up.b32 %0|%%exists, %0, %2, 0, %3;"
               "selp.u32 %1, 1, 0, %%exists; }"
               : "+r"(value), "=r"(exists)
               : "r"(distance), "r"(~0U >> (32 - place.lanes)));
  return exists != 0;
#else
  bool const exists = place.lane >= distance;
  value = warp_shuffle(place, value, exists ? place.lane - distance : place.lane);
  return exists;
#endif
}

} // namespace larder::detail
