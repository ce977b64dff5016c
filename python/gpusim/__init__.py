"""gpusim runs GPU kernels on a model of a GPU, and says which register budget is fastest and why.

>>> kernel = gpusim.Kernel("stencil.cu", name="stencil3d")
>>> result = kernel.run("h100", grid=(24, 64), block=(32, 8), args=[768, x, out])
>>> sweep = kernel.sweep("h100", grid=(24, 64), block=(32, 8), args=[768, x, out])
>>> result.timing.cycles, sweep.best.allocation.vgprs, sweep.advice
"""

import importlib
from typing import TYPE_CHECKING

from . import _native
from .arguments import Buffer, Pointer, TensorMap, Texture
from .errors import ArgumentError, Error, InputError, InternalError, KernelFault, LimitError, Note
from .gpu import Gpu, gpus, occupancy
from .installation import examples
from .kernel import Kernel
from .results import Build, OccupancyResult, OccupancyTable, Point, Result, Sweep
from .search import Row, Search, Variant, rank

__version__: str = _native.version

__all__ = [
    "ArgumentError", "Buffer", "Build", "Error", "Gpu", "InputError", "InternalError", "Kernel", "KernelFault",
    "LimitError", "Note", "OccupancyResult", "OccupancyTable", "Point", "Pointer", "Result", "Row", "Search", "Sweep",
    "TensorMap", "Texture", "Variant", "examples", "gpus", "occupancy", "rank",
]

if TYPE_CHECKING:
    from . import triton as triton  # noqa: F401
else:

    def __getattr__(name):
        # Importing Triton takes a second, and it may not be installed.
        if name == "triton":
            return importlib.import_module("gpusim.triton")
        raise AttributeError(f"module 'gpusim' has no attribute '{name}'")
