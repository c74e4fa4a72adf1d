"""Reading into pandas."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pandas as pd

from gluestick._reading import Source
from gluestick._reading.pandas_core import read_in_core, style_of, without_row_labels

__all__ = ["read", "style_of"]


def read(source: Source, given: dict[str, Any]) -> pd.DataFrame | Iterator[pd.DataFrame]:
    if given:
        from gluestick._reading import with_pandas_options

        return with_pandas_options.read(source, given)
    frame = next(read_in_core(source, source.options("pandas"), style_of(source), None))
    return without_row_labels(frame) if source.is_parquet else frame
