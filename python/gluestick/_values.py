"""Helpers for single values. Scripts call them once a row, so they are the extension's own functions."""

from gluestick._core import (
    clean_convert,
    clean_obj_null_values,
    deep_convert_datetimes,
    parse_objs,
    process_custom_fields,
    remove_nulls_deep,
)

__all__ = [
    "clean_convert",
    "clean_obj_null_values",
    "deep_convert_datetimes",
    "parse_objs",
    "process_custom_fields",
    "remove_nulls_deep",
]
