"""What the tests of the package share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gpusim

CUDA_HOME = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "gpusim/cuda"
# Each marker, with the variable under which it may not skip, and whether its tools are there.
TOOLS = {
    "cuda": ("GPUSIM_TEST_CUDA", (CUDA_HOME / "bin/nvdisasm").exists() or shutil.which("nvdisasm")),
    "hip": ("GPUSIM_TEST_HIP", CUDA_HOME.with_name("rocm").exists() or Path("/opt/rocm").exists()),
}

SAXPY = """
kernel saxpy(n: u32, a: f32, x: ptr, y: ptr) {
    i = mad.u32 %block.x, %block_size.x, %thread.x
    end if cmp.ge.u32 i, n
    xi = load.global.f32 [x + i*4]
    yi = load.global.f32 [y + i*4]
    sum = mad.f32 a, xi, yi
    store.global.f32 [y + i*4], sum
}
"""


def pytest_configure(config):
    for marker in TOOLS:
        config.addinivalue_line("markers", f"{marker}: needs that vendor's compiler")
    config.addinivalue_line("filterwarnings", "ignore::gpusim.Note")


def pytest_runtest_setup(item):
    for marker, (variable, is_there) in TOOLS.items():
        if item.get_closest_marker(marker) and not is_there and not os.environ.get(variable):
            pytest.skip(f"it needs tools/install-{marker}")


@pytest.fixture
def saxpy():
    """y = a * x + y, with parameters n, a, x and y."""
    return gpusim.Kernel(SAXPY)


@pytest.fixture
def command():
    """Runs the package's `gpusim` command, and gives what it prints, parsed if that is JSON."""

    def run(*words):
        text = subprocess.check_output([sys.executable, "-m", "gpusim", *map(str, words)], text=True)
        return json.loads(text) if "json" in words else text

    return run
