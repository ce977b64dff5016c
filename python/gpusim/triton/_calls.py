"""A launch as a user writes it, taken through `triton.autotune` and `triton.heuristics` to the function's arguments."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import triton
from triton.runtime.autotuner import Autotuner, Heuristics

from .._keywords import find_option
from .._packing import Arguments
from ..errors import ArgumentError
from .tensors import Adapter, is_descriptor, map_leaves

Config = Any
"""A `triton.Config`."""

_CONFIG_FIELDS = ("num_warps", "num_stages", "num_ctas", "maxnreg")
_RANK_KEYWORDS = ("answer", "progress")


def as_config(given: Config | Mapping[str, Any]) -> Config:
    if isinstance(given, triton.Config):
        return given
    if not isinstance(given, Mapping):
        raise ArgumentError(f"a configuration is a triton.Config or a dictionary, not {given!r:.40}")
    # What is not given keeps the backend's default, and not the class's.
    fields = {name: given.get(name) for name in _CONFIG_FIELDS}
    return triton.Config({name: value for name, value in given.items() if name not in fields}, **fields)


def _is_for_gpusim(keyword: str) -> bool:
    return keyword in _RANK_KEYWORDS or any(find_option(command, keyword) for command in ("run", "sweep", "compile"))


def _layers_of(kernel: Any) -> list[Any]:
    """From the outermost decorator to the function."""
    layers = [kernel]
    while not isinstance(layers[-1], triton.JITFunction):
        if type(layers[-1]).__name__ == "InterpretedFunction":
            raise ArgumentError("TRITON_INTERPRET is set, so Triton compiles nothing; unset it")
        if not hasattr(layers[-1], "fn"):
            raise ArgumentError(f"{kernel!r:.60} is no Triton kernel; give the function that has @triton.jit")
        layers.append(layers[-1].fn)
    return layers


class Call:
    """A kernel with its grid and arguments, but for those that a configuration adds."""

    def __init__(self, kernel: Any, grid: Any, args: Arguments | None, keywords: Mapping[str, Any],
                 writes: bool = False) -> None:
        """Keywords are Triton's unless only gpusim knows them, or their parameter has its value in `args`."""
        self._layers = _layers_of(kernel)
        self.function = self._layers[-1]
        self.grid = grid
        names = self.function.arg_names
        if not isinstance(args, Mapping | Sequence | None) or isinstance(args, str):
            raise ArgumentError(f"args is a list, or a dictionary by name, not a {type(args).__name__}")
        if len(args or ()) > len(names) and not isinstance(args, Mapping):
            raise ArgumentError(f"{self.name} has {len(names)} parameters, but args has {len(args or ())} values")
        given = dict(args) if isinstance(args, Mapping) else dict(zip(names, args or ()))
        self.options: dict[str, Any] = {}
        """For gpusim."""
        for keyword, value in keywords.items():
            if _is_for_gpusim(keyword) and (keyword in given or keyword not in names):
                self.options[keyword] = value
            elif keyword in given:
                raise ArgumentError(f"{keyword} is given twice: in args, and as a keyword")
            else:
                given[keyword] = value
        self._adapter = Adapter(writes)
        self._values = {name: self._adapt(name, value) for name, value in given.items()}

    def _adapt(self, name: str, value: Any) -> Any:
        try:
            return self._adapter(value)
        except ArgumentError as error:
            raise ArgumentError(f"{name}: {error}") from None

    @property
    def name(self) -> str:
        return str(self.function.__name__)

    @property
    def has_gpu_tensors(self) -> bool:
        return any(tensor._is_on_a_gpu for tensor in self._adapter.tensors.values())

    def own_configs(self) -> list[Config]:
        """Those of its `triton.autotune` that are left by its `early_config_prune`."""
        values = dict(self._values)
        for layer in self._layers:
            _apply_heuristics(layer, values)
            if isinstance(layer, Autotuner):
                # gpusim's own hook would rank them once more.
                keep = getattr(layer.early_config_prune, "first", layer.early_config_prune)
                if keep is None or len(layer.configs) == 1:
                    return list(layer.configs)
                # Hooks look for a value among the positional arguments or the keywords, as their author passes it.
                return list(keep(layer.configs, values, **{"grid": self.grid, "warmup": False, **values}))
        return []

    def values_with(self, config: Config | None, is_tuning: bool) -> dict[str, Any]:
        """The function's arguments and the compiler's options, by name. `triton.autotune` resets some when it tunes."""
        # A pre_hook gives descriptors the block of its configuration.
        values = {name: map_leaves(lambda leaf: copy.copy(leaf) if is_descriptor(leaf) else leaf, value)
                  for name, value in self._values.items()}
        tuner = next((layer for layer in self._layers if isinstance(layer, Autotuner)), self._layers[0])
        for layer in self._layers:
            if layer is tuner and config is not None:
                if twice := [name for name in config.all_kwargs() if name in values]:
                    raise ArgumentError(f"{twice[0]} is given both by the call and by the configuration" +
                                        ("" if twice[0] in config.kwargs else ", since a triton.Config has a default"))
                values = config.all_kwargs() | values
                if config.pre_hook is not None:
                    config.pre_hook(dict(values))
                if is_tuning and isinstance(layer, Autotuner):
                    _reset(layer, values)
            _apply_heuristics(layer, values)
        return values


def _reset(tuner: Any, values: dict[str, Any]) -> None:
    if tuner.user_defined_pre_hook:
        tuner.pre_hook(dict(values))
        return
    for name in tuner.reset_to_zero:
        values[name].zero_()


def _apply_heuristics(layer: Any, values: dict[str, Any]) -> None:
    if isinstance(layer, Heuristics):
        for name, rule in layer.values.items():
            values[name] = rule(dict(values))
