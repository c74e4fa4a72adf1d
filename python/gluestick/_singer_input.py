"""Loading a tap's Singer output into a job folder, and checking a Singer file for a target."""

from __future__ import annotations

import logging
import os
from typing import IO, Any, Literal, NamedTuple

from gluestick import _core
from gluestick.errors import ArgumentError

__all__ = ["SingerProblem", "SingerReport", "SingerTally", "check_singer", "load_singer"]


class SingerProblem(NamedTuple):
    """One problem. `field` is a path such as `Line[2].Amount`. A warning troubles only some targets or readers."""

    line: int
    stream: str | None
    field: str | None
    message: str
    is_warning: bool

    def __str__(self) -> str:
        place = f"line {self.line}"
        if self.stream is not None:
            place += f", stream {self.stream!r}"
        if self.field is not None:
            place += f", field {self.field!r}"
        return f"{place}: {self.message}"


class SingerTally(NamedTuple):
    """The counts of one stream, and the file that `load_singer` wrote for it."""

    records: int
    errors: int
    warnings: int
    path: str | None


class SingerReport(NamedTuple):
    """What the input held. `skipped` counts lines of plain text and messages of unknown types."""

    streams: dict[str, SingerTally]
    problems: list[SingerProblem]
    lines: int
    records: int
    states: int
    skipped: int
    errors: int
    warnings: int

    @property
    def ok(self) -> bool:
        """Whether there are no errors."""
        return self.errors == 0

    def __bool__(self) -> bool:
        return self.ok


def _read(source: str | os.PathLike[str] | int | IO[Any], max_problems: int | None, **options: Any) -> SingerReport:
    if max_problems is not None and max_problems < 1:
        raise ArgumentError(f"max_problems is {max_problems}; pass at least 1, or None for all")
    path, descriptor = (source, -1) if isinstance(source, (str, os.PathLike)) else (None, _descriptor(source))
    streams, problems, counts = _core.read_singer(path, descriptor, max_problems or 0, **options)
    tallies = {stream[0]: SingerTally(*stream[1:]) for stream in streams}
    return SingerReport(tallies, [SingerProblem(*problem) for problem in problems], *counts)


def _descriptor(source: int | IO[Any]) -> int:
    try:
        return source if isinstance(source, int) else source.fileno()
    except (AttributeError, OSError, ValueError) as error:
        kind = type(source).__name__
        raise ArgumentError(f"Singer input is a path, a descriptor or an open file that has one, not {kind}") from error


def load_singer(
    source: str | os.PathLike[str] | int | IO[Any],
    root: str | os.PathLike[str] | None = None,
    *,
    format: Literal["csv", "parquet"] = "csv",
    replace: bool = False,
    max_problems: int | None = 1000,
) -> SingerReport:
    """Load a tap's output into `sync-output/`, `catalog.json` and `state.json` under `root`, else `ROOT_DIR`.

    `source` is a path, a descriptor, or a file or pipe that nothing has been read from. The first `max_problems`
    warnings are logged and kept in the report. A broken line raises `DataError` with its number, and any failure
    leaves the folder as it was.

    Earlier files stay until `gluestick export` has sent them. Where only scripts read the folder, pass `replace=True`
    to remove them.

    >>> tap = subprocess.Popen(["tap-hubspot", "--config", "config.json"], stdout=subprocess.PIPE)  # doctest: +SKIP
    >>> load_singer(tap.stdout, "job").streams["contacts"].records  # doctest: +SKIP
    1204
    """
    report = _read(source, max_problems, root=root, format=format, replace=replace)
    for problem in report.problems:
        logging.getLogger("gluestick").warning("%s", problem)
    return report


def check_singer(source: str | os.PathLike[str] | int | IO[Any], *, max_problems: int | None = 1000) -> SingerReport:
    """Find what would make a target refuse Singer messages or lose part of them.

    `source` is as for `load_singer`. The report is true if there are no errors. It counts every problem, and lists
    the first `max_problems`.

    >>> check_singer("etl-output/data.singer").ok  # doctest: +SKIP
    True
    """
    return _read(source, max_problems)
