"""A Triton function as a `gpusim.Kernel`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, NoReturn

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


class _Prepared(NamedTuple):
    call: Call
    gpu: Gpu
    config: Config | None
    was_tuned: bool

    def compiled(self) -> Compiled:
        refuse_what_triton_sets(self.call.options)
        return compile_for(target_of(self.gpu), self.call.function, self.call.values_with(self.config, self.was_tuned))


class TritonKernel:
    """What `gpusim.Kernel` makes of a `@triton.jit` function.

    Every call takes `args`, and further arguments and Triton's options as keywords, as `gpusim.triton.rank` does.
    `config` is a `triton.Config` or a dictionary. Without one, a kernel with `triton.autotune` gets its best.
    """

    def __init__(self, function: Any, *more: Any, **options: Any) -> None:
        if more or options:
            raise ArgumentError("a Triton kernel takes no name or options here; give its arguments to each call")
        self.function = function
        self.name = Call(function, None, None, {}).name

    def __repr__(self) -> str:
        return f"<Kernel {self.name} of Triton>"

    def _prepare(self, gpu: GpuLike, grid: Any, args: Arguments | None, config: Setting, keywords: Mapping[str, Any],
                 writes: bool = False) -> _Prepared:
        call = Call(self.function, grid, args, keywords, writes)
        gpu = as_gpu(gpu, call.options.pop("set", None))
        own = call.own_configs() if config is None else [as_config(config)]
        if len(own) <= 1:
            return _Prepared(call, gpu, own[0] if own else None, False)
        best = rank_call(Call(self.function, grid, args, keywords), gpu, own, {"verify": "none"}).config
        return _Prepared(call, gpu, best, True)

    def compile(self, gpu: GpuLike, *, args: Arguments | None = None, grid: Any = None, config: Setting = None,
                **keywords: Any) -> Build:
        """The registers, spills and occupancy of Triton's code. The arguments decide how it is specialised."""
        call, gpu, *_ = prepared = self._prepare(gpu, grid, args, config, keywords)
        compiled = prepared.compiled()
        build: Build = machine_code_of(compiled).compile(gpu, **resources_of(compiled), **call.options)
        return build

    def run(self, gpu: GpuLike, *, grid: Any, args: Arguments | None = None, config: Setting = None,
            in_place: bool = True, **keywords: Any) -> Result:
        """Runs Triton's code and times it. Arrays hold afterwards what the launch wrote, unless `in_place` is False."""
        call, gpu, *_ = prepared = self._prepare(gpu, grid, args, config, keywords, writes=in_place)
        if in_place and call.has_gpu_tensors:
            raise ArgumentError("gpusim cannot write to a tensor on a GPU; give it as .cpu(), or give in_place=False")
        launch = launch_of(prepared.compiled(), grid)
        return launch.kernel.run(gpu, in_place=in_place, names=launch.names, **launch.options | call.options)

    def sweep(self, gpu: GpuLike, *, grid: Any, args: Arguments | None = None, config: Setting = None,
              **keywords: Any) -> Sweep:
        """Finds the best `maxnreg` of one configuration, among `max_regs` if given; on AMD, the best `waves_per_eu`."""
        call, gpu, config, _ = prepared = self._prepare(gpu, grid, args, config, keywords)
        if target_of(gpu).backend == "hip":
            base = config or as_config({})
            return rank_call(call, gpu, [triton.Config(**vars(base) | {"kwargs": base.kwargs | {"waves_per_eu": waves}})
                                         for waves in _WAVES_PER_EU], call.options)
        budgets = call.options.pop("max_regs", None)
        compiled = prepared.compiled()
        return Kernel(compiled.kernel.asm["ptx"], compiled.kernel.name).sweep(
            gpu, max_regs=budgets, **launch_of(compiled, grid).options | call.options)

    def rank(self, gpu: GpuLike, *, grid: Any, args: Arguments | None = None,
             configs: Iterable[Config | Mapping[str, Any]] | None = None, **keywords: Any) -> Ranking:
        """The same as `gpusim.triton.rank`."""
        return rank(self.function, gpu, grid=grid, args=args, configs=configs, **keywords)

    def search(self, *args: Any, **keywords: Any) -> NoReturn:
        raise ArgumentError("a Triton kernel's variants are triton.Configs; give a list of them to rank(configs=...)")
