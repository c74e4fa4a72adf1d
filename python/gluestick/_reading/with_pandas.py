"""Reading into pandas, with the options of `pandas.read_csv`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from gluestick import _core
from gluestick._frames import from_pandas
from gluestick._frames.to_pandas import Style, to_frame
from gluestick._reading import Source, are_names, as_text, chunk_rows, iconv_name, is_parquet, is_separator
from gluestick.errors import DataError

CORE_OPTIONS: dict[str, Callable[[Any], bool]] = {
    "usecols": are_names,
    "columns": are_names,
    "sep": is_separator,
    "delimiter": is_separator,
    "converters": are_names,
    "dtype": lambda dtype: not isinstance(dtype, dict) or are_names(dtype),
    "index_col": lambda index: index is False or isinstance(index, str | int) or are_names(index),
    **dict.fromkeys(("nrows", "encoding", "chunksize", "low_memory", "memory_map"), lambda _: True),
}
# With one of these, only pandas knows how a number or a boolean is spelled.
_SPELLING_OPTIONS = {"thousands", "decimal", "true_values", "false_values", "na_filter", "dtype_backend"}
_DATE_TIME = {"type": "string", "format": "date-time"}


def style_of(source: Source) -> Style:
    if source.catalog_types and source.stream is not None and source.folder.has_schema(source.stream):
        return Style(True, source.is_parquet)
    return Style.of_parquet(json.loads(source.folder.metadata(source.paths[0]))) if source.is_parquet else Style()


def _is_text(dtype: Any) -> bool:
    return pd.api.types.is_string_dtype(dtype) or isinstance(pd.api.types.pandas_dtype(dtype), pd.CategoricalDtype)


def core_options(source: Source, given: dict[str, Any]) -> _core.ReadOptions:
    dtype = given.get("dtype", {})
    schema: str | None
    if isinstance(dtype, dict):
        schema = as_text([*given.get("converters", ()), *(name for name in dtype if _is_text(dtype[name]))])
    else:
        schema = '{"additionalProperties": {"type": "string"}}' if _is_text(dtype) else None
    options: _core.ReadOptions = {
        "schema": schema,
        "columns": given.get("usecols", given.get("columns")),
        "row_limit": given.get("nrows"),
        "separator": given.get("sep", given.get("delimiter")),
        "encoding": iconv_name(given.get("encoding")),
    }
    return source.options("pandas") | options


def _finish(frame: pd.DataFrame, given: dict[str, Any]) -> pd.DataFrame:
    """Apply the options that concern the frame and not the file."""
    converters, dtype = given.get("converters", {}), given.get("dtype", {})
    for name in frame.columns if converters or dtype != {} else ():
        wanted = dtype.get(name) if isinstance(dtype, dict) else dtype
        try:
            if name in converters:
                cells = frame[name].to_numpy(object, na_value="")
                frame[name] = pd.Series([converters[name](cell) for cell in cells], frame.index)
            elif wanted is not None:
                converted = frame[name].astype(wanted)
                frame[name] = converted.where(frame[name].notna()) if _is_text(wanted) else converted
        except (ValueError, TypeError, SyntaxError) as error:
            raise DataError(f"column {name!r}: {error}") from error
    index = given.get("index_col", False)
    if index is False:
        return frame
    return frame.set_index(frame.columns[index] if isinstance(index, int) else index)


def _chunks(rows: _core.Rows, size: int, style: Style, given: dict[str, Any]) -> Iterator[pd.DataFrame]:
    done = 0
    while count := len(table := rows.take(size)):
        yield _finish(to_frame(table, style, done), given)
        done += count


def _left_to_pandas(source: Source, style: Style, names: list[Any], given: dict[str, Any]) -> list[Any]:
    """The columns whose type an option decides."""
    dtype, dates = given.get("dtype", {}), given.get("parse_dates")
    if not isinstance(dtype, dict):
        return names
    named = [*dtype, *given.get("converters", ()), *(dates if isinstance(dates, list) else ())]
    if _SPELLING_OPTIONS.isdisjoint(given):
        return [name for place, name in enumerate(names) if name in named or place in named]
    fields = {}
    if style.catalog_types and source.stream is not None:
        fields = json.loads(_core.catalog_schema(source.folder.root(), source.stream)).get("properties", {})
    return [name for name in names if name in named or "string" not in fields.get(name, {}).get("type", ())]


def _with_dates_in_utc(frame: pd.DataFrame, source: Source, dates: Any) -> pd.DataFrame:
    """pandas gives `parse_dates` columns no zone, and leaves them as text unless all cells are spelled alike."""
    names = [name for name in frame.columns if isinstance(dates, list) and name in dates]
    if not names:
        return frame
    options = source.options("pandas")
    options["schema"] = _core.to_json({"properties": dict.fromkeys(names, _DATE_TIME)})
    typed = to_frame(source.folder.read(source.stream, from_pandas.to_rows(frame[names]), **options).take(), Style())
    for name, (_, column) in zip(names, typed.items(), strict=True):
        frame[name] = pd.to_datetime(column, utc=True).array
    return frame


def _read_with_pandas(source: Source, path: str, given: dict[str, Any]) -> Iterator[pd.DataFrame]:
    """pandas cuts the file into text, and the core gives that its types."""
    style = replace(style_of(source), from_parquet=False)
    options: dict[str, Any] = {"keep_default_na": False, **given, "iterator": False}
    if "na_values" not in given or isinstance(given["na_values"], str | list | tuple | set):
        extra = given.get("na_values", [])
        options["na_values"] = ["", *([extra] if isinstance(extra, str) else extra)]
    head: dict[str, Any] = {**options, "skipfooter": 0, "chunksize": None, "nrows": 0}
    names = list(pd.read_csv(path, **head).columns)
    own = _left_to_pandas(source, style, names, given)
    text = [name for name in names if name not in own]
    if text:
        options["dtype"] = dict.fromkeys(text, object) | given.get("dtype", {})

    for_core = source.options("pandas")
    for_core["infer_text"] = True
    result = pd.read_csv(path, **options)
    for frame in [result] if isinstance(result, pd.DataFrame) else result:
        rows = source.folder.read(source.stream, from_pandas.to_rows(frame[text]), **for_core)
        typed = to_frame(rows.take(), style)
        typed.index, typed.columns = frame.index, pd.Index(text)
        yield _with_dates_in_utc(pd.concat([typed, frame[own]], axis=1)[names], source, given.get("parse_dates"))


def _frames_from_pandas(source: Source, given: dict[str, Any]) -> Iterator[pd.DataFrame]:
    for path in source.paths:
        try:
            if is_parquet(path):
                frames = read(replace(source, paths=[path]), given)
                yield from [frames] if isinstance(frames, pd.DataFrame) else frames
            else:
                yield from _read_with_pandas(source, path, given)
        except pd.errors.EmptyDataError:
            continue
        except (DataError, pd.errors.ParserError, UnicodeError) as error:
            raise DataError(f"{path}: {error}") from error


def read(source: Source, options: dict[str, Any]) -> pd.DataFrame | Iterator[pd.DataFrame]:
    # To pandas, header=None is not the default.
    given = {name: value for name, value in options.items() if value is not None or name in ("header", "sep")}
    served = {name: value for name, value in given.items() if name in CORE_OPTIONS and CORE_OPTIONS[name](value)}
    if len(served) < len(given) and not source.is_parquet:
        frames = _frames_from_pandas(source, given)
        if "chunksize" in given:
            return frames
        parts = list(frames) or [pd.DataFrame()]
        whole = parts[0] if len(parts) == 1 else _unite(parts, keep_index="index_col" in given)
        return whole[: given.get("nrows")]

    for_core = core_options(source, served)
    if "chunksize" in served:
        rows = source.folder.scan(source.stream, **for_core).rows()
        return _chunks(rows, chunk_rows(served["chunksize"]), style_of(source), served)
    return _finish(to_frame(source.folder.read(source.stream, **for_core).take(), style_of(source)), served)


def _unite(parts: list[pd.DataFrame], keep_index: bool) -> pd.DataFrame:
    """As objects where the parts' dtypes differ, since pandas would round integers on the way to a common one."""
    dtypes = [{name: str(dtype) for name, dtype in part.dtypes.items()} for part in parts]
    uneven = {name for own in dtypes for name in own if len({other.get(name) for other in dtypes}) > 1}
    parts = [part.astype({name: object for name in uneven if name in part}) for part in parts]
    return pd.concat(parts, ignore_index=not keep_index)
