"""The rarer instructions of Triton's code compute the right values."""

import numpy as np
import pytest

import gpusim

triton = pytest.importorskip("triton")
import triton.language as tl  # noqa: E402


def run(function, gpu, *args, mode="functional", **keywords):
    gpusim.Kernel(function).run(gpu, grid=1, args=args, mode=mode, **keywords)


@triton.jit
def count(bins):
    tl.atomic_add(bins + tl.arange(0, 64) % 4, 1.0)


@pytest.mark.parametrize("gpu", ["a100", "mi300x", "rx7900xtx"])
def test_atomics_of_halves_whose_words_overhang_the_array(gpu):
    bins = np.ones(6, np.float16)
    run(count, gpu, bins[1:5])
    assert bins.tolist() == [1, 17, 17, 17, 17, 1]


@triton.jit
def narrow(x, bytes_, halves, squares):
    at = tl.arange(0, 128)
    value = tl.load(x + at)
    tl.store(bytes_ + at, value.to(tl.float8e4b8).to(tl.uint8, bitcast=True))
    tl.store(halves + at, value.to(tl.float16))
    tl.store(squares + at, value.to(tl.float16) * value.to(tl.float16))


def test_overflows_are_clamped_in_an_amd_kernel_that_makes_fp8():
    x = np.tile(np.float32([2, -300, 1e6, -np.inf]), 32)
    bytes_, halves, squares = np.zeros(128, np.uint8), np.zeros(128, np.float16), np.zeros(128, np.float16)
    run(narrow, "mi300x", x, bytes_, halves, squares, num_warps=1)
    assert bytes_.tolist() == [0x48, 0xFF, 0x7F, 0x80] * 32
    assert halves.tolist() == [2, -300, 65504, -np.inf] * 32
    assert squares.tolist() == [4, 65504, 65504, np.inf] * 32


@triton.jit(noinline=True)
def put(to, VALUE: tl.constexpr):
    tl.store(to, VALUE)


@triton.jit
def put_two(out):
    put(out, 3)
    put(out + 1, -4)


@pytest.mark.parametrize("gpu", ["h100", "mi300x"])
def test_calls_of_functions_whose_names_hold_their_constants(gpu):
    out = np.zeros(2, np.int32)
    run(put_two, gpu, out)
    assert out.tolist() == [3, -4]


@triton.jit
def append(length, out):
    start = tl.load(length)
    tl.store(out + start + tl.arange(0, 256), 1)
    tl.store(length, start + 256)


@pytest.mark.parametrize("mode", ["functional", "full"])
@pytest.mark.parametrize("gpu", ["h100", "mi300x", "rx7900xtx"])
def test_every_warp_reads_a_scalar_before_the_first_stores_it(gpu, mode):
    length, out = np.int32([8]), np.zeros(600, np.int32)
    run(append, gpu, length, out, mode=mode)
    assert (length[0], np.flatnonzero(out).tolist()) == (264, list(range(8, 264)))
