"""Results against the command line's, and their declared types against the records."""

import html
import pickle
import sys
import types
import typing
import xml.etree.ElementTree as xml

import pytest

import gpusim
from gpusim._record import Record, attribute_of, field_types

SPILLS = gpusim.examples() / "lessons/spills.isa"
SAXPY = gpusim.examples() / "saxpy.isa"


@pytest.fixture(scope="module")
def sweep():
    return gpusim.Kernel(SAXPY).sweep("h100", defines={"N": [1024, 4096, 0]}, max_regs=[None, 24])


def conforms(value, hint):
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return any(conforms(value, part) for part in parts)
    if origin is typing.Literal:
        return value in parts
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        return isinstance(value, origin) and all(conforms(item, parts[-1]) for item in items)
    if isinstance(value, Record):
        assert_typed(value)
    return type(value) is hint


def assert_typed(record):
    """Every key is declared with its type, and every field that cannot be None is there."""
    kind, hints = type(record), field_types(type(record))
    for name in map(attribute_of, record.keys()):
        if not isinstance(getattr(kind, name, None), property):
            assert name in hints, f"{kind.__name__} does not declare {name}"
            assert conforms(getattr(record, name), hints[name]), f"{kind.__name__}.{name} is not {hints[name]}"
    if "error" not in record:
        assert [name for name in hints if not hasattr(record, name)] == []


def test_the_declared_types_are_those_of_the_records(sweep):
    matmul = gpusim.Kernel(gpusim.examples() / "warpgroup_matmul.isa")
    for record in [sweep, gpusim.Kernel(SAXPY).run("mi100", defines={"N": 64}, explain="all"),
                   gpusim.Kernel(SAXPY).sweep("mi100", defines={"N": 64}, max_sgprs=[32, 102]),
                   gpusim.Kernel(SPILLS).compile("h100", max_regs=16, explain="spills"), matmul.compile("h100"),
                   gpusim.Kernel(gpusim.examples() / "cudadma/saxpy.isa").run("c2050", mode="sampled"),
                   gpusim.occupancy("h100", block=1024, vgprs=255, shared_bytes=1024),
                   gpusim.occupancy("h100", block=128, vgprs=32, cluster=4), gpusim.Gpu("mi300x")]:
        assert_typed(record)


def test_results_and_reports_are_the_command_lines(command, sweep):
    kernel = gpusim.Kernel(SAXPY, defines={"N": 1024})
    for result, words in [
        (kernel.run("a100", max_regs=24, timeline=True), ["run", "-DN=1024", "-aa100", "--max-regs=24", "--timeline"]),
        (kernel.compile(gpusim.Gpu("a100", {"sms": 2})), ["compile", "-DN=1024", "-aa100", "--set=sms=2"]),
        (sweep, ["sweep", "-DN=1024,4096,0", "-ah100", "--max-regs=auto,24"]),
    ]:
        assert str(result) + "\n" == command(*words, SAXPY)
        assert result.to_dict() == command(*words, SAXPY, "--format", "json")


def test_a_sweep_gives_points_where_the_json_has_indices(sweep):
    assert sweep.best == sweep.points[sweep["best"]] and sweep.best.verdict == "best"
    assert sweep.best.define == {"N": 1024} and sweep.best.allocation.vgprs == sweep.best["allocation.vgprs"]
    failed = sweep.points[-1]
    with pytest.raises(AttributeError, match="no 'timing', since it failed: "):
        failed.timing


def test_a_functional_run_says_why_it_has_no_time():
    timing = gpusim.Kernel(SAXPY).run("toy", defines={"N": 64}, mode="functional").timing
    with pytest.raises(AttributeError, match="times nothing"):
        timing.cycles


def test_everything_is_pickled(sweep, saxpy):
    gpu = gpusim.Gpu("h100", {"l2": {"latency": 300}})
    for original in (sweep, sweep.best, gpu, gpusim.occupancy(gpu, block=64, vgprs=40)):
        copy = pickle.loads(pickle.dumps(original))
        assert copy == original and str(copy) == str(original)
    assert pickle.loads(pickle.dumps(saxpy)).compile(gpu) == saxpy.compile(gpu)
    with pytest.raises(gpusim.InputError) as refusal:
        gpusim.Kernel("kernel k() {\n  nonsense\n}").compile(gpu)
    assert pickle.loads(pickle.dumps(refusal.value)).line == 2


def test_frames(sweep, monkeypatch):
    pytest.importorskip("pandas")
    frame = sweep.to_frame()
    assert len(frame) == len(sweep.points) and frame["timing.cycles"].min() == sweep.best.timing.cycles
    assert set(frame["define.N"]) == {1024, 4096, 0}
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="needs pandas"):
        sweep.to_frame()


def test_a_notebook_shows_the_chart_and_the_report(sweep, tmp_path):
    assert "<svg" in sweep._repr_html_() and html.escape(str(sweep)) in sweep._repr_html_()
    sweep.save_svg(tmp_path / "chart.svg")
    sweep.save_html(tmp_path / "page.html")
    assert xml.parse(tmp_path / "chart.svg").getroot().tag.endswith("svg")
    assert sweep._repr_html_() in (tmp_path / "page.html").read_text()


def test_users_text_stays_text():
    gpu = gpusim.Gpu("toy", {"name": "<script>x</script>"})
    shown = gpusim.Kernel(SAXPY).sweep(gpu, defines={"N": [64, "<b>"]})._repr_html_()
    assert "&lt;script&gt;" in shown and "&lt;b&gt;" in shown and "<script" not in shown and "<b>" not in shown


def test_occupancy_from_counts_and_from_a_report(tmp_path):
    counted = gpusim.occupancy("a100", block=(32, 8), vgprs=64)
    assert counted.blocks_per_sm == counted.occupancy.blocks_per_sm == 4 and counted.limiters == ["vgprs"]
    assert gpusim.occupancy("a100", block=256, regs=65).limits.vgprs.gains_at == 64
    log = tmp_path / "build.log"
    log.write_text("ptxas info    : Compiling entry function 'k' for 'sm_80'\nptxas info    : Used 64 registers\n")
    assert gpusim.occupancy("a100", log, block=256).kernels[0].occupancy.blocks_per_sm == 4


def test_overrides_change_a_gpu():
    half = gpusim.Gpu(gpusim.Gpu("h100", {"sms": 10, "l2.latency": 300}), {"sms": 66})
    assert (half.sms, half.vendor, half.machine_code) == (66, "nvidia", "sm_90") and "latency: 300" in half.to_yaml()
    assert half != gpusim.Gpu("h100") and "mi300x" in gpusim.gpus()
    with pytest.raises(gpusim.InputError, match="did you mean"):
        gpusim.Gpu("h100", {"l2.latenzy": 1})
