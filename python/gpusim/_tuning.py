"""Variants from lists of values, by the conventions of Kernel Tuner."""

from __future__ import annotations

import difflib
import inspect
import itertools
import math
import numbers
import re
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import _native
from ._call import Listener
from ._packing import Arguments
from .arguments import as_sizes
from .errors import ArgumentError, InputError
from .gpu import GpuLike, as_gpu
from .options import RunOptions
from .search import Search, Variant, keywords_of, rank, require_run_keywords

if TYPE_CHECKING:
    from .kernel import Kernel

Parameters = dict[str, Any]
Formula = int | str | Callable[..., Any]
"""A number, a Python expression over the parameters, or a function of their dictionary or of some by name."""

_BLOCK_NAMES = ("block_size_x", "block_size_y", "block_size_z")
_DEFAULT_BLOCK = (256, 1, 1)
_BUDGET = "max_regs"
_LIKE_A_BLOCK_SIZE = re.compile(r"(thread_?)?block_?(size|dim)?_?[xyz]?|(n|num)?_?threads(_?per_?block)?(_?[xyz])?",
                                re.IGNORECASE)

# Kernel Tuner's keywords: those that have another name here, and those that change nothing in a simulation.
_RENAMED = {"arguments": "args", "cmem_args": "globals", "compiler_options": "flags"}
_HARMLESS = ("iterations", "device", "platform", "log")
# Its others, each with the values that ask for what a search does anyway, and the reason to refuse the rest.
_UNUSED: dict[str, tuple[tuple[object, ...], str]] = {
    "lang": (("cuda", "cupy", "nvcuda", "hip"), "it runs CUDA and HIP"),
    "strategy": (("brute_force",), "it tries every combination, and drops the slow ones after a quick estimate"),
    "strategy_options": (({},), "it tries every combination"),
    "objective": (("time",), "it ranks by time"),
    "objective_higher_is_better": ((False,), "it ranks by time"),
    "metrics": (({},), "compute them from the result's to_frame()"),
    "observers": (([],), "each row has the counters of its run"),
    "cache": ((), "keep the result with to_json() or pickle"),
    "simulation_mode": ((False,), "it replays no cache file"),
    "texmem_args": (({},), "pass a gpusim.Texture as an argument"),
}


def _without_kernel_tuners(options: Mapping[str, Any]) -> dict[str, Any]:
    kept = {}
    for keyword, value in options.items():
        if keyword in _UNUSED and not (keyword == "strategy" and value in _allocators()):
            usual, reason = _UNUSED[keyword]
            if (value.lower() if isinstance(value, str) else value) not in (None, *usual):
                raise ArgumentError(f"gpusim has no use for Kernel Tuner's {keyword}={value!r:.40}; {reason}")
        elif keyword not in _HARMLESS:
            kept[_RENAMED.get(keyword, keyword)] = value
    return kept


def _allocators() -> tuple[str, ...]:
    """The values of gpusim's own `strategy`."""
    return typing.get_args(typing.get_args(typing.get_type_hints(RunOptions)["strategy"])[0])


def _value_of_text(text: str, parameters: Parameters, place: str) -> Any:
    try:
        return eval(compile(text.strip(), place, "eval"), {"math": math, **parameters})
    except SyntaxError as error:
        raise InputError(f"{place}: {error.msg}\n    {text.strip()}\n    {'^':>{error.offset or 1}}") from None
    except NameError as error:
        close = difflib.get_close_matches(error.name or "", list(parameters), 1)
        advice = f"did you mean '{close[0]}'?" if close else f"expected one of {', '.join(parameters)}"
        raise InputError(f"{place}: '{error.name}' is not a parameter; {advice}\n    {text}") from None
    except (ArithmeticError, TypeError, ValueError) as error:
        raise InputError(f"{place}: {error}, with {parameters}\n    {text}") from None


def _value_of(formula: Any, parameters: Parameters, place: str) -> Any:
    if isinstance(formula, str):
        return _value_of_text(formula, parameters, place)
    if not callable(formula):
        return formula
    wanted = inspect.signature(formula).parameters
    if any(one.kind is one.VAR_KEYWORD for one in wanted.values()):
        return formula(**parameters)
    needed = [name for name, one in wanted.items() if one.default is one.empty]
    if all(name in parameters for name in needed):
        return formula(**{name: parameters[name] for name in wanted if name in parameters})
    if len(needed) > 1:
        unknown = next(name for name in needed if name not in parameters)
        raise ArgumentError(f"{place}: '{unknown}' is not a parameter; expected one of {', '.join(parameters)}")
    return formula(dict(parameters))


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _wholes(formulas: Any, parameters: Parameters, place: str) -> list[int]:
    values = [_value_of(one, parameters, place) for one in _as_list(_value_of(formulas, parameters, place))]
    if not all(isinstance(value, numbers.Real) for value in values):
        raise ArgumentError(f"{place} must give numbers, not {values!r}")
    return list(map(int, values))


class _Combination(Variant):
    """A value of each parameter, with all its budgets."""

    _has_budgets = True

    def _macros(self) -> Mapping[str, Any]:
        # The native module adds those of the block where the source uses them.
        return {name: value for name, value in super()._macros().items() if name.lower() not in _BLOCK_NAMES}


class _Space:
    def __init__(self, kernel: Kernel, gpu: GpuLike, tune_params: Mapping[str, Any],
                 block_size_names: Sequence[str] | None, options: dict[str, Any]) -> None:
        """Takes from `options` what varies."""
        if not isinstance(tune_params, Mapping):
            raise ArgumentError('tune_params is a dictionary of lists, such as {"block_size_x": [64, 128]}')
        self._kernel = kernel
        self._lists = {name: _as_list(values) for name, values in tune_params.items()}
        if empty := [name for name, values in self._lists.items() if not values]:
            raise ArgumentError(f"tune_params[{empty[0]!r}] is an empty list")
        if _BUDGET in self._lists and _BUDGET in options:
            raise ArgumentError("max_regs is given twice, also in tune_params")
        budgets: Any = options.pop(_BUDGET, None)
        self._budgets = self._lists.pop(_BUDGET, _as_list(budgets))
        by_case = {name.lower(): name for name in self._lists}
        names = _as_list(block_size_names or [by_case.get(name, name) for name in _BLOCK_NAMES])
        # By axis of the block, the parameter that may set it.
        self._axes = dict(zip(_BLOCK_NAMES, [*names, "", ""]))
        self._gpu = as_gpu(gpu)
        self._input = {keyword: options.get(keyword) for keyword in ("defines", "include", "program")}
        given = options.get("block")
        self._given_block = None if given is None else (*as_sizes(given, "block"), 1, 1)
        self._launchs_block = None if self._given_block else self._block_of_launch({})
        self._varies_block = any(name in self._lists for name in self._axes.values())

    def _block_of_launch(self, constants: Parameters) -> list[int] | None:
        return _native.own_block(self._kernel._invocation(self._gpu, "run", self._input, {"defines": constants}))

    def _block(self, own: Parameters) -> Parameters:
        """Empty if the launch keeps its own."""
        if self._launchs_block and not self._varies_block:
            return {}
        # The launch of a .isa file may follow the constants.
        sizes = self._given_block or self._launchs_block and self._block_of_launch(own) or _DEFAULT_BLOCK
        return {axis: own.get(name, size) for (axis, name), size in zip(self._axes.items(), sizes)}

    def note_on_block(self) -> str | None:
        """For a parameter that looks as if it were meant to set the block."""
        alike = list(filter(_LIKE_A_BLOCK_SIZE.fullmatch, self._lists))
        if not alike or self._varies_block or self._given_block or self._launchs_block:
            return None
        return (f"no parameter sets the block, so every variant has {_DEFAULT_BLOCK[0]} threads; if {alike[0]} is "
                f"meant to, give block_size_names={alike[:3]}, and otherwise block=")

    def variants(self, restrictions: Sequence[Any], launch: Mapping[str, Any]) -> list[Variant]:
        found: list[Variant] = []
        for values in itertools.product(*self._lists.values()):
            own = dict(zip(self._lists, values))
            block = self._block(own)
            known = block | own
            budgets = [budget for budget in self._budgets if self._allows(restrictions, known, budget)]
            if not budgets:
                continue
            sizes: dict[str, Any] = {keyword: _wholes(given, known, keyword) or 1 for keyword, given in launch.items()}
            found.append(_Combination(self._kernel, own, defines=known, **sizes,
                                      max_regs=None if self._budgets == [None] else budgets))
        if not found:
            raise InputError("the restrictions leave no variant")
        return found

    @staticmethod
    def _allows(restrictions: Sequence[Any], known: Parameters, budget: Any) -> bool:
        parameters = known | {_BUDGET: budget if isinstance(budget, numbers.Integral) else 0}
        return all(_value_of(one, parameters, f"restrictions[{at}]") for at, one in enumerate(restrictions))


def search(self: Kernel, gpu: GpuLike, problem_size: Formula | Sequence[Formula] | None = None,
           args: Arguments | None = None, tune_params: Mapping[str, Any] | None = None, *,
           restrictions: Formula | Sequence[Formula] | None = None,
           grid_div_x: Formula | Sequence[Formula] | None = None, grid_div_y: Formula | Sequence[Formula] | None = None,
           grid_div_z: Formula | Sequence[Formula] | None = None, shared_bytes: Formula | None = None,
           block_size_names: Sequence[str] | None = None, **options: Any) -> Search:
    """Ranks every combination of the parameters' values that the restrictions allow, as Kernel Tuner would.

    A formula is a number, a Python expression over the parameters, or a function of their dictionary.

    Args:
        problem_size: What the grid must cover, along one to three axes. With None, each grid keeps the threads of the
            kernel's own launch.
        args: As for `run`. No variant changes the arrays.
        tune_params: A list of values for each name. All become macros, and `block_size_x`, `_y` and `_z` set the block
            too. `max_regs` is the register budget instead, with None for no cap, or "steps".
        restrictions: Formulas that must all hold.
        grid_div_x: Factors of what a block covers along x; by default `block_size_x`. Likewise y and z.
        shared_bytes: A formula for the dynamic shared memory.
        block_size_names: Other names for the parameters that set the block.
        **options: `answer`, `atol`, `verify`, `prune` and the others of `gpusim.rank`.
    """
    options = {"args": args, **_without_kernel_tuners(options)}
    shared_bytes = (options.pop("smem_args", None) or {}).get("size", shared_bytes)
    require_run_keywords(options, "search", [*keywords_of(search), *keywords_of(rank), "problem_size", "tune_params",
                                             "svg"])
    launch = {"problem_size": problem_size, "grid_div_x": grid_div_x, "grid_div_y": grid_div_y,
              "grid_div_z": grid_div_z, "shared_bytes": shared_bytes}
    space = _Space(self, gpu, tune_params or {}, block_size_names, options)
    if note := space.note_on_block():
        Listener(quiet=bool(options.get("quiet"))).note(note)
    variants = space.variants(
        [] if restrictions is None else _as_list(restrictions),
        {keyword: formulas for keyword, formulas in launch.items() if formulas is not None})
    return rank(gpu, variants, **options)
