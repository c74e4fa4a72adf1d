"""The port for pandas, Dask, Arrow tables and the command."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from inspect import signature
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from gluestick._parquet.feeding import feed, read_ahead

if TYPE_CHECKING:
    from gluestick._core import ArrowStream
    from gluestick._parquet import RowGroup

# A smaller batch does not repay pyarrow's threads. On two cores, the core's own keep the other one busy meanwhile.
LEAST_THREADED_BYTES = 2 << 20 if pa.cpu_count() <= 2 else 256 << 10
# Nor does it repay the memory that pyarrow's own pool takes.
LEAST_POOLED_BYTES = 16 << 20
GROUP_BYTES = 32 << 20
# Each column of a row group has a fixed cost, so those of a wide table are larger.
LEAST_COLUMN_BYTES = 16 << 10
# Past this a column has too many values for a dictionary to repay its cost.
DICTIONARY_BYTES = 8 << 10
# The encoder's buffers then stay small enough to share memory. Larger ones each take megabytes of fresh pages.
PAGE_BYTES = 48 << 10


@cache
def _with_system_pool() -> dict[str, Any]:
    """The default pool clears megabytes for each size of buffer that it meets. Older pyarrow offers no other here."""
    return {"memory_pool": pa.system_memory_pool()} if "memory_pool" in signature(pq.ParquetFile).parameters else {}


def read(
    path: str, columns: list[str] | None, groups: list[RowGroup], batch_rows: int, batch_bytes: int, rare_types: int
) -> Iterator[object]:
    """Yield the schema, and only then decode batches."""
    pool = _with_system_pool() if batch_bytes < LEAST_POOLED_BYTES else {}
    with pq.ParquetFile(path, coerce_int96_timestamp_unit="us", buffer_size=64 << 10, pre_buffer=False, **pool) as file:
        schema = file.schema_arrow
        yield schema if columns is None else pa.schema([schema.field(name) for name in columns])
        indices = [index for index, *_ in groups]
        is_threaded = batch_bytes >= LEAST_THREADED_BYTES
        batches = file.iter_batches(batch_rows, indices, columns, is_threaded)
        if columns is not None:  # A name with a dot also selects the nested field of that path.
            batches = (batch.select(columns) for batch in batches)
        # Decoding on one core would otherwise hold up the core's own threads.
        is_long = sum(size for *_, size in groups) > 4 * batch_bytes
        yield from read_ahead(batches, 2) if is_long and not is_threaded else batches


def _groups(batches: Any, group_rows: int, group_bytes: int) -> Iterator[Any]:
    held: list[Any] = []
    size = count = 0
    for batch in batches:
        held.append(batch)
        size += batch.nbytes
        count += len(batch)
        if count >= group_rows if group_rows else size >= group_bytes:
            table = pa.Table.from_batches(held)
            whole = count - count % group_rows if group_rows else count
            yield table[:whole]
            held, size, count = table[whole:].to_batches(), 0, count - whole
    if count:
        yield pa.Table.from_batches(held)


def _write_groups(writer: Any, group_rows: int, groups: Iterator[Any]) -> None:
    for group in groups:
        writer.write_table(group, group_rows or None)


def write(
    path: str, rows: ArrowStream, metadata: dict[str, str], group_rows: int, group_bytes: int, omit_statistics: bool
) -> None:
    options = {
        "compression": "zstd",
        "data_page_size": PAGE_BYTES,
        "dictionary_pagesize_limit": DICTIONARY_BYTES,
        "write_statistics": not omit_statistics,
    }
    with (
        pa.RecordBatchReader.from_stream(rows) as batches,
        pa.OSFile(path, "wb") as file,  # pyarrow would take a path with a colon for a URL.
        pq.ParquetWriter(file, batches.schema.with_metadata(metadata), **options) as writer,
    ):
        group_bytes = max(group_bytes or GROUP_BYTES, LEAST_COLUMN_BYTES * len(batches.schema))
        # pyarrow encodes on one core, so the next rows are made meanwhile.
        feed(partial(_write_groups, writer, group_rows), _groups(batches, group_rows, group_bytes), 1)
