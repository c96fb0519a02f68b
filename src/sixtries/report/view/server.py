"""The server of `sixtries view`. It listens on loopback, only reads, and serves no file as it is.

Every user of a machine can reach its loopback, so each path begins with a key. A cookie could not
hold that key, since a browser sends cookies to all the ports of a host.

A request names runs, and a name is only ever looked up among those found under the folder.
"""

import os
import secrets
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from socketserver import TCPServer
from urllib.parse import parse_qs, urlsplit

from sixtries.errors import InputError, describe
from sixtries.models.encoding import encode
from sixtries.records.folder import MANIFEST, RunFolder
from sixtries.report.html.template import Json, served_page
from sixtries.report.view.keys import Keys, mark_of
from sixtries.report.view.reading import RunReader
from sixtries.report.view.selection import Selection, listed

DEEPEST = 4  # folders below the one that is served
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page has the rest of its policy
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
NO_KEY = "the address lacks this view's key; open the whole of the one that sixtries printed"


class NoSuchRun(InputError):
    pass


class Runs:
    """The runs under one folder, by their paths from it. The folder itself is named by a dot."""

    def __init__(self, folder: Path) -> None:
        self._root, self._paths = folder.resolve(), dict[str, Path]()
        self._reader = lru_cache(maxsize=256)(RunReader)
        self._selection = lru_cache(maxsize=8)(self._select)

    def listing(self) -> Json:
        self._paths = dict(self._find())
        return {"folder": self._root.name, "runs": list(map(self._listed, self._paths))}

    def selection(self, names: list[str]) -> Selection:
        """Select those of these runs that are there. It is an error if none is."""
        if self.missing(names):
            self._paths = dict(self._find())
        gone = self.missing(names)
        there = [name for name in dict.fromkeys(names) if name not in gone]
        return self._selection(tuple(map(self._path, there or names)))

    def missing(self, names: list[str]) -> list[str]:
        """Name those that were moved or deleted, or that have not begun."""
        paths = self._paths
        return [
            name
            for name in names
            if name not in paths or not os.path.lexists(paths[name] / MANIFEST)
        ]

    def _select(self, paths: tuple[Path, ...]) -> Selection:
        return Selection({path: self._reader(path) for path in paths})

    def _find(self) -> Iterator[tuple[str, Path]]:
        for top, folders, files in os.walk(self._root):  # which follows no link
            place = Path(top).relative_to(self._root)
            deeper = len(place.parts) < DEEPEST
            folders[:] = sorted(name for name in folders if deeper and not name.startswith("."))
            if MANIFEST in files:
                yield place.as_posix(), Path(top)

    def _path(self, name: str) -> Path:
        if (path := self._paths.get(name)) is None or self.missing([name]):
            raise NoSuchRun(f"there is no run {name!r} in {self._root.name}")
        links = (each for each in (path, *path.iterdir()) if each.is_symlink())
        if not all(each.resolve().is_relative_to(self._root) for each in (path, *links)):
            raise InputError(f"{name} has a link that leads out of {self._root.name}")
        return path

    def _listed(self, name: str) -> Json:
        try:
            path = self._path(name)
            return {"name": name, **listed(RunFolder.open(path), self._reader(path))}
        except (InputError, OSError) as error:
            return {"name": name, "error": str(error)}


class ViewServer(ThreadingHTTPServer):
    """It takes over a socket that listens already, and answers only for paths under `/KEY/`."""

    def __init__(self, folder: Path, listener: socket.socket, keys: Keys) -> None:
        TCPServer.__init__(self, listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.runs, self.page = listener, Runs(folder), served_page().encode()
        self.keys = keys
        self.last_visit: float | None = None

    def handle_error(self, *_: object) -> None:
        if not isinstance(error := sys.exception(), ConnectionError):  # a tab was closed
            print(f"sixtries: the view failed: {error!r}", file=sys.stderr)


class _Handler(BaseHTTPRequestHandler):
    server: ViewServer

    def do_GET(self) -> None:
        _, _, whole_path, query, _ = urlsplit(self.path)
        prefix = f"/{self.server.keys.own}/"
        if not secrets.compare_digest(whole_path[: len(prefix)].encode(), prefix.encode()):
            mark = {"Sixtries-Mark": mark_of(self.server.keys.own)}
            self._send(HTTPStatus.FORBIDDEN, {"error": NO_KEY}, mark)
            return
        path = "/" + whole_path.removeprefix(prefix)
        if not self._is_from_here(path):
            self._send(HTTPStatus.FORBIDDEN, {"error": "only the view's own page is answered"}, {})
            return
        self.server.last_visit = time.monotonic()
        try:
            status, body = (
                HTTPStatus.OK,
                self._answer(path, parse_qs(query, keep_blank_values=True)),
            )
        except NoSuchRun as error:
            status, body = HTTPStatus.NOT_FOUND, {"error": str(error)}
        except (InputError, OSError) as error:
            status, body = HTTPStatus.CONFLICT, {"error": str(error)}
        except Exception as error:
            status, body = HTTPStatus.INTERNAL_SERVER_ERROR, {"error": describe(error)}
        following = self.server.keys.following
        self._send(status, body, {"Sixtries-Next": f"{following} {mark_of(following)}"})

    def _answer(self, path: str, query: dict[str, list[str]]) -> object:
        runs, names = self.server.runs, query.get("run")
        match path, {name: values[0] for name, values in query.items()}:
            case "/", _:
                return self.server.page
            case "/runs", _:
                return runs.listing()
            case "/status", _ if names:
                return runs.selection(names).status() | {"missing": runs.missing(names)}
            case "/figures", given if names:
                return runs.selection(names).figures(given.get("known"))
            case "/game", {"of": of, "entry": entry, "task": task, "repeat": repeat} if (
                names and repeat.isdecimal()
            ):
                return runs.selection(names).game(of, entry, task, int(repeat))
        raise NoSuchRun("there is no such page")

    def _is_from_here(self, path: str) -> bool:
        """Another site may link to the page, which holds no data, and can do nothing else.

        The host's name is checked since a site can point a name of its own at loopback. Its port
        is not, so that a tunnel works.
        """
        host, asker = self.headers.get("Host", ""), self.headers.get("Sec-Fetch-Site", "none")
        linked = path == "/" and self.headers.get("Sec-Fetch-Dest") == "document"
        with suppress(ValueError):
            return (
                urlsplit(f"//{host}").hostname in LOOPBACK_NAMES
                and self.headers.get("Origin") in (None, f"http://{host}")
                and (asker in ("none", "same-origin") or linked)
            )
        return False

    def _send(self, status: HTTPStatus, body: object, headers: dict[str, str]) -> None:
        kind = "text/html" if isinstance(body, bytes) else "application/json"
        content = body if isinstance(body, bytes) else encode(body)
        self.send_response(status)
        sizes = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(content))}
        for name, value in (HEADERS | headers | sizes).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: object) -> None:
        """The page asks every second, which is no news."""
