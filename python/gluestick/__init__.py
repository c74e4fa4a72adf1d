"""Read what a Singer tap synced, reshape it in pandas or Polars, and export it for a target."""

# Scripts reach the modules as attributes after `import gluestick`.
# ruff: noqa: F401
from gluestick import (
    _core,
    config_utils,
    date_utils,
    etl_utils,
    pandas_utils,
    plugin_utils,
    singer,
    snapshot_lock,
    unified_models_utils,
    utils,
)
from gluestick._diff import Diff, diff
from gluestick._reading.folders import read_csv_folder, read_parquet_folder
from gluestick._scripting import (
    build_string_format_variables,
    establish_directories,
    exception,
    format_str_safely,
    get_index_safely,
    load_config_json,
)
from gluestick._singer_input import SingerProblem, SingerReport, SingerTally, check_singer, load_singer
from gluestick._state.changes import drop_redundant, forget_rows, get_row_hash
from gluestick._state.jobs import commit, job
from gluestick._state.snapshots import (
    finish_snapshot_write,
    merge_id_from_snapshot,
    prepare_snapshot_write,
    read_snapshots,
    snapshot_records,
)
from gluestick._tenant import read_tenant_custom_mapping, should_map_table
from gluestick._transform import (
    array_to_dict_reducer,
    cast_df_from_schema,
    cast_lf_from_schema,
    compress_rows_to_col,
    enforce_exploded_col_types,
    explode_json_to_cols,
    explode_json_to_rows,
    json_tuple_to_cols,
    localize_datetime,
    map_pd_type_to_polars,
    parse_df_cols,
    rename,
)
from gluestick._transform.mapping import map_fields, map_fields_df, pluck_fields, pluck_fields_by_regex
from gluestick._values import (
    clean_convert,
    clean_obj_null_values,
    deep_convert_datetimes,
    parse_objs,
    process_custom_fields,
    remove_nulls_deep,
)
from gluestick._writing.by_kind import (
    pandas_df_to_export,
    pandas_df_to_singer,
    polars_df_to_export,
    polars_df_to_singer,
    polars_lf_to_export,
    polars_lf_to_singer,
)
from gluestick._writing.export import X_HOTGLUE_KEY, build_x_hotglue, get_catalog_schema, to_export, to_singer
from gluestick._writing.messages import write_record, write_schema, write_state
from gluestick._writing.models import get_model_datetime_fields, handle_validation_error, validate_model
from gluestick._writing.plugins import execute_custom_plugins
from gluestick._writing.schemas import (
    combine_anyof_types,
    gen_singer_header,
    gen_singer_header_from_polars_schema,
    to_singer_schema,
    unwrap_json_schema,
)
from gluestick.errors import (
    ArgumentError,
    CustomValidationError,
    DataError,
    FileError,
    GluestickError,
    LimitError,
    NotFoundError,
)
from gluestick.reader import Reader
from gluestick.readers.dask_reader import DaskReader
from gluestick.readers.pl_lazyframe_reader import PLLazyFrameReader
from gluestick.readers.pl_reader import PolarsReader

__all__ = [
    "X_HOTGLUE_KEY",
    "ArgumentError",
    "CustomValidationError",
    "DaskReader",
    "DataError",
    "Diff",
    "FileError",
    "GluestickError",
    "LimitError",
    "NotFoundError",
    "PLLazyFrameReader",
    "PolarsReader",
    "Reader",
    "SingerProblem",
    "SingerReport",
    "SingerTally",
    "array_to_dict_reducer",
    "build_string_format_variables",
    "build_x_hotglue",
    "cast_df_from_schema",
    "cast_lf_from_schema",
    "check_singer",
    "clean_convert",
    "clean_obj_null_values",
    "combine_anyof_types",
    "commit",
    "compress_rows_to_col",
    "deep_convert_datetimes",
    "diff",
    "drop_redundant",
    "enforce_exploded_col_types",
    "establish_directories",
    "exception",
    "execute_custom_plugins",
    "explode_json_to_cols",
    "explode_json_to_rows",
    "finish_snapshot_write",
    "forget_rows",
    "format_str_safely",
    "gen_singer_header",
    "gen_singer_header_from_polars_schema",
    "get_catalog_schema",
    "get_index_safely",
    "get_model_datetime_fields",
    "get_row_hash",
    "handle_validation_error",
    "job",
    "json_tuple_to_cols",
    "load_config_json",
    "load_singer",
    "localize_datetime",
    "map_fields",
    "map_fields_df",
    "map_pd_type_to_polars",
    "merge_id_from_snapshot",
    "pandas_df_to_export",
    "pandas_df_to_singer",
    "parse_df_cols",
    "parse_objs",
    "pluck_fields",
    "pluck_fields_by_regex",
    "polars_df_to_export",
    "polars_df_to_singer",
    "polars_lf_to_export",
    "polars_lf_to_singer",
    "prepare_snapshot_write",
    "process_custom_fields",
    "read_csv_folder",
    "read_parquet_folder",
    "read_snapshots",
    "read_tenant_custom_mapping",
    "remove_nulls_deep",
    "rename",
    "should_map_table",
    "snapshot_records",
    "to_export",
    "to_singer",
    "to_singer_schema",
    "unwrap_json_schema",
    "validate_model",
    "write_record",
    "write_schema",
    "write_state",
]

__version__ = _core.VERSION
