"""Draws random scripts, runs each as a process of its own, and checks what the next run gets.

    job_model.py FIRST_SEED END_SEED

Every row that a script takes is on its way to an export, so it must be in a published one or come again.
"""

import asyncio  # noqa: F401
import gc
import json
import logging
import os
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gluestick as gs
import gluestick._parquet.pyarrow_port
import pyarrow as pa

NAMES = "abcdef"


def take(name, row):
    with open("taken", "a") as log:
        log.write(f"{name} {row}\n")
    return gs.drop_redundant(pa.table({"id": [row]}), name, "snapshots", "id", use_csv=True)


def send(rows, name):
    gs.to_export(rows, name, "etl-output")


def fail_to_send(rows, name, in_the_core):
    try:
        send(rows.append_column("ratio", [[float("inf")] * len(rows)]) if in_the_core else object(), name)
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
        kinds = [self.unit] * 3 + [self.job, self.job, self.thread, self.overlap, self.commit] * (depth < 3)
        lines = []
        for _ in range(self.random.randint(1, 2)):
            lines += self.random.choice(kinds)(depth + 1, busy, in_job, is_async)
        return lines

    def inner(self, *arguments):
        return ["    " + line for line in self.block(*arguments)]

    def unit(self, depth, busy, in_job, is_async):
        name, row = self.random.choice([name for name in NAMES if name not in busy]), self.number()
        lines = [f"rows{row} = take({name!r}, {row})"] + ["await asyncio.sleep(0)"] * is_async
        if depth < 3 and self.random.random() < 0.6:
            lines += self.block(depth, busy | {name}, in_job, is_async)
        good = f"send(rows{row}, {self.random.choice([name, name, 'renamed'])!r})"
        if not self.has_trouble or self.random.random() < 0.7:
            return [*lines, good]
        failed = f"fail_to_send(rows{row}, {self.random.choice([name, 'renamed'])!r}, {self.random.random() < 0.5})"
        endings = [[failed], [failed, good], [failed, f"send(take({name!r}, {row}), {name!r})"], ["raise KeyError"]] * 2
        endings += [["os.kill(os.getpid(), 9)"], ["os._exit(0)"]] + [["sys.exit(0)"], ["sys.exit(3)"]] * in_job
        return lines + self.random.choice(endings)

    def job(self, depth, busy, in_job, is_async):
        lines = ["with gs.job():", *self.inner(depth, busy, True, is_async)]
        if self.random.random() < 0.5:
            return ["try:", *("    " + line for line in lines), "except Exception:", "    pass"]
        return lines

    def thread(self, depth, busy, in_job, is_async):
        work = f"work{self.number()}"
        start = self.random.choice(["in_thread", "in_pool"])
        return [f"def {work}():", *self.inner(depth, frozenset(), in_job), f"{start}({work})"]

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


def check(writer, status):
    taken = {(line[0], int(line[2:])) for line in Path("taken").read_text().splitlines()}
    again = {row for name, row in taken if len(take(name, row))}
    output = Path("etl-output/data.singer")
    messages = map(json.loads, output.read_text().splitlines() if output.exists() else [])
    sent = [message["record"]["id"] for message in messages if message["type"] == "RECORD"]
    assert os.waitstatus_to_exitcode(status) in ((0, 1, 3, -9) if writer.has_trouble else (0,))
    assert again | set(sent) == {row for _, row in taken}, f"lost rows: sent {sent}, again {again}"
    assert writer.has_trouble or (not again and len(sent) == len(taken)), f"repeated rows: sent {sent}, again {again}"


logging.disable()
pa.table({"id": [0]})  # Has pyarrow import all that it will, once.
gc.freeze()
for seed in range(*map(int, sys.argv[1:])):
    os.mkdir(str(seed))
    os.chdir(str(seed))
    Path("taken").touch()
    writer = Writer(seed)
    script = "\n".join(writer.block(0, frozenset(), False) + writer.block(0, frozenset(), False))
    if not os.fork():
        os.dup2(os.open("errors", os.O_WRONLY | os.O_CREAT), 2)
        exec(script)
        sys.exit()
    status = os.wait()[1]
    if not os.fork():
        try:
            check(writer, status)
        except AssertionError as error:
            print(f"seed {seed}: {error}\n{script}\n{Path('errors').read_text()}", flush=True)
            os._exit(1)
        os._exit(0)
    if os.wait()[1]:
        sys.exit(1)
    os.chdir("..")
