"""The examples in examples/agents/ play through the real code of their frameworks."""

import json
import re
import shlex
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.request import Request, urlopen
from uuid import uuid4

import pytest

import sixtries
from tests.support.scripts import faults, tool_results
from tests.support.servers import python_of
from tests.support.stand_in import FORMATS, Fail, Say

EXAMPLES = Path(__file__).parents[2] / "examples" / "agents"
# The path that each calls, and whether it asks for a stream.
CALLS = {
    "langgraph": ("/v1/messages", True),
    "openai_agents": ("/v1/responses", False),
    "smolagents": ("/v1/chat/completions", False),
}
# Python runs this as it starts. It ends an agent that is about to look up or call another host.
ONLY_LOOPBACK = """
import os, sys

def watch(event, arguments):
    place = {"socket.getaddrinfo": 0, "socket.connect": 1}.get(event)
    if place is not None and "127.0.0.1" not in repr(arguments[place]):
        print("another host:", arguments[place])
        os._exit(1)

sys.addaudithook(watch)
"""


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(ONLY_LOOPBACK, "utf-8")
    monkeypatch.setenv("PYTHONPATH", str(folder))


def example(name, file=None):
    file = file or EXAMPLES / f"{name}_agent.py"
    return f"{name}={shlex.join([str(python_of('agents')), str(file)])}"


def call(tool, **arguments):
    return tool, json.dumps(arguments)


def script(name, calls):
    """A reply for each call, and then one that ends the agent. No two have the same tokens."""
    replies = [Say(None, calls=[each]) for each in calls]
    if name == "smolagents":
        replies.append(Say(None, calls=[call("final_answer", answer="Solved.")]))
    else:
        replies.append(Say("Solved."))
    for number, reply in enumerate(replies):
        reply.tokens = (300 + 41 * number, 11 + number)
    return replies


@pytest.fixture(autouse=True)
def unique_ids(monkeypatch):
    """The stand-in numbers the calls of each reply from 0, and the Agents SDK refuses a repeat."""
    write, split = FORMATS["/responses"]

    def numbered(say, model):
        document = write(say, model)
        for item in document["output"]:
            for field in item.keys() & {"id", "call_id"}:
                item[field] += uuid4().hex
        return document

    monkeypatch.setitem(FORMATS, "/responses", (numbered, split))


@pytest.fixture
def play(tmp_path):
    def run(agent, server, **options):
        model = sixtries.open_model("maker/m", base_url=server.url, price=(1, 2), retries=1)
        options |= {"secrets": ["abide"], "variant": "Wordle-v0", "out": tmp_path / "run"}
        return sixtries.evaluate(model=model, agent=agent, **options)

    return run


def tokens(game):
    return [(reply.usage.input_tokens, reply.usage.output_tokens) for reply in game.replies]


def test_these_are_all_the_examples_and_none_imports_us():
    files = sorted(EXAMPLES.glob("*.py"))
    assert [file.stem for file in files] == [f"{name}_agent" for name in CALLS]
    for file in files:
        assert not re.search(r"(import|from) sixtries", file.read_text("utf-8"))


@pytest.mark.parametrize("name", CALLS)
def test_an_example_wins_and_is_billed_and_graded(name, stand_in, play):
    calls = [call("guess_word", word=word) for word in ("crane", "zzzzz", "abide")]
    replies = script(name, calls)
    server = stand_in(replies)
    run = play(example(name), server)
    (game,), (result,) = run.games(), run.results
    assert (game.outcome, game.error, faults(game)) == ("won", None, [("not_a_word", 2)])

    path, streamed = CALLS[name]
    assert server.paths == [path] * 4
    assert {(body["model"], bool(body.get("stream"))) for body in server.bodies} == {
        ("maker/m", streamed)
    }
    assert tokens(game) == [reply.tokens for reply in replies]
    assert (result.input_tokens, result.output_tokens, result.dropped) == (1446, 50, [])
    assert result.cost == pytest.approx((1446 + 2 * 50) / 1e6)

    made = [each for reply in game.replies[:3] for each in reply.calls]
    assert [call(each.name, **json.loads(each.arguments)) for each in made] == calls
    marks, refusal, end = tool_results(game)
    assert marks.startswith("CRANE -> aapac") and "ZZZZZ was rejected" in refusal
    assert end.endswith("you won.")
    last_prompt = "\n".join(message.text for message in game.prompts()[-1])
    for told in ("You are playing Wordle", marks, refusal, end):
        assert told in last_prompt

    review = sixtries.review_game("crane abide", secret="abide", variant="Wordle-v0")
    losses = [move["loss"] for move in run.moves_table() if move["loss"] is not None]
    assert losses == pytest.approx([move.loss for move in review.moves])
    assert result.adjusted_score == pytest.approx(result.par + sum(losses))


@pytest.mark.parametrize("name", CALLS)
def test_an_example_plays_a_long_game_on_the_keypad(name, stand_in, play):
    """It has more turns than the Agents SDK and smolagents allow by default."""
    calls = []
    for refused in ("zzzzz", "qqqqq", "xxxxx", "jjjjj", "vvvvv"):
        calls += [call("click_word", word=refused), call("read_game_board"), call("clear_word")]
    for word in ("crane", "moist", "bulky", "aside", "abode", "abide"):
        calls += [call("click_word", word=word), call("read_game_board")]
    replies = script(name, [*calls, call("end_game", status="won")])
    run = play(example(name), stand_in(replies), toolset="keypad", grade=False)
    (game,) = run.games()
    assert (game.outcome, game.error, len(game.guesses)) == ("won", None, 6)
    assert [fault for fault, _ in faults(game)] == ["not_a_word"] * 5
    assert tokens(game) == [reply.tokens for reply in replies]


@pytest.mark.parametrize(
    ("name", "plain", "streaming"),
    [
        (
            "openai_agents",
            r"run = await Runner\.run(\(.*)",
            r"run = Runner.run_streamed\1; [_ async for _ in run.stream_events()]",
        ),
        ("smolagents", r"\(tools, model,", "(tools, model, stream_outputs=True,"),
    ],
    ids=["openai_agents", "smolagents"],
)
def test_the_other_examples_can_stream_too(name, plain, streaming, stand_in, play, tmp_path):
    file = tmp_path / "streaming.py"
    file.write_text(re.sub(plain, streaming, (EXAMPLES / f"{name}_agent.py").read_text("utf-8")))
    replies = script(name, [call("guess_word", word=word) for word in ("crane", "abide")])
    server = stand_in(replies)
    (game,) = play(example(name, file), server, grade=False).games()
    assert [body["stream"] for body in server.bodies] == [True] * 3
    assert (game.outcome, game.error, faults(game)) == ("won", None, [])
    assert tokens(game) == [reply.tokens for reply in replies]


@pytest.mark.parametrize("name", CALLS)
def test_a_failure_of_the_provider_is_not_the_agents(name, stand_in, play):
    first, _ = script(name, [call("guess_word", word="crane")])
    server = stand_in([first, Fail(500)])
    run = play(example(name), server, grade=False)
    (game,), (result,) = run.games(), run.results
    assert (game.outcome, faults(game), result.played) == ("errored", [], 0)
    assert "it went wrong" in game.error
    assert len(server.bodies) == 3  # our one retry, and none of the framework's
    assert tokens(game) == [first.tokens]


class Relay(BaseHTTPRequestHandler):
    """It passes each request on to its server's `target`, and keeps each answer in `answers`."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(
            self.server.target + self.path, body, {"Content-Type": "application/json"}
        )
        with urlopen(request) as answer:
            kind, raw = answer.headers["Content-Type"], answer.read()
        self.server.answers.append(raw.decode())
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(raw)


@pytest.fixture
def relay(llama_server):
    with HTTPServer(("127.0.0.1", 0), Relay) as server:
        server.target, server.answers = llama_server, []
        thread = threading.Thread(target=server.serve_forever)
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def tokens_in(stream):
    """Anthropic's format counts the tokens that were read from the cache apart."""
    usage = {}
    for data in re.findall(r"^data: (.*)", stream, re.MULTILINE):
        event = json.loads(data)
        usage |= event.get("message", event).get("usage", {})
    return usage["input_tokens"] + usage["cache_read_input_tokens"], usage["output_tokens"]


def test_a_real_model_calls_a_tool_and_we_count_what_its_server_counted(relay, tmp_path):
    """The model is greedy, so that it plays alike each time. It is weak, and need not win."""
    url = f"http://127.0.0.1:{relay.server_port}"
    model = sixtries.open_model("smollm2", base_url=url, temperature=0, max_tokens=64)
    run = sixtries.evaluate(
        model=model,
        agent=example("langgraph"),
        answers=EXAMPLES / "foods.txt",
        secrets=["melon"],
        prompt=EXAMPLES / "brief.jinja",
        assist="candidates",
        max_steps=3,
        grade=False,
        out=tmp_path,
    )
    (game,), (result,) = run.games(), run.results
    assert game.played and game.guesses and game.replies[0].calls[0].name == "guess_word"
    given = [tokens_in(answer) for answer in relay.answers]
    assert len(given) > 1 and tokens(game) == given
    assert (result.input_tokens, result.output_tokens) == tuple(map(sum, zip(*given, strict=True)))
