from collections.abc import Iterable
from typing import Any

from .tables import ArrowStream, Dialect, Rows

def explode_to_rows(
    table: ArrowStream,
    column: str,
    dialect: Dialect,
    *,
    keep_values: bool,
    max_level: int,
    same_rows: ArrowStream = ...,
) -> Rows: ...
def explode_to_columns(
    table: ArrowStream,
    column: str,
    dialect: Dialect,
    *,
    keep_values: bool,
    keys: Iterable[str] | None,
    reduce_arrays: bool,
    key_field: str | None,
    value_field: str | None,
    same_rows: ArrowStream = ...,
) -> Rows: ...
def pair_to_columns(
    table: ArrowStream,
    column: str,
    dialect: Dialect,
    *,
    keys: Iterable[str],
    names: Iterable[str],
    same_rows: ArrowStream = ...,
) -> Rows: ...
def parse_column(table: ArrowStream, column: str, dialect: Dialect) -> Rows: ...
def compress_rows(table: ArrowStream, column: str, dialect: Dialect, *, keys: Iterable[str]) -> Rows: ...
def cast_columns(
    table: ArrowStream, schema: str, dialect: Dialect, bad_cells_as_null: bool, dayfirst: bool | None, /
) -> Rows:
    """Date-times are in UTC."""

def nested_fields(schema: str, /) -> tuple[list[str], list[str]]: ...
def exploded_schema(stream: str, column: str, /) -> str: ...
def nulls_bad_cells(on_bad_cell: str | None, /) -> bool:
    """None takes GLUESTICK_ON_BAD_CELL."""

def find_dayfirst(given: bool | None, values: list[Any] = ..., /) -> bool | None:
    """The given order, else GLUESTICK_DAYFIRST's, else the one that the values show. Raises if none reads them all."""

def parse_datetime(text: str, bad_text_as_null: bool, dayfirst: bool | None, /) -> tuple[int, int, bool] | None:
    """Seconds and nanoseconds since 1970, and whether the text has a zone. None for a word for null."""

def parse_cells(cells: Iterable[object], column: str, keep_other_text: bool, /) -> list[Any]:
    """Parse the cells that are text or, with `keep_other_text`, only those that hold an object or an array."""

def holds_only_json(cells: object, /) -> bool:
    """Of a list, or a contiguous array of objects."""
