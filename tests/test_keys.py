"""A key goes to its server and nowhere else, and nothing goes to any other."""

import subprocess
import sys

import pytest

from tests.support.stand_in import Fail, Say

KEY = "sk-live-4f9a8b7c6d5e4f3a2b1c"
PLACES = {
    "variable": "{}",
    "password": "http://me:KEY@{address}/v1",
    "user": "http://KEY@{address}/v1",
    "query": "http://{address}/v1?api-key=KEY",
    "path": "http://{address}/KEY/v1",
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("model", ["openai:gpt-4.1-mini", "anthropic:claude-haiku-4-5", "bare"])
def test_no_key_reaches_a_file_or_a_message_though_the_server_repeats_it(
    sixtries_cli, stand_in, monkeypatch, tmp_path, place, model
):
    def repeat(body):
        said = f"{KEY} {dict(server.headers[-1])} {server.paths[-1]}"
        sent.add(server.headers[-1].get("Authorization", "").removeprefix("Basic "))
        error = {"error": {"message": said}}
        lines = [Say(said, thinking=said), Fail(400, error), Fail(500, said), Fail(401, error)]
        return lines[min(len(server.bodies) - 1, 3)]

    server, sent = stand_in(repeat), set()
    url = server.url
    if place == "variable":
        for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "SIXTRIES_API_KEY"):
            monkeypatch.setenv(name, KEY)
    else:
        url = PLACES[place].replace("KEY", KEY).format(address=url.split("/")[2])
    options = ["--model", model, "--base-url", url, "--retries=0", "--concurrency=1", "--limit=4"]
    _, *written = sixtries_cli("eval", *options, "--no-grade", "--watch", "--out", "run")
    _, *estimated = sixtries_cli("eval", *options, "--dry-run", "--json")
    assert len(server.bodies) == 4
    assert "***" in "".join(written)
    files = [file.read_text("utf-8") for file in (tmp_path / "run").iterdir()]
    for secret in {KEY, *(each for each in sent if each and not each.startswith("Bearer"))}:
        assert not any(secret in text for text in [*written, *estimated, *files])


def test_a_run_connects_to_the_named_server_alone(stand_in, tmp_path):
    code = """if True:
        import sys
        from sixtries.cli import main

        seen = set()
        def watch(event, given):
            if event in ("socket.connect", "socket.sendto"):
                seen.add(":".join(map(str, given[1][:2])))
            elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
                seen.add(":".join(map(str, given[:2])))
        sys.addaudithook(watch)
        main(sys.argv[1:])
        print(*seen, file=open("seen", "w"))
    """
    url = stand_in([Say("ANSWER: salet")]).url
    models = [
        f"--model={name}" for name in ("openai:gpt-4.1", "anthropic:a", "google:g", "ollama:o")
    ]
    command = [sys.executable, "-c", code, "eval", *models, "--base-url", url, "--limit=1"]
    subprocess.run([*command, "--max-steps=1"], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "seen").read_text().split() == [url.split("/")[2]]
    assert list(tmp_path.glob("runs/*/report.html"))
