"""The hook for `triton.autotune`, which leaves only a few configurations to time on a real GPU."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any

import triton
from triton.runtime.autotuner import Autotuner

from ..errors import ArgumentError, Error, InputError, Note
from ..gpu import Gpu, GpuLike, as_gpu, gpus
from ._calls import Call, Config
from .ranking import Ranking, rank_call, variant_of

EarlyPrune = Callable[..., Sequence[Config]]


def _asking_autotuner() -> Any:
    """Triton does not tell the hook whose configurations these are, and the kernel is made after the hook."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if isinstance(frame.f_locals.get("self"), Autotuner):
            return frame.f_locals["self"]
        frame = frame.f_back
    raise ArgumentError("this hook is for triton.autotune to call; gpusim.triton.rank ranks configurations directly")


def _gpu_in_use() -> Gpu:
    """By its name, or else the first with its machine code."""
    try:
        driver = triton.runtime.driver.active
    except RuntimeError:
        raise ArgumentError("Triton finds no GPU here, so give gpusim.triton.prune the name of one") from None
    target = driver.get_current_target()
    code = f"sm_{target.arch}" if target.backend == "cuda" else target.arch
    device = driver.get_device_interface().get_device_name(driver.get_current_device())
    alike = [gpu for gpu in map(Gpu, gpus()) if gpu.machine_code == code]
    if not alike:
        raise InputError(f"gpusim has no model of {device}; give gpusim.triton.prune an architecture file")
    return next((gpu for gpu in alike if gpu.name in device.lower().replace(" ", "")), alike[0])


class Pruner:
    """An `early_config_prune` function."""

    def __init__(self, top_k: int, gpu: Gpu | None, first: EarlyPrune | None, options: Mapping[str, Any]) -> None:
        self._top_k, self._gpu, self._options = top_k, gpu, options
        self.first = first
        self.ranking: Ranking | None = None
        """The last that it made."""

    def __call__(self, configs: Sequence[Config], named_args: Mapping[str, Any], /, **keywords: Any) -> list[Config]:
        left = list(configs if self.first is None else self.first(configs, named_args, **keywords))
        if len(left) <= self._top_k:
            return left
        grid = keywords.pop("grid", None)
        keywords.pop("warmup", None)
        kernel = _asking_autotuner()
        try:
            gpu = self._gpu or _gpu_in_use()
            self.ranking = rank_call(Call(kernel, grid, {**named_args, **keywords}, {}), gpu, left, self._options)
        except Error as error:
            warnings.warn(f"gpusim could not rank the configurations, so all {len(left)} are timed: {error}", Note, 2)
            return left
        rows = self.ranking.rows
        best = [row for row in rows if row.rank is not None and row.same_as is None][:self._top_k]
        # One that fits the GPU and that gpusim cannot run may be the best of all.
        unknown = [row for row in rows if row.verdict == "failed" and variant_of(row).fits(gpu)]
        if unknown:
            warnings.warn(f"gpusim could not run {len(unknown)} of the configurations, so they are timed too: "
                          f"{unknown[0].error}", Note, 2)
        return [variant_of(row).config for row in best + unknown]


def prune(top_k: int = 3, gpu: GpuLike | None = None, *, early_config_prune: EarlyPrune | None = None,
          **options: Any) -> dict[str, Pruner]:
    """The `prune_configs_by` of `triton.autotune`: it then times only those that gpusim ranks first.

    Configurations that gpusim cannot run are timed too, with a warning. So are all, if it cannot rank them.

    Args:
        top_k: How many to time. Those with the same machine code count once.
        gpu: By default, the model of the one that Triton is using.
        early_config_prune: Your own hook, which is called first.
        **options: Those of `gpusim.rank`. Outputs are not compared unless `verify` asks for it.
    """
    if isinstance(top_k, bool) or not isinstance(top_k, int) or top_k < 1:
        raise ArgumentError(f"top_k is how many configurations to time, at least 1, not {top_k!r}")
    options = {"verify": "none", "quiet": True} | options
    return {"early_config_prune": Pruner(top_k, None if gpu is None else as_gpu(gpu), early_config_prune, options)}
