"""What the tests of HIP share: running gpusim, and whether AMD's compiler is there."""
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data" / "amdgcn"
PROCESSORS = {"mi100": "gfx908", "mi250x": "gfx90a", "mi300x": "gfx942", "rx7900xtx": "gfx1100"}
SKIPPED = 77
LIBRARIES = Path(os.environ.get("XDG_DATA_HOME", Path.home() / ".local/share"), "gpusim/rocm/lib/amdgcn/bitcode")
# Debian 12's headers call a fence that the device libraries no longer have.
FENCE = """#include <hip/hip_runtime.h>
#if HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR <= 2
#define FENCE(s) (o == 2 ? __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, s) : \\
  o == 3 ? __builtin_amdgcn_fence(__ATOMIC_RELEASE, s) : __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, s))
extern "C" __device__ __forceinline__ void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order o,
                                                                   __memory_scope scope) {
  scope == __memory_scope_work_group ? FENCE("workgroup") : FENCE("agent");
}
#endif
"""


def attempt(*words):
    return subprocess.run([os.environ["GPUSIM"], *map(str, words)], capture_output=True, text=True)


def gpusim(*words):
    done = attempt(*words, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def read_buffer(path, letter):
    raw = Path(path).read_bytes()
    return [value for value, in struct.iter_unpack(letter, raw[10 + int.from_bytes(raw[8:10], "little"):])]


def write_buffer(path, letter, values):
    header = repr({"descr": {"Q": "<u8", "f": "<f4", "e": "<f2", "d": "<f8"}[letter], "fortran_order": False,
                   "shape": (len(values),)}).ljust(117) + "\n"
    packed = struct.pack(f"<H118s{len(values)}{letter}", 118, header.encode(), *values)
    Path(path).write_bytes(b"\x93NUMPY\1\0" + packed)


def output_of(*words, letter="i", buffer="out"):
    with tempfile.TemporaryDirectory() as folder:
        gpusim("run", *words, "--dump", f"{buffer}={folder}/out.npy")
        return read_buffer(f"{folder}/out.npy", letter)


def has_compiler():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.hip").write_text("__global__ void k() {}\n")
        done = attempt("compile", "--arch", "mi100", "--compiler", "real", Path(folder, "k.hip"))
    assert done.returncode == 0 or os.environ.get("GPUSIM_TEST_HIP") != "1", done.stderr
    return done.returncode == 0


def skip_without_compiler():
    if not has_compiler():
        sys.exit(SKIPPED)


def newest_clang():
    newest = next(filter(None, (shutil.which(f"clang++-{version}") for version in range(30, 18, -1))), "amdclang++")
    return str(Path(shutil.which(newest)).resolve().with_name("clang++"))


def clang(*words, **options):
    return subprocess.run([newest_clang(), "-w", *map(str, words)], check=True, **options)


def clang_for_hip(arch):
    """The start of a command that owes nothing to gpusim."""
    return [newest_clang(), "-w", "-x", "hip", f"--offload-arch={PROCESSORS[arch]}", "--rocm-path=/usr",
            f"--rocm-device-lib-path={LIBRARIES}", f"-D__AMDGCN_WAVEFRONT_SIZE={32 if arch == 'rx7900xtx' else 64}"]
