"""Ranking the configurations of a Triton kernel."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .. import search
from .._call import Progress
from .._packing import Arguments
from ..arguments import Pointer, TensorMap
from ..errors import ArgumentError, InputError
from ..gpu import Gpu, GpuLike, as_gpu, occupancy
from ._calls import Call, Config, as_config
from ._compiler import compile_for, target_of
from ._launch import SCRATCH_NAMES, Launch, launch_of

# The part of the progress that stands for Triton's compiler.
_COMPILING_SHARE = 0.3
_FROM_METADATA = {"block": "num_warps", "blocks": "num_warps", "cluster": "num_ctas", "shared_bytes": "the compiler",
                  "max_regs": "maxnreg or waves_per_eu", "min_waves": "waves_per_eu", "defines": "constexpr arguments"}


def refuse_what_triton_sets(options: Mapping[str, Any]) -> None:
    for keyword in options.keys() & _FROM_METADATA.keys():
        raise ArgumentError(f"a Triton kernel takes no {keyword}=; that comes from {_FROM_METADATA[keyword]}")


def _as_source(config: Config, compiled_with: Any) -> str:
    """The class's defaults need not be what the call or the backend gave, so warps and stages are always there."""
    fields = {"num_warps": compiled_with.num_warps, "num_stages": compiled_with.num_stages} | config.all_kwargs()
    fields = {name: value for name, value in fields.items() if name not in config.kwargs}
    if fields.get("num_ctas") == 1:
        del fields["num_ctas"]
    words = [repr(config.kwargs), *(f"{name}={value!r}" for name, value in fields.items())]
    if config.pre_hook is not None:
        name = getattr(config.pre_hook, "__name__", "")
        words.append(f"pre_hook={name if name.isidentifier() else '...'}")
    return f"triton.Config({', '.join(words)})"


class ConfigVariant(search.Variant):
    """A configuration, with its own machine code and launch."""

    def __init__(self, config: Config, parameters: Mapping[str, Any], made: Launch | InputError,
                 shared: Iterable[str]) -> None:
        """The `shared` options are the caller's, which go before the launch's."""
        self.config = config
        """The `triton.Config` that was given."""
        if isinstance(made, InputError):
            super().__init__(None, parameters, error=made.cause)
            return
        options = {keyword: value for keyword, value in made.options.items() if keyword not in shared}
        paste = {"Triton": _as_source(config, made.compiled.options)}
        super().__init__(made.kernel, parameters, paste=paste, names=made.names, **options)

    def fits(self, gpu: Gpu) -> bool:
        """Whether Triton compiled it, and the GPU has the threads and the shared memory for a block of it."""
        if self.error is not None:
            return False
        try:
            counts = {keyword: self.options[keyword] for keyword in ("block", "shared_bytes")}
            return bool(occupancy(gpu, vgprs=1, **counts).blocks_per_sm > 0)
        except InputError:
            return False


class Ranking(search.Search):
    """A search over `triton.Config`s. Each row's `variant.config` is its own."""

    @property
    def configs(self) -> list[Config]:
        """From the fastest, without those that are wrong or failed."""
        return [variant_of(row).config for row in self.rows if row.rank is not None]

    @property
    def config(self) -> Config:
        """The winner."""
        return variant_of(self.best).config


def variant_of(row: search.Row) -> ConfigVariant:
    assert isinstance(row.variant, ConfigVariant)
    return row.variant


def _launches(call: Call, gpu: Gpu, configs: list[Config], jobs: int | None,
              progress: Progress | None) -> list[Launch | InputError]:
    target = target_of(gpu)
    pool = ThreadPoolExecutor(jobs or len(os.sched_getaffinity(0)))
    launches: list[Launch | InputError] = []
    try:
        # Users' hooks, heuristics and grids are called on this thread.
        values = [call.values_with(config, is_tuning=True) for config in configs]
        for future in [pool.submit(compile_for, target, call.function, one) for one in values]:
            try:
                launches.append(launch_of(future.result(), call.grid))
            except InputError as error:
                launches.append(error)
            if progress is not None:
                progress(_COMPILING_SHARE * len(launches) / len(configs))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    errors = [one for one in launches if isinstance(one, InputError)]
    if len(errors) == len(launches):
        raise errors[0]
    return launches


def _outputs_without_scratch(launches: list[Launch]) -> list[str] | None:
    """Descriptors that a kernel makes lie in its scratch memory, and differ between configurations."""
    buffers = [{name for name, value in zip(one.names, one.options["args"]) if isinstance(value, (Pointer, TensorMap))}
               for one in launches]
    has_scratch = any(value is not None for one in launches for value in one.options["args"][-len(SCRATCH_NAMES):])
    return sorted(set.intersection(*buffers)) if has_scratch else None


def rank_call(call: Call, gpu: Gpu, configs: Iterable[Config | Mapping[str, Any]] | None,
              given: Mapping[str, Any]) -> Ranking:
    # On an H100 the quick estimate orders tiles at least as well as the default mode does, and sooner.
    options = {"mode": "sampled", **given}
    refuse_what_triton_sets(options)
    chosen = call.own_configs() if configs is None else list(map(as_config, configs))
    if not chosen:
        raise ArgumentError(f"there is no configuration of {call.name} to rank; give configs=, or a kernel with "
                            "@triton.autotune")
    progress = options.pop("progress", None)
    if progress is not None:
        options["progress"] = lambda done: progress(_COMPILING_SHARE + (1 - _COMPILING_SHARE) * done)
    launches = _launches(call, gpu, chosen, options.get("jobs"), progress)
    if isinstance(answer := options.get("answer"), (list, tuple)):
        # Constants take no place among the machine code's arguments, and hidden ones do.
        options["answer"] = {name: item for name, item in zip(call.function.arg_names, answer) if item is not None}
    if answer is None:
        options.setdefault("outputs", _outputs_without_scratch([one for one in launches if isinstance(one, Launch)]))
    names = dict.fromkeys(name for config in chosen for name in config.all_kwargs())
    variants = [ConfigVariant(config, names | config.all_kwargs(), made, options)
                for config, made in zip(chosen, launches)]
    found = search.rank(gpu, variants, **options)
    ranking = Ranking(found._data, found._text, found._chart)
    ranking._variants = found._variants
    return ranking


def rank(kernel: Any, gpu: GpuLike, *, grid: Any, args: Arguments | None = None,
         configs: Iterable[Config | Mapping[str, Any]] | None = None, **keywords: Any) -> Ranking:
    """Compiles each configuration as Triton would for that GPU, times it, and orders them.

    Args:
        kernel: A `@triton.jit` function, with or without `triton.autotune` and `triton.heuristics` around it.
        grid: As in `kernel[grid]`: one to three sizes, or a function of the arguments.
        args: What the launch would be given, by position or by name. A tensor may be PyTorch's, a NumPy array or a
            `gpusim.Buffer`. None is changed.
        configs: By default, those of its `triton.autotune`.
        **keywords: Further arguments of the kernel and options of Triton, such as `CAUSAL=True`; and the keywords of
            `gpusim.rank`, such as `verify`, `outputs` and `jobs`. `mode` is "sampled" unless given.

    Raises:
        InputError: No configuration compiles and launches.
        KernelFault: None is left, and one faulted.
    """
    call = Call(kernel, grid, args, keywords)
    return rank_call(call, as_gpu(gpu, call.options.pop("set", None)), configs, call.options)
