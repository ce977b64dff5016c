#!/usr/bin/env python3
"""Holds gpusim against real GPUs, and writes the tables and the plot of docs/design/validation.md.

It also writes the likely ranges that sweeps give their gains, so build again afterwards.
"""
import argparse
import re
import sys
from pathlib import Path

import advice
import measured
import published
from plot import scatter_plot
from simulator import ROOT, Simulator

KERNELS = {"blind": measured.BLIND, "corpus": measured.CORPUS}
COMPILERS = {"real": "ptxas", "built-in": "built-in"}
RUNS = [(kernels, arch, compiler) for kernels in KERNELS
        for arch, compiler in (("h100", "real"), ("h200", "real"), ("h100", "built-in"))]


def write_whole(path: Path, text: str) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


def fill_in(page: str, tables: dict[str, str]) -> str:
    """Replaces what stands between <!-- NAME --> and <!-- end -->."""
    return re.sub(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", lambda found: found[1] + tables[found[2]] + found[3], page,
                  flags=re.DOTALL)


def hopper_table(simulator: Simulator) -> str:
    return measured.error_table({
        f"{name}, h100, {title}": measured.run_kernels(simulator, measured.CORPUS.parent / name, "h100", compiler)
        for name in ("hopper_forms", "hopper") for compiler, title in COMPILERS.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpusim", type=Path, default=ROOT / "build" / "gpusim")
    simulator = Simulator(parser.parse_args().gpusim)
    if not simulator.program.is_file():
        sys.exit(f"{simulator.program} is not built; --gpusim names another")
    runs = {run: measured.run_kernels(simulator, KERNELS[run[0]], *run[1:]) for run in RUNS}
    titles = {run: f"{run[0]}, {run[1]}, {COMPILERS[run[2]]}" for run in RUNS}
    ranges = {compiler: advice.gain_ranges([runs[kernels, "h100", compiler] for kernels in KERNELS])
              for compiler in COMPILERS}
    tables = {"errors": measured.error_table({titles[run]: runs[run] for run in RUNS}),
              "advice": advice.advice_table([advice.advice_row(titles[run], runs[run], ranges[run[2]])
                                             for run in RUNS]),
              "hopper": hopper_table(simulator),
              "worst": measured.worst_table(runs["corpus", "h100", "real"]),
              "latency": published.latency_table(simulator), "bandwidth": published.bandwidth_table(simulator),
              "laplacian": published.laplacian_table(simulator)}
    page = ROOT / "docs" / "design" / "validation.md"
    write_whole(page, fill_in(page.read_text(encoding="utf-8"), tables))
    write_whole(page.with_suffix(".svg"), scatter_plot({titles[run]: runs[run] for run in RUNS if "corpus" in run}))
    write_whole(ROOT / "sim" / "analyse" / "gain_ranges.def", advice.ranges_source(ranges))
    print("\n".join(tables.values()))


if __name__ == "__main__":
    main()
