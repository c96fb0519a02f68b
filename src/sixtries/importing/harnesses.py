"""The logs of other harnesses. Each has a reader, and types for the fields that it reads."""

import json
import re
from collections.abc import Callable
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from sixtries.environment.wording import read_answer
from sixtries.errors import InputError, needs_extra
from sixtries.files import read_text
from sixtries.game.puzzles import is_puzzle_id
from sixtries.importing import cells
from sixtries.importing.dates import day_of
from sixtries.importing.logged import (
    Claim,
    Games,
    Logged,
    LoggedTurn,
    OtherGameError,
    Taken,
    check_is_wordle,
    replies_in,
)
from sixtries.importing.transcripts import message_of
from sixtries.limits import MAX_FILE_BYTES
from sixtries.models.protocol import Message, Reply, ToolCall, Usage
from sixtries.reading.documents import loads

T = TypeVar("T")
Count = Annotated[int, Meta(ge=0, le=2**53)]
Seconds = Annotated[float, Meta(ge=0, le=1e15)]

HEAD_BYTES = 4096  # of a file, by which its harness is known


def _shaped(value: Any, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"it is not as its harness writes it: {error}") from None


def _document(text: str | bytes, shape: type[T]) -> T:
    try:
        return _shaped(loads(text), shape)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " if error.lineno > 1 else ""
        cause = f"it is not valid JSON at {place}column {error.colno} ({error.msg})"
        raise InputError(f"it is malformed: {cause}") from None


# WordleBench


class _BenchGame(Struct, rename="camel"):
    word: str
    guesses: list[str]
    solved: bool | None = None
    tokens: Count | None = None
    time_ms: Seconds | None = None


class _BenchModel(Struct):
    id: Any
    games: list[Any]


class _Bench(Struct):
    metadata: dict[str, Any]
    models: list[_BenchModel]


def wordlebench(path: Path) -> Games:
    """It keeps no colours and no replies, and gives 0 for tokens that it does not know."""
    document = _document(read_text(path), _Bench)

    def game(model: Any, written: Any) -> Logged:
        if not isinstance(model, str):
            raise InputError("its model has no name: give it one under 'id'")
        each = _shaped(written, _BenchGame)
        return Logged(
            secret=each.word,
            turns=[LoggedTurn(word) for word in each.guesses],
            model=model,
            date=_day(document.metadata.get("runDate")),
            tokens=each.tokens or None,
            seconds=(each.time_ms or 0) / 1000,
            claims=[Claim("solved", "outcome", each.solved, won=each.solved)],
        )

    for place, model in enumerate(document.models, 1):
        name = model.id if isinstance(model.id, str) else f"model {place}"
        for number, each in enumerate(model.games, 1):
            yield f"game {number} of {name}", partial(game, model.id, each)


def _day(timestamp: object) -> str | None:
    found = re.match(r"\d{4}-\d\d-\d\d", str(timestamp))
    return found[0] if found else None


# clembench


class _ClemEvent(Struct):
    sender: str = field(name="from")
    receiver: str = field(name="to")
    action: dict[str, Any]
    timestamp: Any = None


class _ClemEpisode(Struct):
    turns: list[list[_ClemEvent]]
    players: dict[str, str | dict[str, Any]]
    meta: dict[str, Any] = {}
    success: Any = field(default=None, name="Success")


class _ClemInstance(Struct):
    target_word: str


_CLEM_ROW = re.compile(r"^guess ?[=:] *(\w+)\s*\nguess_feedback ?[=:] *(.+)", re.MULTILINE)


def clembench(path: Path) -> Games:
    """An episode's `interactions.json`. The game master notes each guess that it accepts."""
    yield "", partial(_clem_game, path)


def _clem_game(path: Path) -> Logged:
    episode = _document(read_text(path), _ClemEpisode)
    events = [event for turn in episode.turns for event in turn]
    _check_clem_is_wordle(episode, events, path)
    turns: list[LoggedTurn] = []
    told: list[Message] = []
    notes = []
    for event in events:
        said = str(event.action.get("content"))
        if (event.sender, event.receiver) == ("GM", "Player 1"):
            told.append(Message("user", said))
        elif event.sender == "Player 1":
            meant = "".join(re.findall(r"(?i)guess:[ \t]*(\w+)", said)[-1:])
            turns.append(LoggedTurn(meant, None, Taken.REFUSED, Reply(said), tuple(told)))
            told = []
        elif (event.sender, event.receiver) == ("GM", "GM"):
            notes.append(said)
            row = _CLEM_ROW.search(said)
            if row and turns:
                shown = cells.colours(row[2])
                turns[-1] = turns[-1]._replace(guess=row[1], shown=shown, taken=Taken.ACCEPTED)

    player = episode.players.get("Player 1", "")  # in older logs, "Word Guesser (MODEL)"
    model = player.get("model_name") if isinstance(player, dict) else player.partition("(")[2][:-1]
    results = re.findall(r"game_result = (\w+)", "\n".join(notes))
    written = results[-1] if results else episode.success
    return Logged(
        secret=_clem_secret(path, notes),
        turns=turns,
        model=model if model and isinstance(model, str) else None,
        date=_day(events[0].timestamp) if events else None,
        claims=[Claim("game_result", "outcome", written, won=cells.won(written))],
    )


def _check_clem_is_wordle(episode: _ClemEpisode, events: list[_ClemEvent], path: Path) -> None:
    """An older episode does not name its game. Its folder does, or else its messages tell."""
    if episode.meta.get("game_name"):
        check_is_wordle(str(episode.meta["game_name"]))
        return
    folder = path.resolve().parent.parent.parent.name
    if "wordle" in folder.lower():
        check_is_wordle(folder)
        return
    said = [str(each.action.get("content")).lower() for each in events if each.sender == "GM"]
    if not any("guess_feedback" in each for each in said):
        raise OtherGameError(folder or "another game")
    if "clue:" in said[0]:
        raise OtherGameError("wordle_withclue")


def _clem_secret(path: Path, notes: list[str]) -> str:
    instance = path.with_name("instance.json")
    noted = re.search(r"^target_word = (\w+)", "\n".join(notes), re.MULTILINE)
    if noted and not instance.exists():
        return noted[1]
    return _document(read_text(instance), _ClemInstance).target_word


# verifiers


class _OlderRollout(Struct):
    prompt: list[Any]
    completion: list[Any]
    answer: str
    check_answer_reward_func: float | None = None


def verifiers_results(path: Path) -> Games:
    """Its older `results.jsonl`, of TextArena's Wordle, in a folder `ENVIRONMENT--MODEL/RUN`."""
    environment, _, model = path.resolve().parent.parent.name.partition("--")

    def game(line: bytes) -> Logged:
        if model:
            check_is_wordle(environment)
        row = _document(line, _OlderRollout)
        messages = [message_of(each) for each in (*row.prompt, *row.completion)]
        turns = []
        for (told, reply), (after, _) in pairwise(
            replies_in([*messages, Message("assistant", "")])
        ):
            word = "".join(re.findall(r"\[(\w+)\]", reply.text.rpartition("<guess>")[2])[:1])
            answer = "".join(each.text for each in after)
            # An answer can open with an earlier row, and with the refusals since.
            news = re.split(r"\[GAME\] \[\w+\]", answer)[-1]
            taken = Taken.REFUSED if not word or "invalid move" in news else Taken.ACCEPTED
            shown = re.findall(rf"{' '.join(word[:20].upper())}\n([GYX ]+)", news) if word else []
            colours = cells.colours(shown[-1]) if shown else None
            turns.append(LoggedTurn(word, colours, taken, Reply(reply.text), told))
        reward = row.check_answer_reward_func
        return Logged(
            secret=row.answer,
            turns=turns,
            model=model.replace("--", "/") or None,
            claims=[Claim("check_answer_reward_func", "outcome", reward, won=cells.won(reward))],
        )

    return _by_line(path, game)


class _TraceUsage(Struct):
    prompt_tokens: Count = 0  # without the cached ones
    completion_tokens: Count = 0
    cached_input_tokens: Count | None = None
    reasoning_tokens: Count | None = None

    def ours(self) -> Usage:
        cached = self.cached_input_tokens or 0
        read, reasoning = self.prompt_tokens + cached, self.reasoning_tokens or 0
        return Usage(read, self.completion_tokens, None, reasoning, cached)


class _TraceCall(Struct):
    node: int | None = None
    usage: _TraceUsage | None = None
    finish_reason: str | None = None


class _TraceNode(Struct):
    message: dict[str, Any]


class _TraceInfo(Struct):
    secret: str
    rows: list[tuple[str, str]]


class _TraceTaskData(Struct):
    id: str
    env_id: str


class _TraceTask(Struct):
    data: _TraceTaskData


class _TraceAgent(Struct):
    config: dict[str, Any]


class _TraceTiming(Struct):
    start: float | None = None


class _Trace(Struct):
    task: _TraceTask
    nodes: list[_TraceNode]
    calls: list[_TraceCall]
    info: _TraceInfo
    agent: _TraceAgent
    timing: _TraceTiming
    ok: bool


class _Traces(Struct):
    traces: Annotated[list[_Trace], Meta(min_length=1)]


def verifiers_traces(path: Path) -> Games:
    """The `traces.jsonl` of our taskset, whose `info` has the rows that were accepted."""

    def game(line: bytes) -> Logged:
        trace = _document(line, _Traces).traces[0]
        _refuse_puzzle(trace.task.data.id)
        nodes = [node.message for node in trace.nodes]
        messages = list(map(message_of, nodes))
        own = (number for number, each in enumerate(messages) if each.role == "assistant")
        calls = {call.node: call for call in trace.calls}
        turns = []
        for number, (told, said) in zip(own, replies_in(messages), strict=True):
            call = calls.get(number, _TraceCall())
            reply = Reply(
                said.text,
                str(nodes[number].get("reasoning_content") or ""),
                truncated=call.finish_reason == "length",
                usage=call.usage.ours() if call.usage else Usage(),
            )
            word = read_answer(said.text, cut_off=reply.truncated)
            word = word if isinstance(word, str) else ""
            turns.append(LoggedTurn(word, None, Taken.REFUSED, reply, told))
        model, start = trace.agent.config.get("model"), trace.timing.start
        return Logged(
            secret=trace.info.secret,
            turns=_with_rows(turns, trace.info.rows),
            model=model if isinstance(model, str) else None,
            variant=trace.task.data.env_id,
            date=day_of(start) if start else None,
            error=None if trace.ok else "the rollout failed",
        )

    return _by_line(path, game)


def _by_line(path: Path, game: Callable[[bytes], Logged]) -> Games:
    with path.open("rb") as file:
        for number in count(1):
            line = file.readline(MAX_FILE_BYTES + 1)
            if not line:
                return
            if len(line) > MAX_FILE_BYTES:
                limit = f"a game may take {MAX_FILE_BYTES >> 20} MB"
                raise InputError(f"line {number} is too long, and ends the reading: {limit}")
            if line.strip():
                yield f"line {number}", partial(game, line)


# Inspect


def inspect_log(path: Path) -> Games:
    """A log of our Inspect task, in either of Inspect's formats."""
    with needs_extra("inspect", "reading an Inspect log"):
        from inspect_ai.log import read_eval_log

    try:
        log = read_eval_log(str(path), resolve_attachments=True)
    except Exception as error:  # of its archive, its JSON or its schema, each with its own kinds
        cause = str(error).partition("\n")[0][:100]
        raise InputError(f"Inspect cannot read it ({cause}): restore it") from None
    for sample in log.samples or ():
        yield f"sample {sample.id}, epoch {sample.epoch}", partial(_inspect_game, log.eval, sample)


def _inspect_game(run: Any, sample: Any) -> Logged:
    if "env_id" not in (sample.metadata or {}):
        raise OtherGameError(run.task)
    score = (sample.scores or {}).get("outcome")
    if sample.error or score is None or "secret" not in (score.metadata or {}):
        raise InputError("it failed or was not scored, so its log holds no secret")
    _refuse_puzzle(str(sample.id))
    outputs = (each.output for each in sample.events if each.event == "model")
    used = (output.usage for output in outputs if output.choices)  # a failed attempt has none
    messages = [Message(each.role, each.text, _calls(each)) for each in sample.messages]
    thoughts = (_reasoning(each) for each in sample.messages if each.role == "assistant")
    turns = []
    for (told, said), thought in zip(replies_in(messages), thoughts, strict=True):
        reply = Reply(said.text, thought, said.calls, usage=_inspect_usage(next(used, None)))
        words = [str(json.loads(call.arguments).get("word", "")) for call in said.calls]
        turns.append(LoggedTurn(words[0] if words else None, None, Taken.REFUSED, reply, told))
        turns += [LoggedTurn(word, None, Taken.REFUSED) for word in words[1:]]
    rows = [row.partition(":")[::2] for row in (score.answer or "").split()]
    return Logged(
        secret=str(score.metadata["secret"]),
        turns=_with_rows(turns, rows),
        model=run.model,
        variant=str(sample.metadata["env_id"]),
        date=_day(run.created),
        seconds=sample.total_time or 0.0,
    )


def _inspect_usage(usage: Any) -> Usage:
    """Inspect's `input_tokens` leaves out those that were read from a cache or written to one."""
    if usage is None:
        return Usage()
    cached, written = usage.input_tokens_cache_read or 0, usage.input_tokens_cache_write or 0
    read = usage.input_tokens + cached + written
    return Usage(read, usage.output_tokens, None, usage.reasoning_tokens or 0, cached)


def _reasoning(message: Any) -> str:
    parts = [] if isinstance(message.content, str) else message.content
    thoughts = (part for part in parts if part.type == "reasoning")
    return "\n".join((part.summary or "") if part.redacted else part.reasoning for part in thoughts)


def _calls(message: Any) -> tuple[ToolCall, ...]:
    """List a message's calls, or for a tool's result the call that it answers."""
    if message.role == "tool":
        return (ToolCall(message.function or "", "{}", message.tool_call_id or ""),)
    made = getattr(message, "tool_calls", None) or ()
    return tuple(ToolCall(each.function, json.dumps(each.arguments), each.id) for each in made)


def _refuse_puzzle(task: str) -> None:
    if is_puzzle_id(task):
        raise InputError("it is a puzzle, and import takes only whole games")


def _with_rows(turns: list[LoggedTurn], rows: list[tuple[str, str]]) -> list[LoggedTurn]:
    """Accept the attempts that the rows bear out."""
    found, waiting = [], list(rows)
    for turn in turns:
        if waiting and (turn.guess or "").strip().lower() == waiting[0][0]:
            turn = turn._replace(shown=cells.colours(waiting.pop(0)[1]), taken=Taken.ACCEPTED)
        found.append(turn)
    return found + [LoggedTurn(word, cells.colours(shown)) for word, shown in waiting]


def recognise(path: Path) -> str | None:
    """Return the name of the harness that wrote a file, if it is one of these."""
    if path.name == "interactions.json" or path.suffix == ".eval":
        return "inspect" if path.suffix == ".eval" else "clembench"
    with path.open("rb") as file:
        line = file.readline(MAX_FILE_BYTES)
        head = line[:HEAD_BYTES] + file.read(HEAD_BYTES)
    try:
        keys = msgspec.json.decode(line, type=dict[str, msgspec.Raw]).keys()
    except (ValueError, RecursionError):
        keys = {}.keys()
    if "traces" in keys:
        return "verifiers"
    if {"prompt", "completion", "answer"} <= keys and re.search(rb"<guess>\s*\[", line):
        return "verifiers-results"
    if b'"runDate"' in head and (b'"wordCount"' in head or b'"models"' in head):
        return "wordlebench"
    return "inspect" if b'"eval"' in head and b'"task_id"' in head else None
