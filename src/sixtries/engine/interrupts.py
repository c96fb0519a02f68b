"""Ctrl-C during a search. Python handles no signal while its main thread is inside a kernel."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")


def interruptibly(search: Callable[[], T], stop: Callable[[], None]) -> T:
    """Run the search off the main thread, and `stop` it if the wait is interrupted."""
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
