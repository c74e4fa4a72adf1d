"""Sends each order until the target takes it, and then its lines, with the id that the target gave the order."""

import gluestick as gs

FLOW = "shop"

with gs.job():
    # A refused order is not synced again, so the job works on all orders so far.
    synced = gs.Reader().get("orders", catalog_types=True)
    orders = gs.snapshot_records(synced, "orders", "snapshots", pk="id")

    heads = gs.rename(orders, {"id": "externalId", "currency": "currency"})
    heads = gs.drop_redundant(heads, "Orders", "snapshots", pk="externalId", acknowledged=f"Orders_{FLOW}")
    gs.to_export(heads, "Orders", "etl-output", keys=["externalId"])

    lines = gs.explode_json_to_rows(orders, "lines").assign(orderId=None)
    lines = gs.merge_id_from_snapshot(lines, "snapshots", "Orders", FLOW, "orderId", on="id")
    lines = lines.dropna(subset=["orderId", "lines.id"])
    lines = gs.rename(lines, {"lines.id": "externalId", "orderId": "orderId", "lines.sku": "sku"})
    lines = gs.drop_redundant(lines, "Lines", "snapshots", pk="externalId", acknowledged=f"Lines_{FLOW}")
    gs.to_export(lines, "Lines", "etl-output", keys=["externalId"])
