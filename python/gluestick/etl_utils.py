"""Exports, snapshots and helpers, under the import path that scripts use."""

from gluestick._reading.folders import read_csv_folder, read_parquet_folder
from gluestick._scripting import build_string_format_variables, exception, format_str_safely, get_index_safely
from gluestick._state.changes import drop_redundant, get_row_hash
from gluestick._state.snapshots import (
    finish_snapshot_write,
    merge_id_from_snapshot,
    prepare_snapshot_write,
    read_snapshots,
    snapshot_records,
)
from gluestick._tenant import read_tenant_custom_mapping, should_map_table
from gluestick._transform import localize_datetime
from gluestick._transform.mapping import map_fields, map_fields_df, pluck_fields, pluck_fields_by_regex
from gluestick._values import clean_convert, clean_obj_null_values, process_custom_fields
from gluestick._writing.by_kind import pandas_df_to_export, polars_df_to_export, polars_lf_to_export
from gluestick._writing.export import to_export, to_singer
from gluestick._writing.plugins import execute_custom_plugins
from gluestick.reader import Reader
from gluestick.readers.pl_lazyframe_reader import PLLazyFrameReader
from gluestick.readers.pl_reader import PolarsReader

__all__ = [
    "PLLazyFrameReader",
    "PolarsReader",
    "Reader",
    "build_string_format_variables",
    "clean_convert",
    "clean_obj_null_values",
    "drop_redundant",
    "exception",
    "execute_custom_plugins",
    "finish_snapshot_write",
    "format_str_safely",
    "get_index_safely",
    "get_row_hash",
    "localize_datetime",
    "map_fields",
    "map_fields_df",
    "merge_id_from_snapshot",
    "pandas_df_to_export",
    "pluck_fields",
    "pluck_fields_by_regex",
    "polars_df_to_export",
    "polars_lf_to_export",
    "prepare_snapshot_write",
    "process_custom_fields",
    "read_csv_folder",
    "read_parquet_folder",
    "read_snapshots",
    "read_tenant_custom_mapping",
    "should_map_table",
    "snapshot_records",
    "to_export",
    "to_singer",
]
