"""What `compile`, `run`, `sweep` and `occupancy` return."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ._record import Record, Report, frame_of
from .fields import (Allocation, Compiler, Explanation, Occupancy, Paste, ReportedKernel, Role, RoleBudget, Staircase,
                     Timing)

if TYPE_CHECKING:
    import pandas


class _Built(Record):
    schema: int
    version: str
    arch: str
    validation: str
    """How far that GPU's figures have been checked."""
    kernel: str
    compiler: Compiler
    max_regs: int
    budget_origin: str
    notes: list[str]
    allocation: Allocation
    occupancy: Occupancy


class Build(Report, _Built):
    """A kernel compiled for one GPU."""

    least_budget: int | None
    least_role_budgets: list[RoleBudget] | None
    explanation: Explanation | None

    def __repr__(self) -> str:
        return f"<Build of {self.kernel} on {self.arch}: {self.allocation.vgprs} registers>"


class Result(Build):
    """A build and its run."""

    timing: Timing
    roles: list[Role] | None

    def __repr__(self) -> str:
        time = f", {self.timing.time_us:g} us" if "time_us" in self.timing else ""
        return f"<Result of {self.kernel} on {self.arch}: {self.allocation.vgprs} registers{time}>"


class Point(_Built):
    """One row of a sweep. If it failed it has an `error`, and no build or timing."""

    timing: Timing
    speedup: float
    """Over the sweep's baseline."""
    speedup_low: float | None
    speedup_high: float | None
    main_stall: str
    error: str | None
    max_sgprs: int | None
    role_regs: list[int] | None
    role_waves: list[int] | None
    same_code: list[int] | None
    """The other budgets that gave this very build."""
    define: dict[str, int | float | str] | None
    """The constants that the sweep varies."""
    verdict: str
    """`best`, `tie`, `failed` or empty."""
    role: str
    """`recommended`, `challenger` or empty."""
    stopped: bool | None
    """Whether it was timed only until it had lost. Then `timing` and `speedup` are estimates; see `time_all`."""
    speedup_at_most: float | None
    """What is known of one that was stopped."""

    def _why_absent(self) -> str:
        return f", since it failed: {self.error}" if self.error else ""


class Sweep(Report):
    """A kernel at several budgets. Where the JSON has the index of a point, this has the point."""

    schema: int
    points: list[Point]
    advice: str
    why: list[str]
    paste: list[Paste]
    """How to ask each tool for the recommended build."""
    trial: list[Paste] | None
    """The same for the challenger."""
    least_budget: int | None
    least_role_budgets: list[RoleBudget] | None

    def _point(self, index: int) -> Point:
        return Point(self._data["points"][index])

    @property
    def best(self) -> Point:
        """The fastest."""
        return self._point(self["best"])

    @property
    def baseline(self) -> Point:
        """Today's build, or else the one with the largest budget."""
        return self._point(self["baseline"])

    @property
    def recommended(self) -> Point:
        """The one that the advice is for, which is not the fastest if that gains too little to be sure of."""
        return self._point(self["recommended"])

    @property
    def challenger(self) -> Point | None:
        """One that is worth timing against it on a real GPU."""
        return self._point(self["challenger"]) if "challenger" in self else None

    @property
    def ties(self) -> list[Point]:
        """Those that the model cannot tell from the best."""
        return list(map(self._point, self["ties"]))

    def to_frame(self) -> pandas.DataFrame:
        """A pandas frame with a row for each point, and columns such as `timing.cycles`."""
        return frame_of(self._data["points"])

    def to_svg(self) -> str:
        """The chart."""
        return self._chart

    def save_svg(self, file: str | os.PathLike[str]) -> None:
        """Writes the chart, for a paper or a slide."""
        Path(file).write_text(self._chart, encoding="utf-8")

    def __repr__(self) -> str:
        return f"<Sweep of {self.best.kernel} on {self.best.arch}, {len(self.points)} points: {self.advice}>"


class OccupancyResult(Report, Occupancy):
    """Occupancy from counts. The fields of `occupancy` are its own too."""

    schema: int
    arch: str
    occupancy: Occupancy
    staircase: Staircase

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name.startswith("_") or name in self._data:
                return super().__getattr__(name)
            return getattr(self.occupancy, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *dir(self.occupancy)})

    def __repr__(self) -> str:
        return f"<Occupancy on {self.arch}: {self.blocks_per_sm} blocks and {self.waves_per_sm} waves per SM>"


class OccupancyTable(Report):
    """The occupancy of each kernel in a compiler's report."""

    schema: int
    arch: str
    kernels: list[ReportedKernel]

    def to_frame(self) -> pandas.DataFrame:
        """A pandas frame with a row for each kernel."""
        return frame_of(self._data["kernels"])
