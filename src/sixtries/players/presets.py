"""The players that put a model to work, by name, with their settings."""

import copy
import hashlib
import inspect
import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, fields, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints

from sixtries.errors import InputError, choice, unknown
from sixtries.files import load_code, names_code
from sixtries.game.board import Board
from sixtries.game.feedback import Row
from sixtries.game.kinds import TaskKind
from sixtries.game.notation import FeedbackFormat
from sixtries.game.tasks import Task
from sixtries.models.protocol import Reply
from sixtries.players import explorer
from sixtries.players.agent import Agent
from sixtries.players.chat import Chat
from sixtries.players.demonstration import as_call, in_calls, reasoning
from sixtries.players.prompting import Prompt
from sixtries.players.protocol import Dialogue, PlayerInfo, RefereedGame, converse
from sixtries.players.router import Router
from sixtries.players.settings import PROMPT_VERSION, Assist, Calling, Settings, Toolset
from sixtries.players.teacher import Shots
from sixtries.players.toolkit.tool import Tool, tool, unwrapped
from sixtries.players.toolkit.toolsets import extra_tools
from sixtries.players.tools import ToolCaller
from sixtries.players.wording import wording_of
from sixtries.players.workflow import Workflow

_AGENT = Settings(toolset=Toolset.KEYPAD, strategy=True, board_summary=True)
PRESETS = {
    "chat": Settings(feedback=FeedbackFormat.EMOJI),
    "workflow": Settings(),
    "router": Settings(),
    "tools": Settings(toolset=Toolset.GUESS),
    "agent": _AGENT,
    "agent-json": replace(_AGENT, calling=Calling.PROMPT),
    "explorer": Settings(),
}
_TEXT_LEVELS: dict[str, Callable[[Settings, Prompt], Dialogue]] = {
    "chat": Chat,
    "workflow": Workflow,
    "router": Router,
}
_TYPES = get_type_hints(Settings) | {"toolset": Toolset}
_SWITCH = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}
_BESIDE_SETTINGS = ("prompt", "tools", "shots")
TEXT_OPTIONS = ("feedback", "assist", "prompt", "shots", "prompt_version", "example", "verbatim")
OPTIONS = (*(each.name for each in fields(Settings)), *_BESIDE_SETTINGS)
TOOL_OPTIONS = tuple(option for option in OPTIONS if option != "sight")
EXPLORER_OPTIONS = (
    "calling",
    "memory",
    "context",
    "prompt",
    "tools",
    "sight",
    "prompt_version",
    "example",
)
_TAKEN = ("guess_word", "click_word", "read_game_board", "clear_word", "end_game")
_SOLVERS = ("check_word", "list_candidates", "best_guess")


def options_of(preset: str) -> tuple[str, ...]:
    if preset == "explorer":
        return EXPLORER_OPTIONS
    return TEXT_OPTIONS if preset in _TEXT_LEVELS else TOOL_OPTIONS


class ModelPlayer:
    """A model player is a preset with some settings changed. Its label names every change."""

    def __init__(
        self, preset: str, options: Mapping[str, Any], version: int = PROMPT_VERSION
    ) -> None:
        """`version` is that of the prompts, unless the options name one."""
        for option in options:
            if option not in options_of(preset):
                raise unknown(f"{preset} setting", option, options_of(preset))
        changes = {k: _parsed(k, v) for k, v in options.items() if k not in _BESIDE_SETTINGS}
        self.name, self._options = preset, options
        wording = wording_of(changes.get("prompt_version", version))
        usual = replace(PRESETS[preset], prompt_version=version, example=wording.example_by_default)
        explores = preset == "explorer"
        self._settings = replace(usual, **changes)
        if self._settings.assist is Assist.CHOICES and self._settings.calling is Calling.PROMPT:
            raise InputError(
                "JSON asked for in a prompt constrains no decoding: use calling schema"
            )
        self._tools = _tools(options.get("tools", ()), explorer.TOOLS if explores else _TAKEN)
        file = options.get("prompt")
        template = preset if preset in _TEXT_LEVELS or explores else "tools"
        self.shots = _shots(options.get("shots", 0))
        self._prompt = Prompt(template, self._settings, file).with_shots(Shots(self.shots))
        self.info = PlayerInfo(
            name=preset,
            changes=self._changes(usual),
            prompt_file=self._prompt.file_checksum,
            settings=self._stored_settings(),
            assists=self._assists(),
            explores=explores,
            guesses_every_call=preset in ("chat", "workflow"),
        )

    def _changes(self, usual: Settings) -> dict[str, str]:
        """Return all that differs from the usual settings, as a name shows it."""
        before = asdict(usual)
        changes = {
            key: _shown(value)
            for key, value in asdict(self._settings).items()
            if value != before[key]
        }
        if self._tools:
            changes["tools"] = "+".join(each.spec.name for each in self._tools)
        if self._options.get("prompt"):
            changes["prompt"] = Path(self._options["prompt"]).name
        if self.shots:
            changes["shots"] = str(self.shots)
        return changes

    def _stored_settings(self) -> dict[str, Any]:
        """Return the settings by which a resume knows that this player is the same."""
        every = asdict(self._settings)
        every["tools"] = [_name_and_checksum(each) for each in self._tools]
        every["prompt"] = self._prompt.checksum
        every["shots"] = self.shots
        return {
            key: str(value) if isinstance(value, str) else value
            for key, value in every.items()
            if key in options_of(self.name)
        }

    def _assists(self) -> list[str]:
        assists = []
        if self._settings.assist is not Assist.NONE:
            assists.append(str(self._settings.assist))
        assists += [each.spec.name for each in self._tools]
        if self.shots:
            assists.append(f"shots={self.shots}")
        return assists

    def in_version(self, version: int) -> "ModelPlayer":
        """Return this player for a run that began in that version of the prompts."""
        return self if version == PROMPT_VERSION else ModelPlayer(self.name, self._options, version)

    def check_kind(self, kind: TaskKind) -> None:
        """Refuse help that would hand over the answer to such a task."""
        if self._prompt.wording.framing(kind).takes_help:
            return
        given = [f"the tool {each.spec.name}" for each in self._tools if each.spec.name in _SOLVERS]
        if self._settings.assist is not Assist.NONE:
            given.append(f"the assist {self._settings.assist}")
        if given:
            raise InputError(f"{given[0]} would give the answer to a {kind.name} away: drop it")

    def for_run(self, tasks: Sequence[Task], seed: int) -> tuple["ModelPlayer", str | None]:
        """Return this player with shots that hold no secret of these tasks, and their checksum."""
        for rules in {task.variant.rules for task in tasks}:
            self._prompt.display.check(rules)
        if not self.shots:
            return self, None
        if not all(task.secret for task in tasks):
            raise InputError("a shot could hold a secret that is not known to us: drop the shots")
        shots = Shots(self.shots, seed, frozenset(task.secret for task in tasks))
        # Played now, since a search would hold up every game in play.
        variants = sorted({task.variant.id: task.variant.rules for task in tasks}.items())
        rows = [turn.row for _, rules in variants for game in shots.games(rules) for turn in game]
        changed = copy.copy(self)
        changed._prompt = self._prompt.with_shots(shots)
        return changed, hashlib.sha256(" ".join(map(str, rows)).encode()).hexdigest()[:16]

    def demonstrate(self, board: Board, row: Row, reasoned: bool) -> list[Reply]:
        """Return the replies with which a model would play this row, from first to last."""
        why = reasoning(board, row.word) if reasoned else ""
        if self.name in _TEXT_LEVELS:
            return [Reply(self._prompt.reply(board, row.word, why))]
        return in_calls(self._settings, board, row, why, self.info.explores)

    def step(self, tool: str, arguments: Mapping[str, object]) -> Reply:
        """Return the reply with which a model would make this call."""
        return as_call(self._settings, "", tool, arguments, "call")

    def dialogue(self) -> Dialogue:
        """Return a fresh Dialogue for one game."""
        if self.name in _TEXT_LEVELS:
            return _TEXT_LEVELS[self.name](self._settings, self._prompt)
        if self.info.explores:
            return explorer.Explorer(self._settings, self._prompt, self._tools)
        level = Agent if self._settings.toolset is Toolset.KEYPAD else ToolCaller
        return level(self._settings, self._prompt, self._tools)

    async def play(self, game: RefereedGame) -> None:
        self.check_kind(game.kind)
        await converse(self.dialogue(), game)


def _parsed(option: str, value: object) -> Any:
    if option == "prompt_version":
        return wording_of(str(value)).version
    value_type = _TYPES[option]
    if issubclass(value_type, StrEnum):
        return choice(value_type, option, str(value))
    if value_type is not bool:
        return value_type(str(value))
    if str(value).lower() not in _SWITCH:
        raise unknown(f"{option} value", str(value), ("yes", "no"))
    return _SWITCH[str(value).lower()]


def _shots(value: object) -> int:
    if not re.fullmatch(r"[0-9]{1,3}", str(value)):
        raise InputError(f"shots must be a whole number from 0 to 999, not {value}")
    return int(str(value))


def _name_and_checksum(made: Tool) -> str:
    """Return a tool's name and a checksum, so that a resume notices when it was rewritten."""
    function, *bound = unwrapped(made.function)
    source = ""
    with suppress(OSError, TypeError):  # a function typed at the prompt has none
        source = inspect.getsource(function)
    if isinstance(made.function, partial):  # an object's repr would differ in every process
        source += json.dumps(bound, default=lambda each: type(each).__name__, skipkeys=True)
    return f"{made.spec.name}:{hashlib.sha256(f'{made.spec}{source}'.encode()).hexdigest()[:8]}"


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def _tools(given: Any, taken: Sequence[str]) -> list[Tool]:
    """Make tools of functions, shipped names or `file.py:function`. A string joins them by `+`."""
    if isinstance(given, str):
        given = given.split("+")
    elif callable(given):
        given = [given]
    found: list[Tool] = []
    for each in given:
        if each in ("", "none"):
            continue
        made: object = each
        if isinstance(each, str):
            made = load_code(each) if names_code(each) else extra_tools().get(each)
        if not callable(made):
            raise unknown("tool", str(each), [*extra_tools(), "FILE.py:FUNCTION"])
        made = tool(made)
        if made.spec.name in (*taken, *(other.spec.name for other in found)):
            raise InputError(f"there are two tools called {made.spec.name}: rename or drop one")
        found.append(made)
    return found
