"""The error of model validation, under the import path that scripts use."""

from gluestick.errors import CustomValidationError

__all__ = ["CustomValidationError"]
