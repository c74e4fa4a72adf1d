from collections.abc import Callable, Mapping, Sequence
from re import Pattern
from typing import Any

from gluestick._lookups import Lookup, Wanted

from .tables import ArrowStream, Rows, Table

def map_fields(row: Any, mapping: dict[str, Any], other_data: Mapping[str, Any] | None = None) -> dict[str, Any]: ...
def pluck_fields_by_regex(row: Any, regex_field: str | Pattern[str], return_as_cf: bool = False) -> Any: ...
def index_table(ids: Sequence[object], partitions: Sequence[object] | None, /) -> object: ...
def pluck(lookup: Lookup, ids: object, partition: object = ..., /) -> Any: ...
def with_nulls_as_none(objects: Any, /) -> Any:
    """A contiguous array of objects itself if None is its only kind of null, and else a copy of which that is true."""

def mapping_sources(
    mapping: dict[str, Any], /
) -> tuple[list[str], list[Callable[[str], object]], list[tuple[str, Wanted]]]:
    """Check a mapping. Return the fields that it names, its patterns' `match`, and what it asks of which table."""

def map_objects(
    results: Any, mapping: dict[str, Any], columns: dict[str, Any], tables: Mapping[str, Any] | None, /
) -> bool:
    """Put the values of a mapping's one field in an array of None. False if it has no source among the others."""

def map_table(table: ArrowStream, mapping: dict[str, Any], tables: tuple[tuple[str, ArrowStream], ...], /) -> Rows:
    """gs_map_rows, keeping the columns."""

def columns_with_json(table: Table, /) -> list[str]:
    """The names of those that are of the type arrow.json, or hold it."""
