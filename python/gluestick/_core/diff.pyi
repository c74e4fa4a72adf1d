from collections.abc import Iterable
from os import PathLike

def diff(
    old: str | PathLike[str],
    new: str | PathLike[str],
    ignored: Iterable[str],
    keys: Iterable[str],
    null_is_absent: bool,
    examples: int,
    /,
) -> tuple[str, str]:
    """The report as JSON, and as text."""
