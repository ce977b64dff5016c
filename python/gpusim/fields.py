"""The parts of results, named as in the command line's JSON."""

from __future__ import annotations

from ._record import Record


class Compiler(Record):
    """Whose code was built."""

    name: str
    """`ptxas`, `clang` or `built-in`."""
    version: str
    flags: list[str]
    why: str
    """Why it is the built-in allocator, if nobody asked for that."""


class Allocation(Record):
    """What a thread or a block takes, as that compiler reports it."""

    vgprs: int
    """Vector registers per thread, which NVIDIA calls registers."""
    agprs: int
    sgprs: int
    predicates: int
    scratch_bytes: int
    array_bytes: int
    spill_store_bytes: int
    spill_load_bytes: int
    shared_bytes: int
    shared_spill_bytes: int
    code_bytes: int


class Limit(Record):
    """How one resource bounds occupancy."""

    blocks: int
    """The blocks that would fit if only this resource counted."""
    used: int | None
    charged: int | None
    """`used`, rounded up as the hardware allocates it."""
    keeps_up_to: int | None
    """The most that the kernel could use and keep its occupancy."""
    gains_at: int | None
    """The use at which another block would fit."""


class Limits(Record):
    """None for a resource that sets no bound."""

    vgprs: Limit | None
    sgprs: Limit | None
    shared: Limit | None
    wave_slots: Limit | None
    block_slots: Limit | None
    barriers: Limit | None
    block_size: Limit | None
    cluster_slots: Limit | None


class Clusters(Record):
    """The clusters of a launch that has them."""

    blocks: int
    resident: int
    idle_sms: int


class Occupancy(Record):
    """How much of a kernel stays resident on an SM."""

    block_threads: int
    blocks_per_sm: int
    waves_per_sm: int
    waves_per_simd: int
    compiler_waves_per_simd: int | None
    limiters: list[str]
    """The names of the `limits` that bind."""
    limits: Limits
    clusters: Clusters | None
    cannot_launch: str | None
    """Why not, and what would fit."""


class Stalls(Record):
    """The shares of the waves' cycles, which sum to 1."""

    issue: float
    not_selected: float
    dependency: float
    pipe_busy: float
    register_bank: float
    branch: float
    fetch: float
    barrier: float
    memory: float
    memory_queue: float
    spill: float
    shared: float
    constant: float
    texture: float
    drain: float
    wgmma: float
    mbarrier: float


class Traffic(Record):
    """The accesses to one kind of memory."""

    loads: int
    stores: int
    atomics: int
    bytes: int
    transactions: int
    ideal_transactions: int
    hit_rate: float


class Memory(Record):
    """The traffic of a launch."""

    global_: Traffic
    """`global` in the JSON."""
    local_array: Traffic
    spill: Traffic
    shared: Traffic
    constant: Traffic
    texture: Traffic
    spill_share: float
    l1_bytes: int
    l1_hit_rate: float
    l2_hit_rate: float
    l2_read_sectors: int
    l2_write_sectors: int
    dram_read_bytes: int
    dram_write_bytes: int


class RegisterAccesses(Record):
    """Each is of one register, for a whole wave."""

    reads: int
    writes: int
    reuse_hits: int
    """Operands that the reuse cache served, which are not among the `reads`."""


class RegisterFile(Record):
    """The accesses of a launch to each kind of register."""

    vgprs: RegisterAccesses
    agprs: RegisterAccesses
    sgprs: RegisterAccesses
    predicates: RegisterAccesses
    convergence: RegisterAccesses
    banks: dict[str, RegisterAccesses]
    """The parts of `vgprs`, under the banks' numbers: `banks["0"]`."""


class Timing(Record):
    """A launch as a whole. A functional run has only `mode`, `blocks` and `wave_instructions`."""

    mode: str
    """`full`, `sampled` or `functional`."""
    blocks: int
    timed_blocks: int
    stores_nothing: bool
    cycles: int
    time_us: float
    wave_instructions: int
    instructions_per_cycle: float
    gflops: float
    dram_gb_per_s: float
    l2_gb_per_s: float
    achieved_waves_per_sm: float
    active_lanes: float
    stalls: Stalls
    memory: Memory
    register_file: RegisterFile

    def _why_absent(self) -> str:
        return ', since mode="functional" times nothing'


class Role(Record):
    """The waves of a warp-specialised kernel that do one job."""

    name: str
    waves_per_block: float
    max_regs: int | None
    issued_share: float
    wave_cycles: Stalls


class RoleBudget(Record):
    """The fewest registers that a role can be built with."""

    role: str
    registers: int


class LiveValue(Record):
    """A value in a register at the peak."""

    name: str
    defined_at: str


class Peak(Record):
    """Where most registers are live."""

    at: str
    registers: int
    values: list[LiveValue]


class Spill(Record):
    """A value that leaves its register. Only a run has `executed` and `wave_cycles_lost`."""

    name: str
    function: str
    bank: str
    defined_at: str
    route: str
    loop_depth: int
    stores: int
    reloads: int
    executed: int | None
    wave_cycles_lost: int | None


class Instruction(Record):
    """A line of the listing."""

    offset: int | None
    text: str
    at: str
    live: int
    executed: int | None


class Explanation(Record):
    """What `explain=` asked for."""

    peak: Peak | None
    spills: list[Spill] | None
    vgprs_saved_by_uniformity: int | None
    listing: str | None
    instructions: list[Instruction] | None


class Paste(Record):
    """How to ask one tool for a build."""

    tool: str
    text: str


class Step(Record):
    """The most vector registers that allow so many waves on an SM."""

    registers: int
    waves: int


class Staircase(Record):
    """Waves per SM against vector registers. `wave`, `sm` and `vgprs` are the vendor's words, for a chart's labels."""

    wave: str
    sm: str
    vgprs: str
    steps: list[Step]
    wave_slots: int
    registers: int
    waves: int


class ReportedKernel(Record):
    """A kernel of a compiler's report, whose `allocation` has the registers, scratch and shared memory."""

    kernel: str
    target: str
    allocation: Allocation
    occupancy: Occupancy
    staircase: Staircase
