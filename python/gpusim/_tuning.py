"""Variants from lists of values, by the conventions of Kernel Tuner."""

from __future__ import annotations

import difflib
import inspect
import itertools
import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._packing import Arguments
from .arguments import as_sizes
from .errors import ArgumentError, InputError
from .gpu import GpuLike
from .search import Search, Variant, rank

if TYPE_CHECKING:
    from .kernel import Kernel

Parameters = dict[str, Any]
Formula = int | str | Callable[..., Any]
"""A number, a Python expression over the parameters, or a function of their dictionary or of some by name."""

_BLOCK_NAMES = ("block_size_x", "block_size_y", "block_size_z")
_DEFAULT_BLOCK = (256, 1, 1)
_BUDGET = "max_regs"
_KERNEL_TUNERS_KEYWORDS = {"cmem_args": "globals", "compiler_options": "flags"}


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
    def __init__(self, kernel: Kernel, tune_params: Mapping[str, Any], block_size_names: Sequence[str] | None,
                 options: dict[str, Any]) -> None:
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
        names = [*(block_size_names or (by_case.get(name, name) for name in _BLOCK_NAMES)), "", ""]
        block = options.get("block")
        sizes = as_sizes(_DEFAULT_BLOCK if block is None else block, "block") + (1, 1)
        has_launch = any(str(source).endswith((".yaml", ".yml", ".isa")) for source in kernel._sources)
        sets_block = not has_launch or "block" in options or any(map(self._lists.get, names))
        # Each axis of the block, with the parameter that sets it and its size without that.
        self._axes = list(zip(_BLOCK_NAMES, names, sizes)) if sets_block else []

    def variants(self, restrictions: Sequence[Any], launch: Mapping[str, Any]) -> list[Variant]:
        found: list[Variant] = []
        for values in itertools.product(*self._lists.values()):
            own = dict(zip(self._lists, values))
            block = {axis: own.get(name, size) for axis, name, size in self._axes}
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
    options = {_KERNEL_TUNERS_KEYWORDS.get(keyword, keyword): value for keyword, value in options.items()}
    shared_bytes = (options.pop("smem_args", None) or {}).get("size", shared_bytes)
    launch = {"problem_size": problem_size, "grid_div_x": grid_div_x, "grid_div_y": grid_div_y,
              "grid_div_z": grid_div_z, "shared_bytes": shared_bytes}
    variants = _Space(self, tune_params or {}, block_size_names, options).variants(
        [] if restrictions is None else _as_list(restrictions),
        {keyword: formulas for keyword, formulas in launch.items() if formulas is not None})
    return rank(gpu, variants, args=args, **options)
