"""The exceptions that the library raises."""

from __future__ import annotations

import errno

__all__ = [
    "ArgumentError",
    "CustomValidationError",
    "DataError",
    "FileError",
    "GluestickError",
    "LimitError",
    "NotFoundError",
]


class GluestickError(Exception):
    """The base of every error."""


class DataError(GluestickError, ValueError):
    """A file or a value is malformed, or does not fit its type."""


class LimitError(DataError):
    """Input is past a stated limit."""


class CustomValidationError(DataError):
    """A record does not fit its model. `error` holds the message."""

    def __init__(self, error: str) -> None:
        super().__init__(error)
        self.error = error


class ArgumentError(GluestickError, ValueError):
    """The call itself is wrong, as with an unknown format or a key that is no column."""


class FileError(GluestickError, OSError):
    """The system refused to read or write; `errno` says why."""

    def __str__(self) -> str:
        return self.strerror or super().__str__()


class NotFoundError(FileError, FileNotFoundError):
    """A file, a stream or a catalog entry does not exist."""


def from_core(kind: str, message: str, system_code: int) -> GluestickError:
    if kind == "not found" or system_code == errno.ENOENT:
        return NotFoundError(errno.ENOENT, message)
    if kind == "io":
        return FileError(system_code, message)
    return {"data": DataError, "limit": LimitError, "argument": ArgumentError}.get(kind, GluestickError)(message)
