"""What reshaping needs of a frame library. `in_pandas` and `in_polars` provide it."""

from __future__ import annotations

import functools
import logging
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar

from gluestick._frames import kind_of
from gluestick.errors import ArgumentError

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from gluestick import _core


AnyFrame = TypeVar("AnyFrame", bound="pd.DataFrame | pl.DataFrame | pl.LazyFrame")
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class MissingColumnError(ArgumentError, KeyError):
    """Also a KeyError, which is what scripts expect of a frame."""

    __str__ = ArgumentError.__str__


class Library(Protocol):
    """Frames are eager unless a function says otherwise, and none changes its argument but `assign`."""

    DIALECT: _core.Dialect

    def names(self, frame: Any) -> list[Any]:
        """Of any frame's columns."""

    def select(self, frame: Any, names: Sequence[Any], new_names: Sequence[Any]) -> Any:
        """From any frame."""

    def take(self, frame: Any, rows: Any) -> Any: ...

    def beside(self, frame: Any, new: Any) -> Any:
        """Add the columns of `new`, by position. They replace those of the same name."""

    def assign(self, frame: Any, new: Any) -> None:
        """The same, in place."""

    def holds_objects(self, column: Any) -> bool: ...

    def to_column(self, column: Any) -> object:
        """As `_core.rows_from_columns` takes it."""

    def without_float_gaps(self, column: Any) -> Any:
        """As integers if it is what the library makes of integers beside a null."""

    def to_frame(self, rows: _core.Rows) -> Any: ...

    def with_booleans(self, frame: Any, names: Iterable[Any]) -> Any:
        """Those of the columns that hold only booleans but have another type, as booleans."""

    def convert(self, frame: Any, fields: Mapping[Any, Any], coerce: bool = False, dayfirst: bool | None = None) -> Any:
        """Just these columns, as the types that their JSON Schemas give. Date-times are in UTC."""


def library_of(frame: object) -> Library:
    kind = kind_of(frame)
    if kind == "pandas":
        from gluestick._transform import in_pandas

        return in_pandas
    if kind == "arrow":
        raise ArgumentError(f"expected a pandas or Polars frame, not {type(frame).__name__}")
    from gluestick._transform import in_polars

    return in_polars


def eager(frame: Any) -> Any:
    return frame.collect() if kind_of(frame) == "lazy" else frame


def like(original: AnyFrame, result: Any) -> AnyFrame:
    same: AnyFrame = result.lazy() if kind_of(original) == "lazy" else result
    return same


def require_columns(frame: object, wanted: Iterable[Any]) -> None:
    """Each must be there, and only once."""
    counts = Counter(library_of(frame).names(frame))
    for name in wanted:
        if not isinstance(name, Hashable):
            raise ArgumentError(f"expected a column's name, not {type(name).__name__}")
        if counts[name] == 0:
            raise MissingColumnError(f"there is no column {name!r}")
        if counts[name] > 1:
            raise ArgumentError(f"several columns are named {name!r}")


def without(frame: Any, unwanted: Iterable[Any]) -> Any:
    names = list(unwanted)
    return frame.drop(columns=names) if kind_of(frame) == "pandas" else frame.drop(names)


def logged(name: str) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Log a line, as the core's calls do, for a helper that is not one of those and returns a frame or a column."""

    def decorate(helper: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @functools.wraps(helper)
        def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            started = time.monotonic()
            result = helper(*args, **kwargs)
            if shape := getattr(result, "shape", None):  # A lazy result has done no work yet.
                took = (time.monotonic() - started) * 1000
                logging.getLogger("gluestick").info("%s: %d rows (%d ms)", name, shape[0], took)
            return result

        return call

    return decorate
