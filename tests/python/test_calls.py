"""Keywords, sources, messages, threads and Ctrl-C."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import gpusim
from conftest import CUDA_HOME
from gpusim import options
from gpusim._keywords import options_of

SAXPY = gpusim.examples() / "saxpy.isa"
STORE = "__global__ void store(int* out) { *out = VALUE; }"
ONE = {"grid": 1, "block": 1}
ENDLESS = """
kernel count(out: ptr) {
    i = mov.u32 0
  again:
    i = add.u32 i, 1
    store.global.u32 [out + %block.x*4], i
    jump again
}"""


def stored(kernel, gpu="h100", **keywords):
    out = np.zeros(1, np.int32)
    kernel.run(gpu, args=[out], **ONE, **keywords)
    return out[0]


@pytest.mark.parametrize("name, declared, differing", [
    ("run", options.RunOptions, set()), ("sweep", options.SweepOptions, set()),
    ("compile", options.CompileOptions, {"object"}), ("occupancy", options.OccupancyOptions, {"block", "regs"})])
def test_the_declared_keywords_are_the_commands_options(name, declared, differing):
    assert set(declared.__annotations__) ^ set(options_of(name)) == differing


@pytest.mark.parametrize("keywords, message", [
    ({"max_reg": 32}, "run() has no keyword 'max_reg'; did you mean 'max_regs'?"),
    ({"svg": "x.svg"}, "it belongs to sweep()"),
    ({"max_regs": 0}, "max_regs= takes"),
    ({"max_regs": [32, 64]}, "lists are for sweep()"),
    ({"block": 2048}, "block: a block has 1 to 1024 threads"),
    ({"grid": (0, 5)}, "grid: expected one to three sizes"),
    ({"mode": "functional", "timeline": True}, 'mode="functional" has none'),
    ({"defines": {"M": 1}}, 'defines["M"]: the input has no such constant'),
    ({"check": "yes"}, "check is True or False"),
    ({"html": SAXPY}, "html= would overwrite"),
    ({"args": np.zeros(4)}, "args is a list"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_messages_speak_of_keywords(keywords, message):
    with pytest.raises(gpusim.InputError, match=re.escape(message)):
        gpusim.Kernel(SAXPY).run("toy", **keywords)


def test_files_are_written_as_the_command_writes_them(tmp_path):
    kernel = gpusim.Kernel(SAXPY, defines={"N": 64})
    kernel.run("toy", dump={"y": tmp_path / "y.npy"}, html=tmp_path / "run.html")
    assert np.load(tmp_path / "y.npy").shape == (64,) and "</html>" in (tmp_path / "run.html").read_text()
    assert kernel.compile("toy", object=True, output=tmp_path / "k.gobj") is None
    assert gpusim.Kernel(tmp_path / "k.gobj").compile("toy").kernel == "saxpy"
    assert "kernel saxpy" in str(kernel.compile("toy", output="-"))


def test_a_broken_limit_raises_with_the_result():
    with pytest.raises(gpusim.LimitError, match="cycles") as broken:
        gpusim.Kernel(SAXPY).run("toy", defines={"N": 64}, require=["no-spills", "cycles<1"])
    assert broken.value.result.timing.cycles > 1


def test_notes_are_warnings_at_the_callers_line(recwarn):
    kernel = gpusim.Kernel(SAXPY, defines={"N": 64})
    kernel.sweep("h100", max_regs=[32], quiet=True)
    assert not recwarn
    with pytest.warns(gpusim.Note, match="cannot fill") as notes:
        kernel.sweep("h100", max_regs=[32])
    assert notes[0].filename == __file__


@pytest.mark.cuda
def test_what_a_kernel_prints_comes_once(capsys):
    hello = gpusim.Kernel('#include <cstdio>\n__global__ void hello() { printf("from %d\\xff\\n", blockIdx.x); }')
    hello.run("h100", grid=2, block=1, args=[])
    assert sorted(capsys.readouterr().out.splitlines()) == ["from 0\ufffd", "from 1\ufffd"]


@pytest.mark.cuda
def test_text_is_named_in_messages_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with pytest.raises(gpusim.InputError, match=r"source-\w+\.cu\(2\): error") as refusal:
        gpusim.Kernel("__global__ void k() {\n  --block;\n}").compile("h100")
    assert "--block;" in str(refusal.value) and str(tmp_path) not in str(refusal.value)
    with pytest.raises(gpusim.KernelFault, match=r"source-\w+\.cu:1"):
        gpusim.Kernel(STORE, defines={"VALUE": 1}).run("h100", args=[None], **ONE)
    assert not list(tmp_path.iterdir())


@pytest.mark.cuda
def test_defines_and_flags_of_a_call_add_to_the_kernels():
    kernel = gpusim.Kernel(STORE, defines={"VALUE": "A + B + C", "A": 1, "B": 0}, flags="-DC=D")
    assert stored(kernel, defines={"B": 20}, flags=["-DD=(100 * 3)"]) == 321


@pytest.mark.cuda
def test_source_is_compiled_again_only_when_it_or_a_header_changes(tmp_path, monkeypatch):
    counting = tmp_path / "nvcc"
    counting.write_text(f'#!/bin/sh\necho >> {tmp_path}/runs\nPATH={CUDA_HOME}/bin:$PATH exec nvcc "$@"\n')
    counting.chmod(0o755)
    monkeypatch.setenv("GPUSIM_CUDA_COMPILER", str(counting))
    (tmp_path / "k.cu").write_text('#include "value.h"\n' + STORE)
    kernel = gpusim.Kernel(tmp_path / "k.cu")
    for value in (1, 2):
        (tmp_path / "value.h").write_text(f"#define VALUE {value}\n")
        assert stored(kernel) == stored(kernel, max_regs=32) == value
        assert (tmp_path / "runs").read_text().count("\n") == value


@pytest.mark.cuda
def test_a_header_that_is_saved_while_it_is_compiled_is_read_again(tmp_path, monkeypatch):
    header, editing = tmp_path / "value.h", tmp_path / "nvcc"
    header.write_text("#define VALUE 1\n")
    editing.write_text(f'#!/bin/sh\nPATH={CUDA_HOME}/bin:$PATH nvcc "$@" && echo "#define VALUE 2" > {header}\n')
    editing.chmod(0o755)
    monkeypatch.setenv("GPUSIM_CUDA_COMPILER", str(editing))
    (tmp_path / "k.cu").write_text('#include "value.h"\n' + STORE)
    kernel = gpusim.Kernel(tmp_path / "k.cu")
    assert [stored(kernel), stored(kernel)] == [1, 2]


@pytest.mark.cuda
@pytest.mark.parametrize("kind", ["ptx", "cubin", "fatbin"])
def test_bytes_of_a_compilers_output(kind, tmp_path, monkeypatch):
    (tmp_path / "k.cu").write_text(STORE)
    subprocess.run(["nvcc", f"-{kind}", "-arch=sm_90", "-DVALUE=7", "k.cu", "-o", "built"], cwd=tmp_path, check=True,
                   env=os.environ | {"PATH": f"{CUDA_HOME}/bin:{os.environ['PATH']}"})
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert stored(gpusim.Kernel((tmp_path / "built").read_bytes())) == 7
    assert sorted(os.listdir(tmp_path)) == ["built", "k.cu"]


@pytest.mark.hip
def test_text_is_hip_on_an_amd_gpu_and_its_assembly_runs_too():
    kernel = gpusim.Kernel(STORE, defines={"VALUE": "warpSize"})
    assembly = str(kernel.compile("mi300x", compiler="real", output="-"))
    assert stored(kernel, "mi300x") == stored(gpusim.Kernel(assembly), "mi300x") == 64


@pytest.mark.parametrize("source, message", [("missing.cu", "no such file"), (5, "not from 5"), ([], "is empty"),
                                             (b"\xff\xfe\xfd", "no cubin"),
                                             pytest.param(b"\x7fELF broken", "source-", marks=pytest.mark.cuda)])
def test_what_is_no_kernel_is_refused(source, message):
    with pytest.raises(gpusim.InputError, match=message):
        gpusim.Kernel(source).compile("h100")


def test_threads_share_a_kernel_and_an_array(saxpy):
    x, rows = np.ones(1000, np.float32), np.zeros((8, 1000), np.float32)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda a: saxpy.run("a100", grid=4, block=256, args=[1000, a, x, rows[a]]), range(8)))
    assert (rows == np.arange(8)[:, None]).all() and len({result.timing.wave_instructions for result in results}) == 1


def interrupt_when(has_started):
    """Another Python thread sends the signal, so the call must also have released the GIL."""
    def watch():
        while not has_started():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=watch, daemon=True).start()


@pytest.fixture
def ctrl_c():
    # A shell starts background jobs with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield interrupt_when
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.parametrize("method, keywords", [
    ("run", {"mode": "functional"}), ("run", {"mode": "sampled"}), ("run", {"mode": "full", "grid": 100, "jobs": 2}),
    ("sweep", {"max_regs": [24, 32, 40], "jobs": 2})])
def test_ctrl_c_ends_an_endless_kernel(method, keywords, ctrl_c):
    shares = []
    ctrl_c(lambda: shares)
    with pytest.raises(KeyboardInterrupt):
        getattr(gpusim.Kernel(ENDLESS), method)("h100", block=32, args=[gpusim.Buffer(999, "u32")],
                                                progress=shares.append, max_instructions=10**12,
                                                **{"grid": 999} | keywords)


def test_ctrl_c_ends_a_compiler_with_its_children_and_files(tmp_path, monkeypatch, ctrl_c):
    stuck, child, scratch = tmp_path / "nvcc", tmp_path / "child", tmp_path / "scratch"
    stuck.write_text(f"#!/bin/sh\nmktemp\nsleep 3600 &\necho $! > {child}.new\nmv {child}.new {child}\nwait\n")
    stuck.chmod(0o755)
    scratch.mkdir()
    monkeypatch.setenv("GPUSIM_CUDA_COMPILER", str(stuck))
    monkeypatch.setenv("TMPDIR", str(scratch))
    ctrl_c(child.exists)
    with pytest.raises(KeyboardInterrupt):
        gpusim.Kernel(STORE).compile("h100")
    assert not list(scratch.iterdir())
    command_line = Path("/proc", child.read_text().strip(), "cmdline")
    with pytest.raises((FileNotFoundError, ProcessLookupError, IndexError)):
        while command_line.read_bytes()[0]:
            time.sleep(0.01)


def test_the_interpreter_may_end_while_a_daemon_thread_simulates():
    script = f"""
import threading, gpusim
started = threading.Event()
keywords = dict(grid=1, block=32, args=[gpusim.Buffer(1, "u32")], max_instructions=10**12,
                progress=lambda _: started.set())
threading.Thread(target=gpusim.Kernel({ENDLESS!r}).run, args=["toy"], kwargs=keywords, daemon=True).start()
started.wait()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_importing_it_imports_no_heavy_library():
    script = "import sys, gpusim; print({'torch', 'triton', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_the_package_brings_the_whole_command(command):
    assert Path(command("examples").strip()) == gpusim.examples().resolve()
    count = "from ctypes import *; print(CDLL('libcudart.so.13').cudaGetDeviceCount(byref(n := c_int())), n.value)"
    assert command("exec", "--arch", "h100", "--", sys.executable, "-c", count) == "0 1\n"
