"""A run as it goes, one game at a time, with the board and the model's reasoning."""

from rich.console import Console

from sixtries.game.board import Board, Outcome
from sixtries.game.letters import capitals
from sixtries.report.progress import Announcer
from sixtries.report.screen import has_colour, safe
from sixtries.report.tiles import tiles
from sixtries.review.figures import counted
from sixtries.review.protocol_faults import protocol_faults
from sixtries.runs.plan import Seat
from sixtries.runs.records import Asked, Event, GameRecord, Guessed, Noted, Rejected, Used

MOST_LINES = 16  # of a tool's result; a page's snapshot would push the board off the screen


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
