"""The JSON of a report as objects. A subclass names its fields in annotations, and needs no code for them."""

from __future__ import annotations

import copy
import functools
import html
import json
import keyword
import os
import types
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas


def attribute_of(key: str) -> str:
    """A key that is one of Python's keywords, as `global` is, gets an underscore."""
    return key + "_" if keyword.iskeyword(key) else key


@functools.cache
def field_types(kind: type[Record]) -> dict[str, Any]:
    return {name: hint for name, hint in typing.get_type_hints(kind).items() if not name.startswith("_")}


def _choices(hint: Any) -> tuple[Any, ...]:
    return typing.get_args(hint) if typing.get_origin(hint) in (typing.Union, types.UnionType) else (hint,)


def _as_declared(value: Any, hint: Any) -> Any:
    kind = _choices(hint)[0]
    if isinstance(value, list):
        return [_as_declared(item, (typing.get_args(kind) or (Any,))[0]) for item in value]
    if isinstance(value, dict) and typing.get_origin(kind) is None:
        return (Record if kind is Any else kind)(value)
    if isinstance(value, dict) and typing.get_origin(kind) is dict and typing.get_args(kind)[1] is not Any:
        return {key: _as_declared(item, typing.get_args(kind)[1]) for key, item in value.items()}
    return copy.deepcopy(value)


def frame_of(rows: list[dict[str, Any]]) -> pandas.DataFrame:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_frame() needs pandas, which is not installed; to_dict() does not") from error
    return pandas.json_normalize(rows)


class Record:
    """Named values, as in the command line's JSON. A field whose type allows None is None where the JSON lacks it."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def to_dict(self) -> dict[str, Any]:
        """Plain dictionaries and lists, equal to the command line's JSON."""
        return copy.deepcopy(self._data)

    def to_json(self) -> str:
        """The same as text."""
        return json.dumps(self._data, indent=2)

    def to_frame(self) -> pandas.DataFrame:
        """A pandas frame of one row, with columns such as `timing.cycles`."""
        return frame_of([self._data])

    def _why_absent(self) -> str:
        return ""

    # Hidden from type checkers, so that they catch a misspelt field.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(name)
            hint = field_types(type(self)).get(name, Any)
            key = name[:-1] if attribute_of(name[:-1]) == name else name
            if key in self._data:
                return _as_declared(self._data[key], hint)
            if type(None) in _choices(hint):
                return None
            why = "" if hint is Any else self._why_absent()
            raise AttributeError(f"this {type(self).__name__} has no '{name}'{why}", name=name, obj=self)

    def __getitem__(self, key: str) -> Any:
        """A field as `to_dict()` has it. Dots go into nested ones: `result["timing.cycles"]`."""
        value = self._data
        for part in key.split(".") if isinstance(key, str) and key not in self._data else [key]:
            value = value[part]
        return copy.deepcopy(value)

    def __contains__(self, key: str) -> bool:
        return key in self._data

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def keys(self) -> list[str]:
        """The fields that are there. With it, `dict(record)` works."""
        return list(self._data)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *map(attribute_of, self._data)})

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._data == other._data

    def __repr__(self) -> str:
        shown = (f"{attribute_of(key)}={value!r}" for key, value in self._data.items()
                 if not isinstance(value, (dict, list)))
        has_more = any(isinstance(value, (dict, list)) for value in self._data.values())
        return f"{type(self).__name__}({', '.join([*shown, '...'] if has_more else shown)})"


class Report(Record):
    """A whole result. `str()` gives the command line's report, and a notebook shows that."""

    def __init__(self, data: dict[str, Any], text: str = "", chart: str = "") -> None:
        super().__init__(data)
        self._text = text
        self._chart = chart

    def __str__(self) -> str:
        return self._text.removesuffix("\n") or repr(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        chart = self._chart[max(self._chart.find("<svg"), 0):]
        return f'<div class="tex2jax_ignore mathjax_ignore">{chart}<pre>{html.escape(str(self))}</pre></div>'

    def save_html(self, file: str | os.PathLike[str]) -> None:
        """Writes what a notebook shows. For the interactive page, give the call `html=` instead."""
        page = f'<!DOCTYPE html>\n<html><meta charset="utf-8"><title>gpusim</title>\n{self._repr_html_()}\n</html>\n'
        Path(file).write_text(page, encoding="utf-8")
