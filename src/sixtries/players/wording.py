"""The versions of the prompts, each as one value.

A stored run resumes in the version in which it began, and its journal knows each request by a
checksum. So a released wording never changes, nor do its files. To say something else:

1. Copy the levels' templates to a new folder under `prompts/`, with any new statement of the rules.
2. Add a `Wording` to `WORDINGS`.
3. Raise `PROMPT_VERSION` in `settings.py`, so that new runs use it.

Version 2 asks a puzzle as a whole game, and does not say that a guess may ignore the clues.
Version 1 also lacks the aim and the line on common words, and tells the agent to play a word that
fits. Both ask a riddle in the words of version 3.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from sixtries.errors import unknown
from sixtries.game.endings import Ending
from sixtries.game.kinds import WHOLE_GAME, Riddle, TaskKind
from sixtries.game.lies import LyingRules
from sixtries.game.rules import Rules

PROMPTS = Path(__file__).parent / "prompts"


@dataclass(frozen=True, kw_only=True)
class Framing:
    """A framing holds how a kind of task is put to a model, beside its level's template."""

    statement: Path | None = None  # is sent in place of the rules
    row: str = "Round"  # what a row is called in a list of them
    takes_help: bool = True  # whether the clues may be summed up, or the words that fit be told
    # What introduces shots that are tasks of this kind. With none, they are whole games.
    before_own_shots: str | None = None
    # An adapter says these.
    instructions: str | None = None  # a template, in place of its usual one
    given_rows: str = "The game has begun:\n{rows}\nGuesses left: {guesses_left}"
    verdicts: tuple[str, str] | None = None  # on a right and a wrong {word}, in place of its row


_AS_A_GAME = Framing()
_AS_A_RIDDLE = Framing(
    statement=PROMPTS / "v3" / "riddle.jinja",
    row="Row",
    takes_help=False,  # either would be the whole answer
    before_own_shots=(
        "The first riddles here are examples, with other secrets. A program wrote their replies,"
        " which check the answer and do not show how to find it."
    ),
    instructions="{{ rules }}\n\n{{ how_to_guess }}",
    given_rows="{rows}\n\nWhich word is the secret?",
    verdicts=("{word} is the secret.", "{word} is not the secret. The word was {secret}."),
)


@dataclass(frozen=True, kw_only=True)
class Wording:
    """A wording holds what one version of the prompts says, and what its tools can do."""

    version: int
    folder: Path  # has a template for each level
    restated_rules: Mapping[Path, Path]  # a mechanic's own `template`, and the file sent instead
    framings: Mapping[str, Framing]  # by the names of the kinds that are not put as a game is
    tells_of_one_move: bool  # in such a task; a chat then gets all the rows in one turn
    example_by_default: bool

    # These follow the instructions.
    how_to_read_a_picture: str  # may name the blank form of a {reading}
    before_shots_as_turns: str
    before_shots_as_text: str

    # These answer a bad step at a level with tools.
    bad_arguments: str  # may name the {error} and the tool's {usage}
    bad_json: str  # may name the tool's {usage}
    no_call_after_the_end: str  # may name the {error}

    # These shape the explorer's tools.
    look_tells_changes: bool
    type_can_submit: bool

    def for_kind(self, kind: TaskKind) -> "Wording":
        """Return the wording in which a run of this version asks such a task.

        That is this one, unless the kind is younger: then it is the first that can state it.
        """
        able = (each for each in (self, *WORDINGS.values()) if kind.name in each.framings)
        return next(able, self)

    def framing(self, kind: TaskKind) -> Framing:
        return self.for_kind(kind).framings.get(kind.name, _AS_A_GAME)

    def statements(self) -> list[Path]:
        """Return the files that state its rules and tasks, of which a run holds a checksum."""
        of_kinds = [each.statement for each in self.framings.values() if each.statement]
        return [*(self.restated_rules.values() or [Rules.template]), *of_kinds]

    def rules_template(self, rules: Rules, kind: TaskKind = WHOLE_GAME) -> Path:
        """Return the file in which this wording states such a task under these rules."""
        restated = self.restated_rules.get(rules.template, rules.template)
        return self.framing(kind).statement or restated


def is_one_move(kind: TaskKind) -> bool:
    """Tell whether such a task ends with its first accepted word, whatever guesses are left."""
    return kind.ending is Ending.MOVES_MADE


def facts_of_kind(kind: TaskKind) -> dict[str, object]:
    """Return the names by which a template knows what is asked."""
    return {"kind": kind.name, "one_move": is_one_move(kind)}


_FIRST = Wording(
    version=1,
    folder=PROMPTS / "v1",
    restated_rules={Rules.template: PROMPTS / "v1" / "rules.jinja"},
    framings={},
    tells_of_one_move=False,
    example_by_default=True,
    how_to_read_a_picture=(
        "You are shown the board only as a picture. Whenever you get one, first write down what you"
        " read, with a line for each coloured row from the top: READ:, the row's word, and the"
        " colour of each tile from left to right."
    ),
    before_shots_as_turns=(
        "The first games in this conversation are examples, with other secrets, and each ends with"
        " the winning guess. A program generated their replies from the clues."
    ),
    before_shots_as_text=(
        "Example games, with other secrets. A program generated their reasoning from the clues."
    ),
    bad_arguments="Bad arguments: {error}",
    bad_json="The arguments are not valid JSON.",
    no_call_after_the_end="{error}",
    look_tells_changes=False,
    type_can_submit=False,
)
_SECOND = replace(
    _FIRST,
    version=2,
    folder=PROMPTS,
    restated_rules={},
    example_by_default=False,
    bad_arguments="Bad arguments: {error}. {usage}",
    bad_json="The arguments are not valid JSON. {usage}",
    no_call_after_the_end="{error} If the game is over, call end_game.",
    look_tells_changes=True,
    type_can_submit=True,
)
_THIRD = replace(
    _SECOND,
    version=3,
    folder=PROMPTS / "v3",
    restated_rules={
        Rules.template: PROMPTS / "v3" / "rules.jinja",
        LyingRules.template: PROMPTS / "v3" / "lies.jinja",
    },
    framings={Riddle.name: _AS_A_RIDDLE},
    tells_of_one_move=True,
    how_to_read_a_picture=(
        "You are shown the board only as a picture. Whenever you get one, first write down what you"
        " read, with a line for each coloured row from the top: READ:, the row's word, and the"
        " colour of each tile from left to right, as green, yellow or grey. A line has this form:"
        "\n{reading}"
    ),
)
WORDINGS = {wording.version: wording for wording in (_FIRST, _SECOND, _THIRD)}


def wording_of(version: int | str) -> Wording:
    """Return the wording with this number, which may be given as a user typed it."""
    for wording in WORDINGS.values():
        if str(wording.version) == str(version):
            return wording
    raise unknown("prompt version", str(version), [str(number) for number in WORDINGS])
