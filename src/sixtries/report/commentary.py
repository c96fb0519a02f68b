"""A leaderboard in sentences, each of which says no more than its figures do."""

from collections.abc import Sequence
from typing import NamedTuple

from sixtries.formatting import counted, in_series, in_words, number, percent, short_names
from sixtries.game.board import Outcome
from sixtries.stats.figures import Figures
from sixtries.stats.measures import STOPPING_LOSS
from sixtries.stats.standings import Leaderboard, Standing

NAMES_LISTED = 3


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


def short(entry: str, board: Leaderboard) -> str:
    """An entry's name without its model's, where the leaderboard has only one."""
    return short_names({each.entry: each.model for each in board.standings})[1][entry]


def listed(entries: Sequence[str], board: Leaderboard) -> str:
    names = [short(entry, board) for entry in entries[:NAMES_LISTED]]
    if len(entries) > NAMES_LISTED:
        names.append(f"{len(entries) - NAMES_LISTED} more")
    return in_series(names)


def place(standing: Standing) -> str:
    return "–".join(map(str, dict.fromkeys(standing.places or ("-",))))


def headline(board: Leaderboard) -> str:
    rated = _rated(board)
    if not rated:
        if any(each.figures.played for each in board.standings):
            return f"These {board.kind.name}s are not graded yet."
        return "No game has been played yet."
    first = rated[0]
    name = short(first.entry, board)
    if len(rated) == 1:
        return f"{name} {board.scoring.past} {_successes(first.figures)}."
    if board.stages:
        trained = [each for each in rated if each.stage and not each.stage.series] or rated
        ends = (f"{_rate(each)} in {each.entry}" for each in (trained[0], trained[-1]))
        return f"The {in_words(board.scoring.success.name)} went from {' to '.join(ends)}."
    if first.tied_with:
        return f"No clear best: {name} cannot be told from {listed(first.tied_with, board)}."
    return f"{name} plays best."


def best_model(board: Leaderboard) -> str:
    """A sentence on the models, since baselines tend to lead and the reader came for those."""
    models = [each for each in _rated(board) if each.model]
    if not models or board.stages:
        return ""
    best, task = models[0], board.kind.name
    level = [each for each in models if each.entry in best.tied_with]
    if level:
        return _no_best_model([best, *level], board)
    who = best.entry
    if len(models) > 1:
        who = f"Among the models, {short(best.entry, board)} plays best. It"
    said = f"{who} {board.scoring.verb}s {_rate(best)} of its {task}s"
    loss = best.figures[board.scoring.loss].value
    if loss is not None:
        said += f" and loses {number(loss)} guesses a {task} to perfect play"
    return f"{said} ({'; '.join(best.cautions)})." if best.cautions else f"{said}."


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
    forfeited = figures.outcomes[Outcome.FORFEITED]
    if forfeited:
        said.append(f"Forfeits {forfeited:,} of {counted(figures.played, task)}.")
    if figures.faults_per_game:
        fault, rate = next(iter(figures.faults_per_game.items()))
        kind = "fault" if figures.graded else "protocol fault"
        said.append(f"Its commonest {kind} is “{in_words(fault)}”, {number(rate)} a {task}.")
    if not said and figures.successes is not None:
        said.append(f"{figures.scoring.verb.title()}s {_successes(figures)}.")
    if figures.seeing:
        said.append(f"It {figures.seeing}.")
    if figures.always_misled:
        said.append("It was shown wrong colours in every game, so it cannot be graded.")
    elif figures.played and not figures.graded:
        said.append("It is not graded, so its loss and clue faults were not measured.")
    return " ".join(said)


def _parts_of_the_loss(figures: Figures) -> dict[str, float]:
    """The loss by theme, or where there are none by turn."""
    if figures.themes:
        losses = {name: own[figures.scoring.loss].value for name, own in figures.themes.items()}
        return {f"on “{in_words(theme)}”": loss or 0 for theme, loss in losses.items()}
    parts = {f"on guess {turn}": loss for turn, loss in enumerate(figures.loss_by_turn, 1)}
    return parts | {STOPPING_LOSS.meaning: figures[STOPPING_LOSS].value or 0}


def _no_best_model(level: Sequence[Standing], board: Leaderboard) -> str:
    first, *others = (each.entry for each in level)
    by_rate = sorted(level, key=lambda each: each.figures[board.scoring.success].value or 0)
    span = " to ".join(dict.fromkeys([_rate(by_rate[0]), _rate(by_rate[-1])]))
    tie = f"{short(first, board)} cannot be told from {listed(others, board)}"
    rates = f"They {board.scoring.verb} {span} of their {board.kind.name}s"
    return f"Among the models none is shown to be best: {tie}. {rates}."


def _rated(board: Leaderboard) -> list[Standing]:
    return [each for each in board.standings if each.figures.successes is not None]


def _rate(standing: Standing) -> str:
    return percent(standing.figures[standing.figures.scoring.success].value)


def _successes(figures: Figures) -> str:
    return f"{figures.successes:,} of {counted(figures.played, figures.kind.name)}"
