"""printf, assert, malloc and a grid's barrier, as AMD's device libraries do them."""
import itertools
import tempfile
import unittest
from pathlib import Path

from harness import DATA, PROCESSORS, attempt, gpusim, output_of, skip_without_compiler

SOURCE = DATA / "device_runtime.hip"


def launch(arch, kernel, blocks, threads):
    return ("--arch", arch, "--compiler", "real", SOURCE, "--kernel", kernel, "--grid", blocks, "--block", threads,
            "--arg", f"out:i32[{blocks * threads}]")


def line_of(thread):
    word = "odd" if thread % 2 else "a word t"
    return (f"thread {thread}: {word}|{thread / 4:5.2f}|{chr(ord('a') + thread % 26)}|10000000000|{-(thread % 7):4}|"
            "1 2 3, and the format is long too%")


class DeviceRuntime(unittest.TestCase):
    def on_every_gpu(self, check):
        for arch, mode in itertools.product(PROCESSORS, ("functional", "full")):
            with self.subTest(arch=arch, mode=mode):
                check(lambda *shape: (*launch(arch, *shape), "--mode", mode))

    def test_each_thread_prints_a_whole_line(self):
        def check(words):
            done = attempt("run", *words("prints", 3, 80))
            printed = [line for line in (done.stdout + done.stderr).splitlines() if line.startswith("thread ")]
            self.assertCountEqual(printed, map(line_of, range(0, 240, 3)), done.stderr)
        self.on_every_gpu(check)

    def test_a_failed_assertion_names_its_thread_and_its_text(self):
        def check(words):
            done = attempt("run", *words("asserts", 2, 64))
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, r"thread 6 .* block \(1, 0, 0\) failed the assertion 'blockIdx.* == 1' at "
                                          r".*device_runtime.hip:21")
        self.on_every_gpu(check)

    def test_an_assertion_that_holds_lets_a_launch_be_sampled(self):
        words = *launch("mi250x", "asserts", 20000, 64)[:-1], "out:i32[1]=1"
        timing = gpusim("run", *words, "--mode", "sampled")["timing"]
        self.assertLess(timing["timed_blocks"], 20000)

    def test_blocks_of_the_heap_lie_apart(self):
        counts = [1000 if thread % 8 == 7 else 4 << thread % 4 for thread in range(96)]
        sums = [4 * thread + 6 * (count // 4) for thread, count in enumerate(counts)]
        self.on_every_gpu(lambda words: self.assertEqual(output_of(*words("allocates", 2, 48)), sums))

    def test_malloc_gives_null_when_the_heap_is_too_small(self):
        self.assertEqual(output_of(*launch("mi250x", "exhausts", 1, 1)), [1])

    def test_a_grid_meets_at_its_barrier(self):
        rotated = [(thread + 3 * 96) % 480 for thread in range(480)]
        self.on_every_gpu(lambda words: self.assertEqual(output_of(*words("rotates", 5, 96)), rotated))

    def test_a_launch_files_texture_goes_to_the_built_in_allocator(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "k.hip").write_text(
                "__global__ void k(int* out, hipTextureObject_t t) { *out = tex1Dfetch<int>(t, 1); }\n")
            launch_file = Path(folder, "k.yaml")
            launch_file.write_text("program: k.hip\ngrid: [1]\nblock: [1]\nargs:\n"
                                   "  - {name: out, type: i32, count: 1}\n"
                                   "  - {name: t, type: i32, count: 2, value: [5, 6], texture: {channels: 1}}\n")
            self.assertEqual(output_of("--arch", "rx7900xtx", launch_file, "--compiler", "auto"), [6])
            for arch, why in ("rx7900xtx", "objects that a program makes"), ("mi250x", "needs texture samplers"):
                self.assertIn(why, attempt("run", "--arch", arch, launch_file, "--compiler", "real").stderr)

    def test_buffered_printf_is_refused_with_its_flag(self):
        done = attempt("run", *launch("mi250x", "prints", 1, 1), "--flag=-mprintf-kind=buffered")
        self.assertIn("without -mprintf-kind=buffered", done.stderr)


if __name__ == "__main__":
    skip_without_compiler()
    unittest.main()
