"""A kernel, and what can be asked of it."""

from __future__ import annotations

import importlib
import os
import shlex
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, overload

from . import _native, _tuning
from ._call import Progress, call
from ._keywords import find_option, words_for
from ._messages import keyword_of
from ._packing import Arguments, Buffers, pack
from ._sources import Language, Source, source_of
from .errors import ArgumentError
from .gpu import GpuLike, as_gpu
from .options import CompileOptions, RunOptions, SourceOptions, SweepOptions
from .results import Build, Result, Sweep
from .search import Search

if TYPE_CHECKING:
    from typing_extensions import Unpack


class TritonFunction(Protocol):
    """What `triton.jit`, `triton.autotune` and `triton.heuristics` return."""

    @property
    def arg_names(self) -> Any: ...


def _is_triton(source: object) -> bool:
    return any(kind.__module__.startswith("triton.") for kind in type(source).__mro__)


def _normalised(command: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Under their usual keywords, and in forms that can be added to."""
    keywords: dict[str, Any] = {}
    for given, value in options.items():
        option = find_option(command, "kernel" if given == "name" else given)
        keyword = keyword_of(option.name) if option else given
        if keyword in keywords:
            raise ArgumentError(f"{keyword} is given twice, also as {given}")
        if keyword == "flags" and isinstance(value, str):
            value = shlex.split(value)
        elif keyword == "include" and isinstance(value, (str, os.PathLike)):
            value = [value]
        elif keyword == "defines" and not isinstance(value, Mapping | None):
            raise ArgumentError('defines is a dictionary, such as {"TILE": 32}')
        if value is not None or not option:
            keywords[keyword] = value
    return keywords


def _merged(own: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Macros, flags and folders add up. Of the rest, `given` overrides."""
    keywords = {**own, **given, "defines": {**own.get("defines", {}), **given.get("defines", {})}}
    return keywords | {keyword: [*own.get(keyword, ()), *given.get(keyword, ())] for keyword in ("flags", "include")}


class Kernel:
    """A GPU kernel, which can be compiled for any GPU, run, and swept over register budgets.

    Args:
        source: A path, or a list of paths to link: CUDA, HIP, PTX, AMDGCN, .isa, a binary or a launch file. Or text in
            one of those languages, the bytes of a cubin or a code object, or a `@triton.jit` function.
        name: Which kernel, where there are several.
        language: That of text, which is otherwise recognised. Source that names neither CUDA's headers nor HIP's is
            HIP on an AMD GPU.
        **options: `defines`, `flags`, `include` and the others of `options.SourceOptions`.

    Source is compiled when it is first needed for a GPU, and again when it or a header that it includes has changed.
    Threads may share a Kernel.
    """

    def __new__(cls, source: Any = None, *more: Any, **options: Any) -> Kernel:
        if cls is not Kernel or not _is_triton(source):
            return super().__new__(cls)
        kind = importlib.import_module("gpusim.triton").TritonKernel
        # Python goes on to initialise only an instance of this class.
        made: Kernel = super().__new__(kind) if issubclass(kind, Kernel) else kind(source, *more, **options)
        return made

    def __init__(self, source: Source | Sequence[Source] | TritonFunction, name: str | None = None, *,
                 language: Language | None = None, **options: Unpack[SourceOptions]) -> None:
        given = source if isinstance(source, (list, tuple)) else [source]
        if not given:
            raise ArgumentError("a Kernel needs a source, and the list is empty")
        self.name = name
        self._sources = [source_of(one, language) for one in given]
        self._options = _normalised("compile", options)
        if "include" in self._options:
            self._options["include"] = list(map(os.path.abspath, self._options["include"]))
        words_for("compile", self._options, "Kernel")

    def __repr__(self) -> str:
        return f"<Kernel {self.name + ' ' if self.name else ''}of {', '.join(map(str, self._sources))}>"

    def _invocation(self, gpu: GpuLike, command: str, *layers: Mapping[str, Any],
                    buffers: Buffers | None = None) -> _native.Invocation:
        """For that command, with layers of keywords over the Kernel's own. It writes to no array unless it is told."""
        keywords = {"kernel": self.name, **self._options}
        for layer in layers:
            keywords = _merged(keywords, _normalised(command, layer))
        args, variables = keywords.pop("args", None), keywords.pop("globals", None)
        gpu = as_gpu(gpu, keywords.pop("set", None))
        invocation = _native.Invocation(command)
        files = [source.word(invocation, gpu.vendor == "amd") for source in self._sources]
        invocation.words = [*gpu._words, *words_for(command, keywords), "--", *files]
        pack(invocation, args, variables, buffers or Buffers())
        return invocation

    @overload
    def compile(self, gpu: GpuLike, *, object: Literal[False] = False, **options: Unpack[CompileOptions]) -> Build: ...

    @overload
    def compile(self, gpu: GpuLike, *, object: Literal[True], **options: Unpack[CompileOptions]) -> None: ...

    def compile(self, gpu: GpuLike, *, object: bool = False, **options: Any) -> Build | None:
        """Allocates registers and finds the occupancy, without running.

        `block` and `shared_bytes` decide the occupancy, and `max_regs` caps the registers. `output` names a file for
        the code; with `object=True` that is an object to link, and nothing is returned.

        Raises:
            InputError: The source or an option is wrong, or the kernel could not launch.
        """
        listener = call(self._invocation(gpu, "compile", {"object": object, **options}))
        return None if object else listener.result(Build)

    def run(self, gpu: GpuLike, *, args: Arguments | None = None, globals: Mapping[str, Any] | None = None,
            in_place: bool = True, names: Sequence[str] = (), progress: Progress | None = None,
            **options: Unpack[RunOptions]) -> Result:
        """Builds the kernel, runs it on a model of the GPU, and times it.

        Args:
            gpu: A `Gpu`, or the name of one.
            args: A list in the order of the parameters, or a dictionary by name, which may leave out what a launch file
                gives. Numbers take their parameter's type. Arrays, of NumPy or with DLPack, are not copied, and hold
                afterwards what the whole launch wrote. See also `Buffer`, `Pointer`, `TensorMap` and `Texture`.
            globals: The contents of `__constant__` and `__device__` variables, by name.
            in_place: False leaves the arrays as they are, so that blocks which are not timed need not be executed.
            names: What messages call the arguments, by position, where machine code has no names.
            progress: Called now and then with the share that is done.
            **options: `grid`, `block`, `shared_bytes`, `max_regs`, `mode` and all others of `gpusim run`.

        Raises:
            InputError: The source, an argument or an option is wrong, or the kernel cannot launch.
            KernelFault: The kernel went wrong. The arrays may then hold a part of its writes.
        """
        invocation = self._invocation(gpu, "run", {"args": args, "globals": globals, **options})
        invocation.names = list(names)
        invocation.writes_arrays = bool(in_place)
        return call(invocation, progress).result(Result)

    def sweep(self, gpu: GpuLike, *, args: Arguments | None = None, globals: Mapping[str, Any] | None = None,
              progress: Progress | None = None, **options: Unpack[SweepOptions]) -> Sweep:
        """Times the kernel at several register budgets or values of its constants, and recommends one.

        It takes what `run` does. `max_regs`, `max_sgprs` and the values of `defines` may be lists; by default the
        budgets are the tops of the occupancy steps. Each point starts from the arrays' contents, and none changes them.
        With `blocks`, `restrict` or another option of the command line's searches, the result is a `Search`.
        """
        invocation = self._invocation(gpu, "sweep", {"args": args, "globals": globals, **options})
        sweep = call(invocation, progress).result(Sweep)
        return Search(sweep._data, sweep._text, sweep._chart) if "ranking" in sweep else sweep

    search = _tuning.search
