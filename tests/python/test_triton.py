"""Triton's kernels compute the right values through gpusim, with the code that Triton would launch."""

import collections
import sys
from pathlib import Path

import numpy as np
import pytest

import gpusim

triton = pytest.importorskip("triton")
import triton.language as tl  # noqa: E402
from triton.tools.tensor_descriptor import TensorDescriptor  # noqa: E402

from gpusim.triton import Tensor  # noqa: E402

sys.path.append(str(Path(__file__).parents[1] / "data/triton"))
import kernels  # noqa: E402

GPUS = ["h100", "a100", "mi300x"]


def halves(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype(np.float16)


@triton.jit
def scale(x, y, n, step, factor=2.0, BLOCK: tl.constexpr = 512):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, tl.load(x + at * step, at < n) * factor, at < n)


@pytest.mark.parametrize("gpu, ctas", [*((gpu, 1) for gpu in [*GPUS, "rtx4090", "mi250x"]), ("h100", 2)])
def test_matmul_of_a_transposed_view(gpu, ctas):
    a, b, c = halves(100, 80), halves(72, 80).T, np.zeros((100, 72), np.float16)
    strides = [stride for array in (a, b, c) for stride in Tensor(array).stride()]
    result = gpusim.Kernel(kernels.matmul).run(gpu, grid=(4,), args=[a, b, c, 100, 72, 80, *strides],
                                               BLOCK_M=64, BLOCK_N=64, BLOCK_K=32, GROUP=8, num_ctas=ctas)
    np.testing.assert_allclose(c, a.astype(float) @ b.astype(float), atol=0.01)
    assert (result.kernel, result.timing.blocks) == ("matmul", 4 * ctas)


@pytest.mark.parametrize("gpu", GPUS)
def test_causal_attention(gpu):
    q, k, v = (halves(2, 128, 64) * sign for sign in (1, -1, 0.5))
    out = np.zeros_like(q)
    gpusim.Kernel(kernels.attention).run(gpu, grid=lambda meta: (128 // meta["BLOCK_M"], 2),
                                         args=[q, k, v, out, 128, 0.125, 64, True],
                                         config=triton.Config({"BLOCK_M": 64, "BLOCK_N": 32}, num_stages=2))
    weights = np.tril(np.exp(q.astype(float) @ k.transpose(0, 2, 1) / 8))
    np.testing.assert_allclose(out, weights @ v / weights.sum(2, keepdims=True), atol=2e-3)


def bytes_of_a_load(gpu, x, n=1024, step=1, kernel=scale):
    y = np.zeros(1024, np.float32)
    memory = gpusim.Kernel(kernel).run(gpu, grid=2, args=[x, y, n, step], num_warps=2).timing.memory.global_
    np.testing.assert_array_equal(y[:n], 2 * x[::step][:n])
    return 4 * 1024 // memory.loads // gpusim.Gpu(gpu).wave_size


@pytest.mark.parametrize("gpu", ["h100", "mi300x"])
def test_vector_loads_need_what_triton_needs(gpu):
    x = np.arange(4096, dtype=np.float32)
    assert bytes_of_a_load(gpu, x) == bytes_of_a_load(gpu, x[4:]) == 16
    assert bytes_of_a_load(gpu, x[1:]) == bytes_of_a_load(gpu, x, n=1023) == bytes_of_a_load(gpu, x, step=2) == 4
    assert bytes_of_a_load(gpu, x, kernel=triton.jit(scale.fn, do_not_specialize=["step"])) == 4


def test_a_meta_tensor_keeps_its_alignment():
    torch = pytest.importorskip("torch")
    x = torch.empty(4096, device="meta")
    loads = [gpusim.Kernel(scale).run("h100", grid=2, args=[x[start:], x, 1024, 1]).timing.memory.global_.loads
             for start in (0, 4, 1)]
    assert loads == [8, 8, 32]


def test_amd_tensors_are_specialised_as_by_its_backend():
    torch = pytest.importorskip("torch")
    from triton.backends.amd.compiler import HIPBackend

    from gpusim.triton._compiler import _AmdSpecialisation
    for tensor in torch.zeros(64), torch.zeros(64)[1:], torch.empty(2**29, device="meta")[:64]:
        assert (_AmdSpecialisation.get_tensor_specialization(Tensor(tensor), align=True) ==
                HIPBackend.get_tensor_specialization(tensor, align=True))


Pair = collections.namedtuple("Pair", "array number")


@triton.jit
def twice(value):
    return 2 * value


@triton.jit
def of_every_kind(out, pair, wide, flag, half: tl.float16, brain: tl.bfloat16, double: tl.float64, tiny: tl.int8,
                  absent, change: tl.constexpr):
    values = (tl.load(pair.array) + pair.number, wide - 2**40, flag, half, brain, double, tiny, absent is None)
    for index in tl.static_range(8):
        tl.store(out + index, change(tl.cast(values[index], tl.float32)))


@pytest.mark.parametrize("gpu", ["h100", "mi300x"])
def test_arguments_of_every_kind(gpu):
    out = np.zeros(8, np.float32)
    args = [out, Pair(np.array([5], np.int16), np.int64(3)), 2**40 + 7, True, 1.5, -2.5, 0.25, -3, None, twice]
    gpusim.Kernel(of_every_kind).run(gpu, grid=1, args=args)
    assert list(out / 2) == [8, 7, 1, 1.5, -2.5, 0.25, -3, 1]


def test_torch_tensors_are_written_in_place():
    torch = pytest.importorskip("torch")
    x, y = torch.arange(100, dtype=torch.bfloat16), torch.zeros(200, dtype=torch.bfloat16)
    gpusim.Kernel(scale).run("h100", grid=1, args={"x": x, "y": y[100:], "n": 100, "step": 1}, factor=4.0)
    assert torch.equal(y, torch.cat([0 * x, 4 * x]))
    bits = torch.zeros(100, dtype=torch.int16)
    gpusim.Kernel(scale).run("h100", grid=1, args=[x, triton.reinterpret(bits, tl.bfloat16), 100, 1])
    assert torch.equal(bits.view(torch.bfloat16), 2 * x)


@triton.jit
def by_descriptors(a, b, c, k, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    row, column = tl.program_id(0) * M, tl.program_id(1) * N
    total = tl.zeros((M, N), tl.float32)
    for step in range(0, k, K):
        total = tl.dot(a.load([row, step]), b.load([column, step]).T, total)
    c.store([row, column], total.to(tl.float16))


@triton.jit
def by_own_descriptors(a, b, c, k, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    by_descriptors(tl.make_tensor_descriptor(a, [200, k], [k, 1], [M, K]),
                   tl.make_tensor_descriptor(b, [136, k], [k, 1], [N, K]),
                   tl.make_tensor_descriptor(c, [200, 136], [136, 1], [M, N]), k, M, N, K)


def set_blocks(values):
    for name, axes in ("a", "MK"), ("b", "NK"), ("c", "MN"):
        values[name].block_shape = [values[axis] for axis in axes]


def tiles(meta):
    return triton.cdiv(200, meta["M"]), triton.cdiv(136, meta["N"])


@pytest.mark.parametrize("gpu", GPUS)
def test_descriptors_of_the_host(gpu):
    a, b, c = halves(200, 96), halves(136, 96), np.zeros((200, 136), np.float16)
    descriptors = [TensorDescriptor.from_tensor(Tensor(array), [1, 1]) for array in (a, b, c)]
    config = triton.Config({"M": 128, "N": 64, "K": 32}, pre_hook=set_blocks)
    gpusim.Kernel(by_descriptors).run(gpu, grid=tiles, args=[*descriptors, 96], config=config)
    np.testing.assert_allclose(c, a.astype(float) @ b.T, atol=0.01)
    assert descriptors[0].block_shape == [1, 1]


def test_descriptors_made_on_the_device_have_scratch_memory_that_is_no_output():
    a, b, c = halves(200, 96), halves(136, 96), np.zeros((200, 136), np.float16)
    # Both have the same grid, and so scratch memory of one size.
    configs = [{"M": 64, "N": 64, "K": 32}, {"M": 64, "N": 64, "K": 64}]
    ranking = gpusim.triton.rank(by_own_descriptors, "h100", grid=tiles, args=[a, b, c, 96], configs=configs)
    assert len(ranking.configs) == 2 and all(row.checked for row in ranking.rows) and not c.any()
    gpusim.Kernel(by_own_descriptors).run("h100", grid=tiles, args=[a, b, c, 96], config=ranking.config)
    np.testing.assert_allclose(c, a.astype(float) @ b.T, atol=0.01)


def test_gluon():
    from triton.experimental import gluon
    from triton.experimental.gluon import language as gl

    @gluon.jit
    def count(out):
        at = gl.arange(0, 128, layout=gl.BlockedLayout([1], [32], [4], [0]))
        gl.store(out + at, at)

    out = np.zeros(128, np.int32)
    gpusim.Kernel(count).run("h100", grid=1, args=[out])
    assert list(out) == list(range(128))


def layer_norm(**keywords):
    problem = kernels.layer_norm_problem(lambda *shape: gpusim.Buffer(shape, "float16"), 64, 4096)
    return gpusim.Kernel(problem.kernel), {"grid": problem.grid, "args": problem.args, "BLOCK": 4096} | keywords


def test_a_cap_is_tritons_own():
    kernel, launch = layer_norm()
    free, capped = (kernel.compile("h100", **launch, maxnreg=cap).allocation for cap in (None, 32))
    assert free.vgprs > 32 == capped.vgprs and capped.spill_store_bytes > 0 == free.spill_store_bytes


@pytest.mark.cuda
def test_a_sweep_on_nvidia_varies_the_cap():
    kernel, launch = layer_norm(max_regs=[None, 32])
    assert [point.allocation.vgprs <= 32 for point in kernel.sweep("h100", **launch).points] == [False, True]


def test_a_sweep_on_amd_varies_waves_per_eu():
    kernel, launch = layer_norm(num_warps=1)
    rows = kernel.sweep("mi300x", **launch).rows
    waves = {row.parameters["waves_per_eu"]: row.occupancy.waves_per_sm for row in rows}
    assert waves[8] > waves[1] and 0 in waves


@pytest.mark.parametrize("change, message", [
    ({"args": [1]}, r"scale\(\) missing 3 required"),
    ({"args": [1] * 7}, "6 parameters, but args has 7"),
    ({"n": 5}, "n is given twice"),
    ({"BLOK": 5}, "'BLOK' is no parameter of scale"),
    ({"waves_per_eu": 2}, "no option .* cuda backend"),
    ({"block": 128}, "comes from num_warps"),
    ({"num_warps": 3}, "power of 2"),
    ({"BLOCK": 100}, r"(?s)could not compile scale: arange's range must be a power of 2.*tl.arange"),
    ({"grid": (1.5,)}, "grid takes whole numbers"),
    ({"config": {"BLOCK": 64}, "BLOCK": 64}, "both by the call and by the configuration"),
    ({"gpu": "gtx1080"}, "does not compile for gtx1080"),
])
def test_mistakes(change, message):
    x = np.zeros(512, np.float32)
    with pytest.raises(gpusim.InputError, match=message):
        gpusim.Kernel(scale).run(**{"gpu": "h100", "grid": 1, "args": [x, x, 512, 1]} | change)
