"""Running a Parquet library on another thread. The core's streams must be read on the thread that called it."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue
from threading import Event, Semaphore, Thread, main_thread
from typing import TypeVar

T = TypeVar("T")


def feed(consume: Callable[[Iterator[T]], object], items: Iterable[T], ahead: int) -> None:
    """Run `consume` on a thread of its own, and make its items on this one. It holds at most `ahead` of them.

    Raises the failure of either side, but only once `consume` has returned, so that no file is closed under it.
    """
    # Python starts no thread once it is shutting down, which is when fingerprints are written.
    if not main_thread().is_alive():
        consume(iter(items))
        return
    handed: SimpleQueue[T | None] = SimpleQueue()
    room, ended = Semaphore(ahead), Event()
    failures: list[BaseException] = []

    def taken() -> Iterator[T]:
        while (item := handed.get()) is not None:
            yield item
            room.release()

    def run() -> None:
        try:
            consume(taken())
        except BaseException as failure:
            failures.append(failure)
        ended.set()
        room.release()

    try:
        Thread(target=run).start()
    except BaseException:
        handed.put(None)
        raise
    try:
        for item in items:
            room.acquire()
            if ended.is_set():
                break
            handed.put(item)
    except BaseException as failure:
        failures.insert(0, failure)
    handed.put(None)
    while not ended.is_set():
        try:
            ended.wait()
        except BaseException as interrupt:
            failures.insert(0, interrupt)
    if failures:
        raise failures[0]


def read_ahead(items: Iterator[T], ahead: int) -> Iterator[T]:
    """Make the items on a thread of their own, at most `ahead` before they are taken. Closing waits for that thread."""
    if not main_thread().is_alive():
        yield from items
        return
    made: SimpleQueue[T | BaseException | None] = SimpleQueue()
    room, closed = Semaphore(ahead), Event()

    def run() -> None:
        try:
            while room.acquire() and not closed.is_set() and (item := next(items, None)) is not None:
                made.put(item)
        except BaseException as failure:
            made.put(failure)
        made.put(None)

    thread = Thread(target=run, daemon=True)  # A reader that is left open must not keep the process from ending.
    thread.start()
    try:
        while (item := made.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            room.release()
            yield item
    finally:
        closed.set()
        room.release()
        if not sys.is_finalizing():
            thread.join()
