"""Checks the version of Triton, and lets it and gpusim use each other's NVIDIA tools."""

import functools
import re
import sys
from pathlib import Path

import triton

from .. import _native

# Hidden arguments and the metadata of descriptors were different before.
_OLDEST = (3, 6)

if tuple(map(int, re.findall(r"\d+", triton.__version__)[:2])) < _OLDEST:
    raise ImportError(f"gpusim needs Triton {_OLDEST[0]}.{_OLDEST[1]} or later, and this is {triton.__version__}")


@functools.cache
def share_cuda_tools() -> None:
    """Triton's wheel holds ptxas and nvdisasm. conda-forge's finds them on PATH, so only in an active environment."""
    for folder in Path(triton.__file__).parent / "backends/nvidia/bin", Path(sys.prefix) / "bin":
        _native.add_cuda_tool_folder(str(folder))
    try:
        triton.knobs.nvidia.ptxas
    except RuntimeError:
        own = Path(sys.prefix) / "bin/ptxas"
        triton.knobs.nvidia.ptxas = str(own) if own.exists() else _native.require_cuda_tool("ptxas")
