"""A leaderboard in sentences, each of which says no more than its figures do."""

from collections.abc import Sequence
from typing import NamedTuple

from sixtries.report.names import short_names
from sixtries.review.clue_faults import ClueFault
from sixtries.review.figures import counted, in_series, in_words, number, percent
from sixtries.review.standings import Leaderboard, Standing

NAMES_LISTED = 3
# Perfect play commits these too, whenever it probes with a word that cannot be the secret.
PROBING = (
    ClueFault.REUSED_ABSENT,
    ClueFault.DROPPED_CORRECT,
    ClueFault.DROPPED_PRESENT,
    ClueFault.REPEATED_POSITION,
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
        if (score := getattr(each, board.ranked_by)) is not None:
            ends += getattr(each, f"{board.ranked_by}_ci") or [score]
    return Scale(min(ends, default=0) - 0.1, max(ends, default=0) + 0.1)


def short(entry: str, board: Leaderboard) -> str:
    """An entry's name without its model's, where the leaderboard has only one."""
    return short_names({each.entry: each.model for each in board.standings})[1][entry]


def listed(entries: Sequence[str], board: Leaderboard) -> str:
    names = [short(entry, board) for entry in entries[:NAMES_LISTED]]
    names += [f"{len(entries) - NAMES_LISTED} more"] * (len(entries) > NAMES_LISTED)
    return in_series(names)


def place(standing: Standing) -> str:
    return "–".join(map(str, dict.fromkeys(standing.places or ("-",))))


def headline(board: Leaderboard) -> str:
    played = [each for each in board.standings if each.played]
    if not played:
        return "No game has been played yet."
    first = played[0]
    name = short(first.entry, board)
    if len(played) == 1:
        return f"{name} won {first.won:,} of {counted(first.played, 'game')}."
    if first.tied_with:
        return f"{name} leads, but cannot be told from {listed(first.tied_with, board)}."
    return f"{name} plays best."


def best_model(board: Leaderboard) -> str:
    """Baselines tend to lead, and the reader came for the models."""
    models = [each for each in board.standings if each.model and each.played]
    if not models:
        return ""
    best = models[0]
    name = short(best.entry, board)
    who = f"Among the models, {name} is placed highest. It" if models[1:] else best.entry
    said = f"{who} wins {percent(best.win_rate)} of its games"
    if best.loss_per_game is not None:
        said += f" and loses {number(best.loss_per_game)} guesses a game to perfect play"
    return said + (f" ({'; '.join(best.cautions)})." if best.cautions else ".")


def reason(standing: Standing) -> str:
    """Where an entry's guesses went."""
    said = []
    if standing.loss_per_game == 0:
        said.append("Every move was a best move.")
    elif standing.loss_per_game is not None:
        parts = {f"on guess {n}": loss for n, loss in enumerate(standing.loss_by_turn, 1)}
        parts["by stopping early"] = standing.forfeit_loss or 0
        most = max(parts, key=parts.__getitem__)
        lost = f"Loses {number(standing.loss_per_game)} guesses a game"
        said.append(f"{lost}, most {most} ({number(parts[most])}).")
    if standing.forfeited:
        said.append(f"Forfeits {standing.forfeited:,} of {counted(standing.played, 'game')}.")
    if fault := next((name for name in standing.faults if name not in PROBING), None):
        rate = number(standing.faults_per_game[fault])
        said.append(f"Its commonest slip is “{in_words(fault)}”, {rate} a game.")
    return " ".join(said) or f"Wins {standing.won:,} of {counted(standing.played, 'game')}."
