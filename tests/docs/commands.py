"""commands.py BUILD PAGE: runs the commands that a page shows, in order, in a scratch copy of the project's folder.

docs/design/contributing.md says how to write a page for it.
"""

import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from pages import ROOT, Block, Page, read_page

SKIPPED = 77
# Where tools/install-cuda puts the compilers, which a scratch home lacks.
DATA_HOME = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
COMMAND = re.compile(r"(\w+=\S+ )*((gpusim|cmake|cpack|ctest|sudo) |(tools|\.ci|build[\w-]*)/)")

# The only commands that are left out, and why.
NOT_RUN = {
    r"^(tools/build|tools/test|\.ci/run|ctest)\b": "it leads to this test",
    r"^tools/dev/test-browser": "it builds the playground; .ci/run runs it",
    r"^tools/dev/try-install": "it builds the project again; .ci/run runs it",
    r"^(pip install|tools/build-wheel|tools/dev/try-wheel)": "it builds the project again; .ci/run tests a wheel",
    r"\bpytest\b": "it needs the Python package; .ci/run runs it",
    r"^tools/dev/(fuzz|sanitize) ": "it builds the project again, and runs for up to half an hour",
    r"^(sudo |tools/install-(cuda|hip))": "it changes the machine",
    r"^tools/calibrate/measure(_amd)?\.py": "it needs a GPU",
    r"^GPUSIM_RANDOM_PROGRAMS=": "it is a longer run of another test",
}
if not os.environ.get("GPUSIM_SLOW_PAGES"):
    NOT_RUN[r"^tools/(calibrate|validate)/"] = "it takes minutes; GPUSIM_SLOW_PAGES=1 runs it"

# Commands that need a program which tools/dev/packages.txt does not bring. Any one of those listed will do.
NEEDS = {
    r"^nvcc ": ["nvcc"],
    r"\.cu\b": ["nvcc", "clang++", "clang"],
    r"\bfir\.": ["hipcc", "clang++-22"],
    r"^cpack ": ["dpkg-shlibdeps"],
    r"\.sass\b|^tools/validate/": ["nvdisasm", str(DATA_HOME / "gpusim/cuda/bin/nvdisasm")],
}


class Scratch:
    """A folder laid out like the project's, with a home of its own and gpusim on the path."""

    def __init__(self, folder: Path, build: Path, page: Path) -> None:
        self.folder = folder
        self.environment = os.environ | {
            "HOME": str(folder / "home"),
            "PATH": f"{build}:{os.environ['PATH']}",
            "XDG_DATA_HOME": str(DATA_HOME),
            "GPUSIM_CACHE": str(build / "cache"),
        }
        (folder / "home").mkdir()
        (folder / "build").symlink_to(build)
        (folder / "tests").symlink_to(ROOT / "tests")
        for name in ("arch-configs", "docs", "tools", "workloads"):
            shutil.copytree(ROOT / name, folder / name)
        for given in ROOT.glob(f"tests/docs/given/{page.stem}/*"):
            shutil.copy(given, folder)

    def run(self, command: str) -> str:
        """Gives the standard output. A command that should fail ends in `# status N`."""
        expected = re.search(r"# status (\d+)", command)
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode != (int(expected[1]) if expected else 0):
            sys.exit(f"{done.stdout}{done.stderr}status {done.returncode} from: {command}")
        return done.stderr if expected else done.stdout


def commands_in(block: Block) -> list[str]:
    lines = block.text().replace("\\\n", "").splitlines()
    if block.language == "sh":
        return [line for line in lines if line and not line.startswith("#")]
    return [line for line in lines if block.language in ("", "text") and COMMAND.match(line)]


def run_shown(command: str, scratch: Scratch) -> str:
    for pattern, reason in NOT_RUN.items():
        if re.search(pattern, command):
            print(f"not run, as {reason}: {command}")
            return "".join(run_shown(rest, scratch) for rest in command.split(" && ", 1)[1:])
    for pattern, programs in NEEDS.items():
        if re.search(pattern, command) and not any(map(shutil.which, programs)):
            print(f"the rest of the page needs {' or '.join(programs)}: {command}")
            sys.exit(SKIPPED)
    print(command, flush=True)
    return scratch.run(command)


def run_blocks(page: Page, scratch: Scratch) -> None:
    printed = ""
    for block in page.blocks:
        if block.language == "python" and not block.label:
            # tests/python/test_manual.py runs it, and checks its output.
            printed = None
        elif block.label == "output":
            if printed is not None and block.text() != printed:
                lines = difflib.unified_diff(block.lines, printed.splitlines(), "shown", "printed", lineterm="")
                sys.exit("\n".join(lines))
        elif block.label:
            (scratch.folder / block.label).write_text(block.text(), encoding="utf-8")
        else:
            printed = "".join(run_shown(command, scratch) for command in commands_in(block))


def check_mentions(page: Page, scratch: Scratch) -> None:
    """A command within a sentence may be a fragment, so only its name and its options are checked."""
    for span in page.code_spans():
        if mention := re.match(r"gpusim ([a-z]+)( |$)", span):
            known = re.findall(r"--[\w-]+", scratch.run(f"gpusim help {mention[1]}"))
            if unknown := set(re.findall(r"--[\w-]+", span)) - {"--help", *known}:
                sys.exit(f"no option {', '.join(sorted(unknown))} in: {span}")


def main(build: Path, file: Path) -> None:
    page = read_page(file)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Scratch(Path(folder), build, file)
        check_mentions(page, scratch)
        run_blocks(page, scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), ROOT / sys.argv[2])
