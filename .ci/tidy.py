#!/usr/bin/env python3
"""Runs clang-tidy on the translation units of a finished build, but for those that passed with the same contents.

A unit is a whole folder where the build makes one of it, since most of clang-tidy's time goes to the headers that all
its files share. A pass is remembered under a digest of the linter, its settings, the command and every file that the
unit reads, in GPUSIM_TIDY_CACHE (default: ~/.cache/gpusim/tidy).
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("GPUSIM_TIDY_CACHE") or Path.home() / ".cache" / "gpusim" / "tidy")


@dataclass
class Unit:
    source: Path
    folder: Path
    flags: list[str]


def read_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        # nanobind's own sources are compiled too.
        if "cmake_pch" in entry["file"] or "nanobind" in Path(entry["file"]).parts:
            continue
        # clang cannot read another compiler's precompiled header, so only what decides the meaning of the code stays.
        words = shlex.split(entry["command"])
        flags = [word for word in words if word.startswith(("-D", "-I", "-std="))]
        flags += [f"-isystem{folder}" for word, folder in zip(words, words[1:]) if word == "-isystem"]
        if "gpusim_python" in entry["command"]:
            # Python's headers do not see that clang 14 has these.
            flags.append("-D_Py_USE_GCC_BUILTIN_ATOMICS=1")
        units.append(Unit(Path(entry["file"]), Path(entry["directory"]), flags))
    return units


def without_root(text: bytes) -> bytes:
    """Lets checkouts of the same sources share their passes."""
    return text.replace(bytes(ROOT), b"")


@functools.cache
def file_digest(file: str) -> bytes:
    return hashlib.sha256(without_root(Path(file).read_bytes())).digest()


@functools.cache
def linter_identity() -> bytes:
    return subprocess.check_output(["clang-tidy", "--version"]) + (ROOT / ".clang-tidy").read_bytes()


def unit_digest(unit: Unit) -> str:
    rule = subprocess.check_output(["clang++", "-M", "-MT", "unit", *unit.flags, unit.source],
                                   cwd=unit.folder, text=True)
    digest = hashlib.sha256(linter_identity() + without_root(shlex.join(unit.flags).encode()))
    for file in shlex.split(rule.replace("\\\n", " "))[1:]:
        digest.update(without_root(file.encode()) + file_digest(str(unit.folder / file)))
    return digest.hexdigest()


def lint(unit: Unit) -> str:
    """Gives "cached", "passed" or "failed"."""
    stamp = CACHE / unit_digest(unit)
    if stamp.exists():
        return "cached"
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(unit.source), "--", *unit.flags]
    done = subprocess.run(command, cwd=unit.folder, capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout + done.stderr, end="", flush=True)
        return "failed"
    stamp.touch()
    return "passed"


def main(build: Path) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lint, read_units(build)))
    print("clang-tidy:", ", ".join(f"{outcomes.count(one)} {one}" for one in ("passed", "cached", "failed")))
    return int("failed" in outcomes)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build"))
