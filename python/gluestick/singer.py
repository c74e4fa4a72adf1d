"""Singer output and schemas, under the import path that scripts use."""

from gluestick._export import X_HOTGLUE_KEY, build_x_hotglue, get_catalog_schema, to_singer

__all__ = ["X_HOTGLUE_KEY", "build_x_hotglue", "get_catalog_schema", "to_singer"]
