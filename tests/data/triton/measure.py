"""Times every configuration of kernels.py on this machine's GPU, as triton.autotune would, and prints CSV."""
import contextlib
import csv
import statistics
import sys

import torch
import triton
from triton.runtime.errors import OutOfResources, PTXASError

from kernels import PROBLEMS

ROUNDS = 5


def tensor(*shape):
    return (2 * torch.rand(shape, device="cuda") - 1).half()


def launch(problem, config):
    if config.pre_hook:
        config.pre_hook({**dict(zip(problem.kernel.arg_names, problem.args)), **config.all_kwargs()})
    return problem.kernel[problem.grid](*problem.args, **config.all_kwargs())


def microseconds(problem, config):
    try:
        # Triton prints the PTX that ptxas refuses.
        with contextlib.redirect_stdout(None):
            return 1000 * triton.testing.do_bench(lambda: launch(problem, config), warmup=5, rep=25,
                                                  return_mode="median")
    except (OutOfResources, PTXASError):
        return None


def measure(problems):
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["problem", "config", "registers", "shared_bytes", "time_us", "least_us", "most_us"])
    for name, make in problems.items():
        problem = make(tensor)
        # The rounds alternate between configurations, so that a drifting clock favours none.
        rounds = [[microseconds(problem, config) for config in problem.configs] for _ in range(ROUNDS)]
        for config, times in zip(problem.configs, zip(*rounds)):
            if None in times:
                table.writerow([name, config, *[""] * 5])
                continue
            kernel = launch(problem, config)
            table.writerow([name, config, kernel.n_regs, kernel.metadata.shared,
                            *(f"{summary(times):.2f}" for summary in (statistics.median, min, max))])


if __name__ == "__main__":
    measure(PROBLEMS)
