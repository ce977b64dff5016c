"""Arguments that are no plain number or array."""

from __future__ import annotations

import copy
import math
import operator
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, SupportsIndex, overload

from .dtypes import DType, dtype_of
from .errors import ArgumentError
from .views import View, dense_strides, is_dense, is_torch_tensor


def as_sizes(given: SupportsIndex | Iterable[SupportsIndex], what: str) -> tuple[int, ...]:
    try:
        sizes = tuple(map(operator.index, given if isinstance(given, Iterable) else [given]))
    except TypeError:
        sizes = (-1,)
    if any(size < 0 for size in sizes):
        raise ArgumentError(f"{what} takes whole numbers that are not negative, not {given!r}")
    return sizes


class Shaped:
    """The methods of a PyTorch tensor that follow from its shape and strides."""

    shape: tuple[int, ...]
    _strides: tuple[int, ...]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def dim(self) -> int:
        return self.ndim

    def numel(self) -> int:
        return math.prod(self.shape)

    def is_contiguous(self) -> bool:
        return is_dense(self.shape, self._strides)

    @overload
    def size(self) -> tuple[int, ...]: ...

    @overload
    def size(self, dim: int) -> int: ...

    def size(self, dim: int | None = None) -> int | tuple[int, ...]:
        """As in PyTorch: the shape, or one axis of it."""
        return self.shape if dim is None else self.shape[dim]

    @overload
    def stride(self) -> tuple[int, ...]: ...

    @overload
    def stride(self, dim: int) -> int: ...

    def stride(self, dim: int | None = None) -> int | tuple[int, ...]:
        """As in PyTorch: in elements, of every axis or of one."""
        return self._strides if dim is None else self._strides[dim]


class Buffer(Shaped):
    """Device memory of a shape alone, whose contents are generated as the kernel touches them.

    It takes no host memory until then, and a run need not execute the blocks that it does not time.

    Args:
        shape: A count, or a tuple.
        dtype: A type of NumPy, PyTorch or Triton, or a name such as "bfloat16" or "f32".
        init: "random" (with `seed`, `min` and `max`), "iota" (with `start`, `step` and `modulo`), "zero", or one number
            for every element. By default floats are random in [0, 1), and integers, which may be indices, are zero.
        strides: In elements, if it is not dense.
    """

    def __init__(self, shape: int | Sequence[int], dtype: Any = "float32",
                 init: Literal["zero", "random", "iota"] | float | None = None, *, seed: int | None = None,
                 min: float | None = None, max: float | None = None, start: float | None = None,
                 step: float | None = None, modulo: float | None = None, strides: Sequence[int] | None = None) -> None:
        self.shape = as_sizes(shape, "a Buffer's shape")
        self.dtype: DType = dtype_of(dtype)
        self._strides = dense_strides(self.shape) if strides is None else as_sizes(strides, "strides")
        if len(self._strides) != self.ndim:
            raise ArgumentError(f"a Buffer of shape {self.shape} needs {self.ndim} strides, not {len(self._strides)}")
        given = {"seed": seed, "min": min, "max": max, "start": start, "step": step, "modulo": modulo}
        self._rule = {key: value for key, value in given.items() if value is not None}
        if init is None and self._rule.keys() & {"start", "step", "modulo"}:
            init = "iota"
        self.init = init if init is not None else "random" if self._rule or self.dtype.is_floating_point else "zero"

    @property
    def nbytes(self) -> int:
        return self.numel() * self.element_size()

    @property
    def T(self) -> Buffer:
        """Another buffer, with its axes and strides reversed."""
        transposed = copy.copy(self)
        transposed.shape, transposed._strides = self.shape[::-1], self._strides[::-1]
        return transposed

    def element_size(self) -> int:
        return self.dtype.itemsize

    def data_ptr(self) -> int:
        """Always 0, which is as aligned as the address that it will get."""
        return 0

    def __repr__(self) -> str:
        more = self._rule | ({} if self.is_contiguous() else {"strides": self._strides})
        keywords = "".join(f", {key}={value!r}" for key, value in more.items())
        return f"Buffer({self.shape}, '{self.dtype}', init={self.init!r}{keywords})"


def buffer_like(value: Any) -> Buffer | None:
    """For what has a shape and no contents: a Buffer, or a tensor on PyTorch's meta device."""
    if is_torch_tensor(value) and value.is_meta:
        return Buffer(value.shape, value.dtype, strides=value.stride())
    return value if isinstance(value, Buffer) else None


def strides_of(target: View | Buffer) -> tuple[int, ...]:
    return target.strides if isinstance(target, View) else target.stride()


@dataclass(frozen=True, eq=False)
class Pointer:
    """The address of an array's or a Buffer's element, whatever its strides and its type.

    A plain array must be contiguous and hold what the kernel reads. This one is taken as it is: for a kernel that is
    given the strides, or reinterprets the bits, or reads a halo before the element.
    """

    array: Any
    offset: int = 0
    """In elements of memory, from the array's first."""


@dataclass(frozen=True, eq=False)
class TensorMap:
    """A `CUtensorMap` of an array, a Buffer or a Pointer. Sizes count elements, outermost axis first."""

    array: Any
    box: Sequence[int]
    """What one copy moves."""
    _: KW_ONLY
    shape: Sequence[int] | None = None
    """By default the array's, and then so are the strides."""
    strides: Sequence[int] | None = None
    """The last, which must be 1, may be left out."""
    swizzle: int = 0
    """0, 32, 64 or 128 bytes."""
    fill: Literal["zero", "nan"] = "zero"
    """What a load gives outside the shape."""
    element_strides: Sequence[int] | None = None
    interleave: int = 0
    im2col: tuple[Sequence[int], Sequence[int]] | None = None
    """The lower and the upper corner. `box` is then (pixels, channels)."""
    by: Literal["value", "address"] | None = None
    """By default a parameter of 64 bits gets the address of a map in global memory."""


@dataclass(frozen=True, eq=False)
class Texture:
    """A texture object of an array or a Buffer, shaped ([depth,] [height,] width), and then channels if several."""

    array: Any
    _: KW_ONLY
    channels: Literal[1, 2, 4] = 1
    filter: Literal["point", "linear"] = "point"
    address: str | Sequence[str] = "clamp"
    """One of "clamp", "border", "wrap" and "mirror"; or one for each axis, x first."""
    coordinates: Literal["texels", "normalized"] = "texels"
    read: Literal["element", "normalized"] = "element"
    layout: Literal["tiled", "linear"] = "tiled"
    border: Sequence[int] | None = None
    """The bits of each channel."""
