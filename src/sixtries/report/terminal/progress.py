"""What a job tells as it goes: as a bar, as a rare line, or game by game with the reasoning."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Self

from rich import progress as bars
from rich.console import Console
from rich.table import Column

from sixtries.formatting import counted, dollars, one_line, percent, short_names
from sixtries.game.board import Board, Outcome
from sixtries.game.feedback import FalseGreens
from sixtries.game.notation import NOT_THE_SECRET
from sixtries.game.tasks import Task
from sixtries.records.events import Asked, Event, Guessed, Noted, Rejected, Used
from sixtries.records.games import GameKey, GameRecord
from sixtries.records.live import Tally
from sixtries.report.terminal.board import tiles
from sixtries.report.terminal.screen import Pulse, has_colour, safe
from sixtries.review.protocol_faults import protocol_faults

MOST_LINES = 16  # of a tool's result; a page's snapshot would push the board off the screen
MOST_LOGGED = 12  # entries that get a line of their own in a log
SPARE_LINES = 4  # of a terminal, beside the bars


class Observer:
    """Is told of a run as it goes. Override what you need."""

    on_game: Callable[[GameRecord], object] | None = None

    def entered(self, models: Mapping[str, str | None]) -> None:
        """The entries of this command, each with its model's name."""

    def planned(self, games: int, summary: str) -> None:
        """All checks have passed. `games` counts those of this command, also any that are kept."""

    def kept(self, record: GameRecord) -> None:
        """One of those games was played before."""

    def started(self, game: GameKey, task: Task) -> None:
        pass

    def happened(self, game: GameKey, event: Event) -> None:
        pass

    def finished(self, record: GameRecord) -> None:
        """A game has ended, and is stored."""
        if self.on_game is not None:
            self.on_game(record)

    def looked(self, summary: str) -> None:
        """A run that goes on until its verdicts are known has taken stock of them."""

    def grading(self, done: int, total: int) -> None:
        pass


class Announcer(Observer):
    _last_look = ""

    def __init__(self, screen: Console) -> None:
        self._screen = screen

    def planned(self, games: int, summary: str) -> None:
        self._screen.print(safe(summary), soft_wrap=True)

    def looked(self, summary: str) -> None:
        if summary != self._last_look:
            self._last_look = summary
            self._screen.print(safe(summary), soft_wrap=True)


class Bar:
    """Progress through stages. Work that is not `steady` shows the time gone, and not that left."""

    def __init__(self, screen: Console, *, steady: bool = True) -> None:
        left = (bars.TimeRemainingColumn(compact=True), bars.TextColumn("left"))
        names = Column(max_width=screen.width // 3, no_wrap=True, overflow="ellipsis")
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False, table_column=names),
            bars.BarColumn(bar_width=None),
            bars.MofNCompleteColumn(),
            bars.TextColumn("{task.fields[state]}", markup=False),
            *(left if steady else [bars.TimeElapsedColumn()]),
            console=screen,
            transient=True,
            refresh_per_second=4,
            speed_estimate_period=600,
            disable=not screen.is_terminal,
        )
        self._task = self._bar.add_task("", state="", start=False)
        self._screen, self._pulse, self._stage = screen, Pulse(at_once=not steady), ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._stage:
            self._bar.stop()

    def show(self, stage: str, done: int, total: int, state: str = "") -> None:
        if self._stage != stage:  # nothing is drawn before, since a model's loading draws its own
            self._stage = stage
            self._bar.reset(self._task, total=total, completed=done, description=stage, state="")
            self._bar.start()
        self._bar.update(self._task, completed=done, total=total, state=state)
        if not self._screen.is_terminal and self._pulse.due():
            self._log(f"{stage} {done}/{total} {state}")

    def _log(self, line: str) -> None:
        self._screen.print(line.rstrip())


class ProgressBar(Bar, Announcer):
    """A bar for all the games, over one for each entry if there are a few."""

    def __init__(self, screen: Console) -> None:
        super().__init__(screen)
        self._games, self._all = 0, Tally()
        self._tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self._names: dict[str, str] = {}
        self._rows: dict[str, bars.TaskID] = {}

    def entered(self, models: Mapping[str, str | None]) -> None:
        room = self._screen.height - SPARE_LINES if self._screen.is_terminal else MOST_LOGGED
        self._names = short_names(models)[1] if 1 < len(models) <= room else {}

    def planned(self, games: int, summary: str) -> None:
        super().planned(games, summary)
        self._games = games

    def kept(self, record: GameRecord) -> None:
        for tally in (self._all, self._tallies[record.entry]):
            tally.usage += record.usage
            tally.count(record)

    def started(self, game: GameKey, task: Task) -> None:
        if not self._stage:
            for entry, name in self._names.items():
                done, state = _progress(self._tallies[entry])
                self._rows[entry] = self._bar.add_task(
                    f"  {one_line(name)}", total=self._each, completed=done, state=state
                )
            self._playing(game.entry)

    def happened(self, game: GameKey, event: Event) -> None:
        if isinstance(event, Asked):
            for tally in (self._all, self._tallies[game.entry]):
                tally.usage += event.reply.usage
            self._playing(game.entry)

    def finished(self, record: GameRecord) -> None:
        for tally in (self._all, self._tallies[record.entry]):
            tally.count(record)
        self._playing(record.entry)

    def grading(self, done: int, total: int) -> None:
        while self._rows:
            self._bar.remove_task(self._rows.popitem()[1])
        self.show("grading", done, total)

    @property
    def _each(self) -> int:
        return self._games // len(self._names)

    def _playing(self, entry: str) -> None:
        if entry in self._rows and self._screen.is_terminal:
            done, state = _progress(self._tallies[entry])
            self._bar.update(self._rows[entry], completed=done, state=state)
        done, state = _progress(self._all)
        self.show("playing", done, self._games, state)

    def _log(self, line: str) -> None:
        super()._log(line)
        for entry in self._rows:
            done, state = _progress(self._tallies[entry])
            super()._log(f"  {one_line(self._names[entry])} {done}/{self._each} {state}")


def _progress(tally: Tally) -> tuple[int, str]:
    """The games that have ended, and how they went."""
    parts, scored = [], tally.played - tally.unscored
    if scored:
        parts.append(f"won {percent(tally.won / scored)}")
    if tally.errored:
        parts.append(f"{tally.errored} errored")
    if tally.usage.tokens:
        parts.append(f"{tally.usage.tokens:,} tokens")
    if tally.usage.cost:
        parts.append(dollars(tally.usage.cost))
    return tally.played + tally.errored, ", ".join(parts)


class Watcher(Announcer):
    """Needs a concurrency of one."""

    _board: Board

    def started(self, game: GameKey, task: Task) -> None:
        self._board = task.board
        self._screen.rule(safe(f"{game.entry} on {task.id}"))
        if task.given:
            self._show_board()

    def happened(self, game: GameKey, event: Event) -> None:
        match event:
            case Asked(reply=reply):
                self._say(reply.reasoning, "dim italic")
                self._say(reply.text)
            case Guessed(row):
                self._board = self._board.after(row)
                self._show_board()
            case Rejected(rejection):
                self._say(str(rejection), "red")
            case Used(use):
                call = f"{use.tool} {use.arguments}\n" if use.tool else ""
                self._say(call + _shortened(use.result), "red" if use.error else "cyan")
            case Noted(text):
                self._say(text, "cyan")

    def finished(self, record: GameRecord) -> None:
        said = f"Won in {len(record.guesses)}" if record.outcome is Outcome.WON else record.outcome
        why = f" ({record.error})" if record.error else ""
        secret = self._board.rules.alphabet.capitals(record.secret)
        word = f" The word was {secret}." if secret else ""
        line = f"{said.capitalize()}{why}.{word}\n"
        if faults := protocol_faults(record):
            self._say(", ".join(f"{name} at step {step}" for name, step in faults), "yellow")
        self._screen.print(safe(line, "bold"))
        super().finished(record)

    def _show_board(self) -> None:
        for row in self._board.rows:
            line = tiles(row, has_colour(self._screen), self._board.rules.alphabet)
            remark = [NOT_THE_SECRET] if isinstance(row, FalseGreens) else []
            self._screen.print(" ", line, *remark)
        self._screen.print()

    def _say(self, text: str, style: str = "") -> None:
        if text.strip():
            self._screen.print(safe(f"{text.strip()}\n", style))


def _shortened(text: str) -> str:
    lines = text.splitlines()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"({counted(len(lines) - MOST_LINES, 'more line')})"]
    return "\n".join(lines)
