"""What a Kernel is made from: files, text and binaries."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from typing import Literal

from . import _native
from .errors import ArgumentError, InputError

Source = str | bytes | os.PathLike[str]
Language = Literal["cuda", "hip", "ptx", "amdgcn", "llvm", "isa"]

_EXTENSIONS = {"cuda": ".cu", "hip": ".hip", "ptx": ".ptx", "amdgcn": ".amdgcn", "llvm": ".llir", "isa": ".isa"}
# In the order in which they are tried.
_SIGNS = {
    "ptx": r"^\s*\.version\s+\d",
    "amdgcn": r"^\s*\.(amdgcn_target|amdhsa_kernel)\b",
    "llvm": r"^(target triple|define .*amdgpu_kernel)\b",
    "isa": r"^\s*(kernel|launch|function)\s+[\w.$]+\s*[({]",
    "hip": r"^\s*#\s*include\s*[<\"]hip/",
    "cuda": r"^\s*#\s*include\s*[<\"](cuda|cooperative_groups|mma\.h|cub/|cute/|cutlass/|thrust/)",
}
# Of an ELF file, a fatbin, and clang's plain and compressed offload bundles.
_BINARY_STARTS = (b"\x7fELF", b"\x50\xed\x55\xba", b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB")
_ELF_MACHINE, _EM_AMDGPU = slice(18, 20), b"\xe0\x00"


@dataclass(frozen=True)
class File:
    path: str

    def word(self, invocation: _native.Invocation, is_amd: bool) -> str:
        return self.path

    def __str__(self) -> str:
        return self.path


@dataclass(frozen=True)
class InMemory:
    contents: bytes
    extension: str | None
    """None for source that may be CUDA or HIP, which then follows the GPU."""

    def word(self, invocation: _native.Invocation, is_amd: bool) -> str:
        return invocation.add_file(self.contents, self.extension or (".hip" if is_amd else ".cu"))

    def __str__(self) -> str:
        return f"{len(self.contents)} bytes of {self.extension or 'source'}"


def _of_text(text: str, language: Language | None) -> InMemory:
    if language is not None and language not in _EXTENSIONS:
        raise ArgumentError(f"language is one of {', '.join(_EXTENSIONS)}, not {language!r}")
    recognised = next((name for name, sign in _SIGNS.items() if re.search(sign, text, re.MULTILINE)), "")
    return InMemory(text.encode(), _EXTENSIONS.get(language or recognised))


def source_of(given: object, language: Language | None) -> File | InMemory:
    if isinstance(given, (bytes, bytearray, memoryview)):
        data = bytes(given)
        if data.startswith(_BINARY_STARTS):
            return InMemory(data, ".hsaco" if data[_ELF_MACHINE] == _EM_AMDGPU else ".cubin")
        try:
            return _of_text(data.rstrip(b"\0").decode(), language)
        except UnicodeDecodeError:
            raise InputError("these bytes are no cubin, fatbin or code object, nor text in UTF-8") from None
    if not isinstance(given, (str, os.PathLike)):
        raise ArgumentError(f"a Kernel is made from a path, text, the bytes of a binary or a Triton kernel, not from "
                            f"{given!r:.40}")
    if os.path.exists(given):
        return File(os.path.abspath(given))
    if isinstance(given, str) and re.search(r"[\n{;]", given):
        return _of_text(given, language)
    raise InputError(f"cannot read {os.fspath(given)!r}: there is no such file")
