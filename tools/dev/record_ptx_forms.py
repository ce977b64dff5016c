#!/usr/bin/env python3
"""Runs every form of tests/data/ptx_forms/patterns.txt on a real GPU and records a CRC-32 of each one's results.

Needs ptxas and CuPy. Usage: record_ptx_forms.py FOLDER_OF_FORMS OUTPUT_FOLDER
"""
import importlib
import itertools
import lzma
import re
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

THREADS = 1024
BATCH = 40


def expand(pattern: str) -> list[str]:
    parts = re.split(r"<([^<>]*)>", pattern)
    choices = [part.split("|") if index % 2 else [part] for index, part in enumerate(parts)]
    return ["".join(choice) for choice in itertools.product(*choices)]


def kernel_text(harness: str, forms: list[str]) -> str:
    head, body, tail = re.split(r"// begin|// end", harness)
    return head + "".join(body.replace("FORM", form.lstrip("~")) for form in forms) + tail


def assemble(text: str, cubin: Path) -> str:
    """Returns ptxas's complaints."""
    source = cubin.with_suffix(".ptx")
    source.write_text(text)
    done = subprocess.run(["ptxas", "-arch=sm_90", "--maxrregcount=64", source, "-o", cubin], capture_output=True,
                          text=True)
    return done.stderr if done.returncode else ""


def accepted(harness: str, forms: list[str], cubin: Path) -> list[str]:
    """Drops the forms that ptxas rejects, and leaves the rest assembled in `cubin`."""
    while complaints := assemble(text := kernel_text(harness, forms), cubin):
        lines = text.splitlines()
        wrong = {lines[int(number) - 1].strip() for number in re.findall(r"line (\d+); (?:error|fatal)", complaints)}
        kept = [form for form in forms if f"{{ {form.lstrip('~')} }}" not in wrong]
        if kept == forms:
            sys.exit(complaints)
        forms = kept
    return forms


def run_on_gpu(cubin: Path, count: int) -> list[bytes]:
    cupy = importlib.import_module("cupy")
    out = cupy.zeros((count, THREADS), dtype="u8")
    cupy.RawModule(path=str(cubin)).get_function("forms")((1,), (THREADS,), (out,))
    return [row.tobytes() for row in out.get()]


def main(folder: Path, output: Path) -> None:
    harness = (folder / "harness.ptx").read_text()
    patterns = [line for line in (folder / "patterns.txt").read_text().splitlines() if not line.startswith("#")]
    forms = [form for pattern in patterns for form in expand(pattern)]
    results: dict[str, bytes] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for first in range(0, len(forms), BATCH):
            cubin = Path(scratch) / f"{first}.cubin"
            if batch := accepted(harness, forms[first:first + BATCH], cubin):
                results.update(zip(batch, run_on_gpu(cubin, len(batch))))
    exact = {form: data for form, data in results.items() if not form.startswith("~")}
    (output / "recorded.txt").write_text("".join(f"{zlib.crc32(data):08x} {form}\n" for form, data in exact.items()))
    # The values themselves, for finding out why a form differs.
    (output / "values.txt").write_text("".join(f"{form}\n" for form in results))
    (output / "values.xz").write_bytes(lzma.compress(b"".join(results.values()), preset=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
