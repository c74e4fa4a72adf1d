"""What a pandas column of objects is declared to hold, for when it has no value to show it.

pandas keeps no Arrow metadata, and gives text and nested values the same dtype. The declarations therefore travel in
the frame's `attrs`, as one JSON text, since pandas copies those deeply at every step.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

_KEY = "gluestick.schema"
_PARQUET_TIMES_KEY = "gluestick.parquet_times"
# In place of a schema.
TEXT = "text"
NESTED = ""


def declarations_of(frame: pd.DataFrame) -> dict[str, str]:
    declared: dict[str, str] = json.loads(frame.attrs.get(_KEY, "{}"))
    return declared


def declare(frame: pd.DataFrame, schemas: Mapping[str, str]) -> None:
    """Add each column's JSON Schema, or TEXT or NESTED."""
    if schemas:
        frame.attrs[_KEY] = json.dumps({**declarations_of(frame), **schemas})


def parquet_times(frame: pd.DataFrame) -> tuple[str, ...]:
    """The date-times that catalog types read from Parquet. hotglue's package has those without their zone."""
    return tuple(frame.attrs.get(_PARQUET_TIMES_KEY, ()))


def set_parquet_times(frame: pd.DataFrame, names: Iterable[str]) -> None:
    frame.attrs.pop(_PARQUET_TIMES_KEY, None)
    if names := tuple(names):
        frame.attrs[_PARQUET_TIMES_KEY] = names


def inherit(frame: pd.DataFrame, source: pd.DataFrame) -> None:
    declare(frame, declarations_of(source))
    set_parquet_times(frame, parquet_times(source))


def declare_like(frame: pd.DataFrame, example: pd.DataFrame | Mapping[Any, Any], names: Iterable[Any]) -> None:
    """Declare the columns that have no schema as objects or arrays, if that is what `example` has in them."""
    known, found = declarations_of(frame), {}
    for name in names:
        column = example[name]
        if not known.get(str(name)) and isinstance(column, pd.Series) and column.dtype == object:
            first = first_value(column.to_numpy())
            if isinstance(first, dict | list):
                found[str(name)] = "object" if isinstance(first, dict) else "array"
    declare(frame, found)


def as_declared(column: object, declaration: str | None) -> object:
    """A column for `_core.rows_from_columns`."""
    return (column, declaration) if declaration is not None and isinstance(column, np.ndarray) else column


def first_value(objects: Any) -> object:
    """The first that is not null, or None. Most columns show it at once."""
    for head in objects[:64], objects:
        if len(present := head[~pd.isna(head)]):
            return present[0]
    return None


def has_values(objects: Any) -> bool:
    return first_value(objects) is not None
