"""Captures launches of a HIP program, and runs them again from its code object and from its source."""
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import FENCE, attempt, clang_for_hip, output_of, skip_without_compiler

SOURCE = Path(__file__).resolve().parent.parent / "programs" / "capture" / "scenes.cu"


class Captures(unittest.TestCase):
    def test_lists_tables_constants_and_virtual_calls(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        folder = Path(scratch.name)
        source = folder / "scenes.hip"
        source.write_text(SOURCE.read_text())
        (folder / "fence.h").write_text(FENCE)
        subprocess.run([*clang_for_hip("mi250x"), "-O2", "-g", "-include", folder / "fence.h", source, "-o",
                        folder / "scenes", "-lamdhip64"], check=True)
        for kernel, number in (("walk", 1), ("gather", 1), ("look_up", 2), ("measure", 1)):
            done = attempt("capture", "-a", "mi250x", "-k", kernel, "--launch", number, "-o", folder / kernel, "--",
                           folder / "scenes")
            self.assertEqual(done.returncode, 0, done.stderr)
            result = int(dict(map(str.split, done.stdout.splitlines()))[kernel])
            edited = ["--program", source, "-D", "EDIT=1", "--compiler"]
            for words, expected in ((["-a", "mi250x"], result), (["-a", "rx7900xtx", *edited, "real"], result + 1),
                                    (["-a", "mi300x", *edited, "built-in"], result + 1)):
                with self.subTest(kernel=kernel, words=words):
                    self.assertEqual(output_of(folder / kernel / "launch.yaml", *words, letter="q"), [expected])

    def test_init_names_the_arguments_of_source_that_needs_hips_own_headers(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "k.hip").write_text("hipGraph_t graph; struct S { short n; double2* v; };\n"
                                             "__global__ void k(S s) { s.v[0].x = s.n; }\n")
            self.assertIn("{name: s.v, type: f64, count", attempt("init", Path(folder, "k.hip"), "-o", "-").stdout)


if __name__ == "__main__":
    skip_without_compiler()
    unittest.main()
