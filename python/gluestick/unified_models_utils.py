"""Model validation, under the import path that scripts use."""

from gluestick._transform import localize_datetime
from gluestick._writing.models import get_model_datetime_fields, handle_validation_error, validate_model
from gluestick.errors import CustomValidationError

__all__ = [
    "CustomValidationError",
    "get_model_datetime_fields",
    "handle_validation_error",
    "localize_datetime",
    "validate_model",
]
