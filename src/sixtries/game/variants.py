"""Named rule sets. The four standard names are TextArena's; the words and scores are not."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from sixtries.errors import InputError, choice, unknown
from sixtries.game.lexicon import Lexicon, load_lexicon
from sixtries.game.rules import Mode, Rules

DEFAULT = "Wordle-v0"

# Variants that share a word list start half a pool apart, so that a split repeats no secret.
STANDARD = {
    "Wordle-v0": (5, 6, Mode.NORMAL, 0.0),
    "Wordle-v0-hardcore": (5, 6, Mode.STRICT, 0.5),
    "Wordle-v0-long": (7, 9, Mode.NORMAL, 0.0),
    "Wordle-v0-long-hardcore": (7, 9, Mode.STRICT, 0.5),
}


@dataclass(frozen=True)
class Variant:
    """Rules, and the way in which seeds become secrets. The id changes whenever either does."""

    id: str
    rules: Rules
    offset: float = 0.0  # where in a pool the seeds start, as a share of it
    salt: str = field(default="", repr=False)


def variant(
    name: str = DEFAULT,
    *,
    length: int | None = None,
    max_guesses: int | None = None,
    mode: Mode | str | None = None,
    lexicon: Lexicon | str | None = None,
    answers: Sequence[str] | None = None,
    guesses: Sequence[str] | None = None,
    salt: str = "",
) -> Variant:
    """A standard variant, or with any rule changed a custom one that has an id of its own.

    `answers` and `guesses` each replace that half of the lexicon, and answers are always accepted.
    """
    if name not in STANDARD:
        raise unknown("variant", name, STANDARD)
    base_length, base_limit, base_mode, offset = STANDARD[name]
    if not isinstance(lexicon, Lexicon):
        if length is None:
            length = len(answers[0]) if answers else base_length
        lexicon = load_lexicon(lexicon, length)
    if answers is not None or guesses is not None:
        lexicon = _replace_words(lexicon, answers, guesses)
    if length not in (None, lexicon.length):
        raise InputError(f"the words have {lexicon.length} letters, not {length}: drop the length")
    limit = base_limit if max_guesses is None else max_guesses
    rules = Rules(lexicon, limit, base_mode if mode is None else choice(Mode, "mode", mode))
    if not salt and rules == Rules(load_lexicon(None, base_length), base_limit, base_mode):
        return Variant(name, rules, offset)
    shape = f"{rules.length}x{rules.max_guesses}-{rules.mode}"
    digest = hashlib.sha256(f"{shape} {lexicon.checksum} {offset} {salt}".encode()).hexdigest()
    return Variant(f"Wordle-{shape}-{digest[:8]}", rules, offset, salt)


def as_variant(of: Variant | str) -> Variant:
    return variant(of) if isinstance(of, str) else of


def _replace_words(
    base: Lexicon, answers: Sequence[str] | None, guesses: Sequence[str] | None
) -> Lexicon:
    own = Lexicon.of(base.answers if answers is None else answers)
    if guesses is None:
        # English guesses are no use for answers in another script.
        latin = own.length == base.length and any(c.isascii() for w in own.answers for c in w)
        guesses = base.guesses if latin else ()
    return Lexicon.of(own.answers, guesses)
