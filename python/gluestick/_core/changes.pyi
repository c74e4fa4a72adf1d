from collections.abc import Callable, Iterable
from os import PathLike

from gluestick._core.tables import ArrowStream, Dialect

def find_changes(
    table: ArrowStream,
    folder: str | PathLike[str],
    name: str,
    dialect: Dialect,
    keys: Iterable[str],
    legacy_rows: Callable[[], ArrowStream] | None,
    use_csv: bool = False,
    acknowledged: str | None = None,
    /,
) -> bytes:
    """A gs_change for each row."""

def forget_rows(
    table: ArrowStream,
    folder: str | PathLike[str],
    name: str,
    dialect: Dialect,
    keys: Iterable[str],
    legacy_rows: Callable[[], ArrowStream] | None,
    /,
) -> None: ...
def commit_fingerprints(dialect: Dialect, at_exit: bool, /) -> None: ...
def withdraw_fingerprints(cause: str, /, *, name: str | None = None, everything: bool = False) -> None: ...
