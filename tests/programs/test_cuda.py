"""Runs CUDA programs on the stand-in runtime. The nvcc is the first on PATH, so another toolkit can be tried too."""
import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
GPUSIM = Path(os.environ["GPUSIM"])
STAND_INS = GPUSIM.parent / "runtime"
INSTALLED = Path(os.environ.get("XDG_DATA_HOME", Path.home() / ".local/share"), "gpusim/cuda/bin")
NVCC = shutil.which("nvcc") or shutil.which("nvcc", path=INSTALLED)
SCRATCH = tempfile.TemporaryDirectory()


@functools.cache
def built(name, *words, runtime="shared"):
    handle, program = tempfile.mkstemp(prefix=Path(name).name, dir=SCRATCH.name)
    os.close(handle)
    subprocess.run([NVCC, "-ccbin", "g++", "-std=c++17", "-arch=sm_90", "-w", "-cudart", runtime, HERE / f"{name}.cu",
                    *words, "-o", program], check=True)
    return program


def execute(*command, compiler="real"):
    return subprocess.run([GPUSIM, "exec", "--arch", "h100", "--compiler", compiler, "--", *command],
                          capture_output=True, text=True)


def python_calling(library, *calls):
    return [sys.executable, "-c", f"from ctypes import *; lib = CDLL('{library}'); print({', '.join(calls)})"]


def exported_by(library):
    lines = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True).splitlines()
    return {line.split()[2].replace("@@", "@") for line in lines if line.split()[1] == "T"}


class WithoutToolkit(unittest.TestCase):
    def test_both_runtimes_and_the_driver_share_one_gpu(self):
        done = execute(*python_calling(
            "libcudart.so.12", "lib.cudaMalloc(byref(p := c_void_p()), c_size_t(64))", "lib.cudaMemset(p, 7, 64)",
            "CDLL('libcudart.so.13').cudaMemcpy(byref(b := c_uint8()), p, c_size_t(1), 2)", "b.value",
            "CDLL('libcuda.so.1').cuInit(0)", "lib.cudaFree(p)", "lib.cudaFree(p)"), compiler="built-in")
        self.assertEqual(done.stdout, "0 0 0 7 0 0 1\n", done.stderr)

    def test_stale_handles_are_errors(self):
        done = execute(*python_calling(
            "libcudart.so.13", "lib.cudaStreamCreate(byref(s := c_void_p()))", "lib.cudaStreamDestroy(s)",
            "lib.cudaStreamSynchronize(s)", "lib.cudaEventQuery(s)", "lib.cudaGraphDestroy(s)"), compiler="built-in")
        self.assertEqual(done.stdout, "0 0 400 400 1\n", done.stderr)

    def test_the_rest_of_the_driver_fails_by_name(self):
        done = execute(*python_calling("libcuda.so.1", "lib.cuModuleLoad(None, b'x')"), compiler="built-in")
        self.assertEqual(done.stdout, "801\n")
        self.assertIn("cuModuleLoad is not supported", done.stderr)

    def test_a_callback_that_waits_is_explained(self):
        done = execute(*python_calling(
            "libcudart.so.13", "lib.cudaLaunchHostFunc(None, CDLL(None).sleep, c_void_p(7))"), compiler="built-in")
        self.assertEqual(done.stdout, "0\n")
        self.assertIn("a callback or host function has not returned", done.stderr)

    def test_outside_gpusim_there_is_no_device(self):
        calls = ["lib.cudaFree(None)"] * 2
        done = subprocess.run(python_calling(STAND_INS / "libcudart.so.13", *calls), capture_output=True, text=True)
        self.assertEqual(done.stdout, "100 100\n")
        self.assertEqual(done.stderr.count("works only under `gpusim exec"), 1)


@unittest.skipUnless(NVCC or os.environ.get("GPUSIM_TEST_CUDA") == "1", "there is no nvcc")
class WithToolkit(unittest.TestCase):
    def expect_as_on_h100(self, name, *words, arguments=()):
        for compiler in ("real", "built-in"):
            with self.subTest(name, compiler=compiler):
                done = execute(built(name, *words), *arguments, compiler=compiler)
                self.assertEqual(done.stdout, (HERE / f"{name}.txt").read_text(), done.stderr)
                self.assertEqual(done.returncode, 0)
        return done

    def test_the_runtime_api(self):
        for name in ("device", "memory", "textures", "launches", "streams", "graphs"):
            self.expect_as_on_h100(name)

    def test_per_thread_default_streams(self):
        self.expect_as_on_h100("streams", "--default-stream=per-thread")

    def test_applications(self):
        for name in ("relax", "search", "library"):
            self.expect_as_on_h100(name)

    def test_faults(self):
        self.assertIn("failed the assertion 'at == nullptr'", self.expect_as_on_h100("faults").stderr)

    def test_the_driver_api(self):
        self.expect_as_on_h100("tensor_maps", f"-L{STAND_INS}", "-l:libcuda.so.1")

    def test_code_from_several_places(self):
        library = built("modules_library", "-shared", "-Xcompiler=-fPIC")
        self.expect_as_on_h100("modules", "-rdc=true", HERE / "modules_part.cu", arguments=[library])

    def test_simulated_time(self):
        done = execute(built("clocks"))
        time = {name: float(value) for name, value in map(str.split, done.stdout.splitlines())}
        for name, unit, count in [("in_twice", "in", 2), ("in_and_back", "in", 1), ("in_then_back", "in", 2),
                                  ("in_event_back", "in", 2), ("in_wait_back", "in", 2), ("in_legacy_back", "in", 2),
                                  ("graph", "in", 1), ("polled", "in", 20), ("non_blocking", "nothing", 1),
                                  ("small_twice", "small", 1), ("full_twice", "full", 2)]:
            self.assertAlmostEqual(time[name] / time[unit], count, delta=0.05, msg=name)
        self.assertEqual(time["nothing"], 1)
        self.assertGreater(time["pageable"], 2 * time["in"])
        self.assertEqual(time["polls"], time["polled"] // 1000)

    def test_refusals(self):
        done = execute(built("refusals"))
        self.assertEqual(re.findall(r": (\w+)$", done.stdout, re.MULTILINE), ["cudaErrorNotSupported"] * 4)
        for words in ("cudaIpcGetMemHandle is not supported", "cudaMalloc3DArray is not supported with a layered array",
                      "a graph that kernels launch", "a conditional node"):
            self.assertIn(words, done.stderr)

    def test_dynamic_parallelism_is_refused_by_name(self):
        for compiler in ("real", "built-in"):
            done = execute(built("nested", "-rdc=true", "-lcudadevrt"), compiler=compiler)
            self.assertEqual(done.stdout, "cudaSuccess cudaErrorNotSupported 1\n", done.stderr)
            self.assertIn("dynamic parallelism", done.stderr)

    def test_large_memory(self):
        done = execute(built("large"))
        self.assertEqual((done.returncode, done.stdout), (0, "done\n"), done.stderr)

    def test_a_static_runtime_behind_a_script_is_told(self):
        program = built("relax", runtime="static")
        done = execute("sh", "-c", program)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertRegex(done.stderr, f"{Path(program).name} has NVIDIA's own CUDA runtime.*-cudart shared.*CMake")

    def test_a_vendors_library_is_named(self):
        library = f"{SCRATCH.name}/libcublas.so.13"
        subprocess.run(["g++", "-shared", "-fPIC", "-xc", "-", f"-L{STAND_INS}", "-l:libcuda.so.1", "-o", library],
                       input="int cuGetExportTable(); int create() { return cuGetExportTable(); }", text=True,
                       check=True)
        done = execute(*python_calling(library, "lib.create()"))
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertRegex(done.stderr, "calls .*/libcublas.so.13, which runs only on NVIDIA's own driver")

    def test_layouts(self):
        subprocess.run([NVCC, "-ccbin", "g++", "-x", "c++", "-std=c++20", "-w", "-c", f"-I{HERE.parent.parent}",
                        HERE / "layouts.cu", "-o", f"{SCRATCH.name}/layouts.o"], check=True)

    def test_every_name_of_the_runtime_exists(self):
        # nvcc may be a wrapper far from its toolkit, so the linker says where the runtime is.
        linked = subprocess.check_output([NVCC, "-ccbin", "g++", "-cudart", "shared", "-shared", "-Xlinker", "--trace",
                                          "-x", "c++", os.devnull, "-o", f"{SCRATCH.name}/empty.so"], text=True)
        library = next(Path(re.search(r"/\S*/libcudart\.so", linked)[0]).parent.glob("libcudart.so.1[23]"))
        self.assertEqual(exported_by(library) - exported_by(STAND_INS / library.name), set())


if __name__ == "__main__":
    unittest.main()
