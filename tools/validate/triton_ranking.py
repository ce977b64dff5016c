#!/usr/bin/env python3
"""Ranks the Triton configurations of tests/data/triton, and sets the order against the times measured on an H100.

Needs the Python package, Triton and pandas, and no GPU. The measured code is that of Triton 3.6 with ptxas 12.9.
"""
import argparse
import fnmatch
import os
import runpy
import tempfile
from pathlib import Path
from typing import Any

import pandas

import gpusim
import gpusim.triton

DATA = Path(__file__).resolve().parents[2] / "tests/data/triton"


def tensor(*shape: int) -> gpusim.Buffer:
    return gpusim.Buffer(shape, "float16", min=-1, max=1)


def cpu_seconds() -> float:
    """With ptxas's and nvdisasm's."""
    return sum(os.times()[:4])


def compare(problem: Any, measured: pandas.DataFrame, mode: str) -> tuple[pandas.DataFrame, float]:
    """The configurations that ran on the GPU, in our order; and the CPU time of ranking with empty caches."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = os.environ["GPUSIM_CACHE"] = cache
        start = cpu_seconds()
        ranking = gpusim.triton.rank(problem.kernel, "h100", grid=problem.grid, args=problem.args,
                                     configs=problem.configs, mode=mode, quiet=True)
        seconds = cpu_seconds() - start
    ours = pandas.DataFrame({"config": str(gpusim.triton.ranking.variant_of(row).config), "predicted_us": row.time_us,
                             "verdict": row.verdict, "our_registers": row.allocation.vgprs}
                            for row in ranking.rows if row.rank is not None)
    both = ours.merge(measured.dropna(subset="time_us"), on="config", how="left")
    if len(both) != measured.time_us.count() or (both.our_registers != both.registers).any():
        print("The code or the failures are not those that were measured; is this another Triton or ptxas?")
    return both, seconds


def summary(name: str, both: pandas.DataFrame, seconds: float) -> str:
    real, ours = both["time_us"], both["predicted_us"]
    return (f"| {name} | {len(both)} | {real.rank().corr(ours.rank()):.2f} | +{real[0] / real.min() - 1:.1%} | "
            f"{int(real.argmin()) + 1} | +{real[:3].min() / real.min() - 1:.1%} | "
            f"{(ours / real - 1).abs().mean():.0%} | {seconds:.0f} s |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="?", default="*", help="a pattern of their names")
    parser.add_argument("--data", type=Path, default=DATA, help="a folder with kernels.py and h100.csv")
    parser.add_argument("--mode", default="sampled", choices=["sampled", "auto", "full"])
    parser.add_argument("--rows", action="store_true", help="also list every configuration")
    options = parser.parse_args()
    measured = pandas.read_csv(options.data / "h100.csv")
    print("| problem | configurations | rank correlation | first pick | place of the best | best of three | error | "
          "CPU time |\n" + "| --- " * 8 + "|")
    for name, make in runpy.run_path(str(options.data / "kernels.py"))["PROBLEMS"].items():
        if fnmatch.fnmatch(name, options.problems):
            both, seconds = compare(make(tensor), measured[measured.problem == name], options.mode)
            print(summary(name, both, seconds), flush=True)
            if options.rows:
                print(both[["config", "predicted_us", "time_us", "verdict"]].to_string(), flush=True)


if __name__ == "__main__":
    main()
