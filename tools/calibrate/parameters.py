"""Which probes decide which key of an architecture file. A key comes after those that its probes also depend on."""
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Parameter:
    key: str
    probes: tuple[str, ...]
    low: float
    high: float
    step: float = 1
    start: float | None = None  # until it is fitted, for a key that a base file may lack
    compiler: str = "real"  # built-in, for a figure that ptxas's code carries itself
    scales: str | None = None  # a fitted key that changes in proportion


def parameter(key: str, probes: str, low: float, high: float, step: float = 1, start: float | None = None) -> Parameter:
    return Parameter(key, tuple(probes.split()), low, high, step, start)


def pipe(cost_class: str, probe: str, longest: int = 64) -> list[Parameter]:
    return [parameter(f"instructions.{cost_class}.interval", f"{probe}_rate", 1, 64),
            parameter(f"instructions.{cost_class}.latency", f"{probe}_latency", 2, longest)]


def of_built_in(one: Parameter) -> Parameter:
    return replace(one, compiler="built-in")


def fixed_pipe(cost_class: str, probe: str, longest: int = 64) -> list[Parameter]:
    """ptxas writes its latency into stall counts."""
    interval, latency = pipe(cost_class, probe, longest)
    return [interval, of_built_in(latency)]


SM = [
    parameter("dispatch.launch_overhead", "empty", 0, 20_000, 10),
    parameter("dispatch.sm_block_interval", "launch_32", 1, 500),
    *fixed_pipe("f32", "ffma"),
    *fixed_pipe("f64", "dfma", 128),
    *fixed_pipe("int_mul", "imad"),
    *fixed_pipe("logic", "shift"),
    *pipe("transcendental", "mufu"),
    *fixed_pipe("matrix", "mma"),
    *pipe("shuffle", "shuffle"),
    *pipe("shared", "shared"),
    *pipe("barrier", "barrier"),
    *pipe("texture", "texture", 400),
    parameter("instructions.constant.interval", "constant_rate_4", 1, 16),
    parameter("instructions.constant.latency", "constant_latency", 2, 128),
    parameter("constant_cache.miss_latency", "constant_miss", 0, 400),
    parameter("instructions.global.interval", "l1_stride_1 frames_96k_alone", 1, 8),
    parameter("instructions.global.latency", "chase_l1", 10, 100),
    parameter("l1.lines_per_cycle", "l1_stride_33", 0.5, 8, 0.5),
    parameter("shared.atomic_interval", "shared_atomic_four_way", 1, 16),
    of_built_in(parameter("issue.two_operand_stall", "two_operands", 0, 1, 0.01)),
    of_built_in(parameter("issue.three_operand_stall", "three_operands", 0, 2, 0.01)),
    parameter("issue.wide_mul_stall", "wide_alone wide_beside_fadd wide_beside_shift wide_beside_one_shift "
              "wide_beside_one_fadd wide_beside_imad", 0, 8, 0.1),
    parameter("instruction_cache.fill_bytes_per_cycle", "code_8_passes", 1, 16, 0.1),
    parameter("dispatch.block_latency", "turn_idle_32", 1, 1000),
    parameter("dispatch.sm_wave_interval", "turn_idle_1024", 0, 20, 0.1),
    parameter("l1.store_bytes_per_cycle", "one_sm_store_wide", 8, 128, 8),
    parameter("l1.fill_bytes_per_cycle", "one_sm_l2_wide", 16, 128, 16),
    parameter("l1.reads_in_flight", "one_sm_dram_sectors", 64, 1024, 64),
    parameter("l1.writes_in_flight", "one_sm_store_lines", 32, 256, 32),
]

# The overhead of a launch also depends on the host. Where the SM is known already, more probes show it.
HOST = [parameter("dispatch.launch_overhead", "empty launch_32 launch_256", 0, 20_000, 10)]

MEMORY = [
    parameter("l2.latency", "chase_l2", 100, 400, start=250),
    parameter("dram.refresh_cycles", "read_256m", 0, 2000, 10, start=500),
    parameter("dram.latency", "chase_dram", 400, 1200, start=550),
    parameter("l2.read_bytes_per_cycle", "read_4m l2_load_sectors", 500, 10_000, 10, start=4000),
    parameter("l2.request_interval", "l2_load_lines", 0, 4, 0.02),
    parameter("l2.write_bytes_per_cycle", "write_4m", 250, 8000, 10, start=2000),
    parameter("l2.local_write_bytes_per_cycle", "local_update_8 local_update_32", 250, 8000, 10),
    parameter("l2.atomic_interval", "atomic_one_line", 0.2, 16, 0.02),
    parameter("dram.activate_interval", "dram_stride_1056", 0, 16, 0.1),
    parameter("dram.turnaround", "copy_32_warps copy_64_warps", 0, 800, 5),
]

# The controller's design, which cards with one chip share.
WRITE_BATCHES = [
    # A larger batch leaves room for a longer turnaround.
    replace(parameter("dram.write_batch_bytes", "copy_4_warps copy_8_warps copy_16_warps mix_1_1_16_warps "
                      "mix_2_1_16_warps mix_1_2_16_warps barrier_copies_16_warps barrier_copies_32_warps",
                      2048, 32_768, 2048, start=8192), scales="dram.turnaround"),
    parameter("dram.turnaround", "copy_32_warps copy_64_warps", 0, 800, 5),
]

# The probes of probes.hip. The launch overhead comes first, since every other probe pays it.
AMD_CU = [
    parameter("dispatch.launch_overhead", "empty", 0, 50_000, 10),
    parameter("dispatch.wave_interval", "launch_1024", 0, 4, 0.004),
    parameter("dispatch.block_interval", "launch_one_wave", 0, 16, 0.02),
    parameter("instructions.branch.latency", "branch_latency", 4, 64),
    *pipe("f32", "f32"),
    *pipe("f64", "f64", 128),
    *pipe("int_mul", "int_mul"),
    *pipe("transcendental", "transcendental"),
    parameter("instructions.matrix.interval", "matrix_rate", 4, 64),
    parameter("instructions.shuffle.latency", "shuffle_latency", 8, 200),
    parameter("instructions.shuffle.interval", "shuffle_rate", 1, 16),
    parameter("instructions.shared.latency", "shared_chase_latency", 8, 200),
    parameter("shared.store_address_passes", "shared_store_rate", 0, 16),
    parameter("instructions.barrier.latency", "barrier_latency", 4, 128),
    parameter("instructions.scalar_load.latency", "scalar_hit", 8, 128),
    parameter("instructions.global.latency", "chase_l1", 20, 180),
]

# A chase's first lap comes from DRAM, so that latency is found first.
AMD_MEMORY = [
    parameter("dram.latency", "chase_dram", 500, 1500),
    parameter("l2.latency", "chase_l2", 180, 360),
    parameter("l3.latency", "chase_l3", 360, 600),
    parameter("dram.request_overhead", "dram_read", 0, 8, 0.05),
    parameter("dram.turnaround", "dram_copy", 0, 200, 2),
    parameter("l2.read_bytes_per_cycle", "l2_read", 500, 20_000, 20),
    parameter("l2.write_bytes_per_cycle", "l2_write", 250, 20_000, 20),
    parameter("l3.bytes_per_cycle", "l3_read", 250, 10_000, 20),
    parameter("l2.atomic_interval", "atomic_one_line", 0.5, 32, 0.5),
]
