"""`sixtries serve` as a real process, met with raw HTTP and with the official clients."""

import asyncio
import json
import re
import signal
import socket
import subprocess
import sys
import sysconfig
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest
from websockets.sync.client import connect

from sixtries import Board, Row, grade, load_run, task, tasks, variant
from sixtries.engine import Engine
from sixtries.records.folder import RunFolder
from tests.adapters.drivers.ors_sdk import official_client
from tests.support.servers import openreward_variables, python_of, serving

FIRST = task(seed=10_000, split="test")
NAMED = {"id": FIRST.id, "split": "test"}


class Client:
    def __init__(self, url, **headers):
        self.address = url.removeprefix("http://")
        self.headers = {"X-Session-ID": uuid.uuid4().hex, "Content-Type": "application/json"}
        self.headers |= {name.replace("_", "-"): value for name, value in headers.items()}

    def send(self, path, body=None, method="POST", **headers):
        connection = HTTPConnection(self.address)
        raw = body if isinstance(body, bytes | Iterator) else json.dumps(body).encode()
        connection.request(method, path, raw if method == "POST" else None, self.headers | headers)
        reply = connection.getresponse()
        text = reply.read().decode()
        connection.close()
        assert "Traceback" not in text
        streamed = re.findall(r"^data: (\{.*)", text, re.MULTILINE)
        return reply.status, json.loads(streamed[0] if streamed else text)

    def create(self, spec=None):
        return self.send("/create", {"task_spec": spec or NAMED})

    def call(self, word, **headers):
        call = {"name": "guess_word", "input": {"word": word}}
        return self.send("/wordle/call", call, **headers)

    def guess(self, word, **headers):
        return self.call(word, **headers)[1]["output"]


@pytest.fixture(scope="module")
def url():
    with serving() as url:
        yield url


@pytest.fixture
def game(url):
    """A game under way, which whatever a test does must leave winnable in two."""
    client = Client(url)
    client.create()
    client.guess("crane")
    yield client
    won = client.guess(FIRST.secret)
    assert (won["reward"], won["metadata"]["guesses_used"]) == (1.0, 2)


@pytest.mark.parametrize("client", ["ors-sdk", "openreward"])
def test_the_official_clients_win_all_200_test_tasks_from_the_feedback_alone(url, client):
    with official_client(client, url) as ask:
        some = [tasks("test")[n].id for n in (7, 1, 2)]
        assert ask("get_tasks", "test", 7, 1, 3) == some
        listed = ask("list_tasks", "test")
        assert len(listed) == 200
        for spec in listed:
            board, finished, rewards = Board(variant(spec["env_id"]).rules), False, []
            assert f"{board.rules.length}-letter" in ask("open", spec["id"])
            while not finished:
                word = Engine(board.rules).best_guess(board)
                text, reward, finished = ask("guess", spec["id"], word)
                board = board.after(Row(word, re.search(r"-> (\w+)", text)[1]))
                rewards.append(reward)
            assert rewards == [0.0] * (len(board.rows) - 1) + [1.0]


def test_it_offers_nine_splits_and_one_tool_with_one_argument(url):
    client = Client(url)
    assert client.send("/list_environments", method="GET")[1] == ["wordle"]
    splits = {each["name"]: each["type"] for each in client.send("/wordle/splits", method="GET")[1]}
    assert splits == dict.fromkeys(
        ["train", "train-full", "puzzles-train", "positions-train", "riddles-train"], "train"
    ) | dict.fromkeys(["test", "test-full", "puzzles", "riddles"], "test")
    for split in splits:
        assert client.send("/wordle/num_tasks", {"split": split})[1] == {
            "num_tasks": 50_000
            if split in ("positions-train", "riddles-train")
            else len(tasks(split))
        }
    (tool,) = client.send("/wordle/tools", method="GET")[1]["tools"]
    assert (tool["name"], list(tool["input_schema"]["properties"])) == ("guess_word", ["word"])
    assert client.send("/wordle/task", {"split": "test", "index": 0})[1]["task"] == {
        "id": "Wordle-v0_seed10000",
        "split": "test",
        "env_id": "Wordle-v0",
        "variant": "Wordle-v0",
        "seed": 10_000,
    }


def test_the_metadata_of_a_row_a_rejection_the_end_and_a_call_after_it(url):
    client = Client(url)
    assert client.send("/create", {"split": "test", "index": 0})[0] == 200
    refused, row, won, late = map(client.guess, ["zzzzz", "crane", FIRST.secret, "crane"])
    assert refused["metadata"]["rejection"]["kind"] == "not_a_word"
    assert row["metadata"] == {
        "task": FIRST.id,
        "row": list(FIRST.start().guess("crane")),
        "rejection": None,
        "guesses_used": 1,
        "guesses_left": 5,
        "won": False,
        "total_reward": 0.0,
        "move_reward": None,
        "stop_reward": None,
        "critique": None,
        "outcome": None,
        "secret": None,
    }
    assert (won["metadata"]["secret"], won["metadata"]["outcome"]) == (FIRST.secret, "won")
    assert (late["reward"], late["finished"], late["metadata"]["won"]) == (None, True, True)
    assert late["metadata"]["error"] == "The game is over."


@pytest.mark.parametrize("path", ["/create", "/wordle/call", "/wordle/tasks"])
@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff\xfe", b'{"name": NaN}', b'{"\\ud800": 1}', b"[" * 5000],
    ids=lambda body: repr(body[:12]),
)
def test_a_malformed_body_gets_a_short_error(url, game, path, body):
    status, answer = (Client(url) if path == "/create" else game).send(path, body)
    assert status == 400
    assert re.search("malformed body|error parsing the body", answer["detail"])
    assert len(answer["detail"]) < 200


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"id": "Chess-v0_seed1"}, "unknown variant 'Chess-v0'"),
        ({"env_id": "Wordle-v0", "seed": "10000"}, "the seed must be an integer"),
        ({"env_id": "Wordle-v0", "seed": 1.5}, "the seed must be an integer"),
        (NAMED | {"secret": "crane"}, "a task has no 'secret'"),
        (NAMED | {"max_rejections": 0}, "1 or more"),
        (NAMED | {"max_rejections": "9"}, "integer"),
        (NAMED | {"deal": 1.5}, "deal must be an integer"),
    ],
)
def test_a_bad_task_is_refused_at_once_and_opens_no_game(url, game, spec, message):
    client = Client(url)
    status, answer = client.create(spec)
    assert (status, message in answer["detail"]) == (400, True)
    assert client.call("crane") == (404, {"detail": "no such game: it was closed, or has expired"})


def test_bad_calls_cost_the_game_nothing(game):
    assert game.call("a" * 10_000_000) == (
        413,
        {"detail": "the request is over 16 kB: send one word"},
    )
    for word in (5, None, ["crane"]):
        assert "valid string" in game.call(word)[1]["error"]
    for name in ("start", "_play", "nothing"):
        assert not game.send("/wordle/call", {"name": name, "input": {}})[1]["ok"]
    for word in ("a" * 10_000, "cr\ud800ne", "\x00\x1b[2J"):
        assert len(json.dumps(game.call(word))) < 900
    assert game.call("crane", **{"X-Attempt": "x"})[0] == 400
    assert game.create({"id": "Wordle-v0_seed1"})[0] == 409


def test_a_body_in_chunks_is_held_to_16_kb_too(game):
    """It declares no length."""
    call = json.dumps({"name": "guess_word", "input": {"word": "zzzzz"}}).encode().ljust(16 << 10)
    assert game.send("/wordle/call", iter([call[:9], call[9:]]))[0] == 200
    status, answer = game.send("/wordle/call", iter([call, b" "]))
    assert (status, "over 16 kB" in answer["detail"]) == (413, True)


async def test_the_official_client_is_told_why_a_10_mb_word_fails(url, game):
    from ors.client import AsyncORS

    client = AsyncORS(url)
    environment = client.environment("wordle")
    async with environment.client, environment.session(split="test", index=0) as session:
        with pytest.raises(RuntimeError, match="over 16 kB"):
            await asyncio.wait_for(session.call_tool("guess_word", {"word": "a" * 10**7}), 60)
        assert (await session.call_tool("guess_word", {"word": FIRST.secret})).reward == 1.0


def test_a_client_that_vanishes_disturbs_nobody(url, game):
    other = Client(url)
    other.create()
    body = json.dumps({"name": "guess_word", "input": {"word": "crane"}})
    head = "".join(f"{name}: {value}\r\n" for name, value in other.headers.items())
    request = f"POST /wordle/call HTTP/1.1\r\nHost: x\r\n{head}Content-Length: {len(body)}\r\n\r\n"
    for sent in (request[:30], request + body[:9], request + body):
        host, port = other.address.split(":")
        with socket.create_connection((host, int(port))) as connection:
            connection.sendall(sent.encode())
    assert other.guess(FIRST.secret)["metadata"]["guesses_used"] in (1, 2)


def test_a_numbered_call_is_played_once_however_often_it_is_sent(url):
    client = Client(url)
    assert client.create() == client.create()
    with ThreadPoolExecutor(4) as threads:
        firsts = list(threads.map(lambda _: client.guess("crane", **{"X-Attempt": "1"}), range(4)))
    assert firsts == [firsts[0]] * 4
    assert client.guess("crane", **{"X-Attempt": "2"})["metadata"]["guesses_used"] == 2
    for word, number in (("moist", "2"), ("crane", "1"), ("crane", "9")):
        refused = client.guess(word, **{"X-Attempt": number})["metadata"]
        assert (refused["error"], refused["guesses_used"]) == ("The next attempt is number 3.", 2)


def test_a_model_cannot_number_its_own_call_to_be_paid_twice(url):
    client = Client(url)
    client.create()
    call = {"name": "guess_word", "input": {"word": FIRST.secret, "attempt": 1}}
    assert [client.send("/wordle/call", call)[1]["output"]["reward"] for _ in range(2)] == [1, None]


def test_a_token_is_asked_of_all_but_the_health_check():
    with serving(SIXTRIES_TOKEN="sesame") as url:
        assert Client(url).send("/health", method="GET")[0] == 200
        for headers in ({}, {"X_API_Key": "sesam"}, {"Authorization": "Bearer x"}):
            assert Client(url, **headers).create()[0] == 401
            assert Client(url, **headers).send("/wordle/tasks", {"split": "test"})[0] == 401
            assert Client(url, **headers).call("a" * 20_000)[0] == 401  # before its size is judged
        for headers in ({"X_API_Key": "sesame"}, {"Authorization": "Bearer sesame"}):
            assert Client(url, **headers).create()[0] == 200


def test_open_games_are_capped_and_a_closed_or_failed_one_frees_its_place():
    with serving("--max-games", "2") as url:
        first, second, third = (Client(url) for _ in range(3))
        assert third.send("/create", {"split": "test", "index": 999})[0] == 400
        assert [each.create()[0] for each in (first, second, third)] == [200, 200, 429]
        first.send("/delete")
        assert (third.create()[0], first.call("crane")[0], second.call("crane")[0]) == (
            200,
            404,
            200,
        )


def test_an_idle_game_expires_and_one_that_pings_does_not():
    with serving("--max-games", "2", "--idle-seconds", "2") as url:
        idle, busy, waiting = (Client(url) for _ in range(3))
        idle.create(), busy.create()
        for _ in range(25):
            time.sleep(0.1)
            assert busy.send("/ping")[0] == 200
        assert (waiting.create()[0], idle.call("crane")[0]) == (200, 404)
        waiting.send("/delete")
        assert idle.create()[0] == 200  # which the SDK refuses while it holds the old game


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--host 0.0.0.0", "needs a token"),
        ("--token a --no-token", "not both"),
        ("--port 70000", "0 to 65535"),
        ("--reward partial", "unknown reward"),
        ("--idle-seconds 901", "at most 900"),
        ("--max-games 0", "1 or more"),
        ("--stage-games 0", "1 or more"),
        ("--rejection-penalty -1", "0 or more"),
        ("--prompt missing.txt", "cannot read missing.txt"),
        ("--protocol openenv --idle-seconds 9", "drop --idle-seconds"),
    ],
)
def test_bad_options_are_refused_before_it_listens(sixtries_cli, options, message):
    options += "" if "--port" in options else " --port 0"
    code, out, err = sixtries_cli("serve", *options.split())
    assert (code, out, message in err) == (2, "", True)


def test_a_port_in_use_is_named(sixtries_cli, url):
    code, _, err = sixtries_cli("serve", "--port", url.rpartition(":")[2])
    assert (code, "cannot listen on 127.0.0.1" in err) == (2, True)


def through_trls_spec(url, scripts):
    """For each of the first train tasks: its id, the reward that TRL takes, and the calls' sum."""
    command = [python_of("openreward"), "-P", Path(__file__).parent / "drivers" / "trl_spec.py"]
    command += [url, sysconfig.get_path("purelib"), json.dumps(scripts)]
    return json.loads(subprocess.check_output(command, env=openreward_variables(url)))


def test_trls_spec_lists_tasks_and_sees_a_win_though_a_call_follows_it(tmp_path):
    first, second, third = tasks("train")[:3]
    scripts = [[first.secret, "crane"], ["zzzzz", second.secret, second.secret], []]
    with serving("--out", str(tmp_path)) as url:
        seen = through_trls_spec(url, scripts)
    assert seen == [[first.id, 1, 1], [second.id, 1, 1], [third.id, None, 0]]  # the last, the sum
    # The session in which TRL only asks for the tools is no game.
    assert [game.outcome for game in load_run(tmp_path).games()] == ["won", "won", "forfeited"]


@contextmanager
def process(*options, python=sys.executable):
    command = [python, "-m", "sixtries", "serve", "--port", "0", *map(str, options)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        try:
            yield server, re.search(r"http://[\d.:]+", server.stdout.readline())[0]
        finally:
            server.kill()


def play(url, seed, *words):
    client = Client(url)
    client.create(NAMED if seed == FIRST.seed else {"id": task(seed=seed).id})
    return client, [client.guess(word) for word in words]


def test_a_kill_loses_no_finished_game_and_the_next_server_goes_on(tmp_path):
    options = ["--out", tmp_path, "--stage-games", 3]
    with process(*options) as (_, url):
        for each in (task(), task(), FIRST):
            play(url, each.seed, "zzzzz", each.secret)
        play(url, 1, "crane")[0].send("/delete")
    with process(*options) as (server, url):
        play(url, 5, "crane")  # still under way while the run is graded
        play(url, 2, "crane", "crane", task(seed=2).secret)
        results = grade(tmp_path).results
        server.send_signal(signal.SIGINT)
        assert (server.wait(), server.stderr.read()) == (0, "")
    assert [(r.entry, r.won, r.forfeited, r.faults.get("not_a_word")) for r in results] == [
        ("games 1-3", 2, 0, 2),
        ("games 1-3,test", 1, 0, 1),
        ("games 4-6", 1, 1, None),
    ]
    assert results[2].faults["repeated_guess"] == 1
    assert load_run(tmp_path).results[:2] == results[:2]
    assert load_run(tmp_path).results[2].forfeited == 2


@pytest.mark.parametrize(
    ("protocol", "ending"),
    [("ors", "SIGINT"), ("ors", "SIGTERM"), ("ors", "SIGHUP"), ("openenv", "SIGINT")],
)
def test_games_that_are_open_when_it_stops_count_as_forfeits(tmp_path, protocol, ending):
    python = python_of("openenv") if protocol == "openenv" else sys.executable
    with (
        process("--protocol", protocol, "--out", tmp_path, python=python) as (server, url),
        ExitStack() as connections,
    ):
        for seed in range(20):
            word = task(seed=seed).secret if seed < 10 else "boxes"
            if protocol == "ors":
                play(url, seed, word)
                continue
            connection = connections.enter_context(connect(url.replace("http", "ws") + "/ws"))
            for kind, data in (("reset", {"seed": seed}), ("step", {"word": word})):
                connection.send(json.dumps({"type": kind, "data": data}))
                connection.recv()
        server.send_signal(signal.Signals[ending])
        server.wait()
    (result,) = load_run(tmp_path).results
    assert (result.won, result.forfeited, result.win_rate) == (10, 10, 0.5)


def test_a_server_with_another_reward_never_adds_to_a_stage_of_the_last(tmp_path):
    for reward in ("win", "efficiency", "efficiency", "win"):
        with serving("--out", str(tmp_path), "--reward", reward) as url:
            play(url, 0, task().secret)
            if reward == "efficiency":
                play(url, 10_000, FIRST.secret)
    entries = RunFolder.open(tmp_path).manifest.entries
    assert [
        (each.entry, each.won, entries[each.entry].settings["reward"])
        for each in load_run(tmp_path).results
    ] == [
        ("games 1-1000", 2, "win"),
        ("games 1-1000 reward=efficiency", 2, "efficiency"),
        ("games 1-1000 reward=efficiency,test", 2, "efficiency"),
    ]


def test_slow_searches_hold_up_neither_other_games_nor_ctrl_c():
    """Each of these openers tells so little that valuing it takes seconds."""
    openers = ["qajaq", "xviii", "immix", "zoppo", "fuffy", "gyppy", "yukky"]
    with process("--reward", "skill") as (server, url), ThreadPoolExecutor(8) as threads:
        play(url, 3, "moist", "crane")  # which compiles the engine
        slow = [Client(url) for _ in openers]
        for client in slow:
            client.create({"env_id": "Wordle-v0-hardcore", "seed": 0})
        calls = [threads.submit(each.call, word) for each, word in zip(slow, openers, strict=True)]
        time.sleep(0.3)
        _, (_, won) = play(url, 3, "crane", task(seed=3).secret)
        assert won["metadata"]["won"]
        assert not any(call.done() for call in calls)
        server.send_signal(signal.SIGINT)
        assert (server.wait(), server.stderr.read()) == (0, "")
        for call in calls:
            assert call.result()[1]["output"]["metadata"] == {"error": "The server is stopping."}
