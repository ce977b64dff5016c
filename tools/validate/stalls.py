#!/usr/bin/env python3
"""Sets gpusim's stalls beside those that Nsight Compute sampled on an H100. Needs ptxas, and no GPU.

With CASE:BUDGET, lists that build's instructions that disagree most. Without, ranks the disagreements of the corpus.
"""
import argparse
import csv
import fnmatch
import gzip
import os
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measured import CORPUS, Point
from simulator import ROOT, Simulator, table

# Nsight Compute's categories that the model has under another name.
FOLDED = {"imc": "short_sb", "membar": "long_sb", "misc": "wait", "sleep": "wait"}
Stalls = dict[tuple[int, str], float]  # by offset and category, in wave cycles


@dataclass(frozen=True)
class Comparison:
    point: Point
    instructions: dict[int, str]
    ours: Stalls
    real: Stalls

    @property
    def name(self) -> str:
        return f"{self.point.real['case']}:{self.point.real['budget']}"

    def gaps(self) -> Stalls:
        """Ours less the GPU's, as a share of all the GPU's wave cycles."""
        whole = sum(self.real.values())
        return {key: (self.ours.get(key, 0) - self.real.get(key, 0)) / whole for key in self.ours | self.real}


def stalls_in(rows: list[dict[str, str]]) -> Stalls:
    stalls: Stalls = defaultdict(float)
    for row in rows:
        for column, value in row.items():
            if column.startswith("stall_") and value:
                category = column.removeprefix("stall_")
                stalls[int(row["offset"], 16), FOLDED.get(category, category)] += float(value)
    return stalls


def compare(simulator: Simulator, corpus: Path, build: dict[str, str], options: list[str]) -> Comparison:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "stalls.csv"
        report = simulator.run("h100", corpus / "timed" / f"{build['case']}.yaml", "--compiler", "real",
                               "--max-regs", build["budget"], "--stalls", file, *options)
        rows = list(csv.DictReader(file.read_text().splitlines()))
    with gzip.open(corpus / "instructions" / f"{build['case']}.csv.gz", "rt") as sampled:
        samples = stalls_in([row for row in csv.DictReader(sampled) if row["budget"] == build["budget"]])
    wave_cycles = float(build["achieved_warps_per_sm"]) * float(build["sm_active_cycles"]) * 132
    scale = wave_cycles / max(sum(samples.values()), 1)
    return Comparison(Point(build, report), {int(row["offset"], 16): row["instruction"] for row in rows},
                      stalls_in(rows), {key: scale * count for key, count in samples.items()})


def by_category(stalls: Stalls) -> Counter[str]:
    sums: Counter[str] = Counter()
    for (_, category), cycles in stalls.items():
        sums[category] += round(cycles)
    return sums


def describe_build(one: Comparison, count: int) -> str:
    whole, gaps = sum(one.real.values()), one.gaps()
    ours, real = by_category(one.ours), by_category(one.real)
    categories = [[name, f"{ours[name] / whole:.1%}", f"{real[name] / whole:.1%}"]
                  for name, cycles in (ours | real).most_common() if cycles > whole / 200]
    worst = sorted(sorted(gaps, key=lambda key: -abs(gaps[key]))[:count])
    lines = [[f"{key[0]:04x}", f"`{one.instructions.get(key[0], '')}`", key[1], f"{one.ours.get(key, 0) / whole:.1%}",
              f"{one.real.get(key, 0) / whole:.1%}"] for key in worst]
    return (f"{one.name} takes {one.point.cycles:,} cycles, against the GPU's {one.point.real_cycles:,} "
            f"({one.point.error:+.1%}). Shares are of the GPU's wave cycles.\n\n"
            + table(["stall", "ours", "GPU"], categories) + "\n"
            + table(["offset", "instruction", "stall", "ours", "GPU"], lines))


def rank(comparisons: list[Comparison], count: int) -> str:
    """A build's error goes to the categories that differ in its direction, and each launch weighs the same."""
    builds = Counter(one.point.real["case"] for one in comparisons)
    blame: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for one in comparisons:
        error, case = one.point.error, one.point.real["case"]
        ours, real = by_category(one.ours), by_category(one.real)
        excess = ours - real if error > 0 else real - ours
        for category, cycles in excess.items():
            share = abs(error) * cycles / excess.total() / builds[case] / len(builds)
            blame[category, "too long" if error > 0 else "too short"][case] += share
    ranked = sorted(blame.items(), key=lambda item: -sum(item[1].values()))[:count]
    return table(["stall", "ours is", "points of the mean error", "most of all in"],
                 [[*key, f"{100 * sum(cases.values()):.2f}",
                   ", ".join(f"`{case}`" for case in sorted(cases, key=lambda case: -cases[case])[:4])]
                  for key, cases in ranked])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="*", metavar="CASE:BUDGET", help="may be a pattern, such as 'sgemm*:auto'")
    parser.add_argument("--corpus", type=Path, default=CORPUS)
    parser.add_argument("--gpusim", type=Path, default=ROOT / "build" / "gpusim")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--rows", type=int, default=12)
    args = parser.parse_args()
    with open(args.corpus / "h100.csv") as file:
        builds = [row for row in csv.DictReader(file)
                  if any(fnmatch.fnmatch(f"{row['case']}:{row['budget']}", name) for name in args.builds or ["*"])]
    if not builds:
        parser.error(f"no build matches {' '.join(args.builds)}")
    options = [f"--set={setting}" for setting in args.set]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        comparisons = list(pool.map(lambda build: compare(Simulator(args.gpusim), args.corpus, build, options), builds))
    comparisons = [one for one in comparisons if one.real]
    print("\n".join(describe_build(one, args.rows) for one in comparisons) if args.builds
          else rank(comparisons, args.rows), end="")


if __name__ == "__main__":
    main()
