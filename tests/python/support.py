"""What several test files share."""

import functools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba import njit

import larder

MIB = 1 << 20
ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples" / "python"
COLLATZ_RECORD = "77031 has the longest sequence: 351 numbers, up to 21933016"


@functools.cache
def gpu_problem():
    """Why no heap can be made on a GPU, or None."""
    try:
        larder.Heap(MIB, "cuda").close()
    except larder.Error as problem:
        return str(problem)
    return None


def require_numba_cuda():
    """Skips the calling test unless numba-cuda can compile a kernel here."""
    pytest.importorskip("numba_cuda", minversion="0.30")
    if not hasattr(np, "row_stack"):
        pytest.skip("numba-cuda needs a NumPy older than 2.5")


def run_python(*arguments):
    """The output of a new interpreter, which must succeed."""
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


@njit
def _allocate(h, sizes):
    addresses = np.zeros(len(sizes), np.uint64)
    for i in range(len(sizes)):
        addresses[i] = larder.numba.address(larder.numba.empty(h, sizes[i], np.uint8))
    return addresses


def allocate(heap, sizes):
    """The addresses of new blocks of so many bytes; 0 where there was no room."""
    return _allocate(heap.ref, np.array(sizes, np.int64))
