"""Options that mean the same in every command."""

import json
from typing import Annotated

from cyclopts import Group, Parameter

from sixtries.reading import selection

RayOption = Annotated[
    str | None,
    Parameter(help="Work on Ray: at this address, or with none at RAY_ADDRESS or on this machine."),
]
JsonFlag = Annotated[bool, Parameter(name="--json", help="Print one JSON document.")]


def group(title: str, place: int) -> Parameter:
    """For a dataclass whose fields are options: they are listed together, under this title."""
    return Parameter(name="*", group=Group(title, sort_key=place))


RuleOptions = Annotated[selection.RuleOptions, group("Rules", 5)]
TaskOptions = Annotated[selection.TaskOptions, group("Tasks", 4)]
NO_RULES, NO_TASKS = selection.RuleOptions(), selection.TaskOptions()


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))
