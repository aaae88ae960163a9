// A program's own variables, with names that inline PTX might give to its registers.
#include "trial.hpp"

// Outside any namespace, so that the names are not mangled.
__device__ unsigned p, n, i, v, d, at, aye;

namespace builds::names {

/// There are two of these, because ptxas confuses the names only when it copies the heap's
/// functions for a second kernel.
template <unsigned Copy> __global__ void take_and_give_back(scene const __grid_constant__ s) {
  unsigned const id = thread_id();
  unsigned const random = mix(id + Copy, s.seed) + p + n + i + v + d + at + aye;
  give_back(s, id % 2, take(s, id % 2, random, id), id);
}

void run() {
  larder::cuda_queue const q = open_gpu();
  with_each_room(q, [&](trial const& t) {
    for_each_shape(t, [&](scene const& s, dim3 grid, dim3 shape) {
      take_and_give_back<0><<<grid, shape, 0, q.stream()>>>(s);
      take_and_give_back<1><<<grid, shape, 0, q.stream()>>>(s);
    });
  });
}

test_case const registered{"names", run};

} // namespace builds::names
