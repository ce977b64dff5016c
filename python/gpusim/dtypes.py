"""Element types, under the names that NumPy, ml_dtypes, PyTorch, Triton and launch files give them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .errors import ArgumentError


@dataclass(frozen=True, eq=False)
class DType:
    """An element type. It prints as NumPy's name, and equals any other spelling of the same type."""

    name: str
    itemsize: int
    unit: str
    """The launch file's type for the numbers that an element is made of."""
    unit_size: int

    @property
    def is_floating_point(self) -> bool:
        return self.unit[0] not in "iu"

    def __str__(self) -> str:
        return self.name

    __repr__ = __str__

    def __eq__(self, other: object) -> bool:
        try:
            return dtype_of(other).name == self.name
        except ArgumentError:
            return False

    def __hash__(self) -> int:
        return hash(self.name)


# Each with its code in DLPack's DLDataTypeCode, and Triton's name where that is another.
_KNOWN = [
    *((DType(f"int{8 * size}", size, f"i{8 * size}", size), 0, "") for size in (1, 2, 4, 8)),
    *((DType(f"uint{8 * size}", size, f"u{8 * size}", size), 1, "") for size in (1, 2, 4, 8)),
    *((DType(f"float{8 * size}", size, f"f{8 * size}", size), 2, f"fp{8 * size}") for size in (2, 4, 8)),
    *((DType(f"complex{16 * size}", 2 * size, f"f{8 * size}", size), 5, "") for size in (2, 4, 8)),
    (DType("bfloat16", 2, "bf16", 2), 4, ""),
    (DType("bool", 1, "u8", 1), 6, "int1"),
    (DType("float8_e4m3fn", 1, "e4m3", 1), 10, "fp8e4nv"),
    (DType("float8_e4m3fnuz", 1, "e4m3z", 1), 11, "fp8e4b8"),
    (DType("float8_e5m2", 1, "e5m2", 1), 12, "fp8e5"),
    (DType("float8_e5m2fnuz", 1, "e5m2z", 1), 13, "fp8e5b16"),
    (DType("float8_e8m0fnu", 1, "u8", 1), 14, ""),
]
_BY_NAME = {name: dtype for dtype, _, other in reversed(_KNOWN) for name in (dtype.unit, dtype.name, other) if name}
_BY_DLPACK = {(code, 8 * dtype.itemsize): dtype for dtype, code, _ in _KNOWN}


def _opaque(size: int) -> DType:
    return DType(f"void{8 * size}", size, "u8", 1)


def dtype_of(given: Any) -> DType:
    """From a name, or from a type of NumPy, PyTorch or Triton. Names such as `i8` count bits, as in launch files."""
    if isinstance(given, DType):
        return given
    if not isinstance(given, (np.dtype, type)) and (known := _BY_NAME.get(str(given).removeprefix("torch."))):
        return known
    try:
        dtype = np.dtype(given if isinstance(given, (str, type, np.dtype, list)) else "none of those")
    except (TypeError, ValueError):
        raise ArgumentError(f"{given!r} is no element type; give one such as np.float32, torch.bfloat16 or "
                            "'float16'") from None
    if not dtype.isnative:
        raise ArgumentError(f"its type {dtype.str} is big-endian, and GPUs are little-endian; convert it with "
                            "astype(dtype.newbyteorder('<'))")
    if dtype.name in _BY_NAME:
        return _BY_NAME[dtype.name]
    if dtype.kind in "VS" and dtype.itemsize > 0 and not dtype.hasobject:
        return _opaque(dtype.itemsize)
    raise ArgumentError(f"its type is {dtype}, which no GPU has")


def dtype_of_dlpack(code: int, bits: int, lanes: int) -> DType:
    if lanes == 1 and (code, bits) in _BY_DLPACK:
        return _BY_DLPACK[code, bits]
    if bits * lanes % 8:
        raise ArgumentError(f"its elements have {bits * lanes} bits; view them as bytes")
    return _opaque(bits * lanes // 8)
