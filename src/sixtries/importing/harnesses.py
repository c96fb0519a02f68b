"""Other harnesses' logs. A reader yields each game's place, and a function that reads the game."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from sixtries.environment.wording import read_answer
from sixtries.errors import InputError, needs_extra
from sixtries.files import read_text
from sixtries.game.puzzles import is_puzzle_id
from sixtries.importing.logged import Logged, LoggedTurn, replies_in
from sixtries.models.protocol import Message, Reply, ToolCall, Usage

Games = Iterator[tuple[str, Callable[[], Logged]]]
_CLEM_COLOURS = {"green": "c", "yellow": "p", "red": "a"}


def wordlebench(path: Path) -> Games:
    """It keeps no colours and no replies, and gives 0 for tokens that it does not know."""
    document = json.loads(read_text(path))

    def game(model: str, each: Any) -> Logged:
        return Logged(
            secret=each["word"],
            turns=[LoggedTurn(word) for word in each["guesses"]],
            model=model,
            date=document["metadata"].get("runDate", "")[:10] or None,
            tokens=each.get("tokens") or None,
            seconds=each.get("timeMs", 0) / 1000,
        )

    for model in document["models"]:
        for number, each in enumerate(model["games"], 1):
            yield f"game {number} of {model['id']}", partial(game, model["id"], each)


def clembench(path: Path) -> Games:
    """An episode's `interactions.json`. The game master logs each guess that it accepts."""

    def game() -> Logged:
        document, turns, told = json.loads(read_text(path)), list[LoggedTurn](), list[Message]()
        events = [event for turn in document["turns"] for event in turn]
        for event in events:
            said = str(event["action"]["content"])
            if (event["from"], event["to"]) == ("GM", "Player 1"):
                told.append(Message("user", said))
            elif event["from"] == "Player 1":
                meant = "".join(re.findall(r"(?i)guess:[ \t]*(\w+)", said)[-1:])
                turns.append(LoggedTurn(meant, refused=True, reply=Reply(said), told=tuple(told)))
                told = []
            elif played := re.search(r"^guess = (\w+)\nguess_feedback = (.+)", said, re.M):
                shown = "".join(_CLEM_COLOURS[name] for name in re.findall(r"<(\w+)>", played[2]))
                turns[-1] = turns[-1]._replace(guess=played[1], shown=shown, refused=False)
        return Logged(
            secret=json.loads(read_text(path.with_name("instance.json")))["target_word"],
            turns=turns,
            model=document["players"]["Player 1"]["model_name"],
            date=events[0]["timestamp"][:10] if events else None,
        )

    yield "", game


def verifiers_results(path: Path) -> Games:
    """Its older `results.jsonl`, of TextArena's Wordle, in a folder `ENVIRONMENT--MODEL/RUN`."""
    folder = path.resolve().parent.parent.name

    def game(line: bytes) -> Logged:
        row = json.loads(line)
        messages = [_message(each) for each in (*row["prompt"], *row["completion"])]
        exchanges, turns = list(replies_in([*messages, Message("assistant", "")])), []
        for (told, reply), (after, _) in pairwise(exchanges):
            word = "".join(re.findall(r"\[(\w+)\]", reply.text.rpartition("<guess>")[2])[:1])
            answer = "".join(each.text for each in after)
            # An answer can open with an earlier row, and with the refusals since.
            news = re.split(r"\[GAME\] \[\w+\]", answer)[-1]
            refused = not word or "invalid move" in news
            shown = re.findall(rf"{' '.join(word.upper())}\n([GYX ]+)", news) if word else []
            colours = "".join(shown[-1:]).replace(" ", "") or None
            turns.append(LoggedTurn(word, colours, refused, Reply(reply.text), told))
        model = folder.partition("--")[2].replace("--", "/") or None
        return Logged(secret=row["answer"], turns=turns, model=model)

    return _by_line(path, game)


def verifiers_traces(path: Path) -> Games:
    """The `traces.jsonl` of our taskset, whose `info` has the rows that were accepted."""

    def game(line: bytes) -> Logged:
        trace = json.loads(line)["traces"][0]
        _refuse_puzzle(trace["task"]["data"]["id"])
        nodes, info = [node["message"] for node in trace["nodes"]], trace["info"]
        own = (number for number, node in enumerate(nodes) if node["role"] == "assistant")
        used = {call.get("node"): call.get("usage") or {} for call in trace["calls"]}
        cut = {call.get("node") for call in trace["calls"] if call.get("finish_reason") == "length"}
        turns = []
        for number, (told, said) in zip(own, replies_in(map(_message, nodes)), strict=True):
            counts = (used.get(number, {}).get(f"{n}_tokens", 0) for n in ("prompt", "completion"))
            thought = nodes[number].get("reasoning_content") or ""
            reply = Reply(said.text, thought, truncated=number in cut, usage=Usage(*counts))
            word = read_answer(said.text, cut_off=reply.truncated)
            turns.append(LoggedTurn(word if isinstance(word, str) else "", None, True, reply, told))
        return Logged(
            secret=info["secret"],
            turns=_with_rows(turns, info["rows"]),
            model=trace["agent"]["config"]["model"],
            variant=trace["task"]["data"]["env_id"],
            date=datetime.fromtimestamp(trace["timing"]["start"], UTC).date().isoformat(),
            error=None if trace["ok"] else "the rollout failed",
        )

    return _by_line(path, game)


def _refuse_puzzle(task: str) -> None:
    if is_puzzle_id(task):
        raise InputError("it is a puzzle, and import takes only whole games")


def inspect_log(path: Path) -> Games:
    """A log of our Inspect task, in either of Inspect's formats."""
    with needs_extra("inspect", "reading an Inspect log"):
        from inspect_ai.log import read_eval_log

    log = read_eval_log(str(path), resolve_attachments=True)

    def game(sample: Any) -> Logged:
        if sample.error or not sample.scores:
            raise ValueError("it failed or was not scored, so its log holds no secret")
        _refuse_puzzle(str(sample.id))
        score, turns = sample.scores["outcome"], []
        used = (each.output.usage for each in sample.events if each.event == "model")
        messages = (Message(each.role, each.text, _calls(each)) for each in sample.messages)
        for told, said in replies_in(messages):
            usage = next(used, None)
            counts = (usage.input_tokens, usage.output_tokens) if usage else ()
            reply = Reply(said.text, calls=said.calls, usage=Usage(*counts))
            words = [str(json.loads(call.arguments).get("word", "")) for call in said.calls]
            turns.append(LoggedTurn(words[0] if words else None, None, True, reply, told))
            turns += [LoggedTurn(word, None, True) for word in words[1:]]
        return Logged(
            secret=score.metadata["secret"],
            turns=_with_rows(turns, [row.split(":") for row in (score.answer or "").split()]),
            model=log.eval.model,
            variant=sample.metadata["env_id"],
            date=log.eval.created[:10],
            seconds=sample.total_time or 0.0,
        )

    for sample in log.samples or ():
        yield f"sample {sample.id}, epoch {sample.epoch}", partial(game, sample)


def _with_rows(turns: list[LoggedTurn], rows: list[list[str]]) -> list[LoggedTurn]:
    """Accept the attempts that the rows bear out."""
    found, waiting = [], list(rows)
    for turn in turns:
        if waiting and (turn.guess or "").strip().lower() == waiting[0][0]:
            turn = turn._replace(shown=waiting.pop(0)[1], refused=False)
        found.append(turn)
    return found + [LoggedTurn(word, shown) for word, shown in waiting]


def _calls(message: Any) -> tuple[ToolCall, ...]:
    """For a result, the call that it answers."""
    if message.role == "tool":
        return (ToolCall(message.function or "", "{}", message.tool_call_id or ""),)
    made = getattr(message, "tool_calls", None) or ()
    return tuple(ToolCall(each.function, json.dumps(each.arguments), each.id) for each in made)


def _message(wire: Any) -> Message:
    return Message(wire["role"], str(wire.get("content") or ""))


def _by_line(path: Path, game: Callable[[bytes], Logged]) -> Games:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                yield f"line {number}", partial(game, line)


def recognise(path: Path) -> str | None:
    """The name of the harness that wrote a file, if it is one of these."""
    if path.name == "interactions.json" or path.suffix == ".eval":
        return "inspect" if path.suffix == ".eval" else "clembench"
    with path.open("rb") as file:
        head, keys = file.readline(), set[str]()
        with suppress(ValueError, TypeError, RecursionError):
            keys = set(json.loads(head))
        head += file.read(4096)
    if "traces" in keys or {"completion", "answer"} <= keys:
        return "verifiers" if "traces" in keys else "verifiers-results"
    if b'"runDate"' in head:
        return "wordlebench"
    return "inspect" if b'"eval"' in head and b'"task_id"' in head else None
