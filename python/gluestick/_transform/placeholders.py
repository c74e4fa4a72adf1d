"""Carrying values that JSON lacks, such as a datetime or a Decimal inside a dict, through the core unchanged."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Mapping
from typing import Any

from gluestick import _core
from gluestick._transform.library import Library
from gluestick.errors import LimitError

_MOST_LEVELS = 256


class Placeholders:
    """Swaps each such value for a string that no data holds, and back.

    Only for pandas. A Polars column has one type, so there such values become text, as in exports.
    """

    def __init__(self, library: Library) -> None:
        self._is_used = library.DIALECT == "pandas"
        self._mark = f"<{os.urandom(8).hex()}:"
        self._values: dict[str, object] = {}

    def hide(self, cells: Any, *, as_nested_text: bool = False) -> object:
        """Takes and gives a list, or a column of objects as the library's `to_column` gives it."""
        if not self._is_used or _core.holds_only_json(cells):
            return cells
        hidden = [self._hidden(cell, 0) for cell in cells]
        if as_nested_text:  # The core parses a cell that is a string.
            return [f'"{cell}"' if isinstance(cell, str) and cell in self._values else cell for cell in hidden]
        return hidden

    def _hidden(self, value: Any, depth: int) -> object:
        if value is None or isinstance(value, str | int) or (isinstance(value, float) and not math.isinf(value)):
            return value
        if depth >= _MOST_LEVELS:
            raise LimitError(f"a value is nested deeper than the limit of {_MOST_LEVELS}")
        if isinstance(value, Mapping):
            return {key: self._hidden(member, depth + 1) for key, member in value.items()}
        if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
            return [self._hidden(item, depth + 1) for item in value]
        is_numpy_number = getattr(getattr(value, "dtype", None), "kind", "O") in "biuf" and not math.isinf(value)
        if is_numpy_number or _core.holds_only_json([value]):
            return value
        placeholder = f"{self._mark}{len(self._values)}>"
        self._values[placeholder] = value
        return placeholder

    def _restored(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._values.get(value, value)
        if isinstance(value, dict):
            return {key: self._restored(member) for key, member in value.items()}
        return [self._restored(item) for item in value] if isinstance(value, list) else value

    def restore(self, frame: Any) -> Any:
        """Takes a frame that the core made from hidden cells."""
        if not self._values:
            return frame
        from gluestick._transform import in_pandas

        names = in_pandas.names(frame)
        columns = ((name, frame[name].to_list()) for name in names)
        changed = {name: restored for name, cells in columns if (restored := self._restored(cells)) != cells}
        in_pandas.assign(frame, in_pandas.from_cells(changed))
        placeholder = re.compile(rf"{self._mark}\d+>")  # A reducer makes names of values.
        return in_pandas.select(
            frame, names, [placeholder.sub(lambda m: str(self._values[m[0]]), name) for name in names]
        )
