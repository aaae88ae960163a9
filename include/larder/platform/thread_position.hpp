// A thread's position in its launch, on each back end.
#pragma once

#include <larder/core/config.hpp>
#include <larder/core/sizes.hpp>
#include <larder/platform/host_thread.hpp>
#include <larder/platform/team_threads.hpp>

namespace larder::detail {

/// The caller's position in its launch, modulo 2^32. It only spreads threads out, so it need not be
/// unique. CPU threads are numbered far apart, since they gain nothing from sharing.
LARDER_DETAIL_INLINE u32 position_in_launch() {
#if defined(LARDER_DETAIL_SYCL_DEVICE)
  group_place const place = this_group();
  return static_cast<u32>((place.group * place.size) + place.rank);
#elif defined(LARDER_DETAIL_DEVICE)
  u32 const team = blockIdx.x + (gridDim.x * (blockIdx.y + (gridDim.y * blockIdx.z)));
  return threadIdx.x +
         (blockDim.x * (threadIdx.y + (blockDim.y * (threadIdx.z + (blockDim.z * team)))));
#else
  return host_thread_ordinal() * 512;
#endif
}

/// The same, for code that is short of registers.
LARDER_DETAIL_INLINE u32 thread_position() {
#ifdef LARDER_DETAIL_CUDA_DEVICE
  // Volatile, so that it is worked out again where it is needed and not kept in a register.
  u32 position;
  asm volatile("{ .reg .u32 %%at, %%n, %%i; mov.u32 %%at, %%ctaid.z;"
               "mov.u32 %%n, %%nctaid.y; mov.u32 %%i, %%ctaid.y; mad.lo.u32 %%at, %%at, %%n, %%i;"
               "mov.u32 %%n, %%nctaid.x; mov.u32 %%i, %%ctaid.x; mad.lo.u32 %%at, %%at, %%n, %%i;"
               "mov.u32 %%n, %%ntid.z; mov.u32 %%i, %%tid.z; mad.lo.u32 %%at, %%at, %%n, %%i;"
               "mov.u32 %%n, %%ntid.y; mov.u32 %%i, %%tid.y; mad.lo.u32 %%at, %%at, %%n, %%i;"
               "mov.u32 %%n, %%ntid.x; mov.u32 %%i, %%tid.x; mad.lo.u32 %0, %%at, %%n, %%i; }"
               : "=r"(position));
  return position;
#else
  return position_in_launch();
#endif
}

} // namespace larder::detail
