"""The GPUs that we could not measure, against published figures. docs/design/validation.md names the sources."""
import statistics
from pathlib import Path

from simulator import Simulator, table

HERE = Path(__file__).resolve().parent
KIB = 1 << 10
MIB = 1 << 20
# The card that was measured for mi250x is the MI210, which has fewer CUs.
SETTINGS = {"mi250x": ["--set", "sms=104"]}

# Cycles on the plateaus, by footprint.
LATENCIES = {
    "mi100": {8 * KIB: 133, 64 * KIB: 266, MIB: 264, 32 * MIB: 544, 128 * MIB: 587},
    "mi250x": {8 * KIB: 125, 64 * KIB: 249, MIB: 254, 32 * MIB: 589, 128 * MIB: 657},
    "mi300x": {8 * KIB: 120, 64 * KIB: 214, MIB: 213, 32 * MIB: 458, 128 * MIB: 514},
    "v100": {8 * KIB: 28, 64 * KIB: 28, MIB: 212, 32 * MIB: 425, 128 * MIB: 432},
    "a100": {8 * KIB: 33, 64 * KIB: 33, MIB: 206, 32 * MIB: 413, 128 * MIB: 550},
}

# Threads in a block, and blocks on an SM; then GB/s of reading and of scaling for each.
RESIDENCIES = [(64, 1), (64, 2), (128, 2), (256, 2), (512, 2), (1024, 2)]
BANDWIDTHS = {
    "mi100": [(98, 142), (194, 280), (352, 495), (693, 837), (796, 807), (737, 784)],
    "mi250x": [(92, 133), (185, 257), (345, 463), (662, 844), (1159, 1230), (1370, 1362)],
    "mi300x": [(282, 459), (554, 855), (1049, 1534), (1959, 2729), (3098, 3427), (4199, 3997)],
    "v100": [(70, 130), (139, 246), (263, 426), (491, 675), (746, 784), (867, 809)],
    "a100": [(85, 159), (166, 303), (323, 579), (615, 1025), (1119, 1577), (1776, 1737)],
}

# By budget: waves per SIMD, scratch bytes per lane, and the speed-up over a baseline of 2.642 ms.
LAPLACIAN = {128: (4, 180, 0.42), 256: (2, 0, 1.34)}


def compared(pairs: list[tuple[float, int]]) -> list[str]:
    errors = [abs(ours / theirs - 1) for ours, theirs in pairs]
    cells = [f"{ours:.0f} / {theirs}" for ours, theirs in pairs]
    return [*cells, f"{statistics.mean(errors):.0%}", f"{max(errors):.0%}"]


def latency(simulator: Simulator, arch: str, footprint: int) -> float:
    """Over one more lap, after a first that warms the caches."""
    slots = footprint // 128
    lap = max(slots, 1024)
    once, twice = (simulator.run(arch, HERE / "latency.isa", f"-DSLOTS={slots}", f"-DSTEPS={laps * lap}")["timing"]
                   for laps in (1, 2))
    return float(twice["cycles"] - once["cycles"]) / lap


def latency_table(simulator: Simulator) -> str:
    rows = [[arch, *compared([(latency(simulator, arch, size), cycles) for size, cycles in curve.items()])]
            for arch, curve in LATENCIES.items()]
    footprints = ["8 KiB", "64 KiB", "1 MiB", "32 MiB", "128 MiB"]
    return table(["cycles, ours / published", *footprints, "mean error", "worst"], rows)


def bandwidth(simulator: Simulator, arch: str, block: int, blocks: int, scales: int) -> float:
    report = simulator.run(arch, HERE / "stream.isa", f"-DBLOCK={block}", f"-DSCALE={scales}",
                           "--set", f"sm.blocks={blocks}", *SETTINGS.get(arch, []))
    return float((8 << 28) * (1 + scales) / report["timing"]["time_us"] / 1000)


def bandwidth_table(simulator: Simulator) -> str:
    rows = [[f"{arch}, {name}", *compared([(bandwidth(simulator, arch, block, blocks, scales), figures[scales])
                                           for (block, blocks), figures in zip(RESIDENCIES, curve)])]
            for arch, curve in BANDWIDTHS.items() for scales, name in enumerate(("read", "scale"))]
    threads = [f"{block * blocks} threads" for block, blocks in RESIDENCIES]
    return table(["GB/s, ours / published", *threads, "mean error", "worst"], rows)


def laplacian_table(simulator: Simulator) -> str:
    rows = []
    for budget, (waves, scratch, speed_up) in LAPLACIAN.items():
        report = simulator.run("mi250x", HERE / "laplacian.isa", "--max-regs", budget)
        rows.append([f"{budget} VGPRs", f"{report['occupancy']['waves_per_simd']} / {waves}",
                     f"{report['allocation']['scratch_bytes']} / {scratch}",
                     f"{report['timing']['time_us'] / 1000:.2f} / {2.642 / speed_up:.2f}"])
    return table(["budget; ours / published", "waves per SIMD", "scratch, bytes a lane", "time, ms"], rows)
