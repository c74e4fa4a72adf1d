"""The reader of a job folder, for pandas."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Collection, Iterable, Iterator, KeysView
from typing import TYPE_CHECKING, Any, ClassVar

from gluestick import _core
from gluestick._reading import ALL_TEXT, OnBadCell, Source, absolute, chunk_rows, codec_name
from gluestick.errors import from_core

__all__ = ["Reader"]

if TYPE_CHECKING:
    import pandas as pd

    StrPath = str | os.PathLike[str]

_DTYPES = {"int": "Int64", "float": float, "boolean": "boolean"}


class _JobPath:
    """A class attribute that follows ROOT_DIR."""

    def __init__(self, below_root: str = "") -> None:
        self._below_root = below_root

    def __get__(self, instance: object, owner: type) -> str:
        return (os.environ.get("ROOT_DIR") or ".") + self._below_root


class Reader:
    """The streams that a tap synced into a folder.

    `dir` is that folder, or one file, and defaults to `sync-output` under ROOT_DIR. `root` holds `catalog.json`.
    """

    ROOT_DIR = _JobPath()
    INPUT_DIR = _JobPath("/sync-output")
    _dialect: ClassVar[_core.Dialect] = "pandas"

    def __init__(self, dir: StrPath | None = None, root: StrPath | None = None) -> None:
        self.root = self.ROOT_DIR if root is None else root
        if dir is None:
            dir = self.INPUT_DIR if os.path.exists(self.INPUT_DIR) else f"{os.fspath(self.root)}/sync-output"
        self.dir = dir
        self.input_files = self.read_directories()

    def __repr__(self) -> str:
        return repr(list(self.input_files))

    def __iter__(self) -> Iterator[str]:
        return iter(self.input_files)

    def __len__(self) -> int:
        return len(self.input_files)

    def __bool__(self) -> bool:
        return True

    def __contains__(self, stream: object) -> bool:
        return isinstance(stream, str) and bool(self._paths(stream))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.dir, self.root), {"input_files": self.input_files}

    def keys(self) -> KeysView[str]:
        """The names of the streams, sorted."""
        return self.input_files.keys()

    def read_directories(self, ignore: Collection[str] = ()) -> dict[str, str]:
        """Look at the folder again, and map each stream to its first file."""
        self._folder = _core.Folder(self.dir, absolute(self.root), self._dialect)
        self._base = None if os.path.isabs(self.dir) else os.getcwd()
        return {name: self._folder.files(name)[0] for name in self._folder.streams() if name not in ignore}

    def get(
        self,
        stream: str,
        default: Any = None,
        catalog_types: bool = False,
        *,
        parse_nested: bool = False,
        on_bad_cell: OnBadCell | None = None,
        dayfirst: bool | None = None,
        **kwargs: Any,
    ) -> Any:
        """Read all files of a stream into a frame, or return `default` if it has none.

        With `catalog_types`, columns get the catalog's types, and with `parse_nested` too, its objects and arrays are
        parsed. A cell that does not fit raises `DataError`; with `on_bad_cell="null"` it becomes null and is recorded
        in `etl-rejects/`. `dayfirst` says how to read 03/04/2024. `chunksize=N` yields frames of N rows.
        Other options are those of `pandas.read_csv`.
        """
        paths = self._paths(stream)
        if not paths:
            logging.getLogger("gluestick").info("%s: no file in %s", stream, self.dir)
            return default
        return self._read(
            Source(self._folder, stream, paths, catalog_types, parse_nested, on_bad_cell, dayfirst), kwargs
        )

    def scan(
        self,
        stream: str,
        *,
        catalog_types: bool = True,
        parse_nested: bool = False,
        on_bad_cell: OnBadCell | None = None,
        dayfirst: bool | None = None,
        columns: Collection[str] | None = None,
        separator: str | None = None,
        encoding: str | None = None,
    ) -> _core.ArrowStream | None:
        """A stream as an Arrow C stream that is read in flat memory each time it is used, or None if it has no files.

        The exports take it, as do DuckDB, pyarrow and Polars. No frame library is imported for CSV.
        """
        paths = self._paths(stream)
        if not paths:
            return None
        options = Source(self._folder, stream, paths, catalog_types, parse_nested, on_bad_cell, dayfirst).options(
            "arrow"
        )
        options |= {"columns": columns, "separator": separator, "encoding": codec_name(encoding)}
        return self._folder.scan(stream, **options)

    def get_metadata(self, stream: str) -> dict[str, str]:
        """The key-value metadata of the stream's first file. CSV has none."""
        metadata: dict[str, str] = json.loads(self._folder.metadata(self._existing_paths(stream)[0]))
        return metadata

    def get_pk(self, stream: str) -> list[str]:
        """The stream's key columns, from its Parquet metadata or else the catalog."""
        return self._folder.keys(stream)

    def read_catalog(self) -> Any:
        """The parsed `catalog.json`, or None if there is none."""
        return _core.read_json(os.path.join(self._folder.root(), "catalog.json"))

    def read_target_catalog(self, process_schema: bool = False) -> Any:
        """The parsed `target-catalog.json` or None; with `process_schema`, that and its `clean_catalog`."""
        catalog = _core.read_json(os.path.join(self._folder.root(), "target-catalog.json"))
        return (catalog, self.clean_catalog(catalog)) if process_schema and catalog is not None else catalog

    def clean_catalog(self, catalog: dict[str, Any]) -> dict[str, dict[str, Any]]:
        """Map each stream of a catalog to the `properties` of its schema."""
        named = ((entry.get("stream") or entry.get("tap_stream_id"), entry) for entry in catalog.get("streams", ()))
        return {name: fields for name, entry in named if name and (fields := entry.get("schema", {}).get("properties"))}

    def get_types_from_catalog(
        self, catalog: dict[str, Any], stream: str, headers: Iterable[str] | None = None
    ) -> dict[str, Any]:
        """The `dtype` and `parse_dates` that give `pandas.read_csv` a catalog's types, or `{}` if it lacks the stream.

        They cover `headers`, or else the columns of the stream's files.
        """
        kinds = self._column_kinds(catalog, stream, headers)
        if kinds is None:
            return {}
        return {
            "dtype": {name: _DTYPES.get(kind, "object") for name, kind in kinds.items() if kind != "timestamp"},
            "parse_dates": [name for name, kind in kinds.items() if kind == "timestamp"],
        }

    def read_parquet_with_chunks(self, filepath: StrPath, chunksize: int) -> Iterator[pd.DataFrame]:
        """Yield one Parquet file as pandas frames of `chunksize` rows."""
        from gluestick._reading import with_pandas

        source = Source(self._folder, None, [os.fspath(filepath)])
        chunks: Any = with_pandas.read(source, {"chunksize": chunk_rows(chunksize)})
        yield from chunks

    def _column_kinds(
        self, catalog: dict[str, Any], stream: str, headers: Iterable[str] | None
    ) -> dict[str, str] | None:
        """What the core would make of each column, learnt by casting a table with no rows."""
        entries = catalog.get("streams", ())
        schemas = [
            entry.get("schema") for key in ("stream", "tap_stream_id") for entry in entries if entry.get(key) == stream
        ]
        if not schemas or schemas[0] is None:
            return None
        if headers is None:
            rows = self._folder.read(None, paths=self._existing_paths(stream), schema=ALL_TEXT, row_limit=0)
            headers = [name for name, *_ in rows.take().columns()]
        names = list(headers)
        empty = _core.rows_from_columns(names, tuple([] for _ in names), 0)
        typed = self._folder.read(None, empty, schema=_core.to_json(schemas[0])).take()
        return {name: kind for name, (_, kind, *_) in zip(names, typed.columns(), strict=True)}

    def _existing_paths(self, stream: str) -> list[str]:
        paths = self._paths(stream)
        if not paths:
            raise from_core("not found", f"{self.dir} has no file of the stream {stream!r}", 0)
        return paths

    def _paths(self, stream: str) -> list[str]:
        """Scripts edit `input_files` to hide a stream or to point it at another file."""
        found = self._folder.files(stream)
        first = self.input_files.get(stream) or self.input_files.get(stream.replace("/", "_"))
        if found[:1] == [first]:
            return [absolute(path, self._base) for path in found]
        return [os.fspath(first)] if first else []

    def _read(self, source: Source, options: dict[str, Any]) -> Any:
        from gluestick._reading import with_pandas

        return with_pandas.read(source, options)
