from os import PathLike

def read_singer(
    path: str | PathLike[str] | None,
    descriptor: int,
    problem_limit: int,
    *,
    root: str | PathLike[str] | None = None,
    format: str = ...,
    replace: bool = False,
) -> tuple[
    list[tuple[str, int, int, int, str | None]],
    list[tuple[int, str | None, str | None, str, bool]],
    tuple[int, int, int, int, int, int],
]:
    """Load in the given format or, without one, check."""
