#!/usr/bin/env python3
"""Runs a folder's launch files on the local NVIDIA GPU, and records what they compute or how long they take.

  record_launches.py outputs FOLDER OUTPUT_FOLDER   small/*.yaml, into expected.json and values.npz
  record_launches.py timings FOLDER CSV             timed/*.yaml, by Nsight Compute from flushed caches

Needs ptxas, NumPy and PyYAML. It reads PTX launches with plain values, computed buffers, tensor maps and clusters.
"""
import csv
import ctypes
import importlib
import json
import multiprocessing
import re
import statistics
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

# By name, since the machines that check this file's types have neither.
numpy: Any = importlib.import_module("numpy")
yaml: Any = importlib.import_module("yaml")

Entry = dict[str, Any]
REPEATS = 5
# Named as in cuda.h.
MAX_DYNAMIC_SHARED_SIZE_BYTES = 8
NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14
LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4
TENSOR_MAP_TYPES = {"u8": 0, "i8": 0, "u16": 1, "i16": 1, "u32": 2, "i32": 3, "u64": 4, "i64": 5, "f16": 6, "f32": 7,
                    "f64": 8, "bf16": 9}
TIMES = {"cycles": "gpc__cycles_elapsed.max", "time_ns": "gpu__time_duration.sum"}
COUNTERS = {
    "sm_active_cycles": "sm__cycles_active.avg",
    "achieved_warps_per_sm": "sm__warps_active.avg.per_cycle_active",
    "warp_instructions": "smsp__inst_executed.sum",
    "l2_sectors_from_l1": "lts__t_sectors_srcunit_tex.sum",
    "dram_read_bytes": "dram__bytes_read.sum",
    "dram_write_bytes": "dram__bytes_write.sum",
    "shared_carveout_bytes": "launch__shared_mem_config_size",
}
LIMITS = {name: f"launch__occupancy_limit_{name}" for name in ("blocks", "registers", "shared_mem", "warps")}


class LaunchAttribute(ctypes.Structure):
    _fields_ = [("id", ctypes.c_uint64), ("value", ctypes.c_uint32 * 16)]


class LaunchConfig(ctypes.Structure):
    _fields_ = [("grid", ctypes.c_uint32 * 3), ("block", ctypes.c_uint32 * 3), ("shared_bytes", ctypes.c_uint32),
                ("stream", ctypes.c_void_p), ("attributes", ctypes.POINTER(LaunchAttribute)),
                ("attribute_count", ctypes.c_uint32)]


class Driver:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        context = ctypes.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise RuntimeError(f"{name} gave CUDA error {status}")

    def upload(self, array: Any) -> ctypes.c_uint64:
        address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(array.nbytes))
        self.call("cuMemcpyHtoD_v2", address, pointer(array), ctypes.c_size_t(array.nbytes))
        return address

    def download(self, address: ctypes.c_uint64, like: Any) -> Any:
        array = numpy.empty_like(like)
        self.call("cuMemcpyDtoH_v2", pointer(array), address, ctypes.c_size_t(array.nbytes))
        return array


def pointer(array: Any) -> Any:
    return array.ctypes.data_as(ctypes.c_void_p)


def convert(values: Any, kind: str) -> Any:
    if kind == "bf16":
        bits = values.astype("f4").view("u4")
        return ((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype("u2")
    return (values.astype("f4") if kind == "f16" else values).astype(f"{kind[0]}{int(kind[1:]) // 8}")


def contents(entry: Entry) -> Any:
    """As docs/reference/launch-files.md defines them."""
    kind, count = entry["type"], entry.get("count", 1)
    if entry.get("init") == "iota":
        values = entry.get("start", 0) + numpy.arange(count) * entry.get("step", 1)
        return convert(values % entry["modulo"] if "modulo" in entry else values, kind)
    if entry.get("init") != "random":
        return convert(numpy.broadcast_to(numpy.array(entry.get("value", 0)), count), kind)
    z = numpy.arange(count, dtype="u8") + numpy.uint64(((entry.get("seed", 0) << 32) + 0x9E3779B97F4A7C15) % 2**64)
    z = (z ^ z >> 30) * numpy.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> 27) * numpy.uint64(0x94D049BB133111EB)
    z ^= z >> 31
    low = entry.get("min", 0)
    if "f" in kind:
        return convert(low + (z >> 11) * 2.0**-53 * (entry.get("max", 1) - low), kind)
    span = entry.get("max", 2**(int(kind[1:]) - (kind[0] == "i")) - 1) - low + 1
    return convert((z if span == 2**64 else z % numpy.uint64(span)) + numpy.uint64(low % 2**64), kind)


def tensor_map(driver: Driver, entry: Entry, address: ctypes.c_uint64, element_bytes: int) -> Any:
    def innermost_first(values: list[int], kind: str) -> Any:
        return pointer(numpy.array([*reversed(values), 0], kind))

    keys = entry["tensor_map"]
    shape = keys["shape"]
    strides = keys.get("strides", [int(numpy.prod(shape[axis:])) for axis in range(1, len(shape))])
    room = numpy.zeros(256, "u1")
    encoded = room[-room.ctypes.data % 128:][:128]
    head = (pointer(encoded), TENSOR_MAP_TYPES[entry["type"]], len(shape), address, innermost_first(shape, "u8"),
            innermost_first([stride * element_bytes for stride in strides], "u8"))
    tail = (innermost_first(keys.get("element_strides", [1] * len(shape)), "u4"), keys.get("interleave", 0) // 16,
            (0, 32, 64, 128).index(keys.get("swizzle", 0)), 0, int(keys.get("fill") == "nan"))
    if "im2col" in keys:
        corners = (innermost_first(keys["im2col"][corner], "i4") for corner in ("lower", "upper"))
        driver.call("cuTensorMapEncodeIm2col", *head, *corners, *reversed(keys["box"]), *tail)
    else:
        driver.call("cuTensorMapEncodeTiled", *head, innermost_first(keys["box"], "u4"), *tail)
    return encoded


def assemble(path: Path) -> tuple[bytes, str]:
    """The cubin of a launch file's kernel, and ptxas's report."""
    launch = yaml.safe_load(path.read_text())
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder) / "kernel.cubin"
        done = subprocess.run(["ptxas", "-v", "-arch=sm_90a", "--entry", launch["kernel"], "-o", cubin,
                               path.parent / launch["program"]], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return cubin.read_bytes(), done.stderr


def run(driver: Driver, path: Path, cubin: bytes, repeats: int = 1) -> dict[str, Any]:
    """Returns the buffers that the kernel changed, but for `scratch`, which may hold addresses."""
    def three(sizes: list[int]) -> tuple[int, ...]:
        return (*sizes, 1, 1)[:3]

    launch = yaml.safe_load(path.read_text())
    module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
    driver.call("cuModuleLoadData", ctypes.byref(module), cubin)
    driver.call("cuModuleGetFunction", ctypes.byref(kernel), module, launch["kernel"].encode())
    config = LaunchConfig(three(launch["grid"]), three(launch["block"]), launch.get("shared_bytes", 0))
    driver.call("cuFuncSetAttribute", kernel, MAX_DYNAMIC_SHARED_SIZE_BYTES, config.shared_bytes)
    if "cluster" in launch:
        driver.call("cuFuncSetAttribute", kernel, NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1)
        config.attributes = ctypes.pointer(LaunchAttribute(LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                                           three(launch["cluster"])))
        config.attribute_count = 1
    values, buffers = [], {}
    for entry in launch["args"]:
        value = contents(entry)
        if "count" in entry:
            address = driver.upload(value)
            buffers[entry["name"]] = address, value
            value = (tensor_map(driver, entry, address, value.itemsize) if "tensor_map" in entry
                     else numpy.array([address.value], "u8"))
        values.append(value)
    parameters = numpy.array([value.ctypes.data for value in values], "u8")
    for _ in range(repeats):
        driver.call("cuLaunchKernelEx", ctypes.byref(config), kernel, pointer(parameters), None)
    driver.call("cuCtxSynchronize")
    after = {name: driver.download(*buffer) for name, buffer in buffers.items() if name != "scratch"}
    return {name: array for name, array in after.items() if array.tobytes() != buffers[name][1].tobytes()}


def stable_outputs(path: Path) -> dict[str, Any]:
    """Empty, with a message, if the launch fails or its runs disagree."""
    try:
        cubin, driver = assemble(path)[0], Driver()
        runs = [run(driver, path, cubin) for _ in range(REPEATS)]
        if len({b"".join(array.tobytes() for array in outputs.values()) for outputs in runs}) > 1:
            raise RuntimeError("the outputs change from run to run")
        return runs[0]
    except RuntimeError as error:
        print(f"{path}: {error}", file=sys.stderr)
        return {}


def record_outputs(folder: Path, output: Path) -> bool:
    paths = sorted(folder.glob("small/*.yaml"))
    # A fault spoils its process's context, so each launch has a process of its own.
    with multiprocessing.Pool(4, maxtasksperchild=1) as pool:
        results = dict(zip(paths, pool.map(stable_outputs, paths, chunksize=1)))
    lines = [f'"small/{path.name}": ' + json.dumps({name: {"count": array.size, "crc32": zlib.crc32(array.tobytes())}
                                                    for name, array in outputs.items()})
             for path, outputs in results.items() if outputs]
    (output / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    # The values themselves, for finding out why a buffer differs.
    numpy.savez_compressed(output / "values.npz", **{f"{path.stem}.{name}": array for path, outputs in results.items()
                                                     for name, array in outputs.items()})
    return all(results.values())


def profile(paths: list[Path], metrics: dict[str, str], repeats: int) -> list[dict[str, list[float]]]:
    """Every run's value of each metric, for each launch."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "ncu.csv"
        subprocess.run(["ncu", "--clock-control", "none", "--cache-control", "all", "--csv", "--page", "raw",
                        "--print-units", "base", "--log-file", log, "--metrics", ",".join(metrics.values()),
                        sys.executable, __file__, "--launch", str(repeats), *paths], check=True)
        rows = list(csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')))[1:]
    return [{name: [float(row[metric].replace(",", "")) for row in rows[first:first + repeats]]
             for name, metric in metrics.items()} for first in range(0, len(rows), repeats)]


def timing_row(path: Path, times: dict[str, list[float]], counters: dict[str, list[float]]) -> dict[str, Any]:
    report, cycles = assemble(path)[1], times["cycles"]
    phrases = {"regs": "registers", "stack_bytes": "bytes stack frame", "spill_store_bytes": "bytes spill stores",
               "spill_load_bytes": "bytes spill loads"}
    return {"case": path.stem, "budget": "auto",
            **{name: re.findall(rf"(\d+) {phrase}", report)[0] for name, phrase in phrases.items()},
            "blocks_per_sm": round(min(counters[name][0] for name in LIMITS)),
            **{name: round(statistics.median(times[name])) for name in TIMES},
            "spread_pct": round(100 * (max(cycles) - min(cycles)) / statistics.median(cycles), 1),
            **{name: round(counters[name][0], 2 if name.endswith("per_sm") else None) for name in COUNTERS}}


def record_timings(folder: Path, output: Path) -> None:
    paths = sorted(folder.glob("timed/*.yaml"))
    rows = [timing_row(*measured) for measured
            in zip(paths, profile(paths, TIMES, REPEATS), profile(paths, COUNTERS | LIMITS, 1), strict=True)]
    with output.open("w") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    match sys.argv[1:]:
        case ["outputs", folder, output]:
            sys.exit(0 if record_outputs(Path(folder), Path(output)) else 1)
        case ["timings", folder, output]:
            record_timings(Path(folder), Path(output))
        case ["--launch", repeats, *paths]:
            driver = Driver()
            for path in map(Path, paths):
                run(driver, path, assemble(path)[0], int(repeats))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
