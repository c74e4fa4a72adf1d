"""Nested columns to rows and columns, and back."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from gluestick import _core
from gluestick._frames import kind_of
from gluestick._transform.library import AnyFrame, eager, library_of, like, logged, require_columns, without
from gluestick._transform.placeholders import Placeholders
from gluestick.errors import ArgumentError, DataError

Parser = Callable[[str], Any]
Reducer = Callable[[dict[Any, Any], Any], dict[Any, Any]]

_EVERY_LEVEL = 256
_PAIR = {"cols": {"key_prop": "Name", "value_prop": "Value"}, "look_up": {"key_prop": "name", "value_prop": "value"}}


class _NotADictError(DataError, AttributeError):
    """Also an AttributeError, as scripts expect of a reducer."""


@dataclass(frozen=True)
class _PairReducer:
    """A class, so that `explode_json_to_cols` can leave its work to the core."""

    key_prop: Any
    value_prop: Any

    def __call__(self, accumulator: dict[Any, Any], current_value: Any) -> dict[Any, Any]:
        if not isinstance(current_value, dict):
            raise _NotADictError(f"a reducer takes dicts, not {type(current_value).__name__}")
        if self.key_prop is None or self.value_prop is None:
            accumulator.update(current_value)
        else:
            accumulator[current_value.get(self.key_prop)] = current_value.get(self.value_prop)
        return accumulator


def array_to_dict_reducer(key_prop: Any = None, value_prop: Any = None) -> Reducer:
    """Return a reducer that makes one dict of a list of them: of their keys and values under these names, else merged.

    >>> functools.reduce(array_to_dict_reducer("Name", "Value"), [{"Name": "crew", "Value": "north"}], {})
    {'crew': 'north'}
    """
    return _PairReducer(key_prop, value_prop)


def _each_cell(function: Callable[[Any], Any], cells: list[Any], kind: Any, column: str) -> list[Any]:
    """Apply a caller's function to the cells of a kind."""
    results = []
    for row, cell in enumerate(cells):
        try:
            results.append(function(cell) if isinstance(cell, kind) else cell)
        except (ValueError, SyntaxError) as error:
            raise DataError(f"row {row}, column {column!r}: {error}") from error
    return results


def _by_the_caller(cells: list[Any], column: str, parser: Parser | None, reducer: Reducer | None) -> list[Any]:
    if parser:
        cells = _each_cell(lambda text: parser(text) if text else None, cells, str, column)
    if reducer:
        cells = _core.parse_cells([cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells], column, False)
        cells = _each_cell(lambda items: functools.reduce(reducer, items, {}), cells, list | tuple, column)
    return cells


def _spread(
    call: Callable[..., _core.Rows],
    frame: Any,
    name: Any,
    parser: Parser | None = None,
    reducer: Reducer | None = None,
    **options: object,
) -> Any:
    """The new columns that a call of the core makes of one column, after the caller's own functions."""
    library, label = library_of(frame), str(name)
    placeholders = Placeholders(library)
    if parser is json.loads:
        parser = None  # The core reads JSON as that does.
    column = frame[name]
    cells = _by_the_caller(column.to_list(), label, parser, reducer) if parser or reducer else library.to_column(column)
    if parser or reducer or library.holds_objects(column):
        cells = placeholders.hide(cells, as_nested_text=True)
    rows, same_rows = (_core.rows_from_columns([label], (cells,), len(frame)) for _ in range(2))
    return placeholders.restore(library.to_frame(call(rows, label, library.DIALECT, same_rows=same_rows, **options)))


def _open(df: object, column_name: Any) -> Any:
    """New columns depend on the values, so a lazy frame is run."""
    require_columns(df, [column_name])
    return eager(df)


def _check_in_place(df: object, inplace: bool) -> None:
    if inplace and kind_of(df) == "lazy":
        raise ArgumentError("a lazy frame cannot be changed in place")


def _exploded_names(frame: object, column_name: Any) -> list[str]:
    return [name for name in library_of(frame).names(frame) if str(name).startswith(f"{column_name}.")]


def _enforce_types(frame: Any, column_name: Any, stream: str | None) -> None:
    library, names = library_of(frame), _exploded_names(frame, column_name)
    require_columns(frame, names)
    declared = json.loads(_core.exploded_schema(stream, str(column_name)))["properties"] if stream else {}
    if fields := {name: declared[name] for name in names if name in declared}:
        library.assign(frame, library.convert(frame, fields))
    library.assign(frame, library.with_booleans(frame, names))


@logged("enforce_exploded_col_types")
def enforce_exploded_col_types(
    df: AnyFrame, column_name: str, stream: str | None = None, *, inplace: bool = False
) -> AnyFrame:
    """Give the columns `{column_name}.*` nullable types: booleans, and the integers in `stream`'s catalog entry."""
    _check_in_place(df, inplace)
    frame = df if inplace else without(eager(df), [])
    _enforce_types(frame, column_name, stream)
    return like(df, frame)


def explode_json_to_rows(
    df: AnyFrame,
    column_name: str,
    drop: bool = True,
    stream: str | None = None,
    *,
    max_level: int | None = 1,
    parser: Parser | None = None,
    **_ignored: object,
) -> AnyFrame:
    """Return a row for each item of a column's arrays, with a column `{column_name}.{key}` for each of their keys.

    Objects inside an item are flattened `max_level` deep, or wholly for None. A row whose cell is null or empty stays.
    Items that are no objects stay in the column itself.

    >>> explode_json_to_rows(pd.DataFrame({"id": [1], "L": ["[{'n': 'a'}, {'n': 'b'}]"]}), "L").to_dict("list")
    {'id': [1, 1], 'L.n': ['a', 'b']}
    """
    library, frame = library_of(df), _open(df, column_name)
    levels = _EVERY_LEVEL if max_level is None else min(max_level, _EVERY_LEVEL)
    new = _spread(_core.explode_to_rows, frame, column_name, parser, keep_values=not drop, max_level=levels)
    parents, *names = library.names(new)
    if taken := set(names).intersection(library.names(frame)) - {column_name}:
        raise ArgumentError(f"exploding {column_name!r} would replace the column {min(taken)!r}")
    repeated = library.take(frame if column_name in names else without(frame, [column_name]), new[parents])
    new = without(new, [parents])
    _enforce_types(new, column_name, stream)
    return like(df, library.beside(repeated, new))


def explode_json_to_cols(
    df: AnyFrame,
    column_name: str,
    *,
    drop: bool = True,
    expected_keys: Iterable[Any] | None = None,
    inplace: bool = False,
    parser: Parser | None = None,
    reducer: Reducer | None = None,
    **_ignored: object,
) -> AnyFrame:
    """Return the frame with a column `{column_name}.{key}` for each key of a column's objects, and each expected one.

    `reducer` makes an object of a cell that is an array. With `inplace`, `df` itself gets the new columns too.

    >>> explode_json_to_cols(pd.DataFrame({"R": ["{'value': '7', 'name': 'Rope'}"]}), "R").to_dict("list")
    {'R.value': ['7'], 'R.name': ['Rope']}
    """
    _check_in_place(df, inplace)
    library, frame = library_of(df), _open(df, column_name)
    fields = (reducer.key_prop, reducer.value_prop) if isinstance(reducer, _PairReducer) else (None, None)
    in_core = isinstance(reducer, _PairReducer) and all(isinstance(field, str | None) for field in fields)
    new = _spread(
        _core.explode_to_columns,
        frame,
        column_name,
        parser,
        None if in_core else reducer,
        keep_values=(inplace or not drop) and (in_core or not reducer),
        keys=None if expected_keys is None else [str(key) for key in expected_keys],
        reduce_arrays=in_core,
        key_field=fields[0] if in_core else None,
        value_field=fields[1] if in_core else None,
    )
    if inplace:
        library.assign(frame, new)
        return like(df, without(frame, [column_name]) if drop else frame)
    return like(df, library.beside(without(frame, [column_name]) if drop else frame, new))


def json_tuple_to_cols(
    df: AnyFrame, column_name: str, col_config: Mapping[str, Mapping[str, str]] = _PAIR, *, inplace: bool = False
) -> AnyFrame:
    """Replace a column of objects by the two members in `col_config["look_up"]`, named as in `["cols"]`.

    An array stands for its first item. With `inplace`, `df` itself gets the new columns too.

    >>> json_tuple_to_cols(pd.DataFrame({"R": ["{'name': 'Cash', 'value': '35'}"]}), "R").to_dict("list")
    {'Name': ['Cash'], 'Value': ['35']}
    """
    try:
        keys, names = (
            [str(col_config[part][prop]) for prop in ("key_prop", "value_prop")] for part in ("look_up", "cols")
        )
    except (KeyError, TypeError):
        raise ArgumentError('col_config needs "cols" and "look_up", each with "key_prop" and "value_prop"') from None
    _check_in_place(df, inplace)
    library, frame = library_of(df), _open(df, column_name)
    new = _spread(_core.pair_to_columns, frame, column_name, keys=keys, names=names)
    result = library.beside(without(frame, [column_name]), new)
    if inplace:
        library.assign(frame, new)
    return like(df, result)


def compress_rows_to_col(df: AnyFrame, column_prefix: str, pk: str | Iterable[str]) -> AnyFrame:
    """Undo `explode_json_to_rows`: the first row of each key, with its rows' `{column_prefix}.*` as one list column.

    >>> compress_rows_to_col(pd.DataFrame({"id": [1, 1], "L.n": ["a", "b"]}), "L", "id").to_dict("list")
    {'id': [1], 'L': [[{'n': 'a'}, {'n': 'b'}]]}
    """
    library, frame = library_of(df), eager(df)
    placeholders = Placeholders(library)
    keys = [pk] if isinstance(pk, str) or not isinstance(pk, Iterable) else list(pk)
    parts = _exploded_names(frame, column_prefix) + [column_prefix] * (column_prefix in library.names(frame))
    require_columns(frame, [*keys, *parts])
    columns = {
        str(name): placeholders.hide(library.to_column(frame[name]))
        if name not in keys and library.holds_objects(frame[name])
        else library.to_column(library.without_float_gaps(frame[name]))
        for name in [*keys, *parts]
    }
    rows = _core.rows_from_columns(columns, tuple(columns.values()), len(frame))
    rows = _core.compress_rows(rows, column_prefix, library.DIALECT, keys=map(str, keys))
    lists = library.to_frame(rows)
    first_rows = library.names(lists)[0]
    parents = library.take(without(frame, [name for name in parts if name not in keys]), lists[first_rows])
    if kind_of(df) == "pandas":
        parents = parents.reset_index(drop=True)
    return like(df, library.beside(parents, placeholders.restore(without(lists, [first_rows]))))
