"""Architectures, and occupancy on them."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _native
from ._call import call
from ._keywords import as_text, words_for
from ._record import Record
from .errors import ArgumentError
from .options import OccupancyOptions, PathLike, Size
from .results import OccupancyResult, OccupancyTable

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _assignments(overrides: Mapping[str, object], section: str = "") -> list[str]:
    """Sections may be nested, or joined by dots."""
    assignments = []
    for key, value in overrides.items():
        if isinstance(value, Mapping):
            assignments += _assignments(value, f"{section}{key}.")
        else:
            is_yaml = isinstance(value, (bool, list, tuple))
            assignments.append(f"{section}{key}={json.dumps(value) if is_yaml else as_text(value, section + key)}")
    return assignments


class Gpu(Record):
    """An architecture: a built-in one (see `gpus()`) or a file, with any of its fields overridden.

    >>> Gpu("h100", {"l2.latency": 300, "sms": 66})

    Wherever a Gpu is taken, its name or path does too.
    """

    name: str
    aliases: list[str]
    description: str
    vendor: Literal["nvidia", "amd"]
    machine_code: str
    """What compilers call it, such as `sm_90` or `gfx942`."""
    sms: int
    wave_size: int
    registers_per_lane: int
    clock_mhz: float
    dram_gb_per_s: float
    validation: str
    """How far its figures have been checked."""

    def __init__(self, name: str | os.PathLike[str] | Gpu, overrides: Mapping[str, object] | None = None) -> None:
        if isinstance(name, Gpu):
            words = name._words
        elif isinstance(name, (str, os.PathLike)) and name:
            words = [f"--arch={os.path.abspath(name) if os.path.isfile(name) else os.fspath(name)}"]
        else:
            raise ArgumentError(f"a GPU is a gpusim.Gpu, an architecture file or one of {', '.join(gpus())}, "
                                f"not {name!r}")
        if not isinstance(overrides, Mapping | None):
            raise ArgumentError('overrides are a dictionary, such as {"l2.latency": 300}')
        # A later override of a key replaces an earlier one.
        settings = [*words[1:], *(f"--set={text}" for text in _assignments(overrides or {}))]
        self._words: list[str] = [words[0], *{word.split("=")[1]: word for word in settings}.values()]
        invocation = _native.Invocation("archs")
        invocation.words = self._words
        described = _native.describe_gpu(invocation)
        self._yaml = described.pop("yaml")
        super().__init__(json.loads(described.pop("json"))["archs"][0] | described)

    def to_yaml(self) -> str:
        """Every field, as an architecture file that stands alone."""
        return self._yaml

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Gpu) and self._yaml == other._yaml

    def __hash__(self) -> int:
        return hash(self._yaml)

    def __repr__(self) -> str:
        name, *overrides = (word.partition("=")[2] for word in self._words)
        changed = dict(text.split("=", 1) for text in overrides)
        return f"Gpu({name!r}, {changed})" if changed else f"Gpu({name!r})"


GpuLike = Gpu | str | os.PathLike[str]


def as_gpu(gpu: GpuLike, overrides: Any = None) -> Gpu:
    return gpu if isinstance(gpu, Gpu) and not overrides else Gpu(gpu, overrides)


def gpus() -> list[str]:
    """The names of the built-in architectures."""
    return _native.gpu_names()


@overload
def occupancy(gpu: GpuLike, *, block: Size, **options: Unpack[OccupancyOptions]) -> OccupancyResult: ...


@overload
def occupancy(gpu: GpuLike, report: PathLike | Sequence[PathLike], *, block: Size,
              **options: Unpack[OccupancyOptions]) -> OccupancyTable: ...


def occupancy(gpu: GpuLike, report: PathLike | Sequence[PathLike] = (), *, block: Size,
              **options: Any) -> OccupancyResult | OccupancyTable:
    """The blocks and waves that stay resident, what limits them, and what would gain a step.

    Give the counts, as in `occupancy("h100", block=256, vgprs=96)`, or a compiler's `report`: the path of a `ptxas -v`
    log, clang's remarks, a cubin or AMDGCN assembly.
    """
    files = [os.fspath(file) for file in ([report] if isinstance(report, (str, os.PathLike)) else report)]
    options = {"kernel" if keyword == "name" else keyword: value for keyword, value in options.items()}
    invocation = _native.Invocation("occupancy")
    invocation.words = [*as_gpu(gpu, options.pop("set", None))._words,
                        *words_for("occupancy", {"block": block, **options}), "--", *files]
    listener = call(invocation)
    return listener.result(OccupancyTable) if files else listener.result(OccupancyResult)
