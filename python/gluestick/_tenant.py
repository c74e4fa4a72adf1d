"""What a tenant chose to map: which tables, and which fields."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator, Mapping
from typing import Any

from gluestick.errors import DataError

_log = logging.getLogger("gluestick")

_Link = tuple[str, str, Any]  # A source stream, its target stream, and the mapping of their fields.


def _object_in(parent: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    member = parent.get(name) or {}
    if not isinstance(member, Mapping):
        raise DataError(f"the setting {name!r} is an object, not {member!r}")
    return member


def _links_by_connector(mapping: Mapping[str, Any]) -> Iterator[_Link]:
    lists = {name: entries for name, entries in mapping.items() if isinstance(entries, list)}
    connector = os.environ.get("CONNECTOR_ID", os.environ.get("TAP"))
    for name in [connector] if connector in lists else lists:
        for index, entry in enumerate(lists[name]):
            if not isinstance(entry, Mapping) or not {"source", "target"} <= entry.keys():
                raise DataError(f"entry {index} of the mapping for {name!r} needs a source and a target: {entry!r}")
            yield entry["source"], entry["target"], entry.get("fields", {})


def _links_by_flow(mapping: Mapping[str, Any], flow_id: str | None) -> Iterator[_Link]:
    flow = flow_id or (next(iter(mapping)) if len(mapping) == 1 else "")
    for streams, fields in _object_in(mapping, flow).items():
        source, slash, target = streams.partition("/")
        if not slash:
            raise DataError(f"the mapping for {flow!r} has the key {streams!r}, which is not SOURCE/TARGET")
        yield source, target, fields


def read_tenant_custom_mapping(
    tenant_config: Mapping[str, Any], flow_id: str | None = None
) -> tuple[dict[str, Any], dict[str, str]]:
    """From `hotglue_mapping.mapping`, each source stream's field mapping, and each source stream's target.

    A mapping of version "1.0" lists entries by connector: those of CONNECTOR_ID or TAP are read, or else all.
    Any other lists them by flow, and `flow_id` may be left out if there is only one.

    >>> read_tenant_custom_mapping({"hotglue_mapping": {"mapping": {"flow": {"users/Contacts": {"mail": "email"}}}}})
    ({'users': {'mail': 'email'}}, {'users': 'Contacts'})
    """
    mapping = _object_in(_object_in(tenant_config, "hotglue_mapping"), "mapping")
    links = list(_links_by_connector(mapping) if mapping.get("version") == "1.0" else _links_by_flow(mapping, flow_id))
    if not links:
        _log.info("the tenant's config has no mapping for this job")
    targets = {source: target for source, target, _ in links}
    for source, target, _ in links:
        if target != targets[source]:
            _log.warning("%r maps only to its last target, %r, and not to %r", source, targets[source], target)
    return {source: fields for source, _, fields in links}, targets


def should_map_table(model_name: str, config: Mapping[str, Any]) -> bool:
    """Whether `selected_tables` in the config selects this table."""
    is_selected = bool(_object_in(config, "selected_tables").get(model_name))
    if not is_selected:
        _log.info("the table %r is not selected", model_name)
    return is_selected
