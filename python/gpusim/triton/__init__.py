"""Triton kernels, compiled ahead of time for any GPU, and ranked without one.

>>> ranking = gpusim.triton.rank(matmul, "h100", grid=grid, args=[a, b, c, m, n, k], configs=configs)
>>> print(ranking)  # the table, why the others lose, and the winner to paste

With a GPU, `triton.autotune(configs, key, prune_configs_by=gpusim.triton.prune(3))` times three of them.
"""

from . import _installation  # noqa: F401
from .kernel import TritonKernel
from .pruning import prune
from .ranking import ConfigVariant, Ranking, rank
from .tensors import Tensor

__all__ = ["ConfigVariant", "Ranking", "Tensor", "TritonKernel", "prune", "rank"]
