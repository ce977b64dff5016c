"""The command line's options under their names in Python, in calls and in messages."""

import functools
import re

from . import _native

COMMANDS = ("run", "compile", "sweep", "occupancy")
_RENAMED = {"arch": "gpu", "define": "defines", "flag": "flags"}
_PHRASES = {
    "an --arg for each parameter": "args",
    "tools/install-cuda": "gpusim-install-cuda",
    "tools/install-hip": "gpusim-install-hip",
}
_CHOICES = "functional|sampled|full|real|built-in|separate|none"
_OPTION = re.compile(rf"(?<![\w'\"=-])--([a-z][a-z-]*)(?![\w=])(?: ({_CHOICES})\b)?")
_DEFINE = re.compile(r"(?<![\w'\"-])-D (\w+)")


def keyword_of(option: str) -> str:
    return _RENAMED.get(option, option.replace("-", "_"))


@functools.cache
def _keywords() -> dict[str, str]:
    keywords = {name: keyword_of(name) for command in COMMANDS for name, *_ in _native.options_of(command)}
    return keywords | {"kernel": "name"}


def _as_keyword(found: re.Match[str]) -> str:
    keyword = _keywords().get(found[1])
    if keyword is None:
        return found[0]
    if found[2]:
        return f'{keyword}="{found[2]}"'
    return keyword if found.string.startswith(":", found.end()) else keyword + "="


def _reworded_line(line: str) -> str:
    if re.match(r"\s|\d+ \|", line):
        return line
    for phrase, own in _PHRASES.items():
        line = line.replace(phrase, own)
    return _DEFINE.sub(r'defines["\1"]', _OPTION.sub(_as_keyword, line))


def reworded(message: str) -> str:
    """With keywords for options. Lines that quote the user's source, which are indented, stay as they are."""
    return "\n".join(map(_reworded_line, message.split("\n")))
