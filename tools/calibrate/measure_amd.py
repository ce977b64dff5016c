#!/usr/bin/env python3
"""Runs the HIP probes on the local AMD GPU, and writes what it measured. Needs hipcc, and a GPU at its top clock."""
import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from amd_launches import AmdLaunch, amd_launches
from replay import FORMAT, HERE


def output_of(command: list[str], text: str = "") -> list[str]:
    try:
        return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{Path(command[0]).name}: {error}")


def describe_device(runner: str) -> dict[str, Any]:
    target, cus, clock, lanes, name = output_of([runner])[0].split(maxsplit=4)
    return {"name": name, "target": target.partition(":")[0], "sms": int(cus), "clock_mhz": int(clock),
            "lanes": int(lanes)}


def milliseconds(runner: str, launches: list[AmdLaunch]) -> list[float]:
    lines = [f"{one.kernel} {one.grid} {one.block} {one.size // 4} {one.link} {one.turns} {one.step}\n"
             for one in launches]
    return [float(line) for line in output_of([runner], "".join(lines))[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the JSON file to write")
    parser.add_argument("--hipcc", default="hipcc")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runner = f"{folder}/run_probes"
        output_of([args.hipcc, "-O3", str(HERE / "run_probes.hip"), "-o", runner])
        device = describe_device(runner)
        launches = amd_launches(device["sms"], device["lanes"])
        probes = [{"name": one.name, "kernel": one.kernel, "grid": one.grid, "block": one.block, "args": one.args(),
                   "shared_bytes": 0, "cycles": round(1000 * time * device["clock_mhz"])}
                  for one, time in zip(launches, milliseconds(runner, launches), strict=True)]
    args.results.write_text(json.dumps({"format": FORMAT, "device": device, "probes": probes}, indent=1) + "\n")


if __name__ == "__main__":
    main()
