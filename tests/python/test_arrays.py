"""Arrays as arguments: in place, of any library, and laid out as on a GPU."""

import array
import re
import subprocess
import sys

import numpy as np
import pytest

import gpusim
from conftest import SAXPY

ADDRESSES = gpusim.Kernel("""
kernel addresses(a: ptr, b: ptr, out: ptr) {
    store.global.u64 [out], a
    store.global.u64 [out + 8], b
}""")
COPY_BYTES = gpusim.Kernel("""
kernel copy(source: ptr, target: ptr) {
    byte = load.global.u8 [source + %thread.x]
    store.global.u8 [target + %thread.x], byte
}""")


def launch(n, *args):
    return {"grid": max(1, -(-n // 256)), "block": 256, "args": [n, *args]}


def addresses(a, b):
    out = np.zeros(2, np.uint64)
    ADDRESSES.run("toy", grid=1, block=1, args=[a, b, out])
    return int(out[0]), int(out[1])


def bytes_of(source, count):
    out = np.zeros(count, np.uint8)
    COPY_BYTES.run("toy", grid=1, block=count, args=[source, out])
    return out


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("mode, n, ran", [("full", 50_000, "full"), ("functional", 5000, "functional"),
                                          ("sampled", 1 << 21, "sampled"), ("auto", 1 << 21, "sampled")])
def test_every_mode_leaves_the_whole_launchs_writes_once(saxpy, mode, n, ran, jobs):
    x, y = np.arange(n, dtype=np.float32), np.ones(n, np.float32)
    result = saxpy.run("h100", mode=mode, jobs=jobs, **launch(n, 2, x, y))
    np.testing.assert_array_equal(y, 2 * x + 1)
    assert result.timing.mode == ran


def test_a_run_that_starts_again_after_a_race_writes_once():
    racing = gpusim.Kernel("""
    kernel race(last: ptr, counts: ptr) {
        seen = load.global.u32 [last]
        store.global.u32 [last], %block.x
        count = load.global.u32 [counts + %block.x*4]
        more = add.u32 count, 1
        store.global.u32 [counts + %block.x*4], more
        store.global.u32 [last + 4], seen
    }""")
    counts = np.zeros(4096, np.uint32)
    racing.run("h100", grid=4096, block=32, args=[np.zeros(2, np.uint32), counts], mode="full", jobs=2)
    assert (counts == 1).all()


def test_a_run_copies_no_array():
    script = f"""
import resource, numpy as np, gpusim
x, y = np.ones(1 << 24, np.float32), np.ones(1 << 24, np.float32)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
gpusim.Kernel({SAXPY!r}).run("toy", grid=1 << 16, block=256, args=[1 << 24, 1, x, y], mode="functional")
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before, y.min())
"""
    kibibytes, least = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert float(least) == 2 and int(kibibytes) < 32 << 10


def test_a_sweep_and_a_run_that_is_not_in_place_change_nothing(saxpy):
    x, y = np.ones(512, np.float32), np.ones(512, np.float32)
    saxpy.sweep("toy", max_regs=[16, 32], **launch(512, 2, x, y))
    saxpy.run("toy", in_place=False, mode="functional", **launch(512, 2, x, y))
    assert (y == 1).all()


def test_times_equal_the_command_lines_wherever_the_arrays_lie(saxpy, command, tmp_path):
    n = 3000
    x = np.random.default_rng(1).random(n, np.float32)
    np.save(tmp_path / "x.npy", x)
    (tmp_path / "k.isa").write_text(SAXPY)
    expected = command("run", "--arch", "h100", tmp_path / "k.isa", "--grid", 12, "--block", 256, "--arg", n,
                       "--arg", 2, "--arg", tmp_path / "x.npy", "--arg", f"f32[{n}]", "--format", "json")
    for offset in (0, 16, 80):
        moved = np.frombuffer(bytearray(4 * n + offset), np.float32, offset=offset)
        moved[:] = x
        assert saxpy.run("h100", **launch(n, 2, moved, np.zeros(n, np.float32))).to_dict() == expected


def test_a_view_keeps_its_offset_from_an_aligned_base():
    base = np.zeros(1000, np.float32)
    whole, part = addresses(np.zeros(3, np.float32), base[5:])
    assert whole % 256 == 0 and part % 256 == 20


def test_views_of_one_array_keep_their_distance():
    base = np.zeros(1000, np.float32)
    for first, second, distance in [(base[100:], base[1:], -396), (base[:8], base[8:], 32), (base, base, 0),
                                    (base.view(np.uint8)[3:], base[2:], 5),
                                    (gpusim.Pointer(base[::-1]), base, -3996), (base, gpusim.Pointer(base, 7), 28)]:
        a, b = addresses(first, second)
        assert b - a == distance


def test_one_buffer_given_twice_is_one_allocation():
    buffer = gpusim.Buffer(100, "float32")
    a, b = addresses(gpusim.Pointer(buffer, 3), buffer)
    assert a - b == 12 and b % 256 == 0


def test_overlapping_views_alias(saxpy):
    both = np.ones(256, np.float32)
    saxpy.run("toy", **launch(256, 2, both, both))
    assert (both == 3).all()


def test_a_write_past_a_view_is_a_fault_and_harms_nothing(saxpy):
    base = np.ones(512, np.float32)
    with pytest.raises(gpusim.KernelFault, match="past the end of 'y'") as fault:
        saxpy.run("toy", mode="functional", **launch(256, 2, np.ones(256, np.float32), base[:100]))
    assert fault.value.kind == "address" and (base[100:] == 1).all()


@pytest.mark.parametrize("mode", ["full", "functional"])
def test_a_read_only_array_may_only_be_read(saxpy, mode):
    fixed, free = np.frombuffer(np.ones(256, np.float32).tobytes(), np.float32), np.ones(256, np.float32)
    saxpy.run("toy", mode=mode, **launch(256, 2, fixed, free))
    with pytest.raises(gpusim.InputError, match="y: the kernel writes to this array, which is read-only"):
        saxpy.run("toy", mode=mode, **launch(256, 2, free, fixed))
    assert (fixed == 1).all() and (free == 3).all()


def test_empty_arrays_and_null_pointers(saxpy):
    saxpy.run("toy", **launch(0, 2, np.zeros(0, np.float32), None))
    with pytest.raises(gpusim.KernelFault, match="null pointer"):
        saxpy.run("toy", **launch(1, 2, None, np.zeros(1, np.float32)))


class Exporter:
    def __init__(self, array, device=1):
        self.array, self.device = array, device

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.device, 0


def test_dlpack_and_the_buffer_protocol(saxpy):
    x, y, fixed = np.ones(4, np.float32), array.array("f", [1, 2, 3, 4]), np.ones(4, np.float32)
    saxpy.run("toy", **launch(4, 2, Exporter(x), y))
    saxpy.run("toy", **launch(4, 1, memoryview(y), Exporter(x)))
    assert list(y) == [3, 4, 5, 6] and list(x) == [4, 5, 6, 7]
    fixed.flags.writeable = False
    with pytest.raises(gpusim.InputError, match="read-only"):
        saxpy.run("toy", **launch(4, 1, x, Exporter(fixed)))


def test_torch_tensors(saxpy):
    torch = pytest.importorskip("torch")
    y = torch.nn.Parameter(torch.ones(300))
    saxpy.run("toy", **launch(256, 2, torch.ones(256), y[44:]))
    assert y.sum() == 44 + 3 * 256
    assert addresses(y[3:], y.detach().numpy()[4:])[1] % 256 == 16
    for dtype in (torch.bfloat16, torch.float8_e4m3fn, torch.float8_e5m2, torch.float8_e4m3fnuz, torch.bool):
        source = torch.arange(8.0).to(dtype)
        assert bytes_of(source, 8).tolist() == source.view(torch.uint8)[:8].tolist()
    shapes = [torch.empty(256, device="meta") for _ in "xy"]
    assert saxpy.run("toy", **launch(256, 2, *shapes)).timing.memory.global_.bytes == 3 * 1024


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz"])
def test_small_floats_are_passed_and_generated(name):
    dtype = getattr(pytest.importorskip("ml_dtypes"), name)
    expected = (np.arange(16) * 0.375 - 2).astype(dtype)
    for source in (expected, gpusim.Buffer(16, dtype, start=-2, step=0.375)):
        assert bytes_of(source, expected.nbytes).tobytes() == expected.tobytes()


def test_buffers_are_generated_by_their_rule():
    assert bytes_of(gpusim.Buffer((2, 2), "u8", "iota", start=3), 4).tolist() == [3, 4, 5, 6]
    assert bytes_of(gpusim.Buffer(4, np.uint8, 9), 4).tolist() == [9] * 4
    assert not bytes_of(gpusim.Buffer(4, "int32"), 16).any()
    values = bytes_of(gpusim.Buffer(16, "float32", min=2, max=3), 64).view(np.float32)
    assert len(set(values)) == 16 and (2 <= values).all() and (values <= 3).all()


def test_a_buffer_looks_like_a_tensor():
    buffer = gpusim.Buffer((2, 3, 5), "bf16")
    assert (buffer.shape, buffer.stride(), buffer.stride(-2), buffer.numel(), buffer.ndim, buffer.element_size()) == \
        ((2, 3, 5), (15, 5, 1), 5, 30, 3, 2)
    assert str(buffer.dtype) == "bfloat16" and gpusim.Buffer(1).dtype == np.float32
    assert buffer.T.stride() == (1, 5, 15) and not buffer.T.is_contiguous()


@pytest.mark.parametrize("x, message", [
    (np.ones(256), "x: it holds f64, but the kernel takes f32"),
    (np.ones(256, np.int64), "x: it holds i64, but the kernel takes f32"),
    (np.ones(512, np.float32)[::2], "args[2]: it is not contiguous"),
    (np.ones((16, 16), np.float32).T, "args[2]: it is not contiguous"),
    (np.ones(256, ">f4"), "big-endian"),
    (np.ones(256, object), "which no GPU has"),
    (np.frombuffer(bytearray(1025), np.float32, offset=1), "not aligned"),
    (Exporter(np.ones(256, np.float32), device=2), "it lies on a GPU"),
    ([1.0] * 256, "make it an array with np.array"),
    ("x.npy", "a str cannot be passed"),
    (gpusim.Pointer(np.ones(256, np.float32), 300), "from 0 to 256"),
    (gpusim.Buffer(256, "float32", "noise"), "unknown init 'noise'"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_cannot_be_passed_is_named(saxpy, x, message):
    with pytest.raises(gpusim.InputError, match=re.escape(message)):
        saxpy.run("toy", **launch(256, 2, x, np.ones(256, np.float32)))
