"""The running exchange with a model that calls tools, and what it remembers."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec

from sixtries.errors import InputError, describe
from sixtries.game.tasks import spread
from sixtries.game.wordle import GameOverError
from sixtries.limits import read_json
from sixtries.models.protocol import Message, Picture, Reply, Request, ToolCall, ToolSpec
from sixtries.players.prompting import Prompt, choices, spoken
from sixtries.players.protocol import RefereedGame, StepError, ToolUse
from sixtries.players.settings import Context, Settings
from sixtries.players.toolkit.calling import STYLES, BadStepError, registry
from sixtries.players.toolkit.tool import Tool, ToolError
from sixtries.players.views import Pictured

_STATUSES = {"won": "won", "win": "won", "lost": "lost", "loss": "lost", "lose": "lost"}
MOST_CHOICES = 80  # in a tool's schema, which is part of the prompt


@dataclass(frozen=True)
class RememberedStep:
    said: str  # beside the calls
    uses: tuple[ToolUse, ...]
    messages: tuple[Message, ...]  # the reply and its results, as they would be sent back


def recall(opening: Message, steps: Sequence[RememberedStep], settings: Settings) -> list[Message]:
    """Return the conversation after the system prompt.

    A shortened memory is a fresh conversation that tells of the past. Cutting turns out of the old
    one would not do: providers sign a model's thinking, and refuse a history that was edited.
    """
    if settings.memory == "full" or not steps:
        return [opening, *(message for step in steps for message in step.messages)]
    window = len(steps) if settings.memory == "log" else settings.memory.window
    kept = steps if settings.memory == "summary" else steps[-window:]
    shown = list(opening.pictures)
    for step in kept:
        for message in step.messages:
            shown += message.pictures
    opening = replace(opening, pictures=tuple(shown[-1:]))  # the latest that it remembers
    if settings.memory == "log":
        return [replace(opening, text=f"{opening.text}\n\n{_as_log(steps)}".strip())]
    recent = list(enumerate(steps, 1))[-window:]
    earlier = _digest(steps[:-window]) if settings.memory == "summary" else []
    write = _as_json if settings.context is Context.JSON else _as_text
    return [replace(opening, text=f"{opening.text}\n\n{write(earlier, recent)}")]


def _digest(steps: Sequence[RememberedStep]) -> list[ToolUse]:
    """Return the latest result of each different call, all of which the model was shown."""
    latest: dict[tuple[str, str], ToolUse] = {}
    for use in (use for step in steps for use in step.uses if use.error is None):
        latest.pop((use.tool, use.arguments), None)
        latest[use.tool, use.arguments] = use
    return list(latest.values())


def _as_log(steps: Sequence[RememberedStep]) -> str:
    """Write every action with its result, and none of the model's reasoning."""
    uses = ((number, use) for number, step in enumerate(steps, 1) for use in step.uses)
    return "\n".join(f"Step {n}: {use.tool} {use.arguments} -> {use.result}" for n, use in uses)


def _as_text(earlier: list[ToolUse], recent: list[tuple[int, RememberedStep]]) -> str:
    def line(use: ToolUse) -> str:
        return f"You called {use.tool} {use.arguments}:\n{use.result}" if use.tool else use.result

    parts = ["\n".join(["Summary of your earlier steps:", *map(line, earlier)])] if earlier else []
    for number, step in recent:
        said = [f"You said: {step.said}"] if step.said else []
        parts.append("\n".join([f"Step {number}", *said, *map(line, step.uses)]))
    return "\n\n".join([*parts, "Take your next step."])


def _as_json(earlier: list[ToolUse], recent: list[tuple[int, RememberedStep]]) -> str:
    def entry(use: ToolUse) -> dict[str, object]:
        arguments: object = use.arguments
        with suppress(ValueError):
            arguments = read_json(use.arguments)
        return {"tool": use.tool, "args": arguments, **json.loads(use.result)}

    steps = [
        {"step": number, "said": step.said, "calls": [entry(use) for use in step.uses]}
        for number, step in recent
    ]
    summary = {"summary": [entry(use) for use in earlier]} if earlier else {}
    return json.dumps({**summary, "steps": steps}, ensure_ascii=False)


class ToolConversation:
    """It offers a model tools, carries out its calls, and remembers them.

    The first of the tools is the one that plays a word, if any does.
    """

    def __init__(
        self, settings: Settings, prompt: Prompt, tools: Sequence[Tool], address: str = ""
    ) -> None:
        self._settings, self._prompt, self._address = settings, prompt, address
        self._style = STYLES[settings.calling]
        self._tools = {each.spec.name: each for each in tools}
        self._opening: list[Message] = []
        self._steps: list[RememberedStep] = []

    async def request(self, game: RefereedGame) -> Request:
        board, specs = await game.board(), [each.spec for each in self._tools.values()]
        if not self._opening:
            self._prompt = self._prompt.for_kind(game.kind)
            self._opening = [
                *self._prompt.opening(board, registry(specs)),
                self._prompt.turn(board, address=self._address),
            ]
        words = choices(board, self._settings.assist)
        if words:
            specs[0] = _constrained_to(specs[0], spread(words, MOST_CHOICES))
        past = recall(self._opening[-1], self._steps, self._settings)
        return self._style.request(spoken(*self._opening[:-1], *past), specs)

    async def act(self, game: RefereedGame, reply: Reply) -> None:
        """Carry out every call in order, and answer each, with an error if need be."""
        try:
            calls = self._style.calls(reply)
        except BadStepError as bad:
            told = str(bad)
            if "end_game" in self._tools and (await game.board()).over:
                told = self._prompt.wording.no_call_after_the_end.format(error=told)
            uses = [ToolUse("", "", self._error(told), bad.kind)]
            game.note(uses[0])
            results = [Message("user", uses[0].result)]
        else:
            pictures: list[Picture] = []
            uses = []
            for call in calls:
                uses.append(await self.carry_out(game, call, pictures))
                game.note(uses[-1])
            results = [self._style.result(c, u.result) for c, u in zip(calls, uses, strict=True)]
            if pictures:  # which most providers take only in a user's turn
                turn = results.pop() if results[-1].role == "user" else Message("user", "")
                results.append(replace(turn, pictures=tuple(pictures)))
        said = replace(reply.as_message(), calls=tuple(map(_sendable, reply.calls)))
        self._steps.append(RememberedStep(reply.text, tuple(uses), (said, *results)))

    async def carry_out(
        self, game: RefereedGame, call: ToolCall, pictures: list[Picture]
    ) -> ToolUse:
        """Make one call, which the caller is to note. Any picture is added to `pictures`."""
        kind = None
        try:
            given = await self._run(game, call)
            if isinstance(given, Pictured):
                pictures.append(given.picture)
                given = given.text
            result = self._written(given)
        except BadStepError as bad:
            result, kind = self._error(str(bad)), bad.kind
        except ToolError as error:
            result = self._error(str(error))
        return ToolUse(call.name, call.arguments, result, kind)

    async def _run(self, game: RefereedGame, call: ToolCall) -> object:
        if call.name not in self._tools:
            message = f"There is no tool {call.name[:40]!r}. Use one of {', '.join(self._tools)}."
            raise BadStepError(StepError.UNKNOWN_TOOL, message)
        chosen, wording = self._tools[call.name], self._prompt.wording
        try:
            arguments = chosen.check(_respelt(call.name, read_json(call.arguments.strip() or "{}")))
        except msgspec.ValidationError as error:
            said = wording.bad_arguments.format(error=error, usage=chosen.usage)
            raise BadStepError(StepError.BAD_ARGUMENTS, said) from error
        except ValueError as error:
            said = wording.bad_json.format(usage=chosen.usage)
            raise BadStepError(StepError.BAD_JSON, said) from error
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


def _respelt(tool: str, arguments: object) -> object:
    """The tools that end a game also take `win` and `loss`, which published prompts ask for."""
    if tool not in ("end_game", "finish") or not isinstance(arguments, dict):
        return arguments
    status = _STATUSES.get(str(arguments.get("status")).lower())
    return arguments | {"status": status} if status else arguments


def _json(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value, enc_hook=str), ensure_ascii=False)


def _constrained_to(spec: ToolSpec, words: tuple[str, ...]) -> ToolSpec:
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
