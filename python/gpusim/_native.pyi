"""The compiled module, from python/native."""

import enum

from ._answers import AnswerCheck
from ._call import Listener

_Keys = list[tuple[str, str]]

version: str

class PieceKind(enum.Enum):
    INTEGER = 0
    REAL = 1
    SCALAR = 2
    BYTES = 3
    NULL = 4
    ARRAY = 5
    ADDRESS = 6

class Piece:
    def __init__(self, kind: PieceKind, keys: _Keys, memory: int | None) -> None: ...

class Argument:
    def __init__(self, name: str, pieces: list[Piece], /) -> None: ...

class Invocation:
    words: list[str]
    writes_arrays: bool
    def __init__(self, command: str, /) -> None: ...
    def add_file(self, contents: bytes, extension: str, /) -> str: ...
    def add_generated(self, keys: _Keys, /) -> None: ...
    def add_array(self, owner: object, address: int, size: int, skew: int, is_writable: bool, /) -> None: ...
    def set_arguments(
        self, by_position: list[Argument] | None, by_name: list[Argument], globals: list[Argument]
    ) -> None: ...

class Candidate:
    def __init__(
        self, parameters: _Keys, invocation: Invocation | None, failure: str, constants: dict[str, str], paste: _Keys,
        names: list[str], has_budgets: bool
    ) -> None: ...

class Difference:
    def __init__(self, buffer: str, /) -> None: ...

def first_difference(
    name: str, type: str, values: bytes, expected: bytes, rtol: float | None, atol: float | None
) -> Difference | None: ...
def rank(
    shared: Invocation, candidates: list[Candidate], judge: AnswerCheck | None, listener: Listener
) -> list[int]: ...
def options_of(command: str, /) -> list[tuple[str, str, str, bool]]: ...
def gpu_names() -> list[str]: ...
def describe_gpu(invocation: Invocation, /) -> dict[str, str]: ...
def describe_dlpack(array: object, /) -> tuple[int, list[int], list[int], tuple[int, int, int], bool, object]: ...
def run_command(invocation: Invocation, listener: Listener, /) -> None: ...
