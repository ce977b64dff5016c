"""Checks includes: each goes to its own layer or one below, and each .cpp has the header of its name."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# From the bottom up. A file belongs to the longest of these that its path starts with.
LAYERS = [
    "isa/support/",
    "isa/ir/",
    "isa/target/",
    "isa/options/",
    "isa/front/",
    "isa/front/text/",
    "isa/front/ptx/",
    "isa/front/vendor/",
    "isa/front/sass/",
    "isa/front/amdgcn/",
    "isa/analysis/",
    "isa/link/",
    "isa/opt/",
    "isa/select/",
    "isa/schedule/",
    "isa/alloc/",
    "isa/machine/",
    "isa/check/",
    "isa/",
    "sim/config/yaml/",
    "sim/config/",
    "sim/device/",
    "sim/toolchain/",
    "sim/exec/",
    "sim/input/",
    "sim/timing/time.",
    "sim/timing/memory/",
    "sim/timing/",
    "sim/run/",
    "sim/analyse/",
    "sim/driver/",
    "sim/api/",
    "tools/gpusim/options/",
    "tools/gpusim/report/",
    "tools/gpusim/study/",
    "tools/gpusim/cli/",
    "tools/gpusim/",
    "python/native/",
]

# The two entries and the stand-ins' exports declare nothing; the library's header is installed under another path; the
# two widths of vector share one.
WITHOUT_HEADER = ("tools/gpusim/main.cpp", "python/native/module.cpp", "exports.cpp", "sim/api/gpusim.cpp",
                  "x86/avx2.cpp", "x86/avx512.cpp")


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


def missing_header(file: Path) -> list[str]:
    name = file.relative_to(ROOT).as_posix()
    if file.suffix != ".cpp" or name.endswith(WITHOUT_HEADER):
        return []
    include = f'#include "{name.removesuffix(".cpp")}.hpp"'
    return [] if include in file.read_text(encoding="utf-8") else [f"{name} lacks {include}"]


def missing_fmt_header(file: Path) -> list[str]:
    """From version 11, fmt's headers no longer bring these along; Debian 12's still do, so the build would not tell."""
    text = file.read_text(encoding="utf-8")
    needs = [("fmt::join", "<fmt/ranges.h>"), ("<fmt/core.h>", "<fmt/format.h>")]
    return [f"{file.relative_to(ROOT)} needs {header}" for used, header in needs if used in text and header not in text]


if __name__ == "__main__":
    files = [file for top in ("isa", "sim", "tools", "python") for file in sorted((ROOT / top).rglob("*.[ch]pp"))]
    problems = [problem for file in files for problem in upward_includes(file) + missing_header(file)]
    problems += [problem for file in [*files, *ROOT.glob("tests/**/*.[ch]pp")] for problem in missing_fmt_header(file)]
    sys.exit("\n".join(problems) or None)
