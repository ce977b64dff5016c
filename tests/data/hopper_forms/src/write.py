"""Writes this folder's ptx/, small/ and timed/. Needs nvcc and Triton. Usage: write.py [PROGRAM...]"""
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import emit
import tensor_forms
import triton_kernels
import wgmma_forms
from emit import random, value, zeros

FOLDER = Path(__file__).resolve().parents[1]
# A kernel, its arguments, and the other keys of its launch file.
Launch = tuple[str, list[emit.Entry], dict[str, Any]]


def mapped(buffer: emit.Entry, shape: list[int], box: list[int], **keys: int) -> emit.Entry:
    return buffer | {"tensor_map": {"shape": shape, "box": box} | keys}


def outputs(names: str, count: int) -> list[emit.Entry]:
    return [zeros(name, count) for name in names.split()]


def in_clusters(grid: list[int], cluster: list[int], threads: int) -> dict[str, Any]:
    return {"grid": grid, "block": [threads], "cluster": (cluster + [1, 1])[:3]}


def bulk_reductions(floats: list[tuple[str, tuple[int, int]]]) -> Launch:
    kinds = [("u32", None), ("u32", None), ("u64", None), ("u64", None), ("u32", (0, 9)), *floats]
    operations = {"u32s": 6, "s32s": 3, "u64s": 6, "s64s": 2, "counters": 2, "f16s": 3, "bf16s": 3,
                  "f32s": 1, "f64s": 1}
    return "bulk_reductions", [random(name, (count + 1) * 2048 // int(kind.lstrip("ubf")), kind, 1, within)
                               for (name, count), (kind, within) in zip(operations.items(), kinds)], {}


def maps_from_nothing(within: tuple[int, int] | None) -> Launch:
    return "maps_from_nothing", [random("in", 2560, within=within), zeros("scratch", 128),
                                 *outputs("plain swizzled tf32 ftz", 512)], {"block": [32]}


def tensor_copy(rows: int, columns: int, boxes: int) -> Launch:
    buffers = [mapped(buffer, [rows, columns], [32, 64])
               for buffer in (random("in", rows * columns), zeros("out", rows * columns))]
    return "tensor_copy", [*buffers, value("boxes", boxes)], {"grid": [-(-columns // (64 * boxes)), -(-rows // 32)],
                                                              "block": [32]}


def pipeline_filter(blocks: int, tiles: int) -> Launch:
    count = blocks * tiles * 1024
    return "pipeline_filter", [random("in", count), zeros("out", count), value("tiles", tiles)], {"grid": [blocks],
                                                                                                  "block": [256]}


def multicast_gemm(m: int, n: int, k: int, kind: str, within: tuple[int, int]) -> Launch:
    args = [mapped(random("a", m * k, kind, 1, within), [m, k], [128, 64], swizzle=128),
            mapped(random("b", n * k, kind, 2, within), [n, k], [96, 64], swizzle=128),
            zeros("c", m * n, "u16"), value("n", n), value("k", k)]
    return "multicast_gemm", args, {"grid": [m // 128, n // 192], "block": [288], "shared_bytes": 5 * 320 * 128}


def cuda_launches() -> dict[str, dict[str, Launch]]:
    """By program, and then by path."""
    def named(*launches: Launch) -> dict[str, Launch]:
        return {f"small/{launch[0]}": launch for launch in launches}

    warp = {"block": [32]}
    return {
        "bulk": named(
            ("bulk_copies", [random("in", 2048), *outputs("loaded stored", 2048)], {}),
            bulk_reductions([(kind, (-4, 4)) for kind in ("f16", "bf16", "f32", "f64")]),
            ("bulk_in_cluster", [random("in", 8192), zeros("copied", 1024), zeros("multicast", 2048),
                                 zeros("reduced", 3072)], in_clusters([8], [4], 128))) | {
            "small/bulk_reductions_subnormal": bulk_reductions(
                [("u16", (0, 0x7FF)), ("u16", (0, 0xFF)), ("u32", (0, 0xFFFFFF)), ("u64", (0, 2**53 - 1))]),
            "small/bulk_reductions_nan": bulk_reductions(
                [("u16", (0x7800, 0x8200)), ("u16", (0x7F00, 0x8040)), ("u32", (0x7F000000, 0x7FFFFFFF)),
                 ("u64", (0x7FE << 52, 2**63 - 1))])},
        "tensor_maps": named(
            maps_from_nothing(None),
            ("maps_edited", [mapped(random("original", 256), [16, 16], [8, 8]), random("other", 256, seed=2),
                             zeros("scratch", 32), *outputs("before after", 512)], warp),
            ("tensor_multicast", [mapped(random("in", 60 * 48), [60, 48], [8, 32], swizzle=128), zeros("out", 8192)],
             in_clusters([8], [4], 128)),
            tensor_copy(50, 700, 6)) | {
            "small/maps_tf32_ties": maps_from_nothing((0x3F800FFC, 0x3F801003)),
            "small/maps_tf32_subnormal": maps_from_nothing((0, 0xFFFFFF)),
            "small/maps_tf32_nan": maps_from_nothing((0x7F7F0000, 0x7F810000)),
            "timed/tensor_copy": tensor_copy(4096, 4096, 16)},
        "blocks": named(
            ("mbarrier_steps", [zeros("phases", 32), zeros("pending", 8)], {"block": [1]}),
            ("mbarrier_rounds", [random("in", 128), zeros("out", 128)], {}),
            ("mbarrier_copies", [random("in", 1024), *outputs("extra counted", 128)], {}),
            ("elect_lanes", outputs("whole some halves without_lane", 128), {}),
            ("store_matrices", [random("in", 128), *outputs("x1 x2 x4 x1_trans x2_trans x4_trans", 384)], warp),
            ("trade_registers", [random("in", 2200), zeros("out", 1024)], {"grid": [2], "block": [512]})),
        "clusters": named(
            ("cluster_fixed_shape", [zeros("out", 8 * 16)], {"grid": [2, 4, 2], "block": [1]}),
            ("cluster_addresses", [*outputs("ranks spaces", 512), zeros("values", 2048)], in_clusters([8], [4], 64)),
            ("cluster_memory", [random("in", 6144), zeros("returned", 3840), zeros("changed", 6144),
                                zeros("reduced", 384)], in_clusters([6], [3], 64)),
            ("cluster_barrier", [random("in", 1024), zeros("out", 1024)], in_clusters([16], [8], 96)),
            ("cluster_async", [random("in", 6144), zeros("changed", 6144), zeros("answers", 256)],
             in_clusters([8], [4], 32))) | {
            f"small/cluster_registers_{name}": ("cluster_registers", [zeros("out", 8 * 96)], keys) for name, keys in (
                ("none", {"grid": [6, 4, 4], "block": [1]}), ("2d", in_clusters([6, 4, 4], [3, 2], 1)),
                ("3d", in_clusters([6, 4, 4], [2, 2, 2], 1)))},
        "library": named(("barrier_copies", [random("in", 3072), zeros("out", 128)], {}), pipeline_filter(2, 8)) | {
            "timed/pipeline_filter": pipeline_filter(1056, 12)},
        "multicast_gemm": {"small/multicast_gemm": multicast_gemm(256, 384, 448, "u16", (0x3F80, 0x3FBF)),
                           "timed/multicast_gemm": multicast_gemm(2816, 3456, 2048, "bf16", (-1, 1))},
    }


def compact(ptx: str) -> str:
    lines = (" ".join(line.split("//")[0].split()) for line in ptx.splitlines())
    return "".join(f"{line}\n" for line in lines if line)


def compile_cuda(program: str) -> str:
    ptx = FOLDER / "ptx" / f"{program}.ptx"
    subprocess.run(["nvcc", "-std=c++17", "-arch=compute_90a", "-ptx", "-o", ptx, f"{program}.cu"], cwd=FOLDER / "src",
                   check=True)
    return ptx.read_text()


def write(program: str) -> None:
    if program in triton_kernels.BUILDS:
        ptx, small, timed = triton_kernels.generate(program)
        ptx = compact(re.sub(r"(?ms)^\s*\.section\s+\.debug.*?\}", "", ptx))
        launches = {f"small/{program}": small, f"timed/{program}": timed}
    elif program in cuda_launches():
        ptx = compact(compile_cuda(program))
        launches = {path: emit.launch_file(program, kernel, args, **keys)
                    for path, (kernel, args, keys) in cuda_launches()[program].items()}
    else:
        ptx, by_name = {"wgmma": wgmma_forms, "tensor": tensor_forms}[program].generate()
        launches = {f"small/{name}": text for name, text in by_name.items()}
    (FOLDER / "ptx" / f"{program}.ptx").write_text(emit.bound_waits(ptx))
    for path, text in launches.items():
        (FOLDER / f"{path}.yaml").write_text(text)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["wgmma", "tensor", *cuda_launches(), *triton_kernels.BUILDS]:
        write(name)
