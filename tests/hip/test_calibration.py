#!/usr/bin/env python3
"""Measures a simulated card with the HIP probes, and expects fit.py to find the figures that the card was given.

With no argument the card is a small MI100. Two arguments name another base and its number of CUs.
"""
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import DATA, FENCE, PROCESSORS, clang, clang_for_hip, skip_without_compiler

TOOLS = DATA.parents[2] / "tools" / "calibrate"
CLOCK_MHZ = 1500
CARD = {"dispatch.launch_overhead": 7000, "instructions.f64.interval": 16, "instructions.f64.latency": 16,
        "instructions.transcendental.interval": 24, "instructions.transcendental.latency": 24,
        "instructions.matrix.interval": 48, "instructions.shared.latency": 72,
        "instructions.branch.latency": 32, "instructions.scalar_load.latency": 60, "instructions.global.latency": 96,
        "shared.store_address_passes": 6, "l2.latency": 300, "dram.latency": 800}


def main():
    skip_without_compiler()
    base, cus = (sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else ("mi100", 8)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "card.yaml").write_text(json.dumps({"extends": base, "sms": cus, "clock_mhz": CLOCK_MHZ, **CARD}))
        (folder / "fence.h").write_text(FENCE)
        clang("-x", "c++", "-std=c++17", "-D__HIP_PLATFORM_AMD__", "-shared", "-fPIC",
              DATA / "simulated_runtime.hip", "-o", folder / "runtime.so")
        hipcc = folder / "hipcc"
        hipcc.write_text(f'#!/bin/sh\nexec {" ".join(clang_for_hip(base))} -include {folder}/fence.h "$@" '
                         f'-no-hip-rt -Wl,{folder}/runtime.so\n')
        hipcc.chmod(0o755)
        device = f"{PROCESSORS[base]}:xnack- {cus} {CLOCK_MHZ}000 {32 if base == 'rx7900xtx' else 64}"
        subprocess.run([TOOLS / "measure_amd.py", folder / "card.json", "--hipcc", hipcc], check=True,
                       env=os.environ | {"SIMULATED_GPU": str(folder / "card.yaml"), "SIMULATED_DEVICE": device})
        common = [folder / "card.json", "--gpusim", os.environ["GPUSIM"]]
        with open(folder / "fitted.yaml", "w") as fitted:
            said = subprocess.run([TOOLS / "fit.py", *common, "--base", base], stdout=fitted, stderr=subprocess.PIPE,
                                  text=True).stderr
        print(said)
        found = {key: float(value) for key, value in re.findall(r"(\S+) = ([\d.]+),", said)}
        assert not [key for key, value in CARD.items() if abs(found[key] / value - 1) > 0.1], found
        replayed = subprocess.check_output([TOOLS / "replay.py", *common, "--arch", folder / "fitted.yaml"], text=True)
        print(replayed)
        assert float(re.search(r"mean error ([\d.]+)%", replayed)[1]) < 2


if __name__ == "__main__":
    main()
