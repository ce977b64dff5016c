#!/usr/bin/env python3
"""Holds gpusim against real GPUs, and writes the tables and the plot of docs/design/validation.md."""
import argparse
import re
import sys
from pathlib import Path

import measured
import published
from plot import scatter_plot
from simulator import ROOT, Simulator

RUNS = {"h100, ptxas": ("h100", "real"), "h100, built-in": ("h100", "built-in"), "h200, ptxas": ("h200", "real")}


def write_whole(path: Path, text: str) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)


def fill_in(page: str, tables: dict[str, str]) -> str:
    """Replaces what stands between <!-- NAME --> and <!-- end -->."""
    return re.sub(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", lambda found: found[1] + tables[found[2]] + found[3], page,
                  flags=re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpusim", type=Path, default=ROOT / "build" / "gpusim")
    simulator = Simulator(parser.parse_args().gpusim)
    if not simulator.program.is_file():
        sys.exit(f"{simulator.program} is not built; --gpusim names another")
    results = {title: measured.run_corpus(simulator, arch, compiler) for title, (arch, compiler) in RUNS.items()}
    tables = {"summary": measured.summary_table(results), "worst": measured.worst_table(results["h100, ptxas"]),
              "latency": published.latency_table(simulator), "bandwidth": published.bandwidth_table(simulator),
              "laplacian": published.laplacian_table(simulator)}
    page = ROOT / "docs" / "design" / "validation.md"
    write_whole(page, fill_in(page.read_text(encoding="utf-8"), tables))
    write_whole(page.with_suffix(".svg"), scatter_plot(results))
    print("\n".join(tables.values()))


if __name__ == "__main__":
    main()
