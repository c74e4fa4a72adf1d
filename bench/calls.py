"""The calls that only this project has, each beside the same work hand-written on Polars."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from features import Feature, Job, Setup, Work, peer_changes, peer_singer, replace_hashes, send_once
from shapes import Row, record_schema

Frame = Callable[..., Any]  # makes the engine's frame of a job's rows, or of `rows`

STATUS = {"True": "paid", "False": "open"}
MAPPING = {
    "customer": "CustomerRef.name",
    "origin": {"const": "shop"},
    "status": {"lookup": {"src": "Paid", "map": STATUS}},
}
LONGEST_STAGE = 8


def engines(ours: Callable[[Job, Frame], Work], peer: Setup) -> dict[str, Setup]:
    return {"pandas": lambda job: ours(job, job.pandas), "polars": lambda job: ours(job, job.polars), "peer": peer}


def reported_ids(job: Job, ours: str = "InputId", theirs: str = "RemoteId") -> Path:
    """A target's snapshot of ids, which lacks every hundredth row."""
    ids = [row["id"] for n, row in enumerate(job.rows) if n % 100 != 1]
    path = Path(job.snapshots, "Contacts_flow.snapshot.parquet")
    pl.DataFrame({ours: ids, theirs: [f"other-{n}" for n in range(len(ids))]}).write_parquet(path)
    return path


def acknowledged(job: Job, frame: Frame) -> Work:
    send_once(job, frame())
    reported_ids(job)
    gs, rows = job.gs, frame(rows=job.changed())

    def work() -> object:
        changed = gs.drop_redundant(rows, job.stream, job.snapshots, ["id"], acknowledged="Contacts_flow")
        gs.commit()
        return changed

    return work


def peer_acknowledged(job: Job) -> Work:
    peer_changes(job, job.polars())
    return partial(peer_changes, job, job.polars(rows=job.changed()), reported_ids(job))


def forget(job: Job, frame: Frame) -> Work:
    send_once(job, frame())
    return partial(job.gs.forget_rows, frame(rows=job.rows[::10])[["id"]], job.stream, job.snapshots, ["id"])


def peer_forget(job: Job) -> Work:
    peer_changes(job, job.polars())
    keys, path = job.polars(rows=job.rows[::10]).select("id"), Path(job.snapshots, "hash.parquet")
    return lambda: replace_hashes(job, pl.read_parquet(path).join(keys, on="id", how="anti"))


def with_bad_rows(job: Job) -> list[Row]:
    return [row | {"stage": "longer than allowed"} if n % 100 == 0 else row for n, row in enumerate(job.rows)]


def skip_bad_rows(job: Job, frame: Frame) -> Work:
    schema = record_schema(job.columns)
    schema["properties"]["stage"] = {"type": "string", "maxLength": LONGEST_STAGE}
    rows = frame(rows=with_bad_rows(job))
    return partial(job.gs.to_export, rows, job.stream, job.out, keys=["id"], schema=schema, on_bad_row="skip")


def peer_skip_bad_rows(job: Job) -> Work:
    rows, is_bad = job.polars(rows=with_bad_rows(job)), pl.col("stage").str.len_chars() > LONGEST_STAGE
    export = peer_singer(job, rows.lazy().filter(~is_bad))

    def work() -> None:
        export()
        rows.filter(is_bad).select(problem=pl.lit("too long"), record=pl.struct(pl.all())).write_ndjson(
            job.root / "bad"
        )

    return work


def merge_ids(reverse: bool) -> dict[str, Setup]:
    known, wanted = ("RemoteId", "InputId") if reverse else ("InputId", "RemoteId")

    def ours(job: Job, frame: Frame) -> Work:
        reported_ids(job, known, wanted)
        merge = job.gs.merge_id_from_snapshot
        return partial(merge, frame(), job.snapshots, "Contacts", "flow", wanted, on="id", reverse=reverse)

    def peer(job: Job) -> Work:
        ids, rows = pl.scan_parquet(reported_ids(job, known, wanted)).unique(known, keep="last"), job.polars()
        return lambda: rows.join(ids.collect(), left_on="id", right_on=known, how="left", maintain_order="left")

    return engines(ours, peer)


def peer_mapping(job: Job) -> Work:
    status = pl.col("Paid").replace_strict([True, False], list(STATUS.values()), default=None)
    customer = pl.col("CustomerRef").struct["name"]
    return partial(job.polars().with_columns, customer=customer, origin=pl.lit("shop"), status=status)


def ten_chunks(job: Job, frame: Frame) -> list[Any]:
    size = -(-len(job.rows) // 10)
    return [frame(rows=job.rows[start : start + size]) for start in range(0, len(job.rows), size)]


def export_chunks(job: Job, frame: Frame) -> Work:
    return partial(job.gs.to_export, iter(ten_chunks(job, frame)), job.stream, job.out, export_format="csv")


def peer_export_chunks(job: Job) -> Work:
    chunks = ten_chunks(job, job.polars)

    def work() -> None:
        with open(f"{job.out}/peer", "wb") as out:
            for n, chunk in enumerate(chunks):
                chunk.write_csv(out, include_header=n == 0)

    return work


CALLS: dict[str, Feature] = {
    "drop_redundant_acknowledged": ("flat", engines(acknowledged, peer_acknowledged)),
    "forget_rows": ("flat", engines(forget, peer_forget)),
    "export_skip_bad_rows": ("flat", engines(skip_bad_rows, peer_skip_bad_rows)),
    "merge_id_on": ("flat", merge_ids(reverse=False)),
    "merge_id_reverse": ("flat", merge_ids(reverse=True)),
    "map_path_const_lookup": ("nested", engines(lambda j, f: partial(j.gs.map_fields_df, f(), MAPPING), peer_mapping)),
    "export_csv_chunks": ("flat", engines(export_chunks, peer_export_chunks)),
}
