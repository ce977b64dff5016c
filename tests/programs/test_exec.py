"""The exec command itself: the program's streams and status, the report, the estimate and the sweep."""
import fcntl
import html
import json
import os
import pty
import signal
import struct
import subprocess
import sys
import tempfile
import termios
import unittest
from pathlib import Path

from test_cuda import GPUSIM, HERE, NVCC, built

START = [GPUSIM, "exec", "--arch", "h100"]


def attempt(*words, **options):
    return subprocess.run([*START, *map(str, words)], capture_output=True, text=True, **options)


def report_of(*words):
    done = attempt("--compiler", "real", "--format", "json", *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stderr[done.stderr.index("{"):]) | {"printed": done.stdout}


class WithoutToolkit(unittest.TestCase):
    def test_streams_arguments_and_status_are_the_programs(self):
        done = attempt("-q", "sh", "-c", 'cat; printf "%s|" "$@"; echo oh >&2; exit 7', "sh", "--JOBS", "", "--", "a b",
                       input="in ")
        self.assertEqual((done.returncode, done.stdout, done.stderr), (7, "in --JOBS||--|a b|", "oh\n"))

    def test_the_report_survives_a_crash(self):
        done = attempt("--", "sh", "-c", "kill -SEGV $$")
        self.assertEqual(done.returncode, 128 + signal.SIGSEGV)
        self.assertIn("sh on h100: it never called the GPU's runtime", done.stderr)

    def test_a_request_to_end_reaches_the_program(self):
        script = "import signal, sys; signal.signal(15, lambda *_: sys.exit(9)); print(flush=True); signal.pause()"
        with subprocess.Popen([*START, "-q", sys.executable, "-c", script], stdout=subprocess.PIPE) as running:
            running.stdout.readline()
            running.terminate()
        self.assertEqual(running.returncode, 9)

    def test_mistakes_are_found_before_the_program_starts(self):
        for words, cause in [([], "a program is needed"), (["./absent"], "there is no program ./absent"),
                             ([HERE / "relax.cu"], "is not executable"),
                             (["--sweep", "--mode", "functional", "echo"], "--sweep compares times"),
                             (["--html", "/absent/page.html", "echo"], "/absent")]:
            done = attempt(*words)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(cause, done.stderr)

    def test_a_name_stays_text_in_the_page(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "<b>&").symlink_to("/bin/true")
            attempt("--html", f"{folder}/page.html", f"{folder}/<b>&", check=True)
            page = Path(folder, "page.html").read_text()
        self.assertNotIn("<b>", page)
        self.assertIn("<h1><b>& on h100", html.unescape(page))


@unittest.skipUnless(NVCC or os.environ.get("GPUSIM_TEST_CUDA") == "1", "there is no nvcc")
class WithToolkit(unittest.TestCase):
    def run_case(self, *words, case):
        return report_of(*words, "--", built("workload", "-lineinfo"), case)

    def test_few_launches_are_timed_and_stand_for_all(self):
        estimate, every = self.run_case(case="series"), self.run_case("--mode", "full", case="series")
        self.assertEqual([(one["kernel"], one["launches"]) for one in estimate["kernels"]],
                         [("shrinking", 200), ("steady", 100)])
        self.assertEqual(estimate["printed"], every["printed"])
        for own, full in zip(estimate["kernels"], every["kernels"]):
            self.assertLess(own["timed_launches"], own["launches"] / 3)
            self.assertEqual(full["timed_launches"], full["launches"])
            self.assertAlmostEqual(own["time_us"] / full["time_us"], 1, delta=0.04)

    def test_values_and_times_do_not_depend_on_the_threads(self):
        self.assertEqual(self.run_case("-j1", case="races"), self.run_case("-j4", case="races"))

    def test_l2_keeps_what_an_untimed_launch_read(self):
        kernels = {one["kernel"]: one for one in self.run_case(case="reuse")["kernels"]}
        self.assertLess(kernels["look<1>"]["timing"]["memory"]["l2_hit_rate"], 0.05)
        self.assertLess(kernels["look<2>"]["timed_launches"], kernels["look<2>"]["launches"])
        self.assertGreater(kernels["look<3>"]["timing"]["memory"]["l2_hit_rate"], 0.95)

    def test_a_sweep_weighs_the_launches_and_allows_the_largest_block(self):
        for compiler in ("real", "built-in"):
            with self.subTest(compiler), tempfile.TemporaryDirectory() as folder:
                done = attempt("--compiler", compiler, "--sweep", "--format=json", "-o", f"{folder}/report.json",
                               "--html", f"{folder}/page.html", built("workload", "-lineinfo"), "blocks", check=True)
                main, slight = json.loads(Path(folder, "report.json").read_text())["kernels"]
                self.assertNotIn("sweep", slight, done.stderr)
                self.assertEqual((main["block"], main["swept_launches"]), ([128, 1, 1], 2))
                points = main["sweep"]["points"]
                self.assertEqual({point["occupancy"]["block_threads"] for point in points}, {256})
                self.assertLess(points[-1]["speedup"], 0.9)
                self.assertIn("<svg", Path(folder, "page.html").read_text())

    def test_a_fault_is_shown_at_its_line(self):
        done = attempt("--compiler", "real", built("workload", "-lineinfo"), "fault")
        self.assertEqual((done.returncode, done.stdout), (1, "cudaErrorIllegalAddress\n"))
        self.assertRegex(done.stderr, r"workload.cu:\d+.*past the end of an allocation(.|\n)*data\[i\] = data\[i\] \*")

    def test_common_mistakes_are_named(self):
        for case, cause in [("freed", "an allocation of 128 bytes that was freed"), ("host", "a pointer to the host's"),
                            ("refused", "a launch of steady did not run, nor would it on the GPU: no block can be")]:
            self.assertIn(cause, attempt(built("workload", "-lineinfo"), case).stderr)
        self.assertIn("was built with -G", attempt(built("workload", "-G"), "fault").stderr)

    def test_a_read_just_outside_passes_with_a_note(self):
        done = attempt("--sweep", built("workload", "-lineinfo"), "stray")
        self.assertEqual((done.returncode, done.stdout), (0, "0\n"))
        self.assertEqual(done.stderr.count("look<1> reads just outside its memory"), 1)
        self.assertNotIn("fault", done.stderr)

    def test_launches_that_differ_only_in_their_pattern_are_timed(self):
        estimate, every = self.run_case(case="patterns"), self.run_case("--mode", "full", case="patterns")
        for own, full in zip(estimate["kernels"], every["kernels"]):
            self.assertAlmostEqual(own["time_us"] / full["time_us"], 1, delta=0.04, msg=own["kernel"])

    def test_a_cooperative_grid_rules_out_only_the_budgets_without_room(self):
        points = self.run_case("--sweep", case="cooperative")["kernels"][0]["sweep"]["points"]
        self.assertIn("timing", points[0])
        self.assertIn("its blocks wait for each other", points[1]["error"])

    def test_other_threads_keep_their_writes_to_shared_pages(self):
        self.assertEqual(self.run_case("-j4", case="counting")["printed"].splitlines()[0], "lost 0")

    def test_a_script_may_replace_the_library_path(self):
        self.assertEqual(report_of("env", "LD_LIBRARY_PATH=/absent", built("relax"))["launches"], 11)

    def test_what_cannot_run_is_told_at_once(self):
        for words, cause in [([built("relax", runtime="static")], "-cudart shared"),
                             (["--arch=mi100", built("relax")], "is a CUDA program")]:
            done = subprocess.run([*(START if len(words) == 1 else START[:2]), *words], capture_output=True, text=True)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(cause, done.stderr)
        with tempfile.TemporaryDirectory() as folder:
            for source, words in [("void cublasSgemm_v2(void) {}", ["-shared", "-o", "libcublas.so"]),
                                  ("void cublasSgemm_v2(void); int main() { cublasSgemm_v2(); }", ["-L.", "-lcublas"])]:
                subprocess.run(["gcc", "-xc", "-", *words], input=source, text=True, cwd=folder, check=True)
            self.assertIn("calls cuBLAS (cublasSgemm_v2)", attempt(f"{folder}/a.out").stderr)

    def test_a_terminal_shows_progress_and_is_left_as_it_was(self):
        screen, line = pty.openpty()
        fcntl.ioctl(line, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        # Progress starts after the first second.
        subprocess.run([*START, "sh", "-c", f"sleep 1.1; {built('relax')}"], stdout=subprocess.DEVNULL, stderr=line)
        shown = os.read(screen, 1 << 16).decode()
        self.assertRegex(shown, r"(?s)\x1b\[1;23r.*gpusim: 0 launches.*\x1b\[r.*11 launches of 1 kernel")


if __name__ == "__main__":
    unittest.main()
