"""Checking records against pydantic models."""

from __future__ import annotations

import os
import traceback
from collections.abc import Iterable, Mapping
from datetime import datetime
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, Union, get_args, get_origin

from gluestick import _core
from gluestick._transform.datetimes import find_zone, localize_record
from gluestick.errors import CustomValidationError, DataError, FileError

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound="BaseModel")


def _allows_datetime(annotation: object) -> bool:
    if get_origin(annotation) in (Union, UnionType, Annotated):
        return any(map(_allows_datetime, get_args(annotation)))
    return annotation is datetime


def get_model_datetime_fields(model: type[BaseModel]) -> list[str]:
    """The fields of a pydantic model whose type is `datetime`, alone or in a union."""
    return [name for name, field in model.model_fields.items() if _allows_datetime(field.annotation)]


def _keys_of(model: type[BaseModel], name: str) -> list[str]:
    """The keys under which a record can give a field."""
    alias = model.model_fields[name].validation_alias
    return [key for key in (name, *getattr(alias, "choices", [alias])) if isinstance(key, str)]


def handle_validation_error(
    error_message: str, file_path: str | os.PathLike[str] = "error_log.txt", raise_error: bool = False
) -> None:
    """Append the message and the current traceback to a file or, with `raise_error`, raise `CustomValidationError`."""
    if raise_error:
        raise CustomValidationError(error_message)
    entry = f"ERROR: {error_message}\nTRACEBACK:\n{traceback.format_exc()}\n\n"
    try:
        with open(file_path, "a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(entry)
    except OSError as error:
        raise FileError(error.errno, f"cannot write {os.fspath(file_path)}: {error.strerror}") from error


def _describe(error: ValidationError) -> Iterable[str]:
    for fault in error.errors():
        place = f"field {'.'.join(map(str, fault['loc']))!r}: " if fault["loc"] else ""
        value = "" if fault["type"] == "missing" else f", given {fault['input']!r}"
        yield f"{place}{fault['msg']} ({fault['type']}){value}"


def _find_dayfirst(records: Iterable[Mapping[str, Any]], keys: list[str], given: bool | None) -> bool | None:
    try:
        return _core.find_dayfirst(given, [record.get(key) for record in records for key in keys])
    except DataError as error:
        raise CustomValidationError(f"field {keys[0]!r}: {error}") from None


def validate_model(
    list: Iterable[Mapping[str, Any]],
    model: type[Model],
    config: Mapping[str, Any],
    raise_error: bool = True,
    *,
    dayfirst: bool | None = None,
) -> list[Model]:
    """Make a model of each record. Date-times with no zone are in the config's `timezone`, else in UTC.

    A record that does not fit raises `CustomValidationError`. Without `raise_error` it is left out, and its faults are
    appended to `error_log.txt`. 03/04/2024 raises either way, unless `dayfirst` or the field's other values show
    the order.
    """
    from pydantic import ValidationError

    records = [dict(record) for record in list]
    orders: dict[str, bool | None] = {}
    for name in get_model_datetime_fields(model):
        keys = _keys_of(model, name)
        orders |= dict.fromkeys(keys, _find_dayfirst(records, keys, dayfirst))
    zone = find_zone(config.get("timezone") or "UTC")
    title = getattr(model, "schema_name", model.__name__)
    valid = []
    for index, record in enumerate(records):
        try:
            valid.append(model(**localize_record(record, orders, zone)))
        except (ValidationError, DataError) as error:
            for fault in _describe(error) if isinstance(error, ValidationError) else [str(error)]:
                handle_validation_error(f"record {index} is no valid {title}: {fault}", raise_error=raise_error)
    return valid
