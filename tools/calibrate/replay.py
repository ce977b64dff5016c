#!/usr/bin/env python3
"""Simulates the probes of a results file with the vendor's compiler, and sets their cycles beside the measured ones."""
import argparse
import fnmatch
import json
import statistics
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
FORMAT = 1
Probe = dict[str, Any]


def is_amd(device: dict[str, Any]) -> bool:
    return str(device.get("target")).startswith("gfx")


def read_results(path: Path) -> tuple[dict[str, Any], dict[str, Probe]]:
    """The device, and its probes by name."""
    try:
        results = json.loads(path.read_text())
    except (OSError, ValueError) as error:
        sys.exit(f"{path}: {error}")
    if not isinstance(results, dict) or results.get("format") != FORMAT:
        sys.exit(f"{path}: expected format {FORMAT}, as measure.py writes it")
    program = "probes.hip" if is_amd(results["device"]) else "probes.ptx"
    return results["device"], {probe["name"]: probe | {"program": program} for probe in results["probes"]}


def simulate(gpusim: Path, arch: str, probe: Probe, settings: Sequence[str] = (),
             compiler: str = "real") -> dict[str, Any]:
    """The `timing` of gpusim's report."""
    command = [str(gpusim), "run", "--arch", arch, str(HERE / probe["program"]), "--kernel", probe["kernel"],
               "--grid", str(probe["grid"]), "--block", str(probe["block"]),
               "--shared-bytes", str(probe["shared_bytes"]),
               "--compiler", compiler, "--jobs", "1", "--format", "json",
               *(f"--arg={argument}" for argument in probe["args"]), *(f"--set={setting}" for setting in settings)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{probe['name']}: {done.stderr.strip()}")
    timing: dict[str, Any] = json.loads(done.stdout)["timing"]
    return timing


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, help="what measure.py or measure_amd.py wrote")
    parser.add_argument("--gpusim", type=Path, default=HERE.parents[1] / "build" / "gpusim")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser)
    parser.add_argument("--arch", required=True)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--only", default="*", help="comma-separated patterns of probe names")
    args = parser.parse_args()
    probes = [probe for name, probe in read_results(args.results)[1].items()
              if any(fnmatch.fnmatch(name, pattern) for pattern in args.only.split(","))]
    if not probes:
        sys.exit(f"no probe matches {args.only}")
    errors: list[float] = []
    print(f"{'probe':26}{'measured':>10}{'error':>8}  DRAM MB read and written, ours/real")
    with ThreadPoolExecutor(2) as pool:
        for probe, timing in zip(probes, pool.map(lambda one: simulate(args.gpusim, args.arch, one, args.set), probes)):
            errors.append(timing["cycles"] / probe["cycles"] - 1)
            traffic = [f"{timing['memory'][key] / 1e6:.0f}/{probe[key] / 1e6:.0f}"
                       for key in ("dram_read_bytes", "dram_write_bytes") if probe.get(key, 0) > 1e6]
            print(f"{probe['name']:26}{probe['cycles']:10}{errors[-1]:+8.1%}  {' '.join(traffic)}".rstrip())
    sizes = [abs(error) for error in errors]
    print(f"mean error {statistics.mean(sizes):.1%}, median {statistics.median(sizes):.1%}")


if __name__ == "__main__":
    main()
