"""Whole HIP programs, on the stand-ins for libamdhip64."""
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import FENCE, PROCESSORS, attempt, clang_for_hip, has_compiler

PROGRAMS = Path(__file__).resolve().parent / "programs"


class Versions(unittest.TestCase):
    def test_each_library_has_its_own_layouts_and_last_error(self):
        refusal, invalid = "hipErrorInvalidValue", "hipErrorInvalidDevice"
        for version, types, last_error in ((5, [1, 0, 4, refusal, refusal], "hipSuccess"),
                                           (6, [2, 1, 3, 0, refusal], "hipSuccess"), (7, [2, 1, 3, 0, 0], invalid)):
            with self.subTest(version=version):
                done = attempt("exec", "--arch", "mi250x", "--", sys.executable, PROGRAMS / "versions.py", version)
                self.assertIn("hipIpcGetMemHandle is not supported", done.stderr)
                self.assertEqual(json.loads(done.stdout), {
                    "version": version, "properties": [792, "gfx90a", 1472, "gfx90a"], "memory types": types,
                    "last error": last_error, "filled": [7, 7, 7, 0], "refused": "hipErrorNotSupported"})


@unittest.skipUnless(has_compiler(), "needs AMD's compiler")
class Programs(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        (self.folder / "fence.h").write_text(FENCE)

    def build(self, arch, output, *words):
        subprocess.run([*clang_for_hip(arch), "-O2", "-std=c++17", "-include", self.folder / "fence.h", *words, "-o",
                        self.folder / output, "-lamdhip64"], check=True, cwd=PROGRAMS)
        return self.folder / output

    def build_kernels(self, arch, *flags):
        return (self.build(arch, "program", "kernels.hip", "second_file.hip", *flags),
                self.build(arch, "module.co", "second_file.hip", "--cuda-device-only"))

    def expect(self, arch, words, output):
        done = attempt("exec", "--arch", arch, "--", *words)
        self.assertEqual((done.returncode, done.stdout), (0, output), done.stderr)

    def test_calls_of_the_host(self):
        for arch, gpu in ("mi250x", "gfx90a 9.0, 110 CUs of 64"), ("rx7900xtx", "gfx1100 11.0, 48 CUs of 32"):
            with self.subTest(arch=arch):
                self.expect(arch, [self.build(arch, "program", "host_calls.hip")], gpu + " lanes\n")

    def test_kernels_of_three_modules(self):
        for arch in PROCESSORS:
            with self.subTest(arch=arch):
                textures = "30 32.5 15\n" if arch == "rx7900xtx" else ""
                self.expect(arch, self.build_kernels(arch), "area 242\n" + textures)

    def test_a_sweep_takes_its_budgets_from_the_source(self):
        program = self.build("mi250x", "program", "host_calls.hip")
        words = "exec", "--arch", "mi250x", "--sweep", "--kernel", "use_variables"
        self.assertIn("give --source with the file", attempt(*words, program).stderr)
        done = attempt(*words, "--source", PROGRAMS / "host_calls.hip", program)
        self.assertIn("No change is needed", done.stderr)

    def test_code_that_is_linked_and_compressed(self):
        self.expect("mi250x", self.build_kernels("mi250x", "-fgpu-rdc", "--offload-compress"), "area 242\n")

    def test_faults_and_a_capture(self):
        program, module = self.build_kernels("mi250x", "-gline-tables-only")
        for word, error, message in (("assert", "hipErrorAssert", "'out[threadIdx.x] == 1' at kernels.hip:"),
                                     ("fault", "hipErrorIllegalAddress", "kernels.hip:")):
            done = attempt("exec", "--arch", "mi250x", "--", program, word)
            self.assertEqual((done.returncode, done.stdout), (3, error + "\n"))
            self.assertIn(message, done.stderr)
        self.assertIn("holds code for gfx90a, and none for gfx908; build it with --offload-arch=gfx908",
                      attempt("exec", "--arch", "mi100", "--", program, module).stderr)

        attempt("capture", "--arch", "mi250x", "--kernel", "call", "-o", self.folder / "call", "--", program, module)
        done = attempt("run", "--arch", "mi250x", self.folder / "call/launch.yaml")
        self.assertIn("area 242", done.stdout + done.stderr)


if __name__ == "__main__":
    unittest.main()
