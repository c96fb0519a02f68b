"""A film of a page. Playwright's own recorder needs a download, and writes one format only."""

import asyncio
import shutil
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

from playwright.async_api import Error, Page

from sixtries.errors import InputError, needs_extra, warn
from sixtries.files import drafting, expanded
from sixtries.hosts.browser.chromium import WINDOW

# The first frames can have another size, from before the window took ours.
FIT = f"scale={WINDOW['width']}:{WINDOW['height']},setsar=1"
ENCODINGS = {
    ".mp4": f"-vf {FIT},fps=25 -pix_fmt yuv420p -preset veryfast",
    ".webm": f"-vf {FIT},fps=25 -pix_fmt yuv420p -deadline realtime -b:v 1M",
    ".gif": f"-vf {FIT},fps=12,scale=640:-1,split[a][b];[a]palettegen[p];[b][p]paletteuse",
}
READING = "-nostdin -loglevel error -reinit_filter 0 -f concat -i frames.txt"


class Video:
    """Refuses a file that could not be written, before any guess is spent."""

    def __init__(self, file: Path) -> None:
        self._file = file = expanded(file)
        if file.suffix.lower() not in ENCODINGS:
            raise InputError(f"cannot film into {file}: end its name with {', '.join(ENCODINGS)}")
        if file.is_dir() or not file.parent.is_dir():
            raise InputError(f"cannot write {file}: name a file in a folder that exists")
        with needs_extra("browser", "--video"):
            import imageio_ffmpeg
        self._ffmpeg = imageio_ffmpeg.get_ffmpeg_exe()

    @asynccontextmanager
    async def filming(self, page: Page, played: Callable[[], bool]) -> AsyncIterator[None]:
        """The file is written at the end, however the game ends.

        A film in which no guess was `played` never takes the place of another.
        """
        times: list[float] = []  # a frame comes only when the picture changes
        failures: list[str] = []
        with tempfile.TemporaryDirectory() as folder:

            def keep(frame: Any) -> None:
                try:
                    Path(folder, f"{len(times)}.jpg").write_bytes(frame["data"])
                except OSError as error:  # the game must go on, with or without its film
                    failures.append(f"cannot write in {folder}: {error.strerror}")
                else:
                    times.append(time.monotonic())

            size: Any = WINDOW
            await page.screencast.start(on_frame=keep, size=size)
            try:
                yield
            finally:
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(page.screencast.stop(), 5)
                if failures:
                    warn(f"No video was written: {failures[0]}")
                elif self._file.exists() and not played():
                    warn(f"No guess was played, so {self._file} stays as it was.")
                else:
                    await self._write(Path(folder), [*times, time.monotonic()])

    async def _write(self, folder: Path, times: list[float]) -> None:
        try:
            await asyncio.to_thread(self._encode, folder, times)
        except (OSError, subprocess.CalledProcessError) as error:
            why = getattr(error, "stderr", None) or error
            warn(f"No video was written to {self._file}: {why}")

    def _encode(self, folder: Path, times: list[float]) -> None:
        lines = [f"file {n}.jpg\nduration {b - a:.3f}" for n, (a, b) in enumerate(pairwise(times))]
        lines.append(f"file {len(lines) - 1}.jpg")  # or the last frame would get no time
        (folder / "frames.txt").write_text("\n".join(lines), "ascii")
        suffix = self._file.suffix.lower()
        command = [self._ffmpeg, *f"{READING} {ENCODINGS[suffix]} film{suffix}".split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
        with drafting(self._file.resolve()) as draft:  # so a full disk spares an earlier film
            shutil.copyfile(folder / f"film{suffix}", draft)
