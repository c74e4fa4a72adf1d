import asyncio
import errno
import logging
import os
import shutil
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import gluestick as gs
import pandas as pd
import polars as pl
import pytest

PRELUDE = """import os, sys, threading, time, gluestick as gs, pyarrow as pa
table = lambda *ids: pa.table({'id': ids})
send = lambda *ids, name='t': gs.drop_redundant(table(*ids), name, 'snapshots', 'id')
"""


def send(frame, name="t"):
    return gs.drop_redundant(frame, name, "snapshots", "id")


def ids(*values):
    return pl.DataFrame({"id": values})


def run(code):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.fixture(autouse=True)
def _leave_nothing_pending():
    yield
    gs.commit()


def write_everything(number):
    gs.snapshot_records(ids(number), "t", "snapshots", use_csv=number % 2)
    gs.to_export(send(ids(number)), "t", "etl-output")
    gs.to_export(ids(number), "t", "etl-output", export_format="csv")


def files(job):
    return {path: path.read_bytes() for path in job.root.rglob("*") if path.is_file() and "/." not in str(path)}


def test_a_job_sees_its_own_files_and_publishes_them_at_its_end(job):
    write_everything(1)
    before = files(job)
    with gs.job() as running:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(write_everything, [2, 3]))
        write_everything(4)
        gs.commit()
        assert sorted(gs.read_snapshots("t", "snapshots")["id"]) == [1, 2, 3, 4]
        assert send(ids(1, 4)).is_empty()
        assert gs.Reader("etl-output").get("t")["id"].tolist() == [4]
        assert Path(running.path("etl-output/t.csv")).read_text() == "id\n4\n"
        assert files(job) == before
    assert sorted(record["id"] for record in job.records()) == [1, 2, 3, 4]
    assert sorted(os.listdir(job.output)) == ["data.singer", "t.csv"]
    assert sorted(os.listdir(job.snapshots)) == ["t.hash.snapshot.parquet", "t.snapshot.parquet"]
    assert run("print(len(send(1, 2, 3, 4, 5)))").stdout == "1\n"


@pytest.mark.parametrize("failure", [KeyError, SystemExit(2)])
def test_a_failed_job_leaves_what_was_there(job, failure):
    write_everything(1)
    before = files(job)
    with pytest.raises((KeyError, SystemExit)), gs.job():
        write_everything(2)
        raise failure
    assert files(job) == before
    assert send(ids(1, 2)).equals(ids(2))


def test_a_killed_job_is_cleared_away_by_the_next(job):
    code = "with gs.job():\n gs.to_export(send(1), 't', 'etl-output')\n"
    assert run(code + " gs.snapshot_records(send(2), 't', 'snapshots')\n os.kill(os.getpid(), 9)").returncode == -9
    assert files(job) == {}
    assert run(code).returncode == 0
    assert job.records() == [{"id": 1}]
    assert os.listdir(job.output) == ["data.singer"]
    assert gs.read_snapshots("t", "snapshots") is None


def test_a_job_cannot_commit_after_one_inside_it_failed(job):
    with pytest.raises(gs.GluestickError, match="inside this one"), gs.job():
        with pytest.raises(KeyError), gs.job():
            write_everything(1)
            raise KeyError
        write_everything(2)
    assert files(job) == {}


def test_jobs_take_turns_whatever_order_they_write_in():
    code = """for n in range(4):
    with gs.job():
        for name in {!r}:
            old = gs.PolarsReader().snapshot_records(pa.table({{"id": [os.getpid() * 10 + n]}}), name, "snapshots")
            gs.to_export(old[-1:], name, "etl-output")"""
    with ThreadPoolExecutor(2) as pool:
        assert [done.stderr for done in pool.map(run, [code.format("ab"), code.format("ba")])] == ["", ""]
    assert [len(gs.read_snapshots(name, "snapshots")) for name in "ab"] == [8, 8]
    assert Path("etl-output/data.singer").read_text().count('"RECORD"') == 16


def test_random_scripts_lose_no_row_and_repeat_none_without_trouble():
    model = Path(__file__).with_name("job_model.py")
    done = subprocess.run([sys.executable, model, "0", "90"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_failed_export_withdraws_its_name_and_all_that_were_not_exported(caplog):
    for name in "sent", "failed":
        gs.to_export(send(ids(1), name), name, "etl-output")
    send(ids(1), "waiting")
    with pytest.raises(gs.DataError):
        gs.to_export(pl.DataFrame({"ratio": [float("inf")]}), "failed", "etl-output")
    assert 'an export failed, so the changed rows of "waiting" will be sent again' in caplog.text
    assert [len(send(ids(1), name)) for name in ("sent", "failed", "waiting")] == [0, 1, 1]


def test_an_export_in_a_job_does_not_stand_for_rows_that_wait_outside_it():
    send(ids(1))
    with gs.job():
        gs.to_export(send(ids(2)), "t", "etl-output")
    with pytest.raises(gs.GluestickError):
        gs.to_export(ids(1), "t", "etl-output", export_format="unknown")
    assert send(ids(1, 2)).equals(ids(1))


def fail():
    raise KeyError


@pytest.mark.parametrize(
    ("trouble", "comes_again"),
    [
        (lambda: gs.to_export(send(ids(1), "other"), "other", "etl-output", export_format="unknown"), False),
        (lambda: ThreadPoolExecutor(1).submit(fail).result(), True),
        (lambda: gs.job()(sys.exit)(0), True),
        (lambda: gs.to_export(ids(2), "rest", "etl-output", export_format="unknown"), True),
        (lambda: gs.to_export(ids(2), "t", "etl-output", export_format="unknown"), True),
        (lambda: gs.job()(fail)(), True),
    ],
)
def test_a_filtered_export_stays_sent_unless_its_rest_may_have_failed(trouble, comes_again):
    for chunk in ids(1, 2), ids(3, 4):
        gs.to_export(send(chunk)[:1], "t", "etl-output")
    with pytest.raises((gs.ArgumentError, KeyError, SystemExit)):
        trouble()
    assert len(send(ids(1, 2, 3, 4))) == 4 * comes_again


def test_a_part_does_not_stand_for_several_calls_or_for_rows_that_were_handed_out():
    send(ids(1))
    gs.to_export(send(ids(2)), "t", "etl-output")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(gs.to_export, send(ids(1, 2), "u")[:1], "u", "etl-output").result()
        pool.submit(fail)
    assert len(send(ids(1))) == len(send(ids(2), "u")) == 1


def test_an_empty_file_that_is_replaced_held_no_rows():
    changed = send(ids(1))
    for frame in changed[:0], changed:
        gs.to_export(frame, "t", "etl-output", export_format="csv")
    assert send(ids(1)).is_empty()


def test_withdrawn_fingerprints_are_text_to_pandas(job):
    for value in "ab":
        gs.commit()
        changed = gs.drop_redundant(pl.DataFrame({"id": [1], "v": [value]}), "t", "snapshots", "id", use_csv=True)
    with pytest.raises(gs.ArgumentError):
        gs.to_export(changed, "t", "etl-output", export_format="unknown")
    gs.commit()
    assert isinstance(pd.read_csv(job.snapshots / "t.hash.snapshot.csv")["hash"][0], str)


def test_rows_come_again_if_their_file_is_replaced(job):
    for number in 1, 2, 3:
        changed = send(ids(number))
        for export_format in "csv", "jsonl":
            gs.to_export(changed, "t", "etl-output", export_format=export_format)
        if number == 2:
            gs.commit()  # The script is done with those files.
    assert send(ids(1, 2, 3)).equals(ids(1))


def test_the_exports_of_a_thread_do_not_stand_for_the_rows_of_another():
    def send_twice(frame):
        changed = send(frame)
        for export_format in "singer", "csv":
            gs.to_export(changed, "t", "etl-output", export_format=export_format)

    send(ids(1))
    with ThreadPoolExecutor(1) as pool:
        for frame in ids(), ids(2):
            pool.submit(send_twice, frame).result()
        pool.submit(fail)
    assert send(ids(1, 2)).equals(ids(1))


@pytest.mark.parametrize(("ending", "comes_again"), [("fails", True), ("is left running", True), ("ends", False)])
def test_rows_of_a_task_that_nobody_awaits(ending, comes_again):
    async def work():
        send(ids(1))
        assert ending != "fails"
        await asyncio.sleep(60 if ending == "is left running" else 0)

    async def start():
        await asyncio.wait([asyncio.create_task(work())], timeout=0.01 if ending == "is left running" else None)

    asyncio.run(start())
    assert len(send(ids(1))) == comes_again


def test_an_attempt_that_a_library_retries_withdraws_nothing():
    send(ids(1))
    type("Attempt", (Future,), {})().set_exception(ConnectionError())
    assert send(ids(1)).is_empty()


@pytest.mark.parametrize(
    "export", [gs.to_export, gs.polars_df_to_singer, gs.polars_df_to_export, gs.polars_lf_to_export]
)
def test_an_export_with_an_unknown_option_has_failed(export):
    with pytest.raises(TypeError, match="kees"):
        export(send(ids(1)), "t", "etl-output", kees=["id"])
    assert len(send(ids(1))) == 1


@pytest.mark.parametrize("from_hotglue", [False, True])
def test_a_withdrawn_change_that_was_sent_can_change_back(job, from_hotglue):
    old, new = pl.DataFrame({"id": [1], "v": ["a"]}), pl.DataFrame({"id": [1, 2], "v": ["b", "b"]})
    if from_hotglue:
        job.snapshots.mkdir()
        stored = gs.get_row_hash(old.row(0, named=True), old.columns)
        (job.snapshots / "t.hash.snapshot.csv").write_text(f"id,hash\n1,{stored}\n")
    assert len(send(old)) == (not from_hotglue)
    gs.commit()
    changed = send(new)
    with pytest.raises(gs.ArgumentError):
        gs.to_export(changed, "t", "etl-output", export_format="unknown")
    gs.to_export(changed, "t", "etl-output")
    gs.commit()
    again = gs.drop_redundant(pl.concat([old, new[1:]]), "t", "snapshots", "id", updated_flag=True)
    assert again["_updated"].to_list() == [True, False]


def test_a_job_makes_final_what_its_finished_threads_took_under_any_name():
    with gs.job(), ThreadPoolExecutor(1) as pool:
        gs.to_export(pool.submit(send, ids(1)).result(), "renamed", "etl-output")
    assert run("print(len(send(1)))").stdout == "0\n"


def test_a_notebook_can_go_on_after_a_failed_cell(monkeypatch):
    send(ids(1))
    monkeypatch.setattr(sys, "last_value", KeyError(), raising=False)
    assert len(send(ids(1))) == 1
    gs.commit()
    assert run("print(len(send(1)))").stdout == "0\n"


def test_rows_of_a_daemon_thread_that_was_cut_off_come_again():
    run("""
        taken = threading.Event()
        threading.Thread(target=lambda: (send(1), taken.set(), time.sleep(60)), daemon=True).start()
        taken.wait()""")
    assert len(send(ids(1))) == 1


def test_a_fingerprint_left_pending_does_not_replace_a_later_one():
    old, new = (pl.DataFrame({"id": [1], "v": [value]}) for value in "ab")
    send(old)
    with gs.job():
        send(new)
    gs.commit()
    assert send(new).is_empty()


def test_overlapping_jobs_are_separate_also_in_a_pool_that_they_share(job):
    async def work(number):
        with gs.job():
            changed = send(ids(number))
            await asyncio.get_running_loop().run_in_executor(pool, gs.to_export, changed, "t", "etl-output")
            await asyncio.sleep(0.05 * number)
            assert number == 2

    async def all_of_them():
        await asyncio.gather(*map(work, [1, 2, 3]), return_exceptions=True)

    with ThreadPoolExecutor(1) as pool:
        asyncio.run(all_of_them())
    assert job.records() == [{"id": 2}]
    assert run("print(send(1, 2, 3)['id'].to_pylist())").stdout == "[1, 3]\n"


def test_a_thread_that_the_job_did_not_start_is_outside_it(job):
    has_begun = threading.Event()
    other = threading.Thread(target=lambda: (has_begun.wait(), gs.to_export(ids(1), "t", "etl-output")))
    other.start()
    with pytest.raises(KeyError), gs.job():
        own = threading.Thread(target=gs.to_export, args=(ids(2), "t", "etl-output"))
        own.start()
        has_begun.set()
        own.join()
        other.join()
        raise KeyError
    assert job.records() == [{"id": 1}]


def test_a_job_cannot_wait_for_another_on_its_own_thread():
    async def work(number):
        with gs.job():
            gs.snapshot_records(ids(number), "t", "snapshots")
            await asyncio.sleep(0)

    async def both():
        return await asyncio.gather(work(1), work(2), return_exceptions=True)

    first, second = asyncio.run(both())
    assert (first, second.errno) == (None, errno.EDEADLK)
    assert gs.read_snapshots("t", "snapshots")["id"].tolist() == [1]


def test_of_two_jobs_that_wait_for_each_other_one_fails(job):
    both_hold_one = threading.Barrier(2)

    def work(folders):
        with gs.job():
            gs.snapshot_records(ids(folders), "t", folders[0])
            both_hold_one.wait()
            gs.snapshot_records(ids(folders), "t", folders[1])
        return folders

    with ThreadPoolExecutor(2) as pool:
        won, lost = sorted((pool.submit(work, order) for order in ("ab", "ba")), key=lambda f: bool(f.exception()))
    assert "waits for a file of this job" in str(lost.exception())
    assert [gs.read_snapshots("t", folder)["id"].tolist() for folder in "ab"] == [[won.result()]] * 2
    assert os.listdir("a") == os.listdir("b") == ["t.snapshot.parquet"]


def test_a_job_can_wait_for_a_child_that_writes_other_streams(monkeypatch):
    monkeypatch.setenv("GLUESTICK_LOCK_SECONDS", "1")
    with gs.job():
        gs.snapshot_records(ids(1), "parent", "snapshots")
        done = run("""
            send(1, name='child')
            with gs.job():
                gs.snapshot_records(table(1), 'child', 'snapshots')
            gs.commit()
            gs.snapshot_records(table(2), 'parent', 'snapshots')""")
    assert f"process {os.getpid()} still has it after 1 s" in done.stderr
    assert sorted(name.split(".s")[0] for name in os.listdir("snapshots")) == ["child", "child.hash", "parent"]


def test_descriptors_do_not_grow_with_the_streams(job):
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
        with gs.job():
            for n in range(40):
                gs.snapshot_records(table({0}), f's{{n}}', 'snapshots', use_csv=True)
                gs.to_singer(send({0}, name=f's{{n}}'), f's{{n}}', 'etl-output', filename=f'{{n}}.singer')"""
    assert [run(code.format(number)).stderr for number in (1, 2)] == ["", ""]
    assert len(list(job.snapshots.glob("s*"))) == 80
    assert [path.read_text().count('"RECORD"') for path in job.output.iterdir()] == [2] * 40


def test_a_killed_writers_draft_is_removed_by_the_next(job):
    run("""
        def rows():
            yield pa.record_batch({'id': [1]})
            os.kill(os.getpid(), 9)
        rows = pa.RecordBatchReader.from_batches(table(1).schema, rows())
        gs.to_export(rows, 't', 'etl-output', export_format='csv')""")
    assert any(name.endswith(".draft") for name in os.listdir(job.output))
    gs.to_export(ids(1), "other", "etl-output", export_format="csv")
    assert os.listdir(job.output) == ["other.csv"]


@pytest.mark.parametrize(("moment", "sent"), [("before_commit", [1, 3]), ("after_commit", [1, 2, 3])])
def test_what_a_killed_job_of_the_first_release_left_is_settled(job, caplog, moment, sent):
    shutil.copytree(Path(__file__).parents[1] / "stored" / "killed-0.1" / moment, job.root, dirs_exist_ok=True)
    with caplog.at_level(logging.WARNING, "gluestick"):
        again = send(ids(1, 2))["id"].to_list()
    assert (again, "did not finish" in caplog.text) == (([], False) if 2 in sent else ([2], True))
    with gs.job():
        gs.to_export(ids(3), "t", "etl-output")
        gs.snapshot_records(ids(3), "t", "snapshots", use_csv=True)
    assert [record["id"] for record in job.records()] == gs.read_snapshots("t", "snapshots")["id"].tolist() == sent
    assert not [*job.root.glob("*/.gluestick*"), *job.root.glob("*/*.undo"), *job.root.glob("*/*.pending-*")]
