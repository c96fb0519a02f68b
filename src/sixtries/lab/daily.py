"""One game on a page that chooses the secret, kept as a run like any other."""

import re
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from sixtries.engine import Engine
from sixtries.errors import InputError
from sixtries.game.board import Board
from sixtries.game.notation import FIRST_PUZZLE, daily_title, share_text
from sixtries.game.rules import Mode
from sixtries.game.tasks import Task
from sixtries.game.variants import Variant, variant
from sixtries.hosts.browser.chromium import BrowserSettings, Chromium, find_browser
from sixtries.hosts.browser.game import BrowserGame
from sixtries.hosts.browser.host import visit
from sixtries.hosts.browser.video import Video
from sixtries.hosts.protocol import Game, HostError
from sixtries.lab.evaluate import Evaluation
from sixtries.lab.event_loop import run_to_end
from sixtries.lab.grading import grade_folder
from sixtries.review.gradebook import read_grades
from sixtries.review.grades import GradedGame
from sixtries.review.results import Run
from sixtries.runs.folder import RunFolder
from sixtries.runs.plan import Entry, Plan
from sixtries.runs.records import GameRecord
from sixtries.runs.referee import Limits
from sixtries.runs.runner import Observer

TODAY = "https://www.nytimes.com/games/wordle/index.html"


@dataclass(frozen=True)
class Puzzle:
    address: str
    day: date

    @classmethod
    def at(cls, url: str | None, day: str | None) -> "Puzzle":
        """With a day it is the archive's page, on the site of `url`."""
        address = TODAY if url is None else url
        try:
            parts = urlsplit(address)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
        except ValueError:
            raise InputError("--url is no web address: write it as http://HOST/PAGE") from None
        if day is not None:
            return cls(urljoin(address, f"/games/wordle/{_past(day)}"), _past(day))
        named = re.search(r"/(\d{4}-\d\d-\d\d)/?$", parts.path)
        return cls(address, _past(named[1]) if named else date.today())

    @property
    def on_loopback(self) -> bool:
        return urlsplit(self.address).hostname in ("127.0.0.1", "localhost")


def _past(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise InputError(f"{text!r} is no date: write it as YYYY-MM-DD") from None
    if not FIRST_PUZZLE <= day <= date.today():
        raise InputError(f"there is no puzzle for {day}: choose from {FIRST_PUZZLE} to today")
    return day


@dataclass(frozen=True)
class DailyGame:
    run: Run
    record: GameRecord | None  # None if the run was stopped before the game's end
    board: Board
    share: str
    review: GradedGame | None
    notice: str | None  # of a robot check after the end


@dataclass(frozen=True)
class Daily:
    puzzle: Puzzle
    entry: Entry
    variant: Variant
    browser: BrowserSettings
    video: Video | None
    folder: Path
    limits: Limits
    seed: int
    grade: bool
    effort: float

    def __post_init__(self) -> None:
        """Refuse a bad effort or browser before the page is opened."""
        Engine(self.variant.rules, effort=self.effort)
        find_browser(self.browser.path)

    def run(self, observer: Observer) -> DailyGame:
        job, stopped, notice = run_to_end(self._play(observer))
        folder = RunFolder.open(self.folder)
        record = next(folder.games(), None)
        board = Board(job.plan.tasks[0].variant.rules, record.rows if record else ())
        review = self._review(folder, observer.grading) if self.grade else None
        share = share_text(board, daily_title(self.puzzle.day))
        return DailyGame(job.sum_up(stopped), record, board, share, review, notice)

    async def _play(self, observer: Observer) -> tuple[Evaluation, str | None, str | None]:
        """The page comes before the plan, since it may be in hard mode already."""
        rules, of = self.variant.rules, self.variant
        async with AsyncExitStack() as stack:
            chromium = await stack.enter_async_context(Chromium(self.browser))
            game: BrowserGame | HostError
            try:
                opened = visit(chromium, self.puzzle.address, rules, self.folder, self.video)
                game = await stack.enter_async_context(opened)
                if not self._meets_page_unaided():
                    await game.agree_on_mode()
                if game.rules != rules:
                    of = variant(
                        lexicon=rules.lexicon, max_guesses=rules.max_guesses, mode=game.rules.mode
                    )
            except HostError as error:
                game = error
            job = self._job(of, _Opened(game))
            stopped = await job.play(observer)
            notice = None if isinstance(game, HostError) else await game.closing_notice()
        return job, stopped, notice

    def _meets_page_unaided(self) -> bool:
        """An explorer does, unless there is a mode to set or a profile that may have set one."""
        plain = self.variant.rules.mode is Mode.NORMAL and self.browser.profile is None
        return plain and bool(getattr(self.entry.player, "explores", False))

    def _job(self, of: Variant, host: "_Opened") -> Evaluation:
        task = Task(f"{of.id}_daily-{self.puzzle.day}", of, None, "")
        plan = Plan([self.entry], [task], None, None, 1, self.seed, self.limits, host)
        return Evaluation(plan, self.folder, 1, None, None, self.grade, self.effort)

    def _review(self, folder: RunFolder, progress: Callable[[int, int], None]) -> GradedGame | None:
        grade_folder(folder.path, self.effort, progress, unproven_too=False)
        return next((each.game for each in read_grades(folder).values()), None)


@dataclass(frozen=True)
class _Opened:
    """The host of one game that is open already, or that could not be opened."""

    game: Game | HostError
    kind = "browser"

    def open(self, task: Task) -> AbstractAsyncContextManager[Game]:
        if isinstance(self.game, HostError):
            raise self.game
        return nullcontext(self.game)
