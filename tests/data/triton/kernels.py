"""A matrix product, attention and layer norm in Triton, with the problems and configurations that were timed."""
import itertools
from typing import NamedTuple

import triton
import triton.language as tl


@triton.jit
def matmul(a, b, c, m, n, k, a_row, a_step, b_step, b_column, c_row, c_column,
           BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr, GROUP: tl.constexpr):
    # Tiles are visited in bands of GROUP rows, so that neighbouring blocks share their operands in L2.
    band_tiles = GROUP * tl.cdiv(n, BLOCK_N)
    band, within = tl.program_id(0) // band_tiles, tl.program_id(0) % band_tiles
    height = min(GROUP, tl.cdiv(m, BLOCK_M) - band * GROUP)
    rows = (band * GROUP + within % height) * BLOCK_M + tl.arange(0, BLOCK_M)
    columns = within // height * BLOCK_N + tl.arange(0, BLOCK_N)
    steps = tl.arange(0, BLOCK_K)
    left = a + (rows % m)[:, None] * a_row + steps[None, :] * a_step
    right = b + steps[:, None] * b_step + (columns % n)[None, :] * b_column
    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for done in range(0, k, BLOCK_K):
        inside = steps < k - done
        total = tl.dot(tl.load(left, inside[None, :], 0.0), tl.load(right, inside[:, None], 0.0), total)
        left += BLOCK_K * a_step
        right += BLOCK_K * b_step
    tl.store(c + rows[:, None] * c_row + columns[None, :] * c_column, total.to(c.dtype.element_ty),
             (rows < m)[:, None] & (columns < n)[None, :])


@triton.jit
def attend(total, norm, top, queries, k, v, rows, first, last, scale,
           DEPTH: tl.constexpr, BLOCK_N: tl.constexpr, MASKED: tl.constexpr):
    for start in range(first, last, BLOCK_N):
        keys = tl.multiple_of(start, BLOCK_N) + tl.arange(0, BLOCK_N)
        places = keys[:, None] * DEPTH + tl.arange(0, DEPTH)[None, :]
        scores = tl.dot(queries, tl.load(k + places).T) * scale
        if MASKED:
            scores = tl.where(keys[None, :] <= rows[:, None], scores, -1e30)
        higher = tl.maximum(top, tl.max(scores, 1))
        weights, kept = tl.exp2(scores - higher[:, None]), tl.exp2(top - higher)
        norm = norm * kept + tl.sum(weights, 1)
        total = tl.dot(weights.to(queries.dtype), tl.load(v + places), total * kept[:, None])
        top = higher
    return total, norm, top


@triton.jit
def attention(q, k, v, out, length, scale, DEPTH: tl.constexpr, CAUSAL: tl.constexpr,
              BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr):
    head = tl.program_id(1) * length * DEPTH
    first_row = tl.program_id(0) * BLOCK_M
    rows = first_row + tl.arange(0, BLOCK_M)
    places = head + rows[:, None] * DEPTH + tl.arange(0, DEPTH)[None, :]
    queries = tl.load(q + places)
    total = tl.zeros((BLOCK_M, DEPTH), tl.float32)
    norm, top = tl.zeros((BLOCK_M,), tl.float32), tl.full((BLOCK_M,), -1e30, tl.float32)
    scale *= 1.44269504
    unmasked = first_row // BLOCK_N * BLOCK_N if CAUSAL else length
    total, norm, top = attend(total, norm, top, queries, k + head, v + head, rows, 0, unmasked, scale,
                              DEPTH, BLOCK_N, False)
    if CAUSAL:
        total, norm, top = attend(total, norm, top, queries, k + head, v + head, rows, unmasked, first_row + BLOCK_M,
                                  scale, DEPTH, BLOCK_N, True)
    tl.store(out + places, (total / norm[:, None]).to(out.dtype.element_ty))


@triton.jit
def layer_norm(x, y, weight, bias, width, epsilon, BLOCK: tl.constexpr):
    x += tl.program_id(0) * width
    y += tl.program_id(0) * width
    sums = tl.zeros((BLOCK,), tl.float32)
    for start in range(0, width, BLOCK):
        at = start + tl.arange(0, BLOCK)
        sums += tl.load(x + at, at < width, 0.0).to(tl.float32)
    mean = tl.sum(sums) / width
    sums = tl.zeros((BLOCK,), tl.float32)
    for start in range(0, width, BLOCK):
        at = start + tl.arange(0, BLOCK)
        centred = tl.where(at < width, tl.load(x + at, at < width, 0.0).to(tl.float32) - mean, 0.0)
        sums += centred * centred
    factor = tl.rsqrt(tl.sum(sums) / width + epsilon)
    for start in range(0, width, BLOCK):
        at = start + tl.arange(0, BLOCK)
        normal = (tl.load(x + at, at < width, 0.0).to(tl.float32) - mean) * factor
        tl.store(y + at, normal * tl.load(weight + at, at < width) + tl.load(bias + at, at < width), at < width)


class Problem(NamedTuple):
    kernel: triton.JITFunction
    grid: object
    args: list
    configs: list


def matmul_problem(tensor, m, n, k):
    """`tensor(*shape)` makes random halves, wherever they are wanted."""
    shapes = [(128, 256, 64, 8, 3), (128, 256, 64, 8, 4), (256, 128, 64, 8, 3), (256, 128, 32, 8, 4),
              (128, 256, 32, 8, 3), (128, 256, 64, 8, 2), (128, 128, 64, 4, 3), (128, 128, 64, 8, 4),
              (128, 128, 32, 4, 4), (128, 128, 128, 4, 3), (128, 128, 64, 4, 1), (128, 128, 32, 8, 2),
              (64, 256, 32, 4, 4), (64, 256, 64, 4, 4), (256, 64, 64, 4, 4), (128, 64, 32, 4, 4),
              (128, 64, 64, 4, 4), (64, 128, 32, 4, 4), (64, 128, 64, 4, 3), (64, 128, 128, 4, 3),
              (64, 64, 32, 4, 3), (64, 64, 64, 4, 4), (64, 64, 128, 4, 2), (128, 32, 32, 4, 4),
              (64, 32, 32, 2, 5), (32, 64, 32, 2, 5), (128, 128, 32, 2, 3), (256, 256, 32, 16, 3)]
    capped = [(128, 128, 32, 4, 3, 168), (128, 128, 64, 8, 3, 96), (128, 64, 64, 4, 3, 96), (64, 64, 32, 4, 3, 64)]
    configs = [triton.Config({"BLOCK_M": rows, "BLOCK_N": columns, "BLOCK_K": steps, "GROUP": 8},
                             num_warps=warps, num_stages=stages, maxnreg=cap)
               for rows, columns, steps, warps, stages, cap in [(*shape, None) for shape in shapes] + capped]
    return Problem(matmul, lambda meta: (triton.cdiv(m, meta["BLOCK_M"]) * triton.cdiv(n, meta["BLOCK_N"]),),
                   [tensor(m, k), tensor(k, n), tensor(m, n), m, n, k, k, 1, n, 1, n, 1], configs)


def attention_problem(tensor, heads, length, depth, causal):
    shapes = itertools.product((64, 128), (32, 64, 128), (4, 8), (2, 3), [None])
    others = [(128, 64, 8, 4, None), (64, 64, 4, 4, None), (128, 64, 8, 1, None), (256, 64, 8, 3, None),
              (32, 32, 2, 2, None), (128, 128, 8, 2, 128), (128, 64, 4, 3, 168), (64, 64, 4, 2, 96)]
    configs = [triton.Config({"BLOCK_M": rows, "BLOCK_N": keys}, num_warps=warps, num_stages=stages, maxnreg=cap)
               for rows, keys, warps, stages, cap in [*shapes, *others]]
    return Problem(attention, lambda meta: (length // meta["BLOCK_M"], heads),
                   [*(tensor(heads, length, depth) for _ in "qkvo"), length, depth ** -0.5, depth, causal], configs)


def layer_norm_problem(tensor, rows, width):
    shapes = itertools.product((128, 512, 1024, 2048, 4096, 8192), (1, 2, 4, 8, 16), [None])
    configs = [triton.Config({"BLOCK": block}, num_warps=warps, maxnreg=cap)
               for block, warps, cap in [*shapes, (4096, 4, 40), (8192, 8, 48)]]
    return Problem(layer_norm, (rows,),
                   [tensor(rows, width), tensor(rows, width), tensor(width), tensor(width), width, 1e-5], configs)


PROBLEMS = {
    "matmul 4096x4096x4096": lambda tensor: matmul_problem(tensor, 4096, 4096, 4096),
    "matmul 2048x2048x2048": lambda tensor: matmul_problem(tensor, 2048, 2048, 2048),
    "matmul 1536x3072x1024": lambda tensor: matmul_problem(tensor, 1536, 3072, 1024),
    "matmul 256x4096x4096": lambda tensor: matmul_problem(tensor, 256, 4096, 4096),
    "attention 32x2048x64": lambda tensor: attention_problem(tensor, 32, 2048, 64, False),
    "attention 32x1024x64 causal": lambda tensor: attention_problem(tensor, 32, 1024, 64, True),
    "attention 24x1024x128": lambda tensor: attention_problem(tensor, 24, 1024, 128, False),
    "attention 16x4096x128 causal": lambda tensor: attention_problem(tensor, 16, 4096, 128, True),
    "layer_norm 4096x4096": lambda tensor: layer_norm_problem(tensor, 4096, 4096),
    "layer_norm 4096x8192": lambda tensor: layer_norm_problem(tensor, 4096, 8192),
    "layer_norm 16384x1024": lambda tensor: layer_norm_problem(tensor, 16384, 1024),
    "layer_norm 1024x12288": lambda tensor: layer_norm_problem(tensor, 1024, 12288),
}
