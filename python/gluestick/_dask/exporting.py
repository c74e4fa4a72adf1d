"""Exporting a Dask frame."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing
from itertools import count
from typing import TYPE_CHECKING, Any

import dask.dataframe as dd
import pandas as pd

from gluestick import _core
from gluestick._dask import run_tasks
from gluestick.errors import GluestickError

if TYPE_CHECKING:
    _ToRows = Callable[[Any], _core.ArrowStream]


def _write(partition: pd.DataFrame, index: int, ticket: bytes, to_rows: _ToRows) -> str:
    try:
        rows = to_rows(partition)
    except GluestickError as error:
        raise type(error)(f"partition {index}: {error}") from None
    return _core.write_partition(ticket, index, rows)


def export(
    frame: dd.DataFrame, to_rows: _ToRows, folder: str | os.PathLike[str], name: str, options: _core.ExportOptions
) -> None:
    # Whether the frame has rows is not known until it is computed, so its keys are checked as if it had.
    names = [name for name, *_ in _core.Rows(to_rows(frame._meta)).take().columns()]
    sample = _core.rows_from_columns(names, tuple([None] for _ in names), 1)
    with closing(_core.PartitionedExport(sample, folder, name, dialect="pandas", **options)) as begun:
        begun.commit(run_tasks(_write, frame.to_delayed(), count(), ticket=begun.ticket(), to_rows=to_rows))
