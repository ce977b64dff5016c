"""Whole kernels against the GPUs on which they were measured."""
import csv
import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from simulator import ROOT, Report, Simulator, table

CORPUS = ROOT / "tests" / "data" / "corpus"
BLIND = ROOT / "tests" / "data" / "blind"
NO_CAP = "auto"


@dataclass(frozen=True)
class Point:
    """One launch at one budget."""
    real: dict[str, str]
    ours: Report

    @property
    def cycles(self) -> int:
        return int(self.ours["timing"]["cycles"])

    @property
    def real_cycles(self) -> int:
        return int(self.real["cycles"])

    @property
    def error(self) -> float:
        return self.cycles / self.real_cycles - 1

    @property
    def spills(self) -> bool:
        return int(self.real["spill_store_bytes"]) > 0


Cases = dict[str, list[Point]]


def run_kernels(simulator: Simulator, folder: Path, arch: str, compiler: str) -> Cases:
    def run(row: dict[str, str]) -> Point:
        launch = folder / "timed" / f"{row['case']}.yaml"
        return Point(row, simulator.run(arch, launch, "--compiler", compiler, "--max-regs", row["budget"]))

    with open(folder / f"{arch}.csv") as file, ThreadPoolExecutor(os.cpu_count()) as pool:
        points = list(pool.map(run, csv.DictReader(file)))
    return {case: list(group) for case, group in groupby(points, lambda point: point.real["case"])}


def mean_error(points: list[Point]) -> float:
    return statistics.mean(abs(point.error) for point in points)


def error_cell(points: list[Point]) -> str:
    return f"{mean_error(points):.1%}" if points else ""


def error_table(results: dict[str, Cases]) -> str:
    rows = []
    for title, cases in results.items():
        points = [point for case in cases.values() for point in case]
        rows.append([title, f"{statistics.mean(map(mean_error, cases.values())):.1%}",
                     error_cell([point for point in points if not point.spills]),
                     error_cell([point for point in points if point.spills])])
    return table(["kernels, GPU and code", "mean error", "without spills", "with spills"], rows)


def disagreements(point: Point) -> str:
    """The counters that are far off, from the compiler's side to DRAM."""
    timing, real = point.ours["timing"], point.real
    memory = timing["memory"]
    counters = {
        "resident blocks": (point.ours["occupancy"]["blocks_per_sm"], int(real["blocks_per_sm"])),
        "instructions": (timing["wave_instructions"], int(real["warp_instructions"])),
        "local stores": (memory["spill"]["stores"] + memory["local_array"]["stores"], int(real["local_stores"])),
        "L2 sectors": (memory["l2_read_sectors"] + memory["l2_write_sectors"], int(real["l2_sectors_from_l1"])),
        "DRAM bytes": (memory["dram_read_bytes"] + memory["dram_write_bytes"],
                       int(real["dram_read_bytes"]) + int(real["dram_write_bytes"])),
    }
    return ", ".join(f"{name} {ours / theirs:.2f}x" if theirs else f"{name} where there are none"
                     for name, (ours, theirs) in counters.items() if abs(ours - theirs) > 0.15 * theirs) or "none"


def worst_table(cases: Cases, count: int = 10) -> str:
    rows = []
    for name in sorted(cases, key=lambda case: -mean_error(cases[case]))[:count]:
        worst = max(cases[name], key=lambda point: abs(point.error))
        rows.append([f"`{name}`", f"{mean_error(cases[name]):.0%}", f"{worst.error:+.0%} at {worst.real['budget']}",
                     disagreements(worst)])
    return table(["case", "mean error", "worst budget", "counters over 15% off there, ours / real"], rows)
