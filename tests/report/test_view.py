"""`sixtries view` and `eval --live`, as real processes and in a real browser."""

import json
import os
import pty
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest

import sixtries
from sixtries.report.html.page import make_report
from sixtries.report.view import reading, selection
from tests.report import sample_runs
from tests.report.pages import PHONE, go, settled, texts
from tests.report.sample_runs import HOSTILE, SMALL, thinker
from tests.report.slow_run import OPENER, SECRETS
from tests.report.viewing import WAITER, address_in, python, shows
from tests.support.packed import unpack

PLAYING = {"entries": {}, "in_play": 0, "games": [], "grading": True}


def get(url, path, **headers):
    connection, path = HTTPConnection(urlsplit(url).netloc), urlsplit(url).path[:-1] + path
    connection.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    with connection.getresponse() as response:
        return response.status, response.read()


def figures(url, run="."):
    status, body = get(url, f"/figures?run={run}&known=")
    assert status == 200, body
    found = json.loads(body)
    return found["summary"], [row for line in found["rows"] for row in unpack(line)]


def test_a_run_is_followed_from_first_game_to_last_through_a_kill_and_a_resume(page, tmp_path):
    (runs := tmp_path / "runs").mkdir()
    (gate := tmp_path / "gate").touch()
    command = ("tests.report.slow_run", runs / "slow", gate)
    figure = ".progress [data-label={}]".format
    with python("sixtries", "view", runs, "--port", 0) as view:
        page.goto(address_in(view.stdout))
        shows(page, ".empty", "No run is here yet")
        with python(*command):
            shows(page, ".runs .state", "playing")
            page.get_by_role("link", name="slow").click()
            shows(page, ".playing .reasoning", f"<b>Perhaps</b> {OPENER}")
            page.evaluate("window.neverReloaded = true")
            assert page.locator(".playing .tiles").all_text_contents() == [OPENER.upper()]
            shows(page, figure("Cost"), "$0.25")
            gate.write_text(SECRETS[0])
            shows(page, ".run .lead", "1 of 3 games played, 1 graded")
            shows(page, ".run .games .secret", SECRETS[0].upper())
            gate.write_text("fail")
            shows(page, ".progress .warning", "the server is overloaded")
            shows(page, figure("Cost"), "$1.00")  # the third game has opened
        shows(page, ".run .state", "stopped")
        shows(page, figure("Errored"), "1")
        shows(page, figure("Cost"), "$1.00")
        assert page.locator(".playing").count() == 0
        with python(*command) as resumed:
            shows(page, ".run .state", "playing")
            gate.write_text(SECRETS[1])
            shows(page, ".run .lead", "2 of 3 games played")
            gate.write_text(SECRETS[2])
            assert resumed.wait() == 0
        shows(page, ".run .lead", "3 of 3 games played, 3 graded")
        shows(page, ".run .state", "finished")
        shows(page, figure("Cost"), "$1.50")
        assert texts(page, figure("Errored")) == ["0"]
        assert "won 3 of 3 games" in go(page, "#overview").inner_text(".board h1")
        assert page.evaluate("window.neverReloaded") and not list(runs.glob("slow/.live*"))
        view.terminate()
        assert (view.wait(), view.stderr.read()) == (0, "")
    shows(page, "#trouble", "The server has stopped")


@pytest.mark.parametrize("killed", [False, True])
def test_eval_live_serves_its_run_to_the_end_and_leaves_no_server_behind(page, tmp_path, killed):
    (player := tmp_path / "waiter.py").write_text(f"GATE = {str(tmp_path / 'gate')!r}{WAITER}")
    (secrets := tmp_path / "secrets").write_text("abide")
    options = ("--secrets", secrets, "--no-grade", "--json", "--out", tmp_path / "run")
    with python("sixtries", "eval", "--live", "--player", f"{player}:Waiter", *options) as run:
        page.goto(url := address_in(run.stderr))
        shows(page, ".playing .tiles", "CRANE")
        if killed:
            run.kill()
        else:
            (tmp_path / "gate").touch()
            shows(page, ".run .state", "finished")
        out, err = run.communicate()  # which waits for all that have its streams
    assert killed or (run.returncode, json.loads(out)["results"][0]["won"]) == (0, 1)
    assert "Traceback" not in err
    with pytest.raises(ConnectionRefusedError):
        get(url, "/")


def test_runs_are_picked_and_shown_together_with_every_transcript(serve, page, ladder, tmp_path):
    one, two = (shutil.copytree(ladder.folder, tmp_path / each) for each in ("one", "deep/two"))
    document = make_report([two, one], tmp_path / "both.html")
    make_report([one], transcripts=0)
    page.set_viewport_size(PHONE["viewport"])
    page.goto(url := serve(tmp_path))
    for name in ("deep/two", "one"):
        page.get_by_label(f"Compare {name}").check()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Compare the ticked runs").click()
    page.wait_for_selector(".matrix")
    scores = [f"{s['adjusted_score']:.2f}" for s in document["leaderboards"][0]["standings"]]
    assert texts(page, ".board:visible [data-figure=adjusted_score]") == scores
    assert go(page, "#live").evaluate("document.documentElement.scrollWidth") == 360
    page.goto(f"{url}?run=one#game?id=1")
    reply = next(ladder.games()).replies[0]
    assert texts(page, ".reasoning pre") == [reply.reasoning]


def test_an_open_game_stays_open_when_its_number_changes(serve, page, tmp_path):
    def play(name, limit):
        sixtries.evaluate("random", variant=SMALL, limit=limit, grade=False, out=tmp_path / name)

    play("a", 1), play("b", 1)
    page.goto(f"{serve(tmp_path)}?run=a&run=b#game?id=2&move=end")
    shows(page, ".side .name b", "b:random")
    play("a", 3)
    page.locator("#versus option", has_text="#1").wait_for(state="attached")
    page.reload()
    assert texts(page, ".side .name b") == ["b:random"]


def test_an_import_is_finished_and_a_run_with_games_left_is_not(serve, page, tmp_path):
    (table := tmp_path / "games.csv").write_text(
        "player,secret,guesses\na,abide,abide\nb,gloom,gloom"
    )
    sixtries.import_games(table, tmp_path / "runs" / "imported", grade=False)
    for player, limit in (("random", 1), ("entropy", 2)):
        sixtries.evaluate(player, limit=limit, grade=False, out=tmp_path / "runs" / "short")
    page.goto(url := serve(tmp_path / "runs"))
    for name, state in (("imported", "finished"), ("short", "stopped")):
        assert state in page.locator(".runs tr", has_text=name).locator(".state").inner_text()
    page.goto(f"{url}?run=imported#live")
    shows(page, ".run .state", "finished")
    assert "same command" not in page.inner_text("main")


def test_what_a_model_says_stays_text_in_the_served_page(serve, page, tmp_path):
    sample_runs.hostile(tmp_path / "run")
    page.goto(f"{serve(tmp_path)}?run=run#live")
    for view in ("#live", "#runs", "#overview", "#about", "#game?id=1"):
        assert re.sub("[\x1b\x07\u202e]", "\ufffd", HOSTILE) in go(page, view).inner_text("main")
        assert settled(page).locator("main img, main script").count() == 0


def test_the_figures_are_the_reports_however_the_files_grow_or_are_replaced(serve, tmp_path):
    def agree():
        (summary, rows), run = figures(url), sixtries.load_run(folder)
        document = json.loads(json.dumps(make_report([folder])))
        assert summary["leaderboards"] == document["leaderboards"] and rows == run.games_table()

    url, folder = serve(tmp_path / "run"), tmp_path / "run"
    options = {"variant": SMALL, "split": "all", "out": folder}
    sixtries.evaluate(model=thinker(errors=0.3), limit=4, grade=False, **options)
    assert figures(url)[0]["results"][0]["errored"]
    agree()
    sixtries.evaluate(["workflow", "random"], thinker(), limit=6, **options)
    agree()
    with (folder / "games.jsonl").open("a") as file:
        file.write('{"entry": "random", "ta')
    agree()
    with (folder / "games.jsonl").open("a") as file:
        file.write("\n")
    status, body = get(url, "/figures?run=.&known=")
    assert status == 409 and b"has a damaged line" in body


def test_no_game_is_read_twice(serve, tmp_path, monkeypatch):
    def play(limit):
        sixtries.evaluate("random", variant=SMALL, split="all", limit=limit, out=tmp_path)
        assert len(figures(url)[1]) == limit

    read, real, url = [], reading.game_row, serve(tmp_path)
    monkeypatch.setattr(reading, "game_row", lambda game: read.append(game) or real(game))
    for limit, reads in ((3, 3), (5, 5), (6, 6)):
        play(limit)
        assert len(read) == reads


def test_updates_wait_while_games_are_played_but_not_once_they_end(serve, tmp_path, monkeypatch):
    def play(limit):
        sixtries.evaluate("random", variant=SMALL, limit=limit, grade=False, out=tmp_path)
        (tmp_path / ".live.json").write_text(json.dumps(PLAYING))

    monkeypatch.setattr(selection, "REST", 1e9)
    url = serve(tmp_path)
    for limit in (1, 2):
        play(limit)
        assert len(figures(url)[1]) == 1
    (tmp_path / ".live.json").unlink()
    assert len(figures(url)[1]) == 2


def test_games_that_await_their_grades_do_not_take_the_others_grades_away(serve, ladder, tmp_path):
    grades = shutil.copytree(ladder.folder, tmp_path / "run") / "grades.jsonl"
    grades.write_bytes(b"".join(grades.read_bytes().splitlines(keepends=True)[:-2]))
    url = serve(tmp_path)
    (tmp_path / "run" / ".live.json").write_text(json.dumps(PLAYING))
    summary, rows = figures(url, "run")
    assert (summary["waiting"], len(rows)) == (2, 120)
    assert summary["leaderboards"][0]["ranked_by"] == "adjusted_score"


def test_it_only_reads_and_serves_nothing_outside_its_folder(serve, ladder, tmp_path):
    inside, outside = (shutil.copytree(ladder.folder, tmp_path / n) for n in ("in/run", "outside"))
    (tmp_path / "in" / "link").symlink_to(outside)
    (shutil.copytree(inside, tmp_path / "in" / "half") / "games.jsonl").unlink()
    (tmp_path / "in" / "half" / "games.jsonl").symlink_to(outside / "games.jsonl")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    url = serve(tmp_path / "in")
    listed = {run["name"]: run for run in json.loads(get(url, "/runs")[1])["runs"]}
    assert listed.keys() == {"half", "run"} and "leads out" in listed["half"]["error"]
    for name in ("../outside", outside, "link", "run/../../outside", ""):
        assert get(url, f"/figures?run={name}")[0] == 404
    assert get(url, "/figures?run=half")[0] == 409 and figures(url, "run")[0]["games"] == 120
    assert [get(url, path)[0] for path in ("/run/manifest.json", "/game?run=run")] == [404, 404]
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_it_answers_no_other_sites_page(serve, page, stand_in, ladder):
    url = serve(ladder.folder)
    assert get(url, "/runs", Host="localhost:9000")[0] == 200  # through a tunnel
    for headers in ({"Host": "example.test"}, {"Origin": "http://example.test"}, {"Host": "["}):
        assert get(url, "/runs", **headers)[0] == 403
    assert get(url, "/runs", Sec_Fetch_Site="same-site")[0] == 403
    page.goto(stand_in().url)  # another site, on another port of this machine
    tried = """(url) => Promise.all(["cors", "no-cors"].map((mode) =>
        fetch(url, {mode}).then(() => "answered", () => "refused")))"""
    assert page.evaluate(tried, f"{url}runs") == ["refused"] * 2
    page.evaluate("(url) => { location = url; }", url)
    page.wait_for_selector(".matrix")  # a link to it does work


def port_alone(url):
    return f"http://{urlsplit(url).netloc}/"


def test_it_shows_nothing_to_somebody_who_has_only_its_port(page, ladder):
    game = next(ladder.games())
    one = urlencode({"of": "ladder", "entry": game.entry, "task": game.task.id, "repeat": 0})
    paths = ["/", "/runs", "/status?run=.", "/figures?run=.&known=", f"/game?run=.&{one}"]
    command = ("sixtries", "view", ladder.folder, "--port", 0)
    with python(*command) as view, python(*command) as other:
        url, others = address_in(view.stdout), address_in(other.stdout)
        assert [get(url, path)[0] for path in paths] == [200] * 5
        bare = port_alone(url)
        for start in (bare, f"{url[:-2]}/", f"{bare}%C3%A9/", bare + urlsplit(others).path[1:]):
            answers = {get(start, path) for path in paths}
            assert [(status, b"lacks this view's key" in body) for status, body in answers] == [
                (403, True)
            ]
        page.goto(url)
        page.wait_for_selector(".matrix")
        page.reload()
        page.wait_for_selector(".matrix")
        assert page.goto(bare).status == 403


def test_a_server_on_another_port_is_not_given_the_key(serve, page, stand_in, ladder):
    page.goto(serve(ladder.folder))
    page.wait_for_selector(".matrix")
    with page.expect_request(lambda request: request.is_navigation_request()) as leaving:
        page.evaluate("(url) => { location = url; }", stand_in().url)
    assert leaving.value.all_headers().keys().isdisjoint({"cookie", "referer"})


@pytest.mark.parametrize("live", [False, True])
def test_the_command_that_opens_the_browser_holds_no_key(page, ladder, tmp_path, live):
    os.mkfifo(told := tmp_path / "told")
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$@" > {told}\n')
    browser.chmod(0o700)
    words = ["view", ladder.folder, "--port", "0"]
    if live:
        words = ["eval", "--live", "--player=random", "--limit=1", "--no-grade", "--out=run"]
    ours, terminal = pty.openpty()
    with ExitStack() as stack:
        stack.callback(os.close, ours)
        stack.callback(os.close, terminal)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        environment = os.environ | {"BROWSER": str(browser), "HOME": str(tmp_path)}
        command = [sys.executable, "-m", "sixtries", *words]
        process = stack.enter_context(
            subprocess.Popen(command, cwd=tmp_path, env=environment, **streams)
        )
        stack.callback(process.terminate)
        opened = told.read_text().strip()
        assert opened.startswith("file://")
        folder = Path(urlsplit(opened).path).parent
        assert folder.stat().st_mode & 0o077 == 0
        page.goto(opened, wait_until="commit")
        shows(page, ".brand .title", "run" if live else "ladder")
        assert urlsplit(page.url).path.strip("/") not in opened
        assert get(port_alone(page.url), "/runs")[0] == 403
    assert not folder.exists()


def test_bad_input_gets_one_line(sixtries_cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for words, cause in [
            (["nowhere"], "is no folder"),
            ([".", "--port", 70000], "0 to 65535"),
            ([".", "--port", taken.getsockname()[1]], "cannot be used"),
        ]:
            code, out, err = sixtries_cli("view", *words)
            assert (code, out, err.count("\n")) == (2, "", 1) and cause in err
