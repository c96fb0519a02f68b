"""How far a job has come: as a bar, or off a terminal as a rare line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from rich import progress as bars
from rich.console import Console

from sixtries.game.board import Outcome
from sixtries.models.protocol import NOTHING_USED
from sixtries.report.screen import Pulse
from sixtries.review.figures import counted, dollars, percent
from sixtries.runs.plan import Plan, Seat
from sixtries.runs.records import Asked, Event, GameRecord
from sixtries.runs.runner import Observer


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
        self._pulse = Pulse()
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
        if not self._screen.is_terminal and self._pulse.due():
            self._screen.print(f"{self._stage} {done}/{total} {state}")


@contextmanager
def stage_bar(screen: Console) -> Iterator[Callable[[str, int, int], None]]:
    """A function that shows (stage, done, total), for work whose pace gives no time left."""
    columns = (
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
    )
    bar = bars.Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal)
    task, pulse = bar.add_task("starting", total=None), Pulse(at_once=True)

    def show(stage: str, done: int, total: int) -> None:
        bar.update(task, description=stage, completed=done, total=total)
        if not screen.is_terminal and pulse.due():
            screen.print(f"{stage} {done}/{total}")

    with bar:
        yield show
