"""Checks that includes go one way: from a layer to itself or to one below it."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# From the bottom up. A file belongs to the longest of these that its path starts with.
LAYERS = [
    "isa/support/",
    "isa/ir/",
    "isa/text/",
    "isa/ptx/",
    "isa/target/",
    "isa/analysis/",
    "isa/mechanisms.",
    "isa/compile_options.",
    "isa/passes/",
    "isa/schedule/",
    "isa/alloc/",
    "isa/",
    "sim/yaml/",
    "sim/arch/",
    "sim/source/",
    "sim/launch/",
    "sim/exec/",
    "sim/memory/",
    "sim/core/",
    "sim/study/",
    "sim/library/",
    "tools/report/",
    "tools/cli/",
    "tools/",
    "tests/",
]


def layer_of(path: str) -> str:
    layers = [layer for layer in LAYERS if path.startswith(layer)]
    if not layers:
        sys.exit(f"{path} is in no layer; name it from the project's folder, or add its layer to tests/layers.py")
    return max(layers, key=len)


def upward_includes(file: Path) -> list[str]:
    name = file.relative_to(ROOT).as_posix()
    own = layer_of(name)
    # A name without a folder is a file that the build generates.
    included = re.findall(r'^#include "([^"]*/[^"]*)"', file.read_text(encoding="utf-8"), re.MULTILINE)
    return [
        f"{name} includes {header}, but {layer_of(header)} lies above {own}"
        for header in included
        if LAYERS.index(layer_of(header)) > LAYERS.index(own)
    ]


if __name__ == "__main__":
    files = [file for top in ("isa", "sim", "tools") for file in sorted((ROOT / top).rglob("*.[ch]pp"))]
    sys.exit("\n".join(problem for file in files for problem in upward_includes(file)) or None)
