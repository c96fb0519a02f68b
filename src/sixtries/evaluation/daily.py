"""One game on a page that chooses the secret, kept as a run like any other."""

import hashlib
import re
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from sixtries.engine import check_effort
from sixtries.errors import InputError, warn
from sixtries.evaluation.entries import check_model_is_used, entries_for
from sixtries.evaluation.evaluate import Evaluation
from sixtries.evaluation.runner import run_to_end
from sixtries.evaluation.settings import EvalSettings, ModelOptions, PlayerOptions
from sixtries.files import expanded
from sixtries.game.board import Board
from sixtries.game.lexicon import load_lexicon
from sixtries.game.notation import FIRST_PUZZLE, daily_title, share_text
from sixtries.game.rules import Mode
from sixtries.game.tasks import Task
from sixtries.game.variants import variant
from sixtries.hosts.browser.chromium import BrowserSettings, Chromium, find_browser
from sixtries.hosts.browser.game import BrowserGame
from sixtries.hosts.browser.host import visit
from sixtries.hosts.browser.video import Video
from sixtries.hosts.protocol import Game, HostError
from sixtries.players.protocol import PlayerInfo, RefereedGame
from sixtries.records.folder import RunFolder, new_folder
from sixtries.records.games import GameKey, GameRecord
from sixtries.records.store import find_run
from sixtries.report.terminal.progress import Observer
from sixtries.review.grades import GradedGame
from sixtries.review.stored_grades import StoredGrades
from sixtries.stats.results import Run

TODAY = "https://www.nytimes.com/games/wordle/index.html"


@dataclass(frozen=True)
class DailyPuzzle:
    address: str
    day: date

    @classmethod
    def at(cls, url: str | None, day: str | None) -> "DailyPuzzle":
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
    def title(self) -> str:
        """What heads the share text. Only a game on the Times's own site has a puzzle's number."""
        return daily_title(self.day) if self._is_real else "sixtries"

    @property
    def name(self) -> str:
        """What tells this puzzle from another in a run: its day, and a checksum of its page."""
        if self._is_real:
            return f"daily-{self.day}"
        parts = urlsplit(self.address)
        page = f"{parts.hostname}:{parts.port}{parts.path or '/'}?{parts.query}#{parts.fragment}"
        return f"daily-{self.day}-{hashlib.sha256(page.encode(errors='replace')).hexdigest()[:6]}"

    @property
    def _is_real(self) -> bool:
        return f".{urlsplit(self.address).hostname}".endswith(".nytimes.com")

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


class DailyGame(NamedTuple):
    run: Run
    record: GameRecord | None  # None if the run was stopped before the game's end
    board: Board
    share: str
    review: GradedGame | None
    notice: str | None  # of a robot check after the end


class Daily:
    def __init__(
        self,
        puzzle: DailyPuzzle,
        settings: EvalSettings,
        browser: BrowserSettings,
        video: Video | None,
    ) -> None:
        """Refuses bad settings before the page is opened."""
        self._puzzle, self._browser, self._video = puzzle, browser, video
        self._folder = expanded(settings.out or new_folder())
        settings = _with_lexicon(settings, self._folder)
        self._variant = settings.resolve()
        if not self._variant.rules.is_plain or self._variant.opener:
            cure = "play those with eval, play or practice"
            raise InputError(f"a daily puzzle has no lies and no given row: {cure}")
        self._settings, models = replace(settings, out=self._folder), settings.models()
        if models:
            self._variant.check_fair_to_models()
        entry, *others = entries_for(settings.players(bool(models)), models, [self._task()])
        check_model_is_used([entry, *others], models)
        if others:
            raise InputError(
                "a daily puzzle is played once: give one model, and one of each setting"
            )
        # An explorer meets the page as it is, unless a mode is to be set or a profile may have one.
        plain = self._variant.rules.mode is Mode.NORMAL and browser.profile is None
        self._unaided = plain and PlayerInfo.of(entry.player).explores
        self._is_baseline = entry.info.is_baseline
        check_effort(settings.effort)
        find_browser(browser.path)
        if any(key.task == self._task().id for key in self._played()):
            unopened = HostError("the page is not open yet")
            self._job(unopened, Board(self._variant.rules))  # only to refuse, if it must

    def run(self, observer: Observer) -> DailyGame:
        ended: list[GameRecord] = []  # the folder may hold an errored try, which is no news
        observer.on_game = ended.append
        job, stopped, notice = run_to_end(self._play(observer))
        job.grade(observer)
        folder, key = RunFolder.open(job.folder), next(job.plan.games()).key
        record = ended[0] if ended else None
        board = Board(self._variant.rules, record.rows if record else ())
        grade = None if self._settings.no_grade else StoredGrades(folder).get(key)
        share = share_text(board, self._puzzle.title)
        review = grade.game if grade else None
        return DailyGame(job.sum_up(stopped), record, board, share, review, notice)

    async def _play(self, observer: Observer) -> tuple[Evaluation, str | None, str | None]:
        """The page comes before the plan, since it may be in hard mode already."""
        rules = self._variant.rules
        async with AsyncExitStack() as stack:
            chromium = await stack.enter_async_context(Chromium(self._browser))
            game: BrowserGame | HostError
            found = Board(rules)
            try:
                opened = visit(chromium, self._puzzle.address, rules, self._folder, self._video)
                game = await stack.enter_async_context(opened)
                game.listed_words_only = self._is_baseline
                if not self._unaided:
                    await game.agree_on_mode()
                    found = await game.board()
                if game.rules != rules:
                    self._variant = variant(
                        lexicon=rules.lexicon, max_guesses=rules.max_guesses, mode=game.rules.mode
                    )
            except HostError as error:
                game = error
            job = self._job(game, found)
            stopped = await job.play(observer)
            notice = None if isinstance(game, HostError) else await game.closing_notice()
        return job, stopped, notice

    def _job(self, game: Game | HostError, found: Board) -> Evaluation:
        """Refuses a game that the folder has, since the page may hold another word by now.

        The rows that were `found` on the page are not this player's.
        """
        host: Any = _Opened(game)
        settings, task = replace(self._settings, host=host), self._task()
        if found.over:
            nobody: Any = vars(PlayerOptions()) | vars(ModelOptions()) | {"player": (_Earlier,)}
            settings = replace(settings, **nobody)
        elif found.rows:
            mark = hashlib.sha256(repr(found.rows).encode()).hexdigest()[:4]
            task = replace(task, id=f"{task.id}-from-{mark}", given=found.rows)
        job = Evaluation(settings, [task])
        key = next(job.plan.games()).key
        if key in self._played():
            held = f"{self._folder} has the game of {key.entry} on this page for {self._puzzle.day}"
            cure = f"give another --out to play again, or see it with sixtries games {self._folder}"
            raise InputError(f"{held}: {cure}")
        return job

    def _played(self) -> set[GameKey]:
        """Give the folder's games, with those of another past under this variant's id."""
        folder = find_run(self._folder)
        if folder is None:
            return set()
        played, rules = set(), self._variant.rules
        for key in folder.played():
            name, _, puzzle = key.task.partition("_")
            if name in folder.manifest.variants and rules.same_but_for_weights(folder.rules(name)):
                name = self._variant.id
            played.add(key._replace(task=f"{name}_{puzzle}"))
        return played

    def _task(self) -> Task:
        return Task(f"{self._variant.id}_{self._puzzle.name}", self._variant, None, "")


def _with_lexicon(settings: EvalSettings, folder: Path) -> EvalSettings:
    """Choose `everyday` as for any person's game, but let a folder go on with the plain list."""
    for_people, run = settings.for_people(), find_run(folder)
    if run is None or for_people.lexicon == settings.lexicon:
        return for_people
    plain = load_lexicon(None, settings.length or 5).name
    if {info.lexicon for info in run.manifest.variants.values()} != {plain}:
        return for_people
    warn(f"{folder} began with lexicon {plain}, and keeps it: a new --out would use everyday")
    return settings


class _Earlier:
    """Whoever finished the game before we opened the page."""

    name, uses_model = "played-earlier", False

    async def play(self, game: RefereedGame) -> None:
        raise HostError("the page's game was over, and has begun again")


@dataclass(frozen=True)
class _Opened:
    """The host of one game that is open already, or that could not be opened."""

    game: Game | HostError
    kind = "browser"

    def open(self, task: Task) -> AbstractAsyncContextManager[Game]:
        if isinstance(self.game, HostError):
            raise self.game
        return nullcontext(self.game)
