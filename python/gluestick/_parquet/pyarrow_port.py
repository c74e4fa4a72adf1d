from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from functools import cache, partial
from inspect import signature
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from gluestick._parquet.feeding import feed
from gluestick._parquet.settings import SNAPSHOT_KEY, frugal_reading, pandas_note, row_group_size

if TYPE_CHECKING:
    from gluestick._core import ArrowStream

BATCH_BYTES = 16 << 20
FRUGAL_BATCH_BYTES = 1 << 20
LEAST_GROUP_ROWS = 4096
LEAST_THREADED_BYTES = 256 << 10
LEAST_POOLED_BYTES = 16 << 20  # A smaller file does not repay the memory that pyarrow's own pool takes.
GROUP_BYTES = 32 << 20
SNAPSHOT_GROUP_BYTES = 4 << 20
# Row groups start at this size and double, so that the encoder does not wait long for its first.
FIRST_GROUP_BYTES = 1 << 20
# Each column of a batch or a row group has a fixed cost, so those of a wide table are larger.
LEAST_COLUMN_BYTES = 16 << 10
# Past this a column has too many values for a dictionary to repay its cost.
DICTIONARY_BYTES = 8 << 10
# The encoder's buffers then stay small enough to share memory. Larger ones each take megabytes of fresh pages.
PAGE_BYTES = 48 << 10


def open_file(path: str, **options: Any) -> Any:
    return pq.ParquetFile(path, coerce_int96_timestamp_unit="us", buffer_size=64 << 10, pre_buffer=False, **options)


def read_file(
    file: Any,
    columns: list[str] | None,
    batch_bytes: int = BATCH_BYTES,
    groups: range | None = None,
    use_threads: bool = True,
) -> Iterator[ArrowStream]:
    """Yield an empty table, which gives the types, and then the batches."""
    schema = file.schema_arrow
    if columns is not None:
        schema = pa.schema([schema.field(name) for name in columns])
    # Not empty_table(), which imports pandas.
    yield pa.RecordBatchReader.from_batches(schema, [])

    chosen = [*map(file.metadata.row_group, range(file.num_row_groups) if groups is None else groups)]
    size = sum(group.total_byte_size for group in chosen)
    rows = min(65_536, max(256, batch_bytes * sum(group.num_rows for group in chosen) // max(size, 1)))
    if chosen and (group_rows := chosen[0].num_rows) >= LEAST_GROUP_ROWS:
        rows = min(rows, group_rows)  # A batch that spans row groups is copied as it grows.
    for batch in file.iter_batches(rows, groups, columns, use_threads and size > LEAST_THREADED_BYTES):
        # A name with a dot also selects the nested field of that path.
        yield batch if columns is None else batch.select(columns)


@cache
def _with_system_pool() -> dict[str, Any]:
    """The default pool clears megabytes for each size of buffer that it meets. Older pyarrow offers no other here."""
    return {"memory_pool": pa.system_memory_pool()} if "memory_pool" in signature(pq.ParquetFile).parameters else {}


def _read_frugally(path: str, columns: list[str] | None) -> Iterator[ArrowStream]:
    with open_file(path, **_with_system_pool()) as file:
        batch_bytes = max(FRUGAL_BATCH_BYTES, LEAST_COLUMN_BYTES * file.metadata.num_columns)
        yield from read_file(file, columns, batch_bytes, use_threads=False)


def _read(path: str, columns: list[str] | None, groups: range | None = None) -> Iterator[ArrowStream]:
    with open_file(path, **_with_system_pool() if os.path.getsize(path) < LEAST_POOLED_BYTES else {}) as file:
        yield from read_file(file, columns, groups=groups)


def read(path: str, columns: list[str] | None) -> Iterator[ArrowStream]:
    return _read_frugally(path, columns) if frugal_reading.get() else _read(path, columns)


def read_row_groups(path: str, columns: list[str] | None, start: int, end: int) -> Iterator[ArrowStream]:
    return _read(path, columns, range(start, end))


def row_groups(path: str) -> list[tuple[int, int]]:
    """The rows and the uncompressed bytes of each."""
    footer = pq.read_metadata(path)
    return [(group.num_rows, group.total_byte_size) for group in map(footer.row_group, range(footer.num_row_groups))]


def metadata(path: str) -> dict[bytes, bytes]:
    return dict(pq.read_metadata(path).metadata or {})


def _without_views(kind: Any) -> Any:
    """Older pyarrow cannot write views, and older readers cannot read a file that names them."""
    if pa.types.is_string_view(kind):
        return pa.large_string()
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _without_views(kind.value_type), kind.ordered)
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(_without_views(kind.key_type), _without_views(kind.item_type))
    if pa.types.is_large_list(kind):
        return pa.large_list(_without_views(kind.value_type))
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(_without_views(kind.value_type), getattr(kind, "list_size", -1))
    return kind


def _groups(batches: Any, schema: Any, group_rows: int | None, most_bytes: int) -> Iterator[Any]:
    group_bytes = FIRST_GROUP_BYTES
    must_cast = batches.schema != schema
    held: list[Any] = []
    size = count = 0
    for batch in batches:
        held.append(batch.cast(schema) if must_cast else batch)
        size += held[-1].nbytes
        count += len(batch)
        if count >= group_rows if group_rows else size >= max(group_bytes, LEAST_COLUMN_BYTES * len(schema)):
            table = pa.Table.from_batches(held, schema)
            whole = count - count % group_rows if group_rows else count
            yield table[:whole]
            held, size, count = table[whole:].to_batches(), 0, count - whole
            group_bytes = min(2 * group_bytes, most_bytes)
    if count:
        yield pa.Table.from_batches(held, schema)


def _write_groups(writer: Any, group_rows: int | None, groups: Iterator[Any]) -> None:
    for group in groups:
        writer.write_table(group, group_rows)


def write(path: str, rows: ArrowStream, pairs: dict[str, str]) -> None:
    is_snapshot = SNAPSHOT_KEY in pairs
    options = {
        "compression": "zstd",
        "data_page_size": PAGE_BYTES,
        "dictionary_pagesize_limit": DICTIONARY_BYTES,
        "write_statistics": not is_snapshot,
    }
    if note := pandas_note.get():
        pairs = {**pairs, "pandas": note}
    group_rows = row_group_size.get()
    with pa.RecordBatchReader.from_stream(rows) as batches:
        schema = pa.schema([field.with_type(_without_views(field.type)) for field in batches.schema], pairs)
        # An open file, because pyarrow would take a path with a colon for a URL.
        with pa.OSFile(path, "wb") as file, pq.ParquetWriter(file, schema, **options) as writer:
            encode = partial(_write_groups, writer, group_rows)
            groups = _groups(batches, schema, group_rows, SNAPSHOT_GROUP_BYTES if is_snapshot else GROUP_BYTES)
            # Python starts no thread once it is shutting down, which is when fingerprints are written.
            if threading.main_thread().is_alive():
                feed(encode, groups, 1)  # pyarrow encodes on one core, so the next rows are made meanwhile.
            else:
                encode(groups)
