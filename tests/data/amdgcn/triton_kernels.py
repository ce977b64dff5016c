"""Writes Triton's assembly and LLVM IR of three kernels for an AMD GPU: triton_kernels.py FOLDER [TARGET]."""
import re
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def matmul(a, b, c, m, n, k, TILE: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(1) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(0) * TILE + tl.arange(0, TILE)
    steps = tl.arange(0, DEPTH)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, DEPTH):
        left = tl.load(a + rows[:, None] * k + (start + steps)[None, :], mask=rows[:, None] < m, other=0)
        right = tl.load(b + (start + steps)[:, None] * n + columns[None, :])
        total = tl.dot(left, right, total)
    tl.store(c + rows[:, None] * n + columns[None, :], total, mask=rows[:, None] < m)


@triton.jit
def attention(q, k, v, out, keys, TILE: tl.constexpr, HEAD: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    head = tl.arange(0, HEAD)
    queries = tl.load(q + rows[:, None] * HEAD + head[None, :])
    most = tl.full((TILE,), -float("inf"), tl.float32)
    weight = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, HEAD), tl.float32)
    for start in range(0, keys, HEAD):
        at = (start + head)[:, None] * HEAD + head[None, :]
        scores = tl.dot(queries, tl.trans(tl.load(k + at))) * 0.125
        higher = tl.maximum(most, tl.max(scores, 1))
        shares = tl.exp(scores - higher[:, None])
        decay = tl.exp(most - higher)
        weight = weight * decay + tl.sum(shares, 1)
        total = tl.dot(shares.to(tl.float16), tl.load(v + at), total * decay[:, None])
        most = higher
    tl.store(out + rows[:, None] * HEAD + head[None, :], total / weight[:, None])


@triton.jit
def layer_norm(x, scale, out, columns, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    row = tl.program_id(0) * columns
    values = tl.load(x + row + at, mask=at < columns, other=0).to(tl.float32)
    centred = tl.where(at < columns, values - tl.sum(values, 0) / columns, 0)
    spread = tl.sqrt(tl.sum(centred * centred, 0) / columns + 1e-5)
    tl.store(out + row + at, centred / spread * tl.load(scale + at, mask=at < columns), mask=at < columns)


def write(folder, target, kernel, types, constants):
    signature = dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants)))
    # As Triton specialises tensors of less than 2 GiB, which it then reads through buffer descriptors.
    facts = {(i,): [["tt.divisibility", 16]] + [["tt.pointer_range", 32]] * kind.startswith("*")
             for i, kind in enumerate(types)}
    built = triton.compile(triton.compiler.ASTSource(kernel, signature, constants, facts),
                           target=GPUTarget("hip", target, 64 if target.startswith("gfx9") else 32),
                           options={"num_warps": 4})
    for ending in ("amdgcn", "llir"):
        text = built.asm[ending].replace(str(Path(__file__).resolve().parent), ".")
        text = text.replace(str(Path(triton.__file__).parent.parent), "site-packages")
        text = re.sub(r"(?ms)^\t\.section\t\.debug_.*?(?=^\t\.section\t\"\.note)|^\.Ltmp\d+:\n| *; \S+:\d+:\d+.*?$", "",
                      text)
        Path(folder, f"{built.name}.{ending}").write_text(text)
    print(built.name, "needs", built.metadata.shared, "bytes of dynamic shared memory")


if __name__ == "__main__":
    where = sys.argv[1], (sys.argv[2:] or ["gfx942"])[0]
    write(*where, matmul, ["*fp16", "*fp16", "*fp32", "i32", "i32", "i32"], {"TILE": 128, "DEPTH": 32})
    write(*where, attention, ["*fp16", "*fp16", "*fp16", "*fp32", "i32"], {"TILE": 128, "HEAD": 64})
    write(*where, layer_norm, ["*fp16", "*fp32", "*fp32", "i32"], {"BLOCK": 8192})
