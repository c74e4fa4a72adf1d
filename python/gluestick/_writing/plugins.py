"""A job's own last step before an export: `plugins/{stream}_post_process.py`."""

from __future__ import annotations

import importlib.util
import logging
import os
import sys
from collections.abc import Callable
from datetime import datetime
from importlib.machinery import ModuleSpec, SourceFileLoader
from typing import TYPE_CHECKING, Any

from gluestick._frames import is_dask, kind_of
from gluestick._scripting import read_settings
from gluestick.errors import ArgumentError

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger("gluestick")

# By what pandas.api.types.infer_dtype says of a column.
_FIELD_TYPES = {"boolean": bool, "integer": int, "floating": float, "string": str, "datetime64": datetime}


def _find_plugin(root: str, stream: str) -> str | None:
    # Looked for among the folder's names, so that a stream's name cannot lead anywhere else.
    folder, name = os.path.join(root, "plugins"), f"{stream}_post_process.py"
    return os.path.join(folder, name) if os.path.isdir(folder) and name in os.listdir(folder) else None


def has_plugin(stream: str) -> bool:
    return _find_plugin(os.environ.get("ROOT_DIR") or ".", stream) is not None


def _load_main(path: str) -> Callable[..., object]:
    name = "gluestick_plugin_" + os.path.basename(path).removesuffix(".py")
    loader = SourceFileLoader(name, path)
    module = importlib.util.module_from_spec(ModuleSpec(name, loader, origin=path))
    module.__file__ = path
    sys.modules[name] = module  # Dataclasses and models look up their annotations there.
    loader.exec_module(module)
    main: Callable[..., object] | None = getattr(module, "main", None)
    if not callable(main):
        raise ArgumentError(f"{path} has no function main")
    return main


def _with_fields(model: Any, added: pd.DataFrame) -> Any:
    """The model, with an optional field for each column that it lacks."""
    import pandas as pd
    from pydantic import create_model

    fields: dict[str, Any] = {}
    for name, column in added.items():
        # pydantic refuses other names. Exports declare those columns all the same.
        if isinstance(name, str) and not name.startswith("_") and name not in model.model_fields:
            kind = _FIELD_TYPES.get(pd.api.types.infer_dtype(column))
            fields[name] = (Any if kind is None else kind | None, None)
    return create_model(f"{model.__name__}Custom", __base__=model, **fields) if fields else model


def execute_custom_plugins(
    stream_name: str, data_df: Any, model: Any, key_properties: Any, output_dir: str | os.PathLike[str] | None
) -> tuple[Any, Any, Any]:
    """Pass a pandas frame, its model and its keys through the stream's plugin, if it has one. `to_export` does this.

    The plugin's `main(context, df, model, key_properties, tenant_config)` returns `(df, model, key_properties)`.
    Columns that it adds become optional fields of the model. Its exceptions pass through.
    """
    root = os.environ.get("ROOT_DIR") or "."
    path = _find_plugin(root, stream_name)
    if path is None:
        return data_df, model, key_properties
    if is_dask(data_df) or kind_of(data_df) != "pandas":
        _log.warning("%s is not run, since plugins take only pandas frames", path)
        return data_df, model, key_properties

    snapshots = os.path.join(root, "snapshots")
    context = {
        "ROOT_DIR": root,
        "INPUT_DIR": os.path.join(root, "sync-output"),
        "OUTPUT_DIR": output_dir or os.path.join(root, "etl-output"),
        "SNAPSHOT_DIR": snapshots,
        "tenant_id": os.environ.get("USER_ID", os.environ.get("TENANT")),
        "flow_id": os.environ.get("FLOW"),
    }
    tenant_config = read_settings(os.path.join(snapshots, "tenant-config.json")) or {}
    keys = [key_properties] if isinstance(key_properties, str) else list(key_properties or ())
    # Copies, since an export never changes what its caller gave it.
    result = _load_main(path)(context, data_df.copy(), model, keys, tenant_config)
    if not (isinstance(result, tuple) and len(result) == 3 and isinstance(result[0], sys.modules["pandas"].DataFrame)):
        raise ArgumentError(f"main in {path} must return a tuple of a pandas frame, a model and keys")
    frame, model, keys = result
    if hasattr(model, "model_fields"):
        model = _with_fields(model, frame.loc[:, ~frame.columns.isin(data_df.columns)])
    return frame, model, keys
