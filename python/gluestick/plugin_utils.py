"""Post-process plugins, under the import path that scripts use."""

from gluestick._writing.plugins import execute_custom_plugins

__all__ = ["execute_custom_plugins"]
