"""From a reader's `get` to the core: which files, and which of the host's options the core can serve itself."""

from __future__ import annotations

import codecs
import os
from dataclasses import dataclass
from typing import Any, Literal

from gluestick import _core
from gluestick.errors import ArgumentError

OnBadCell = Literal["error", "null"]

ALL_TEXT = '{"additionalProperties": {"type": "string"}}'


@dataclass(frozen=True)
class Source:
    """Files to read as one stream. Without a stream's name, no catalog applies."""

    folder: _core.Folder
    stream: str | None
    paths: list[str]
    catalog_types: bool = False
    parse_nested: bool = False
    on_bad_cell: OnBadCell | None = None
    dayfirst: bool | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "paths", [absolute(path) for path in self.paths])

    @property
    def is_parquet(self) -> bool:
        return all(is_parquet(path) for path in self.paths)

    def options(self, dialect: _core.Dialect) -> _core.ReadOptions:
        """The environment's defaults are taken now, so that they hold for other processes too."""
        return {
            "dialect": dialect,
            "paths": self.paths,
            "catalog_types": self.catalog_types,
            "parse_nested": self.parse_nested,
            "set_bad_cells_aside": _core.nulls_bad_cells(None if self.on_bad_cell is None else str(self.on_bad_cell)),
            "dayfirst": _core.find_dayfirst(self.dayfirst),
        }


def absolute(path: str | os.PathLike[str], base: str | None = None) -> str:
    """Unlike `os.path.abspath`, this keeps "..", whose meaning depends on links."""
    path = os.fspath(path)
    if os.path.isabs(path):
        return path
    return os.path.join(base or os.getcwd(), path.removeprefix("./"))


def is_parquet(path: str) -> bool:
    return path.lower().endswith(".parquet")


def are_names(value: Any) -> bool:
    return isinstance(value, list | tuple | set | dict) and all(isinstance(name, str) for name in value)


def is_separator(value: Any) -> bool:
    return isinstance(value, str) and len(value) == 1 and value.isascii()


def codec_name(encoding: str | None) -> str | None:
    """Python's own name of an encoding. The core reads UTF-8 itself, with a BOM or without."""
    if encoding is None:
        return None
    try:
        return codecs.lookup(encoding).name.replace("utf-8-sig", "utf-8")
    except LookupError:
        raise ArgumentError(f"the encoding {encoding!r} is unknown") from None


def chunk_rows(chunksize: Any) -> int:
    if not hasattr(chunksize, "__index__") or chunksize < 1:
        raise ArgumentError(f"chunksize is a positive whole number, not {chunksize!r}")
    return int(chunksize)
