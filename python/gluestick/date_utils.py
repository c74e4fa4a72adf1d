"""The helpers for date-times, under the import path that scripts use."""

from gluestick._transform import localize_datetime
from gluestick._writing.models import get_model_datetime_fields
from gluestick.errors import CustomValidationError

__all__ = ["CustomValidationError", "get_model_datetime_fields", "localize_datetime"]
