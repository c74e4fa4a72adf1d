"""Renaming, converting and parsing whole columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from gluestick import _core
from gluestick._frames import DATE_TIME, kind_of
from gluestick._transform.library import AnyFrame, eager, library_of, like, logged, require_columns
from gluestick.errors import ArgumentError

if TYPE_CHECKING:
    import polars as pl

_TYPES = "string", "integer", "number", "boolean", "object", "array", "null"
_POLARS_NAMES = {
    **{name: name for name in ("Int64", "Float64", "Boolean", "String", "Date", "Time")},
    **{"int": "Int64", "float": "Float64", "bool": "Boolean", "boolean": "Boolean", "object": "String"},
}


def _converted(frame: Any, fields: Mapping[Any, Any], dayfirst: bool | None) -> Any:
    """Any frame with these columns converted to the types of their JSON Schemas."""
    if kind_of(frame) == "lazy":
        from gluestick._transform import in_polars

        return in_polars.convert_lazily(frame, fields, dayfirst=dayfirst)
    library = library_of(frame)
    return library.beside(frame, library.convert(frame, fields, dayfirst=dayfirst))


def _field(name: Any, target: Mapping[str, Any]) -> object:
    """The JSON Schema in one of `rename`'s targets, or None."""
    if unknown := set(target) - {"name", "type", "format"}:
        raise ArgumentError(f"the target of {name!r} takes a name, a type and a format, not {unknown.pop()!r}")
    kind = target.get("type")
    if kind in ("date-time", "datetime") or target.get("format") == "date-time":
        return DATE_TIME
    if kind is not None and not all(each in _TYPES for each in (kind if isinstance(kind, list) else [kind])):
        raise ArgumentError(f"the type of {name!r} is date-time or one of {', '.join(_TYPES[:-1])}, not {kind!r}")
    return None if kind is None else {key: value for key, value in target.items() if key != "name"}


@logged("rename")
def rename(
    df: AnyFrame,
    target_columns: Mapping[Any, Any] | Iterable[Any] | None,
    *,
    keep_others: bool = False,
    dayfirst: bool | None = None,
) -> AnyFrame:
    """Select a list of columns, or select and rename those of a dict that exist. None gives the frame itself.

    A target such as `{"name": "new", "type": "integer"}` also converts. `keep_others` keeps the unnamed columns, and
    `dayfirst` says how to read 03/04/2024.

    >>> rename(pd.DataFrame({"a": ["7"], "b": ["x"]}), {"a": {"name": "n", "type": "integer"}}).to_dict("list")
    {'n': [7]}
    """
    if target_columns is None:
        return df
    library = library_of(df)
    present = dict.fromkeys(library.names(df))
    if isinstance(target_columns, Mapping):
        targets = {old: new if isinstance(new, Mapping) else {"name": new} for old, new in target_columns.items()}
    elif isinstance(target_columns, Iterable) and not isinstance(target_columns, str):
        targets = {name: {} for name in target_columns}
        require_columns(df, targets)
    else:
        raise ArgumentError(f"target_columns is a dict, a list or None, not {type(target_columns).__name__}")

    fields = {old: field for old, target in targets.items() if (field := _field(old, target)) and old in present}
    names = list(present) if keep_others else [old for old in targets if old in present]
    new_names = [targets.get(old, {}).get("name", old) for old in names]
    if repeated := [name for name, count in Counter(new_names).items() if count > 1]:
        raise ArgumentError(f"several columns would be named {repeated[0]!r}")
    require_columns(df, fields)
    renamed: AnyFrame = library.select(
        _converted(df, fields, _core.find_dayfirst(dayfirst)) if fields else df, names, new_names
    )
    return renamed


@logged("parse_df_cols")
def parse_df_cols(df: AnyFrame, schema: Mapping[str, Any]) -> AnyFrame:
    """Parse the text in the columns that a JSON Schema declares objects or arrays. A pandas frame is updated too."""
    library = library_of(df)
    present = set(library.names(df))
    nested, or_text = (
        [name for name in names if name in present] for names in _core.nested_fields(_core.to_json(schema))
    )
    require_columns(df, nested + or_text)
    if library.DIALECT == "pandas":
        from gluestick._transform import in_pandas

        frame: Any = df
        parsed = {name: _core.parse_cells(frame[name].to_list(), name, False) for name in nested}
        parsed |= {name: _core.parse_cells(frame[name].to_list(), name, True) for name in or_text}
        library.assign(frame, in_pandas.from_cells(parsed))
        return df
    from gluestick._transform import in_polars

    # A Polars column cannot hold both text and objects, so the columns that allow both stay text.
    if not nested:
        return df
    frame = eager(df)
    return like(df, library.beside(frame, in_polars.parse(frame, nested)))


def map_pd_type_to_polars(type_name: str | type) -> pl.DataType:
    """Return the Polars type for a pandas or Python type, given as a class or by its name."""
    import polars as pl

    name = type_name if isinstance(type_name, str) else getattr(type_name, "__name__", str(type_name))
    if name == "Datetime":
        return pl.Datetime("ns", "UTC")
    if name not in _POLARS_NAMES:
        raise ArgumentError(f"Polars has no known type for {name!r}")
    dtype: pl.DataType = getattr(pl, _POLARS_NAMES[name])
    return dtype


@logged("cast_df_from_schema")
def cast_df_from_schema(
    df: pl.DataFrame, types_params: Mapping[str, Any], *, dayfirst: bool | None = None
) -> pl.DataFrame:
    """Cast columns to Polars types. Text is read as the readers read it, and a value that does not fit is an error."""
    from gluestick._transform import in_polars

    require_columns(df, types_params)
    return in_polars.cast(df, types_params, dayfirst)


def cast_lf_from_schema(
    lf: pl.LazyFrame, types_params: Mapping[str, Any], *, dayfirst: bool | None = None
) -> pl.LazyFrame:
    """As `cast_df_from_schema`. Errors in values are raised when the frame is run."""
    from gluestick._transform import in_polars

    require_columns(lf, types_params)
    return in_polars.cast(lf, types_params, _core.find_dayfirst(dayfirst))
