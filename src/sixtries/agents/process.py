"""An agent's process as its game sees it: how it ended, and the end of its output."""

import asyncio
import json
import os
import re
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from sixtries.formatting import plain
from sixtries.limits import MAX_OUTPUT_BYTES

KEEPER = Path(__file__).with_name("keeper.py")
KEPT_BYTES = 4000  # from the end of the output
LAST_OUTPUT_SECONDS = 1.0
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_FOLDER = re.compile(r"/[^\s'\"]*sixtries-agent-\w+")  # that the keeper makes for it
_REPORTS = 1  # the keeper's own output; the agent's comes on its standard error


class AgentProcess(asyncio.SubprocessProtocol):
    """It talks to the keeper, which is the agent's parent."""

    def __init__(self) -> None:
        self.ended = asyncio.Event()  # the agent has exited, or has to be stopped
        self.gone = asyncio.Event()  # nothing is left of it, and its output is read
        self.flooded = False
        self._reports, self._tail, self._printed = b"", b"", 0

    @classmethod
    async def start(
        cls, command: Sequence[str], variables: Mapping[str, str], task: str
    ) -> "AgentProcess":
        # In a session of its own the keeper misses Ctrl-C, and outlives a kill of our group.
        _, process = await asyncio.get_running_loop().subprocess_exec(
            cls, sys.executable, "-P", KEEPER, env=variables, cwd="/", start_new_session=True
        )
        order = {"command": command, "task": task, "parent": os.getpid()}
        process._input.write(json.dumps(order).encode() + b"\n")
        return process

    @property
    def status(self) -> int | None:
        """Its exit status, or minus the signal that killed it. None unless it ended by itself."""
        lines = self._reports.splitlines()
        return int(lines[1]) if len(lines) > 1 else None

    @property
    def output(self) -> str:
        """The end of what it printed, on either stream."""
        text = _COLOURS.sub("", self._tail.decode(errors="replace"))
        # A report may be shared, and failures that are alike should read alike.
        return plain(_FOLDER.sub(".", text).replace(f"{Path.home()}/", "~/")).strip()

    def stop(self) -> None:
        """Have the keeper end it. `gone` is set once that is done."""
        if not self._input.is_closing():
            self._input.write(b"\n")  # to close is not enough, if a fork of ours holds the pipe
            self._input.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._keeper = cast(asyncio.SubprocessTransport, transport)
        self._input = cast(asyncio.WriteTransport, self._keeper.get_pipe_transport(0))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == _REPORTS:
            self._reports += data
            if self.status is not None:
                self.ended.set()
            return
        self._tail = (self._tail + data[-KEPT_BYTES:])[-KEPT_BYTES:]
        self._printed += len(data)
        if self._printed > MAX_OUTPUT_BYTES and not self.ended.is_set():
            self.flooded = True
            self.ended.set()

    def process_exited(self) -> None:
        if self._keeper.get_returncode() and self._reports:  # the keeper itself was killed
            with suppress(OSError):
                os.killpg(int(self._reports.split()[0]), signal.SIGKILL)
        # The pipes close by themselves, unless a process that is beyond the keeper holds them.
        asyncio.get_running_loop().call_later(LAST_OUTPUT_SECONDS, self._keeper.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self._keeper.close()
        self.ended.set()
        self.gone.set()
