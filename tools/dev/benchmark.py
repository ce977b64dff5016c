#!/usr/bin/env python3
"""Measures how fast gpusim simulates, and prints the tables of docs/design/speed.md. Run it on an idle machine."""
import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "tests" / "data" / "corpus"
CASES = ("saxpy", "sgemm_4x4", "sgemm_8x8", "stencil3d", "lbm", "nbody", "mandelbrot", "keccak", "spmv", "attention")
# Five products of 4096 x 4096 x 1024, and two of 128 x 64 x 64 for each of the 72 tiles of keys in 64 causal heads.
MATRIX_WORK = dict.fromkeys(("specialised_gemm", "tma_matmul", "wgmma_matmul_128x256", "wgmma_matmul_128x128",
                             "wgmma_matmul_64x64"), 2 * 4096 * 4096 * 1024)
MATRIX_WORK["wgmma_causal_attention"] = 2 * 2 * 128 * 64 * 64 * 72 * 64
Rows = Iterator[list[str]]


@dataclass(frozen=True)
class Run:
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float
    report: dict[str, Any]


def run(program: Path, name: object, *words: object) -> Run:
    command = [str(program), str(name), "--format", "json", *map(str, words)]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        output = child.stdout.read() if child.stdout else b""
        _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return Run(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024, json.loads(output))


def on_h100(case: str, compiler: str = "built-in") -> tuple[object, ...]:
    return "--arch", "h100", "--compiler", compiler, CORPUS / "timed" / f"{case}.yaml"


def modes(program: Path) -> Rows:
    with open(CORPUS / "h100.csv") as file:
        uncapped = [row for row in csv.DictReader(file) if row["budget"] == "255"]
    work = {row["case"]: int(row["warp_instructions"]) / 1e6 for row in uncapped}
    yield ["case", "M instructions", "functional, M/s", "full, M/s", "full, MiB", "auto, gain", "auto, error",
           "sampled, gain", "sampled, error"]
    figures, drifts = [], []
    for case in CASES:
        launch = *on_h100(case), "--max-regs", 255, "--jobs", 1
        functional, full, *samples = (run(program, "run", *launch, "--mode", mode)
                                      for mode in ("functional", "full", "auto", "sampled"))
        figures.append([work[case] / functional.cpu_seconds, work[case] / full.cpu_seconds,
                        *(full.cpu_seconds / sample.cpu_seconds for sample in samples)])
        drifts.append([sample.report["timing"]["cycles"] / full.report["timing"]["cycles"] - 1 for sample in samples])
        untimed, timed, auto, sampled = figures[-1]
        yield [f"`{case}`", f"{work[case]:.1f}", f"{untimed:.0f}", f"{timed:.1f}", f"{full.peak_mib:.0f}",
               f"{auto:.1f}", f"{drifts[-1][0]:+.1%}", f"{sampled:.0f}", f"{drifts[-1][1]:+.1%}"]
    untimed, timed, auto, sampled = (statistics.geometric_mean(column) for column in zip(*figures))
    errors = [f"{statistics.fmean(abs(drift) for drift in column):.1%}" for column in zip(*drifts)]
    yield ["mean", "", f"{untimed:.0f}", f"{timed:.1f}", "", f"{auto:.1f}", errors[0], f"{sampled:.0f}", errors[1]]


def waits(program: Path) -> Rows:
    def typical(*words: object) -> float:
        return statistics.median(run(program, *words).wall_seconds for _ in range(5))

    yield ["command", "wall time"]
    yield ["`occupancy`", f"{1000 * typical('occupancy', '--arch', 'h100', '--block', 256, '--vgprs', 64):.0f} ms"]
    example = typical("run", "--arch", "mi100", ROOT / "workloads" / "stencil.isa")
    yield ["`--arch mi100 workloads/stencil.isa`", f"{example:.2f} s"]
    with tempfile.TemporaryDirectory() as os.environ["GPUSIM_CACHE"]:
        for title, compiler in (("built-in", "built-in"), ("ptxas", "real"), ("ptxas, cached", "real")):
            sweeps = {case: run(program, "sweep", *on_h100(case, compiler)).wall_seconds for case in CASES}
            slowest = max(sweeps, key=lambda case: sweeps[case])
            yield [f"`sweep`, {title}: the median of the {len(sweeps)} above; the slowest, `{slowest}`",
                   f"{statistics.median(sweeps.values()):.2f} s; {sweeps[slowest]:.1f} s"]


def threads(program: Path) -> Rows:
    yield ["command", "1 thread", "2 threads", "speed-up"]
    for line in ("sweep keccak", "sweep sgemm_8x8", "run sgemm_8x8 --mode full", "run lbm --mode full"):
        command, case, *options = line.split()
        one, two = (run(program, command, *on_h100(case), *options, "--jobs", jobs) for jobs in (1, 2))
        if one.report != two.report:
            sys.exit(f"{command} of {case} depends on --jobs")
        yield [f"`{line}`", f"{one.wall_seconds:.2f} s", f"{two.wall_seconds:.2f} s",
               f"{one.wall_seconds / two.wall_seconds:.2f}"]


def growth(program: Path) -> Rows:
    yield ["`saxpy`: mode", "blocks", "buffers", "CPU time", "memory"]
    for mode, blocks in (("full", 10_000), ("full", 100_000), ("auto", 100_000), ("auto", 1_000_000),
                         ("auto", 8_000_000), ("sampled", 8_000_000)):
        count = 256 * blocks
        buffers = [f"--arg={name},count={count}" for name in ("x", "y", "out")]
        done = run(program, "run", *on_h100("saxpy"), "--grid", blocks, f"--arg=n={count}", *buffers, "--mode", mode,
                   "--jobs", 1)
        yield [mode, f"{blocks:,}", f"{12 * count / 2 ** 30:.2f} GiB",
               f"{done.cpu_seconds:.2f} s", f"{done.peak_mib:.0f} MiB"]


def idle(program: Path) -> Rows:
    steps = 2_000_000
    yield ["`chase_l2`: L2 latency, cycles", "CPU time a load"]
    for latency in (200, 2000, 20_000):
        done = run(program, "run", *on_h100("chase_l2"), f"--arg=steps={steps}", f"--set=l2.latency={latency}",
                   f"--set=dram.latency={2 * latency}")
        yield [f"{latency:,}", f"{1e9 * done.cpu_seconds / steps:.0f} ns"]


def matrices(program: Path) -> Rows:
    yield ["case", "GFLOP", "M instructions", "GFLOP a CPU second"]
    rates = []
    for case, flops in MATRIX_WORK.items():
        launch = "--arch", "h100", "--compiler", "real", CORPUS.parent / "hopper" / "timed" / f"{case}.yaml"
        run(program, "compile", *launch)
        done = run(program, "run", *launch, "--mode", "full", "--jobs", 1)
        rates.append(flops / 1e9 / done.cpu_seconds)
        yield [f"`{case}`", f"{flops / 1e9:.1f}", f"{done.report['timing']['wave_instructions'] / 1e6:.1f}",
               f"{rates[-1]:.1f}"]
    yield ["mean", "", "", f"{statistics.geometric_mean(rates):.1f}"]


def programs(program: Path) -> Rows:
    yield ["launches", "threads of each", "timed", "functional", "default", "a launch", "default, 1 thread"]
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "launches")
        source = Path(__file__).with_name("launches.cu")
        subprocess.run(["nvcc", "-arch=sm_90", "-cudart", "shared", "-o", built, source], check=True)
        start = "exec", "--arch", "h100", "-o", "-"
        run(program, *start, built, 1, 1)
        for launches, size in ((10_000, 32), (100_000, 32), (10_000, 65_536), (100, 4_194_304), (100, 41_943_040)):
            untimed, default, alone = (run(program, *start, *options, built, launches, size)
                                       for options in (("--mode", "functional"), (), ("--jobs", 1)))
            yield [f"{launches:,}", f"{size:,}", str(default.report["kernels"][0]["timed_launches"]),
                   f"{untimed.wall_seconds:.2f} s", f"{default.wall_seconds:.2f} s",
                   f"{1000 * default.wall_seconds / launches:.3g} ms", f"{alone.wall_seconds:.2f} s"]


TABLES: dict[str, Callable[[Path], Rows]] = {table.__name__: table
                                             for table in (modes, waits, threads, growth, idle, matrices, programs)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TABLES, action="append")
    parser.add_argument("--gpusim", type=Path, default=ROOT / "build" / "gpusim")
    args = parser.parse_args()
    for name in args.only or TABLES:
        for number, row in enumerate(TABLES[name](args.gpusim)):
            print("|", " | ".join(row), "|" + ("\n|" + " --- |" * len(row) if number == 0 else ""), flush=True)
        print()


if __name__ == "__main__":
    main()
