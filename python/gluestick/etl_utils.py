"""Exports and helpers, under the import path that scripts use."""

from gluestick._export import to_export
from gluestick._folders import read_csv_folder, read_parquet_folder

__all__ = ["read_csv_folder", "read_parquet_folder", "to_export"]
