"""Work on all cores, with results in order and only a little of the input in memory."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from queue import Queue
from threading import Thread
from typing import TypeVar

from roomgraph.core.errors import RoomgraphError

A = TypeVar("A")
B = TypeVar("B")


def in_order(work: Callable[[A], B], items: Iterable[A], jobs: int | None) -> Iterator[B]:
    jobs = jobs or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    if jobs == 1:
        yield from map(work, items)
        return
    pool = ProcessPoolExecutor(jobs, initializer=_follow_parent)
    pending: Queue[Future[B] | None] = Queue(4 * jobs)

    def feed() -> None:  # in a thread, so that results come out while a stream waits for its next line
        try:
            for item in items:
                pending.put(pool.submit(work, item))
        except Exception as error:
            failed: Future[B] = Future()
            failed.set_exception(error)
            pending.put(failed)
        pending.put(None)

    try:
        pool.submit(int).result()  # start the workers before there is a second thread to fork
        Thread(target=feed, daemon=True).start()
        while (future := pending.get()) is not None:
            yield future.result()
    except BrokenProcessPool:
        raise RoomgraphError(
            "a worker was killed, perhaps for lack of memory; run it again with fewer --jobs"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle, and a worker ends when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=wait, daemon=True).start()
