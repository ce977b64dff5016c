"""Calls gpusim, and lays results out as Markdown."""
import json
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Report = dict[str, Any]


@dataclass(frozen=True)
class Simulator:
    program: Path

    def run(self, arch: str, launch: Path, *options: object) -> Report:
        command = [str(self.program), "run", "--arch", arch, str(launch), "--jobs", "1", "--format", "json",
                   *map(str, options)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)}\n{done.stderr}")
        report: Report = json.loads(done.stdout)
        return report


def table(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    return "".join("| " + " | ".join(map(str, row)) + " |\n" for row in [header, ["---"] * len(header), *rows])
