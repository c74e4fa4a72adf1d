from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any, Literal, Protocol, TypeAlias, TypedDict, final

from typing_extensions import Unpack

_Path: TypeAlias = str | PathLike[str]
Dialect: TypeAlias = Literal["arrow", "pandas", "polars"]

class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...

class ReadOptions(TypedDict, total=False):
    dialect: Dialect
    catalog_types: bool
    parse_nested: bool
    set_bad_cells_aside: bool
    dayfirst: bool | None
    schema: str | None
    paths: Iterable[_Path] | None
    columns: Iterable[str] | None
    row_limit: int | None
    separator: str | None
    encoding: str | None
    infer_text: bool

class ExportOptions(TypedDict, total=False):
    filename: _Path | None
    keys: Iterable[str] | None
    schema: str | None
    schema_is_model: bool
    catalog_stream: str | None
    keep_nulls: bool | None
    objects_as_text: bool
    trim_nested_nulls: bool
    null_booleans_as_false: bool
    loose_arrays: bool
    x_hotglue: str | None
    format: str | None
    prefix: str | None
    variables: str | None
    stringify_objects: bool
    escape_formulas: bool
    row_group_size: int
    nullable: Iterable[str] | None
    on_bad_row: str | None
    dayfirst: bool | None
    chunks: Iterator[ArrowStream] | None

VERSION: str

@final
class Table:
    """Rows in memory."""

    def __len__(self) -> int: ...
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...
    def columns(self) -> list[tuple[str, str, int, int, str | None, bool, bool, str | None]]:
        """Each column's name, kind, byte width, ticks a second, zone, if it has nulls and decimals, and declaration."""
    def extension_names(self) -> set[str]:
        """Of the Arrow extension types at any depth."""
    def for_polars(self) -> Table:
        """The same rows, with decimals of 256 bits as text, and a zone such as +05:30 as UTC."""
    def move_into(self, destinations: tuple[tuple[Any, Any] | None, ...], /) -> None:
        """Fill, for each column, (objects, the null object) or (values, a null mask or None). Empties the table."""

@final
class Rows:
    """A table that can be read once."""

    def __new__(cls, table: ArrowStream, /) -> Rows: ...
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...
    def take(self, count: int = ..., /) -> Table: ...
    def take_batch(self) -> Table: ...

@final
class Scan:
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...
    def rows(self, columns: Iterable[str] | None = None, /) -> Rows: ...
    def is_verbatim(self) -> bool: ...

@final
class Folder:
    def __new__(cls, input: _Path | None, root: _Path | None, dialect: Dialect, /) -> Folder: ...
    def root(self) -> str: ...
    def streams(self) -> list[str]: ...
    def files(self, stream: str, /) -> list[str]: ...
    def keys(self, stream: str, /) -> list[str]: ...
    def metadata(self, path: _Path, /) -> str: ...
    def has_schema(self, stream: str, /) -> bool: ...
    def read(self, stream: str | None, table: ArrowStream = ..., **options: Unpack[ReadOptions]) -> Rows:
        """Read the stream's files or, with `table`, cast that as if it were one of them."""
    def read_unless_verbatim(self, stream: str | None, **options: Unpack[ReadOptions]) -> Rows | None:
        """None if the rows are just those of the Parquet files, one after another."""
    def scan(self, stream: str | None, **options: Unpack[ReadOptions]) -> Scan: ...

def rows_from_tables(tables: Iterable[object], /) -> Rows:
    """Each is an Arrow stream, or a schema that stands for an empty one."""

def rows_from_columns(names: Iterable[str], columns: tuple[object, ...], row_count: int, /) -> Rows:
    """A column is an Arrow stream, a list or array of objects, or (Arrow format, values, validity bits or None).

    Objects may also come as (objects, declaration).
    """

def export(
    table: ArrowStream,
    folder: _Path,
    name: str,
    *,
    dialect: Dialect = "arrow",
    **options: Unpack[ExportOptions],
) -> None:
    """gs_singer_append with `filename`, else gs_export."""

def to_json(value: object, /) -> str: ...
def read_json(path: _Path, /) -> Any:
    """None if there is no such file."""

def catalog_schema(root: _Path | None, stream: str, /) -> str: ...
