"""One call of the native module: what it says while it works, and the report that it ends with."""

import json
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import TypeVar

from . import _native
from ._messages import reworded
from ._record import Report
from .errors import LimitError, Note

R = TypeVar("R", bound=Report)
Progress = Callable[[float], object]


def _depth_of_caller() -> int:
    """The `stacklevel` of the first frame outside the package."""
    frame: FrameType | None = sys._getframe(1)
    depth = 1
    while frame is not None and Path(frame.f_code.co_filename).is_relative_to(Path(__file__).parent):
        frame, depth = frame.f_back, depth + 1
    return depth


class Listener:
    """Takes what a command would write to its console. The native module calls it on the thread that called that."""

    def __init__(self, progress: Progress | None = None, quiet: bool = False) -> None:
        self._progress = progress
        self._quiet = quiet
        self._json = ""
        self._text: str | None = None
        self._chart = ""
        self._broken_limits: list[str] = []

    def print(self, text: str) -> None:
        """What comes before the report is the kernel's own output."""
        if self._text is not None:
            self._text += text
        elif sys.stdout is not None:
            sys.stdout.write(text)

    def print_aside(self, text: str) -> None:
        if sys.stderr is not None:
            sys.stderr.write(text)

    def note(self, message: str) -> None:
        if not self._quiet:
            warnings.warn(reworded(message), Note, stacklevel=_depth_of_caller())

    def error(self, message: str) -> None:
        self._broken_limits.append(message)

    def progress(self, done: float) -> None:
        if self._progress is not None:
            self._progress(done)

    def chart(self, svg: str) -> None:
        self._chart = svg

    def json(self, text: str) -> None:
        self._json = text

    def report(self, text: str) -> None:
        self._text = text

    def result(self, kind: type[R]) -> R:
        """The report that was shown. Raises LimitError."""
        result = kind(json.loads(self._json), self._text or "", self._chart)
        if self._broken_limits:
            error = LimitError("\n".join(self._broken_limits))
            error.result = result
            raise error
        return result


def call(invocation: _native.Invocation, progress: Progress | None = None) -> Listener:
    listener = Listener(progress, "--quiet" in invocation.words)
    _native.run_command(invocation, listener)
    return listener
