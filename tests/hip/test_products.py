"""Each kind of MFMA, and WMMA, on both compilers' code. The layouts are from AMD's matrix instruction calculator."""
import random
import re
import struct
import tempfile
import unittest
from pathlib import Path

from harness import DATA, output_of, skip_without_compiler, write_buffer

# How a small whole number is held.
ENCODINGS = {
    "float": lambda n: struct.pack("f", n), "double": lambda n: struct.pack("d", n),
    "f16": lambda n: struct.pack("e", n),
    "bf16": lambda n: struct.pack("f", n)[2:], "i8": lambda n: struct.pack("b", n),
    "fp8": lambda n: bytes([[0, 0x40, 0x48, 0x4C][abs(n)] | (n < 0) << 7]),
    "bf8": lambda n: bytes([[0, 0x40, 0x44, 0x46][abs(n)] | (n < 0) << 7])}

# The built-in function, the type of a lane's factors, the encodings of A and B, the products at once, and
# cbsz, abid and blgp.
FORMS = {
    "mi100": [("mfma_f32_32x32x1f32", "float", "float", 2, (1, 1, 0)),
              ("mfma_f32_16x16x1f32", "float", "float", 4, (1, 0, 3)),
              ("mfma_f32_4x4x1f32", "float", "float", 16, (2, 3, 6)),
              ("mfma_f32_32x32x2f32", "float", "float", 1, (0, 0, 2)),
              ("mfma_f32_32x32x4f16", "half4", "f16", 2), ("mfma_f32_16x16x8bf16", "short2v", "bf16", 1),
              ("mfma_i32_32x32x8i8", "int", "i8", 1), ("mfma_i32_4x4x4i8", "int", "i8", 16)],
    "mi250x": [("mfma_f64_16x16x4f64", "double", "double", 1), ("mfma_f64_4x4x4f64", "double", "double", 4),
               ("mfma_f32_16x16x16f16", "half4", "f16", 1), ("mfma_f32_32x32x8bf16_1k", "short4v", "bf16", 1)],
    "mi300x": [("mfma_f32_16x16x8_xf32", "float2v", "float", 1), ("mfma_i32_16x16x32_i8", "long", "i8", 1),
               ("mfma_f32_32x32x16_fp8_bf8", "long", "fp8 bf8", 1), ("mfma_f32_16x16x32_bf8_fp8", "long", "bf8 fp8", 1),
               ("mfma_f32_16x16x32_fp8_fp8", "long", "fp8", 1), ("mfma_f32_16x16x4f16", "half4", "f16", 4)],
    "rx7900xtx": [("wmma_f32_16x16x16_f16_w32", "half16", "f16", 1, ())]}
SUMS = {"f32": ("float", "f"), "f64": ("double", "d"), "i32": ("int", "i")}


class Form:
    def __init__(self, name, factor, encodings, products, modifiers=(0, 0, 0)):
        self.name, self.factor, self.products, self.modifiers = name, factor, products, modifiers
        self.encodings = encodings.split() * 2
        self.kind = name.split("_")[1]
        self.size, self.depth = map(int, re.search(r"(\d+)x\d+x(\d+)", name).groups())
        self.lanes = 64 if modifiers else 32
        self.sums = self.size**2 * products // self.lanes
        self.items = self.size * self.depth * products // 64 if modifiers else self.depth

    def macro(self):
        words = [self.name, self.factor, SUMS[self.kind][0], self.sums, *self.modifiers]
        return f"PRODUCT({','.join(map(str, words))})"

    def element_at(self, lane, item):
        """The product, the row and the column of D."""
        column, group = lane % self.size, lane // self.size
        if self.size == 4:
            return (group % 4, group // 4, column) if self.kind == "f64" else (group, item, column)
        if self.kind == "f64" or self.lanes == 32:
            return 0, item * self.lanes // 16 + group, column
        product, item = divmod(item, self.size**2 // 64)
        return product, item // 4 * 8 + group * 4 + item % 4, column

    def expected(self, a, b):
        cbsz, abid, blgp = self.modifiers or (0, 0, 0)

        def total(product, row, column):
            result = 1
            for k in range(self.depth):
                group, item = divmod(k, self.items)
                a_lane = row + self.size * ((product >> cbsz << cbsz) + abid + self.products * group)
                b_lane = column + self.size * (product + self.products * group)
                b_lane = [b_lane, b_lane % 32, b_lane % 32 + 32, (b_lane + 16) % 64, *range(b_lane % 16, 64, 16)][blgp]
                result += 2 * a[a_lane][item] * b[b_lane][item]
            return result
        return [total(*self.element_at(lane, item)) for lane in range(self.lanes) for item in range(self.sums)]


class Products(unittest.TestCase):
    def check(self, arch, form, macros, folder):
        pick = random.Random(form.name)
        a, b = ([[pick.randint(-3, 3) for _ in range(form.items)] for _ in range(64 if form.modifiers else 16)] * 2
                for _ in "ab")
        data = b"".join(ENCODINGS[encoding](value) for matrix, encoding in zip((a, b), form.encodings)
                        for lane in matrix[:form.lanes] for value in lane)
        write_buffer(f"{folder}/in.npy", "Q", [word for word, in struct.iter_unpack("Q", data)])
        Path(folder, "k.hip").write_text(f'#define FORMS {macros}\n#include "{DATA}/products.hip"\n')
        for compiler in ("real", "built-in"):
            with self.subTest(form=form.name, compiler=compiler):
                got = output_of("--arch", arch, "--compiler", compiler, f"{folder}/k.hip", "--kernel", form.name,
                                "--grid", 1, "--block", form.lanes,
                                "--arg", f"out:{form.kind}[{form.lanes * form.sums}]", "--arg",
                                f"factors:u64={folder}/in.npy", letter=SUMS[form.kind][1])
                self.assertEqual(got, form.expected(a, b))

    def test_every_layout(self):
        for arch, rows in FORMS.items():
            forms = [Form(*row) for row in rows]
            with tempfile.TemporaryDirectory() as folder:
                for form in forms:
                    self.check(arch, form, " ".join(one.macro() for one in forms), folder)


if __name__ == "__main__":
    skip_without_compiler()
    unittest.main()
