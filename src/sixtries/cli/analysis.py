"""The commands that ask the engine about one game: `hint` and `review`."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated

from cyclopts import Parameter

from sixtries.cli.options import NO_RULES, JsonFlag, RuleOptions, group, print_json
from sixtries.engine import DEFAULT_EFFORT, Engine, Move, OnProgress, book_advice, engine_for
from sixtries.errors import InputError, warn
from sixtries.game.rules import MAX_ECHO, Mode, Rules
from sixtries.game.typed_rows import read_board, read_feedback, shared_from_hard_mode
from sixtries.review import familiar
from sixtries.review.analysis import best_few, reviewed

MAX_PASTE = 100_000  # bytes

Typed = Annotated[str, Parameter(allow_leading_hyphen=True)]  # for `-`, and colours such as -y--g

SHOWN = 5  # moves, unless --top says otherwise


@group("Search", 6)
@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    effort: float = DEFAULT_EFFORT
    """The work allowed on one position, in about seconds of one core: 10, or inf for no limit."""
    threads: int | None = None
    """By default one for each core."""
    fresh: bool = False
    """Use neither the opening book nor the disk cache."""

    @contextmanager
    def engine(self, rules: Rules, must_win: bool = False) -> Iterator[Engine]:
        """One that shows the progress of a long search, and says afterwards if it lacks a book."""

        @cache
        def bar() -> OnProgress:
            from sixtries.report.terminal.progress import Bar  # which a quick search does without
            from sixtries.report.terminal.screen import console

            return stack.enter_context(Bar(console(stderr=True), steady=False)).show

        work, threads, stored = self.effort, self.threads, not self.fresh
        engine = engine_for(rules, effort=work, threads=threads, must_win=must_win, stored=stored)
        with ExitStack() as stack:
            engine.on_progress = lambda *progress: bar()(*progress)
            yield engine
        if engine.lacks_book:
            warn(book_advice(rules.lexicon))


NO_SEARCH = SearchOptions()


def typed_text(arguments: Sequence[str]) -> str:
    """The arguments as one text, in which `-` stands for standard input."""
    for argument in arguments:
        if argument.startswith("-") and argument != "-" and not read_feedback(argument):
            raise InputError(f"unknown option {argument[:MAX_ECHO]}: see --help")
    return " ".join(f"\n{_pasted()}\n" if argument == "-" else argument for argument in arguments)


def _pasted() -> str:
    # Squares that come through a pipe are UTF-8, whatever code page Windows would assume.
    return sys.stdin.buffer.read(MAX_PASTE).decode("utf-8", "replace")


def hint(
    *rows: Typed,
    guess: str | None = None,
    top: int | None = None,
    must_win: bool = False,
    search: SearchOptions = NO_SEARCH,
    rules: RuleOptions = NO_RULES,
    as_json: JsonFlag = False,
) -> None:
    """Show the words that are left and the best moves, or what one move is worth.

    Unless you name a variant or a list, any everyday word can be the secret, a rare one seldom.

    For example:
      sixtries hint crane:apaac
      sixtries hint CRANE=BYBBG store 10012 --mode hard
      sixtries hint --guess adieu --json
      sixtries hint crane:apaac --past used.txt
      sixtries hint crane:apaac south:pcaca --lies 1

    Args:
        rows: Each word with its colours: c/p/a, G/Y/B, G/Y/X, 2/1/0 or squares. - reads a pipe.
        guess: Search only this move.
        top: How many moves to find: 5, or 1 with --json.
        must_win: Count only strategies that never lose.
    """
    board = read_board(typed_text(rows), rules.for_people().resolve().rules, under_way=True)
    with search.engine(board.rules, must_win) as engine:
        if guess is not None:
            moves = [engine.evaluate(board, board.rules.alphabet.fold(guess))]
            substitute = None
        else:
            moves = best_few(engine, board, (1 if as_json else SHOWN) if top is None else top)
            substitute = familiar.substitute_for(engine, board, moves[0])
    if not as_json:
        from sixtries.report.terminal.moves import print_hint
        from sixtries.report.terminal.screen import console

        print_hint(console(), board, moves, substitute)
        return
    words, source = board.candidates()
    weights = board.rules.lexicon.by_weight(words)
    first = moves[0]
    best = None if first.total is None and guess is None else first.word
    ranked = [{"guess": move.word, **_value(move)} for move in moves]
    found = {"candidates": len(words), "best": best, **_value(first), "moves": ranked}
    left = {"source": source, "words": list(weights), "weights": list(weights.values())}
    print_json(found | left | {"weight": first.weight, "everyday": familiar.as_json(substitute)})


def _value(move: Move) -> dict[str, object]:
    return {"total": move.total, "expected": move.expected, "exact": move.exact}


def review(
    *rows: Typed,
    secret: str | None = None,
    search: SearchOptions = NO_SEARCH,
    rules: RuleOptions = NO_RULES,
    as_json: JsonFlag = False,
) -> None:
    """Grade one game: what each guess cost against perfect play, and how lucky it was.

    For example:
      sixtries review --secret abbey crane kebab abbey
      sixtries review crane:aapap KEBAB=BYGYY abbey 22222
      pbpaste | sixtries review - crane kebab abbey

    Args:
        rows: The guesses, with their colours or with share text. - reads standard input.
        secret: The answer, in place of the colours.
    """
    from sixtries.report.terminal.analysis import print_review  # which `hint --json` does without
    from sixtries.report.terminal.moves import print_substitutes
    from sixtries.report.terminal.screen import console

    text = typed_text(rows)
    if shared_from_hard_mode(text) and rules.mode is None and rules.variant is None:
        warn("The share text has a star: grading in hard mode.")
        rules = replace(rules, mode=Mode.HARD)
    variant = rules.for_people().resolve()
    board = read_board(text, variant.rules, secret)
    if len(board.rows) <= variant.opener:
        raise InputError(
            "give the guesses, as in: sixtries review --secret abbey crane kebab abbey"
        )
    with search.engine(board.rules) as engine:
        game = reviewed(engine, board, secret, variant.opener)
        substitutes = familiar.substitutes_in(engine, board, game)
    if not as_json:
        print_review(console(), board, game, secret)
        print_substitutes(console(), board, game, substitutes)
        return
    moves = familiar.moves_as_json(game, substitutes)
    print_json({"outcome": board.outcome, "score": game.score, **game.totals(), "moves": moves})
