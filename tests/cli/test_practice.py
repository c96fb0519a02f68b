import json
import select
import signal
import socket
import subprocess
import sys
import threading
import urllib.request
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest


@pytest.fixture(autouse=True)
def _extra():
    pytest.importorskip("uvicorn", reason="needs the browser extra")


def test_it_prints_its_address_and_serves_there():
    command = [sys.executable, "-m", "sixtries", "practice", "--port", "0", "--obstacle", "terms"]
    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE, text=True) as serving:
        try:
            told = json.loads(serving.stdout.readline())
            assert told["url"].startswith("http://127.0.0.1:") and told["obstacles"] == ["terms"]
            with urllib.request.urlopen(told["url"]) as page:
                assert b"<title>sixtries practice</title>" in page.read()
        finally:
            serving.terminate()


def test_it_reviews_a_game_and_ctrl_c_ends_a_long_review():
    def ask(path, body=None):
        connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
        return json.load(connection.getresponse())

    def won():
        game = f"/api/games/{ask('/api/games', {'hard': False})['token']}"
        ask(game, {"word": "salet", "row": 0})
        return f"{game}/review"

    def start(*options):
        command = [sys.executable, "-m", "sixtries", "practice", "--port=0", "--json", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        serving = stack.enter_context(subprocess.Popen([*command, "--secret=salet"], **pipes))
        stack.callback(serving.kill)
        address = urlsplit(json.loads(serving.stdout.readline())["url"]).netloc
        return serving, stack.enter_context(closing(HTTPConnection(address)))

    headers = {"Content-Type": "application/json"}
    with ExitStack() as stack:
        _, connection = start()
        assert [move["label"] for move in ask(won())["moves"]] == ["good"]

        serving, connection = start("--max-guesses=4", "--effort=inf")  # which no book covers
        connection.request("GET", won())
        assert select.select([connection.sock], [], [], 1)[0] == []
        serving.send_signal(signal.SIGINT)
        assert connection.getresponse().status == 503
        assert "Traceback" not in serving.communicate(timeout=60)[1] and serving.returncode == 0


def test_a_stopped_server_answers_before_a_busy_search_has_noticed():
    from sixtries.hosts.practice.server import PracticeServer

    begun, answered = threading.Event(), threading.Event()

    def reviewer(*_):
        begun.set()
        answered.wait(60)
        return {}

    server = PracticeServer(secret="salet", reviewer=reviewer).__enter__()
    stopping = threading.Thread(target=server.__exit__)
    headers = {"Content-Type": "application/json"}
    with closing(HTTPConnection(urlsplit(server.address).netloc)) as connection:
        connection.request("POST", "/api/games", "{}", headers)
        game = f"/api/games/{json.load(connection.getresponse())['token']}"
        connection.request("POST", game, '{"word": "salet", "row": 0}', headers)
        connection.getresponse().read()
        connection.request("GET", f"{game}/review")
        assert begun.wait(60)
        stopping.start()
        status = connection.getresponse().status
    answered.set()
    stopping.join()
    assert status == 503


def test_bad_input_gets_one_line(sixtries_cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, said in [
            (["--port", taken.getsockname()[1]], "give another --port"),
            (["--port", 70000], "0 to 65535"),
            (["--secret", "zzzzz"], "could never be guessed"),
            (["--effort", "-1"], "0 or more"),
            (["--obstacle", "moat"], "unknown obstacle"),
        ]:
            code, out, error = sixtries_cli("practice", *options)
            assert (code, out, error.count("\n")) == (2, "", 1) and said in error
