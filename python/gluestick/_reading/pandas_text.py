"""Frames of text cells, for the options of `pandas.read_csv` that act before a cell has a type."""

from __future__ import annotations

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from gluestick.errors import DataError

# The manual of `pandas.read_csv` lists these.
_NULLS = {"", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>"}
_NULLS |= {"N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
_NUMBER = r"\s*-?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?\s*"


def cut(path: str, options: dict[str, Any], may_have_index: bool) -> Iterator[pd.DataFrame]:
    """A CSV file's cells as pandas cuts them, with an empty one as null."""
    try:
        result = pd.read_csv(path, dtype=object, keep_default_na=False, na_values=[""], **options)
        for frame in [result] if isinstance(result, pd.DataFrame) else result:
            if isinstance(frame.index, pd.RangeIndex) or frame.empty:
                yield frame
            elif may_have_index:
                yield frame.rename_axis([f"Unnamed: {place}" for place in range(frame.index.nlevels)]).reset_index()
            else:
                raise DataError(f"{path}: the rows have more cells than the header")
    except pd.errors.EmptyDataError:
        return
    except (pd.errors.ParserError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise DataError(f"{path}: {error}") from error
    except UnicodeError as error:
        raise DataError(f"{path}: {error}; pass the file's own encoding with encoding=") from error


def regroup(frames: Iterable[pd.DataFrame], size: int | None, limit: int | None) -> Iterator[pd.DataFrame]:
    """The first `limit` rows in frames of `size`, or in one, numbered on from frame to frame."""
    held: list[pd.DataFrame] = []
    done = 0

    def join() -> pd.DataFrame:
        whole = pd.concat(held)[: None if limit is None else limit - done]
        return whole.set_axis(pd.RangeIndex(done, done + len(whole)))

    for frame in frames:
        held.append(frame)
        while size and len(rows := join()) >= size:
            yield rows[:size]
            held, done = [rows[size:]], done + size
        if limit is not None and done + sum(map(len, held)) >= limit:
            break
    if held and (len(rest := join()) or not size):
        yield rest


def with_nulls(cells: pd.Series[Any], notation: dict[str, Any]) -> pd.Series[Any]:
    """Null just where the options say."""
    if not notation.get("na_filter", True):
        return cells.where(cells.notna(), "")
    extra = notation.get("na_values", [])
    extra = extra.get(cells.name, []) if isinstance(extra, dict) else extra
    nulls = set(map(str, extra if pd.api.types.is_list_like(extra) else [extra]))
    keep_default = notation.get("keep_default_na")
    nulls |= {""} if keep_default is None else _NULLS if keep_default else set()
    cells = cells.where(cells.notna(), "")
    return cells.where(~cells.isin(nulls), None)


def keeps_a_null_word(cells: pd.Series[Any], notation: dict[str, Any]) -> bool:
    """Such a column is text to pandas, whatever else it holds."""
    is_literal = not notation.get("na_filter", True) or not notation.get("keep_default_na", True)
    return is_literal and bool(cells.isin(_NULLS).any())


def to_core_notation(cells: pd.Series[Any], notation: dict[str, Any], json_type: str | None) -> pd.Series[Any]:
    """Numbers and booleans as the core writes them. A column without a type changes only if all of its cells do."""
    filled = cells[cells.notna() & ~cells.isin(_NULLS)]
    words = dict.fromkeys(notation.get("true_values", ()), "true")
    words |= dict.fromkeys(notation.get("false_values", ()), "false")
    if words and json_type in ("boolean", None):
        booleans = filled.map(lambda cell: words.get(cell, cell))
        if json_type or all(cell.lower() in ("true", "false") for cell in booleans):
            return cells.where(~cells.index.isin(filled.index), booleans)
    marks = {notation.get("thousands"): "", notation.get("decimal"): "."}
    table = {ord(mark): plain for mark, plain in marks.items() if mark}
    if table and json_type in ("integer", "number", None):
        numbers = filled.map(lambda cell: cell.translate(table))
        if json_type or all(map(re.compile(_NUMBER).fullmatch, numbers)):
            return cells.where(~cells.index.isin(filled.index), numbers)
    return cells


def with_iso_dates(cells: pd.Series[Any], hints: dict[str, Any]) -> pd.Series[Any]:
    """Rewrites the cells that `dayfirst` or `date_format` explains, and leaves the rest for the core to judge."""
    pattern = hints.get("date_format")
    pattern = pattern.get(cells.name) if isinstance(pattern, dict) else pattern
    if pattern is None and "dayfirst" not in hints:
        return cells
    # Without a format, pandas would take either order for each cell, so it gets only what the core does not read.
    unclear = cells if pattern else cells.where(cells.astype(str).str.match(r"\s*\d\d?[-/.]\w+[-/.]\d\d(?!\d)"))
    dayfirst = hints.get("dayfirst", False)
    dates = pd.to_datetime(unclear, format=pattern or "mixed", dayfirst=dayfirst, utc=True, errors="coerce")
    return cells.where(dates.isna(), dates.astype(str).astype(object))
