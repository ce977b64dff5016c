#!/usr/bin/env python3
"""At every budget, pastes gpusim's line into the source and holds its figures against clang's own remarks.

With no arguments it checks tests/data/amdgcn/pressure.hip; otherwise each SOURCE:KERNEL:THREADS that is given.
"""
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import DATA, FENCE, PROCESSORS, attempt, clang_for_hip, skip_without_compiler

GOALS = {"mi100": range(1, 11), "mi250x": range(1, 9), "mi300x": range(1, 9), "rx7900xtx": (5, 6, 7, 8, 9, 10, 12, 16)}


def remarks(source, kernel, arch, line):
    text = source.read_text()
    if line:
        text = re.sub(r"__launch_bounds__\([^)]*\)", "", text).replace("__global__", f"__global__ {line}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.hip").write_text(FENCE + text)
        said = subprocess.run([*clang_for_hip(arch), "--cuda-device-only", "-O3", "-S", "k.hip",
                               "-Rpass-analysis=kernel-resource-usage"], cwd=folder, capture_output=True,
                              text=True, check=True).stderr
    own, = (part for part in said.split("Function Name: ")[1:] if re.match(rf"{kernel}\s|_Z\d+{kernel}", part))
    figures = dict(re.findall(r"remark: +(\w+)(?: \[\S+\])?: (\d+) \[", own))
    return [int(figures.get(key, 0)) for key in ("VGPRs", "AGPRs", "TotalSGPRs", "ScratchSize", "Occupancy")]


def compare(source, kernel, threads, arch):
    """Yields whether they agree, for each budget that can be had."""
    for goal in (None, *GOALS[arch]):
        done = attempt("compile", "--arch", arch, source, "--kernel", kernel, "--block", threads, "--compiler", "real",
                       "--format", "json", *(("--min-waves", goal) if goal else ()))
        if done.returncode != 0:
            print(source.name, arch, goal, done.stderr.strip(), flush=True)
            assert goal
            continue
        report = json.loads(done.stdout)
        ours = [*(report["allocation"][key] for key in ("vgprs", "agprs", "sgprs", "scratch_bytes")),
                report["occupancy"]["compiler_waves_per_simd"]]
        theirs = remarks(source, kernel, arch, report["compiler"]["flags"][-1] if goal else None)
        if ours != theirs:
            print(source.name, arch, goal, "ours", ours, "clang's", theirs, flush=True)
        yield ours == theirs


def main():
    skip_without_compiler()
    cases = [word.split(":") for word in sys.argv[1:] or [f"{DATA}/pressure.hip:pressure:128"]]
    agreed = [same for source, kernel, threads in cases for arch in PROCESSORS
              for same in compare(Path(source), kernel, threads, arch)]
    print(f"{sum(agreed)} of {len(agreed)} builds agree with clang's remarks")
    assert all(agreed) and len(agreed) > len(cases) * len(PROCESSORS)


if __name__ == "__main__":
    main()
