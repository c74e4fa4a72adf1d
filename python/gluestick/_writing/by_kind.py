"""The exports under the name of each kind of frame. Those for Polars take their options in another order."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from gluestick._state.jobs import reporting_failure
from gluestick._writing.export import to_export, to_singer

if TYPE_CHECKING:
    import os

    from pydantic import BaseModel

    from gluestick._frames import Frame

pandas_df_to_singer = to_singer
pandas_df_to_export = to_export


@reporting_failure("stream")
def polars_df_to_singer(
    df: Frame | Iterable[Frame],
    stream: str,
    output_dir: str | os.PathLike[str],
    keys: Iterable[str] | str | None = None,
    filename: str = "data.singer",
    allow_objects: bool = False,
    schema: Mapping[str, Any] | None = None,
    unified_model: type[BaseModel] | None = None,
    keep_null_fields: bool | None = None,
    catalog_stream: str | None = None,
    recursive_typing: bool = True,
    target_state_fields: list[str] | str | None = None,
    target_state_include_hash: bool = False,
    *,
    on_bad_row: Literal["error", "skip"] | None = None,
    dayfirst: bool | None = None,
) -> None:
    """See `to_singer`."""
    to_singer(**locals())


polars_lf_to_singer = polars_df_to_singer


@reporting_failure("name")
def polars_df_to_export(
    data: Frame | Iterable[Frame],
    name: str,
    output_dir: str | os.PathLike[str],
    keys: Iterable[str] | str | None = None,
    unified_model: type[BaseModel] | None = None,
    export_format: str | None = None,
    output_file_prefix: str | None = None,
    schema: Mapping[str, Any] | None = None,
    stringify_objects: bool = False,
    reserved_variables: Mapping[str, Any] | None = None,
    target_state_fields: list[str] | str | None = None,
    target_state_include_hash: bool = False,
    *,
    on_bad_row: Literal["error", "skip"] | None = None,
    dayfirst: bool | None = None,
) -> None:
    """See `to_export`."""
    to_export(**locals())


@reporting_failure("name")
def polars_lf_to_export(
    data: Frame | Iterable[Frame],
    name: str,
    output_dir: str | os.PathLike[str],
    keys: Iterable[str] | str | None = None,
    unified_model: type[BaseModel] | None = None,
    export_format: str | None = None,
    output_file_prefix: str | None = None,
    schema: Mapping[str, Any] | None = None,
    stringify_objects: bool = False,
    reserved_variables: Mapping[str, Any] | None = None,
    row_group_size: int | None = None,
    target_state_fields: list[str] | str | None = None,
    target_state_include_hash: bool = False,
    *,
    on_bad_row: Literal["error", "skip"] | None = None,
    dayfirst: bool | None = None,
) -> None:
    """See `to_export`."""
    to_export(**locals())
