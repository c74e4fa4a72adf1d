"""Exports and helpers, under the import path that scripts use."""

from gluestick._export import to_export

__all__ = ["to_export"]
