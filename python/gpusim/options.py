"""The keywords of each call, for editors and type checkers. They are the command line's options, with `_` for `-`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypedDict

PathLike = str | os.PathLike[str]
Size = int | Sequence[int]
"""Of a grid, a block or a cluster: x, or (x, y), or (x, y, z)."""
Names = str | Sequence[str]
Budgets = int | str | Iterable[int | str | None] | None
"""A list or a range, in which None is the build with no cap; or the command line's text, such as "steps"."""


class _CommonOptions(TypedDict, total=False):
    set: Mapping[str, object] | None
    """Overrides of the GPU's fields, as `Gpu` takes them."""
    format: Literal["text", "json", "csv"] | None
    """What `str()` of the result gives."""
    quiet: bool
    verbose: bool


class OccupancyOptions(_CommonOptions, total=False):
    cluster: Size | None
    vgprs: int | None
    regs: int | None
    """Another name for `vgprs`."""
    agprs: int | None
    sgprs: int | None
    shared_bytes: int | None
    kernel: str | None


class SourceOptions(TypedDict, total=False):
    """`Kernel` takes these. A call adds to its `defines`, `flags` and `include`, and overrides the rest."""

    defines: Mapping[str, object] | None
    flags: Names | None
    include: PathLike | Sequence[PathLike] | None
    program: PathLike | Sequence[PathLike] | None
    compile_commands: PathLike | None
    link: Literal["separate", "lto", "whole"] | None


class _BuildOptions(_CommonOptions, SourceOptions, total=False):
    kernel: str | None
    grid: Size | None
    block: Size | None
    cluster: Size | None
    shared_bytes: int | None
    arg: Names | None
    """Arguments in the command line's syntax, such as "x:f32[1024],init=random"."""
    compiler: Literal["auto", "real", "built-in"] | None
    role_regs: Sequence[int] | None
    max_agprs: int | None
    min_waves: int | None
    min_blocks: int | None
    strategy: Literal["vendor", "best", "linear-scan"] | None
    disable: Names | None
    enable: Names | None
    schedule: Literal["occupancy", "ilp", "source"] | None
    unroll: int | None
    accumulators: Literal["auto", "vgpr", "agpr"] | None
    check: bool
    require: Names | None
    """Limits such as "waves>=4" or "no-spills"; one that is broken raises LimitError."""


class _OneBuildOptions(_BuildOptions, total=False):
    max_regs: int | Literal["auto"] | None
    max_sgprs: int | None
    explain: Names | None
    dump_ir: Names | None
    dot: Mapping[str, PathLike] | None


class _SimulationOptions(TypedDict, total=False):
    mode: Literal["auto", "full", "sampled", "functional"] | None
    sample_sms: int | None
    l2_start: Literal["empty", "dirty"] | None
    prefer_cache: Literal["none", "shared"] | None
    jobs: int | None
    max_instructions: int | None
    max_cycles: int | None
    real_regs: int | Sequence[int] | None
    compiler_report: PathLike | Sequence[PathLike] | None
    html: PathLike | None
    trace: PathLike | None
    timeline: bool


class CompileOptions(_OneBuildOptions, total=False):
    output: PathLike | None
    lto: bool


class RunOptions(_OneBuildOptions, _SimulationOptions, total=False):
    dump: Mapping[str, PathLike] | None
    stalls: PathLike | None


class SweepOptions(_BuildOptions, _SimulationOptions, total=False):
    max_regs: Budgets
    max_sgprs: Budgets
    time_all: bool
    """Times every budget to the end, even one that has clearly lost."""
    svg: PathLike | None
    blocks: str | Iterable[Size] | None
    """Such as [64, 128, (32, 8)]. With this or any below, the sweep is a search."""
    problem_size: int | str | Sequence[int | str] | None
    grid_div_x: int | str | Sequence[int | str] | None
    grid_div_y: int | str | Sequence[int | str] | None
    grid_div_z: int | str | Sequence[int | str] | None
    restrict: Names | None
    prune: float | Literal["none"] | None
    verify: Literal["auto", "all", "none"] | None
    outputs: Names | None
    rtol: float | None
    atol: float | None
