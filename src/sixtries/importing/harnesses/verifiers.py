"""The traces of our verifiers taskset, and verifiers' older results of TextArena's Wordle."""

import re
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from sixtries.environment.wording import read_answer
from sixtries.errors import InputError
from sixtries.importing import cells
from sixtries.importing.dates import day_of
from sixtries.importing.harnesses.shared import Count, document_in, with_rows
from sixtries.importing.logged import (
    Claim,
    Games,
    Logged,
    LoggedTurn,
    Taken,
    answered_replies_in,
    check_is_wordle,
    replies_in,
    task_and_own_rows,
)
from sixtries.importing.transcripts import message_of
from sixtries.limits import MAX_FILE_BYTES
from sixtries.models.protocol import Reply, Usage


class _OlderRollout(Struct):
    prompt: list[Any]
    completion: list[Any]
    answer: str
    check_answer_reward_func: float | None = None


def older_results(path: Path) -> Games:
    """Its older `results.jsonl`, of TextArena's Wordle, in a folder `ENVIRONMENT--MODEL/RUN`."""
    environment, _, model = path.resolve().parent.parent.name.partition("--")

    def game(line: bytes) -> Logged:
        if model:
            check_is_wordle(environment)
        row = document_in(line, _OlderRollout)
        messages = [message_of(each) for each in (*row.prompt, *row.completion)]
        turns = []
        for told, reply, after in answered_replies_in(messages):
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
            claims=[Claim("check_answer_reward_func", reward, won=cells.won(reward))],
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
    outcome: str | None = None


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


def traces(path: Path) -> Games:
    """The `traces.jsonl` of our taskset, whose `info` has the rows that were accepted."""

    def game(line: bytes) -> Logged:
        trace = document_in(line, _Traces).traces[0]
        task, rows = task_and_own_rows(trace.task.data.id, trace.info.rows, trace.info.outcome)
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
            turns=with_rows(turns, rows),
            task=task,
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
