// A cooperative launch whose threads free each other's blocks. Lanes that have nothing to do wait
// in a collective of the caller's while the rest of their warp is in the heap.
#include "trial.hpp"

#include <cooperative_groups.h>

namespace builds::grid {

constexpr unsigned width = 200; // Leaves a warp partly filled.

/// Under -G, CUDA 13.0's grid barrier lets a warp that has split pass too soon, or hangs.
__device__ void wait_for_all() {
  if constexpr (debug_build) {
    __syncthreads();
  }
  cooperative_groups::this_grid().sync();
}

__global__ void pass_blocks_on(scene const __grid_constant__ s, void** blocks) {
  unsigned const id = thread_id();
  for (unsigned turn = 0; turn != (debug_build ? 20 : 200); ++turn) {
    blocks[id] = mix(id, turn) % 3 != 0 ? take(s, id % 2, mix(turn, id), id) : nullptr;
    wait_for_all();
    unsigned const other = (id + (7919 * turn)) % (gridDim.x * width);
    if (blocks[other] != nullptr) {
      give_back(s, other % 2, blocks[other], other);
    }
    wait_for_all();
  }
}

void run() {
  larder::cuda_queue const q = open_gpu();
  unsigned const teams = q.limits().compute_units; // All must be resident at once.
  larder::buffer<void*> const table{q, std::size_t{teams} * width};
  trial const t{q, room::ample};
  scene s = t.scene_for(0);
  void** blocks = table.data();
  void* arguments[] = {&s, &blocks};
  require_success(cudaLaunchCooperativeKernel(reinterpret_cast<void const*>(pass_blocks_on), teams,
                                              width, arguments, 0, q.stream()));
  t.finish();
}

test_case const registered{"grid", run};

} // namespace builds::grid
