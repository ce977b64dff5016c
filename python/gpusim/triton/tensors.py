"""Any array as the tensor that Triton expects."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, Literal, TypeGuard

import numpy as np
from triton.runtime.jit import TensorWrapper

from ..arguments import Buffer, Pointer, Shaped
from ..dtypes import dtype_of
from ..errors import ArgumentError
from ..views import is_torch_tensor, span_of, view_of

# Triton specialises on whether an address is a multiple of this.
_ALIGNMENT = 16


class Tensor(Shaped):
    """A NumPy array, a `gpusim.Buffer` or anything with DLPack, with the methods of a PyTorch tensor that Triton calls.

    Arguments become one by themselves. Make one to get strides in elements, or as the base of a `TensorDescriptor`.
    """

    def __init__(self, array: Any) -> None:
        self._original = array
        self._is_writable = True
        # What gpusim is given in its place, and the element of that at which it starts.
        self._target, self._offset = array, 0
        if isinstance(array, Buffer) or is_torch_tensor(array) and array.device.type != "cpu":
            self._type = dtype_of(array.dtype)
            self.shape = tuple(array.shape)
            self._strides = tuple(array.stride())
            self._skew = 0 if isinstance(array, Buffer) else array.storage_offset() * self._type.itemsize
            if not isinstance(array, Buffer):
                self._stand_in_for(array)
        elif view := view_of(array):
            self._type, self.shape, self._strides = view.dtype, view.shape, view.strides
            self._skew = view.address - view.base
        else:
            raise ArgumentError(f"a {type(array).__name__} is no array")
        self.dtype: Any = getattr(array, "dtype", self._type)

    def _stand_in_for(self, tensor: Any) -> None:
        """Integers on a GPU may be indices or masks, so they are copied. Floats and meta tensors are generated."""
        if tensor.is_meta or tensor.is_floating_point():
            return self._generate(None)
        before = self._skew % _ALIGNMENT // self._type.itemsize
        count = before + span_of(self.shape, self._strides)[1]
        copied = tensor.as_strided([count], [1], tensor.storage_offset() - before).cpu()
        self._target = copied.as_strided(self.shape, self._strides, before)

    def _generate(self, init: Literal["zero"] | None) -> None:
        """A Buffer takes its place, as well aligned as it is."""
        low, high = span_of(self.shape, self._strides)
        self._offset = -low + (self._skew + low * self._type.itemsize) % _ALIGNMENT // self._type.itemsize
        self._target = (Buffer(self._offset + high, self._type, init) if self._offset else
                        Buffer(self.shape, self._type, init, strides=self._strides))

    @property
    def _is_on_a_gpu(self) -> bool:
        return is_torch_tensor(self._original) and self._original.device.type not in ("cpu", "meta")

    def _pointer(self) -> Pointer:
        return Pointer(self._target, self._offset)

    def element_size(self) -> int:
        return self._type.itemsize

    def data_ptr(self) -> int:
        """Only as aligned as the address that it will have on the device."""
        return self._skew

    def ptr_range(self) -> int:
        """The bytes of its allocation, by which Triton decides on AMD's buffer instructions."""
        if is_torch_tensor(self._original):
            return int(self._original.untyped_storage().size())
        return self._skew + span_of(self.shape, self._strides)[1] * self._type.itemsize

    def zero_(self) -> Tensor:
        """For a `pre_hook` and `reset_to_zero`. Only a run zeroes the user's own array."""
        if isinstance(self._target, Buffer) or not self._is_writable:
            self._generate("zero")
        elif is_torch_tensor(self._target):
            self._target.detach().zero_()
        else:
            np.asarray(self._target)[...] = 0
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._original, name)

    def __repr__(self) -> str:
        return f"Tensor(shape={self.shape}, dtype={self.dtype})"


def is_descriptor(value: object) -> bool:
    """Triton and Gluon each have a class for these."""
    return type(value).__name__ == "TensorDescriptor"


def _is_array(value: object) -> bool:
    return isinstance(value, (Buffer, memoryview)) or hasattr(value, "__dlpack__") or hasattr(
        value, "__array_interface__") or hasattr(value, "__cuda_array_interface__")


def _is_tuple(value: object) -> TypeGuard[tuple[Any, ...]]:
    return isinstance(value, tuple)


def map_leaves(change: Callable[[Any], Any], value: Any) -> Any:
    """Goes into tuples, named ones too."""
    if not _is_tuple(value):
        return change(value)
    items = [map_leaves(change, item) for item in value]
    return getattr(value, "_make", tuple)(items)


class Adapter:
    """Makes a call's values fit for Triton. An array that is given twice stays one."""

    def __init__(self, writes: bool) -> None:
        self._writes = writes
        self.tensors: dict[int, Tensor] = {}

    def __call__(self, value: Any) -> Any:
        return map_leaves(self._adapted, value)

    def _adapted(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, TensorWrapper):
            reinterpreted = copy.copy(self._adapted(value.base))
            reinterpreted.dtype = value.dtype
            return reinterpreted
        if is_descriptor(value):
            descriptor = copy.copy(value)
            descriptor.base = self._adapted(value.base)
            return descriptor
        if not isinstance(value, Tensor) and not _is_array(value):
            return value
        if id(value) not in self.tensors:
            tensor = self.tensors[id(value)] = copy.copy(value) if isinstance(value, Tensor) else Tensor(value)
            tensor._is_writable = self._writes
        return self.tensors[id(value)]
