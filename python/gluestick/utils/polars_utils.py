"""The casts for Polars, under the import path that scripts use."""

from gluestick._transform import cast_df_from_schema, cast_lf_from_schema, map_pd_type_to_polars

__all__ = ["cast_df_from_schema", "cast_lf_from_schema", "map_pd_type_to_polars"]
