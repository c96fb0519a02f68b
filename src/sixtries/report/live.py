"""A run as it goes: a progress bar, or one game at a time with the model's reasoning."""

import time
from typing import Self

from rich import progress as bars
from rich.console import Console

from sixtries.game.board import Board, Outcome
from sixtries.game.letters import capitals
from sixtries.models.protocol import NOTHING_USED
from sixtries.report.keyboard import has_colour
from sixtries.report.screen import LOG_SECONDS, safe
from sixtries.report.tiles import tiles
from sixtries.review.figures import counted, dollars, percent
from sixtries.review.protocol_faults import protocol_faults
from sixtries.runs.plan import Plan, Seat
from sixtries.runs.records import Asked, Event, GameRecord, Guessed, Noted, Rejected, Used
from sixtries.runs.runner import Observer

MOST_LINES = 16  # of a tool's result; a page's snapshot would push the board off the screen


class Announcer(Observer):
    def __init__(self, screen: Console) -> None:
        self._screen = screen

    def planned(self, plan: Plan) -> None:
        factors = [counted(len(plan.entries), "entry", "entries"), counted(len(plan.tasks), "task")]
        factors += [counted(plan.repeats, "repeat")] * (plan.repeats > 1)
        self._screen.print(f"{counted(len(plan), 'game')} planned: {' x '.join(factors)}")


class ProgressBar(Announcer):
    def __init__(self, screen: Console) -> None:
        super().__init__(screen)
        self._games = 0
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=None),
            bars.MofNCompleteColumn(),
            bars.TextColumn("{task.fields[state]}", markup=False),
            bars.TimeRemainingColumn(compact=True),
            bars.TextColumn("left"),
            console=screen,
            transient=True,
            refresh_per_second=4,
            speed_estimate_period=600,
            disable=not screen.is_terminal,
        )
        self._task = self._bar.add_task("playing", state="", start=False)
        self._done = self._won = self._errored = 0
        self._usage = NOTHING_USED
        self._logged = time.monotonic()
        self._stage = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._stage:
            self._bar.stop()

    def planned(self, plan: Plan) -> None:
        super().planned(plan)
        self._games = len(plan)

    def kept(self, record: GameRecord) -> None:
        self._usage += record.usage
        self._count(record)

    def started(self, seat: Seat) -> None:
        self._begin("playing", self._done, self._games)

    def happened(self, seat: Seat, event: Event) -> None:
        if isinstance(event, Asked):
            self._usage += event.reply.usage
            self._show(self._done, self._games, self._state())

    def finished(self, record: GameRecord) -> None:
        self._count(record)
        self._show(self._done, self._games, self._state())

    def grading(self, done: int, total: int) -> None:
        self._begin("grading", done, total)
        self._show(done, total, "")

    def _begin(self, stage: str, done: int, total: int) -> None:
        # Not before the first game, since loading a model draws bars of its own.
        if self._stage != stage:
            self._stage = stage
            self._bar.reset(self._task, total=total, completed=done, description=stage, state="")
            self._bar.start()

    def _count(self, record: GameRecord) -> None:
        self._done += 1
        self._won += record.outcome is Outcome.WON
        self._errored += record.outcome is Outcome.ERRORED

    def _state(self) -> str:
        played = self._done - self._errored
        parts = [f"won {percent(self._won / played if played else None)}"]
        parts += [f"{self._errored} errored"] * bool(self._errored)
        parts += [f"{self._usage.tokens:,} tokens"] * bool(self._usage.tokens)
        parts += [dollars(self._usage.cost)] * bool(self._usage.cost)
        return ", ".join(parts)

    def _show(self, done: int, total: int, state: str) -> None:
        self._bar.update(self._task, completed=done, state=state)
        if not self._screen.is_terminal and time.monotonic() - self._logged > LOG_SECONDS:
            self._logged = time.monotonic()
            self._screen.print(f"{self._stage} {done}/{total} {state}")


class Watcher(Announcer):
    """Needs a concurrency of one."""

    def __init__(self, screen: Console) -> None:
        super().__init__(screen)
        self._board: Board | None = None

    def started(self, seat: Seat) -> None:
        self._board = Board(seat.task.variant.rules)
        self._screen.rule(safe(f"{seat.entry.name} on {seat.task.id}"))

    def happened(self, seat: Seat, event: Event) -> None:
        match event:
            case Asked(reply=reply):
                self._say(reply.reasoning, "dim italic")
                self._say(reply.text)
            case Guessed(row) if self._board is not None:
                self._board = self._board.after(row)
                for each in self._board.rows:
                    self._screen.print(" ", tiles(each, has_colour(self._screen)))
                self._screen.print()
            case Rejected(rejection):
                self._say(str(rejection), "red")
            case Used(use):
                call = f"{use.tool} {use.arguments}\n" if use.tool else ""
                self._say(call + _shortened(use.result), "red" if use.error else "cyan")
            case Noted(text):
                self._say(text, "cyan")

    def finished(self, record: GameRecord) -> None:
        said = f"Won in {len(record.rows)}" if record.outcome is Outcome.WON else record.outcome
        why = f" ({record.error})" if record.error else ""
        word = f" The word was {capitals(record.secret)}." if record.secret else ""
        line = f"{said.capitalize()}{why}.{word}\n"
        if faults := protocol_faults(record):
            self._say(", ".join(f"{name} at step {step}" for name, step in faults), "yellow")
        self._screen.print(safe(line, "bold"))

    def _say(self, text: str, style: str = "") -> None:
        if text.strip():
            self._screen.print(safe(f"{text.strip()}\n", style))


def _shortened(text: str) -> str:
    lines = text.splitlines()
    more = [f"({counted(len(lines) - MOST_LINES, 'more line')})"] * (len(lines) > MOST_LINES)
    return "\n".join([*lines[:MOST_LINES], *more])
