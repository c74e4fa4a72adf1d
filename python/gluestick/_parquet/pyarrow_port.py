from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from gluestick._parquet.settings import row_group_size

if TYPE_CHECKING:
    from gluestick._core import ArrowStream

BATCH_BYTES = 16 << 20
GROUP_BYTES = 32 << 20


def read(path: str, columns: list[str] | None, batch_bytes: int = BATCH_BYTES) -> Iterator[ArrowStream]:
    """Yield an empty table, which gives the types, and then the batches."""
    with pq.ParquetFile(path, coerce_int96_timestamp_unit="us", buffer_size=1 << 20, pre_buffer=False) as file:
        schema = file.schema_arrow
        if columns is not None:
            schema = pa.schema([schema.field(name) for name in columns])
        # Not empty_table(), which imports pandas.
        yield pa.RecordBatchReader.from_batches(schema, [])

        footer = file.metadata
        size = sum(footer.row_group(n).total_byte_size for n in range(footer.num_row_groups))
        rows = min(65_536, max(256, batch_bytes * footer.num_rows // max(size, 1)))
        for batch in file.iter_batches(rows, columns=columns):
            # A name with a dot also selects the nested field of that path.
            yield batch if columns is None else batch.select(columns)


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


def write(path: str, rows: ArrowStream, pairs: dict[str, str]) -> None:
    with pa.RecordBatchReader.from_stream(rows) as batches:
        schema = pa.schema([field.with_type(_without_views(field.type)) for field in batches.schema], pairs)
        group_rows = row_group_size.get()
        # An open file, because pyarrow would take a path with a colon for a URL.
        with pa.OSFile(path, "wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
            held: list[Any] = []
            size = count = 0
            for batch in batches:
                held.append(batch.cast(schema))
                size += held[-1].nbytes
                count += len(batch)
                if count >= group_rows if group_rows else size >= GROUP_BYTES:
                    table = pa.Table.from_batches(held, schema)
                    whole = count - count % group_rows if group_rows else count
                    writer.write_table(table[:whole], group_rows)
                    held, size, count = table[whole:].to_batches(), 0, count - whole
            if count:
                writer.write_table(pa.Table.from_batches(held, schema), group_rows)
