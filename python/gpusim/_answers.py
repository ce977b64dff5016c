"""Holds a variant's output against the answer that the user expects."""

from __future__ import annotations

import ctypes
import inspect
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._packing import Arguments
from .arguments import Buffer, Pointer, TensorMap, buffer_like, strides_of
from .dtypes import DType, dtype_of
from .errors import ArgumentError
from .views import View, is_torch_tensor, view_of

Answer = Sequence[Any] | Mapping[str, Any]
Verifier = Callable[..., object]
Key = int | str
Reader = Callable[[Key], tuple[str, int | None, str, bytes, int]]


class Written(NamedTuple):
    """What a variant left in the buffer that an argument points into."""

    name: str
    position: int | None
    """None unless it is a whole parameter."""
    unit: str
    memory: bytes
    start: int
    """The byte that the argument points at."""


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


def _like_answer(wanted: View, unit: str) -> Buffer:
    """The layout of a buffer that is known only by its type. Bytes, and an unsigned type of its size, hold any bits."""
    holds_it = unit in (wanted.dtype.unit, "u8", f"u{8 * wanted.dtype.unit_size}")
    return Buffer(wanted.shape, wanted.dtype if holds_it else dtype_of(unit))


class _Expected:
    """One argument of one variant."""

    def __init__(self, key: Key, expected: Any, argument: Any, unit: str = "u8") -> None:
        """`argument` is None if `args` lacks it, and `unit` is then the type of its buffer."""
        self._skipped = 0
        while isinstance(argument, (Pointer, TensorMap)):
            self._skipped += argument.offset if isinstance(argument, Pointer) else 0
            argument = argument.array
        wanted = view_of(expected) or view_of(np.asarray(expected))
        assert wanted is not None
        layout = _like_answer(wanted, unit) if argument is None else buffer_like(argument) or view_of(argument)
        if layout is None or isinstance(argument, np.generic):
            raise ArgumentError(f"answer[{key!r}] is for an argument that is no array; give None there")
        self.dtype, self.shape, self._strides = layout.dtype, layout.shape, strides_of(layout)
        if math.prod(wanted.shape) != math.prod(self.shape):
            raise ArgumentError(f"answer[{key!r}] has the shape {wanted.shape}, but that argument has {self.shape}")
        if wanted.dtype != self.dtype:
            wanted = view_of(expected.to(getattr(sys.modules["torch"], self.dtype.name)) if is_torch_tensor(expected)
                             else np.asarray(expected).astype(_numpy_type(self.dtype)))
            assert wanted is not None
        self._key, self._wanted = key, wanted

    def wanted(self) -> bytes:
        return _bytes_of(self._wanted)

    def computed(self, written: Written) -> bytes:
        try:
            return _gathered(written.memory, written.start - self._skipped * self.dtype.itemsize, self.dtype,
                             self.shape, self._strides)
        except (TypeError, ValueError):
            raise ArgumentError(f"answer[{self._key!r}] is larger than the buffer '{written.name}'") from None


_Outputs = dict[Key, tuple[_Expected, Written]]


class AnswerCheck:
    """The native module calls it for each variant that it checks, on any thread."""

    def __init__(self, answer: Answer, arguments: Sequence[Arguments | None], verify: Verifier | None) -> None:
        if not isinstance(answer, (list, tuple, Mapping)):
            raise ArgumentError("answer is a list with an item for each argument, or a dictionary by name")
        self._answer, self._arguments, self._verify = answer, arguments, verify
        pairs = answer.items() if isinstance(answer, Mapping) else enumerate(answer)
        self._expected: dict[Key, Any] = {key: value for key, value in pairs if value is not None}
        if not self._expected:
            raise ArgumentError("answer holds no array")
        # A mistake should not cost a run.
        given = self._by_key(next((args for args in arguments if args is not None), None))
        for key, value in self._expected.items():
            _Expected(key, value, given.get(key))

    def _by_key(self, args: Arguments | None) -> Mapping[Any, Any]:
        if not isinstance(self._answer, Mapping):
            if args is None or isinstance(args, Mapping):
                raise ArgumentError("answer must be a dictionary by name, unless args is a list")
            if len(args) != len(self._answer):
                raise ArgumentError(f"answer has {len(self._answer)} items and args has {len(args)}; give None for "
                                    "each argument that is not to be checked")
        return args if isinstance(args, Mapping) else dict(enumerate(args or ()))

    def __call__(self, variant: int, read: Reader, tolerance: _native.Tolerance) -> _native.Difference | None:
        given = self._by_key(self._arguments[variant])
        outputs: _Outputs = {}
        for key, value in self._expected.items():
            written = Written(*read(key))
            outputs[key] = _Expected(key, value, given.get(key, given.get(written.position)), written.unit), written
        if self._verify is not None:
            return self._ask(self._verify, outputs, tolerance)
        for expected, written in outputs.values():
            if difference := _native.first_difference(written.name, expected.dtype.unit, expected.computed(written),
                                                      expected.wanted(), tolerance):
                return difference
        return None

    def _ask(self, verify: Verifier, outputs: _Outputs, tolerance: _native.Tolerance) -> _native.Difference | None:
        arrays = {}
        for key, (expected, written) in outputs.items():
            elements = np.frombuffer(bytearray(expected.computed(written)), _numpy_type(expected.dtype))
            arrays[key] = elements.reshape(expected.shape)
        result = arrays if isinstance(self._answer, Mapping) else [arrays.get(at) for at in range(len(self._answer))]
        # Kernel Tuner's default.
        atol = {"atol": 1e-6 if tolerance.atol is None else tolerance.atol}
        takes_atol = "atol" in inspect.signature(verify).parameters
        passes = verify(self._answer, result, **(atol if takes_atol else {}))
        return None if passes else _native.Difference(", ".join(written.name for _, written in outputs.values()))
