"""Singer messages, one at a time, for scripts that are taps themselves."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TextIO

from gluestick import _core
from gluestick._writing.export import X_HOTGLUE_KEY
from gluestick.errors import ArgumentError

if TYPE_CHECKING:
    from datetime import datetime


def _write(message: dict[str, Any], file: TextIO | None) -> None:
    line = _core.to_json(message) + "\n"
    if file is not None:
        file.write(line)
        return
    sys.stdout.write(line)
    sys.stdout.flush()  # A target may be waiting at the other end of a pipe.


def _names(parameter: str, given: object) -> Sequence[str]:
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise ArgumentError(f"{parameter} is a name or a list of names, not {given!r}")
    return names


def write_schema(
    stream: str,
    schema: Mapping[str, Any],
    key_properties: Sequence[str] | str,
    bookmark_properties: Sequence[str] | str | None = None,
    fp: TextIO | None = None,
    x_hotglue: Mapping[str, Any] | None = None,
) -> None:
    """Write a SCHEMA message to `fp`, or to standard output.

    >>> write_schema("users", {"type": "object"}, "id")
    {"type":"SCHEMA","stream":"users","schema":{"type":"object"},"key_properties":["id"]}
    """
    keys = _names("key_properties", key_properties)
    message: dict[str, Any] = {"type": "SCHEMA", "stream": stream, "schema": schema, "key_properties": keys}
    if bookmark_properties:
        message["bookmark_properties"] = _names("bookmark_properties", bookmark_properties)
    if x_hotglue:
        message[X_HOTGLUE_KEY] = x_hotglue
    _write(message, fp)


def write_record(
    stream: str,
    record: Mapping[str, Any],
    version: int | None = None,
    time_extracted: datetime | None = None,
    fp: TextIO | None = None,
) -> None:
    """Write a RECORD message to `fp`, or to standard output. Values are written as in exports.

    >>> write_record("users", {"id": 1, "score": float("nan")})
    {"type":"RECORD","stream":"users","record":{"id":1,"score":null}}
    """
    message: dict[str, Any] = {"type": "RECORD", "stream": stream, "record": record}
    if version is not None:
        message["version"] = version
    if time_extracted:
        if getattr(time_extracted, "tzinfo", None) is None:
            raise ArgumentError(f"time_extracted is a datetime with a time zone, not {time_extracted!r}")
        message["time_extracted"] = time_extracted
    _write(message, fp)


def write_state(value: Mapping[str, Any], fp: TextIO | None = None) -> None:
    """Write a STATE message to `fp`, or to standard output.

    >>> write_state({"page": 2})
    {"type":"STATE","value":{"page":2}}
    """
    _write({"type": "STATE", "value": value}, fp)
