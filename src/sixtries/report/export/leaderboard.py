"""Leaderboards for a README, a spreadsheet or a paper. A model's name stays text in each."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence

from sixtries.formatting import in_words, one_line
from sixtries.game.board import Outcome
from sixtries.report.commentary import footnotes, open_questions, order, place, shared_warnings
from sixtries.report.names import Names
from sixtries.review.seeing import Seeing
from sixtries.stats.columns import Column, columns_of, headline_columns
from sixtries.stats.figures import Figures
from sixtries.stats.measures import COST, LOSS, MEASURES, TOKENS, Shown, measures_of
from sixtries.stats.standings import Leaderboard, Standing

# What could start markup. An underscore inside a word cannot.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$!#]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {char: f"{{{char}}}" for char in "[]*"}  # after a line's end they would be its arguments
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"\ufffd": "?"}
)


def markdown_text(said: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(said))


def latex_text(said: str) -> str:
    return one_line(said).translate(_LATEX).replace("--", "-{}-").replace("–", "--")


def markdown_line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(markdown_text, cells))} |"


def latex_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], caption: str, *, names: int
) -> Iterator[str]:
    """Give a table's lines. Its first columns hold `names`, and the rest figures."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(latex_text, cells)) + r" \\"

    yield from (r"\begin{table}", r"\centering", r"\resizebox{\linewidth}{!}{%")
    yield rf"\begin{{tabular}}{{{'l' * names}{'r' * (len(headings) - names)}}}"
    yield from (r"\toprule", line(headings), r"\midrule")
    yield from map(line, rows)
    yield from (r"\bottomrule", r"\end{tabular}}")
    yield from (rf"\caption{{{latex_text(caption)}}}", r"\end{table}")


def markdown(boards: Sequence[Leaderboard]) -> str:
    return "\n\n".join("\n".join(_markdown(board)) for board in boards)


def latex(boards: Sequence[Leaderboard]) -> str:
    tables = ("\n".join(_latex(board)) for board in boards)
    return "\n\n".join([r"% Needs \usepackage{booktabs,graphicx}", *tables])


def csv_rows(boards: Sequence[Leaderboard]) -> list[dict[str, object]]:
    """A row for each entry of each leaderboard, and for each theme of its puzzles, unrounded.

    A figure that is unknown is empty.
    """
    rows: list[dict[str, object]] = []
    for board in boards:
        names = Names.of(board)
        rows += (row for each in board.standings for row in _csv_rows(board, each, names))
    return rows


def _csv_rows(board: Leaderboard, standing: Standing, names: Names) -> Iterator[dict[str, object]]:
    named: dict[str, object] = {
        "leaderboard": board.name,
        "ranked_by": board.ranked_by.name,
        "entry": standing.entry,
        "player": standing.info.player,
        "model": standing.model,
    }
    first, last = standing.places or (None, None)
    whole = {
        "theme": "all" if board.kind.themes else None,
        "first_place": first,
        "last_place": last,
    }
    notes = "; ".join([*_remarks(standing), *open_questions(standing, board, names)])
    yield named | whole | _unrounded(standing.figures) | {"notes": notes}
    for theme, own in standing.figures.themes.items():
        yield named | dict.fromkeys(whole) | {"theme": theme} | _unrounded(own) | {"notes": None}


def _unrounded(figures: Figures) -> dict[str, object]:
    row: dict[str, object] = {"kind": figures.kind.name, "played": figures.played}
    row |= {outcome.value: figures.outcomes[outcome] for outcome in Outcome}
    for measure in MEASURES:
        row[measure.name], interval = figures[measure]
        if measure.form.has_interval:
            row[f"{measure.name}_low"], row[f"{measure.name}_high"] = interval or (None, None)
    row[LOSS.name] = figures[figures.scoring.loss].value
    seen = figures.seeing or Seeing()
    return row | {
        "tokens": figures.tokens,
        "cost": figures.usage.cost,
        "misread_letter_rate": seen.misread_letters / seen.tiles if seen.tiles else None,
        "misread_colour_rate": seen.misread_colours / seen.tiles if seen.tiles else None,
    }


def _columns(board: Leaderboard) -> list[Column]:
    """The headline, and what else any entry has. Tokens and cost are there even if unknown."""
    wanted = {*board.measures, TOKENS, COST}
    more = (each for each in measures_of(board.kind, Shown.PLAY, Shown.EFFORT) if each in wanted)
    columns, ranked_by = headline_columns(board.kind), board.ranked_by
    if ranked_by.shown is Shown.HEADLINE:  # the figure that gives the order needs its interval
        after = [each.heading for each in columns].index(ranked_by.heading_for(board.kind)) + 1
        interval = Column(
            "95% CI", lambda own: ranked_by.unit.written_range(own[ranked_by].interval)
        )
        columns.insert(after, interval)
    return [*columns, *columns_of(board.kind, more)]


def _headers(board: Leaderboard) -> list[str]:
    return ["place", "player", *(column.heading for column in _columns(board))]


def _rows(standing: Standing, columns: Sequence[Column]) -> Iterator[list[str]]:
    """An entry's row under `_headers`, then one for each theme."""
    yield [place(standing), standing.entry, *(each.text(standing.figures) for each in columns)]
    for theme, own in standing.figures.themes.items():
        yield ["", f"({in_words(theme)})", *(each.text(own) for each in columns)]


def _remarks(standing: Standing, said_elsewhere: Container[str] = ()) -> list[str]:
    said = ["provisional"] if standing.provisional else []
    said += standing.cautions
    said += (each for each in standing.warnings if each not in said_elsewhere)
    return [*said, str(standing.figures.seeing)] if standing.figures.seeing else said


def _footnotes(board: Leaderboard) -> list[str]:
    return [f"{order(board).capitalize()}.", *footnotes(board)]


def _markdown(board: Leaderboard) -> Iterator[str]:
    yield f"### {markdown_text(board.title)}\n"
    yield markdown_line([*_headers(board), "notes"])
    yield markdown_line(["---", "---", *["---:"] * (len(_headers(board)) - 2), "---"])
    columns, names, shared = _columns(board), Names.of(board), shared_warnings(board)
    for each in board.standings:
        notes = "; ".join([*_remarks(each, shared), *open_questions(each, board, names)])
        for number, cells in enumerate(_rows(each, columns)):
            yield markdown_line([*cells, "" if number else notes])
    yield f"\n{markdown_text(' '.join(_footnotes(board)))}"


def _latex(board: Leaderboard) -> Iterator[str]:
    notes, shared = [f"{board.title}.", *_footnotes(board)], shared_warnings(board)
    for each in board.standings:
        said = _remarks(each, shared)
        if said:
            notes.append(f"{each.entry}: {'; '.join(said)}.")
    columns = _columns(board)
    rows = (cells for each in board.standings for cells in _rows(each, columns))
    return latex_table(_headers(board), rows, " ".join(notes), names=2)
