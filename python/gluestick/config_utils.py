"""A job's folders and config, under the import path that scripts use."""

from gluestick._scripting import establish_directories, load_config_json

__all__ = ["establish_directories", "load_config_json"]
