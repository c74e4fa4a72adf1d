"""Running the core's partitioned calls as Dask tasks. Importing this imports Dask."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

try:
    import dask
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("Dask is not installed; install gluestick-c[dask]", name="dask") from error

_Result = TypeVar("_Result")


def run_tasks(function: Callable[..., _Result], *iterables: Iterable[Any], **shared: Any) -> list[_Result]:
    """Like `map`, on the current scheduler. Each call also gets `shared`, which Dask does not search for tasks."""
    task = dask.delayed(partial(function, **shared), pure=False)
    return list(dask.compute(*map(task, *iterables)))
