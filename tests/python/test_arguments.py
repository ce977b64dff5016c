"""Numbers, structs, names, variables, tensor maps and textures, against what a kernel declares."""

import ctypes
import re

import numpy as np
import pytest

import gpusim

SOURCE = """
struct Scene { char tag; double weight; float* data; int counts[2]; };
__constant__ float taps[3];
__constant__ int shift;
__device__ int total[2];

__global__ void numbers(int i, unsigned u, long long l, float f, double d, bool b, double* out) {
  out[0] = i, out[1] = u, out[2] = l, out[3] = f, out[4] = d, out[5] = b;
}
__global__ void by_value(Scene scene, float2 pair, double* out) {
  out[0] = scene.tag, out[1] = scene.weight, out[2] = scene.data[1], out[3] = scene.counts[1], out[4] = pair.y;
}
__global__ void variables(float* out) { out[0] = taps[2] + shift; atomicAdd(&total[1], 1); }
"""
ONE = {"grid": 1, "block": 1, "mode": "functional"}


def kernel(name):
    return gpusim.Kernel(SOURCE, name)


@pytest.mark.cuda
def test_numbers_take_their_parameters_types():
    out = np.zeros(6)
    kernel("numbers").run("h100", args=[-5, 2**32 - 1, -2**40, 3, 0.1, True, out], **ONE)
    assert out.tolist() == [-5, 2**32 - 1, -2**40, 3, 0.1, 1]
    scalars = [np.int64(7), np.uint8(2), np.int32(-1), np.float64(.5), np.float32(2), np.False_]
    kernel("numbers").run("h100", args=[*scalars, out], **ONE)
    assert out.tolist() == [7, 2, -1, .5, 2, 0]


@pytest.mark.cuda
@pytest.mark.parametrize("name, value, message", [
    ("i", 2**31, "from -2147483648 to 2147483647"), ("u", -1, "from 0 to 4294967295"), ("i", 1.5, "whole number"),
    ("f", 1e39, "too large for f32"), ("l", np.zeros(1), "the parameter is i64"), ("out", 5, "is a pointer"),
    ("out", np.zeros(6, np.float32), "it holds f32, but the kernel takes f64"), ("outs", 1, "did you mean 'out'?"),
])
def test_a_value_that_does_not_fit_is_refused(name, value, message):
    args = {"i": 0, "u": 0, "l": 0, "f": 0, "d": 0, "b": 0, "out": np.zeros(6)} | {name: value}
    with pytest.raises(gpusim.InputError, match=re.escape(message)):
        kernel("numbers").run("h100", args=args, **ONE)


@pytest.mark.parametrize("gpu", [pytest.param("h100", marks=pytest.mark.cuda),
                                 pytest.param("mi300x", marks=pytest.mark.hip)])
def test_a_kernel_without_a_mangled_name_takes_an_int_for_its_float(gpu):
    out = np.zeros(1, np.float32)
    source = 'extern "C" __global__ void plain(float scale, int count, float* out) { out[0] = scale * count; }'
    gpusim.Kernel(source).run(gpu, args={"out": out, "count": 4, "scale": 3}, **ONE)
    assert out[0] == 12


@pytest.mark.cuda
@pytest.mark.parametrize("signature, wanted", [('extern "C" __global__ void k(float* out)', "f32"),
                                               ("__global__ void k(unsigned short* out)", "u16")])
def test_an_output_of_numpys_default_type_is_refused(signature, wanted):
    for out in (np.zeros(4), np.zeros(4, int)):
        with pytest.raises(gpusim.InputError, match=f"out: it holds [fi]64, but the kernel takes {wanted}"):
            gpusim.Kernel(signature + "{ *out = 1; }").run("h100", args=[out], **ONE)


@pytest.mark.cuda
def test_a_tuple_is_a_struct():
    out, data = np.zeros(5), np.float32([0, 4])
    kernel("by_value").run("h100", args=[(1, 2.5, data, (0, 7)), (0, 9), out], **ONE)
    assert out.tolist() == [1, 2.5, 4, 7, 9]
    with pytest.raises(gpusim.InputError, match="the struct has 5 fields, not 2"):
        kernel("by_value").run("h100", args=[(1, 2), (0, 9), out], **ONE)


class Pair(ctypes.Structure):
    _fields_ = [("x", ctypes.c_float), ("y", ctypes.c_float)]


@pytest.mark.cuda
@pytest.mark.parametrize("pair", [np.array((1, 6), "f4,f4")[()], np.array((1, 6), "f4,f4"), Pair(1, 6), 1 + 6j,
                                  np.float32([1, 6]).tobytes()], ids=lambda pair: type(pair).__name__)
def test_a_struct_may_be_given_whole(pair):
    out = np.zeros(5)
    kernel("by_value").run("h100", args=[(1, 2, np.float32([0, 4]), 0, 0), pair, out], **ONE)
    assert out[4] == 6


@pytest.mark.cuda
def test_variables_are_filled_and_those_of_the_device_come_back():
    out, total = np.zeros(1, np.float32), np.int32([5, 10])
    kernel("variables").run("h100", grid=3, block=2, args=[out],
                            globals={"taps": [0, 0, .5], "shift": 2, "total": total})
    assert out[0] == 2.5 and total.tolist() == [5, 16]
    for given, message in [({"taps": np.ones(1)}, "it holds f64, but the variable holds f32"),
                           ({"tap": 1}, "did you mean 'taps'?"), ({"taps": np.ones(4, np.float32)}, "has 12")]:
        with pytest.raises(gpusim.InputError, match=re.escape(message)):
            kernel("variables").run("h100", args=[out], globals=given, **ONE)


def test_arguments_replace_those_of_a_launch():
    saxpy, y = gpusim.Kernel(gpusim.examples() / "saxpy.isa", defines={"N": 256}), np.ones(256, np.float32)
    saxpy.run("toy", args={"y": y, "a": 3, "x": gpusim.Buffer(256, "f32", 2)})
    assert (y == 7).all()
    saxpy.run("toy", args=[100, -1, y, y])
    assert y.sum() == 156 * 7


def test_the_number_of_arguments_is_checked(saxpy):
    with pytest.raises(gpusim.InputError, match=re.escape("saxpy(n, a, x, y) takes 4 arguments, but args has 1")):
        saxpy.run("toy", args=[1], **ONE)
    with pytest.raises(gpusim.InputError, match="also needs 'a'"):
        saxpy.run("toy", args={"n": 1}, **ONE)
    with pytest.raises(gpusim.InputError, match="n: the parameter is no pointer"):
        saxpy.run("toy", args=[None, None, 1, 1], **ONE)


TILE = """
#include <cuda.h>
__global__ void tile(const __grid_constant__ CUtensorMap map, int row, float* out) {
  __shared__ alignas(128) float box[4][8];
  __shared__ alignas(8) unsigned long long barrier;
  unsigned to = __cvta_generic_to_shared(box), at = __cvta_generic_to_shared(&barrier);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at));
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128;" ::"r"(at));
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0, %2}], [%3];"
               ::"r"(to), "l"(&map), "r"(row), "r"(at) : "memory");
  asm volatile("{ .reg .pred p; L: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra L; }" ::"r"(at) : "memory");
  for (int i = 0; i < 32; ++i) out[i] = box[i / 8][i % 8];
}
"""


@pytest.mark.cuda
def test_a_tensor_map_takes_its_arrays_shape_and_strides():
    whole, out = np.arange(20 * 32, dtype=np.float32).reshape(20, 32), np.ones((4, 8), np.float32)
    part = whole[2:8, 4:20]
    gpusim.Kernel(TILE).run("h100", args=[gpusim.TensorMap(part, (4, 8)), 3, out], **ONE)
    np.testing.assert_array_equal(out, np.vstack([part[3:, :8], np.zeros(8)]))
    for array, message in [(whole[:, 1:], "multiple of 16 bytes"), (whole.T, "last axis must be contiguous")]:
        with pytest.raises(gpusim.InputError, match=message):
            gpusim.Kernel(TILE).run("h100", args=[gpusim.TensorMap(array, (4, 8)), 0, out], **ONE)


@pytest.mark.cuda
def test_a_texture_takes_its_arrays_shape():
    fetch = gpusim.Kernel("__global__ void f(cudaTextureObject_t t, float* o) { *o = tex2D<float>(t, 2.0f, 1.5f); }")
    out = np.zeros(1, np.float32)
    fetch.run("h100", args=[gpusim.Texture(np.float32([[0, 1, 2], [10, 20, 40]]), filter="linear"), out], **ONE)
    assert out[0] == 30
