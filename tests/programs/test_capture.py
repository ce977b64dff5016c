"""Captures launches of CUDA programs, and checks that running them again computes what the program did."""
import csv
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from test_cuda import GPUSIM, HERE, NVCC, STAND_INS, built

SOURCES = HERE / "capture"


def attempt(*words):
    return subprocess.run([GPUSIM, *map(str, words)], capture_output=True, text=True)


@unittest.skipUnless(NVCC or os.environ.get("GPUSIM_TEST_CUDA") == "1", "there is no nvcc")
class Captures(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def gpusim(self, *words):
        done = attempt(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def capture(self, program, kernel, *words):
        """The launch file, and what the program printed."""
        printed = self.gpusim("capture", "-a", "h100", "-k", kernel, "-o", self.folder / kernel, *words, "--", program)
        return self.folder / kernel / "launch.yaml", printed

    def buffer_after(self, launch, name, letter, *words):
        self.gpusim("run", launch, "--dump", f"{name}={self.folder}/dump.npy", *words)
        raw = (self.folder / "dump.npy").read_bytes()
        return [value for value, in struct.iter_unpack(letter, raw[10 + int.from_bytes(raw[8:10], "little"):])]

    def check_replays(self, program, kernel, launch_number, sources, change):
        launch, printed = self.capture(program, kernel, "--launch", launch_number)
        result = int(dict(map(str.split, printed.splitlines()))[kernel])
        edited = [word for source in sources for word in ("--program", SOURCES / source)]
        for compiler in ("real", "built-in"):
            for words, expected in ((["-a", "h100"], result), (["-a", "a100", "--max-regs", 32], result),
                                    (["-a", "h100", "-D", "EDIT=1", *edited], result + change)):
                with self.subTest(kernel=kernel, compiler=compiler, words=words):
                    self.assertEqual(self.buffer_after(launch, "out", "q", "--compiler", compiler, *words), [expected])

    def test_lists_tables_constants_virtual_calls_and_textures(self):
        program = built("capture/scenes", "-g")
        for kernel, launch_number in (("walk", 1), ("gather", 1), ("look_up", 2), ("measure", 1), ("sample", 1)):
            self.check_replays(program, kernel, launch_number, ["scenes.cu"], 1)

    def test_separately_compiled_files(self):
        program = built("capture/caller", "-g", "-rdc=true", SOURCES / "callee.cu")
        self.check_replays(program, "combine", 2, ["caller.cu", "callee.cu"], 0)

    def test_a_struct_of_pointers_without_debug_information(self):
        launch, printed = self.capture(built("search"), "expand", "--launch", 9)
        found = int(printed.splitlines()[-1].split()[8])
        self.assertEqual(self.buffer_after(launch, "arg0.at32", "i", "-a", "h100"), [found])
        self.assertEqual(self.buffer_after(launch, "arg0.at32", "i", "-a", "h100", "--arg", "arg1=99"), [0])

    def test_a_tensor_map_is_spelled_out(self):
        launch, _ = self.capture(built("tensor_maps", "-g", f"-L{STAND_INS}", "-l:libcuda.so.1"), "load_box", "--stop")
        self.assertIn("tensor_map: {shape:", launch.read_text())
        # The first result of tensor_maps.txt.
        self.assertEqual(self.buffer_after(launch, "out", "i", "-a", "h100"), [56160])

    def test_mistakes_get_hints(self):
        launch, _ = self.capture(built("capture/scenes", "-g"), "gather", "--stop")
        self.assertIn(f"give {launch}", attempt("run", "-a", "h100", launch.parent).stderr)
        self.assertIn("--program", attempt("run", "-a", "h100", launch, SOURCES / "scenes.cu").stderr)

    def test_sweeps_and_studies(self):
        launch, _ = self.capture(built("capture/scenes", "-g"), "gather", "--stop")
        self.assertIn("{name: matrix.scale.y, type: f32, value: 0.5}", launch.read_text())
        self.assertIn("gather<2>", self.gpusim("sweep", launch, "-a", "rtx4090", "--max-regs", "24,32"))
        (self.folder / "study.yaml").write_text(
            f"workload: gather/launch.yaml\narch: h100\nprogram: [default, {SOURCES / 'scenes.cu'}]\n")
        rows = self.gpusim("study", self.folder / "study.yaml", "-o", self.folder / "results", "--format", "csv")
        self.assertEqual([row["status"] for row in csv.DictReader(rows.splitlines())], ["ok", "ok"])


if __name__ == "__main__":
    unittest.main()
