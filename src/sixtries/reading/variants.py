"""`sixtries.variant`: the game's own function, but that each list may be a file."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from os import PathLike, fspath

from sixtries.game import variants
from sixtries.game.letters import Alphabet
from sixtries.game.lexicon import Lexicon
from sixtries.game.rules import Mode, Rules
from sixtries.reading.columns import GivenColumns, Named

File = str | PathLike[str]


def variant(
    name: str = variants.DEFAULT,
    *,
    length: int | None = None,
    max_guesses: int | None = None,
    mode: Mode | str | None = None,
    lexicon: Lexicon | str | None = None,
    answers: Sequence[str] | File | None = None,
    guesses: Sequence[str] | File | None = None,
    weights: Mapping[str, float] | File | None = None,
    past: Sequence[str] | File | None = None,
    salt: str = "",
    ignore_accents: bool = False,
    keep_letters: str = "",
    lies: int | None = None,
    mechanic: Callable[[Lexicon, int, Mode], Rules] | None = None,
    column: GivenColumns = None,
) -> variants.Variant:
    """Give a standard variant, or with any rule changed a custom one that has an id of its own.

    `answers` and `guesses` each replace that half of the lexicon, and answers are always accepted.
    Answers that are mostly not English keep the English guesses only if `lexicon` names them.
    `weights` gives the answers and how likely each is, and `past` makes those that were used less
    likely. Each of the four may be a file's path, whose columns `column` can name.
    With `ignore_accents`, é is e, but for the letters in `keep_letters`. `lies` is how many
    tiles of each row show a wrong colour. `mechanic` is a subclass of `Rules` of your own.
    """
    variants.check_one_source_of_answers(answers, weights)
    spelling, named = Alphabet.of((), ignore_accents, keep_letters), Named.of(column)
    wanted = length or (lexicon.length if isinstance(lexicon, Lexicon) else None)
    one_file = isinstance(answers, str | PathLike) and answers == guesses and not named.names
    # The readers are loaded only for a file, since every command loads this module.
    if isinstance(weights, str | PathLike):
        from sixtries.reading.weights import read_weights

        weights = read_weights(fspath(weights), wanted, spelling, named)
    if isinstance(answers, str | PathLike):
        from sixtries.reading.words import read_list

        answers = read_list(fspath(answers), wanted, spelling, named, "secret")
    if one_file:
        guesses = answers
    if isinstance(guesses, str | PathLike):
        from sixtries.reading.words import read_list

        own = variants.length_of(dict(weights) if weights is not None else answers, spelling)
        guesses = read_list(fspath(guesses), own or wanted, spelling, named, "guesses")
        length = variants.length_of(guesses, spelling)
    elif not wanted and answers is None and weights is None:
        length = variants.length_of(guesses, spelling)
    make = partial(
        variants.variant,
        name,
        length=length,
        max_guesses=max_guesses,
        mode=mode,
        lexicon=lexicon,
        answers=answers,
        guesses=guesses,
        weights=weights,
        salt=salt,
        ignore_accents=ignore_accents,
        keep_letters=keep_letters,
        lies=lies,
        mechanic=mechanic,
    )
    if isinstance(past, str | PathLike):
        from sixtries.reading.words import read_past

        past = read_past(fspath(past), make().rules.lexicon, named)
    return make(past=past)
