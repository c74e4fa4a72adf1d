"""Singer output and schemas, under the import path that scripts use."""

from gluestick._transform import parse_df_cols
from gluestick._values import deep_convert_datetimes, parse_objs, remove_nulls_deep
from gluestick._writing.by_kind import pandas_df_to_singer, polars_df_to_singer, polars_lf_to_singer
from gluestick._writing.export import X_HOTGLUE_KEY, build_x_hotglue, get_catalog_schema, to_singer
from gluestick._writing.messages import write_record, write_schema, write_state
from gluestick._writing.schemas import (
    combine_anyof_types,
    gen_singer_header,
    gen_singer_header_from_polars_schema,
    to_singer_schema,
    unwrap_json_schema,
)
from gluestick.reader import Reader

__all__ = [
    "X_HOTGLUE_KEY",
    "Reader",
    "build_x_hotglue",
    "combine_anyof_types",
    "deep_convert_datetimes",
    "gen_singer_header",
    "gen_singer_header_from_polars_schema",
    "get_catalog_schema",
    "pandas_df_to_singer",
    "parse_df_cols",
    "parse_objs",
    "polars_df_to_singer",
    "polars_lf_to_singer",
    "remove_nulls_deep",
    "to_singer",
    "to_singer_schema",
    "unwrap_json_schema",
    "write_record",
    "write_schema",
    "write_state",
]
