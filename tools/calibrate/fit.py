#!/usr/bin/env python3
"""Prints an architecture file for the GPU of a results file. Needs the vendor's compiler, and no GPU.

Each key is set so that gpusim takes as long over its probes as the GPU did; all else comes from the base file.
"""
import argparse
import bisect
import functools
import json
import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from parameters import AMD_CU, AMD_MEMORY, HOST, MEMORY, SM, WRITE_BATCHES, Parameter
from replay import add_common_arguments, is_amd, read_results, simulate

CHANNEL_BITS = 64
LARGEST_MISS = 0.1
FLAT = 0.001
Values = dict[str, float]


def reported(device: dict[str, Any], memory_only: bool) -> Values:
    """What the driver says of the GPU."""
    if is_amd(device):
        return {} if memory_only else {"sms": device["sms"], "clock_mhz": device["clock_mhz"]}
    channels = device["memory_bus_bits"] // CHANNEL_BITS
    memory = {"l2.bytes": device["l2_bytes"], "l2.slices": channels, "dram.channels": channels,
              "dram.bus_bits": device["memory_bus_bits"],
              "dram.gb_per_s": round(2 * device["memory_mhz"] * device["memory_bus_bits"] / 8000)}
    if "memory_bytes" in device:
        memory["dram.bytes"] = device["memory_bytes"]
    if memory_only:
        return memory
    return {"sms": device["sms"], "clock_mhz": device["clock_mhz"], "sm.blocks": device["blocks_per_sm"],
            "sm.waves_per_simd": device["threads_per_sm"] // 128, "shared.bytes": device["shared_per_sm"],
            "shared.max_per_block": device["shared_per_block"], **memory}


def solve(parameter: Parameter, error_at: Callable[[float], float]) -> float:
    """The step of the parameter's range at which the error, which moves one way along it, is least."""
    def value(index: int) -> float:
        return round(parameter.low + index * parameter.step, 6)

    error = functools.cache(lambda index: error_at(value(index)))
    last = round((parameter.high - parameter.low) / parameter.step)
    if (error(0) < 0) == (error(last) < 0) and abs(error(last)) < abs(error(0)):
        # Beyond some step another limit binds, and the probes say nothing more.
        return value(bisect.bisect_left(range(last), True, key=lambda index: abs(error(index) - error(last)) < FLAT))
    low, high = 0, last
    rises = error(high) > error(low)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if (error(middle) < 0) == rises else (low, middle)
    return value(min(low, high, key=lambda index: abs(error(index))))


def as_yaml(values: Values, notes: dict[str, str]) -> list[str]:
    lines = []
    section = ""
    for key in sorted(values, key=lambda key: key.partition(".")[0] if "." in key else ""):
        head, _, rest = key.partition(".")
        if rest and head != section:
            section = head
            lines.append(f"{head}:")
        setting = f"{'  ' + rest if rest else head}: {values[key]:.12g}"
        lines.append(f"{setting:40}# {notes[key]}")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser)
    parser.add_argument("--base", required=True, help="the architecture to extend: the nearest in design")
    parser.add_argument("--memory-only", action="store_true", help="fit only L2, DRAM and the launch overhead")
    parser.add_argument("--alias", action="append", default=[], help="another name for it, such as sm_90")
    args = parser.parse_args()
    device, probes = read_results(args.results)
    if is_amd(device):
        has_l3 = device["target"] not in ("gfx908", "gfx90a")
        parameters = (AMD_CU[:1] if args.memory_only else AMD_CU) + [
            parameter for parameter in AMD_MEMORY if has_l3 or not parameter.key.startswith("l3.")]
    else:
        parameters = HOST + MEMORY if args.memory_only else SM + MEMORY + WRITE_BATCHES
    values = reported(device, args.memory_only)
    if not args.memory_only:
        values |= {parameter.key: parameter.start for parameter in parameters if parameter.start is not None}

    base = Path(args.base).resolve() if Path(args.base).is_file() else args.base

    def changes(parameter: Parameter, value: float) -> Values:
        if parameter.scales is None or parameter.scales not in values:
            return {parameter.key: value}
        return {parameter.key: value, parameter.scales: round(values[parameter.scales] * value / values[parameter.key])}

    def mean_error(parameter: Parameter, names: list[str], value: float) -> float:
        # A file, since --set refuses a key that means nothing to the compiler of the run.
        with TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
            trial = Path(folder) / "trial.yaml"
            trial.write_text(json.dumps({"extends": str(base), **values, **changes(parameter, value)}))
            timings = pool.map(lambda name: simulate(args.gpusim, str(trial), probes[name], (), parameter.compiler),
                               names)
            return float(statistics.mean(timing["cycles"] / probes[name]["cycles"] - 1
                                         for name, timing in zip(names, timings)))

    notes = dict.fromkeys(values, device.get("source", "the driver"))
    for parameter in parameters:
        names = [name for name in parameter.probes if name in probes]
        if not names:
            continue
        error_at = functools.cache(functools.partial(mean_error, parameter, names))
        value = solve(parameter, error_at)
        if abs(error_at(value)) > LARGEST_MISS and parameter.start is None:
            print(f"{parameter.key} stays as in the base: something else binds its probes", file=sys.stderr)
            continue
        values |= changes(parameter, value)
        notes[parameter.key] = ", ".join(names)
        print(f"{parameter.key} = {value:g}, {error_at(value):+.1%} from {notes[parameter.key]}", file=sys.stderr)

    aliases = [f"aliases: [{', '.join(args.alias)}]"] if args.alias else []
    print("# Written by tools/calibrate/fit.py. Times are core cycles, sizes bytes; each figure names its probes.",
          f"extends: {args.base}", f"description: {device['name']}", *aliases, "validation: measured", "",
          *as_yaml(values, notes), sep="\n")


if __name__ == "__main__":
    main()
