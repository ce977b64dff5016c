#!/usr/bin/env python3
"""Runs the kernels of tests/data/kernels on a real GPU and records a CRC-32 of each one's output.

Needs nvcc, CuPy and Triton. Usage: record_kernels.py FOLDER_OF_KERNELS OUTPUT_FOLDER
"""
import importlib
import re
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

BLOCKS, THREADS, INPUT_WORDS = 4, 128, 4096
SHARED_BYTES = 16384


def random_word(index: int) -> int:
    """Element `index` of a launch file's u32 buffer with `init: random, seed: 1`."""
    z = (1 << 32) + index + 0x9E3779B97F4A7C15
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return (z ^ z >> 31) % 2**32


def crc_on_gpu(ptx: Path, kernel: str, spare_pointers: int) -> int:
    cupy = importlib.import_module("cupy")
    source = cupy.array([random_word(index) for index in range(INPUT_WORDS)], dtype="u4")
    out = cupy.zeros(BLOCKS * THREADS, dtype="u4")
    function = cupy.RawModule(path=str(ptx), enable_cooperative_groups=True).get_function(kernel)
    function((BLOCKS,), (THREADS,), (source, out) + (out,) * spare_pointers, shared_mem=SHARED_BYTES)
    return zlib.crc32(out.get().tobytes())


def record_cuda(source: Path, scratch: Path) -> list[str]:
    ptx = scratch / f"{source.stem}.ptx"
    subprocess.run(["nvcc", "-ptx", "-arch=sm_80", "--expt-relaxed-constexpr", source, "-o", ptx], check=True)
    kernels = re.findall(r"^KERNEL\((\w+)\)", source.read_text(), re.MULTILINE)
    return [f"{crc_on_gpu(ptx, kernel, 0):08x} {source.name} {kernel}\n" for kernel in kernels]


def record_triton(folder: Path, output: Path) -> list[str]:
    """Also leaves each kernel's PTX in `output`, since the tests run without Triton."""
    sys.path.insert(0, str(folder))
    compiler = importlib.import_module("triton.compiler")
    target = importlib.import_module("triton.backends.compiler").GPUTarget("cuda", 80, 32)
    lines = []
    for kernel in importlib.import_module("triton_kernels").KERNELS:
        text = compiler.compile(compiler.ASTSource(kernel, {"source": "*i32", "out": "*i32"}), target=target).asm["ptx"]
        ptx = output / f"{kernel.__name__}.ptx"
        ptx.write_text(text)
        lines.append(f"{crc_on_gpu(ptx, kernel.__name__, 2):08x} {ptx.name} {kernel.__name__}\n")
        without_debug_data = re.split(r"\s*\.section", text)[0] + "\n"
        ptx.write_text(re.sub(r'(\.file\s+\d+ ")[^"]*/', r"\1", without_debug_data))
    return lines


def main(folder: Path, output: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, open(output / "kernels.txt", "w") as recorded:
        for source in sorted(folder.glob("*.cu")):
            recorded.writelines(record_cuda(source, Path(scratch)))
        recorded.writelines(record_triton(folder, output))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
