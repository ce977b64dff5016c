#!/usr/bin/env python3
"""Runs the probes on the local NVIDIA GPU, and writes what it measured: measure.py RESULTS.json

Needs CuPy, NumPy and Nsight Compute (ncu), with leave to read the GPU's counters. Each launch starts from cold caches.
"""
import csv
import dataclasses
import importlib
import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from launches import Launch, all_launches

# By name, since the machines that check this file's types have neither.
cupy: Any = importlib.import_module("cupy")
numpy: Any = importlib.import_module("numpy")

FORMAT = 1
REPEATS = 5
TYPES = {"u32": "uint32", "f32": "float32", "f64": "float64"}
CYCLES = {"cycles": "gpc__cycles_elapsed.max"}
COUNTERS = {
    "warp_instructions": "smsp__inst_executed.sum",
    "shared_passes": "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
    "l1_sectors": "l1tex__t_sectors.sum",
    "l2_sectors": "lts__t_sectors_srcunit_tex.sum",
    "dram_read_bytes": "dram__bytes_read.sum",
    "dram_write_bytes": "dram__bytes_write.sum",
    "carve_out_bytes": "launch__shared_mem_config_size",
}


def describe_device() -> dict[str, Any]:
    properties = cupy.cuda.runtime.getDeviceProperties(0)
    attributes = cupy.cuda.Device(0).attributes
    return {
        "name": properties["name"].decode(),
        "target": f"sm_{properties['major']}{properties['minor']}",
        "sms": properties["multiProcessorCount"],
        "clock_mhz": attributes["ClockRate"] // 1000,
        "memory_mhz": attributes["MemoryClockRate"] // 1000,
        "memory_bus_bits": properties["memoryBusWidth"],
        "memory_bytes": properties["totalGlobalMem"],
        "l2_bytes": properties["l2CacheSize"],
        "threads_per_sm": properties["maxThreadsPerMultiProcessor"],
        "blocks_per_sm": properties["maxBlocksPerMultiProcessor"],
        "shared_per_sm": properties["sharedMemPerMultiprocessor"],
        "shared_per_block": properties["sharedMemPerBlockOptin"],
    }


def launches_for(device: dict[str, Any]) -> list[Launch]:
    return all_launches(device["sms"], device["shared_per_block"] - 4096)


def blank_texture(width: int, height: int) -> Any:
    runtime, texture = cupy.cuda.runtime, cupy.cuda.texture
    array = texture.CUDAarray(texture.ChannelFormatDescriptor(32, 0, 0, 0, runtime.cudaChannelFormatKindFloat),
                              width, height)
    array.copy_from(numpy.zeros((height, width), "float32"))
    sampler = texture.TextureDescriptor((runtime.cudaAddressModeClamp,) * 2, runtime.cudaFilterModePoint,
                                        runtime.cudaReadModeElementType)
    return texture.TextureObject(texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=array), sampler)


def make_argument(text: str) -> Any:
    head, *rest = text.split(",")
    kind, value = re.split(r"[=\[]", head.rstrip("]"))
    keys = dict(part.split("=") for part in rest)
    if "=" in head:
        return numpy.dtype(TYPES[kind]).type(value)
    if "texture.width" in keys:
        return blank_texture(int(keys["texture.width"]), int(keys["texture.height"]))
    if "init" in keys:
        return cupy.asarray(((numpy.arange(int(value)) + int(keys["start"])) % int(keys["modulo"])).astype(TYPES[kind]))
    return cupy.zeros(int(value), TYPES[kind])


def launch_all(repeats: int) -> None:
    module = cupy.RawModule(path=str(Path(__file__).with_name("probes.ptx")))
    for launch in launches_for(describe_device()):
        kernel = module.get_function(launch.kernel)
        kernel.max_dynamic_shared_size_bytes = launch.shared_bytes
        arguments = tuple(map(make_argument, launch.args))
        for _ in range(repeats):
            kernel((launch.grid,), (launch.block,), arguments, shared_mem=launch.shared_bytes)
        cupy.cuda.runtime.deviceSynchronize()
        del arguments
        cupy.get_default_memory_pool().free_all_blocks()


def profile(metrics: dict[str, str], repeats: int) -> list[dict[str, int]]:
    """The median of each metric, for each launch."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "ncu.csv"
        done = subprocess.run(["ncu", "--clock-control", "none", "--cache-control", "all", "--csv", "--page", "raw",
                               "--print-units", "base", "--log-file", log, "--metrics", ",".join(metrics.values()),
                               sys.executable, __file__, "--launch", str(repeats)], check=False)
        lines = log.read_text().splitlines() if log.exists() else []
    if done.returncode != 0:
        sys.exit("\n".join(["ncu failed:", *(line for line in lines if not line.startswith('"'))]))
    rows = list(csv.DictReader(line for line in lines if line.startswith('"')))[1:]
    return [{name: round(statistics.median(float(row[metric].replace(",", "")) for row in rows[first:first + repeats]))
             for name, metric in metrics.items()} for first in range(0, len(rows), repeats)]


def measure(results: Path) -> None:
    device = describe_device()
    probes = [json.dumps(dataclasses.asdict(launch) | cycles | counters) for launch, cycles, counters
              in zip(launches_for(device), profile(CYCLES, REPEATS), profile(COUNTERS, 1), strict=True)]
    lines = ",\n".join(probes)
    results.write_text(f'{{"format": {FORMAT},\n"device": {json.dumps(device)},\n"probes": [\n{lines}\n]}}\n')


if __name__ == "__main__":
    if len(sys.argv) == 3 and sys.argv[1] == "--launch":
        launch_all(int(sys.argv[2]))
    elif len(sys.argv) == 2 and not sys.argv[1].startswith("-"):
        measure(Path(sys.argv[1]))
    else:
        sys.exit(__doc__)
