"""A key goes to its server and nowhere else, and nothing goes to any other."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sixtries import Message, Request, open_model
from tests.support.browsers import chromium_path
from tests.support.packed import all_packed_in
from tests.support.stand_in import DROP, Fail, Say

KEY = "sk-live-4f9a8b7c6d5e4f3a2b1c"
PLACES = {
    "variable": "{}",
    "password": "http://me:KEY@{address}/v1",
    "user": "http://KEY@{address}/v1",
    "user beside a password": "http://KEY:x@{address}/v1",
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
        lines = [
            Say(said, said, [(KEY, json.dumps({"word": said}))]),
            Fail(400, error),
            Fail(500, said),
            Fail(401, error),
        ]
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


@pytest.mark.parametrize("key", ["gw-AbCd1234-EfGh5678", "x7Kq2m", "opensesame", "my-team-token"])
def test_a_key_in_the_path_is_hidden_whatever_it_looks_like(sixtries_cli, stand_in, tmp_path, key):
    url = stand_in(lambda body: Fail(400, f"{key} is unknown")).url.replace("/v1", f"/{key}/v1")
    options = ["--model=m", "--base-url", url, "--limit=1", "--no-grade", "--out=run"]
    _, *said = sixtries_cli("eval", *options)
    files = {file.name: file.read_text("utf-8") for file in (tmp_path / "run").iterdir()}
    assert "/***/v1#" in files["manifest.json"] and "*** is unknown" in files["games.jsonl"]
    assert key not in str([said, files])


def all_that_is_kept(folder):
    """The files, and what the report has packed."""
    report = (folder / "report.html").read_text("utf-8")
    unpacked = str(all_packed_in(report))
    assert "workflow@m" in unpacked
    files = {file.name: file.read_text("utf-8") for file in folder.iterdir()}
    return files | {"report.html": report + unpacked}


@pytest.mark.parametrize(
    "body",
    [
        {"api_key": KEY},
        {"anything": KEY},
        {"extra_headers": {"Authorization": f"Bearer {KEY}"}},
        {"fallbacks": [{"model": "b", "key": KEY}]},
    ],
)
def test_a_key_in_the_extra_body_reaches_its_server_alone(sixtries_cli, stand_in, tmp_path, body):
    server = stand_in([Say(f"Your key is {KEY}"), Fail(400, f"{KEY} is unknown"), Say()])
    body = body | {"top_k": 20, "reasoning": {"effort": "minimal"}}
    options = ["--model=m", "--base-url", server.url, "--extra-body", json.dumps(body)]
    options += ["--limit=3", "--player=workflow", "--player=chat", "--no-grade", "--out=run"]
    said = [sixtries_cli("eval", *options, "--json") for _ in ("played", "resumed")]
    said += [sixtries_cli("compare", "run", "--json")]
    assert all(sent.items() >= body.items() for sent in server.bodies)
    assert KEY not in str([said, all_that_is_kept(tmp_path / "run")])
    results = json.loads(said[1][1])["results"]
    assert [each["errored"] for each in results] == [0, 0]  # the resume knew its entries
    shown = results[0]["settings"]["extra_body"]
    assert (shown["top_k"], shown["reasoning"]) == (20, {"effort": "minimal"})


async def test_a_fallback_that_the_extra_body_names_is_known_when_it_serves(stand_in):
    fallbacks = {"models": ["maker/model-of-a-long-name", "maker/another"]}
    model = open_model("maker/model-of-a-long-name", base_url=stand_in().url, extra_body=fallbacks)
    async with model:
        reply = await model.complete(Request((Message("user", "Go."),)))
    assert reply.served_model == "maker/model-of-a-long-name"


def test_no_servers_address_is_in_a_name_a_record_or_the_report(sixtries_cli, stand_in, tmp_path):
    servers = [stand_in([Fail(400), Fail(500), DROP, Say()]) for _ in "ab"]
    models = [f"--model=m,base-url={server.url}" for server in servers]
    sixtries_cli("eval", *models, "--limit=5", "--retries=0", "--no-grade", "--out=run")
    files = all_that_is_kept(tmp_path / "run")
    names = list(json.loads(files.pop("manifest.json"))["entries"])
    assert names == ["workflow@m,server=1", "workflow@m,server=2"]
    for server in servers:
        assert [name for name, text in files.items() if server.url.split("/")[2] in text] == []


def test_a_new_report_of_an_old_run_has_neither_its_key_nor_its_addresses(sixtries_cli, tmp_path):
    shutil.copytree(Path(__file__).parent / "runs" / "format_2_two_servers", tmp_path / "run")
    assert sixtries_cli("report", "run")[0] == 0
    files = all_that_is_kept(tmp_path / "run")
    for private in ("not-a-real-key", "127.0.0.1:"):
        assert private in files["manifest.json"] and private not in files["report.html"]
    table = sixtries_cli("export", "leaderboard", "run")[1]
    assert re.findall(r"server=(\S+)", table)[:2] == ["1", "2"]


@pytest.mark.parametrize(
    "path", ["/api/v1", "/openai/v1", "/v1beta/openai", "/inference/v1", "/compatible-mode/v1"]
)
def test_the_usual_words_of_a_path_are_shown(path):
    url = f"http://127.0.0.1:9{path}"
    assert open_model("m", base_url=url).address == url


@pytest.mark.parametrize("before", [["--model"], ["--model=m"], ["--player"], ["--split"]])
def test_an_address_that_is_given_out_of_place_is_not_repeated(sixtries_cli, before):
    code, _, err = sixtries_cli("eval", *before, f"http://me:{KEY}@127.0.0.1/v1?key={KEY}")
    assert code == 2 and KEY not in err


@pytest.mark.parametrize("model", ["bare", "ollama:m", "openrouter:a/m"])
def test_an_openai_account_is_not_shown_to_other_servers(
    sixtries_cli, stand_in, monkeypatch, model
):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Gateway: {KEY}")
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    server = stand_in()
    options = ["--limit=1", "--max-steps=1", "--no-grade"]
    sixtries_cli("eval", "--model", model, "--base-url", server.url, *options)
    (headers,) = server.headers
    assert KEY not in str(dict(headers))


def test_a_key_in_a_pages_address_reaches_no_model_file_or_message(
    sixtries_cli, stand_in, tmp_path
):
    chromium_path()
    from sixtries.hosts.practice.server import PracticeServer

    model = stand_in([Say(None, calls=[("look", "{}")])])
    options = ["--player=explorer", "--model=m", "--base-url", model.url, "--max-steps=2"]
    with PracticeServer() as page:
        url = f"{page.address.replace('//', f'//me:{KEY}@')}?token={KEY}#{KEY}"
        _, *said = sixtries_cli("daily", "--url", url, "--headless", "--no-grade", *options)
    code, *failed = sixtries_cli(
        "daily", "--url", url, "--headless", "--no-grade"
    )  # now it is gone
    assert (len(model.bodies), code, "cannot be opened" in failed[1]) == (2, 1, True)
    files = [file.read_bytes() for file in tmp_path.glob("runs/*/*")]
    assert KEY not in str([said, failed, model.bodies, files])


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
