"""What Triton's launcher would hand to the driver, as the keywords of `Kernel.run`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arguments import Buffer, TensorMap, as_sizes
from ..errors import ArgumentError, InputError
from ..kernel import Kernel
from ._compiler import Compiled
from .tensors import Tensor

SCRATCH_NAMES = ("global_scratch", "profile_scratch")
# By CUtensorMapSwizzle.
_SWIZZLE_BYTES = (0, 32, 64, 128)
# Above this, Triton sets cudaFuncCachePreferShared, which leaves the smallest L1.
_STATIC_SHARED_LIMIT = 48 * 1024


@dataclass(frozen=True)
class Launch:
    kernel: Kernel
    options: dict[str, Any]
    names: list[str]
    """Of `options["args"]`."""
    compiled: Compiled


def _scalar(kind: str, value: Any) -> Any:
    if kind == "bf16":
        return np.float32(value).tobytes()[2:]
    bits = max(8, int(kind.lstrip("iufp")))
    return np.dtype(f"{kind[0]}{bits // 8}").type(value)


def _descriptor(name: str, given: Any, mapped: dict[str, Any] | None) -> Iterator[tuple[str, Any]]:
    """Where the compiler used no tensor map, a pointer and a second copy of the sizes stand in for it."""
    def sizes(part: str, kind: str) -> Iterator[tuple[str, Any]]:
        return ((f"{name}_{part}{axis}", _scalar(kind, size)) for axis, size in enumerate(getattr(given, part)))

    if mapped is None:
        yield name, given.base._pointer()
        yield from ((f"{part}_again", size) for part, size in [*sizes("shape", "i64"), *sizes("strides", "i64")])
        yield f"{name}_padding", _scalar("u1", given.padding == "nan")
    elif mapped["fp4_padded"]:
        raise InputError(f"{name}: gpusim has no tensor maps of padded 4-bit floats")
    else:
        yield name, TensorMap(given.base._pointer(), mapped["block_size"], shape=given.shape, strides=given.strides,
                              swizzle=_SWIZZLE_BYTES[mapped["swizzle"]], fill=given.padding, by="value")
    yield from sizes("shape", "i32")
    yield from sizes("strides", "i64")


def _flattened(name: str, kind: Any, value: Any, maps: Iterator[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    if isinstance(kind, tuple):
        for index, (item_kind, item) in enumerate(zip(kind, value)):
            yield from _flattened(f"{name}_{index}", item_kind, item, maps)
    elif kind.startswith("tensordesc"):
        yield from _descriptor(name, value, next(maps, None))
    elif kind.startswith("*"):
        if not isinstance(value, Tensor | None):
            raise ArgumentError(f"{name} is a pointer, and takes an array, not {value!r:.40}")
        yield name, value and value._pointer()
    elif kind != "constexpr":
        try:
            yield name, _scalar(kind, value)
        except (OverflowError, TypeError, ValueError):
            raise ArgumentError(f"{name} is of the type {kind}, which cannot hold {value!r:.40}") from None


def _grid_of(grid: Any, arguments: dict[str, Any]) -> tuple[int, ...]:
    if grid is None:
        raise ArgumentError("a launch needs grid=: one to three sizes, or a function of the arguments that gives them")
    return as_sizes(grid(dict(arguments)) if callable(grid) else grid, "grid")


def resources_of(compiled: Compiled) -> dict[str, Any]:
    metadata = compiled.kernel.metadata
    return {"block": metadata.num_warps * metadata.target.warp_size, "shared_bytes": metadata.shared,
            "cluster": metadata.num_ctas if metadata.num_ctas > 1 else None}


def machine_code_of(compiled: Compiled) -> Kernel:
    """AMD's assembly needs no disassembler."""
    code = compiled.kernel.asm
    return Kernel(code["cubin"] if "cubin" in code else code.get("amdgcn") or code["hsaco"], compiled.kernel.name)


def launch_of(compiled: Compiled, grid: Any) -> Launch:
    metadata = compiled.kernel.metadata
    maps = iter(getattr(metadata, "tensordesc_meta", None) or ())
    named = [pair for name, kind in compiled.signature.items()
             for pair in _flattened(name, kind, compiled.arguments[name], maps)]
    sizes = _grid_of(grid, compiled.arguments)
    sizes = (sizes[0] * metadata.num_ctas, *sizes[1:]) if sizes else sizes
    for name in SCRATCH_NAMES:
        size = getattr(metadata, f"{name}_size", 0) * math.prod(sizes)
        named.append((name, Buffer(size, "uint8") if size else None))
    options = resources_of(compiled) | {"grid": sizes, "args": [value for _, value in named], "l2_start": "dirty"}
    if metadata.target.backend == "cuda" and metadata.shared > _STATIC_SHARED_LIMIT:
        options["prefer_cache"] = "shared"
    return Launch(machine_code_of(compiled), options, [name for name, _ in named], compiled)
