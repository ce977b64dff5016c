"""Holds a variant's output against the answer that the user expects."""

from __future__ import annotations

import ctypes
import inspect
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _native
from ._packing import Arguments
from .arguments import Buffer, Pointer, TensorMap
from .dtypes import DType
from .errors import ArgumentError
from .views import View, dense_strides, is_torch_tensor, view_of

Answer = Sequence[Any] | Mapping[str, Any]
Verifier = Callable[..., object]
Key = int | str
Reader = Callable[[Key], tuple[str, bytes, int]]
"""Gives an argument's name, the buffer that it points into, and the byte that it points at."""


def _gathered(memory: Any, start: int, dtype: DType, shape: tuple[int, ...], strides: tuple[int, ...]) -> bytes:
    """The elements in C order. NumPy need not know their type."""
    size = dtype.itemsize
    return np.ndarray(shape, f"V{size}", memory, start, [stride * size for stride in strides]).tobytes()


def _bytes_of(view: View) -> bytes:
    low, high = view.extent()
    memory = (ctypes.c_char * (high - low)).from_address(low)
    return _gathered(memory, view.address - low, view.dtype, view.shape, view.strides)


def _numpy_type(dtype: DType) -> np.dtype[Any]:
    try:
        return np.dtype(dtype.name)
    except TypeError:
        raise ArgumentError(f"NumPy has no {dtype}; import ml_dtypes, or give an answer of that type") from None


class _Expected:
    """One argument of one variant."""

    def __init__(self, key: Key, expected: Any, argument: Any) -> None:
        self._skipped = 0
        while isinstance(argument, (Pointer, TensorMap)):
            self._skipped += argument.offset if isinstance(argument, Pointer) else 0
            argument = argument.array
        wanted = view_of(expected) or view_of(np.asarray(expected))
        assert wanted is not None
        # One that a launch file gives is taken to be like its answer.
        layout = argument if isinstance(argument, Buffer) else wanted if argument is None else view_of(argument)
        if layout is None or isinstance(argument, np.generic):
            raise ArgumentError(f"answer[{key!r}] is for an argument that is no array; give None there")
        self.dtype, self.shape = layout.dtype, layout.shape
        self._strides = (layout.stride() if isinstance(layout, Buffer) else
                         dense_strides(self.shape) if argument is None else layout.strides)
        if math.prod(wanted.shape) != math.prod(self.shape):
            raise ArgumentError(f"answer[{key!r}] has the shape {wanted.shape}, but that argument has {self.shape}")
        if wanted.dtype != self.dtype:
            wanted = view_of(expected.to(getattr(sys.modules["torch"], self.dtype.name)) if is_torch_tensor(expected)
                             else np.asarray(expected).astype(_numpy_type(self.dtype)))
            assert wanted is not None
        self._key, self._wanted = key, wanted

    def wanted(self) -> bytes:
        return _bytes_of(self._wanted)

    def computed(self, read: Reader) -> tuple[str, bytes]:
        name, memory, start = read(self._key)
        try:
            return name, _gathered(memory, start - self._skipped * self.dtype.itemsize, self.dtype, self.shape,
                                   self._strides)
        except (TypeError, ValueError):
            raise ArgumentError(f"answer[{self._key!r}] is larger than the buffer '{name}'") from None


class AnswerCheck:
    """The native module calls it for each variant that it checks, on any thread."""

    def __init__(self, answer: Answer, arguments: Sequence[Arguments | None], verify: Verifier | None,
                 rtol: float | None, atol: float | None) -> None:
        if not isinstance(answer, (list, tuple, Mapping)):
            raise ArgumentError("answer is a list with an item for each argument, or a dictionary by name")
        self._answer, self._arguments, self._verify, self._rtol, self._atol = answer, arguments, verify, rtol, atol
        pairs = answer.items() if isinstance(answer, Mapping) else enumerate(answer)
        self._expected: dict[Key, Any] = {key: value for key, value in pairs if value is not None}
        if not self._expected:
            raise ArgumentError("answer holds no array")
        # A mistake should not cost a run.
        self._expectations(next((args for args in arguments if args is not None), None))

    def _expectations(self, args: Arguments | None) -> dict[Key, _Expected]:
        if isinstance(self._answer, Mapping):
            given: Mapping[Any, Any] = args if isinstance(args, Mapping) else {}
        elif args is None or isinstance(args, Mapping):
            raise ArgumentError("answer must be a dictionary by name, unless args is a list")
        elif len(args) != len(self._answer):
            raise ArgumentError(f"answer has {len(self._answer)} items and args has {len(args)}; give None for each "
                                "argument that is not to be checked")
        else:
            given = dict(enumerate(args))
        return {key: _Expected(key, value, given.get(key)) for key, value in self._expected.items()}

    def __call__(self, variant: int, read: Reader) -> _native.Difference | None:
        expectations = self._expectations(self._arguments[variant])
        if self._verify is not None:
            return self._ask(self._verify, expectations, read)
        for expected in expectations.values():
            name, computed = expected.computed(read)
            if difference := _native.first_difference(name, expected.dtype.unit, computed, expected.wanted(),
                                                      self._rtol, self._atol):
                return difference
        return None

    def _ask(self, verify: Verifier, expectations: dict[Key, _Expected], read: Reader) -> _native.Difference | None:
        names, arrays = [], {}
        for key, expected in expectations.items():
            name, computed = expected.computed(read)
            names.append(name)
            arrays[key] = np.frombuffer(bytearray(computed), _numpy_type(expected.dtype)).reshape(expected.shape)
        result = arrays if isinstance(self._answer, Mapping) else [arrays.get(at) for at in range(len(self._answer))]
        # Kernel Tuner's default.
        atol = {"atol": 1e-6 if self._atol is None else self._atol}
        takes_atol = "atol" in inspect.signature(verify).parameters
        passes = verify(self._answer, result, **(atol if takes_atol else {}))
        return None if passes else _native.Difference(", ".join(names))
