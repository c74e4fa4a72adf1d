"""Draws random scripts, runs each as a process of its own, and checks what the next run gets.

    job_model.py FIRST_SEED END_SEED

Every row that a script takes is on its way to an export, so it must be in a published one or come again. Even
ids are stored with version 0 and taken with version 1, and must also come again if they are sent and change back.
"""

import asyncio
import gc
import json
import logging
import os
import random
import shutil
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import gluestick as gs
import pyarrow as pa

NAMES = "abcdef"
SENDERS = ["{}"] * 4 + ["in_thread(lambda: {})", "with gs.job(): {}"]


def changed(name, ids, version):
    rows = pa.table({"id": pa.array(ids, pa.int64()), "version": pa.array([version] * len(ids), pa.int64())})
    return gs.drop_redundant(rows, name, "snapshots", "id", use_csv=True)


def take(name, *ids):
    with open("taken", "a") as log:
        log.writelines(f"{name} {row}\n" for row in ids)
    return changed(name, ids, 1)


def take_singly(name, *ids):
    return pa.concat_tables(take(name, row) for row in ids)


def send(rows, name, **options):
    gs.to_export(rows, name, "etl-output", **options)


def with_bad_row(rows):
    return rows.append_column("ratio", [[float("inf")] + [1.0] * (len(rows) - 1)])


def fail_to_send(rows, name, in_the_core):
    try:
        send(with_bad_row(rows) if in_the_core else object(), name)
    except (gs.GluestickError, TypeError):
        return
    os._exit(99)


def in_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def in_pool(work):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(work)


def in_task(work):
    async def start():
        await asyncio.wait([asyncio.create_task(work())])

    asyncio.run(start())


class Writer:
    """`busy` has the names that the thread has taken and not yet sent."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.has_trouble = seed % 3 > 0
        self.count = 0

    def number(self):
        self.count += 1
        return self.count

    def block(self, depth, busy, in_job, is_async=False):
        kinds = [self.unit] * 4 + [self.job, self.job, self.thread, self.task, self.overlap, self.commit, self.idle] * (
            depth < 3
        )
        lines = []
        for _ in range(self.random.randint(1, 2)):
            lines += self.random.choice(kinds)(depth + 1, busy, in_job, is_async)
        return lines

    def inner(self, *arguments):
        return ["    " + line for line in self.block(*arguments)]

    def unit(self, depth, busy, in_job, is_async):
        choice, number = self.random.choice, self.number()
        name, rows, ids = (
            choice([name for name in NAMES if name not in busy]),
            f"rows{number}",
            f"{2 * number}, {2 * number + 1}",
        )
        lines = [f"{rows} = {choice(['take', 'take_singly'])}({name!r}, {ids})"] + ["await asyncio.sleep(0)"] * is_async
        output = repr(choice([name, name, "renamed"]))
        if self.random.random() < 0.3:
            lines.append(choice(SENDERS).format(f"send({rows}[:1], {output})"))
            rows += "[1:]"
        if depth < 3 and self.random.random() < 0.6:
            lines += self.block(depth, busy | {name}, in_job, is_async)
        good = choice(SENDERS).format(f"send({rows}, {output})")
        if not self.has_trouble or self.random.random() < 0.7:
            return [*lines, good]
        failed = f"fail_to_send({rows}, {choice([name, 'renamed'])!r}, {self.random.random() < 0.5})"
        endings = [[failed], [failed, good], [failed, f"send(take({name!r}, {ids}), {name!r})"], ["raise KeyError"]] * 2
        endings += [[f"send(with_bad_row({rows}), {output}, on_bad_row='skip')"]]
        endings += [[f"{start}(lambda: send({rows}['misspelt'], {output}))"] for start in ("in_thread", "in_pool")]
        endings += [["signal.raise_signal(signal.SIGKILL)"], ["os._exit(0)"]]
        endings += [["sys.exit(0)"], ["sys.exit(3)"], ["signal.raise_signal(signal.SIGTERM)"]] * in_job
        return lines + choice(endings)

    def idle(self, depth, busy, in_job, is_async):
        name = self.random.choice(sorted(busy) or NAMES)
        return [f"in_thread(lambda: send(take({name!r}), {name!r}))"]

    def job(self, depth, busy, in_job, is_async):
        lines = ["with gs.job():", *self.inner(depth, busy, True, is_async)]
        if self.random.random() < 0.5:
            return ["try:", *("    " + line for line in lines), "except Exception:", "    pass"]
        return lines

    def thread(self, depth, busy, in_job, is_async):
        work = f"work{self.number()}"
        start = self.random.choice(["in_thread", "in_pool"])
        return [f"def {work}():", *self.inner(depth, frozenset(), in_job), f"{start}({work})"]

    def task(self, depth, busy, in_job, is_async):
        if is_async:
            return self.unit(depth, busy, in_job, is_async)
        work = f"work{self.number()}"
        return [f"async def {work}():", *self.inner(depth, busy, in_job, True), f"in_task({work})"]

    def overlap(self, depth, busy, in_job, is_async):
        if is_async:
            return self.unit(depth, busy, in_job, is_async)
        number, lines = self.number(), []
        for task, others in ("first", NAMES[0]), ("second", NAMES[1]):
            body = ["    " + line for line in self.inner(depth, busy | {others}, True, True)]
            lines += [f"async def {task}{number}():", "    with gs.job():", *body]
        both = f"    await asyncio.gather(first{number}(), second{number}(), return_exceptions=True)"
        return [*lines, f"async def both{number}():", both, f"asyncio.run(both{number}())"]

    def commit(self, depth, busy, in_job, is_async):
        # A thread that commits rows before it sends them has asked for what follows.
        return ["in_thread(gs.commit)" if busy and not in_job else "gs.commit()"]


def check(writer, script, status):
    taken = {int(line[2:]): line[0] for line in Path("taken").read_text().splitlines()}
    output = Path("etl-output/data.singer")
    messages = map(json.loads, output.read_text().splitlines() if output.exists() else [])
    sent = [message["record"]["id"] for message in messages if message["type"] == "RECORD"]

    def coming_again(ids, version):
        with suppress(KeyError), gs.job():  # So that asking changes nothing.
            rows = [changed(name, [row for row in ids if taken[row] == name], version) for name in NAMES]
            raise KeyError
        return set(pa.concat_tables(rows)["id"].to_pylist())

    again = coming_again(taken, 1)
    assert status in ((0, 1, 3, -9) if writer.has_trouble else (0,))
    assert again | set(sent) == set(taken), f"lost rows: sent {sent}, again {again}"
    assert writer.has_trouble or (not again and len(sent) == len(taken)), f"repeated rows: sent {sent}, again {again}"
    if status == 0 and "os._exit" not in script:  # A run that is cut off stores nothing.
        assert coming_again(sent, 0) == set(sent), "a row that changed back is lost"


def start_script(script):
    os.dup2(os.open("errors", os.O_WRONLY | os.O_CREAT), 2)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    exec(script, globals())


logging.disable()
for name in NAMES:
    changed(name, range(0, 200, 2), 0)
gs.commit()
gc.freeze()
for seed in range(*map(int, sys.argv[1:])):
    shutil.copytree("snapshots", f"{seed}/snapshots")
    os.chdir(str(seed))
    Path("taken").touch()
    writer = Writer(seed)
    script = "\n".join(writer.block(0, frozenset(), False) + writer.block(0, frozenset(), False))
    if not os.fork():
        start_script(script)
        sys.exit()
    status = os.waitstatus_to_exitcode(os.wait()[1])
    if not os.fork():
        try:
            check(writer, script, status)
        except AssertionError as error:
            print(f"seed {seed}: {error}\n{script}\n{Path('errors').read_text()}", flush=True)
            os._exit(1)
        os._exit(0)
    if os.wait()[1]:
        sys.exit(1)
    os.chdir("..")
