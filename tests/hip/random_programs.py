"""Random C++ must compute on every AMD GPU what it computes on the host: random_programs.py [FIRST COUNT].

The expressions mix every width, packed pairs, and values that are the same in all lanes, so LLVM uses its scalar ALU,
SDWA, op_sel and packed arithmetic; the statements give it branches, loops, calls and arrays. For seed 0, clang 22.1.8
leaves a v_trunc_f16 out of its own code for gfx1100.
"""
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import PROCESSORS, clang, output_of, skip_without_compiler, write_buffer

THREADS, INPUTS, RESULTS = 96, 6, 40
INTEGERS = [sign + str(bits) for sign in "iu" for bits in (8, 16, 32, 32, 64)]
REALS = ["f16", "f32", "f32", "f64"]
PAIRS = ["u16x2", "i16x2", "f16x2", "f32x2"]

COMMON = """
#pragma clang fp contract(off)
typedef signed char i8; typedef short i16; typedef int i32; typedef long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;
typedef _Float16 f16; typedef float f32; typedef double f64;
#define PAIR(T) typedef T T##x2 __attribute__((ext_vector_type(2)));
PAIR(u16) PAIR(i16) PAIR(f16) PAIR(f32)
#define F template <class T> DEVICE inline __attribute__((always_inline))
F T as(u64 bits) { T a; __builtin_memcpy(&a, &bits, sizeof a); return a; }
F u64 bits(T a) { u64 b = 0; __builtin_memcpy(&b, &a, sizeof a); return a != a ? 1 : b; }
F T quotient(T a, T b) { return b == 0 || b == T(-1) ? a : a / b; }
F T rest(T a, T b) { return b == 0 || b == T(-1) ? a : a % b; }
F T least(T a, T b) { return a < b ? a : b; }
F T most(T a, T b) { return a > b ? a : b; }
F T whole(f64 a) { return a >= (T(-1) < 0 ? -100 : 0) && a < (1ul << (8 * sizeof(T) - 2)) ? T(a) : 3; }
F T fused(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); }
template <class T> DEVICE __attribute__((noinline)) T called(T a, T b, i32 n) {
  return n & 3 ? called(b, T(a + b), n - 1) : a;
}
"""
DEVICE = """#include <hip/hip_runtime.h>
#define DEVICE __device__
{}
extern "C" __global__ void k(u64* __restrict__ out, const u64* __restrict__ in) {{ run(out, in, threadIdx.x); }}
"""
HOST = """#include <cstdio>
#define DEVICE
{}
u64 in[{inputs}], out[{outputs}];
int main() {{
  fread(in, 1, sizeof in, stdin);
  for (int t = 0; t < {threads}; ++t) run(out, in, t);
  fwrite(out, 1, sizeof out, stdout);
}}
"""


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = []

    def bits(self):
        pick = self.random
        real = pick.choice([0.0, -0.0, 1.0, 0.5, float("inf"), float("nan"), pick.uniform(-9, 9),
                            pick.uniform(-999, 999)])
        word = pick.choice([0, 1, 2**31, 2**32 - 1, 2**31 - 1, pick.getrandbits(pick.randint(1, 32))])
        return pick.choice([
            pick.getrandbits(64), pick.getrandbits(64), pick.getrandbits(pick.randint(1, 64)), word * (2**32 + 1),
            -pick.getrandbits(7) % 2**64, *(int.from_bytes(struct.pack(form, *[real] * int(form[0])), "little")
                                            for form in ("1d", "2f", "4e"))])

    def leaf(self, kind):
        pick = self.random
        if pick.random() < 0.2:
            choices = [0, 1, 2, 4, -1, 0.5, -4, 3, 0.1] if kind[0] == "f" else [0, 1, 7, 64, 255, -1, -17, 65535,
                                                                                2**24 - 1]
            return f"{kind}({pick.choice(choices + [pick.randint(0, 30000)])})"
        return f"as<{kind}>({pick.choice(self.names)} >> {pick.choice([0, 0, 0, 8, 16, 32]) * (kind[1:] != '64')})"

    def condition(self, depth):
        kind = self.random.choice(INTEGERS + REALS)
        test = f"({self.value(kind, depth)} {self.random.choice('< <= == != > >='.split())} {self.value(kind, depth)})"
        return self.random.choice([test, test, f"!{test}", f"({test} {self.random.choice('&|^')} {self.condition(0)})"
                                   if depth else test])

    def forms(self, kind):
        """In a form, A is a value of the same kind, and the other capitals are those of `value`."""
        arithmetic = ["A + A", "A - A", "A * A", "A * A + A", "-A", "C ? A : A"]
        if kind in PAIRS:
            shifts = ["fused(A, A, A)"] if kind[0] == "f" else [
                "A << (A & 15)", "A >> (A & 15)", "A ^ A", "MIN(A, A)", "MAX(A, A)", "BE_add_sat(A, A)",
                "BE_sub_sat(A, A)"]
            return arithmetic + shifts + ["(A).yx", "(A).xx", f"{kind}{{E, E}}"]
        common = arithmetic + ["least(A, A)", "most(A, A)", "I", "called(A, A, Y)"] + ["P"] * (kind + "x2" in PAIRS)
        if kind in REALS:
            return common + ["A / A", "A / A", "fused(A, A, A)", "BE_abs(A)", "-BE_abs(A)", "f32(R)", "BE_floor(A)",
                             "BE_ceil(A)",
                             "BE_trunc(A)", "BE_roundeven(A)", "BE_sqrt(A)", f"BE_copysign(A, {kind}(i8(Y)))",
                             "__builtin_ldexp(f64(A), i16(Y) >> 4)", "__builtin_ldexpf(f32(A), i8(Y))"]
        width = int(kind[1:])
        return common + [
            "A & A", "A | A", "A ^ A", "~A", "A & ~A", "A + A + A", f"u64(A) << (Y & {width - 1})",
            f"A >> (Y & {width - 1})",
            f"A >> {self.random.randrange(width)}", f"(u64(A) << {self.random.randrange(1, 5)}) + A", "quotient(A, A)",
            "rest(A, A)",
            "MIN(MAX(A, A), A)", "MIN(MIN(A, A), A)", "BE_add_sat(A, A)", "BE_sub_sat(A, A)", "C", "A + C", "A - C",
            "I",
            f"whole<{kind}>(R)", "__builtin_popcountl(A)", "__builtin_clzg(u64(A), 64)", "__builtin_ctzg(Y, 32)",
            "__builtin_clrsb(Y)", "__builtin_bitreverse32(Y)", "__builtin_bswap32(Y)", "__builtin_rotateleft32(Y, Y)",
            "__builtin_rotateright64(A, Y)", "u64(Y) * Y >> 32", "i64(i32(Y)) * i32(Y) + A",
            "(Y & 0xFFFFFF) * (Y >> 8)",
            "(i32(Y) >> 8) * i16(Y) + Y", "(Y & 0xFF00) | (Y >> 24) | (Y << 16)",
            "(unsigned __int128)(A) * u64(A) >> 64",
            "__builtin_isnormal(R)", "__builtin_isinf(R)"]

    def value(self, kind, depth):
        if depth == 0:
            return self.leaf(kind)
        pick, text = self.random, ""
        form = pick.choice(self.forms(kind)).replace("MIN", "BE_min").replace("MAX", "BE_max")
        parts = {"A": lambda: self.value(kind, pick.randrange(depth)), "C": lambda: self.condition(depth - 1),
                 "E": lambda: self.value(kind[:3], depth - 1), "Y": lambda: self.value("u32", depth - 1),
                 "I": lambda: self.value(pick.choice(INTEGERS[:4] if kind == "f16" else INTEGERS), depth - 1),
                 "R": lambda: self.value(pick.choice(REALS), depth - 1),
                 "P": lambda: f"{self.value(kind + 'x2', depth - 1)}.{pick.choice('xy')}"}
        for letter in form.replace("BE_", "@"):
            text += "__builtin_elementwise_" if letter == "@" else parts[letter]() if letter in parts else letter
        return f"{kind}({text})"

    def result(self):
        kind = self.random.choice(INTEGERS + REALS * 2 + PAIRS)
        # Half the statements read only what all lanes have in common.
        self.names = [f"{self.random.choice(letters)}{index}" for letters in [self.random.choice(["s", "sv"])]
                      for index in range(INPUTS)]
        value = self.value(kind, 3)
        if kind in PAIRS:
            return f"[&] {{ auto p = {value}; return bits(p.x) << 32 | bits(p.y); }}()"
        return f"bits({value})"

    def statement(self):
        first, index = self.result(), self.random.randrange(INPUTS)
        return self.random.choice([f"r = {first};"] * 4 + [
            f"if ({self.condition(1)}) r = {first}; else {{ asm volatile(\"\"); r = {self.result()}; }}",
            f"for (u32 i = {self.value('u32', 1)} % 4; i > 0; --i) {{ v{index} += r; r ^= {first}; }}",
            f"array[{self.value('u32', 1)} % 12] = {first}; r = array[{self.value('u32', 1)} % 12];",
            f"bytes[{self.value('u32', 1)} % 200] = {first}; "
            f"__builtin_memcpy(&r, bytes + {self.value('u32', 1)} % 190, 8);",
            f"switch ({self.value('u32', 1)} % 5) {{ case 0: r = {first}; break; case 1: r += 9; case 3: r *= 3; }}"])

    def program(self):
        lines = [f"u64 s{index} = in[{index}], v{index} = in[{INPUTS} * (t + 1) + {index}];" for index in range(INPUTS)]
        lines += [f"{self.statement()} out[{RESULTS} * t + {index}] = r;" for index in range(RESULTS)]
        return lines, [self.bits() for _ in range(INPUTS * (THREADS + 1))]


def check(seed, folder):
    lines, inputs = Writer(seed).program()
    body = (COMMON + "DEVICE inline __attribute__((always_inline)) void run(u64* out, const u64* in, int t) {\n"
            "u64 r = 0; u32 array[12] = {}; u8 bytes[200] = {};\n" + "\n".join(lines) + "\n}\n")
    Path(folder, "k.hip").write_text(DEVICE.format(body))
    Path(folder,
         "host.cpp").write_text(HOST.format(body, inputs=len(inputs), outputs=RESULTS * THREADS, threads=THREADS))
    clang("-fwrapv", "-mfma", "-Xclang", "-ffloat16-excess-precision=none", f"{folder}/host.cpp", "-lm", "-o",
          f"{folder}/host")
    printed = subprocess.run(f"{folder}/host", input=struct.pack(f"{len(inputs)}Q", *inputs), capture_output=True,
                             check=True)
    expected = [value for value, in struct.iter_unpack("Q", printed.stdout)]
    write_buffer(f"{folder}/in.npy", "Q", inputs)
    failures = 0
    for arch in PROCESSORS:
        got = output_of("--arch", arch, "--compiler", "real", f"{folder}/k.hip", "--flag=-fwrapv", "--grid", 1,
                        "--block", THREADS,
                        "--arg", f"out:u64[{len(expected)}]", "--arg", f"in={folder}/in.npy",
                        *["--max-regs", 48] * (seed % 2), letter="Q")
        if wrong := [(index % RESULTS, index // RESULTS, hex(ours), hex(theirs))
                     for index, (ours, theirs) in enumerate(zip(got, expected)) if ours != theirs]:
            print(f"seed {seed} on {arch}: (result, thread, ours, host) {min(wrong)}\n"
                  f"  {lines[INPUTS + min(wrong)[0]]}")
            failures += 1
    return failures


if __name__ == "__main__":
    skip_without_compiler()
    first, count = map(int, sys.argv[1:] or [1, 4])
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(sum(check(seed, scratch) for seed in range(first, first + count)) != 0)
