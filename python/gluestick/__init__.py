"""Read what a Singer tap synced, reshape it in pandas or Polars, and export it for a target."""

from gluestick import (
    _core,
    config_utils,
    etl_utils,
    plugin_utils,
    singer,
)
from gluestick._export import X_HOTGLUE_KEY, build_x_hotglue, get_catalog_schema, to_export, to_singer
from gluestick._export_by_kind import (
    pandas_df_to_export,
    pandas_df_to_singer,
    polars_df_to_export,
    polars_df_to_singer,
    polars_lf_to_export,
    polars_lf_to_singer,
)
from gluestick._folders import read_csv_folder, read_parquet_folder
from gluestick._mapping import *  # noqa: F403
from gluestick._messages import write_record, write_schema, write_state
from gluestick._plugins import execute_custom_plugins
from gluestick._schemas import (
    combine_anyof_types,
    gen_singer_header,
    gen_singer_header_from_polars_schema,
    to_singer_schema,
    unwrap_json_schema,
)
from gluestick._scripting import (
    build_string_format_variables,
    establish_directories,
    exception,
    format_str_safely,
    get_index_safely,
    load_config_json,
)
from gluestick._singer_input import *  # noqa: F403
from gluestick._snapshots import *  # noqa: F403
from gluestick._tenant import read_tenant_custom_mapping, should_map_table
from gluestick._transform import *  # noqa: F403
from gluestick._values import (
    clean_convert,
    clean_obj_null_values,
    deep_convert_datetimes,
    parse_objs,
    process_custom_fields,
    remove_nulls_deep,
)

# ruff: noqa: F401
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
from gluestick.readers.pl_lazyframe_reader import PLLazyFrameReader
from gluestick.readers.pl_reader import PolarsReader

__version__ = _core.VERSION
