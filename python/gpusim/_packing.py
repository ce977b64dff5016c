"""Python's values as the arguments of a native invocation. The parameters' types are applied there."""

from __future__ import annotations

import ctypes
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _native
from ._keywords import as_text
from ._native import PieceKind
from .arguments import Buffer, Pointer, TensorMap, Texture, as_sizes, buffer_like, strides_of
from .dtypes import dtype_of
from .errors import ArgumentError
from .views import View, is_dense, span_of, view_of

Arguments = Sequence[Any] | Mapping[str, Any]
Keys = dict[str, object]


class Buffers:
    """The Buffers of one call. Each gets the same random contents in all variants, wherever it stands in `args`."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[object, Buffer]] = {}
        self.seeds: dict[Buffer, int] = {}

    def find(self, value: object) -> Buffer | None:
        buffer = buffer_like(value)
        # The value is kept, so that no other gets its id.
        return buffer and self._known.setdefault(id(value), (value, buffer))[1]


@dataclass
class _Piece:
    """An argument or a field of one. Keys are those of a launch file."""

    kind: PieceKind
    keys: Keys
    target: View | Buffer | None = None
    offset: int = 0
    """In bytes, from the target's first element."""
    memory: int | None = None

    def native(self) -> _native.Piece:
        return _native.Piece(self.kind, _as_texts(self.keys), self.memory)


@dataclass
class _Allocation:
    """Views that overlap, or follow one another in one array. They keep their distances on the device."""

    low: int
    high: int
    users: list[tuple[_Piece, View]] = field(default_factory=list)

    def meets(self, view: View) -> bool:
        low, high = view.extent()
        return low < self.high and low < high or low == self.high and self.users[-1][1].base == view.base


def _as_texts(keys: Keys) -> list[tuple[str, str]]:
    return [(key, as_text(value, key)) for key, value in keys.items() if value is not None]


def _raw(data: bytes) -> _Piece:
    if not data:
        raise ArgumentError("it has no bytes")
    return _Piece(PieceKind.BYTES, {"type": "u8", "value": list(data)})


def _numpy_scalar(value: np.generic) -> _Piece:
    dtype = dtype_of(value.dtype)
    if dtype.itemsize != dtype.unit_size or dtype.name.startswith("void") or dtype.name == "float8_e8m0fnu":
        return _raw(value.tobytes())
    return _Piece(PieceKind.SCALAR, {"type": dtype.unit, "value": value.item()})


def _tensor_map_keys(given: TensorMap, target: View | Buffer) -> Keys:
    shape = target.shape if given.shape is None else as_sizes(given.shape, "shape")
    strides = None if given.strides is None else as_sizes(given.strides, "strides")
    if strides is None and not is_dense(target.shape, strides_of(target)):
        if len(shape) != len(target.shape):
            raise ArgumentError("a TensorMap that reshapes a strided array needs its own strides")
        strides = strides_of(target)
    if strides is not None and len(strides) == len(shape):
        if strides and strides[-1] != 1 and shape[-1] != 1:
            raise ArgumentError(f"a TensorMap's last axis must be contiguous, but its stride is {strides[-1]}")
        strides = strides[:-1]
    lower, upper = given.im2col or (None, None)
    keys = {"shape": shape, "box": given.box, "strides": strides or None, "swizzle": given.swizzle, "fill": given.fill,
            "element_strides": given.element_strides, "interleave": given.interleave, "im2col.lower": lower,
            "im2col.upper": upper, "by": given.by}
    return {f"tensor_map.{key}": value for key, value in keys.items()}


def _texture_keys(given: Texture, target: View | Buffer) -> Keys:
    sizes = target.shape[:-1] if given.channels > 1 else target.shape
    if not 1 <= len(sizes) <= 3:
        raise ArgumentError(f"a Texture has 1 to 3 axes besides its channels, not {len(sizes)}")
    keys = vars(given) | dict(zip(("width", "height", "depth"), reversed(sizes)))
    return {f"texture.{key}": value for key, value in keys.items() if key != "array"}


def _require_dense(target: View | Buffer) -> None:
    if not is_dense(target.shape, strides_of(target)):
        raise ArgumentError(f"it is not contiguous (shape {target.shape}, strides {strides_of(target)}), and a kernel "
                            "gets only its address; make it so, as with np.ascontiguousarray or .contiguous(), or "
                            "wrap it in gpusim.Pointer if the kernel is given its strides")


class _Packer:
    def __init__(self, invocation: _native.Invocation, buffers: Buffers) -> None:
        self._invocation = invocation
        self._pieces: list[_Piece] = []
        self._memories = 0
        self._buffers = buffers

    def argument(self, value: object, place: str) -> list[_Piece]:
        try:
            pieces = self._fields(value)
        except ArgumentError as error:
            raise ArgumentError(f"{place}: {error}") from None
        self._pieces += pieces
        return pieces

    def variable(self, value: Any, place: str) -> list[_Piece]:
        """A variable gets a copy, so its array aliases nothing."""
        if isinstance(value, (list, tuple)) and value and all(isinstance(item, numbers.Real) for item in value):
            return [_Piece(PieceKind.REAL, {"value": value})]
        pieces = self.argument(value, place)
        if len(pieces) != 1 or isinstance(value, (TensorMap, Texture)):
            raise ArgumentError(f"{place}: a variable takes numbers, an array, a Buffer or bytes")
        self.allocate()
        return pieces

    def _fields(self, value: Any) -> list[_Piece]:
        if isinstance(value, tuple) and value:
            return [piece for item in value for piece in self._fields(item)]
        if isinstance(value, (complex, np.complexfloating)):
            return self._fields((value.real, value.imag))
        return [self._piece(value)]

    def _piece(self, value: Any) -> _Piece:
        if value is None:
            return _Piece(PieceKind.NULL, {"type": "u64", "value": 0})
        if isinstance(value, np.ndarray) and value.ndim == 0 and value.dtype.names:
            value = value[()]
        if isinstance(value, np.generic):
            return _numpy_scalar(value)
        if isinstance(value, numbers.Real):
            kind = PieceKind.INTEGER if isinstance(value, numbers.Integral) else PieceKind.REAL
            return _Piece(kind, {"value": value})
        if isinstance(value, (bytes, ctypes.Structure, ctypes.Union, ctypes._SimpleCData)):
            return _raw(bytes(value))
        piece = self._address(value.array if isinstance(value, (TensorMap, Texture)) else value)
        assert piece.target is not None
        if isinstance(value, TensorMap):
            piece.kind = PieceKind.ADDRESS
            piece.keys |= _tensor_map_keys(value, piece.target)
        elif not isinstance(value, Pointer):
            _require_dense(piece.target)
        if isinstance(value, Texture):
            piece.keys |= _texture_keys(value, piece.target)
        return piece

    def _address(self, value: Any) -> _Piece:
        if isinstance(value, Pointer):
            piece = self._address(value.array)
            assert piece.target is not None
            if not isinstance(value.offset, numbers.Integral):
                raise ArgumentError(f"a Pointer's offset is a whole number, not {value.offset!r}")
            piece.kind = PieceKind.ADDRESS
            piece.offset += int(value.offset) * piece.target.dtype.itemsize
            return piece
        target = self._buffers.find(value) or view_of(value)
        if target is None:
            advice = ("make it an array with np.array, or a tuple for a struct" if isinstance(value, list) else
                      "give a number, an array, a gpusim.Buffer, None, bytes, or a tuple for a struct")
            raise ArgumentError(f"a {type(value).__name__} cannot be passed to a kernel; {advice}")
        return _Piece(PieceKind.ARRAY, {"type": target.dtype.unit}, target)

    def allocate(self) -> None:
        """Gives the pieces so far their memory."""
        pieces, self._pieces = self._pieces, []
        generated: dict[int, int] = {}
        for piece in pieces:
            if isinstance(piece.target, Buffer):
                if id(piece.target) not in generated:
                    generated[id(piece.target)] = self._add_generated(piece.target, len(generated))
                self._point(piece, generated[id(piece.target)], piece.offset)
        allocations: list[_Allocation] = []
        views = [(piece, piece.target) for piece in pieces if isinstance(piece.target, View)]
        for piece, view in sorted(views, key=lambda user: (user[1].extent()[0], -user[1].extent()[1])):
            if 0 in view.shape and not (allocations and allocations[-1].meets(view)):
                self._add_array(_Allocation(*view.extent(), [(piece, view)]))
                continue
            if not (allocations and allocations[-1].meets(view)):
                allocations.append(_Allocation(*view.extent()))
            allocations[-1].high = max(allocations[-1].high, view.extent()[1])
            allocations[-1].users.append((piece, view))
        for allocation in allocations:
            self._add_array(allocation)

    def _add_generated(self, buffer: Buffer, earlier: int) -> int:
        count = span_of(buffer.shape, buffer.stride())[1] * buffer.dtype.itemsize // buffer.dtype.unit_size
        keys: Keys = {"count": count, "init" if isinstance(buffer.init, str) else "value": buffer.init}
        if buffer.init == "random":
            keys["seed"] = self._buffers.seeds.setdefault(buffer, earlier + 1)
            keys |= {"max": 1} if buffer.dtype == "bool" else {}
        self._invocation.add_generated(_as_texts(keys | buffer._rule))
        self._memories += 1
        return self._memories - 1

    def _add_array(self, allocation: _Allocation) -> None:
        views = [view for _, view in allocation.users]
        # Each view must start a whole number of its elements from the first byte.
        unit = max(view.dtype.unit_size for view in views)
        low = allocation.low // unit * unit if allocation.high > allocation.low else allocation.low
        base = min(low, *(view.base for view in views)) // unit * unit
        self._invocation.add_array(views, low, allocation.high - low, low - base,
                                   any(view.is_writable for view in views))
        for piece, view in allocation.users:
            self._point(piece, self._memories, view.address + piece.offset - low)
        self._memories += 1

    @staticmethod
    def _point(piece: _Piece, memory: int, byte: int) -> None:
        assert piece.target is not None
        piece.memory = memory
        piece.keys["offset"] = byte // piece.target.dtype.unit_size or None


def pack(invocation: _native.Invocation, args: Arguments | None, variables: Mapping[str, Any] | None,
         buffers: Buffers) -> None:
    """Raises ArgumentError. The invocation keeps the arrays alive."""
    if not isinstance(args, Mapping | list | tuple | None):
        raise ArgumentError(f"args is a list, or a dictionary by name, not a {type(args).__name__}")
    if not isinstance(variables, Mapping | None):
        raise ArgumentError(f"globals is a dictionary by name, not a {type(variables).__name__}")
    packer = _Packer(invocation, buffers)
    given = args.items() if isinstance(args, Mapping) else enumerate(args or ())
    arguments = [(key, packer.argument(value, f"args[{key!r}]")) for key, value in given]
    packer.allocate()
    globals_ = [(name, packer.variable(value, f"globals[{name!r}]")) for name, value in (variables or {}).items()]

    def native(all: Sequence[tuple[object, list[_Piece]]]) -> list[_native.Argument]:
        return [_native.Argument(str(key), [piece.native() for piece in pieces]) for key, pieces in all]

    is_named = args is None or isinstance(args, Mapping)
    invocation.set_arguments(None if is_named else native(arguments), native(arguments) if is_named else [],
                             native(globals_))
