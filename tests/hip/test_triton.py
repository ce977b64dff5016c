"""Triton's own code for gfx942 computes the right values, which needs no compiler, and sweeps through its LLVM IR."""
import math
import random
import struct
import tempfile
import unittest

from harness import DATA, gpusim, has_compiler, output_of, write_buffer


def halves(seed, rows, columns):
    pick = random.Random(seed)
    return [[struct.unpack("e", struct.pack("e", pick.uniform(-1, 1)))[0] for _ in range(columns)] for _ in range(rows)]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


def matmul():
    # The last 28 rows of the tile are masked.
    a, b = halves(1, 100, 96), halves(2, 96, 128)
    expected = [dot(row, column) for row in a for column in zip(*b)]
    return [1, 256, 16384], [("e", a), ("e", b), 100 * 128, "i32=100", "i32=128", "i32=96"], expected


def attention():
    q, k, v = halves(1, 128, 64), halves(2, 128, 64), halves(3, 128, 64)
    weights = [[math.exp(dot(query, key) / 8) for key in k] for query in q]
    expected = [dot(row, column) / sum(row) for row in weights for column in zip(*v)]
    return [1, 256, 16384], [("e", q), ("e", k), ("e", v), 128 * 64, "i32=128"], expected


def layer_norm():
    x, scale = halves(1, 3, 5008), halves(2, 1, 5008)
    centred = [[value - mean for value in row] for row in x for mean in [sum(row) / len(row)]]
    expected = [value / spread * factor for row in centred for spread in [math.sqrt(dot(row, row) / len(row) + 1e-5)]
                for value, factor in zip(row, scale[0])]
    return [3, 256, 8192], [("e", x), ("f", scale), 3 * 5008, "i32=5008"], expected


def words_for(kernel, folder):
    (grid, block, shared), arguments, expected = kernel()
    words = ["--arch", "mi300x", "--compiler", "real", DATA / f"{kernel.__name__}.amdgcn", "--grid", grid, "--block",
             block, "--shared-bytes", shared]
    for index, argument in enumerate([*arguments, "u64=0", "u64=0"]):
        if isinstance(argument, tuple):
            write_buffer(f"{folder}/{index}.npy", argument[0], [value for row in argument[1] for value in row])
        words += ["--arg", f"a{index}={folder}/{index}.npy" if isinstance(argument, tuple)
                  else f"out:f32[{argument}]" if isinstance(argument, int) else f"a{index}:{argument}"]
    return words, expected


class Triton(unittest.TestCase):
    def check(self, words, expected):
        pairs = zip(output_of(*words, letter="f"), expected, strict=True)
        self.assertLess(max(abs(ours - right) for ours, right in pairs), 2e-4)

    def test_values(self):
        for kernel in (matmul, attention, layer_norm):
            with self.subTest(kernel=kernel.__name__), tempfile.TemporaryDirectory() as folder:
                self.check(*words_for(kernel, folder))

    def test_other_budgets(self):
        if not has_compiler():
            self.skipTest("no compiler")
        for kernel in (matmul, attention, layer_norm):
            with self.subTest(kernel=kernel.__name__), tempfile.TemporaryDirectory() as folder:
                words, expected = words_for(kernel, folder)
                self.check([*words, "--max-regs", 96], expected)
                points = gpusim("sweep", *words)["points"]
                self.assertGreater(len({point["occupancy"]["waves_per_simd"] for point in points}), 2)


if __name__ == "__main__":
    unittest.main()
