import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from sixtries import InputError
from sixtries.hosts.practice.settings import ALL, Obstacle, PageSettings, obstacles_named


@pytest.fixture(scope="module")
def server():
    pytest.importorskip("uvicorn", reason="needs the browser extra")
    from sixtries.hosts.practice.server import PracticeServer

    with PracticeServer(secret="ABIDE", settings=PageSettings(ALL)) as serving:
        yield serving


def ask(server, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(server.address).netloc)
    data = json.dumps(body) if isinstance(body, dict) else body
    headers = {"Content-Type": "application/json"} | {
        k.replace("_", "-"): v for k, v in headers.items()
    }
    connection.request("GET" if body is None else "POST", path, data, headers)
    reply = connection.getresponse()
    try:
        return reply.status, reply.read().decode()
    finally:
        connection.close()


@pytest.fixture
def game(server):
    return f"/api/games/{json.loads(ask(server, '/api/games', {})[1])['token']}"


def test_the_secret_stays_on_the_server_until_the_end(server, game):
    sent = [ask(server, "/"), *(ask(server, game, {"word": "crane", "row": n}) for n in range(5))]
    sent.append(ask(server, game))
    assert [status for status, _ in sent] == [200] * 7
    assert "abide" not in str(sent).lower()
    last = json.loads(ask(server, game, {"word": "crane", "row": 5})[1])
    late = json.loads(ask(server, game, {"word": "abide", "row": 6})[1])
    assert (last["answer"], late["refused"]) == ("ABIDE", "The game is over")
    assert (late["rows"], late["won"]) == (last["rows"], False)


def test_a_guess_that_names_its_row_is_played_in_that_row_or_not_at_all(server, game):
    sent = [("crane", 0), ("CRANE", 0), ("moist", 0), ("moist", 2), ("crane", 1)]
    replies = [json.loads(ask(server, game, {"word": w, "row": row})[1]) for w, row in sent]
    assert [len(reply["rows"]) for reply in replies] == [1, 1, 1, 1, 2]
    assert [reply.get("feedback") for reply in replies] == ["aapac", "aapac", None, None, "aapac"]
    assert "abide" not in str(replies).lower()


def test_hard_mode_goes_on_before_the_first_guess_alone(server, game):
    def move(**body):
        return json.loads(ask(server, game, body)[1])

    assert move(hard=True) == {"mode": "hard"}
    move(word="crane", row=0)
    assert move(word="moist", row=1)["refused"] == "5th letter must be E"
    assert move(hard=False) == {"mode": "normal"}
    assert "before the first guess" in move(hard=True)["refused"]
    assert json.loads(ask(server, game)[1])["rows"] == [["crane", "aapac"]]


def test_a_bad_request_is_refused_and_spends_nothing(server, game):
    word = {"word": "crane", "row": 0}
    replies = [
        ask(server, game, "{"),
        ask(server, game, {"word": 5, "row": 0}),
        ask(server, game, {"word": "crane"}),
        ask(server, game, {"word": "crane", "row": -1}),
        ask(server, game, {"word": "a" * 2000}),
        ask(server, game, iter([b'{"word": "crane"}', b" " * 2000])),  # with no length declared
        ask(server, game, word, Content_Type="text/plain"),
        ask(server, game, word, Host="elsewhere.invalid"),
        ask(server, "/api/games/none", word),
        ask(server, "/assets/..%2Fserver.py"),
    ]
    assert [status for status, _ in replies] == [400, 400, 400, 400, 413, 413, 415, 400, 404, 404]
    assert json.loads(ask(server, game)[1])["rows"] == []


def test_obstacles_are_named_and_all_leaves_the_game_playable_and_secret():
    assert obstacles_named(["terms,slow", "leak"]) == {"terms", "slow", "leak"}
    assert set(Obstacle) - obstacles_named(["all"]) == {"leak", "blocked", "paywall"}
    with pytest.raises(InputError, match="unknown obstacle 'ads': choose from all, terms"):
        obstacles_named(["ads"])
