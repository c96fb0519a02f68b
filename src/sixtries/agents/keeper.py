"""The process that runs an agent's command, and sees to it that nothing of it is left.

It is run as a file, and imports nothing of ours. Its first line of input is the order, in JSON.
It prints the agent's process id and, if the agent ends by itself, the exit status. The agent's
output goes to its standard error. When more input comes, or the run has gone, it ends
all that the agent has started and deletes the agent's folder.
"""

import ctypes
import io
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress

import psutil

GRACE = 2.0  # seconds between SIGTERM, which `docker run` passes on, and SIGKILL
PATIENCE = 10.0  # after which a process is taken to be beyond our rights
PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    order = json.loads(io.FileIO(sys.stdin.fileno(), closefd=False).readline())
    if sys.platform == "linux":  # so that a daemon, whose parent has gone, is still our child
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    over = threading.Event()
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: over.set())
    with tempfile.TemporaryDirectory(
        prefix="sixtries-agent-", ignore_cleanup_errors=True
    ) as folder:
        agent = start(order["command"], order["task"], folder)
        try:
            print(agent.pid, flush=True)
            wait_for_the_end(agent, over, order["parent"])
        finally:
            sweep(agent.pid)


def start(command: list[str], task: str, folder: str) -> subprocess.Popen[bytes]:
    with tempfile.TemporaryFile() as file:  # a pipe would hold us up if the agent never read it
        file.write(task.encode())
        file.seek(0)
        return subprocess.Popen(
            command, cwd=folder, stdin=file, stdout=sys.stderr, start_new_session=True
        )


def wait_for_the_end(agent: subprocess.Popen[bytes], over: threading.Event, run: int) -> None:
    def watch_agent() -> None:
        status = agent.wait()
        if not over.is_set():
            with suppress(OSError):
                os.write(sys.stdout.fileno(), b"%d\n" % status)
        over.set()

    def watch_run() -> None:
        os.read(sys.stdin.fileno(), 1)
        over.set()

    for watch in (watch_agent, watch_run):
        threading.Thread(target=watch, daemon=True).start()
    while os.getppid() == run and not over.wait(1):  # a fork of the run may hold our input open
        pass


def sweep(group: int) -> None:
    """End the agent's process group and all our descendants, with any that they start meanwhile."""
    number, deadline = signal.SIGTERM, time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        left = psutil.Process().children(recursive=True)
        with suppress(OSError):
            os.killpg(group, number)
        if not left:
            return
        for each in left:
            with suppress(psutil.Error):
                each.send_signal(number)
        psutil.wait_procs(left, timeout=GRACE if number == signal.SIGTERM else 0.1)
        number = signal.SIGKILL


if __name__ == "__main__":
    main()
