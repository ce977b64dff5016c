#!/usr/bin/env python3
"""Measures how fast gpusim simulates, and prints the tables of docs/design/speed.md. Run it on an idle machine."""
import argparse
import csv
import ctypes
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "tests" / "data" / "corpus"
CASES = ("saxpy", "sgemm_4x4", "sgemm_8x8", "stencil3d", "lbm", "nbody", "mandelbrot", "keccak", "spmv", "attention",
         "hgemm", "int4_mma", "xs_lookup", "su3_dslash", "rmsnorm_backward", "smith_waterman")
COMPILERS = ("real", "built-in")
# Options that give a launch ten times its work.
TEN_TIMES = {"saxpy": ("--grid=327680", "--arg=n=83886080",
                       *(f"--arg={name},count=83886080" for name in ("x", "y", "out"))),
             "stencil3d": ("--arg=nz=240", "--arg=in,count=100102144", "--arg=out,count=94371840"),
             "sgemm_8x8": ("--arg=k=960", "--arg=a,count=2826240", "--arg=b,count=2826240"),
             "nbody": ("--arg=sources=1280",),
             "spmv": ("--grid=40960", "--arg=rows=5242880", "--arg=length,count=5242880", "--arg=y,count=5242880",
                      "--arg=column,count=125829120", "--arg=value,count=125829120"),
             "histogram": ("--grid=10560", "--arg=n=83886080", "--arg=in,count=83886080")}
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


def best_run(program: Path, *words: object) -> Run:
    """The fastest of three short runs, since memory that the host has not used for a while costs far more to touch."""
    first = run(program, *words)
    more = (run(program, *words) for _ in range(2 if first.wall_seconds < 5 else 0))
    return min((first, *more), key=lambda done: done.wall_seconds)


def on_h100(case: str, compiler: str = "real") -> tuple[object, ...]:
    return "--arch", "h100", "--compiler", compiler, CORPUS / "timed" / f"{case}.yaml"


def both(figures: Iterable[float], digits: int) -> str:
    return "; ".join(f"{figure:.{digits}f}" for figure in figures)


def modes(program: Path) -> Rows:
    with open(CORPUS / "h100.csv") as file:
        todays = [row for row in csv.DictReader(file) if row["budget"] == "auto"]
    work = {row["case"]: int(row["warp_instructions"]) / 1e6 for row in todays}
    yield ["case", "M instructions", "functional, M/s", "full, M/s", "auto, gain", "auto, error", "sampled, gain",
           "sampled, error"]
    figures, drifts = [], []
    for case in CASES:
        runs = [best_run(program, "run", *on_h100(case, compiler), "--jobs", 1, "--mode", mode)
                for mode in ("functional", "full") for compiler in COMPILERS]
        samples = [best_run(program, "run", *on_h100(case), "--jobs", 1, "--mode", mode)
                   for mode in ("auto", "sampled")]
        full = runs[2]
        own = [work[case] / done.cpu_seconds for done in runs] + [full.cpu_seconds / one.cpu_seconds for one in samples]
        figures.append(own)
        drifts.append([sample.report["timing"]["cycles"] / full.report["timing"]["cycles"] - 1 for sample in samples])
        yield [f"`{case}`", f"{work[case]:.1f}", both(own[:2], 0), both(own[2:4], 1), f"{own[4]:.1f}",
               f"{drifts[-1][0]:+.1%}", f"{own[5]:.0f}", f"{drifts[-1][1]:+.1%}"]
    means = [statistics.geometric_mean(column) for column in zip(*figures)]
    errors = [f"{statistics.fmean(abs(drift) for drift in column):.1%}" for column in zip(*drifts)]
    yield ["mean", "", both(means[:2], 0), both(means[2:4], 1), f"{means[4]:.1f}", errors[0],
           f"{means[5]:.0f}", errors[1]]


def corners(program: Path) -> Rows:
    yield ["kernel", "functional, M/s", "full, M/s"]
    source = Path(__file__).with_name("corners.cu")
    with tempfile.TemporaryDirectory() as folder:
        ptx = Path(folder, "corners.ptx")
        subprocess.run(["nvcc", "-arch=sm_90", "-ptx", "-o", ptx, source], check=True)
        for kernel in re.findall(r"^CORNER\((\w+)", source.read_text(), re.MULTILINE):
            launch = ("--arch", "h100", "--compiler", "real", ptx, "--kernel", kernel, "--grid", 1056, "--block", 256,
                      "--arg=data,type=u32,count=2097152,init=random", "--jobs", 1)
            runs = [best_run(program, "run", *launch, "--mode", mode) for mode in ("functional", "full")]
            untimed, timed = (done.report["timing"]["wave_instructions"] / 1e6 / done.cpu_seconds for done in runs)
            yield [f"`{kernel}`", f"{untimed:.0f}", f"{timed:.1f}"]


def waits(program: Path) -> Rows:
    def typical(*words: object) -> float:
        return statistics.median(run(program, *words).wall_seconds for _ in range(5))

    yield ["command", "wall time"]
    yield ["`occupancy`", f"{1000 * typical('occupancy', '--arch', 'h100', '--block', 256, '--vgprs', 64):.0f} ms"]
    example = typical("run", "--arch", "mi100", ROOT / "workloads" / "stencil.isa")
    yield ["`--arch mi100 workloads/stencil.isa`", f"{example:.2f} s"]
    cases = [path.stem for path in sorted((CORPUS / "timed").glob("*.yaml"))]
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, GPUSIM_CACHE=cache):
        for title, compiler in (("built-in", "built-in"), ("ptxas", "real"), ("ptxas, cached", "real")):
            sweeps = {case: run(program, "sweep", *on_h100(case, compiler)).wall_seconds for case in cases}
            slowest = max(sweeps, key=lambda case: sweeps[case])
            yield [f"`sweep`, {title}: median of {len(sweeps)}; of the {len(CASES)} above; slowest, `{slowest}`",
                   f"{statistics.median(sweeps.values()):.2f} s; "
                   f"{statistics.median(sweeps[case] for case in CASES):.2f} s; {sweeps[slowest]:.1f} s"]


def threads(program: Path) -> Rows:
    """With more than two cores, there is a figure for each power of two."""
    counts = [2 ** power for power in range(1, len(os.sched_getaffinity(0)).bit_length())]
    yield ["case", "functional", "full", "auto"]
    gains = []
    for case, options in TEN_TIMES.items():
        own = []
        for mode in ("functional", "full", "auto"):
            launch = "run", *on_h100(case, "built-in"), *options, "--mode", mode
            one, *several = (best_run(program, *launch, "--jobs", jobs) for jobs in (1, *counts))
            if any(done.report != one.report for done in several):
                sys.exit(f"{case} in {mode} mode depends on --jobs")
            own.append([one.wall_seconds / done.wall_seconds for done in several])
        gains.append(own)
        yield [f"`{case}`", *(both(of_mode, 2) for of_mode in own)]
    yield ["mean", *(both(map(statistics.geometric_mean, zip(*of_mode)), 2) for of_mode in zip(*gains))]


def growth(program: Path) -> Rows:
    yield ["case", "instructions", "functional", "full", "auto", "functional, MiB", "full, MiB", "auto, MiB"]
    for case, options in TEN_TIMES.items():
        pairs = [[best_run(program, "run", *on_h100(case), *more, "--mode", mode, "--jobs", 1)
                  for more in ((), options)] for mode in ("functional", "full", "auto")]
        small, large = (done.report["timing"]["wave_instructions"] for done in pairs[0])
        yield [f"`{case}`", f"{large / small:.1f}x",
               *(f"{after.cpu_seconds / before.cpu_seconds:.1f}x" for before, after in pairs),
               *(both((done.peak_mib for done in pair), 0) for pair in pairs)]


@contextmanager
def without_huge_pages() -> Iterator[None]:
    """For this process and those that it starts."""
    pr_set_thp_disable = 41

    def disable(flag: int) -> None:
        if ctypes.CDLL(None).prctl(pr_set_thp_disable, *map(ctypes.c_ulong, (flag, 0, 0, 0))) != 0:
            sys.exit("cannot turn huge pages off")

    disable(1)
    try:
        yield
    finally:
        disable(0)


def own_peak_mib(program: Path, *words: object) -> float:
    """A child's peak is at least that of its parent, which is more than gpusim starts with. A bare Python has less."""
    parent = ("import os, sys; child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ); "
              "_, status, usage = os.wait4(child, 0); print(usage.ru_maxrss); sys.exit(status != 0)")
    command = [sys.executable, "-I", "-S", "-c", parent, str(program), *map(str, words)]
    return int(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()[-1]) / 1024


def buffer_mib(program: Path, case: str) -> float:
    """The pages of its buffers that a launch touches: what executing it on one thread adds to compiling it, in pages of
    4 KiB. That errs low, since pages of zeros that are only read take no memory."""
    with without_huge_pages():
        executed = own_peak_mib(program, "run", *on_h100(case, "built-in"), "--mode", "functional", "--jobs", 1)
        return max(0, executed - own_peak_mib(program, "compile", *on_h100(case, "built-in")))


def local_mib(point: dict[str, Any]) -> float:
    """The spills and local arrays of a budget's resident threads, on only the SMs that were timed."""
    h100_sms = 132
    timing, occupancy = point["timing"], point["occupancy"]
    resident = min(1, h100_sms * occupancy["blocks_per_sm"] / timing["blocks"]) * timing["timed_blocks"]
    return float(resident * occupancy["block_threads"] * point["allocation"]["scratch_bytes"] / 2 ** 20)


@dataclass(frozen=True)
class SweepMemory:
    """In MiB."""
    title: str
    peak: float
    buffers: float
    local: float  # of the budget that has the most

    def bound(self, counts_local: bool) -> float:
        return 1.5 * (self.buffers + (self.local if counts_local else 0)) + 150


def memory(program: Path) -> Rows:
    """The default sweeps on two threads whose peak is nearest to 1.5 times the pages touched, plus 150 MiB."""
    sweeps = []
    for path in sorted((CORPUS / "timed").glob("*.yaml")):
        buffers = buffer_mib(program, path.stem)
        for compiler in COMPILERS:
            done = run(program, "sweep", *on_h100(path.stem, compiler), "--jobs", 2)
            local = max(local_mib(point) for point in done.report["points"] if "timing" in point)
            sweeps.append(SweepMemory(f"`{path.stem}`, {compiler}", done.peak_mib, buffers, local))
    yield ["sweep", "buffers, MiB", "local memory, MiB", "peak, MiB", "bound, MiB", "bound for buffers alone, MiB"]
    for one in sorted(sweeps, key=lambda one: one.bound(False) / one.peak)[:10]:
        figures = one.buffers, one.local, one.peak, one.bound(True), one.bound(False)
        yield [one.title, *(f"{figure:.0f}" for figure in figures)]
    within = [sum(one.peak <= one.bound(counts_local) for one in sweeps) for counts_local in (True, False)]
    yield [f"within it, of {len(sweeps)}", "", "", "", *map(str, within)]


def large_grids(program: Path) -> Rows:
    yield ["`saxpy`: mode", "blocks", "buffers", "CPU time", "memory"]
    for mode, blocks in (("auto", 1_000_000), ("auto", 8_000_000), ("sampled", 8_000_000)):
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


TABLES: dict[str, Callable[[Path], Rows]] = {table.__name__: table for table in (
    modes, corners, matrices, waits, programs, growth, memory, large_grids, idle, threads)}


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
