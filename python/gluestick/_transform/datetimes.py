"""Giving date-times a zone, in a frame's column or in one record."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Any, Literal

from gluestick import _core
from gluestick._frames import DATE_TIME, kind_of
from gluestick._transform.library import library_of, logged, require_columns
from gluestick.errors import ArgumentError, CustomValidationError, DataError

_EPOCH = datetime(1970, 1, 1)


def find_zone(name: str | tzinfo) -> tzinfo:
    if isinstance(name, tzinfo):
        return name
    if str(name).upper() == "UTC":
        return timezone.utc
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, TypeError, OSError):
        raise ArgumentError(f"the time zone {name!r} is unknown") from None


def _in_zone(naive: datetime, zone: tzinfo) -> datetime:
    """A time that the clocks skip or repeat is taken as standard time."""
    if hasattr(zone, "localize"):  # pytz's zones give a wrong offset to `replace`.
        local: datetime = zone.localize(naive)
        return local
    return min((naive.replace(tzinfo=zone, fold=fold) for fold in (0, 1)), key=lambda at: bool(at.dst()))


def _from_text(text: str, zone: tzinfo, coerce: bool, dayfirst: bool | None) -> datetime | None:
    if (parsed := _core.parse_datetime(text, coerce, dayfirst)) is None:
        return None
    seconds, nanos, has_zone = parsed
    try:
        naive = _EPOCH + timedelta(seconds=seconds, microseconds=nanos // 1000)
        at = naive.replace(tzinfo=timezone.utc).astimezone(zone) if has_zone else _in_zone(naive, zone)
    except OverflowError:
        if coerce:
            return None
        raise DataError(f"{text!r} is outside the years 1 to 9999 in {zone}") from None
    if "pandas" not in sys.modules:
        return at
    stamp = sys.modules["pandas"].Timestamp(at)
    exact: datetime = stamp + sys.modules["pandas"].Timedelta(nanos % 1000, "ns") if nanos % 1000 else stamp
    return exact


def _localized(value: object, zone: tzinfo, coerce: bool, dayfirst: bool | None) -> object:
    if isinstance(value, str):
        return _from_text(value, zone, coerce, dayfirst)
    if isinstance(value, datetime):
        return value if value.tzinfo else _in_zone(value, zone)
    return _in_zone(datetime.combine(value, time()), zone) if isinstance(value, date) else value


def _is_missing(value: Any) -> bool:
    return type(value).__name__ == "NAType" or (isinstance(value, float | datetime) and value != value)


def localize_record(record: Any, dayfirst: Mapping[Any, bool | None], zone: tzinfo, coerce: bool = False) -> Any:
    """Updates and returns the record. `dayfirst` has the fields to convert, each with its order of day and month."""
    changes = {}
    for name, order in dayfirst.items():
        if (value := record.get(name)) is None:
            continue
        if _is_missing(value) and not coerce:
            raise CustomValidationError(f"the field {name!r} is NaT (not a time); a missing date-time must be None")
        try:
            changes[name] = None if _is_missing(value) else _localized(value, zone, coerce, order)
        except DataError as error:
            raise DataError(f"field {name!r}: {error}") from None
    for name, value in changes.items():
        record[name] = value
    return record


@logged("localize_datetime")
def _localize_frame(frame: Any, names: list[Any], is_one: bool, coerce: bool, dayfirst: bool | None) -> Any:
    require_columns(frame, names)
    fields = dict.fromkeys(names, DATE_TIME)
    if kind_of(frame) == "lazy":
        from gluestick._transform import in_polars

        if is_one:
            return in_polars.conversion(frame, names[0], DATE_TIME, coerce, dayfirst)
        return in_polars.convert_lazily(frame, fields, coerce, dayfirst)
    if kind_of(frame) == "pandas":
        from gluestick._frames import declarations
        from gluestick._transform import in_pandas

        declarations.set_parquet_times(frame, (n for n in declarations.parquet_times(frame) if n not in fields))
        if is_one:
            return in_pandas.localize(frame, names[0], coerce, dayfirst)
    library = library_of(frame)
    library.assign(frame, library.convert(frame, fields, coerce, dayfirst))
    return frame[names[0]] if is_one else frame


def localize_datetime(
    data: Any = None,
    column_names: str | Iterable[str] | None = None,
    timezone: str | tzinfo = "UTC",
    *,
    errors: Literal["raise", "coerce"] = "raise",
    dayfirst: bool | None = None,
    df: Any = None,
    column_name: str | None = None,
) -> Any:
    """Convert a frame's column to UTC date-times and return it, or give a record's fields a zone and return the record.

    Both are updated. Values without a zone are in UTC in a frame, and in `timezone` in a record. Text that is no date
    is an error, or null with `errors="coerce"`. A lazy frame gives an expression, and a list of columns the frame.
    `dayfirst` says how to read 03/04/2024, which is refused if neither it nor the column shows the order.
    `df` and `column_name` are other names for the first two arguments.

    >>> localize_datetime(pd.DataFrame({"at": ["2024-03-01 12:00:00+02:00"]}), "at")[0]
    Timestamp('2024-03-01 10:00:00+0000', tz='UTC')
    """
    data = df if data is None else data
    wanted = column_name if column_names is None else column_names
    if wanted is None:
        raise ArgumentError("localize_datetime needs a column's name, or a list of them")
    if errors not in ("raise", "coerce"):
        raise ArgumentError(f'errors is "raise" or "coerce", not {errors!r}')
    is_one = isinstance(wanted, str) or not isinstance(wanted, Iterable)
    names = [wanted] if is_one else list(wanted)
    is_record = hasattr(data, "keys") and getattr(data, "ndim", 1) == 1  # A dict, or a row of a pandas frame.
    coerce, dayfirst = errors == "coerce", _core.find_dayfirst(dayfirst)
    if not is_record:
        return _localize_frame(data, names, is_one, coerce, dayfirst)
    return localize_record(data, dict.fromkeys(names, dayfirst), find_zone(timezone), coerce)
