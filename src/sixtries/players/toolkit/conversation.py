"""The running exchange with a model that calls tools. No reply can crash it."""

import json
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from sixtries.errors import InputError, describe
from sixtries.game.wordle import GameOverError
from sixtries.limits import read_json
from sixtries.models.protocol import Message, Reply, Request, ToolCall, ToolSpec
from sixtries.players.prompting import Prompt, choices
from sixtries.players.protocol import RefereedGame, StepError, ToolUse
from sixtries.players.settings import Context, Settings
from sixtries.players.toolkit.calling import STYLES, BadStepError, registry
from sixtries.players.toolkit.memory import Step, recall
from sixtries.players.toolkit.tool import Tool, ToolError
from sixtries.sampling import spread

MOST_CHOICES = 80  # in a tool's schema, which is part of the prompt


class Conversation:
    """The first of the tools is the one that plays a word, if any does."""

    def __init__(
        self, settings: Settings, prompt: Prompt, tools: Sequence[Tool], address: str = ""
    ) -> None:
        self._settings, self._prompt, self._address = settings, prompt, address
        self._style = STYLES[settings.calling]
        self._tools = {each.spec.name: each for each in tools}
        self._opening: list[Message] = []
        self._steps: list[Step] = []

    async def request(self, game: RefereedGame) -> Request:
        board, specs = await game.board(), [each.spec for each in self._tools.values()]
        if not self._opening:
            self._opening = [
                *self._prompt.opening(board, registry(specs)),
                self._prompt.turn(board, address=self._address),
            ]
        if words := choices(board, self._settings.assist):
            specs[0] = _held_to(specs[0], spread(words, MOST_CHOICES))
        past = recall(self._opening[-1], self._steps, self._settings)
        return self._style.request([*self._opening[:-1], *past], specs)

    async def act(self, game: RefereedGame, reply: Reply) -> None:
        """Carry out every call in order, and answer each, with an error if need be."""
        try:
            calls = self._style.calls(reply)
        except BadStepError as bad:
            uses = [ToolUse("", "", self._error(str(bad)), bad.kind)]
            game.note(uses[0])
            results = [Message("user", uses[0].result)]
        else:
            uses = [await self._use(game, call) for call in calls]
            results = [self._style.result(c, u.result) for c, u in zip(calls, uses, strict=True)]
        said = replace(reply.as_message(), calls=tuple(map(_sendable, reply.calls)))
        self._steps.append(Step(reply.text, tuple(uses), (said, *results)))

    async def _use(self, game: RefereedGame, call: ToolCall) -> ToolUse:
        kind = None
        try:
            result = self._written(await self._run(game, call))
        except BadStepError as bad:
            result, kind = self._error(str(bad)), bad.kind
        except ToolError as error:
            result = self._error(str(error))
        use = ToolUse(call.name, call.arguments, result, kind)
        game.note(use)
        return use

    async def _run(self, game: RefereedGame, call: ToolCall) -> object:
        if call.name not in self._tools:
            message = f"There is no tool {call.name[:40]!r}. Use one of {', '.join(self._tools)}."
            raise BadStepError(StepError.UNKNOWN_TOOL, message)
        chosen = self._tools[call.name]
        try:
            arguments = chosen.check(read_json(call.arguments.strip() or "{}"))
        except msgspec.ValidationError as error:
            raise BadStepError(StepError.BAD_ARGUMENTS, f"Bad arguments: {error}") from error
        except ValueError as error:
            raise BadStepError(StepError.BAD_JSON, "The arguments are not valid JSON.") from error
        try:
            return await chosen.run(game, arguments)
        except (ToolError, InputError):
            raise
        except GameOverError:
            raise ToolError("The game is over.") from None
        except Exception as error:  # a model will find the arguments that a user's tool fails on
            raise BadStepError(StepError.BAD_ARGUMENTS, describe(error)) from error

    def _written(self, result: object) -> str:
        if self._settings.context is Context.JSON:
            return _json({"result": result})
        return _json(result) if type(result).__str__ is object.__str__ else str(result)

    def _error(self, message: str) -> str:
        raw = self._settings.context is Context.JSON
        return _json({"error": message}) if raw else f"Error: {message}"


def _json(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value, enc_hook=str), ensure_ascii=False)


def _held_to(spec: ToolSpec, words: tuple[str, ...]) -> ToolSpec:
    word = {**spec.parameters["properties"]["word"], "enum": list(words)}
    return replace(spec, parameters={**spec.parameters, "properties": {"word": word}})


def _sendable(call: ToolCall) -> ToolCall:
    """Servers refuse a history in which a call's arguments are not a JSON object."""
    try:
        if isinstance(read_json(call.arguments), dict):
            return call
    except ValueError:
        pass
    return replace(call, arguments=json.dumps({"invalid_json": call.arguments}))
