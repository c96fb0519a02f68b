"""Players that send a model exactly the text that an adapter would, to evaluate what it trained."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sixtries.environment.wording import (
    ANSWER,
    BRACKETS,
    GUESS_WORD,
    OVER,
    THE_WORD,
    TOOL,
    Dialect,
    read_answer,
    read_template,
)
from sixtries.errors import InputError, unknown
from sixtries.game.rules import Rules
from sixtries.limits import read_json
from sixtries.models.protocol import Message, Request, ToolCall, ToolSpec
from sixtries.players.parsing import bracketed_answer, submit
from sixtries.players.prompting import checksum_of_words
from sixtries.players.protocol import PlayerInfo, RefereedGame, StepError, ToolUse
from sixtries.players.settings import FIRST_ADAPTER_VERSION, PROMPT_VERSION
from sixtries.players.wording import wording_of


class _TrlTool(ToolSpec):
    """TRL adds the type of the result, and chat templates print it."""

    def __init__(self, name: str, description: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(name, description, parameters)
        vars(self)["return"] = {"type": "string"}


_WORD = {"type": "string", "description": THE_WORD}
_SCHEMA = {"type": "object", "properties": {"word": _WORD}, "required": ["word"]}
_PUBLISHED = {
    "properties": {"word": {"description": THE_WORD, "title": "Word", "type": "string"}},
    "required": ["word"],
    "title": "Guess",
    "type": "object",
}
# The tool as each framework describes it to a model.
TOOLS = {
    "trl": _TrlTool("guess_word", GUESS_WORD, _SCHEMA),
    "inspect": ToolSpec("guess_word", GUESS_WORD, _SCHEMA | {"additionalProperties": False}),
    "ors": ToolSpec("guess_word", GUESS_WORD, _PUBLISHED),
}
ADAPTERS = (*TOOLS, "verifiers", "textarena")
ADAPTER_OPTIONS = ("prompt", "prompt_version")


class AdapterPlayer:
    """It plays as the framework of its name does.

    Its settings are the adapters' `prompt`, and `prompt_version` for a model that was trained on an
    earlier release.
    """

    def __init__(
        self, name: str, settings: Mapping[str, Any], version: int = PROMPT_VERSION
    ) -> None:
        """`version` is that of the prompts, unless the settings name one."""
        strange = settings.keys() - ADAPTER_OPTIONS
        if strange:
            raise unknown(f"{name} setting", min(strange), ADAPTER_OPTIONS)
        usual, version = version, wording_of(settings.get("prompt_version", version)).version
        if version < FIRST_ADAPTER_VERSION:
            cure = f"give {FIRST_ADAPTER_VERSION} or later"
            raise InputError(f"the player {name} has no prompt version {version}: {cure}")
        file = settings.get("prompt")
        self.name, self._template = name, read_template(file)
        self._settings, self._version = settings, version
        self._dialect: Dialect = {"verifiers": ANSWER, "textarena": BRACKETS}.get(name, TOOL)
        sample = self._dialect.prompt(Rules(), version=version, template=self._template)
        checksum = hashlib.sha256((sample + self._template).encode()).hexdigest()[:16]
        changes = {} if version == usual else {"prompt_version": str(version)}
        if file is not None:  # it is a file's name, or the text itself
            changes["prompt"] = checksum[:8] if str(file) == self._template else Path(file).name
        stored: dict[str, Any] = {"instructions": checksum}
        if version != FIRST_ADAPTER_VERSION:  # runs of that one hold no number
            stored["prompt_version"] = version
        self.info = PlayerInfo(
            name=name,
            settings=stored,
            changes=changes,
            prompt_file=checksum_of_words(self._template) if file is not None else "",
            guesses_every_call=name not in TOOLS,
        )

    def in_version(self, version: int) -> "AdapterPlayer":
        """Return this player for a run that began in that version of the prompts."""
        return AdapterPlayer(self.name, self._settings, max(version, FIRST_ADAPTER_VERSION))

    async def play(self, game: RefereedGame) -> None:
        prompt = self._dialect.prompt(
            game.rules, game.rejections_left, self._version, self._template, game.kind
        )
        prompt += self._dialect.position(await game.board(), game.kind)
        if self.name in TOOLS:
            await _with_tool(game, prompt, TOOLS[self.name])
        elif self.name == "verifiers":
            await _in_turns(game, prompt)
        else:
            await _in_one_message(game, prompt)


async def _with_tool(game: RefereedGame, prompt: str, tool: ToolSpec) -> None:
    """A reply with no call ends the game, as it ends a rollout."""
    messages = [Message("user", prompt)]
    while not (await game.board()).over:
        reply = await game.model.complete(Request(tuple(messages), (tool,)))
        if not reply.calls:
            game.note(ToolUse("", "", "", StepError.NO_ACTION))
            return
        messages.append(reply.as_message())
        for call in reply.calls:
            use = await _answer(game, call)
            game.note(use)
            messages.append(Message("tool", use.result, (call,)))


async def _answer(game: RefereedGame, call: ToolCall) -> ToolUse:
    """A call that cannot be made gets an error in TRL's form, and is no rejection."""

    def failed(kind: StepError, why: str) -> ToolUse:
        return ToolUse(call.name, call.arguments, str({"error": why}), kind)

    if call.name != "guess_word":
        return failed(StepError.UNKNOWN_TOOL, f"Tool {call.name} not found.")
    try:
        arguments = read_json(call.arguments)
    except ValueError:
        return failed(StepError.BAD_JSON, "The arguments are not valid JSON.")
    if not isinstance(arguments, dict) or list(arguments) != ["word"]:
        return failed(StepError.BAD_ARGUMENTS, "guess_word takes one argument, word.")
    if (await game.board()).over:
        return ToolUse(call.name, call.arguments, OVER)
    result = await game.guess(str(arguments["word"] or ""))
    return ToolUse(call.name, call.arguments, TOOL.go_on(await game.board(), result))


async def _in_turns(game: RefereedGame, prompt: str) -> None:
    messages = [Message("user", prompt)]
    while not (await game.board()).over:
        reply = await game.model.complete(Request(tuple(messages)))
        word = read_answer(reply.text, game.rules.alphabet, reply.truncated)
        result = await submit(game, word)
        messages += [reply.as_message(), Message("user", ANSWER.go_on(await game.board(), result))]


async def _in_one_message(game: RefereedGame, prompt: str) -> None:
    """TextArena's observation is the whole game so far, and its wrapper brackets a bare reply."""
    observation = f"\n[GAME] {prompt}"
    while not (await game.board()).over:
        reply = await game.model.complete(Request((Message("user", observation),)))
        action = reply.text if "[" in reply.text or "]" in reply.text else f"[{reply.text}]"
        result = await submit(game, bracketed_answer(action))
        observation += f"\n[Player] {action}\n[GAME] {BRACKETS.go_on(await game.board(), result)}"
