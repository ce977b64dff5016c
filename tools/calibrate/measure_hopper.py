#!/usr/bin/env python3
"""Runs the probes of probes_hopper.cu on the local Hopper GPU, and writes its figures: measure_hopper.py RESULTS.json

Needs nvcc, CuPy and Nsight Compute (ncu). A second argument names the probes' program, if it is already built.
"""
import csv
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import CYCLES, FORMAT, REPEATS, describe_device

SELF_TIMED = ("wgmma", "copies", "barriers", "clusters")
MOST_SECONDS = 60


def build(program: Path) -> Path:
    subprocess.run(["nvcc", "-std=c++20", "--extended-lambda", "-gencode=arch=compute_90a,code=sm_90a", "-o", program,
                    Path(__file__).with_name("probes_hopper.cu")], check=True)
    return program


def probes_of(*command: str | Path) -> list[dict[str, Any]]:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=MOST_SECONDS)
    return [json.loads(line) for line in done.stdout.splitlines()]


def launch_costs(program: Path, log: Path) -> list[dict[str, Any]]:
    probes = probes_of("ncu", "--clock-control", "none", "--cache-control", "all", "--csv", "--page", "raw",
                       "--print-units", "base", "--log-file", log, "--metrics", CYCLES["cycles"], program, "launches")
    rows = list(csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')))[1:]
    cycles = [float(row[CYCLES["cycles"]].replace(",", "")) for row in rows]
    return [probe | {"cycles": round(statistics.median(cycles[first:first + REPEATS]))}
            for probe, first in zip(probes, range(0, len(cycles), REPEATS), strict=True)]


def main() -> None:
    if len(sys.argv) not in (2, 3) or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(sys.argv[2]).resolve() if len(sys.argv) == 3 else build(Path(folder) / "probes_hopper")
        probes = [probe for group in SELF_TIMED for probe in probes_of(program, group)]
        probes += launch_costs(program, Path(folder) / "ncu.csv")
    lines = ",\n".join(map(json.dumps, probes))
    Path(sys.argv[1]).write_text(f'{{"format": {FORMAT},\n"device": {json.dumps(describe_device())},\n'
                                 f'"figures": [\n{lines}\n]}}\n')


if __name__ == "__main__":
    main()
