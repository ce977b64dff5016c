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
    Path(path).write_bytes(b"\x93NUMPY\1\0" + struct.pack(f"<H118s{len(values)}{letter}", 118, header.encode(), *values))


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


def clang(*words, **options):
    newest = next(filter(None, (shutil.which(f"clang++-{version}") for version in range(30, 18, -1))), "amdclang++")
    return subprocess.run([Path(shutil.which(newest)).resolve(), "-w", *map(str, words)], check=True, **options)
