"""Starting real runs and views, and waiting for what their pages show."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
WAITER = """
import asyncio, pathlib
class Waiter:
    async def play(self, game):
        await game.guess("crane")
        while not pathlib.Path(GATE).exists():
            await asyncio.sleep(0.02)
        await game.guess("abide")
"""


@contextmanager
def python(*arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, cwd=ROOT, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def address_in(stream):
    return re.search(r"http://\S+", stream.readline())[0]


def shows(page, selector, text):
    page.locator(f"{selector}:visible", has_text=text).first.wait_for()
