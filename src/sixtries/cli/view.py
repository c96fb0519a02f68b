"""`sixtries view`, and the view that `eval --live` starts beside its run."""

import multiprocessing
import signal
import socket
import sys
import tempfile
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from html import escape
from multiprocessing.connection import Connection
from pathlib import Path

from sixtries.cli import complain
from sixtries.cli.options import JsonFlag, print_json
from sixtries.errors import InputError
from sixtries.files import expanded
from sixtries.formatting import plain
from sixtries.report.view.keys import Handover, Keys
from sixtries.report.view.server import ViewServer

LOOPBACK, PORT = "127.0.0.1", 8766
LAST_LOOK = 3  # seconds that an open page gets to fetch a run's end
REDIRECT = """<!doctype html>
<title>sixtries</title>
<meta http-equiv="refresh" content="0; url={url}">
<a href="{url}">Open the view</a>
"""


def view(
    folder: Path = Path("runs"),
    /,
    *,
    port: int | None = None,
    no_open: bool = False,
    as_json: JsonFlag = False,
) -> None:
    """Show a folder of runs in the browser, and follow those under way, until Ctrl-C.

    It only reads, and shows nothing but at the address that it prints, which holds a key.

    For example:
      sixtries view
      sixtries view runs/luna
      sixtries view runs --port 9000 --no-open

    Args:
        folder: A run, or a folder that holds runs; by default runs.
        port: By default 8766, or a free one if that is taken. 0 takes a free one.
        no_open: Only print the address. That is also all it does outside a terminal.
    """
    if not (folder := expanded(folder)).is_dir():
        raise InputError(f"{folder} is no folder: name a run, or a folder that holds runs")
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        handover = Handover("view", folder)
        keys = handover.keys_at(listener.getsockname()[1])
        stack.callback(handover.withdraw)
        server = stack.enter_context(ViewServer(folder, listener, keys))
        url = _address(listener, keys.own)
        if as_json:
            print_json({"url": url, "folder": str(folder)})
        else:
            print(plain(f"Showing {folder} at {url} until Ctrl-C"))
        sys.stdout.flush()
        if not no_open and sys.stdout.isatty():
            stack.enter_context(_opened(url))
        with suppress(KeyboardInterrupt):
            server.serve_forever()


@contextmanager
def following(folder: Path) -> Iterator[str]:
    """The address of a view of a run that is about to begin.

    It has a process of its own, so that it takes no turns from the games, and ends with ours.
    It takes over the tabs that followed this folder's last command.
    """
    context = multiprocessing.get_context("spawn")
    theirs, ours = context.Pipe(duplex=False)
    handover = Handover("eval", folder)
    with _listen_again(handover.port) as listener, theirs:
        keys = handover.keys_at(listener.getsockname()[1])
        url = f"{_address(listener, keys.own)}?run=.#live"
        server = context.Process(target=_serve_beside, args=(folder, listener, keys, theirs))
        server.start()
    try:
        complain(f"following the run at {url}")
        with ExitStack() as stack:
            if sys.stderr.isatty():
                stack.enter_context(_opened(url))
            yield url
    finally:
        handover.withdraw()
        ours.close()
        with suppress(KeyboardInterrupt):
            server.join()
        server.kill()


def stay(url: str) -> None:
    """At a terminal the view outlasts its run, until the reader has done with it."""
    if sys.stdin.isatty() and sys.stdout.isatty():
        complain(f"still showing the run at {url} until Ctrl-C")
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(60)


def _serve_beside(folder: Path, listener: socket.socket, keys: Keys, parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the run, which then ends us
    server = ViewServer(folder, listener, keys)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with suppress(EOFError):
        parent.recv()
    if server.last_visit and time.monotonic() - server.last_visit < LAST_LOOK:
        time.sleep(LAST_LOOK)


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, PORT))
    if not 0 <= (port or 0) < 2**16:
        raise InputError(f"the port must be 0 to 65535, not {port}")
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        raise InputError(f"port {port} cannot be used: give another --port") from error


def _listen_again(port: int | None) -> socket.socket:
    """Take the last view's port, which that view holds for a last look, or else a free one."""
    deadline = time.monotonic() + LAST_LOOK + 1
    while port and time.monotonic() < deadline:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, port))
        time.sleep(0.1)
    return _listen(0)


def _address(listener: socket.socket, key: str) -> str:
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}/{key}/"


@contextmanager
def _opened(url: str) -> Iterator[None]:
    """Open the address in a browser, by way of a file that only this user can read.

    The address itself would stand in the browser's command line, which every user can read.
    """
    with ExitStack() as stack:
        try:
            folder = tempfile.TemporaryDirectory(prefix="sixtries-view-", dir=_open_to_browsers())
            page = Path(stack.enter_context(folder), "view.html")
            page.write_text(REDIRECT.format(url=escape(url)), "utf-8")
        except OSError as error:
            complain(f"no browser was opened ({error.strerror}): open the address yourself")
        else:
            # In a thread, since a browser's command may not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
        yield


def _open_to_browsers() -> Path | None:
    """The home folder where snaps are in use: a browser that is one has a `/tmp` of its own."""
    home = Path("~").expanduser()
    return home if (home / "snap").is_dir() else None
