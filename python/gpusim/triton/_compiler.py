"""Triton's compiler, for a GPU that is not there."""

from __future__ import annotations

import contextlib
import re
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TextIO

import triton
from triton.backends.compiler import BaseBackend, GPUTarget
from triton.compiler.errors import CompilationError
from triton.runtime.errors import PTXASError
from triton.runtime.jit import create_function_from_signature

from ..errors import ArgumentError, InputError
from ..gpu import Gpu
from ._installation import share_cuda_tools
from .tensors import Tensor

# Triton's compiler aborts the process for anything older.
_OLDEST_SM = 70
_LARGEST_BUFFER_RANGE = 2**31 - 1


@dataclass(frozen=True)
class Compiled:
    """One specialisation of a function."""

    kernel: Any
    """A `triton.compiler.CompiledKernel`."""
    arguments: dict[str, Any]
    """With the defaults, in the order of the parameters."""
    signature: dict[str, Any]
    """The type of each, such as `*fp16` or `constexpr`; a tuple has a tuple of them."""
    options: Any
    """The backend's, with its defaults."""


def target_of(gpu: Gpu) -> GPUTarget:
    if gpu.machine_code.startswith("gfx"):
        return GPUTarget("hip", gpu.machine_code, gpu.wave_size)
    number = re.fullmatch(r"sm_(\d+)[a-z]?", gpu.machine_code)
    if not number or int(number[1]) < _OLDEST_SM:
        raise InputError(f"Triton does not compile for {gpu.name}, whose machine_code is '{gpu.machine_code}'; "
                         f"it needs sm_{_OLDEST_SM} or later, or one of AMD's")
    share_cuda_tools()
    return GPUTarget("cuda", int(number[1]), gpu.wave_size)


class _AmdSpecialisation:
    """What AMD's backend makes of a tensor, which it cannot say without importing PyTorch."""

    supports_native_tensor_specialization = False

    @staticmethod
    def get_tensor_specialization(tensor: Tensor, **options: bool) -> str:
        is_small = triton.knobs.amd.use_buffer_ops and tensor.ptr_range() <= _LARGEST_BUFFER_RANGE
        return str(BaseBackend.get_tensor_specialization(tensor, **options)) + ("S" if is_small else "")


class _Muffler:
    """Stands in for sys.stdout, and drops what compiling threads print: all the PTX, whenever ptxas refuses it."""

    lock = threading.Lock()
    threads: set[int] = set()

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        return len(text) if threading.get_ident() in self.threads else self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


@contextlib.contextmanager
def _silence() -> Iterator[None]:
    with _Muffler.lock:
        if not _Muffler.threads and sys.stdout is not None:
            sys.stdout = _Muffler(sys.stdout)
        _Muffler.threads.add(threading.get_ident())
    try:
        yield
    finally:
        with _Muffler.lock:
            _Muffler.threads.remove(threading.get_ident())
            if not _Muffler.threads and isinstance(sys.stdout, _Muffler):
                sys.stdout = sys.stdout.stream


def _refusal(function: Any, error: Exception) -> InputError:
    """With Triton's whole message, and its cause in one line."""
    innermost: BaseException = error
    while isinstance(innermost, CompilationError) and innermost.__cause__ is not None:
        innermost = innermost.__cause__
    cause = str(getattr(innermost, "error_message", None) or innermost).strip()
    if isinstance(error, PTXASError):
        cause = next((line for line in cause.splitlines() if re.match(r"ptxas .*(fatal|error)", line)), cause)
    elif type(innermost).__name__ == "CompileTimeAssertionFailure":
        cause = f"a static_assert fails: {getattr(innermost, 'error_message', '') or _line_of(innermost)}"
    cause = " ".join(cause.partition("\n")[0].split()) or type(innermost).__name__
    details = f"\n{error}" if isinstance(error, CompilationError) else ""
    refusal = InputError(f"Triton could not compile {function.__name__}: {cause}{details}")
    refusal._cause = cause
    return refusal


def _line_of(error: Any) -> str:
    return str(error.src.splitlines()[error.node.lineno - 1].strip())


def compile_for(target: GPUTarget, function: Any, values: dict[str, Any]) -> Compiled:
    """Specialises through Triton's own binder, as `JITFunction.run` does. Threads may call it at once."""
    backend = triton.compiler.make_backend(target)
    bind = create_function_from_signature(function.signature, function.params,
                                          _AmdSpecialisation if target.backend == "hip" else backend)
    keywords = {**values, "debug": values.get("debug", function.debug) or triton.knobs.runtime.debug,
                "instrumentation_mode": triton.knobs.compilation.instrumentation_mode}
    try:
        arguments, kinds, others = bind(**keywords)
        options, signature, constants, attributes = function._pack_args(backend, others, arguments, kinds, None)
    except KeyError as error:
        named = re.fullmatch(r"Keyword argument (\w+) was specified but unrecognised", str(error.args[0]))
        raise ArgumentError(f"'{named[1]}' is no parameter of {function.__name__}, and no option of gpusim or of "
                            f"Triton's {target.backend} backend" if named else f"Triton has no type {error}") from None
    except (TypeError, ValueError, OverflowError, AssertionError) as error:
        raise ArgumentError(str(error).replace("dynamic_func", function.__name__)) from None
    source = triton.compiler.ASTSource
    if function.is_gluon():
        source = sys.modules[type(function).__module__].GluonASTSource
    try:
        with _silence():
            kernel = triton.compile(source(function, signature, constants, attributes), target, options.__dict__)
    except Exception as error:
        raise _refusal(function, error) from error
    return Compiled(kernel, arguments, signature, options)
