"""The `gpusim` command and its examples, which the package holds as an installed prefix."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

_PREFIX = Path(__file__).parent / "_prefix"


def examples() -> Path:
    """The folder of example kernels and launch files."""
    return _PREFIX / "share/gpusim/workloads"


def _become(program: str) -> NoReturn:
    # Python ignores these, which the program would inherit.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(_PREFIX / "bin" / program, [program, *sys.argv[1:]])


def main() -> NoReturn:
    _become("gpusim")


def install_cuda() -> NoReturn:
    _become("gpusim-install-cuda")


def install_hip() -> NoReturn:
    _become("gpusim-install-hip")
