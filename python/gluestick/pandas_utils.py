"""The helpers that reshape frames, under the import path that scripts use."""

from gluestick._transform import (
    array_to_dict_reducer,
    compress_rows_to_col,
    enforce_exploded_col_types,
    explode_json_to_cols,
    explode_json_to_rows,
    json_tuple_to_cols,
    rename,
)
from gluestick.reader import Reader

__all__ = [
    "Reader",
    "array_to_dict_reducer",
    "compress_rows_to_col",
    "enforce_exploded_col_types",
    "explode_json_to_cols",
    "explode_json_to_rows",
    "json_tuple_to_cols",
    "rename",
]
