"""Ranking variants of a kernel that each have their own code and launch."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._answers import Answer, AnswerCheck, Verifier
from ._call import Listener, Progress
from ._keywords import as_text, find_option, require_option, words_for
from ._messages import reworded
from ._packing import Arguments, Buffers
from ._record import Record, frame_of
from .errors import ArgumentError, LimitError
from .gpu import Gpu, GpuLike, as_gpu
from .results import Point, Sweep

if TYPE_CHECKING:
    import pandas

    from .kernel import Kernel

Verify = Literal["auto", "all", "none"] | bool | Verifier | None

# These are for the ranking as a whole.
_REPORT_KEYWORDS = ("format", "quiet", "html", "svg", "trace", "timeline", "require", "jobs")
_DATA_KEYWORDS = ("args", "globals")


class Variant:
    """One candidate for `rank`.

    Args:
        kernel: Its code, or None if it has an `error`.
        parameters: What the table calls it, such as `{"TILE": 4}`. They only label it; macros go in `defines`.
        error: Why it could not be made. It is then listed as failed.
        paste: What to paste if it wins, as one line or by tool, in place of its block, grid, macros and budget.
        names: What messages and `outputs` call its arguments, by position, where machine code has no names.
        **options: `args`, `grid`, `block`, `shared_bytes`, `defines`, `max_regs` and others of `Kernel.run`.
    """

    _has_budgets = False

    def __init__(self, kernel: Kernel | None, parameters: Mapping[str, Any], *, error: str | Exception | None = None,
                 paste: str | Mapping[str, str] | None = None, names: Sequence[str] = (), **options: Any) -> None:
        if not isinstance(parameters, Mapping):
            raise ArgumentError('a Variant\'s parameters are a dictionary, such as {"TILE": 4}')
        if error is None and not hasattr(kernel, "_invocation"):
            raise ArgumentError(f"a Variant needs a gpusim.Kernel or an error, not {kernel!r}")
        self.kernel = kernel
        self.parameters = dict(parameters)
        self.error = None if error is None else str(error).strip() or type(error).__name__
        self.paste = {"paste": paste} if isinstance(paste, str) else dict(paste or {})
        self.names = list(names)
        self.options = options
        if not self._has_budgets:
            require_run_keywords(options, "Variant")
            if misplaced := [keyword for keyword in ("set", *_REPORT_KEYWORDS) if keyword in options]:
                raise ArgumentError(f"{misplaced[0]} holds for all variants, so give it to rank()")
            if options.get("mode") == "functional":
                raise ArgumentError('a search compares times; mode="functional" has none')

    def __repr__(self) -> str:
        return f"<Variant {', '.join(f'{name}={value}' for name, value in self.parameters.items())}>"

    def _macros(self) -> Mapping[str, Any]:
        """Those to paste."""
        return self.options.get("defines") or {}

    def _candidate(self, gpu: Gpu, shared: Mapping[str, Any], buffers: Buffers) -> _native.Candidate:
        invocation = None
        if self.kernel is not None and self.error is None:
            invocation = self.kernel._invocation(gpu, "sweep", shared, self.options, buffers=buffers)
            invocation.names = self.names
        macros = {name: "1" if value is None else as_text(value, name) for name, value in self._macros().items()}
        return _native.Candidate([(str(name), str(value)) for name, value in self.parameters.items()], invocation,
                                 self.error or "", macros, list(self.paste.items()), self._has_budgets)


def require_run_keywords(options: Iterable[str], caller: str, own: Sequence[str] = ()) -> None:
    """Those that are the caller's `own` pass too."""
    for keyword in options:
        if keyword not in (*own, *_DATA_KEYWORDS, "name"):
            require_option("run", keyword, caller, own)
            if not find_option("sweep", keyword):
                raise ArgumentError(f"{caller}() has no keyword '{keyword}'; it belongs to run()")


def keywords_of(function: Callable[..., object]) -> list[str]:
    return [name for name, one in inspect.signature(function).parameters.items() if one.kind is one.KEYWORD_ONLY]


class Difference(Record):
    """Where a variant's output is wrong. Only `buffer` is there if a `verify` function refused it."""

    buffer: str
    element: int | None
    """The first that differs, counted through the whole buffer."""
    value: str | None
    expected: str | None
    count: int | None


class Row(Point):
    """One variant of a search. Its `verdict` is `best`, `tie`, `dropped`, `wrong`, `failed` or empty."""

    rank: int | None
    """Its place from 1; None if it is wrong or failed."""
    slowdown: float
    """Its time over the best's."""
    checked: bool
    """Whether its output was compared."""
    difference: Difference | None
    same_as: int | None
    """The index of the point with the same code and launch, whose result this is."""
    grid: list[int]
    block: list[int]
    shared_bytes: int

    def __init__(self, data: dict[str, Any], variant: Variant | None = None) -> None:
        super().__init__(data)
        self._variant = variant

    @property
    def variant(self) -> Variant | None:
        """What was given to `rank`."""
        return self._variant

    @property
    def parameters(self) -> dict[str, Any]:
        """With the values as they were given. The build with no cap has a `max_regs` of None."""
        listed = {name: None if (name, value) == ("max_regs", "auto") else value
                  for name, value in self._data["parameters"].items()}
        return listed | (self._variant.parameters if self._variant else {})

    @property
    def why(self) -> str:
        """One line on why it is not the best."""
        return reworded(self["why"])

    @property
    def time_us(self) -> float | None:
        """The quick estimate if it was dropped; None if it failed."""
        return self.timing.time_us if "timing" in self else None

    def __repr__(self) -> str:
        setting = ", ".join(f"{name}={value}" for name, value in self.parameters.items())
        outcome = self.why if self.rank is None else f"{self.time_us:g} us"
        return f"<Row {setting}: {outcome}{f' ({self.verdict})' if self.verdict else ''}>"


class Search(Sweep):
    """Variants in order of their time. `str()` gives the table, and a notebook shows it under a chart.

    Iteration, `len()` and a number as the index are those of `rows`.
    """

    _variants: Sequence[Variant] = ()

    def _point(self, index: int) -> Row:
        return Row(self._data["points"][index], self._variants[index] if self._variants else None)

    @property
    def points(self) -> list[Row]:  # type: ignore[override]
        """In the order in which they were given."""
        return list(map(self._point, range(len(self._data["points"]))))

    @property
    def rows(self) -> list[Row]:
        """From the fastest, with the dropped ones placed by their estimates; then the wrong, then the failed."""
        return list(map(self._point, self._data["ranking"]))

    @property
    def best(self) -> Row:
        """The fastest of those that are not wrong."""
        return self._point(self["best"])

    @property
    def baseline(self) -> Row:
        """The first that was given and is neither wrong nor failed."""
        return self._point(self["baseline"])

    @property
    def advice(self) -> str:  # type: ignore[override]
        """The winner in a sentence, after any warnings."""
        return reworded(self["advice"])

    def __iter__(self) -> Iterator[Row]:  # type: ignore[override]
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self._data["ranking"])

    def __getitem__(self, key: str | int | slice) -> Any:
        return super().__getitem__(key) if isinstance(key, str) else self.rows[key]

    def __str__(self) -> str:
        text = super().__str__()
        # The table's lines are indented, like quoted source, so `reworded` passes over them.
        for why in {point["why"] for point in self._data["points"] if point["verdict"] == "failed"}:
            text = text.replace(f"failed: {why}", f"failed: {reworded(why)}")
        warning = self._data["advice"].rpartition(" Use ")[0]
        return text.replace(f"\n{warning}\n", f"\n{reworded(warning)}\n")

    def to_frame(self) -> pandas.DataFrame:
        """A pandas frame in the order of `rows`: the parameters, `time_us`, and columns such as `allocation.vgprs`."""
        records = []
        for row in self.rows:
            lead = {**row.parameters, "time_us": row.time_us, "rank": row.rank, "why": row.why}
            records.append(lead | {key: row[key] for key in row.keys() if key not in (*lead, "parameters")})
        return frame_of(records)

    def __repr__(self) -> str:
        return f"<Search of {self.best.kernel} on {self.best.arch}, {len(self.points)} variants: {self.advice}>"


def rank(gpu: GpuLike, variants: Iterable[Variant], *, prune: float | bool | None = True, verify: Verify = "auto",
         outputs: str | Sequence[str] | None = None, answer: Answer | None = None, rtol: float | None = None,
         atol: float | None = None, progress: Progress | None = None, **options: Any) -> Search:
    """Drops the variants that cannot launch or are plainly slower, checks the output of the rest, and times them.

    Each starts from the arrays' contents, and none changes them.

    Args:
        prune: A variant is dropped if a quick estimate puts it at over so many times the best; True is 1.6. None or
            False times all.
        verify: Whose output is checked: "all" or True, "none" or False, or "auto", which skips those that are far from
            the top and costly to run. Or a function `(answer, result, atol=None) -> bool`, as in Kernel Tuner.
        outputs: The names of the buffers to compare between variants. By default, those that the kernel writes.
        answer: What each argument must hold afterwards, with None for those not to check; or that by name. Without it,
            the variants vote.
        rtol, atol: Floats may differ by `atol + rtol * abs(expected)`. The defaults follow their type and magnitude.
        progress: Called now and then with the share that is done.
        **options: Those that all variants share, such as `args` and `mode`; and `jobs`, `html`, `svg` and `require`.

    Raises:
        InputError: No variant builds, launches and gives the answer.
        KernelFault: None is left, and one faulted.
    """
    given = list(variants)
    if strangers := [one for one in given if not isinstance(one, Variant)]:
        raise ArgumentError(f"rank() takes gpusim.Variant objects, not a {type(strangers[0]).__name__}")
    gpu = as_gpu(gpu, options.pop("set", None))
    whole = {keyword: options.pop(keyword) for keyword in _REPORT_KEYWORDS if keyword in options}
    require_run_keywords(options, "rank", keywords_of(rank))
    check = None
    if answer is not None:
        arguments: list[Arguments | None] = [one.options.get("args", options.get("args")) for one in given]
        check = AnswerCheck(answer, arguments, verify if callable(verify) else None)
    elif callable(verify):
        raise ArgumentError("a verify function needs an answer, which says what arguments it is given")
    which = None if callable(verify) else "all" if verify is True else "none" if verify is False else verify
    whole |= {"prune": None if prune is True else prune or "none", "verify": which, "outputs": outputs, "rtol": rtol,
              "atol": atol, "mode": options.get("mode")}
    shared = _native.Invocation("sweep")
    shared.words = [*gpu._words, *words_for("sweep", whole, "rank")]
    buffers = Buffers()
    candidates = [one._candidate(gpu, options, buffers) for one in given]
    listener = Listener(progress, bool(whole.get("quiet")))
    ranked = [given[origin] for origin in _native.rank(shared, candidates, check, listener)]
    try:
        search = listener.result(Search)
    except LimitError as error:
        if isinstance(error.result, Search):
            error.result._variants = ranked
        raise
    search._variants = ranked
    return search
