"""Seeing apart from thinking: what a model said it read in a picture, against what was there."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import zip_longest

from sixtries.formatting import counted, percent
from sixtries.game.board import Board
from sixtries.game.feedback import Row, not_winning, score
from sixtries.game.rules import Rules
from sixtries.players.pictures import reading_in
from sixtries.records.events import Asked, Guessed
from sixtries.records.games import GameRecord


@dataclass(frozen=True)
class Look:
    """One picture of the board, and what the model made of it."""

    step: int
    shown: tuple[Row, ...]
    read: tuple[Row, ...]  # from the top; it can have fewer rows, and rows of any length
    fits_shown: bool | None = None  # the guess that followed, if one did and all rows were read
    fits_read: bool | None = None

    def misread(self, part: int) -> list[tuple[int, int]]:
        """Each wrong or missing letter (part 0) or colour (1) in a read row, as (row, place)."""
        return [
            (number, place)
            for number, (true, said) in enumerate(zip(self.shown, self.read, strict=False))
            for place, (a, b) in enumerate(zip_longest(true[part], said[part][: len(true[part])]))
            if a != b
        ]


@dataclass(frozen=True)
class Seeing:
    """Counts over some looks."""

    pictures: int = 0
    rows: int = 0  # that they showed
    rows_read: int = 0  # of those, the ones that the model wrote down
    tiles: int = 0  # in these
    misread_letters: int = 0
    misread_colours: int = 0
    guesses: int = 0  # made after a reading of every row
    fit_what_it_read: int = 0
    misled: int = 0  # of those, the ones that do not fit the real board: faults of seeing alone

    @classmethod
    def of(cls, look: Look) -> "Seeing":
        read = look.shown[: len(look.read)]
        return cls(
            pictures=1,
            rows=len(look.shown),
            rows_read=len(read),
            tiles=sum(len(row.word) for row in read),
            misread_letters=len(look.misread(0)),
            misread_colours=len(look.misread(1)),
            guesses=int(look.fits_read is not None),
            fit_what_it_read=int(bool(look.fits_read)),
            misled=int(bool(look.fits_read and not look.fits_shown)),
        )

    @classmethod
    def total(cls, parts: Iterable["Seeing | None"]) -> "Seeing | None":
        """None if no picture was seen."""
        counts = [sum(each) for each in zip(*map(astuple, filter(None, parts)), strict=True)]
        return cls(*counts) if counts else None

    def __str__(self) -> str:
        said = f"wrote down {self.rows_read:,} of the {counted(self.rows, 'row')} in its pictures"
        if self.tiles:
            letters, colours = self.misread_letters / self.tiles, self.misread_colours / self.tiles
            said += f", and misread {percent(letters)} of letters and {percent(colours)} of colours"
        if self.guesses:
            said += f"; {self.fit_what_it_read:,} of {counted(self.guesses, 'guess', 'guesses')}"
            said += f" fit what it read, and {self.misled:,} of those did not fit the board"
        return said


def looks_of(record: GameRecord) -> Iterator[Look]:
    look: Look | None = None
    step, filled = 0, len(record.task.given)
    for event in record.events:
        if isinstance(event, Asked):
            step += 1
            # An earlier turn's picture was read before, or is an example's.
            pictures = event.messages[-1].pictures if event.messages else ()
            if pictures and (rows := pictures[-1].rows):
                if look:
                    yield look
                read = reading_in(event.reply.text) or reading_in(event.reply.reasoning)
                look = Look(step, record.rows[:rows], tuple(read[:rows]))
        elif isinstance(event, Guessed):
            if look and len(look.read) == len(look.shown) == filled:
                fits = [
                    _fits(event.row.word, each, record.rules) for each in (look.shown, look.read)
                ]
                look = replace(look, fits_shown=fits[0], fits_read=fits[1])
            filled += 1
    if look:
        yield look


def _fits(word: str, rows: Sequence[Row], rules: Rules) -> bool:
    """Whether the word could be the secret of these rows, which may be any that a model wrote."""
    if any(not len(row.word) == len(row.feedback) == len(word) or row.word == word for row in rows):
        return False
    if rules.is_plain:  # its clues would take a row that cannot happen for one that can
        return all(score(row.word, word) == row.feedback for row in rows)
    return bool(Board(rules, tuple(map(not_winning, rows))).fitting([word]))
