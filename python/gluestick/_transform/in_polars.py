"""The `Library` for Polars, and conversions as expressions for lazy frames."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import polars as pl

from gluestick import _core
from gluestick._frames import polars_frames
from gluestick._transform.library import DATE_TIME
from gluestick.errors import DataError

HABITS: _core.Habits = "polars"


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
    for column in new.get_columns():
        if column.name in frame:
            frame.replace_column(frame.get_column_index(column.name), column)
        else:
            frame.hstack([column], in_place=True)


def beside(frame: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(new.get_columns()) if frame.width else new


def holds_objects(column: pl.Series) -> bool:
    return column.dtype == pl.Object


def to_column(column: pl.Series) -> object:
    return column.to_list() if holds_objects(column) else column


def to_frame(rows: _core.Rows) -> pl.DataFrame:
    return polars_frames.to_frame(rows.take())


def compressed(rows: _core.Rows, name: str) -> tuple[pl.Series, pl.DataFrame]:
    first_rows, lists = to_frame(rows).get_columns()
    return first_rows, lists.to_frame()


def with_booleans(frame: pl.DataFrame, names: Iterable[Any]) -> pl.DataFrame:
    return pl.DataFrame()  # Polars has one boolean type, and it takes nulls.


def _in_utc(column: pl.Series) -> pl.Series:
    if not isinstance(column.dtype, pl.Datetime):
        return column
    return column.dt.convert_time_zone("UTC") if column.dtype.time_zone else column.dt.replace_time_zone("UTC")


def convert(frame: pl.DataFrame, fields: Mapping[Any, Any], coerce: bool = False) -> pl.DataFrame:
    given = polars_frames.to_rows(pl.DataFrame([frame[name] for name in fields]))
    rows = _core.cast_columns(given, _core.to_json({"properties": dict(fields)}), HABITS, coerce)
    return pl.DataFrame([_in_utc(column) for column in to_frame(rows).get_columns()])


def _converted(column: pl.Series, name: str, field: object, dtype: Any, coerce: bool = False) -> pl.Series:
    """Convert in the core, unless `field` is None, and then to the exact type."""
    if field is not None:
        column = convert(column.to_frame(name), {name: field}, coerce).to_series()
    try:
        if column.dtype == pl.String and dtype in (pl.Date, pl.Time):
            return column.str.to_date("%F") if dtype == pl.Date else column.str.to_time("%T%.f")
        return column.cast(dtype)
    except pl.exceptions.PolarsError as error:
        raise DataError(f"column {name!r}: {error}") from error


def conversions(frame: pl.LazyFrame, fields: Mapping[Any, Any], coerce: bool = False) -> list[pl.Expr]:
    """`convert` for a lazy frame. It reads the columns once now, since their values decide the exact types."""
    dtypes = convert(select(frame, list(fields), list(fields)).collect(), fields, coerce).schema
    column = _columns(frame)
    return [
        column(name).map_batches(
            partial(_converted, name=name, field=field, dtype=dtypes[name], coerce=coerce), dtypes[name]
        )
        for name, field in fields.items()
    ]


def _field_for(source: pl.DataType, target: pl.DataType) -> object:
    """The core's type where Polars' own cast would know fewer spellings, or change a value."""
    is_text = source == pl.String
    if target == pl.Boolean and source != pl.Boolean:
        return {"type": "boolean"}
    if target.is_integer() and (is_text or source.is_float() or source.is_decimal()):
        return {"type": "integer"}
    if target.is_float() and is_text:
        return {"type": "number"}
    return DATE_TIME if is_text and target == pl.Datetime else None


def cast(frame: polars_frames.AnyFrame, types: Mapping[str, Any]) -> polars_frames.AnyFrame:
    schema, column = frame.collect_schema(), _columns(frame)
    casts: list[pl.Series | pl.Expr] = []
    for name, wanted in types.items():
        dtype = pl.Series(dtype=wanted).dtype  # Python's types and bare classes as well.
        run = partial(_converted, name=name, field=_field_for(schema[name], dtype), dtype=dtype)
        if schema[name] != dtype:
            casts.append(run(frame[name]) if isinstance(frame, pl.DataFrame) else column(name).map_batches(run, dtype))
    return frame.with_columns(casts)
