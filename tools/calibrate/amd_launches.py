"""The launches of the probes in probes.hip, which all take a buffer and two counts."""
from collections.abc import Iterator
from dataclasses import dataclass

from launches import KIB, MIB

LINE_WORDS = 32
VECTOR_BYTES = 16
UNROLLED = 32


@dataclass(frozen=True)
class AmdLaunch:
    name: str
    kernel: str
    grid: int
    block: int
    turns: int = 0
    step: int = 0
    size: int = 256
    link: int = 0  # how many words further on each word of the buffer points

    def args(self) -> list[str]:
        """As for `gpusim --arg`."""
        words = self.size // 4
        chain = f",init=iota,start={self.link},step=1,modulo={words}" if self.link else ""
        return [f"u32[{words}]{chain}", f"u32={self.turns}", f"u32={self.step}"]


def inside_a_cu(cus: int, lanes: int) -> Iterator[AmdLaunch]:
    yield AmdLaunch("empty", "nothing", 1, lanes)
    yield AmdLaunch("launch_one_wave", "nothing", 300 * cus, lanes)
    yield AmdLaunch("launch_1024", "nothing", 50 * cus, 1024)
    for kernel in ("f32", "f64", "int_mul", "transcendental", "shuffle", "matrix", "shared_store"):
        yield AmdLaunch(f"{kernel}_rate", kernel, 1, 1024, turns=200)
    for kernel in ("f32", "f64", "int_mul", "transcendental", "shuffle", "shared_chase"):
        yield AmdLaunch(f"{kernel}_latency", kernel, 1, lanes, turns=1000)
    yield AmdLaunch("barrier_latency", "barriers", 1, 2 * lanes, turns=500)
    yield AmdLaunch("branch_latency", "branch", 1, lanes, turns=10_000)


def chases() -> Iterator[AmdLaunch]:
    for name, kernel, size, laps in (("scalar_hit", "scalar_chase", 4 * KIB, 200), ("chase_l1", "chase", 8 * KIB, 100),
                                     ("chase_l2", "chase", 256 * KIB, 16), ("chase_l3", "chase", 8 * MIB, 4),
                                     ("chase_dram", "chase", 1 * MIB, 1)):
        yield AmdLaunch(name, kernel, 1, 1, laps * size // (4 * LINE_WORDS * UNROLLED), size=size, link=LINE_WORDS)


def streams(cus: int) -> Iterator[AmdLaunch]:
    for name, kernel, size, turns in (("l2_read", "reads", 2 * MIB, 64), ("l2_write", "writes", 2 * MIB, 32),
                                      ("l3_read", "reads", 64 * MIB, 64)):
        yield AmdLaunch(name, kernel, 8 * cus, 256, turns, size // VECTOR_BYTES, size)
    vectors = 256 * MIB // VECTOR_BYTES
    yield AmdLaunch("dram_read", "reads", vectors // 256, 256, 1, vectors, 256 * MIB)
    yield AmdLaunch("dram_copy", "copies", vectors // 256, 256, 1, vectors, 512 * MIB)
    yield AmdLaunch("atomic_one_line", "atomics", 1, 1024, 200, 1)


def amd_launches(cus: int, lanes: int) -> list[AmdLaunch]:
    return [*inside_a_cu(cus, lanes), *chases(), *streams(cus)]
