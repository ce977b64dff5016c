"""Ranking `triton.Config`s, and pruning them for `triton.autotune`."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import gpusim

triton = pytest.importorskip("triton")
import triton.language as tl  # noqa: E402

sys.path.append(str(Path(__file__).parents[1] / "data/triton"))
import kernels  # noqa: E402

N = 1 << 18


@triton.jit
def double(x, y, n, BLOCK: tl.constexpr, EVEN: tl.constexpr = False, FLAW: tl.constexpr = ""):
    tl.static_assert(BLOCK > 1, "a block of one is too small")
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + at) if EVEN else tl.load(x + at, at < n)
    if FLAW == "fault":
        values += tl.load(x + at + 2 * n)
    tl.store(y + at, values if FLAW == "wrong" else 2 * values, at < n)


def grid(meta):
    return (triton.cdiv(meta["n"], meta["BLOCK"]),)


def blocks(*sizes, **more):
    return [triton.Config({"BLOCK": size, **more}) for size in sizes]


def shapes(n=N):
    return [gpusim.Buffer(n), gpusim.Buffer(n), n]


@pytest.mark.parametrize("gpu", ["h100", "mi300x"])
def test_the_losers_have_reasons_and_the_winner_can_be_pasted(gpu):
    configs = [*blocks(16, 1, 1024, N), *blocks(1024, FLAW="wrong")]
    configs[3].kwargs["BLOCK"] = 1 << 15
    done = []
    ranking = gpusim.triton.rank(double, gpu, grid=grid, args=shapes(), configs=configs, progress=done.append)
    assert ranking.config is configs[2] and set(ranking.configs) == {configs[0], configs[2], configs[3]}
    small, refused, _, large, wrong = ranking.points
    assert "a block of one is too small" in refused.error
    assert small.why and "grid of 8" in large.why
    assert (wrong.verdict, wrong.difference.buffer) == ("wrong", "y")
    assert ranking.paste[0].text in str(ranking) and eval(ranking.paste[0].text) == configs[2]
    assert done == sorted(done) and 0 < done[0] < done[-1] <= 1
    assert pickle.loads(pickle.dumps(ranking)).to_dict() == ranking.to_dict()


def test_what_cannot_launch_fails_and_ptxas_prints_nothing(capsys):
    problem = kernels.matmul_problem(lambda *shape: gpusim.Buffer(shape, "float16"), 256, 256, 256)
    configs = [{"BLOCK_M": rows, "BLOCK_N": rows, "BLOCK_K": steps, "GROUP": 8, "num_stages": 4, "maxnreg": cap}
               for rows, steps, cap in [(64, 32, None), (128, 32, 32), (64, 256, None)]]
    ranking = gpusim.triton.rank(problem.kernel, "h100", grid=problem.grid, args=problem.args, configs=configs)
    assert [row.verdict for row in ranking.points] == ["best", "failed", "failed"]
    assert "Insufficient registers" in ranking.points[1].error and "shared memory" in ranking.points[2].error
    assert capsys.readouterr().out == ""


def test_decorators_give_the_configurations_and_further_arguments():
    def keep_small(configs, named_args, **keywords):
        return [config for config in configs if config.kwargs["BLOCK"] <= named_args["n"]]

    configs = blocks(8, 1024, 4096)
    with_heuristic = triton.heuristics({"EVEN": lambda values: values["x"].numel() % values["BLOCK"] == 0})(double)
    tuned = triton.autotune(configs, ["n"], prune_configs_by={"early_config_prune": keep_small})(with_heuristic)
    x, y = np.arange(4000, dtype=np.float32), np.zeros(4000, np.float32)
    ranking = gpusim.Kernel(tuned).rank("h100", grid=grid, args=[x, y, 4000])
    assert set(ranking.configs) == set(configs[:2]) and not y.any()
    result = gpusim.Kernel(tuned).run("h100", grid=grid, args=[x, y, 4000])
    assert result.timing.blocks == ranking.best.timing.blocks and (y == 2 * x).all()


@triton.jit
def total(x, out, SPLIT: tl.constexpr):
    part = tl.sum(tl.load(x + tl.program_id(0) * (1024 // SPLIT) + tl.arange(0, 1024 // SPLIT)))
    if SPLIT == 1:
        tl.store(out, part)
    else:
        tl.atomic_add(out, part)


def zero_out(values):
    values["out"].zero_()


@pytest.mark.parametrize("hook, of_autotune", [(zero_out, {}), (None, {"pre_hook": zero_out}),
                                               (None, {"reset_to_zero": ["out"]})])
def test_an_output_is_zeroed_as_triton_would_but_only_by_a_run(hook, of_autotune):
    tuned = triton.autotune([triton.Config({"SPLIT": split}, pre_hook=hook) for split in (1, 4)], [], **of_autotune)
    x, out = np.ones(1024, np.float32), np.full(2, 100, np.float32)
    launch = {"grid": lambda meta: (meta["SPLIT"],), "args": [x, out[:1]]}
    assert len(gpusim.triton.rank(tuned(total), "h100", **launch, answer=[None, [1024]]).configs) == 2
    assert list(out) == [100, 100]
    gpusim.Kernel(tuned(total)).run("h100", **launch)
    assert list(out) == [1024, 100]


def test_the_line_to_paste_has_what_was_timed():
    ranking = gpusim.triton.rank(double, "mi300x", grid=grid, args=shapes(), num_warps=8, configs=[{"BLOCK": 1024}])
    assert ranking.paste[0].text == "triton.Config({'BLOCK': 1024}, num_warps=8, num_stages=2)"
    with pytest.raises(gpusim.ArgumentError, match="num_warps is given both"):
        gpusim.triton.rank(double, "h100", grid=grid, args=shapes(), num_warps=8, configs=blocks(1024))


def test_a_mistake_in_the_call_is_raised_once():
    with pytest.raises(gpusim.ArgumentError, match="missing 1 required positional argument: 'n'"):
        gpusim.triton.rank(double, "h100", grid=grid, args=shapes()[:2], configs=blocks(64, 128))
    with pytest.raises(gpusim.ArgumentError, match="no configuration of double"):
        gpusim.triton.rank(double, "h100", grid=grid, args=shapes())
    with pytest.raises(gpusim.ArgumentError, match="no Triton kernel"):
        gpusim.triton.rank(double.fn, "h100", grid=grid, args=shapes(), configs=blocks(64))


def timed_by_autotune(monkeypatch, configs, pruning, args):
    """Triton's own autotuner, with the launch and the GPU's clock left out."""
    launched = []
    monkeypatch.setattr(double, "run", lambda *args, **keywords: launched.append(keywords))

    def do_bench(launch, quantiles):
        launch()
        return [1.0] * 3

    triton.autotune(configs, ["n"], prune_configs_by=pruning, do_bench=do_bench)(double)[grid](*args[:2], n=args[2])
    return [(keywords["BLOCK"], keywords.get("FLAW")) for keywords in launched[:-1]]


def test_autotune_times_only_the_first(monkeypatch):
    torch = pytest.importorskip("torch")
    # Without a loop, the stages change nothing.
    twins = [triton.Config({"BLOCK": size}, num_stages=stages) for size in (512, 1024) for stages in (2, 3)]
    pruning = gpusim.triton.prune(2, "h100", early_config_prune=lambda configs, *_, **__: configs[1:])
    args = [torch.empty(N, device="meta"), torch.empty(N, device="meta"), N]
    timed = timed_by_autotune(monkeypatch, blocks(2048, 1, 8, 16) + twins, pruning, args)
    assert sorted(timed) == [(512, None), (1024, None)]
    assert len(pruning["early_config_prune"].ranking.points) == 7


def test_what_gpusim_cannot_run_is_timed_too(monkeypatch):
    with pytest.warns(gpusim.Note, match="could not run 1 of"):
        timed = timed_by_autotune(monkeypatch, blocks(16, 1024) + blocks(64, FLAW="fault"),
                                  gpusim.triton.prune(1, "h100"), shapes())
    assert timed == [(1024, None), (64, "fault")]
    with pytest.warns(gpusim.Note, match="all 2 are timed"):
        timed = timed_by_autotune(monkeypatch, blocks(64, 128, FLAW="fault"), gpusim.triton.prune(1, "h100"), shapes())
    assert len(timed) == 2
