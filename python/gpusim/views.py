"""Where another library's array lies in the host's memory."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from .dtypes import DType, dtype_of, dtype_of_dlpack
from .errors import ArgumentError

# DLPack's kDLCPU, and the pinned host memory of CUDA and ROCm.
_HOST_DEVICES = (1, 3, 11)
_ON_A_GPU = "it lies on a GPU, and gpusim runs on the CPU; copy it over, as with .cpu(), or give a gpusim.Buffer"


def dense_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1:]) for axis in range(len(shape)))


def is_dense(shape: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    """In C order. Strides count elements."""
    axes = zip(shape, strides, dense_strides(shape))
    return 0 in shape or all(size == 1 or own == dense for size, own, dense in axes)


def span_of(shape: tuple[int, ...], strides: tuple[int, ...]) -> tuple[int, int]:
    """The lowest element and the one after the highest, counted from the first."""
    if 0 in shape:
        return 0, 0
    reaches = [(size - 1) * stride for size, stride in zip(shape, strides)]
    return sum(reach for reach in reaches if reach < 0), sum(reach for reach in reaches if reach > 0) + 1


@dataclass(frozen=True, eq=False)
class View:
    """An array of any library. On the device it lies `address - base` bytes past an aligned address."""

    dtype: DType
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    """In elements."""
    address: int
    base: int
    """The start of the allocation that it is a view of, as far as its library tells."""
    is_writable: bool
    owner: object
    """Keeps the memory alive."""

    def extent(self) -> tuple[int, int]:
        """The address of its lowest byte, and the one after its highest."""
        low, high = span_of(self.shape, self.strides)
        return self.address + low * self.dtype.itemsize, self.address + high * self.dtype.itemsize


def is_torch_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _base_of(array: Any) -> int:
    """Follows what each view was made from. NumPy's stride tricks put an object of their own in between."""
    base = sys.maxsize
    while array is not None:
        if is_torch_tensor(array):
            return min(base, int(array.untyped_storage().data_ptr()))
        if isinstance(array, np.ndarray):
            base = min(base, array.__array_interface__["data"][0])
        array = array.obj if isinstance(array, memoryview) else getattr(array, "base", None)
    return base


def _view_of_numpy(array: np.ndarray[Any, Any]) -> View:
    dtype = dtype_of(array.dtype)
    if any(stride % dtype.itemsize and size > 1 for size, stride in zip(array.shape, array.strides)):
        raise ArgumentError("its strides are not whole elements; copy it, as with np.ascontiguousarray")
    address, is_read_only = array.__array_interface__["data"]
    strides = tuple(stride // dtype.itemsize for stride in array.strides)
    return View(dtype, array.shape, strides, address, _base_of(array), not is_read_only, array)


def _view_of_dlpack(array: Any) -> View:
    base = None
    if is_torch_tensor(array):
        if array.device.type != "cpu":
            raise ArgumentError(_ON_A_GPU)
        if array.is_conj() or array.is_neg() or str(array.layout) != "torch.strided":
            raise ArgumentError("its memory does not hold its values as they read; make it plain, as with to_dense(), "
                                "resolve_conj() or resolve_neg()")
        array, base = array.detach(), array.untyped_storage().data_ptr()
    elif hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] not in _HOST_DEVICES:
        raise ArgumentError(_ON_A_GPU)
    address, shape, strides, code, is_writable, owner = _native.describe_dlpack(array)
    return View(dtype_of_dlpack(*code), tuple(shape), tuple(strides), address, base or address, is_writable, owner)


def view_of(array: object) -> View | None:
    """Of a NumPy array, or of anything with DLPack, the buffer protocol or `__array_interface__`; otherwise None."""
    if isinstance(array, np.ndarray):
        view = _view_of_numpy(array)
    elif hasattr(array, "__dlpack__"):
        view = _view_of_dlpack(array)
    elif hasattr(array, "__cuda_array_interface__"):
        raise ArgumentError(_ON_A_GPU)
    elif hasattr(array, "__array_interface__"):
        view = _view_of_numpy(np.asarray(array))
    else:
        try:
            exported = memoryview(array)  # type: ignore[arg-type]
        except TypeError:
            return None
        view = _view_of_numpy(np.asarray(exported))
    if view.address % view.dtype.unit_size and 0 not in view.shape:
        raise ArgumentError(f"its elements are not aligned to their {view.dtype.unit_size} bytes; copy it")
    return view
