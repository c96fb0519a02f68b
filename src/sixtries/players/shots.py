"""Example games for a prompt: `--shots N`.

A player never sees its secret, so a run's shots are chosen beforehand, clear of all its secrets.
Every game then opens alike, which gives nothing away and lets a provider cache the opening.
"""

import random
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from sixtries.errors import InputError
from sixtries.game.rules import Rules
from sixtries.players.teacher import Teacher, Turn, held_out
from sixtries.sampling import derive_seed

Game = list[Turn]
TRIES = 30  # games played in search of each shot


@dataclass(frozen=True)
class Shots:
    count: int = 0
    seed: int = 0
    secrets: frozenset[str] = frozenset()  # of the run

    def games(self, rules: Rules) -> list[Game]:
        """The engine's wins on train words. None guesses a test word or a secret of the run."""
        return _games(self, rules) if self.count else []


@lru_cache(maxsize=64)
def _games(shots: Shots, rules: Rules) -> list[Game]:
    barred = shots.secrets | held_out(rules.lexicon)
    pool = [word for word in rules.lexicon.answers if word not in barred]
    pool.sort(key=lambda word: derive_seed(shots.seed, word))
    played = (
        Teacher().play(rules, word, pool, random.Random(derive_seed(shots.seed, word)))
        for word in pool[: TRIES * shots.count]
    )
    clean = (game for game in played if barred.isdisjoint(turn.row.word for turn in game))
    found = list(islice((game for game in clean if game[-1].row.won), shots.count))
    if len(found) < shots.count:
        raise InputError(
            f"this run's secrets leave too few train words for {shots.count} shots: "
            "play a test split, or lower --limit or --shots"
        )
    return found
