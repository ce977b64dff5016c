"""The exceptions and the warning that gpusim raises."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from ._messages import reworded

if TYPE_CHECKING:
    from ._record import Report

FaultKind = Literal["address", "alignment", "assertion", "endless", "other"]


class Error(Exception):
    """The base of all gpusim's exceptions."""


class InputError(Error, ValueError):
    """The source, the launch, an argument or an option is wrong, or the kernel cannot launch on that GPU."""

    file: str | None = None
    """With `line` and `column`, the place of the mistake, where it has one."""
    line: int | None = None
    column: int | None = None
    _cause: str | None = None

    @property
    def cause(self) -> str:
        """The message in one line, without its place."""
        return self._cause or str(self).partition("\n")[0]


class ArgumentError(InputError, TypeError):
    """A keyword is unknown, or a value is of a kind that cannot be passed."""


class KernelFault(Error, RuntimeError):
    """The simulated kernel went wrong: a bad address, a failed assertion, a deadlock or a limit reached."""

    kind: FaultKind = "other"


class LimitError(Error):
    """A limit given as `require=` does not hold."""

    result: Report
    """What the call would have returned."""


class InternalError(Error, RuntimeError):
    """One of gpusim's own checks failed. Please report it."""


class Note(UserWarning):
    """Something that a compiler or the simulator points out, which the command line would log as a note."""


# The native module makes its exceptions through these.


def _input_error(text: str, cause: str, file: str, line: int, column: int) -> InputError:
    error = InputError(reworded(text))
    error._cause = reworded(cause)
    error.file, error.line, error.column = file or None, line or None, column or None
    return error


def _kernel_fault(text: str, kind: FaultKind) -> KernelFault:
    fault = KernelFault(reworded(text))
    fault.kind = kind
    return fault


def _internal_error(text: str) -> InternalError:
    return InternalError(f"internal error, please report it: {text}")
