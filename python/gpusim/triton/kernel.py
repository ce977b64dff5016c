"""A Triton function as a `gpusim.Kernel`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import triton

from .._packing import Arguments
from ..errors import ArgumentError
from ..gpu import Gpu, GpuLike, as_gpu
from ..kernel import Kernel
from ..results import Build, Result, Sweep
from ._calls import Call, Config, as_config
from ._compiler import Compiled, compile_for, target_of
from ._launch import launch_of, machine_code_of, resources_of
from .ranking import Ranking, rank, rank_call, refuse_what_triton_sets

# No AMD GPU that Triton compiles for has use for more, and 0 leaves the choice to the compiler.
_WAVES_PER_EU = range(9)

Setting = Config | Mapping[str, Any] | None


class TritonKernel:
    """What `gpusim.Kernel` makes of a `@triton.jit` function.

    Every call takes `args`, and further arguments and Triton's options as keywords, as `gpusim.triton.rank` does.
    `config` is a `triton.Config` or a dictionary. Without one, a kernel with `triton.autotune` gets its best.
    """

    def __init__(self, function: Any) -> None:
        self.function = function
        self.name = Call(function, None, None, {}).name

    def __repr__(self) -> str:
        return f"<Kernel {self.name} of Triton>"

    def _prepare(self, gpu: GpuLike, grid: Any, args: Arguments | None, config: Setting,
                 keywords: Mapping[str, Any]) -> tuple[Call, Gpu, Config | None]:
        call = Call(self.function, grid, args, keywords)
        gpu = as_gpu(gpu, call.options.pop("set", None))
        if config is not None:
            return call, gpu, as_config(config)
        own = call.own_configs()
        if len(own) > 1:
            own = [rank_call(call, gpu, own, {"verify": "none"}).config]
        return call, gpu, own[0] if own else None

    @staticmethod
    def _compiled(call: Call, gpu: Gpu, config: Config | None) -> Compiled:
        refuse_what_triton_sets(call.options)
        return compile_for(target_of(gpu), call.function, call.values_with(config))

    def compile(self, gpu: GpuLike, *, args: Arguments | None = None, grid: Any = None, config: Setting = None,
                **keywords: Any) -> Build:
        """The registers, spills and occupancy of Triton's code. The arguments decide how it is specialised."""
        call, gpu, config = self._prepare(gpu, grid, args, config, keywords)
        compiled = self._compiled(call, gpu, config)
        build: Build = machine_code_of(compiled).compile(gpu, **resources_of(compiled), **call.options)
        return build

    def run(self, gpu: GpuLike, *, grid: Any, args: Arguments | None = None, config: Setting = None,
            in_place: bool = True, **keywords: Any) -> Result:
        """Runs Triton's code and times it. Arrays hold afterwards what the launch wrote, unless `in_place` is False."""
        call, gpu, config = self._prepare(gpu, grid, args, config, keywords)
        if in_place and call.has_gpu_tensors:
            raise ArgumentError("gpusim cannot write to a tensor on a GPU; give it as .cpu(), or give in_place=False")
        launch = launch_of(self._compiled(call, gpu, config), grid)
        return launch.kernel.run(gpu, in_place=in_place, **launch.options | call.options)

    def sweep(self, gpu: GpuLike, *, grid: Any, args: Arguments | None = None, config: Setting = None,
              **keywords: Any) -> Sweep:
        """Finds the best `maxnreg` of one configuration, among `max_regs` if given; on AMD, the best `waves_per_eu`."""
        call, gpu, config = self._prepare(gpu, grid, args, config, keywords)
        if target_of(gpu).backend == "hip":
            base = config or as_config({})
            return rank_call(call, gpu, [triton.Config(**vars(base) | {"kwargs": base.kwargs | {"waves_per_eu": waves}})
                                         for waves in _WAVES_PER_EU], call.options)
        budgets = call.options.pop("max_regs", None)
        compiled = self._compiled(call, gpu, config)
        return Kernel(compiled.kernel.asm["ptx"], compiled.kernel.name).sweep(
            gpu, max_regs=budgets, **launch_of(compiled, grid).options | call.options)

    def rank(self, gpu: GpuLike, *, grid: Any, args: Arguments | None = None,
             configs: Iterable[Config | Mapping[str, Any]] | None = None, **keywords: Any) -> Ranking:
        """The same as `gpusim.triton.rank`."""
        return rank(self.function, gpu, grid=grid, args=args, configs=configs, **keywords)

    search = rank
