"""The Parquet ports. The extension calls `read` and `write` of the one that suits the frame library.

Their arguments are the members of gs_parquet_read_options and gs_parquet_write_options.
"""

# Of gs_row_group: its index, first row, count of rows and uncompressed size.
RowGroup = tuple[int, int, int, int]
