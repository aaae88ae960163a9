"""These need a GPU, and are skipped without one."""

import numpy as np
import pytest
from support import COLLATZ_RECORD, EXAMPLES, MIB, gpu_problem, require_numba_cuda, run_python

import larder

pytestmark = pytest.mark.skipif(gpu_problem() is not None, reason=str(gpu_problem()))

COUNT = 100_000
LENGTHS = np.arange(COUNT) % 50
VALUES = np.repeat(np.arange(COUNT), LENGTHS)
SHAPE = ((COUNT + 127) // 128, 128)

# It starts late, so that a caller who ignores its stream sees no rows.
MAKE_ROWS = """
#include <larder/heap.hpp>

extern "C" __global__ void make_rows(larder::heap_ref h, int** rows, int* lengths, int count) {
  for (long long const start = clock64(); clock64() - start < 20000000;) {
  }
  if (int const i = blockIdx.x * blockDim.x + threadIdx.x; i < count) {
    rows[i] = static_cast<int*>(h.malloc(i % 50 * sizeof(int)));
    lengths[i] = rows[i] != nullptr ? i % 50 : 0;
    for (int j = 0; j != lengths[i]; ++j) {
      rows[i][j] = i;
    }
  }
}
"""


@pytest.fixture
def cuda_heap():
    with larder.Heap(256 * MIB, "cuda:0") as heap:
        yield heap


@pytest.fixture(scope="module")
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def cuda():
    require_numba_cuda()
    return pytest.importorskip("numba.cuda")


@pytest.fixture(scope="module")
def make_rows(cupy):
    options = ("-std=c++20", f"-I{larder.include_dir()}")
    kernel = cupy.RawKernel(MAKE_ROWS, "make_rows", options=options)

    def launch(ref):
        rows, lengths = cupy.zeros(COUNT, np.uint64), cupy.zeros(COUNT, np.int32)
        kernel(SHAPE[:1], SHAPE[1:], (ref, rows, lengths, np.int32(COUNT)))
        return rows, lengths

    return launch


def test_a_raw_kernel_allocates_and_cupy_takes_the_rows(cuda_heap, cupy, make_rows):
    offsets, values = cuda_heap.gather(*make_rows(cuda_heap.ref), np.int32)
    assert cuda_heap.stats().live_blocks == np.count_nonzero(LENGTHS)
    cuda_heap.validate()
    cuda_heap.close()
    assert cupy.from_dlpack(values).data.ptr == values.__cuda_array_interface__["data"][0]
    assert np.array_equal(cupy.from_dlpack(values).get(), VALUES)
    assert np.array_equal(np.diff(cupy.from_dlpack(offsets).get()), LENGTHS)


def test_pytorch_lends_its_memory_and_takes_the_rows(torch, make_rows):
    memory = torch.empty(64 * MIB, dtype=torch.uint8, device="cuda:0")
    with larder.Heap.over(memory) as heap:
        assert heap.device == "cuda:0"
        assert 0 < heap.base - memory.data_ptr() < 64 * MIB
        rows, lengths = make_rows(heap.ref)
        rows, lengths = torch.from_dlpack(rows.view(np.int64)), torch.from_dlpack(lengths)
        _, values = heap.gather(rows, lengths, np.int32)
    assert torch.from_dlpack(values).data_ptr() == values.__cuda_array_interface__["data"][0]
    assert np.array_equal(torch.from_dlpack(values).cpu().numpy(), VALUES)


def test_a_heap_waits_for_its_stream(cupy, make_rows):
    stream = cupy.cuda.Stream(non_blocking=True)
    with stream, larder.Heap.over(cupy.empty(64 * MIB, np.uint8), stream=stream) as heap:
        make_rows(heap.ref)
        assert heap.stats().live_blocks == np.count_nonzero(LENGTHS)
        make_rows(heap.ref)
        heap.reset()
        assert heap.stats().live_blocks == 0


def test_gather_follows_the_stream_that_made_its_arguments(cuda_heap, cupy, make_rows):
    with cupy.cuda.Stream(non_blocking=True):
        _, values = cuda_heap.gather(*make_rows(cuda_heap.ref), np.int32)
    assert len(values) == len(VALUES)


def test_an_old_ref_reaches_the_room_that_growth_adds(make_rows):
    with larder.Heap(2 * MIB, "cuda:0", max_size=64 * MIB) as heap:
        ref = heap.ref
        make_rows(ref)
        assert heap.failed_allocations() > 0
        heap.reset()
        heap.grow(62 * MIB)
        make_rows(ref)
        assert heap.failed_allocations() == 0


def test_mistakes_are_named(cuda_heap, heap, cupy, make_rows):
    ref = cuda_heap.ref
    rows, lengths = make_rows(ref)
    with pytest.raises(ValueError, match="rows is on cpu, but the heap is on cuda:0"):
        cuda_heap.gather(rows.get(), lengths, np.int32)
    with pytest.raises(ValueError, match="room for only"):
        cuda_heap.gather(rows, lengths + 1000 * (lengths > 0), np.int32)
    with pytest.raises(ValueError, match="passed to a CUDA kernel"):
        make_rows(heap.ref)
    with pytest.raises(MemoryError):
        larder.Heap(512 << 30, "cuda:0")
    with pytest.raises(larder.Error, match="no CUDA device 99"):
        larder.Heap(MIB, "cuda:99")
    cuda_heap.close()
    with pytest.raises(ValueError, match="closed"):
        make_rows(ref)


@pytest.mark.parametrize("lto", [True, False])
def test_numba_kernels_pass_rows_by_address(cuda_heap, cuda, lto):
    def jit(kernel):
        return cuda.jit(kernel, lto=lto)  # As a decorator, numba-cuda 0.30 ignores the option.

    @jit
    def make(h, rows, lengths):
        i = cuda.grid(1)
        if i < COUNT:
            row = larder.numba.resize(h, larder.numba.zeros(h, 1, np.int32), i % 50)
            rows[i], lengths[i] = larder.numba.address(row), row.size
            for j in range(row.size):
                row[j] = i + (row[0] if j == 0 else 0)

    @jit
    def release(h, rows, lengths):
        i = cuda.grid(1)
        if i < COUNT:
            larder.numba.free(h, larder.numba.array_at(rows[i], lengths[i], np.int32))

    rows, lengths = cuda.device_array(COUNT, np.uint64), cuda.device_array(COUNT, np.int32)
    make[SHAPE](cuda_heap.ref, rows, lengths)
    _, values = cuda_heap.gather(rows, lengths, np.int32)
    assert np.array_equal(cuda.as_cuda_array(values).copy_to_host(), VALUES)
    release.forall(COUNT)(cuda_heap.ref, rows, lengths)
    assert cuda_heap.stats().live_blocks == 0
    cuda_heap.validate()


def test_numba_gets_size_0_for_no_room_or_a_negative_size(cuda_heap, cuda):
    @cuda.jit
    def ask(h, sizes):
        i = cuda.grid(1)
        sizes[i] = larder.numba.empty(h, sizes[i], np.int32).size

    ref, sizes = cuda_heap.ref, cuda.to_device(np.array([3, 0, -1, 2**30, 2**62 + 1]))
    ask[1, 5](ref, sizes)
    assert sizes.copy_to_host().tolist() == [3, 0, 0, 0, 0]
    assert cuda_heap.failed_allocations() == 3
    cuda_heap.close()
    with pytest.raises(ValueError, match="closed"):
        ask[1, 5](ref, sizes)


def test_open_heaps_end_quietly_at_exit(cupy):
    program = """
import cupy, larder
stream = cupy.cuda.Stream()
heaps = [larder.Heap(1 << 20, "cuda", stream=stream), larder.Heap.over(cupy.empty(1 << 20))]
heaps.append(heaps)
"""
    assert run_python("-c", program).stderr == ""


def test_the_neighbour_lists_agree_with_scipy(cuda, cupy):
    pytest.importorskip("scipy")
    done = run_python(EXAMPLES / "neighbours.py", "--device=cuda", "--points=50000")
    assert "both agree" in done.stdout


def test_the_cupy_example(cupy):
    assert COLLATZ_RECORD in run_python(EXAMPLES / "cupy_kernel.py").stdout


def test_the_pytorch_example(torch):
    assert COLLATZ_RECORD in run_python(EXAMPLES / "torch_extension.py", "cuda").stdout
