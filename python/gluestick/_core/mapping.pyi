from collections.abc import Iterable, Mapping
from re import Pattern
from typing import Any

from gluestick._transform.lookups import Table, Wanted
from gluestick._transform.map_pandas import Columns

from .tables import ArrowStream, Rows

def map_fields(row: Any, mapping: dict[str, Any], other_data: Mapping[str, Any] | None = None) -> dict[str, Any]: ...
def pluck_fields_by_regex(row: Any, regex_field: str | Pattern[str], return_as_cf: bool = False) -> Any: ...
def pluck(table: Table, ids: object, partition: object = ..., /) -> Any: ...
def with_nulls_as_none(objects: Any, /) -> Any:
    """A contiguous array of objects itself if None is its only kind of null, and else a copy of which that is true."""

def mapping_picks(mapping: dict[str, Any], /) -> list[tuple[str, Wanted]]:
    """Check a mapping, and return what it asks of which table."""

def mapping_columns(mapping: dict[str, Any], names: Iterable[str], tables: Iterable[str], /) -> list[int]:
    """The places among the names of the columns that a mapping reads."""

def map_objects(
    columns: Columns, names: tuple[str, ...], row_count: int, mapping: dict[str, Any], tables: dict[str, Any], /
) -> None:
    """Add the mapping's fields to the columns. No table is empty."""

def map_table(
    table: ArrowStream,
    mapping: str,
    tables: tuple[tuple[str, ArrowStream], ...],
    /,
    *,
    logs: bool = True,
    infer_types: bool = False,
    refuse_json: bool = False,
) -> Rows:
    """gs_map_rows, keeping the columns."""
