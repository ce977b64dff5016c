"""What following a sweep's advice costs on the real GPU, and how far real gains lie from predicted ones."""
import statistics
from dataclasses import dataclass

from measured import NO_CAP, Cases, Point
from simulator import table

TIE = 0.02  # as kTie
# Builds predicted slower than this never compete with today's, so their large errors say nothing about advice.
LEAST_CONTENDER = 0.9
LARGEST_CAP = "255"
Ranges = dict[bool, tuple[float, float]]  # by whether either build spills: real over predicted speed-up


@dataclass(frozen=True)
class Change:
    """From today's build to a capped one."""
    today: Point
    capped: Point

    @property
    def speedup(self) -> float:
        return self.today.cycles / self.capped.cycles

    @property
    def real_speedup(self) -> float:
        return self.today.real_cycles / self.capped.real_cycles

    @property
    def spills(self) -> bool:
        return we_spill(self.today) or we_spill(self.capped)

    def likely(self, ranges: Ranges) -> tuple[float, float]:
        low, high = ranges[self.spills]
        return self.speedup * low, self.speedup * high


def we_spill(point: Point) -> bool:
    return bool(point.ours["allocation"]["spill_store_bytes"])


def today(points: list[Point]) -> Point | None:
    return next((point for point in points if point.real["budget"] == NO_CAP), None)


def contenders(cases: Cases) -> list[Change]:
    """Without the caps that change nothing, whose gain is known exactly."""
    changes = [Change(untouched, point) for points in cases.values() if (untouched := today(points))
               for point in points if point.cycles != untouched.cycles]
    return [change for change in changes if change.speedup >= LEAST_CONTENDER]


def gain_ranges(sets: list[Cases]) -> Ranges:
    """From the first decile to the last, in whichever set of kernels they lie further out."""
    ranges = {}
    for spills in (False, True):
        deciles = [statistics.quantiles((change.real_speedup / change.speedup for change in contenders(cases)
                                         if change.spills == spills), n=10, method="inclusive") for cases in sets]
        ranges[spills] = round(min(1, *(one[0] for one in deciles)), 2), round(max(1, *(one[-1] for one in deciles)), 2)
    return ranges


def advised(points: list[Point], ranges: Ranges) -> Point:
    """The rule of sim/analyse/recommendation.cpp."""
    by_time, untouched = sorted(points, key=lambda point: point.cycles), today(points)
    if not untouched:
        return by_time[0]
    changes = [Change(untouched, point) for point in by_time]
    clear = [change.capped for change in changes if change.speedup > 1 + TIE and change.likely(ranges)[0] > 1]
    if not clear:
        return untouched
    twins = [point for point in clear[1:] if point.cycles <= (1 + TIE) * clear[0].cycles and not we_spill(point)
             and point.ours["occupancy"]["blocks_per_sm"] == clear[0].ours["occupancy"]["blocks_per_sm"]]
    is_real = clear[0].ours["compiler"]["name"] != "built-in"
    return twins[0] if twins and is_real and clear[0].real["budget"] == LARGEST_CAP else clear[0]


def loss(chosen: Point, points: list[Point]) -> float:
    """How much slower than the best one a build really is."""
    return chosen.real_cycles / min(point.real_cycles for point in points) - 1


def advice_row(title: str, cases: Cases, ranges: Ranges) -> list[str]:
    sweeps = [case for case in cases.values() if sum(point.real["budget"] != NO_CAP for point in case) >= 3]
    row = [title, f"{statistics.mean(loss(advised(sweep, ranges), sweep) for sweep in sweeps):.1%}"]
    choices = [(Change(untouched, advised(sweep, ranges)), sweep) for sweep in sweeps if (untouched := today(sweep))]
    if not choices:
        return row + ["not measured"] * 4
    spans = [(change.likely(ranges), change.real_speedup) for change in contenders(cases)]
    return row + [f"{statistics.mean(loss(change.today, sweep) for change, sweep in choices):.1%}",
                  f"{max(max(1 / change.real_speedup - 1, 0) for change, _ in choices):.1%}",
                  f"{sum(change.capped is not change.today for change, _ in choices)} of {len(choices)}",
                  f"{statistics.mean(low <= real <= high for (low, high), real in spans):.0%}"]


def advice_table(rows: list[list[str]]) -> str:
    return table(["kernels, GPU and code", "the advice loses", "doing nothing loses", "worst harm", "told to change",
                  "gains within their range"], rows)


def ranges_source(ranges: dict[str, Ranges]) -> str:
    """The text of sim/analyse/gain_ranges.def."""
    rows = [f"GPUSIM_GAIN_RANGE({str(compiler == 'real').lower()}, {str(spills).lower()}, {low:.2f}, {high:.2f})\n"
            for compiler, by_spills in ranges.items() for spills, (low, high) in by_spills.items()]
    return ("// Written by tools/validate/validate.py: the first and last decile of real over predicted speed-ups.\n"
            "// (the code timed is the code that the GPU ran, either build spills, low, high)\n" + "".join(rows))
