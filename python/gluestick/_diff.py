"""Comparing what two runs wrote."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from gluestick import _core

__all__ = ["Diff", "diff"]


@dataclass(frozen=True)
class Diff:
    """The result of `diff`. It is true if there is a difference, and prints as the command's report."""

    agree: bool
    streams: dict[str, dict[str, Any]] = field(repr=False)
    text: str

    def __bool__(self) -> bool:
        return not self.agree

    def __str__(self) -> str:
        return self.text


def _number(text: str) -> float | Decimal:
    """A decimal where a float would hide the very digits that differ."""
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else Decimal(text)


def diff(
    old: str | os.PathLike[str],
    new: str | os.PathLike[str],
    *,
    ignore: str | Iterable[str] = (),
    key: str | Iterable[str] = (),
    null_is_absent: bool = False,
    examples: int = 3,
) -> Diff:
    """Compare two files, folders or job folders by stream and key, whatever the order of rows and the formatting.

    `ignore` and `key` name fields as `"stream.field"`, or for every stream as `"field"`. A path that is missing or a
    file that is corrupt raises. In a test, `assert not gs.diff(expected, actual)` shows the report if it fails.
    """
    ignored, keys = ([names] if isinstance(names, str) else names for names in (ignore, key))
    report, text = _core.diff(old, new, ignored, keys, null_is_absent, examples)
    return Diff(**json.loads(report, parse_float=_number), text=text)
