"""HIP means the same on both compilers' code, on every AMD GPU, and it is what Python works out."""
import itertools
import math
import random
import struct
import tempfile
import unittest
from pathlib import Path

from harness import DATA, PROCESSORS, attempt, clang, gpusim, output_of, skip_without_compiler, write_buffer

FAMILIES = DATA / "families.hip"


def builds():
    return itertools.product(PROCESSORS, ("real", "built-in"))


def lanes_of(arch):
    return 32 if arch == "rx7900xtx" else 64


def run(arch, compiler, kernel, threads, count, *more, source=FAMILIES):
    return output_of("--arch", arch, "--compiler", compiler, source, "--kernel", kernel, "--grid", 1, "--block",
                     threads,
                     "--arg", f"out:i32[{count}]", *more)


def signed(value):
    return (value + 2**31) % 2**32 - 2**31


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def expected_calls():
    def called(t):
        source = [[t * i for i in range(8)], [10 * i for i in range(8)], [1, 2, 3, 4]][t % 3]
        return source[0] + ord("wave"[t % 4]) if t % 2 else source[t % 4]
    return [fibonacci(t % 16) + called(t) + 2 + [-7, 8, 9][t % 3] + 9 for t in range(80)]


class Waves(unittest.TestCase):
    def test_shuffles_and_votes_span_the_wave(self):
        for arch, compiler in builds():
            size = lanes_of(arch)

            def row(t):
                lane, first = t % size, t - t % size
                wave = range(first, first + size)
                thirds = [other for other in wave if other % 3 == 2]
                sources = [first + 37 % size, t - t % 16 + (t + 5) % 16, t - 33 if lane >= 33 else t, t - 3
                           if t % 8 >= 3 else t,
                           t + 17 if lane + 17 < size else t, t ^ 5]
                return [size, lane, *(3 * source + 1 for source in sources), 6 * (t ^ size // 2) + 3,
                        signed(sum(1 << other - first for other in wave if (3 * other + 1) % 5 == 0) >> 28),
                        1 if 40 in wave else 2, 3 * (first + 9) + 1, 3 * (first + (lane - 7) % size) + 1,
                        len(thirds) * 1000 + 3 * thirds[0] + 1 if t % 3 == 2 else 0]
            with self.subTest(arch=arch, compiler=compiler):
                self.assertEqual(run(arch, compiler, "shuffles", 128, 14 * 128),
                                 [value for column in zip(*map(row, range(128))) for value in column])

    def test_both_compilers_agree_on_dpp_and_swizzles(self):
        for arch in PROCESSORS:
            size = lanes_of(arch)
            real, own = (run(arch, compiler, "lane_patterns", size, 60 * size) for compiler in ("real", "built-in"))
            with self.subTest(arch=arch):
                self.assertEqual(real, own)
                self.assertEqual(real[:6], [103, 102, 101, 100, 107, 106])
                self.assertEqual(real[4 * size:][:18], [-1, -1, *range(100, 114), -1, -1])


class Memory(unittest.TestCase):
    def test_atomics(self):
        squares = 0
        for t in range(128):
            squares ^= t * t
        updated = [[start + 8128, start - 256, -118, 127, 511, start ^ squares, start + 384, 5] for start in (50, 0)]
        expected = updated[0] + [64, 64, -132, 0, 50, 0, 0x42000000, 0] + updated[1] + [0, 0x40700000]
        for arch, compiler in builds():
            with self.subTest(arch=arch, compiler=compiler):
                self.assertEqual(run(arch, compiler, "atomics", 128, 26), expected)

    def test_calls_variables_and_flat_pointers(self):
        for arch, compiler in builds():
            with self.subTest(arch=arch, compiler=compiler):
                self.assertEqual(run(arch, compiler, "calls", 80, 80), expected_calls())

    def test_arguments_and_the_shape_of_the_launch(self):
        arguments = ["out:i32[13]", "first:i8=-3", "m.small:i8=4", "m.real:f64=5", "m.more:i16=1,2,6", "v:f32=0,0,0,7"]
        for arch, compiler in builds():
            with self.subTest(arch=arch, compiler=compiler):
                got = output_of("--arch", arch, "--compiler", compiler, FAMILIES, "--kernel", "launch", "--grid",
                                "2,3,4", "--block", "5,3,6",
                                "--shared-bytes", 360,
                                *(word for argument in arguments for word in ("--arg", argument)))
                self.assertEqual(got, [5, 3, 6, 2, 3, 4, 9, 524, -3, 4, 5, 6, 15])

    def test_arrays_in_registers(self):
        def expected(t):
            array = [t * i for i in range(16)]
            for i in range(8):
                array[i * 5 % 16] += array[i * 3 % 16] + 1
            return array[t % 16]
        for arch in PROCESSORS:
            with self.subTest(arch=arch):
                self.assertEqual(run(arch, "real", "indexed", 64, 64), list(map(expected, range(64))))


class Functions(unittest.TestCase):
    def check(self, name, letter, top, tolerance):
        pick = random.Random(1)

        def rounded(value):
            try:
                return struct.unpack(letter, struct.pack(letter, value))[0]
            except OverflowError:
                return math.copysign(math.inf, value)
        sizes = [(pick.randint(-top - 20, top), pick.randint(-top - 20, top)) if t % 2 else (pick.randint(-3, 6), 0)
                 for t in range(1024)]
        xs, ys = ([rounded(math.ldexp(pick.choice([-1, 1]) * pick.uniform(1, 2), size[side])) for size in sizes]
                  for side in (0, 1))
        functions = [lambda x, y: x / y, lambda x, y: math.sqrt(abs(x)), *(lambda x, y, f=f: f(x) for f in (
            math.sin, math.cos, math.atan, math.tanh, lambda x: math.log(abs(x)), lambda x: math.exp(min(x, 80)),
            lambda x: math.copysign(math.exp(math.log(abs(x)) / 3), x), math.erf)), math.fmod]
        for arch in PROCESSORS:
            with self.subTest(arch=arch), tempfile.TemporaryDirectory() as folder:
                write_buffer(f"{folder}/in.npy", letter, xs + ys)
                kind = f"f{8 * struct.calcsize(letter)}"
                got = output_of("--arch", arch, "--compiler", "real", FAMILIES, "--kernel", f"functions_of<{name}>",
                                "--grid", 1, "--block", 1024,
                                "--arg", f"out:{kind}[{11 * 1024}]", "--arg", f"in:{kind}={folder}/in.npy",
                                letter=letter)
                for index, function in enumerate(functions):
                    # Quotients, roots and remainders are exact.
                    slack = {} if index in (0, 1, 10) else {"rel_tol": tolerance, "abs_tol": math.ldexp(1, -top)}
                    wrong = [(x, y, value) for x, y, value in zip(xs, ys, got[1024 * index:])
                             if not math.isclose(value, rounded(function(x, y)), **(slack or {"rel_tol": 0}))]
                    self.assertEqual(wrong[:3], [], index)

    def test_singles(self):
        self.check("float", "f", 126, 1e-6)

    def test_doubles(self):
        self.check("double", "d", 1022, 1e-13)


class Headers(unittest.TestCase):
    def test_halves_and_wrapping_atomics_compile_whatever_the_headers_age(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "k.hip").write_text("""#include <hip/hip_runtime.h>
                #include <hip/hip_fp16.h>
                __global__ void k(unsigned* out) { atomicInc(out, __half2float(__float2half(9.5f))); }""")
            for compiler in ("real", "built-in"):
                self.assertEqual(output_of("--arch", "mi300x", f"{folder}/k.hip", "--compiler", compiler, "--grid", 1,
                                           "--block", 64, "--arg", "out:u32[1]"), [64 % 10])


class Sources(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, text):
        (self.folder / "k.hip").write_text(text)
        return "--arch", "mi250x", self.folder / "k.hip", "--block", 64

    def test_both_compilers_take_the_same_branches(self):
        words = self.write("""// No hip/hip_runtime.h is included.
            __global__ void k(int* out) { *out = HIP_VERSION_MAJOR >= 5 && __HIP_ARCH_HAS_WARP_SHUFFLE__; }""")
        for compiler in ("real", "built-in"):
            self.assertEqual(output_of(*words, "--compiler", compiler, "--grid", 1, "--arg", "out:i32[1]"), [1])

    def test_a_cap_replaces_an_attribute_in_its_reserved_spelling(self):
        words = self.write("__global__ __launch_bounds__(64) __attribute__((__amdgpu_waves_per_eu__(2, 2)))\n"
                           "void k(int* out) { *out = 1; }")
        for compiler in ("real", "built-in"):
            waves = [gpusim("compile", *words, "--compiler", compiler, *cap)["occupancy"]["waves_per_simd"]
                     for cap in ((), ("--max-regs", 64))]
            self.assertEqual(waves, [2, 8], compiler)

    def test_a_fault_in_a_header_names_the_users_line(self):
        words = self.write("__global__ void k(int* out) {\n  out[0] = 1;\n  atomicAdd(out + threadIdx.x, 1);\n}")
        self.assertIn("k.hip:3:", attempt("run", *words, "--grid", 1, "--arg", "out:i32[1]").stderr)

    def test_init_finds_the_buffers_and_the_gpu_of_assembly(self):
        gpusim("compile", *self.write("__global__ void k(float* x, float y) { *x = y; }"), "-o", self.folder / "k.s")
        self.assertIn("--arch gfx90a", attempt("init", self.folder / "k.s", "-o", self.folder / "k.yaml").stdout)
        gpusim("run", "--arch", "gfx90a", self.folder / "k.yaml")
        self.assertIn("give its type", attempt("run", "--arch", "gfx90a", self.folder / "k.s", "--grid", 1, "--block",
                                               1, "--arg", "x:f32[1]", "--arg", "2.0").stderr)


class CodeObjects(unittest.TestCase):
    def test_assembly_runs_without_its_source(self):
        with tempfile.TemporaryDirectory() as folder:
            made = gpusim("compile", "--arch", "mi100", FAMILIES, "--kernel", "calls", "-o", f"{folder}/k.s")
            self.assertEqual(run("mi100", "real", "calls", 80, 80, source=Path(folder, "k.s")), expected_calls())
            self.assertEqual(gpusim("compile", "--arch", "mi100", f"{folder}/k.s", "--kernel", "calls")["allocation"],
                             made["allocation"])

    def test_code_objects_and_bundles(self):
        for arch, processor in PROCESSORS.items():
            with self.subTest(arch=arch), tempfile.TemporaryDirectory() as folder:
                made = gpusim("compile", "--arch", arch, FAMILIES, "--kernel", "calls", "-o",
                              f"{folder}/k.s")["allocation"]
                clang("--target=amdgcn-amd-amdhsa", f"-mcpu={processor}", f"{folder}/k.s", "-o", f"{folder}/k.hsaco")
                self.assertEqual(run(arch, "real", "calls", 80, 80, source=f"{folder}/k.hsaco"), expected_calls())
                clang("--target=amdgcn-amd-amdhsa", f"-mcpu={processor}", "-c", f"{folder}/k.s", "-o", f"{folder}/k.o")
                self.assertEqual(run(arch, "real", "calls", 80, 80, source=f"{folder}/k.o"), expected_calls())
                read = gpusim("compile", "--arch", arch, f"{folder}/k.hsaco", "--kernel", "calls")["allocation"]
                self.assertEqual([read[key] for key in ("sgprs", "scratch_bytes")],
                                 [made[key] for key in ("sgprs", "scratch_bytes")])
                code = Path(folder, "k.hsaco").read_bytes()
                target = f"hipv4-amdgcn-amd-amdhsa--{processor}:xnack-".encode()
                header = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<4Q", 1, 4096, len(code), len(target)) + target
                Path(folder, "k.co").write_bytes(header.ljust(4096, b"\0") + code)
                self.assertEqual(run(arch, "real", "calls", 80, 80, source=f"{folder}/k.co"), expected_calls())
                self.assertIn(f"holds code for {processor}",
                              attempt("compile", "--arch", "h100", f"{folder}/k.co").stderr)


if __name__ == "__main__":
    skip_without_compiler()
    unittest.main()
