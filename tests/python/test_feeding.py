import threading
from itertools import count

import gluestick as gs
import polars as pl
import pytest
from gluestick._parquet.feeding import feed, read_ahead


def test_items_are_made_here_and_consumed_in_order_elsewhere():
    seen = []
    items = ((n, threading.get_ident()) for n in range(50))
    feed(lambda taken: seen.extend((*item, threading.get_ident()) for item in taken), items, 2)
    assert [n for n, _, _ in seen] == list(range(50))
    assert all(maker == threading.get_ident() != taker for _, maker, taker in seen)


def test_a_consumer_that_fails_stops_the_items():
    def consume(taken):
        next(taken)
        raise OSError("full")

    with pytest.raises(OSError, match="full"):
        feed(consume, count(), 1)


def test_an_interrupt_is_raised_once_the_consumer_has_ended():
    def items():
        yield 1
        raise KeyboardInterrupt

    ended = []
    with pytest.raises(KeyboardInterrupt):
        feed(lambda taken: ended.append(list(taken)), items(), 1)
    assert ended == [[1]]


def test_reading_ahead_gives_the_items_and_then_their_failure():
    def items():
        yield from ((n, threading.get_ident()) for n in range(50))
        raise OSError("cut")

    seen = []
    with pytest.raises(OSError, match="cut"):
        seen.extend(read_ahead(items(), 2))
    assert [n for n, maker in seen if maker != threading.get_ident()] == list(range(50))


def test_reading_ahead_is_bounded_and_ends_when_it_is_closed():
    items, threads = count(), threading.active_count()
    taken = read_ahead(items, 2)
    assert next(taken) == 0
    taken.close()
    assert next(items) <= 3
    assert threading.active_count() <= threads


def test_polars_streams_a_table_too_large_for_one_call(job):
    frame = pl.select(id=pl.int_range(5_000_000))
    gs.to_export(frame.lazy(), "t", job.output, export_format="parquet")
    assert pl.read_parquet(job.output / "t.parquet").equals(frame)
