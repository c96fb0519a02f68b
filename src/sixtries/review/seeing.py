"""Seeing apart from thinking: what a model said it read in a picture, against what was there."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import zip_longest
from operator import eq

from sixtries.formatting import counted, percent
from sixtries.game.board import Board
from sixtries.game.feedback import Row, not_winning, score
from sixtries.game.rules import Rules
from sixtries.records.events import Asked, Guessed
from sixtries.records.games import GameRecord
from sixtries.review.reading_lines import Line, lines_in

OF_NO_WORD = ("empty", "blank")  # what a model calls a row that has not been played


@dataclass(frozen=True)
class Look:
    """One picture of the board, and what the model made of it."""

    step: int
    shown: tuple[Row, ...]
    read: tuple[Row, ...]  # from the top; it can have fewer rows, and words of any length
    places: tuple[int, ...]  # which of the shown rows each of those is
    unparsed: int  # rows that it wrote down in no form that is plain to us
    fits_shown: bool | None = None  # the guess that followed, if one did and all rows were read
    fits_read: bool | None = None

    @classmethod
    def of(cls, step: int, shown: tuple[Row, ...], text: str) -> "Look":
        """Find what a reply says of the shown rows."""
        lines = lines_in(text, len(shown[0].word))
        placed = _placed([line for line in lines if line.colours], shown)
        read = tuple(Row(line.word, line.colours) for _, line in sorted(placed.items()))
        unplain = sum(not line.colours for line in lines)
        return cls(step, shown, read, tuple(sorted(placed)), min(unplain, len(shown) - len(read)))

    def misread(self, part: int) -> list[tuple[int, int]]:
        """Each wrong or missing letter (part 0) or colour (1) in `read`, as (row, place)."""
        shown = (self.shown[place] for place in self.places)
        return [
            (number, place)
            for number, (true, said) in enumerate(zip(shown, self.read, strict=True))
            for place, (a, b) in enumerate(zip_longest(true[part], said[part][: len(true[part])]))
            if a != b
        ]


def _placed(lines: Sequence[Line], shown: Sequence[Row]) -> dict[int, Line]:
    """Say which row each line tells of, so that a row left out or said twice shifts no other.

    A line goes to the row that has its word. If none has, it goes to a free one: that of its
    number, or else the most alike. A later READ corrects an earlier one, and a line that lacks
    READ only fills a gap.
    """
    placed: dict[int, Line] = {}
    for marked in (True, False):
        own, strangers = [line for line in lines if line.marked == marked], []
        for line in own:
            same = [place for place, row in enumerate(shown) if row.word == line.word]
            same = [place for place in same if place == line.number] or same
            free = [place for place in same if place not in placed]
            if not same:
                if line.word not in OF_NO_WORD:
                    strangers.append(line)
            elif free:
                placed[free[0]] = line
            elif marked and len(same) == 1:
                placed[same[0]] = line
        for line in strangers:
            alike = {
                place: sum(map(eq, row.word, line.word))
                for place, row in enumerate(shown)
                if place not in placed
            }
            if line.number in alike:
                placed[line.number] = line
            elif alike and (marked or 2 * max(alike.values()) > len(line.colours)):
                placed[max(alike, key=alike.__getitem__)] = line
    return placed


@dataclass(frozen=True)
class Seeing:
    """Counts over some looks."""

    pictures: int = 0
    rows: int = 0  # that they showed
    rows_read: int = 0  # of those, the ones that the model wrote down in a form that is plain
    tiles: int = 0  # in these
    misread_letters: int = 0
    misread_colours: int = 0
    guesses: int = 0  # made after a reading of every row
    fit_what_it_read: int = 0
    misled: int = 0  # of those, the ones that do not fit the real board: faults of seeing alone
    rows_unparsed: int = 0  # written down in another form, and so in none of the counts above

    @classmethod
    def of(cls, look: Look) -> "Seeing":
        return cls(
            pictures=1,
            rows=len(look.shown),
            rows_read=len(look.read),
            tiles=sum(len(row.feedback) for row in look.read),
            misread_letters=len(look.misread(0)),
            misread_colours=len(look.misread(1)),
            guesses=int(look.fits_read is not None),
            fit_what_it_read=int(bool(look.fits_read)),
            misled=int(bool(look.fits_read and not look.fits_shown)),
            rows_unparsed=look.unparsed,
        )

    @classmethod
    def total(cls, parts: Iterable["Seeing | None"]) -> "Seeing | None":
        """None if no picture was seen."""
        counts = [sum(each) for each in zip(*map(astuple, filter(None, parts)), strict=True)]
        return cls(*counts) if counts else None

    def __str__(self) -> str:
        written = self.rows_read + self.rows_unparsed
        said = f"wrote down {written:,} of the {counted(self.rows, 'row')} in its pictures"
        if self.rows_unparsed:
            said += f" ({self.rows_unparsed:,} in a form that could not be parsed, and not judged)"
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
                said = (event.reply.text, event.reply.reasoning)
                looks = [Look.of(step, record.rows[:rows], text) for text in said]
                look = max(looks, key=lambda each: (len(each.read), each.unparsed))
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
