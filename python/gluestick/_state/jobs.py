"""Jobs, and telling the core how a run fares, on which its pending fingerprints depend."""

from __future__ import annotations

import atexit
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from importlib import import_module
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar
from weakref import WeakSet

from gluestick import _core
from gluestick.errors import GluestickError

if TYPE_CHECKING:
    import asyncio

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_takers: WeakSet[threading.Thread] = WeakSet()  # The threads that have called drop_redundant.
_open_jobs: set[_core.JobHandle] = set()
_dialect: _core.Dialect = "arrow"  # Of its last frame, whose library then writes the fingerprints.
_last_uncaught: object = None
_thread_hook: object = None


class Job:
    """What `job()` gives to its `with` block."""

    def path(self, path: str | os.PathLike[str]) -> str:
        """Where a file that the job has written can be read before it is published."""
        return _core.job_path(path)


@contextmanager
def job() -> Iterator[Job]:
    """Publish the block's exports, snapshots and fingerprints together when it ends, or none of them.

    An exception drops them all, unless it is `sys.exit(0)`. Threads and tasks that the block starts are part of the
    job; others are not.
    """
    _notice_uncaught_exception()
    _carry_jobs_into_threads()
    outer, handle = _core.current_job.get(), _core.begin_job()
    try:
        _open_jobs.add(handle)
        _core.current_job.set(handle)
        try:
            yield Job()
        except SystemExit as ending:
            if ending.code in (None, 0):
                _core.withdraw_fingerprints("the job was left by sys.exit")
                _core.commit_job(handle, _dialect)
            raise
        _core.commit_job(handle, _dialect)
    finally:
        _core.abort_job(handle)
        _open_jobs.discard(handle)
        _core.current_job.set(outer)


def commit() -> None:
    """Make the fingerprints of `drop_redundant` final now: this thread's, and others' that have been exported.

    Inside a `job()` they wait for its end.
    """
    _notice_uncaught_exception()
    _core.commit_fingerprints(_dialect, False)


def _run_in(handle: _core.JobHandle | None, work: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> _Result:
    # It is left set, so that the thread is still in the job when its failure is reported.
    _core.current_job.set(handle)
    result = work(*args, **kwargs)
    # Others have nothing to hand over, and the core may be waiting for one of them.
    if handle is not None and threading.current_thread() in _takers:
        _core.finish_job_share(handle)
    return result


@cache
def _carry_jobs_into_threads() -> None:
    """A thread starts with an empty context, and Python has no hook there. A pool's threads serve many jobs."""
    from concurrent.futures import ThreadPoolExecutor

    start = threading.Thread.start
    submit: Callable[..., Any] = ThreadPoolExecutor.submit

    @wraps(start)
    def start_in_job(self: threading.Thread) -> None:
        handle, run = _core.current_job.get(), self.run

        def run_in_job() -> None:
            vars(self).pop("run", None)  # It would keep the thread in a cycle.
            _run_in(handle, run)

        if handle is not None:
            vars(self)["run"] = run_in_job
        start(self)

    @wraps(submit)
    def submit_in_job(self: ThreadPoolExecutor, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if type(self).__name__ == "InterpreterPoolExecutor":  # It pickles its work.
            return submit(self, work, *args, **kwargs)
        return submit(self, _run_in, _core.current_job.get(), work, *args, **kwargs)

    threading.Thread.start = start_in_job  # type: ignore[method-assign]
    ThreadPoolExecutor.submit = submit_in_job  # type: ignore[method-assign,assignment]


def reporting_failure(parameter: str) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]:
    """For an export, which can fail before it reaches the core. `parameter`, its second, is the output's name."""

    def decorate(export: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        @wraps(export)
        def reporting(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
            try:
                return export(*args, **kwargs)
            except BaseException:
                name = args[1] if len(args) > 1 else kwargs.get(parameter)
                is_name = isinstance(name, str) and name.isprintable()
                _core.withdraw_fingerprints("an export failed", name=str(name) if is_name else None)
                raise

        return reporting

    return decorate


def _notice_uncaught_exception() -> None:
    """Python leaves the last one in `sys`, and so does a notebook, which goes on after it."""
    global _last_uncaught
    uncaught = getattr(sys, "last_value", None)
    if uncaught is not None and uncaught is not _last_uncaught:
        _core.withdraw_fingerprints("an exception was not caught", everything=True)
    _last_uncaught = uncaught


def _watch_threads() -> None:
    global _thread_hook
    earlier = threading.excepthook
    if earlier is _thread_hook:
        return

    def withdraw_and_report(failure: threading.ExceptHookArgs) -> None:
        _core.withdraw_fingerprints("a thread failed")
        earlier(failure)

    threading.excepthook = _thread_hook = withdraw_and_report


@cache
def _watch_pools() -> None:
    """A pool keeps a task's exception in its future, where nobody may ever look."""
    from concurrent.futures import Future

    set_exception = Future.set_exception

    @wraps(set_exception)
    def withdraw_and_set(self: Future[Any], exception: BaseException | None) -> None:
        # Libraries that retry keep each failed attempt in a subclass.
        if type(self) is Future:
            _core.withdraw_fingerprints("a pool's task failed")
        set_exception(self, exception)

    Future.set_exception = withdraw_and_set  # type: ignore[method-assign]


def _withdraw_if_failed(task: asyncio.Task[Any]) -> None:
    # Not task.exception(), after which asyncio would not report it.
    has_failed = task.cancelled() or isinstance(task._exception, Exception)
    handle = _core.current_job.get()
    if has_failed and (handle is None or handle in _open_jobs):  # A job that has ended has seen to its own.
        _core.withdraw_fingerprints("a task failed or was cancelled")


def _watch_task() -> None:
    """Nobody need await a task, and `asyncio.run` cancels in silence those that are left."""
    with suppress(KeyError, RuntimeError):  # There is no event loop.
        if task := sys.modules["asyncio"].current_task():
            task.add_done_callback(_withdraw_if_failed)


def prepare_for_fingerprints(dialect: _core.Dialect) -> None:
    global _dialect
    # Now, because a library may refuse to load while Python shuts down.
    import_module("gluestick._parquet.polars_port" if dialect == "polars" else "gluestick._parquet.pyarrow_port")
    _dialect = dialect
    _notice_uncaught_exception()
    _watch_threads()
    _watch_pools()
    _watch_task()
    if threading.current_thread() is not threading.main_thread():
        _takers.add(threading.current_thread())


@atexit.register
def _commit_at_exit() -> None:
    _notice_uncaught_exception()
    if any(thread.daemon and thread.is_alive() for thread in threading.enumerate() if thread in _takers):
        _core.withdraw_fingerprints("a daemon thread has not finished")
    try:
        _core.commit_fingerprints(_dialect, True)
    except GluestickError as error:
        import logging

        logging.getLogger("gluestick").error("the next run will send this run's rows again: %s", error)
