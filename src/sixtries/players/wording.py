"""The versions of the prompts, each as one value.

A stored run resumes in the version in which it began, and its journal knows each request by a
checksum. So a released wording never changes, nor do its files: to say something else, add a row.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from sixtries.errors import unknown
from sixtries.game.rules import Rules

PROMPTS = Path(__file__).parent / "prompts"


@dataclass(frozen=True, kw_only=True)
class Wording:
    """A wording holds what one version of the prompts says, and what its tools can do."""

    version: int
    folder: Path  # has a template for each level
    restated_rules: Mapping[Path, Path]  # a mechanic's own `template`, and the file sent instead
    example_by_default: bool

    # These follow the instructions.
    how_to_read_a_picture: str
    before_shots_as_turns: str
    before_shots_as_text: str

    # These answer a bad step at a level with tools.
    bad_arguments: str  # may name the {error} and the tool's {usage}
    bad_json: str  # may name the tool's {usage}
    no_call_after_the_end: str  # may name the {error}

    # These shape the explorer's tools.
    look_tells_changes: bool
    type_can_submit: bool

    def rules_template(self, rules: Rules) -> Path:
        """Return the file in which this wording states these rules."""
        return self.restated_rules.get(rules.template, rules.template)


_FIRST = Wording(
    version=1,
    folder=PROMPTS / "v1",
    restated_rules={Rules.template: PROMPTS / "v1" / "rules.jinja"},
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
WORDINGS = {wording.version: wording for wording in (_FIRST, _SECOND)}


def wording_of(version: int | str) -> Wording:
    """Return the wording with this number, which may be given as a user typed it."""
    for wording in WORDINGS.values():
        if str(wording.version) == str(version):
            return wording
    raise unknown("prompt version", str(version), [str(number) for number in WORDINGS])
