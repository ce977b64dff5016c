"""Checks that the manual's links and paths lead somewhere, and that the README leads to every page."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from pages import ROOT, read_page

PROJECT_PATH = re.compile(r"(\.ci|arch-configs|cmake|docs|isa|sim|tests|tools|workloads)/[\w./-]*(?= |$)")


def dead_ends(file: Path) -> Iterator[str]:
    page = read_page(file)
    for link in page.links():
        if "://" in link:
            continue
        path, _, anchor = link.partition("#")
        target = file.parent / (path or file.name)
        if not target.exists() or (anchor and anchor not in read_page(target).anchors()):
            yield link
    for span in page.code_spans():
        if (named := PROJECT_PATH.match(span)) and not (ROOT / named[0]).exists():
            yield named[0]


def problems() -> Iterator[str]:
    readme = ROOT / "README.md"
    listed = read_page(readme).links()
    for file in [readme, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*/*.md"))]:
        name = file.relative_to(ROOT).as_posix()
        yield from (f"{name}: {target} leads nowhere" for target in dead_ends(file))
        if file != readme and name not in listed:
            yield f"README.md has no link to {name}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
