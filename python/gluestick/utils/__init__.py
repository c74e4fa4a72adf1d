"""Import paths that scripts use."""

from gluestick.utils import exceptions, polars_utils

__all__ = ["exceptions", "polars_utils"]
