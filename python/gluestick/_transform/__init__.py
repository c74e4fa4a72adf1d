"""Reshaping pandas and Polars frames."""

from gluestick._transform.columns import (
    cast_df_from_schema,
    cast_lf_from_schema,
    map_pd_type_to_polars,
    parse_df_cols,
    rename,
)
from gluestick._transform.datetimes import localize_datetime
from gluestick._transform.explode import (
    array_to_dict_reducer,
    compress_rows_to_col,
    enforce_exploded_col_types,
    explode_json_to_cols,
    explode_json_to_rows,
    json_tuple_to_cols,
)

__all__ = [
    "array_to_dict_reducer",
    "cast_df_from_schema",
    "cast_lf_from_schema",
    "compress_rows_to_col",
    "enforce_exploded_col_types",
    "explode_json_to_cols",
    "explode_json_to_rows",
    "json_tuple_to_cols",
    "localize_datetime",
    "map_pd_type_to_polars",
    "parse_df_cols",
    "rename",
]
