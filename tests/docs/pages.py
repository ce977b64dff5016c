"""Reads as much Markdown as the manual uses."""

import re
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Block:
    """Code, fenced or indented. The words after a fence are its language and its label."""

    language: str = ""
    label: str = ""
    lines: list[str] = field(default_factory=list)

    def text(self) -> str:
        return "".join(line + "\n" for line in self.lines)


@dataclass
class Page:
    prose: str
    blocks: list[Block]

    def code_spans(self) -> list[str]:
        return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", self.prose)]

    def links(self) -> list[str]:
        return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", self.prose))

    def anchors(self) -> list[str]:
        headings = re.findall(r"^#+ (.*)", self.prose, re.MULTILINE)
        return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def read_page(file: Path) -> Page:
    page = Page("", [])
    lines = iter(file.read_text(encoding="utf-8").splitlines())
    for line in lines:
        if line.lstrip().startswith("```"):
            indent = line.index("`")
            language, _, label = line.strip("` ").partition(" ")
            page.blocks.append(Block(language, label))
            while (code := next(lines)).strip() != "```":
                page.blocks[-1].lines.append(code[indent:])
        elif line.startswith("    ") and page.prose.endswith("\n\n"):
            page.blocks.append(Block(lines=[line[4:]]))
        else:
            page.prose += line + "\n"
    return page
