"""The `Library` for Polars, and conversions as expressions for lazy frames."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from gluestick import _core
from gluestick._frames import DATE_TIME, polars_frames
from gluestick.errors import DataError

DIALECT: _core.Dialect = "polars"

# An expression is skipped if the query drops its column, but Polars 2 plans many in the square of their number.
_MOST_EXPRESSIONS = 32


def names(frame: pl.DataFrame | pl.LazyFrame) -> list[Any]:
    return frame.collect_schema().names()


def _columns(frame: pl.DataFrame | pl.LazyFrame) -> Callable[[str], pl.Expr]:
    """Like `pl.col`, but also for the names that it would take as patterns."""
    places = {name: place for place, name in enumerate(names(frame))}
    return lambda name: pl.nth(places[name]) if name.startswith(("^", "*")) else pl.col(name)


def select(frame: pl.DataFrame | pl.LazyFrame, names: Sequence[Any], new_names: Sequence[Any]) -> Any:
    column = _columns(frame)
    return frame.select(column(name).alias(new) for name, new in zip(names, new_names, strict=True))


def take(frame: pl.DataFrame, rows: Any) -> pl.DataFrame:
    return frame[rows] if frame.width else pl.DataFrame()


def assign(frame: pl.DataFrame, new: pl.DataFrame) -> None:
    places = {name: place for place, name in enumerate(frame.columns)}
    for column in new.get_columns():
        if column.name in places:
            frame.replace_column(places[column.name], column)
    frame.hstack([column for column in new.get_columns() if column.name not in places], in_place=True)


def beside(frame: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(new.get_columns()) if frame.width else new


def holds_objects(column: pl.Series) -> bool:
    return column.dtype == pl.Object


def to_column(column: pl.Series) -> object:
    return column.to_list() if holds_objects(column) else column


def without_float_gaps(column: pl.Series) -> pl.Series:
    return column


def to_frame(rows: _core.Rows) -> pl.DataFrame:
    return polars_frames.to_frame(rows.take())


def with_booleans(frame: pl.DataFrame, names: Iterable[Any]) -> pl.DataFrame:
    return pl.DataFrame()  # Polars has one boolean type, and it takes nulls.


def convert(
    frame: pl.DataFrame, fields: Mapping[Any, Any], coerce: bool = False, dayfirst: bool | None = None
) -> pl.DataFrame:
    given = polars_frames.to_rows(pl.DataFrame([frame[name] for name in fields]))
    return to_frame(_core.cast_columns(given, _core.to_json({"properties": dict(fields)}), DIALECT, coerce, dayfirst))


def parse(frame: pl.DataFrame, names: Iterable[str]) -> pl.DataFrame:
    """Just these columns, with their nested text parsed."""
    given = ((name, _core.rows_from_columns([name], (to_column(frame[name]),), len(frame))) for name in names)
    return pl.DataFrame([to_frame(_core.parse_column(rows, name, DIALECT)).to_series() for name, rows in given])


class _Conversion(NamedTuple):
    """Of one column: in the core, unless `field` is None, and then to the exact type."""

    name: str
    field: object
    dtype: pl.DataType
    coerce: bool = False
    dayfirst: bool | None = None

    def run(self, column: pl.Series) -> pl.Series:
        if self.field is not None:
            column = convert(
                column.to_frame(self.name), {self.name: self.field}, self.coerce, self.dayfirst
            ).to_series()
            if self.dtype == pl.Date and (late := (column != column.dt.truncate("1d")).arg_true()).len():
                raise DataError(f"row {late[0]}, column {self.name!r}: {column[late[0]]} is not a date")
        try:
            if column.dtype == pl.String and self.dtype == pl.Time:
                return column.str.to_time("%T%.f")
            return column.cast(self.dtype)
        except pl.exceptions.PolarsError as error:
            raise DataError(f"column {self.name!r}: {error}") from error


def _expressions(frame: pl.LazyFrame, conversions: Iterable[_Conversion]) -> list[pl.Expr]:
    column = _columns(frame)
    return [column(each.name).map_batches(each.run, each.dtype) for each in conversions]


def _applied(frame: polars_frames.AnyFrame, conversions: Sequence[_Conversion]) -> polars_frames.AnyFrame:
    if isinstance(frame, pl.DataFrame):
        return frame.with_columns([each.run(frame[each.name]) for each in conversions])
    if len(conversions) <= _MOST_EXPRESSIONS:
        return frame.with_columns(_expressions(frame, conversions))
    return frame.map_batches(
        partial(_applied, conversions=conversions),
        schema=dict(frame.collect_schema()) | {each.name: each.dtype for each in conversions},
        predicate_pushdown=False,
        projection_pushdown=False,
        slice_pushdown=False,
    )


def _conversions(
    frame: pl.LazyFrame, fields: Mapping[Any, Any], coerce: bool, dayfirst: bool | None
) -> list[_Conversion]:
    """Reads the columns once now, since their values decide the exact types."""
    dtypes = convert(select(frame, list(fields), list(fields)).collect(), fields, coerce, dayfirst).schema
    return [_Conversion(name, field, dtypes[name], coerce, dayfirst) for name, field in fields.items()]


def convert_lazily(
    frame: pl.LazyFrame, fields: Mapping[Any, Any], coerce: bool = False, dayfirst: bool | None = None
) -> pl.LazyFrame:
    """The whole frame, with these columns as `convert` gives them."""
    return _applied(frame, _conversions(frame, fields, coerce, dayfirst))


def conversion(frame: pl.LazyFrame, name: str, field: object, coerce: bool, dayfirst: bool | None) -> pl.Expr:
    """The same for one column, as an expression."""
    return _expressions(frame, _conversions(frame, {name: field}, coerce, dayfirst))[0]


def _field_for(source: pl.DataType, target: pl.DataType) -> object:
    """The core's type where Polars' own cast would know fewer forms, or change a value."""
    is_text = source == pl.String
    if target == pl.Boolean and source != pl.Boolean:
        return {"type": "boolean"}
    if target.is_integer() and (is_text or source.is_float() or source.is_decimal()):
        return {"type": "integer"}
    if target.is_float() and is_text:
        return {"type": "number"}
    return DATE_TIME if is_text and target in (pl.Datetime, pl.Date) else None


def cast(frame: polars_frames.AnyFrame, types: Mapping[str, Any], dayfirst: bool | None) -> polars_frames.AnyFrame:
    schema = frame.collect_schema()
    dtypes = {name: pl.Series(dtype=wanted).dtype for name, wanted in types.items()}  # Also of Python's types.
    changed = [(name, dtype) for name, dtype in dtypes.items() if schema[name] != dtype]
    return _applied(
        frame, [_Conversion(name, _field_for(schema[name], dtype), dtype, False, dayfirst) for name, dtype in changed]
    )
