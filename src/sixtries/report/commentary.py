"""A leaderboard in sentences, each of which says no more than its figures do."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from sixtries.formatting import counted, in_series, in_words, number, percent
from sixtries.game.board import Outcome
from sixtries.report.names import Names
from sixtries.stats.effects import leading
from sixtries.stats.figures import Figures
from sixtries.stats.measures import COST, RUNG, SOLVED_RATE, STOPPING_LOSS, TOKENS
from sixtries.stats.places import Relation
from sixtries.stats.rungs import rung_name
from sixtries.stats.standings import Leaderboard, Standing

NAMES_LISTED = 3
EFFECTS_TOLD = 3
LEVEL = {
    Relation.UNTOLD: "cannot be told from",
    Relation.EQUAL: "is equal within the margin to",
    Relation.DISPUTED: "has conflicting tests with",
}
NOT_COMPARED = "was not compared with"
SPANS = (
    "A place is the span that the tests leave open: below all that were found better, and above "
    "all that were found worse."
)


class Scale(NamedTuple):
    """The span of the bars in one column of a leaderboard."""

    low: float
    high: float

    def at(self, value: float) -> str:
        return f"{min(1.0, max(0.0, (value - self.low) / (self.high - self.low))):.2%}"


def score_scale(board: Leaderboard) -> Scale:
    ends = [] if board.par is None else [board.par]
    for each in board.standings:
        score, interval = each.figures[board.ranked_by]
        if score is not None:
            ends += interval or [score]
    return Scale(min(ends, default=0) - 0.1, max(ends, default=0) + 0.1)


def listed(entries: Sequence[str], names: Names) -> str:
    """Name a few entries, or count many."""
    if len(entries) > NAMES_LISTED:
        return f"{len(entries):,} others"
    return in_series([names[entry] for entry in entries])


def order(board: Leaderboard) -> str:
    if board.stages:
        return "in the order of training"
    way = "higher" if board.ranked_by.higher_is_better else "lower"
    return f"by {board.ranked_by.label_for(board.kind)}, {way} is better"


def open_questions(
    standing: Standing, board: Leaderboard, names: Names, among: Container[str] | None = None
) -> list[str]:
    """Say whom no test has put above or below an entry, each as the end of a sentence on it."""
    if standing.place is None:
        return []
    rivals = {words: standing.place.to(relation) for relation, words in LEVEL.items()}
    if standing.place.not_compared:
        rivals[NOT_COMPARED] = board.not_compared_with(standing)
    if among is not None:
        rivals = {words: [each for each in own if each in among] for words, own in rivals.items()}
    return [f"{words} {listed(own, names)}" for words, own in rivals.items() if own]


def record(standing: Standing) -> str:
    """Say what the tests behind an entry's place found."""
    if standing.place is None:
        return ""
    counts = {
        "better than": len(standing.place.to(Relation.ABOVE)),
        "worse than": len(standing.place.to(Relation.BELOW)),
        "not set apart from": len(standing.place.tied_with),
        "not compared with": standing.place.not_compared,
    }
    return ", ".join(f"{words} {count:,}" for words, count in counts.items() if count).capitalize()


def tags(standing: Standing) -> list[str]:
    marks = {"baseline": standing.baseline, "provisional": standing.provisional}
    return [word for word, holds in marks.items() if holds]


def footnotes(board: Leaderboard) -> list[str]:
    """List what must be known to read a leaderboard."""
    spans = any(each.places and each.places[0] < each.places[1] for each in board.standings)
    said = [SPANS, *board.notes] if spans else board.notes
    return [*said, *(f"For every entry: {each}." for each in shared_warnings(board))]


def shared_warnings(board: Leaderboard) -> list[str]:
    """List the warnings that hold for each of several entries, and so need to be said only once."""
    first, *others = (each.warnings for each in board.standings)
    return [each for each in first if others and all(each in own for own in others)]


def place(standing: Standing) -> str:
    return "–".join(map(str, dict.fromkeys(standing.places or ("-",))))


def opening(board: Leaderboard, names: Names) -> tuple[str, str]:
    """Give the headline, and a lead that adds to it. A study opens with the effect it asked for."""
    asked = leading(board.effects)
    if asked:
        return asked[0].sentence, " ".join(each.sentence for each in asked[1:EFFECTS_TOLD])
    return _headline(board, names), _lead(board, names)


def _headline(board: Leaderboard, names: Names) -> str:
    rated = _rated(board)
    if not rated:
        if any(each.figures.played for each in board.standings):
            return f"These {board.kind.name}s are not graded yet."
        return "No game has been played yet."
    if len(rated) == 1:
        return f"{names[rated[0].entry]} {board.scoring.past} {_successes(rated[0].figures)}."
    if board.stages:
        trained = [each for each in rated if each.stage and not each.stage.series] or rated
        ends = (f"{_rate(each)} in {each.entry}" for each in (trained[0], trained[-1]))
        return f"The {in_words(board.scoring.success.name)} went from {' to '.join(ends)}."
    field = {each.entry: each for each in _field(board)}
    best = next(iter(field.values()))
    aside = ", baselines aside" if len(field) < len(rated) and best.places != (1, 1) else ""
    questions = in_series(open_questions(best, board, names, field))
    if questions:
        return f"No clear best{aside}: {names[best.entry]} {questions}."
    return f"{names[best.entry]} plays best{aside}."


def _lead(board: Leaderboard, names: Names) -> str:
    """Say how well those in the headline play, or else the one entry that is no baseline."""
    rated = _rated(board)
    players = [each for each in rated if not each.baseline]
    if not players or board.stages:
        return ""
    best = players[0]
    beaten = set(best.place.to(Relation.ABOVE) if best.place else ())
    level = [each for each in players if each.entry not in beaten]
    if len(level) > 1:
        return _how_they_play(level, names)
    named = len(players) > 1 or best.places == (1, 1)
    return _how_it_plays("It" if named else best.entry, best, with_rate=len(rated) > 1)


def _field(board: Leaderboard) -> list[Standing]:
    """List those that the headline is about. Baselines tend to lead, but nobody came for them."""
    rated = _rated(board)
    players = [each for each in rated if not each.baseline]
    return players if len(players) > 1 else rated


def reason(figures: Figures) -> str:
    """Where an entry's guesses went."""
    said, task, loss = [], figures.kind.name, figures[figures.scoring.loss].value
    if loss == 0:
        said.append("Every move was a best move.")
    elif loss is not None:
        parts = _parts_of_the_loss(figures)
        most = max(parts, key=parts.__getitem__)
        said.append(f"Loses {number(loss)} guesses a {task}, most {most} ({number(parts[most])}).")
        if figures.causes():
            said.append(f"By cause: {figures.causes()}.")
    if figures[RUNG].value is not None:
        said.append(_climb(figures))
    forfeited = figures.outcomes[Outcome.FORFEITED]
    if forfeited:
        said.append(f"Forfeits {forfeited:,} of {counted(figures.played, task)}.")
    if figures.faults_per_game:
        fault, rate = next(iter(figures.faults_per_game.items()))
        kind = "fault" if figures.graded or not figures.kind.is_graded else "protocol fault"
        said.append(f"Its commonest {kind} is “{in_words(fault)}”, {number(rate)} a {task}.")
    if not said and figures.successes is not None:
        said.append(f"{figures.scoring.verb.title()}s {_successes(figures)}.")
    if figures.seeing:
        said.append(f"It {figures.seeing}.")
    if figures.always_misled:
        said.append("It was shown wrong colours in every game, so it cannot be graded.")
    elif figures.played and figures.kind.is_graded and not figures.graded:
        said.append("It is not graded, so its loss and clue faults were not measured.")
    return " ".join(said)


def _climb(figures: Figures) -> str:
    """Say where on the ladder an entry begins to fail."""
    for name, own in figures.themes.items():
        if 2 * (own.successes or 0) < own.played:
            return f"First solves under half at {name}: {own.successes:,} of {own.played:,}."
    name, own = min(figures.themes.items(), key=lambda rung: rung[1][SOLVED_RATE].value or 0)
    if own.successes == own.played:
        return "Solves every riddle."
    return f"Its weakest rung is {name}: {own.successes:,} of {own.played:,}."


def _parts_of_the_loss(figures: Figures) -> dict[str, float]:
    """The loss by theme, or where there are none by turn."""
    if figures.themes:
        losses = {name: own[figures.scoring.loss].value for name, own in figures.themes.items()}
        return {f"on “{in_words(theme)}”": loss or 0 for theme, loss in losses.items()}
    parts = {f"on guess {turn}": loss for turn, loss in enumerate(figures.loss_by_turn, 1)}
    return parts | {STOPPING_LOSS.meaning: figures[STOPPING_LOSS].value or 0}


def _how_it_plays(who: str, standing: Standing, with_rate: bool) -> str:
    figures, task = standing.figures, standing.figures.kind.name
    said = [f"{figures.scoring.verb}s {_rate(standing)} of its {task}s"] if with_rate else []
    loss = figures[figures.scoring.loss].value
    if figures[RUNG].value is not None:
        said.append(f"reaches rung {rung_name(figures[RUNG].value)}")
    if loss is not None:
        said.append(f"loses {number(loss)} guesses a {task} to perfect play")
    cautions = f" ({'; '.join(standing.cautions)})" if standing.cautions else ""
    return f"{who} {in_series(said)}{cautions}." if said else ""


def _how_they_play(level: Sequence[Standing], names: Names) -> str:
    scoring, task = level[0].figures.scoring, level[0].figures.kind.name
    by_rate = sorted(level, key=lambda each: each.figures[scoring.success].value or 0)
    span = " to ".join(dict.fromkeys([_rate(by_rate[0]), _rate(by_rate[-1])]))
    who = "Both" if len(level) == 2 else f"These {len(level):,}"
    said = f"{who} {scoring.verb} {span} of their {task}s"
    for measure in (COST, TOKENS):
        values = {each.entry: each.figures[measure].value for each in level}
        spent = sorted((value, entry) for entry, value in values.items() if value is not None)
        amounts = [measure.unit.written(value) for value, _ in spent]
        if len(set(amounts)) > 1:
            unit = "" if measure is COST else " tokens"
            known = "" if len(spent) == len(level) else ", where that is known"
            least = f"{amounts[0]} ({names[spent[0][1]]})"
            return f"{said}, for {least} to {amounts[-1]}{unit} a {task}{known}."
    return f"{said}."


def _rated(board: Leaderboard) -> list[Standing]:
    return [each for each in board.standings if each.figures.successes is not None]


def _rate(standing: Standing) -> str:
    return percent(standing.figures[standing.figures.scoring.success].value)


def _successes(figures: Figures) -> str:
    return f"{figures.successes:,} of {counted(figures.played, figures.kind.name)}"
