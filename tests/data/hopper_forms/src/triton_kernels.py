"""Matrix products, C = A * B^T, as Triton 3.6 compiles them for an H100."""
import math
import os
from dataclasses import dataclass

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

import emit


@triton.jit
def by_pointers(a, b, c, m, n, k, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr, SPECIALISE: tl.constexpr):
    rows = tl.program_id(0) * M + tl.arange(0, M)[:, None]
    columns = tl.program_id(1) * N + tl.arange(0, N)[None, :]
    a += rows * k + tl.arange(0, K)[None, :]
    b += columns * k + tl.arange(0, K)[:, None]
    total = tl.zeros((M, N), tl.int32 if a.dtype.element_ty.is_int() else tl.float32)
    for start in range(0, k, K):
        total = tl.dot(tl.load(a + start), tl.load(b + start), total, out_dtype=total.dtype)
    tl.store(c + rows * n + columns, total.to(c.dtype.element_ty))


@triton.jit
def by_maps(a, b, c, m, n, k, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr, SPECIALISE: tl.constexpr):
    row, column = tl.program_id(0) * M, tl.program_id(1) * N
    total = tl.zeros((M, N), tl.float32)
    for step in range(tl.cdiv(k, K)):
        total = tl.dot(a.load([row, step * K]), b.load([column, step * K]).T, total)
    c.store([row, column], total.to(c.dtype))


@triton.jit
def persistent(a, b, c, m, n, k, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr, SPECIALISE: tl.constexpr):
    left = tl.make_tensor_descriptor(a, [m, k], [k, 1], [M, K])
    right = tl.make_tensor_descriptor(b, [n, k], [k, 1], [N, K])
    result = tl.make_tensor_descriptor(c, [m, n], [n, 1], [M, N])
    across = tl.cdiv(n, N)
    for tile in tl.range(tl.program_id(0), tl.cdiv(m, M) * across, tl.num_programs(0), warp_specialize=SPECIALISE):
        row, column = tile // across * M, tile % across * N
        total = tl.zeros((M, N), tl.float32)
        for start in range(0, k, K):
            total = tl.dot(left.load([row, start]), right.load([column, start]).T, total)
        result.store([row, column], total.to(c.dtype.element_ty))


@dataclass(frozen=True)
class Build:
    function: triton.JITFunction
    operands: str
    result: str
    tile: tuple[int, int, int]
    warps: int
    stages: int
    small: tuple[int, int, int]
    timed: tuple[int, int, int]
    blocks: int = 1
    specialise: bool = False


BUILDS = {
    "triton_bf16": Build(by_pointers, "bf16", "bf16", (128, 64, 64), 4, 4, (256, 128, 256), (2048, 3072, 1536)),
    "triton_int8": Build(by_pointers, "i8", "i32", (64, 128, 128), 4, 3, (128, 256, 512), (2048, 2048, 4096)),
    "triton_fp8": Build(by_maps, "fp8e4nv", "fp16", (128, 128, 128), 8, 4, (200, 136, 400), (3072, 3072, 2048)),
    "triton_tf32": Build(by_maps, "fp32", "fp32", (128, 64, 32), 4, 3, (200, 72, 100), (2048, 2048, 1024)),
    "triton_persistent": Build(persistent, "bf16", "bf16", (128, 128, 64), 8, 4, (300, 264, 200), (4096, 6144, 512)),
    "triton_two_blocks": Build(by_maps, "bf16", "fp32", (128, 256, 64), 4, 3, (200, 400, 200), (3072, 2048, 2048), 2),
    "triton_specialised": Build(persistent, "bf16", "bf16", (128, 128, 64), 4, 3, (300, 264, 248), (2048, 4096, 2048),
                                specialise=True),
}
# A buffer's type and range. In small launches the operands are bits so close together that every sum is exact.
EXACT = {"bf16": ("u16", (0x3F80, 0x3FFF)), "i8": ("u8", (0, 255)), "fp8e4nv": ("u8", (0, 7))}
TYPICAL = {"bf16": ("bf16", (-1, 1)), "i8": ("u8", (0, 255)), "fp8e4nv": ("u8", (0, 0x3F)), "fp32": ("f32", (-1, 1))}
RESULTS = {"bf16": "u16", "fp16": "u16", "i32": "u32", "fp32": "u32"}


def compile_build(build: Build) -> triton.compiler.CompiledKernel:
    m, n, k = build.tile
    kinds = [f"tensordesc<{kind}{list(box)}>" if build.function is by_maps else f"*{kind}"
             for kind, box in ((build.operands, (m, k)), (build.operands, (n, k)), (build.result, (m, n)))]
    kinds += ["i32"] * 3
    signature = dict(zip(build.function.arg_names, kinds + ["constexpr"] * 4))
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(6)
               if build.function is by_pointers or kinds[index][0] == "*"}
    constants = {"M": m, "N": n, "K": k, "SPECIALISE": build.specialise}
    return triton.compile(triton.compiler.ASTSource(build.function, signature, constants, aligned),
                          target=GPUTarget("cuda", 90, 32),
                          options={"num_warps": build.warps, "num_stages": build.stages, "num_ctas": build.blocks,
                                   "ptx_version": 87})


def operand(name: str, count: int, element: str, seed: int, timed: bool) -> emit.Entry:
    if element == "fp32" and not timed:
        return emit.zeros(name, count, "f32") | {"init": "iota", "start": 0, "step": 37 * seed, "modulo": 251}
    kind, within = (TYPICAL if timed else EXACT)[element]
    return emit.random(name, count, kind, seed, within)


def launch_file(name: str, build: Build, built: triton.compiler.CompiledKernel, timed: bool) -> str:
    m, n, k = build.timed if timed else build.small
    buffers = [(operand("a", m * k, build.operands, 1, timed), m, k),
               (operand("b", n * k, build.operands, 2, timed), n, k),
               (emit.zeros("c", m * n, RESULTS[build.result]), m, n)]
    args = []
    for index, (buffer, rows, columns) in enumerate(buffers):
        if build.function is not by_maps:
            args.append(buffer)
            continue
        layout, prefix = built.metadata.tensordesc_meta[index], buffer["name"]
        args += [buffer | {"tensor_map": {"shape": [rows, columns], "box": layout["block_size"],
                                          "swizzle": (0, 32, 64, 128)[layout["swizzle"]]}},
                 emit.value(f"{prefix}_rows", rows), emit.value(f"{prefix}_columns", columns),
                 emit.value(f"{prefix}_row_stride", columns, "i64"), emit.value(f"{prefix}_column_stride", 1, "i64")]
    grid = [math.ceil(m / build.tile[0]) * build.blocks, math.ceil(n / build.tile[1])]
    if build.function is persistent:
        grid = [132 if timed else 4]
    scratch = built.metadata.global_scratch_size * math.prod(grid)
    args += [emit.value("m", m), emit.value("n", n), emit.value("k", k),
             emit.zeros("scratch", scratch, "u8") if scratch else emit.value("scratch", 0, "u64"),
             emit.value("profile", 0, "u64")]
    return emit.launch_file(name, built.metadata.name, args, grid=grid, block=[32 * built.metadata.num_warps],
                            shared_bytes=built.metadata.shared,
                            **({"cluster": [build.blocks, 1, 1]} if build.blocks > 1 else {}))


def generate(name: str) -> tuple[str, str, str]:
    """The PTX, and its small and timed launch files."""
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"
    build = BUILDS[name]
    built = compile_build(build)
    return built.asm["ptx"], launch_file(name, build, built, False), launch_file(name, build, built, True)
