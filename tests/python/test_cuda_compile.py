"""Code for the GPU is compiled and linked for an H100, which needs no GPU. Nothing runs."""

import importlib
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest
from numba import njit, types
from support import EXAMPLES, ROOT, require_numba_cuda

import larder

pytest.importorskip("numba_cuda", minversion="0.30")

from cuda.bindings import nvjitlink
from numba import cuda
from numba.cuda.dispatcher import _Kernel
from numba.cuda.typing.typeof import typeof

from larder.numba._nvrtc import compile_to_ltoir

BENCH = ROOT / "python" / "bench"
H100 = (9, 0)
REF = larder.numba.cuda_ref


@pytest.fixture(autouse=True)
def model_of_an_h100(monkeypatch):
    require_numba_cuda()
    device = SimpleNamespace(compute_capability=H100)
    for module in ("numba.cuda", "numba.cuda.dispatcher"):
        monkeypatch.setattr(f"{module}.get_current_device", lambda: device)
    monkeypatch.syspath_prepend(BENCH)
    monkeypatch.syspath_prepend(EXAMPLES)


def machine_code(*inputs):
    """Links pairs of a kind and its code. It fails if a call is not resolved."""
    linker = nvjitlink.create(2, ["-arch=sm_90a", "-lto"])
    for kind, code in inputs:
        nvjitlink.add_data(
            linker, getattr(nvjitlink.InputType, kind.upper()), code, len(code), kind
        )
    nvjitlink.complete(linker)
    cubin = bytearray(nvjitlink.get_linked_cubin_size(linker))
    nvjitlink.get_linked_cubin(linker, cubin)
    nvjitlink.destroy(linker)
    return cubin


def link(kernel, signature, output="ltoir"):
    (own, calls), _ = cuda.compile_all(
        kernel, signature, device=False, abi="numba", cc=(*H100, "a"), output=output
    )
    return machine_code((output, own.encode() if output == "ptx" else own), ("ltoir", calls.data))


def use_everything(h, rows):
    row = larder.numba.zeros(h, (2, 3), np.float32)
    row = larder.numba.resize(h, row, (rows[0], 3))
    larder.numba.free(h, larder.numba.array_at(rows[1], 1, np.int8))
    larder.numba.free(h, rows[2])
    rows[0] = larder.numba.address(row)
    rows[1] = larder.numba.address(larder.numba.empty(h, 5, rows.dtype))


@pytest.mark.parametrize("output", ["ltoir", "ptx"])
def test_every_function_links(output):
    assert b"use_everything" in link(use_everything, (REF, types.uint64[::1]), output)


def test_the_neighbour_lists_link():
    example = importlib.import_module("neighbours")
    arguments = types.Tuple([REF, types.uint64[::1], types.int32[::1]])
    signature = (typeof(example.make_grid(10, 1)), arguments)
    assert b"cuda_loop" in link(example.cuda_loop(example.list_neighbours), signature)


@pytest.mark.parametrize(
    ("name", "more"),
    [("use_temporary", ()), ("replace_some", (types.uint64[:, ::1], types.uint32))],
)
def test_the_benchmark_links(name, more):
    kernel = getattr(importlib.import_module("numba_kernels"), name).py_func
    counts, sizes = (types.uint32,) * 2, (types.float32,) * 2
    assert name.encode() in link(kernel, (REF, types.uint32[::1], *counts, *sizes, *more))


@pytest.mark.parametrize(
    ("folder", "source", "name"),
    [(BENCH, "raw_kernels.cu", b"replace_some"), (EXAMPLES, "cupy_kernel.cu", b"sequences")],
)
def test_raw_kernels_compile(folder, source, name):
    assert name in machine_code(("ltoir", compile_to_ltoir(folder / source, H100)))


def ref_on_a_gpu():
    words = np.array([1, 2, 2**64 - 1], np.uint64)
    heap = SimpleNamespace(device=0, ref=words.tobytes, require_open=lambda: None)
    return larder.HeapRef(heap)  # type: ignore[arg-type]


def test_a_launch_passes_the_three_words():
    ref, passed = ref_on_a_gpu(), list[Any]()
    launcher = _Kernel.__new__(_Kernel)
    launcher.extensions = []
    launcher._prepare_args(typeof(ref), ref, 0, [], passed)
    assert [word.value for word in passed] == [1, 2, 2**64 - 1]
    assert ref.__array_interface__["data"][0] == ref.ctypes.data


def test_a_ref_on_the_wrong_device_is_refused(heap):
    with pytest.raises(ValueError, match="on cpu, but its ref was passed to a CUDA kernel"):
        typeof(heap.ref)
    with pytest.raises(ValueError, match="on cuda:0, but its ref was passed to a function that"):
        njit(lambda h: larder.numba.empty(h, 1, np.int8).size)(ref_on_a_gpu())
