"""Named rule sets. The four standard names are TextArena's; the words and scores are not."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sixtries.errors import InputError, choice, unknown
from sixtries.game.letters import Alphabet
from sixtries.game.lexicon import Lexicon, load_lexicon
from sixtries.game.lies import LyingRules, rules_with
from sixtries.game.rules import Mode, Rules
from sixtries.game.weights import added_up

DEFAULT = "Wordle-v0"


class _Named(NamedTuple):
    length: int
    max_guesses: int
    mode: Mode
    offset: float = 0.0
    lies: int = 0
    opener: bool = False


# Variants that share a word list start half a pool apart, so that a split repeats no secret.
STANDARD = {
    "Wordle-v0": _Named(5, 6, Mode.NORMAL),
    "Wordle-v0-hardcore": _Named(5, 6, Mode.STRICT, offset=0.5),
    "Wordle-v0-long": _Named(7, 9, Mode.NORMAL),
    "Wordle-v0-long-hardcore": _Named(7, 9, Mode.STRICT, offset=0.5),
}
LYING = "Wordle-v0-lying"
NAMED = STANDARD | {LYING: _Named(5, 9, Mode.NORMAL, lies=1, opener=True)}


@dataclass(frozen=True)
class Variant:
    """Rules, and the way in which seeds become secrets. The id changes whenever either does."""

    id: str
    rules: Rules
    offset: float = 0.0  # where in a pool the seeds start, as a share of it
    salt: str = field(default="", repr=False)
    opener: bool = False  # each task gives a first row, with a word drawn at random
    # Nobody said what is accepted, and English would not do, so only the answers are.
    lacks_guesses: bool = field(default=False, repr=False, compare=False)

    def check_fair_to_models(self) -> None:
        """Refuse a list that accepts only its answers, unless the user asked for that.

        A model cannot see the list, so it would forfeit on real words of the language.
        """
        if self.lacks_guesses:
            raise InputError(
                "most of the answers are not in the English word list, so a model needs --guesses "
                "to say what is accepted: give it a dictionary of their language, or the same "
                "file; for English names or jargon, give --lexicon english"
            )


def variant(
    name: str = DEFAULT,
    *,
    length: int | None = None,
    max_guesses: int | None = None,
    mode: Mode | str | None = None,
    lexicon: Lexicon | str | None = None,
    answers: Sequence[str] | None = None,
    guesses: Sequence[str] | None = None,
    weights: Mapping[str, float] | None = None,
    past: Iterable[str] | None = None,
    salt: str = "",
    ignore_accents: bool = False,
    keep_letters: str = "",
    lies: int | None = None,
    mechanic: Callable[[Lexicon, int, Mode], Rules] | None = None,
) -> Variant:
    """Give a standard variant, or with any rule changed a custom one that has an id of its own.

    `sixtries.variant`, which also reads files, explains the options.
    """
    if name not in NAMED:
        raise unknown("variant", name, NAMED)
    base = NAMED[name]
    if keep_letters and not ignore_accents:
        raise InputError("letters are kept apart anyway: add --ignore-accents, or keep none")
    check_one_source_of_answers(answers, weights)
    if weights is not None:
        weights = _as_mapping(weights)
        answers = list(weights)
    answers, guesses = _without_blanks(answers), _without_blanks(guesses)
    alphabet = Alphabet.of([*(answers or ()), *(guesses or ())], ignore_accents, keep_letters)
    lexicon_named, lacks_guesses = lexicon is not None, False
    if not isinstance(lexicon, Lexicon):
        if length is None:
            length = length_of(answers, alphabet) or base.length
        lexicon = load_lexicon(lexicon, length)
    alphabet = replace(alphabet, turkish=alphabet.turkish or lexicon.alphabet.turkish)
    if answers is None and lexicon.is_weighted:
        weights = dict(zip(lexicon.answers, lexicon.weights, strict=True))
    if answers is not None or guesses is not None:
        own = Lexicon.of(lexicon.answers if answers is None else answers, alphabet=alphabet)
        if guesses is None:
            lacks_guesses = not _guesses_suit(lexicon, own, lexicon_named)
            guesses = () if lacks_guesses else lexicon.guesses
        lexicon = _weighed(Lexicon.of(own.answers, guesses, alphabet=alphabet), weights)
    elif ignore_accents:
        bare = Lexicon.of(lexicon.answers, lexicon.guesses, lexicon.name, alphabet)
        lexicon = _weighed(bare, weights)
    if past is not None:
        lexicon = lexicon.after(_words_used(past))
    if length not in (None, lexicon.length):
        raise InputError(f"the words have {lexicon.length} letters, not {length}: drop the length")
    limit = base.max_guesses if max_guesses is None else max_guesses
    if base.opener and limit < 2:
        raise InputError(f"{name} gives the first row, so its guess limit must be 2 or more")
    mode = base.mode if mode is None else choice(Mode, "mode", mode)
    rules = rules_with(base.lies if lies is None else lies, lexicon, limit, mode)
    if mechanic is not None:
        if not rules.is_plain:
            raise InputError("lies are a mechanic of their own: give them, or yours")
        rules = mechanic(lexicon, limit, mode)
    usual = rules_with(base.lies, load_lexicon(None, base.length), base.max_guesses, base.mode)
    own_id = name if rules == usual and not salt else _custom_id(rules, base, salt)
    return Variant(own_id, rules, base.offset, salt, base.opener, lacks_guesses)


def check_one_source_of_answers(answers: object, weights: object) -> None:
    if answers is not None and weights is not None:
        raise InputError("--weights gives the answers too: give no --answers with it")


def length_of(words: Iterable[str] | None, alphabet: Alphabet) -> int | None:
    """Give the number of letters in the first of the words, if there are any."""
    return next((len(alphabet.fold(word)) for word in words or () if word.strip()), None)


def _as_mapping(weights: Mapping[str, float]) -> dict[str, float]:
    """Take whatever `dict` takes, such as pairs or a pandas series."""
    try:
        found = dict(weights)
    except (TypeError, ValueError):
        found = {}
    if not found or not all(isinstance(word, str) and word.strip() for word in found):
        raise InputError("weights must give words their numbers, as in {'crane': 3, 'blase': 1}")
    return found


def _words_used(past: Iterable[str]) -> list[str]:
    words = list(past) if isinstance(past, Iterable) else [past]
    for word in words:
        if not isinstance(word, str):
            raise InputError(f"past holds {word!r:.40}: give a list of words, or a file's path")
    return words


def _weighed(lexicon: Lexicon, weights: Mapping[str, float] | None) -> Lexicon:
    """Spellings that are one word in the lexicon's alphabet have their weights added up."""
    if weights is None:
        return lexicon
    fold = lexicon.alphabet.fold
    return lexicon.with_weights(added_up((fold(word), weight) for word, weight in weights.items()))


def _without_blanks(words: Sequence[str] | None) -> list[str] | None:
    return None if words is None else [word for word in words if word.strip()]


def _custom_id(rules: Rules, base: _Named, salt: str) -> str:
    """An id that changes with all that decides the games. Runs hold it, so it must not change."""
    shape = f"{rules.length}x{rules.max_guesses}-{rules.mode}"
    words = rules.lexicon.checksum
    if rules.mechanic == LyingRules.mechanic:
        shape += f"-lies{rules.lies}"
    elif not rules.is_plain:
        shape += f"-{rules.mechanic}"
        words += f" {rules.options()}"
    if base.opener:
        shape += "-opener"
    if rules.alphabet.ignore_accents:
        words += f" bare {rules.alphabet.kept}"
    digest = hashlib.sha256(f"{shape} {words} {base.offset} {salt}".encode()).hexdigest()
    return f"Wordle-{shape}-{digest[:8]}"


def as_variant(of: Variant | str) -> Variant:
    return variant(of) if isinstance(of, str) else of


def _guesses_suit(base: Lexicon, own: Lexicon, named: bool) -> bool:
    """Whether the base's guesses go with answers that came without any.

    They do if half of the answers are English. A base that the user named need only be of the
    answers' length and script.

    Half parts the languages well. At five letters `english` holds 78% of Debian's English list,
    and at most 29% of its French, Spanish, German, Italian or Dutch, or of its English names.
    Of each language's commonest words by wordfreq, up to 1,000, it holds 94% against at most 43%.
    """
    if own.length != base.length:
        return False
    if named:
        return not set("".join(own.answers)).isdisjoint("".join(base.guesses))
    # Not the NYT's guesses, which hold over half of the commonest French words.
    english = load_lexicon("english", own.length).accepted
    return 2 * len(english.intersection(own.answers)) >= len(own.answers)
