"""The options of `pandas.read_csv`, sorted by the step of reading that they concern."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gluestick._reading import is_separator
from gluestick.errors import ArgumentError, DataError

if TYPE_CHECKING:
    from gluestick._core import Dialect

_DEFAULTS = {name: parameter.default for name, parameter in inspect.signature(pd.read_csv).parameters.items()}
_WITHOUT_EFFECT = {"low_memory", "memory_map", "float_precision", "cache_dates", "infer_datetime_format", "engine"}
_NOTATION = {"na_values", "keep_default_na", "na_filter", "thousands", "decimal", "true_values", "false_values"}
_OF_COLUMNS = {"usecols", "columns", "dtype", "converters", "parse_dates", "dayfirst", "date_format", "index_col"}
_OTHERS = {"nrows", "encoding", "chunksize", "iterator", "dtype_backend"}
_JSON_TYPES = {"i": "integer", "u": "integer", "f": "number", "b": "boolean"}


def _is_default(name: str, value: Any) -> bool:
    if name == "header":
        return value in ("infer", 0)
    if name == "keep_default_na":  # True asks for pandas' words for null in text too.
        return False
    if value is None:
        return name != "sep"
    return isinstance(value, str | int) and name in _DEFAULTS and value == _DEFAULTS[name]


def _is_position(key: Any) -> bool:
    return isinstance(key, int | np.integer) and not isinstance(key, bool)


def _is_text(dtype: Any) -> bool:
    categories = getattr(dtype, "categories", None)
    if categories is not None:
        return _is_text(categories.dtype)
    return pd.api.types.is_string_dtype(dtype) or isinstance(pd.api.types.pandas_dtype(dtype), pd.CategoricalDtype)


def _field(dtype: Any) -> dict[str, str] | None:
    if _is_text(dtype):
        return {"type": "string"}
    json_type = _JSON_TYPES.get(pd.api.types.pandas_dtype(dtype).kind)
    return {"type": json_type} if json_type else None


def _with_dtype(column: pd.Series[Any], dtype: Any) -> pd.Series[Any]:
    """As `astype`, but without its wrapping of integers, or its turning of nulls into values."""
    converted: pd.Series[Any] = column.astype(dtype)
    if _is_text(dtype):
        return converted.where(column.notna())
    if converted.dtype.kind in "iub":
        changed = (converted.isna() != column.isna()) | (converted != column).fillna(False) & column.notna()
        if changed.any():
            raise ValueError(f"{column[changed].tolist()[0]!r} does not fit {converted.dtype}")
    return converted


class Options:
    """`layout` holds those that only pandas can cut a file by, and `notation` those that rewrite its cells."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.given = {name: value for name, value in options.items() if not _is_default(name, value)}
        self.notation = {name: value for name, value in self.given.items() if name in _NOTATION}
        self.separator = self.given.get("sep", self.given.get("delimiter"))
        served = _WITHOUT_EFFECT | _NOTATION | _OF_COLUMNS | _OTHERS
        if is_separator(self.separator):
            served |= {"sep", "delimiter"}
        self.layout = {name: value for name, value in self.given.items() if name not in served}
        if self.layout:
            self.layout |= {name: options[name] for name in ("header", "sep", "delimiter") if name in options}
            self.layout |= {"engine": "python"} if options.get("engine") == "python" else {}
        if "names" in self.layout and "usecols" in self.given:  # The names may be for just those columns.
            self.layout["usecols"] = self.given.pop("usecols")
        # The core takes `dayfirst` too, but pandas' own ways of asking for dates also allow years of two digits.
        hints = ("dayfirst", "date_format") if self.given.keys() & {"parse_dates", "date_format"} else ()
        self.date_hints = {name: options[name] for name in hints if options.get(name) is not None}
        self.columns: list[Any] | None = None
        self.dtypes: dict[Any, Any] = {}
        self.converters: dict[Any, Callable[[Any], Any]] = {}
        self.dates: list[Any] = []
        self.index: list[Any] = []

    @property
    def dialect(self) -> Dialect:
        """pandas makes floats of integers with gaps, but not with a backend that has nulls."""
        return "arrow" if "dtype_backend" in self.given else "pandas"

    @property
    def name_columns(self) -> bool:
        return not _OF_COLUMNS.isdisjoint(self.given) or bool(self.date_hints)

    def resolve(self, names: list[Any], place: str) -> None:
        """Turn positions, callables and a dtype for all into the names of the stream's columns."""

        def find(key: Any, among: list[Any] = names) -> Any:
            return among[key] if key not in among and _is_position(key) and -len(among) <= key < len(among) else key

        def find_all(keys: Any, among: list[Any]) -> list[Any]:
            found = [find(key, among) for key in (keys if pd.api.types.is_list_like(keys) else [keys])]
            for name in found:
                if name not in among and names:
                    raise ArgumentError(f'{place} has no column "{name}"')
            return [name for name in found if name in among]

        wanted = self.given.get("usecols", self.given.get("columns"))
        if wanted is not None:
            chosen = set(filter(wanted, names) if callable(wanted) else find_all(wanted, names))
            self.columns = [name for name in names if name in chosen]
        kept = names if self.columns is None else self.columns
        index, dates, dtype = (self.given.get(name, False) for name in ("index_col", "parse_dates", "dtype"))
        self.index = [] if index is False else find_all(index, kept)
        self.dates = [] if dates is False else self.index if dates is True else find_all(dates, kept)
        self.converters = {find(key): convert for key, convert in self.given.get("converters", {}).items()}
        if dtype is not False:
            dtypes = dtype if isinstance(dtype, dict) else dict.fromkeys(kept, dtype)
            self.dtypes = {find(key): value for key, value in dtypes.items() if find(key) not in self.dates}

    def fields(self) -> dict[Any, dict[str, str]]:
        """The JSON Schema of each column whose type an option decides."""
        fields = {name: field for name, dtype in self.dtypes.items() if (field := _field(dtype))}
        fields |= {name: {"type": "string", "format": "date-time"} for name in self.dates}
        return fields | {name: {"type": "string"} for name in self.converters}

    def finish(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Apply the options that concern the frame and not the file."""
        backend = self.given.get("dtype_backend")
        for name in frame.columns if self.converters or self.dtypes or backend else ():
            column = frame[name]
            try:
                if name in self.converters:
                    cells = column.to_numpy(object, na_value="")
                    frame[name] = pd.Series([self.converters[name](cell) for cell in cells], frame.index)
                elif name in self.dtypes:
                    frame[name] = _with_dtype(column, self.dtypes[name])
                elif backend and column.dtype.kind == "f":  # convert_dtypes would make integers of whole ones.
                    frame[name] = column.astype("double[pyarrow]" if backend == "pyarrow" else "Float64")
                elif backend:
                    frame[name] = column.convert_dtypes(dtype_backend=backend)
            except (ValueError, TypeError, SyntaxError, OverflowError) as error:
                raise DataError(f"column {name!r}: {error}") from error
        if not self.index:
            return frame
        frame = frame.set_index(self.index)
        frame.index.names = [None if str(name).startswith("Unnamed: ") else name for name in self.index]
        return frame
