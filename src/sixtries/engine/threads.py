"""Running searches on threads."""

import os
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def cores() -> int:
    """How many cores this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def in_order(job: Callable[[T], U], items: Iterable[T], threads: int) -> Generator[U, None, None]:
    """`map` on some threads. Closing it drops the jobs that have not begun."""
    if threads == 1:
        yield from map(job, items)
        return
    pool = ThreadPoolExecutor(threads, "sixtries-search")
    try:
        yield from pool.map(job, items)
    finally:
        pool.shutdown(cancel_futures=True)


def interruptibly(search: Callable[[], T], stop: Callable[[], None]) -> T:
    """Run the search off the main thread, and `stop` it if the wait is interrupted.

    Python handles no Ctrl-C while its main thread is inside a kernel.
    """
    if threading.current_thread() is not threading.main_thread():
        return search()
    with ThreadPoolExecutor(1, "sixtries-search") as pool:
        try:
            future = pool.submit(search)
            while not wait([future], timeout=0.1).done:  # Windows cannot interrupt an endless wait
                pass
        except BaseException:
            stop()
            raise
    return future.result()
