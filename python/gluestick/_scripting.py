"""What a script needs around its work: folders, settings, prefix variables and a way to fail."""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, NoReturn

from gluestick import _core
from gluestick.errors import ArgumentError, DataError, FileError, GluestickError

_log = logging.getLogger("gluestick")

_FOLDERS = {"base_input_dir": "sync-output", "output_dir": "etl-output", "snapshot_dir": "snapshots", "tmp_dir": "tmp"}


def _make_folder(path: str) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise FileError(error.errno, f"cannot create {path}: {error.strerror}") from error


def _parse_day(day: Any) -> date:
    if day is None:
        return date.today()
    try:
        return day if isinstance(day, date) else datetime.strptime(str(day), "%Y%m%d")
    except ValueError:
        raise ArgumentError(f"today is a date written YYYYMMDD, not {day!r}") from None


def establish_directories(
    global_vars: Mapping[str, Any],
) -> tuple[str, str, str, str, str | None, str | None, date, str, str | None]:
    """Create the job's folders, and return its settings. Each comes from the environment, else from `global_vars`.

    The result is `ROOT_DIR`, `base_input_dir`, `output_dir`, `snapshot_dir`, the tenant (`USER_ID`, else `TENANT`),
    `FLOW`, `today`, `tmp_dir` and `config_json`, which is None if there is no such file.

    >>> establish_directories({"TENANT": "acme"})[:5]
    ('.', './sync-output', './etl-output', './snapshots', 'acme')
    """
    settings = {**global_vars, **os.environ}
    root = settings.get("ROOT_DIR") or "."
    today = _parse_day(settings.get("today"))
    inputs, outputs, snapshots, scratch = (settings.get(name) or f"{root}/{usual}" for name, usual in _FOLDERS.items())
    for folder in inputs, outputs, snapshots, scratch:
        _make_folder(folder)
    tenant = settings.get("USER_ID", settings.get("TENANT"))
    config = settings.get("config_json") or f"{root}/config.json"
    config = config if os.path.exists(config) else None
    return root, inputs, outputs, snapshots, tenant, settings.get("FLOW"), today, scratch, config


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any] | None:
    """The JSON object in a file, or None if there is no such file."""
    settings = _core.read_json(path)
    if settings is not None and not isinstance(settings, dict):
        raise DataError(f"{os.fspath(path)} holds no JSON object")
    return settings


def load_config_json(config_json: str | os.PathLike[str] | None, config_vars: dict[str, Any]) -> dict[str, Any]:
    """The settings in a JSON file, with the defaults in `config_vars` for those that are absent or `""`.

    Without a file, `config_vars` itself is returned.
    """
    stored = read_settings(config_json) if config_json else None
    if stored is None:
        return config_vars
    return stored | {name: default for name, default in config_vars.items() if stored.get(name, "") == ""}


def build_string_format_variables(
    default_kwargs: Mapping[str, Any] | None = None, use_tenant_metadata: bool = True, subtenant_delimiter: str = "_"
) -> dict[str, Any]:
    """The variables that an output prefix can use.

    They are the metadata in `snapshots/tenant-config.json`, overridden by `default_kwargs`, overridden in turn by the
    tenant, flow and job that the environment names.
    """
    found: dict[str, Any] = json.loads(_core.prefix_variables(None, not use_tenant_metadata, subtenant_delimiter))
    from_environment: dict[str, Any] = json.loads(_core.prefix_variables(None, True, subtenant_delimiter))
    # Merged here, so that the caller's values come back as the objects that they were.
    return found | dict(default_kwargs or {}) | from_environment


def format_str_safely(str_to_format: str, **format_variables: Any) -> str:
    """Replace each `{name}` whose variable is given and not empty. Values are inserted literally.

    >>> format_str_safely("{tenant}-{flow_id}", tenant="acme", flow_id=None)
    'acme-{flow_id}'
    """
    return _core.fill_variables(str_to_format, _core.to_json(format_variables))


def exception(exception: object, root_dir: str | os.PathLike[str], error_message: str | None = None) -> NoReturn:
    """Write a failure to `errors.txt` in `root_dir`, for the job's runner to show, and raise it as `GluestickError`."""
    report = f"ERROR: {error_message}. Cause: {exception}" if error_message else f"ERROR: {exception}"
    try:
        os.makedirs(root_dir or ".", exist_ok=True)
        with open(os.path.join(root_dir, "errors.txt"), "w", encoding="utf-8", errors="backslashreplace") as file:
            file.write(report)
    except OSError as error:
        # The job's own failure matters more than this one.
        _log.warning("cannot write errors.txt: %s", error)
    if isinstance(exception, BaseException):
        raise GluestickError(report) from exception
    raise GluestickError(report)


def get_index_safely(arr: Any, index: Any) -> Any:
    """`arr[index]`, or None if there is no such item or `arr` is no container, as a null cell is not.

    >>> get_index_safely(["a"], 1) is get_index_safely(None, 0) is None
    True
    """
    try:
        return arr[index]
    except (LookupError, TypeError):
        return None
