#!/usr/bin/env python3
"""Times `gpusim compile` on generated kernels of growing size, and tabulates what each mechanism is worth.

  tools/dev/benchmark_compiler.py size
  tools/dev/benchmark_compiler.py mechanisms
"""
import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Callable

CORPUS = Path(__file__).resolve().parents[2] / "tests" / "data" / "corpus" / "timed"
KERNELS = ("attention", "cold_values", "fft32", "keccak", "lbm", "nbody", "particles_calls", "sgemm_4x4", "sgemm_8x8",
           "spmv", "stencil3d")
BUDGETS = {"h100": 48, "mi100": 32}
LIVE_VALUES = 96


def updates(piece: int, count: int) -> list[str]:
    pairs = [((piece * 7 + j) % LIVE_VALUES, (piece * 3 + j * 5) % LIVE_VALUES) for j in range(count)]
    return [f"v{own} = mad.f32 x, v{other}, v{own}" for own, other in pairs]


def straight_piece(piece: int) -> list[str]:
    address = f"[at + {piece * 256}]"
    return [f"x = load.global.f32 {address}", *updates(piece, 8), f"store.global.f32 {address}, v{piece % LIVE_VALUES}"]


def loop_piece(piece: int, carried: int) -> list[str]:
    return ["for i in 0..n {", f"x = load.global.f32 [at + i*4 + {piece * 256}]",
            f"if cmp.gt.f32 x, v{piece % LIVE_VALUES} {{", *updates(piece, carried) * (32 // carried), "}", "}"]


def branch_piece(piece: int) -> list[str]:
    return [f"x = load.global.f32 [at + {piece * 256}]", f"if cmp.gt.f32 x, v{piece % LIVE_VALUES} {{",
            *updates(piece, 16), "} else {", *updates(piece + 1, 16), "}"]


def nest_piece(piece: int, depth: int, carried: int) -> list[str]:
    return [*(f"for i{level} in 0..n {{" for level in range(depth)),
            f"x = load.global.f32 [at + i0*4 + {piece * 256}]", *updates(piece, carried), *["}"] * depth]


# What makes each piece of a kernel, and the instructions in one.
SHAPES: dict[str, tuple[Callable[[int], list[str]], int]] = {
    "one block": (straight_piece, 10),
    "short loops that carry 4 values": (lambda piece: loop_piece(piece, 4), 40),
    "short loops that carry 32 values": (lambda piece: loop_piece(piece, 32), 40),
    "branches": (branch_piece, 36),
    "loops that are unrolled": (lambda piece: nest_piece(piece, 1, 8), 13),
    "nests of 8 loops": (lambda piece: nest_piece(piece, 8, 16), 48),
}


def kernel(make_piece: Callable[[int], list[str]], pieces: int) -> str:
    return "\n".join(["kernel k(p: ptr, n: u32) {", "at = mad_wide.u32 %thread.x, 4, p",
                      *(f"v{k} = load.global.f32 [at + {k * 128}]" for k in range(LIVE_VALUES)),
                      *(line for piece in range(pieces) for line in make_piece(piece)),
                      *(f"store.global.f32 [at + {k * 128}], v{k}" for k in range(LIVE_VALUES)), "}"])


def measure(command: list[str]) -> tuple[float, float]:
    """CPU milliseconds and peak MiB."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    return 1000 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024


def size_table(gpusim: str) -> None:
    print("| kernel | instructions | no cap | growth | cap 64 | growth | memory |\n|" + " --- |" * 7)
    last_times: dict[tuple[str, int], float] = {}
    with tempfile.TemporaryDirectory() as folder:
        # Small ones first: a child's peak memory is never less than this script's.
        for size in (2_000, 20_000, 200_000):
            for name, (piece, length) in SHAPES.items():
                source = Path(folder, "kernel.isa")
                source.write_text(kernel(piece, (size - 2 * LIVE_VALUES) // length))
                command = [gpusim, "compile", "--arch", "h100", str(source)]
                caps: list[list[str]] = [[], ["--max-regs", "64"]]
                runs = [min(measure(command + cap) for _ in range(1 if size > 20_000 else 5)) for cap in caps]
                cells = [name, f"{size:,}"]
                for column, (time, _) in enumerate(runs):
                    last = last_times.get((name, column))
                    cells += [f"{time:,.0f} ms", f"{time / last:.1f}x" if last else ""]
                    last_times[name, column] = time
                print(f"| {' | '.join(cells)} | {runs[1][1]:,.0f} MiB |", flush=True)


def mechanism_table(gpusim: str) -> None:
    launches = [str(CORPUS / f"{name}.yaml") for name in KERNELS]

    def output(command: str, arch: str, launch: str, *options: str) -> str:
        words = [gpusim, command, "--arch", arch, launch, "--compiler", "built-in", *options]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    def figures(arch: str, options: list[str]) -> list[float]:
        def reports(command: str, *more: str) -> list[Any]:
            return [json.loads(output(command, arch, launch, "--format", "json", *options, *more))
                    for launch in launches]

        capped = reports("run", "--max-regs", str(BUDGETS[arch]), "--mode", "sampled", "--jobs", "1")
        return [statistics.geometric_mean(one["allocation"]["vgprs"] for one in reports("compile")),
                sum(one["allocation"]["spill_store_bytes"] + one["allocation"]["spill_load_bytes"] for one in capped),
                statistics.geometric_mean(one["timing"]["cycles"] for one in capped)]

    listed = output("compile", "h100", launches[0], "--strategy", "best", "--explain", "mechanisms")
    rows = [line.split() for line in listed[listed.index("Mechanisms"):].splitlines()[1:]]
    best = ["--strategy", "best"]
    changes = [["--disable" if state == "on" else "--enable", name] for name, state, *_ in rows]
    changes += [["--schedule", "source"], ["--schedule", "ilp"], ["--unroll", "1"]]
    base = {arch: figures(arch, best) for arch in BUDGETS}
    print("| change |" + "".join(f" {arch} registers | spills | cycles |" for arch in BUDGETS))
    print("| --- |" + " --- |" * 3 * len(BUDGETS))
    for change in changes + [["--strategy", "vendor"], ["--strategy", "linear-scan"]]:
        options = change if change[0] == "--strategy" else best + change
        ratios = [new / old - 1 for arch in BUDGETS for new, old in zip(figures(arch, options), base[arch])]
        cells = " | ".join(f"{ratio:+.0%}" if abs(ratio) >= 0.005 else "" for ratio in ratios)
        print(f"| `{' '.join(change)}` | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", choices=["size", "mechanisms"])
    parser.add_argument("--gpusim", default="build/gpusim")
    options = parser.parse_args()
    (size_table if options.table == "size" else mechanism_table)(options.gpusim)


if __name__ == "__main__":
    main()
