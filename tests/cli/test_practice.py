import json
import socket
import subprocess
import sys
import urllib.request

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


def test_bad_input_gets_one_line(sixtries_cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, said in [
            (["--port", taken.getsockname()[1]], "give another --port"),
            (["--port", 70000], "0 to 65535"),
            (["--secret", "zzzzz"], "could never be guessed"),
            (["--obstacle", "moat"], "unknown obstacle"),
        ]:
            code, out, error = sixtries_cli("practice", *options)
            assert (code, out, error.count("\n")) == (2, "", 1) and said in error
