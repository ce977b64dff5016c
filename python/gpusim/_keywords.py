"""Keywords as the words of a command line, by the native table of that command's options."""

import difflib
import functools
import numbers
import os
import shlex
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from . import _native
from ._messages import COMMANDS, keyword_of
from .errors import ArgumentError


class Option(NamedTuple):
    name: str
    alias: str
    value: str
    """How help names it. A switch has none."""
    repeats: bool


@functools.cache
def options_of(command: str) -> dict[str, Option]:
    """By keyword."""
    options = [Option(*row) for row in _native.options_of(command)]
    return {keyword_of(option.name): option for option in options if option.name not in ("arch", "help")}


def find_option(command: str, keyword: str) -> Option | None:
    """The command line's own spellings do too."""
    spelling = keyword.replace("_", "-")
    options = options_of(command)
    return options.get(keyword) or next((one for one in options.values() if spelling in (one.name, one.alias)), None)


def require_option(command: str, keyword: str, caller: str, own: Iterable[str] = ()) -> Option:
    """`own` are the caller's other keywords, which may be suggested."""
    if option := find_option(command, keyword):
        return option
    known = {*own, *options_of(command), *(() if command == "occupancy" else ("args", "globals", "progress"))}
    if owners := [f"{other}()" for other in COMMANDS if find_option(other, keyword)]:
        advice = f"it belongs to {' and '.join(owners)}"
    elif close := difflib.get_close_matches(keyword.lower(), known, 1):
        advice = f"did you mean '{close[0]}'?"
    else:
        advice = f"expected one of {', '.join(sorted(known))}"
    raise ArgumentError(f"{caller}() has no keyword '{keyword}'; {advice}")


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes)) and getattr(value, "ndim", 1) > 0


def as_text(value: object, keyword: str) -> str:
    """A number, a string or a path; or a list of those, joined by commas."""
    if isinstance(value, Iterable) and _is_list(value) and not isinstance(value, Mapping):
        items = ["auto" if item is None else as_text(item, keyword) for item in value]
        if not items:
            raise ArgumentError(f"{keyword} cannot be an empty list")
        return ",".join(items)
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, (str, os.PathLike)):
        return os.fsdecode(value)
    raise ArgumentError(f"{keyword} cannot be a {type(value).__name__}; give a number, a string or a list of those")


def _values(option: Option, keyword: str, value: object) -> list[str]:
    if isinstance(value, Mapping) and "=" in option.value:
        return [name if item is None else f"{name}={as_text(item, keyword)}" for name, item in value.items()]
    if isinstance(value, Iterable) and _is_list(value) and not isinstance(value, Mapping):
        items = list(value)
        if option.repeats:
            return [as_text(item, keyword) for item in items]
        if option.name == "blocks":
            items = [as_text(item, keyword).replace(",", "x") if _is_list(item) else item for item in items]
        if any(map(_is_list, items)):
            raise ArgumentError(f"{keyword} takes no list of lists")
        value = items
    return [as_text(value, keyword)]


def words_for(command: str, keywords: Mapping[str, object], caller: str = "") -> list[str]:
    """A keyword whose value is None counts as not given."""
    words = []
    for keyword, value in keywords.items():
        option = require_option(command, keyword, caller or command)
        if value is None:
            continue
        if not option.value:
            if value not in (True, False):
                raise ArgumentError(f"{keyword} is True or False, not {value!r}")
            words += [f"--{option.name}"] if value else []
            continue
        if option.value == "N" and command != "sweep" and _is_list(value):
            raise ArgumentError(f"{keyword} takes one number here; lists are for sweep()")
        texts = _values(option, keyword, value)
        if "" in texts:
            raise ArgumentError(f"{keyword} cannot be an empty string")
        # A string of flags is split as by a shell, so each item of a list is quoted to stay one flag.
        if option.name == "flag" and not isinstance(value, str):
            texts = list(map(shlex.quote, texts))
        words += [f"--{option.name}={text}" for text in texts]
    return words
