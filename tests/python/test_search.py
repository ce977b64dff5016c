"""Ranking variants, and searches as Kernel Tuner's users write them."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import gpusim

SCALE = Path(__file__).parent.parent / "data/search/scale.isa"
N = 4096


@pytest.fixture
def scale():
    return gpusim.Kernel(SCALE)


@pytest.fixture
def args():
    return [N, np.arange(1, N + 1, dtype=np.uint32), np.zeros(N, np.uint32)]


def test_rank_orders_checks_and_explains(scale, args):
    variants = [gpusim.Variant(scale, {"kind": kind}, defines=defines, paste=f"use {kind}", names=["", "", "out"])
                for kind, defines in [("slow", {"DETOUR": 50}), ("short", {"SKIP": 1}), ("plain", {}),
                                      ("twin", {"UNUSED": 1})]]
    variants += [gpusim.Variant(scale, {"kind": "huge"}, block=2048),
                 gpusim.Variant(None, {"kind": "broken"}, error=RuntimeError("it did not compile"))]
    search = gpusim.rank("h100", variants, args=args)
    assert [(row.parameters["kind"], row.verdict, row.rank) for row in search.rows] == [
        ("plain", "best", 1), ("twin", "tie", 1), ("slow", "", 2), ("short", "wrong", None), ("huge", "failed", None),
        ("broken", "failed", None)]
    assert search.best.variant is variants[2] and search.paste[0].text == "use plain"
    assert "instructions" in search.points[0].why
    assert search.points[1].why == "out[4095] is 0, not 12288; 1 element differs"
    assert search.points[5].why == "it did not compile" and search.points[5].time_us is None
    assert not args[2].any()
    assert list(search.to_frame().columns[:3]) == ["kind", "time_us", "rank"]
    assert "<svg" in search._repr_html_()
    assert pickle.loads(pickle.dumps(search)).best.parameters == {"kind": "plain"}


def test_variants_that_run_under_other_conditions_are_not_merged(scale):
    conditions = [{}, {"l2_start": "dirty"}, {"prefer_cache": "shared"}, {"l2_start": "empty"}]
    search = gpusim.rank("h100", [gpusim.Variant(scale, one, **one) for one in conditions])
    assert [row.same_as for row in search.points] == [None, None, None, 0]


@pytest.mark.parametrize("options", [{"mode": "functional"}, {"require": "no-spills"}, {"set": {"sms": 1}}])
def test_a_variant_refuses_what_it_would_ignore(scale, options):
    with pytest.raises(gpusim.ArgumentError, match=next(iter(options))):
        gpusim.Variant(scale, {}, **options)


def test_a_buffer_has_the_same_contents_wherever_it_stands(saxpy):
    x, y = gpusim.Buffer(256), gpusim.Buffer(256)
    orders = [{"x": x, "y": y}, {"y": y, "x": x}]
    variants = [gpusim.Variant(saxpy, {}, args={"n": 256, "a": 2, **order}, block=256 >> grid, grid=1 << grid)
                for grid, order in enumerate(orders)]
    assert [row.checked and not row.difference for row in gpusim.rank("h100", variants).rows] == [True, True]


@pytest.mark.cuda
def test_a_variant_adds_to_the_shared_flags():
    kernel = gpusim.Kernel("__global__ void store(int* out) { *out = A + B; }")
    search = gpusim.rank("h100", [gpusim.Variant(kernel, {}, flags="-DB=2")], flags="-DA=1", grid=1, block=1,
                         args=[gpusim.Buffer(1, "int32")], answer=[[3]])
    assert search.best.checked


@pytest.mark.cuda
def test_one_block_size_beside_a_launch_file_is_only_a_macro(tmp_path):
    (tmp_path / "k.cu").write_text("__global__ void store(int* out) { out[threadIdx.y] = BLOCK_SIZE_X; }")
    (tmp_path / "k.yaml").write_text("{program: k.cu, grid: 1, block: [32, 4], args: [{name: o, type: i32, count: 4}]}")
    kernel = gpusim.Kernel(tmp_path / "k.yaml")
    sweep = kernel.sweep("h100", max_regs=32, defines={"BLOCK_SIZE_X": 32})
    assert not isinstance(sweep, gpusim.Search) and sweep.best.occupancy.block_threads == 128
    assert isinstance(kernel.sweep("h100", defines={"BLOCK_SIZE_X": [32, 64]}), gpusim.Search)


def test_search_takes_strings_and_functions(scale, args):
    tune_params = {"block_size_x": [32, 96, 256], "TILE": [1, 2], "max_regs": [None, 4]}
    as_strings = scale.search("h100", N, args, tune_params, grid_div_x=["block_size_x", "TILE"],
                              restrictions=["64 <= block_size_x * TILE <= 192", "max_regs == 0 or TILE == 1"],
                              smem_args={"size": "block_size_x * 4"})
    as_functions = scale.search("h100", lambda p: (N, 1), args, tune_params,
                                grid_div_x=lambda p: p["block_size_x"] * p["TILE"],
                                restrictions=[lambda p: 64 <= p["block_size_x"] * p["TILE"] <= 192,
                                              lambda max_regs, TILE: not max_regs or TILE == 1],
                                shared_bytes=lambda block_size_x: block_size_x * 4)
    assert as_strings == as_functions
    assert [(*row.parameters.values(), row.grid[0], row.shared_bytes) for row in as_strings.points] == [
        (32, 2, None, 64, 128), (96, 1, None, 43, 384), (96, 1, 4, 43, 384), (96, 2, None, 22, 384)]


def test_search_agrees_with_the_command_line(scale):
    with pytest.warns(gpusim.Note, match="total of threads"):
        swept = scale.sweep("h100", blocks=[64, (32, 4)])
        search = scale.search("h100", tune_params={"block_size_x": [32, 64], "block_size_y": [1, 4]},
                              restrictions="block_size_x * block_size_y in (64, 128)")
    assert isinstance(swept, gpusim.Search)
    assert [row.timing for row in search.rows] == [row.timing for row in swept.rows]


def wrong_ones(search):
    return [row.verdict == "wrong" for row in search.points]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("skips", [[N, 0], [1, 0], [0, 1], [6, 5, 4, 3, 2, 1, 0]])
def test_the_variant_that_writes_more_is_right(scale, skips):
    search = scale.search("h100", tune_params={"SKIP": skips}, quiet=len(skips) > 2)
    assert wrong_ones(search) == [skip > 0 for skip in skips]


def test_writing_more_beats_a_majority_but_must_win_its_own_vote(scale):
    settings = [(9, 3, 32), (9, 3, 64), (9, 3, 128), (0, 4, 64), (0, 3, 64), (0, 3, 128)]
    with pytest.warns(gpusim.Note, match="Most variants leave elements untouched"):
        search = gpusim.rank("h100", [gpusim.Variant(scale, {}, defines={"SKIP": skip, "FACTOR": factor}, block=block,
                                                     grid=N // block) for skip, factor, block in settings])
    assert wrong_ones(search) == [True] * 4 + [False] * 2


def test_an_undecided_vote_warns_in_pythons_words(scale):
    with pytest.warns(gpusim.Note, match="not known which is right.*answer="):
        search = scale.search("h100", tune_params={"FACTOR": [3, 4]})
    for text in search.advice, str(search):
        assert 'with outputs=, or give verify="none"' in text


def test_an_empty_grid_fails_only_its_row(scale):
    search = gpusim.rank("h100", [gpusim.Variant(scale, {"grid": grid}, grid=grid) for grid in (0, 32)])
    assert [row.verdict for row in search] == ["best", "failed"]
    assert len(search) == 2 and search[-1].why.startswith("grid: ") and "failed: grid: " in str(search)
    assert dict(search)["best"] == 1


def test_faults_use_the_given_names(scale, args):
    options = {"defines": {"STRAY": 1}, "names": ["", "", "out"], "args": args}
    with pytest.raises(gpusim.KernelFault, match="'out'"):
        gpusim.rank("h100", [gpusim.Variant(scale, {}, **options)])
    with pytest.raises(gpusim.KernelFault, match="'out'"):
        scale.run("h100", **options)


def test_kernel_tuners_harmless_keywords_change_nothing(scale, args):
    plain = scale.search("h100", N, args, {"block_size_x": [64]})
    assert plain == scale.search("h100", N, arguments=args, tune_params={"block_size_x": [64]}, lang="CUDA", device=0,
                                 iterations=7, strategy="brute_force", verbose=True, cache=None, objective="time")
    assert scale.search("h100", strategy="linear-scan").best.checked


def test_the_launch_gives_the_axes_that_no_parameter_sets(tmp_path):
    kernel = "const ROWS = 2\nkernel idle() {\n}\n"
    (tmp_path / "bare.isa").write_text(kernel)
    (tmp_path / "k.yaml").write_text("{program: bare.isa, grid: 4, block: [32, 4]}")
    launched = gpusim.Kernel(kernel + "launch idle {\ngrid 4\nblock 32, ROWS\n}\n")
    lists = {"ROWS": [2, 3], "block_size_x": [16]}
    for source, rows in (launched, [2, 3]), (gpusim.Kernel(tmp_path / "k.yaml"), [4, 4]):
        for search in source.search("h100", 64, None, lists), source.sweep("h100", problem_size=64, defines=lists):
            assert [row.block for row in search.points] == [[16, count, 1] for count in rows]
    bare = gpusim.Kernel(tmp_path / "bare.isa")
    assert bare.search("h100", 512).best.block == [256, 1, 1]
    with pytest.raises(gpusim.InputError, match="no grid: give problem_size="):
        bare.sweep("h100", blocks=[32, 64])


def test_a_parameter_that_looks_like_a_block_size_gets_a_note():
    kernel = gpusim.Kernel("const BLOCK_SIZE = 1\nkernel idle() {\n}\n")
    with pytest.warns(gpusim.Note, match=r"block_size_names=\['BLOCK_SIZE'\]"):
        kernel.search("h100", 512, [], {"BLOCK_SIZE": [64]})
    assert kernel.search("h100", 512, [], {"BLOCK_SIZE": [64]}, block_size_names=["BLOCK_SIZE"]).best.grid[0] == 8


@pytest.mark.cuda
def test_an_answer_allows_for_tensor_cores_only_where_they_are_used():
    kernel = gpusim.Kernel("""
        #include <mma.h>
        using namespace nvcuda::wmma;
        __global__ void product(const float* a, const float* b, float* c) {
        #if TENSOR
          fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> left;
          fragment<matrix_b, 16, 16, 8, precision::tf32, row_major> right;
          fragment<accumulator, 16, 16, 8, float> sum;
          fill_fragment(sum, 0);
          load_matrix_sync(left, a, 8);
          load_matrix_sync(right, b, 16);
          mma_sync(sum, left, right, sum);
          store_matrix_sync(c, sum, 16, mem_row_major);
        #else
          for (int i = threadIdx.x; i < 256; i += 32)
            for (int k = 0; k < 8; ++k) c[i] += 1.005f * a[i / 16 * 8 + k] * b[k * 16 + i % 16];
        #endif
        }""")
    a, b = (np.random.default_rng(1).standard_normal(shape, np.float32) for shape in [(16, 8), (8, 16)])
    search = kernel.search("h100", 32, [a, b, np.zeros((16, 16), np.float32)], {"TENSOR": [1, 0]}, block=32,
                           answer=[None, None, a @ b])
    assert wrong_ones(search) == [False, True]


def test_an_answer_outvotes_the_majority(scale, args):
    def verdicts(answer, **options):
        search = scale.search("h100", N, args, {"SKIP": [1, 0], "block_size_x": [64, 128]}, answer=answer,
                              restrictions="SKIP or block_size_x == 64", **options)
        return [row.verdict for row in search.points]

    answer = [None, None, 3.0 * args[1]]
    assert verdicts(answer) == verdicts({"y": 3 * args[1]}) == ["wrong", "wrong", "best"]
    assert verdicts(answer, verify=lambda wanted, got, atol: got[2][-1] == 0)[2] == "wrong"
    with pytest.raises(gpusim.InputError, match=r"no variant computes the answer.*y\[0\] is 3, not 1"):
        verdicts([None, None, args[1]])
    with pytest.raises(ZeroDivisionError):
        verdicts(answer, verify=lambda wanted, got: 1 // 0)


@pytest.mark.parametrize("dtype", [np.float64, np.int32, np.float16])
def test_an_answer_by_name_takes_the_type_of_its_buffer(saxpy, dtype):
    ones = np.ones(256, np.float32)
    search = saxpy.search("h100", 256, [256, 2, ones, ones.copy()], block=64, answer={"y": np.full(256, 3, dtype)})
    assert search.best.checked


def test_an_answer_takes_the_type_of_a_launchs_buffer(scale):
    assert scale.search("h100", block=np.array([128]), answer={"y": 3.0 * np.arange(1, N + 1)}).best.checked


def test_an_answer_follows_views(scale):
    memory = np.arange(2 * N, dtype=np.uint32)
    backwards = gpusim.Pointer(memory[:N - 1:-1], 1 - N)
    for answer in [None, None, 3 * memory[N - 1::-1]], {"y": 3 * memory[N - 1::-1]}:
        assert scale.search("h100", N, [N, memory[:N], backwards], answer=answer).best.checked


def test_progress_rises_and_can_stop_a_search(scale):
    shares = []

    def stop_halfway(done):
        shares.append(done)
        if done > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        scale.search("h100", tune_params={"DETOUR": range(10000, 10010)}, progress=stop_halfway)
    assert shares == sorted(shares) and shares[-1] < 1


@pytest.mark.parametrize("options, message", [
    ({"restrictions": ["TILES > 1"]}, r"restrictions\[0\]: 'TILES' is not a parameter; did you mean 'TILE'"),
    ({"restrictions": "TILE >"}, "invalid syntax"),
    ({"restrictions": lambda p: False}, "leave no variant"),
    ({"answer": [None, None]}, "holds no array"),
    ({"answer": [None, np.zeros(N)]}, "answer has 2 items and args has 3"),
    ({"answer": [None, None, np.zeros(3)]}, "has the shape"),
    ({"outputs": "z"}, "no buffer named 'z'"),
    ({"prun": 2}, r"search\(\) has no keyword 'prun'; did you mean 'prune'"),
    ({"strategy": "genetic_algorithm"}, "no use for Kernel Tuner's strategy"),
    ({"lang": "OpenCL"}, "no use for Kernel Tuner's lang"),
])
def test_mistakes_are_refused(scale, args, options, message):
    with pytest.raises(gpusim.InputError, match=message):
        scale.search("h100", N, args, {"TILE": [1]}, **options)


@pytest.mark.cuda
def test_a_kernel_written_for_kernel_tuner():
    kernel = gpusim.Kernel("""
        #ifndef kernel_tuner
        #error it is not being tuned
        #endif
        __global__ void sums(float* out, const float* in) {
          __shared__ float parts[block_size_x];
          float sum = 0;
          #pragma unroll loop_unroll_factor_i
          for (int i = threadIdx.x; i < 1024; i += block_size_x) sum += in[blockIdx.x * 1024 + i];
          parts[threadIdx.x] = sum;
          __syncthreads();
          if (threadIdx.x > 0) return;
          for (int i = 1; i < block_size_x; ++i) sum += parts[i];
          out[blockIdx.x % grid_size_x] = sum;
        }""")
    rows = np.random.default_rng(1).standard_normal((8, 1024), np.float32)
    search = kernel.search("h100", 8, [np.zeros(8, np.float32), rows],
                           {"block_size_x": [32, 128], "loop_unroll_factor_i": [2]}, grid_div_x=[],
                           answer=[rows.sum(axis=1), None])
    assert [row.checked and not row.difference for row in search.rows] == [True, True]
    assert f"-Dblock_size_x={search.best.block[0]}" in [line.text for line in search.paste]
