"""The same folder takes more games, repeats and entries, and no call is made twice."""

import json
import time
from collections import Counter

import pytest

import sixtries
from sixtries import FatalModelError, InputError, Reply, ScriptedModel
from tests.support.processes import start
from tests.support.sameness import by_the_prompt, lines
from tests.support.stand_in import HANG, Fail, Say

SCRIPT = by_the_prompt()
STEPS = {
    "--limit 2": "",
    "--limit 3": "adding 1 task to run",
    "--limit 3 --repeats 2": "adding 1 repeat to run",
    "--limit 3 --repeats 2 --model b": "adding workflow@b to run",
}


def command(server, more, out="run"):
    fixed = f"eval --variant Wordle-v0 --no-grade --model a --base-url {server.url} {more}"
    return [*fixed.split(), "--out", out]


@pytest.fixture
def run(tmp_path):
    def evaluate(player=(), model=(), **options):
        defaults = {"variant": "Wordle-v0", "limit": 2, "out": tmp_path / "run", "grade": False}
        return sixtries.evaluate(player, model, **defaults | options)

    return evaluate


def played(run):
    return {result.entry: (result.played, result.planned) for result in run.results}


def test_a_run_grows_to_what_one_command_would_have_played(sixtries_cli, stand_in, tmp_path):
    server, at_once = stand_in(SCRIPT), stand_in(SCRIPT)
    for more, notice in STEPS.items():
        code, _, said = sixtries_cli(*command(server, more))
        assert (code, notice in said, "adding" in said) == (0, True, bool(notice))
    assert "12 games planned: 2 entries x 3 tasks x 2 repeats; 6 left to play" in said
    sixtries_cli(*command(at_once, more, "whole"))
    assert lines(tmp_path / "run" / "games.jsonl") == lines(tmp_path / "whole" / "games.jsonl")
    assert Counter(map(json.dumps, server.bodies)) == Counter(map(json.dumps, at_once.bodies))


def test_a_run_grows_though_every_command_is_killed_midway(stand_in, tmp_path):
    answered, hang_at = [], None

    def reply(body):
        if len(answered) == hang_at:
            return HANG
        answered.append(body)
        return SCRIPT(body)

    server, out = stand_in(reply), tmp_path / "run"
    for more in STEPS:
        hang_at, arguments = len(answered) + 3, command(server, f"{more} --concurrency 1", out)
        hung = len(server.bodies) + 4
        process = start(*arguments, log=tmp_path / "log")
        while len(server.bodies) < hung:
            assert process.is_alive()
            time.sleep(0.01)
        process.kill()
        process.join()
    hang_at = None
    (process := start(*arguments, log=tmp_path / "log")).join()
    grown = sixtries.load_run(out)
    assert (process.exitcode, played(grown)) == (0, {"workflow@a": (6, 6), "workflow@b": (6, 6)})
    assert len(answered) == sum(result.calls for result in grown.results)


def test_entries_that_a_command_leaves_out_stay_as_they_are(run):
    run("random")
    assert played(run("entropy", limit=3)) == {"random": (2, 3), "entropy": (3, 3)}
    assert played(run("random", limit=1)) == {"random": (2, 3), "entropy": (3, 3)}


def test_a_command_that_has_done_its_part_succeeds_and_names_the_gaps(sixtries_cli):
    options = ["eval", "--no-grade", "--out", "run", "--player"]
    sixtries_cli(*options, "random", "--limit", 1)
    code, _, said = sixtries_cli(*options, "entropy", "--limit", 2)
    assert (code, "did not ask of random" in said) == (0, True)


def test_a_fuller_split_and_a_longer_list_keep_their_games(run, tmp_path):
    finished = []
    run("random", limit=None)
    run("random", split="test-full", limit=60, on_game=finished.append)
    assert [each.task.id for each in finished] == [
        f"Wordle-v0_seed{n}" for n in range(10050, 10060)
    ]
    own = {"out": tmp_path / "own", "limit": None}
    run("random", secrets=["abide"], **own)
    assert played(run("random", secrets=["abide", "gloom"], **own)) == {"random": (2, 2)}


def test_a_stored_name_never_changes_when_a_namesake_joins(run, stand_in):
    server = {"model": "m", "base_url": stand_in().url}
    assert list(played(run(**server, temperature=0))) == ["workflow@m"]
    both = run(**server, temperature=[1, 0])
    assert list(played(both)) == ["workflow@m", "workflow@m,temperature=1"]
    assert [result.settings["temperature"] for result in both.results] == [0, 1]


def test_two_servers_with_one_name_are_told_apart_in_any_order(run, stand_in):
    def models(*servers):
        return [sixtries.open_model("m", base_url=server.url) for server in servers]

    first, second = stand_in([Say("ANSWER: crane")]), stand_in([Say("ANSWER: abide")])
    run(model=models(first, second), limit=1)
    grown = run(model=models(second, first), limit=3)
    words = {(game.entry, game.rows[0].word) for game in grown.games()}
    assert words == {("workflow@m,server=1", "crane"), ("workflow@m,server=2", "abide")}
    assert len(first.bodies) == len(second.bodies) == 18


def test_a_server_has_moved_only_if_that_is_said(run, stand_in, caplog):
    assert run(model="m", base_url=stand_in([Say(), Fail(401)]).url, concurrency=1).stopped
    moved = stand_in()
    assert played(run(model="m", base_url=moved.url, moved=True)) == {"workflow@m": (2, 2)}
    assert (len(moved.bodies), "workflow@m has moved" in caplog.text) == (11, True)
    third = stand_in().url
    assert list(played(run(model="m", base_url=third))) == ["workflow@m", "workflow@m,server=2"]
    assert "add --moved" in caplog.text and f"workflow@m,server=2 is at {third}" in caplog.text


def test_a_second_checkpoint_gets_none_of_the_first_ones_games_though_one_errored(run, stand_in):
    first, second = stand_in([Fail(400), Say("ANSWER: crane")]), stand_in([Say("ANSWER: abide")])
    run(model="m", base_url=first.url, limit=20)
    both = run(model="m", base_url=second.url, limit=20)
    assert played(both) == {"workflow@m": (19, 20), "workflow@m,server=2": (20, 20)}
    openers = {(game.entry, game.rows[0].word) for game in both.games() if game.rows}
    assert openers == {("workflow@m", "crane"), ("workflow@m,server=2", "abide")}


@pytest.mark.parametrize(
    "spelling",
    [
        "m,base-url={url}?checkpoint={n}",
        "m,base-url={url}?{n}",
        'm,base-url={url},headers={{"X-Checkpoint": "{n}"}}',
        'm,base-url={url},headers={{"X-Checkpoint": "$CHECKPOINT"}}',
        'm,base-url={url},extra-body={{"adapter": "checkpoint-{n}"}}',
    ],
)
def test_what_a_gateway_may_route_by_sets_entries_apart(run, stand_in, monkeypatch, spelling):
    server = stand_in()
    for n, entries in ((1, 1), (2, 2), (1, 2)):
        monkeypatch.setenv("CHECKPOINT", str(n))
        done = run(model=spelling.format(url=server.url, n=n), limit=1)
        assert (len(done.results), len(server.bodies)) == (entries, 6 * entries)


def test_a_cap_counts_the_entries_that_a_command_leaves_out(run):
    def paid(name):
        reply = Reply("ANSWER: crane", usage=sixtries.Usage(1, 1, 1.0))
        return ScriptedModel(lambda request: reply, name)

    run(model=paid("a"))
    assert run(model=(late := paid("b")), max_cost=12).stopped and not late.requests


def test_a_limit_above_the_split_says_so_and_names_the_fuller_one(sixtries_cli):
    code, listed, said = sixtries_cli("tasks", "--variant", "Wordle-v0", "--limit", 112)
    assert (code, len(listed.split())) == (0, 50)
    assert "--limit is 112, but split test has only 50 tasks; --split test-full has" in said


def test_the_options_that_compare_advises_add_the_games_it_asks_for(sixtries_cli, stand_in):
    first = sixtries.tasks("test", "Wordle-v0")[0].secret
    server = stand_in(lambda body: Say(f"ANSWER: {first if body['model'] == 'a' else 'fuzzy'}"))
    own = "--model b --seed 5 --max-rejections 4"
    sixtries_cli(*command(server, f"--limit 3 {own}"))
    (found,) = json.loads(sixtries_cli("compare", "run", "--json")[1])["comparisons"]
    advised, printed = (
        "--split {split} --limit {limit}".format(**found["options"]),
        sixtries_cli("compare", "run")[1],
    )
    assert advised in printed and "127.0.0.1" not in printed + str(found)
    assert sixtries_cli(*command(server, f"{advised} {own}"))[0] == 0
    assert sixtries.compare("run")[0].games == 3 + found["more_games"]
    assert len(sixtries.load_run("run").results) == 2


def test_a_replys_text_is_in_the_folder_once_also_after_an_error(run):
    thought = "a long and costly thought"
    script = [Reply("ANSWER: crane", thought), sixtries.ModelError("down")]
    run("chat", ScriptedModel(script), secrets=["abide"])
    folder = run("chat", ScriptedModel([None, "ABIDE"]), secrets=["abide"]).folder
    assert sum(file.read_bytes().count(thought.encode()) for file in folder.iterdir()) == 1


def test_a_folder_holds_its_tasks_before_any_is_played(run):
    folder = run(model=ScriptedModel(["ANSWER: crane", FatalModelError("no credit")])).folder
    stored = [json.loads(line) for line in (folder / "tasks.jsonl").read_text().splitlines()]
    expected = sixtries.tasks("test", "Wordle-v0")[:2]
    assert [(t["id"], t["secret"]) for t in stored] == [(t.id, t.secret) for t in expected]


def test_evaluate_takes_the_options_of_the_command(run, tmp_path, stand_in):
    server = stand_in()
    (tmp_path / "study.toml").write_text('limit = 1\nrepeats = 2\nplayer = ["chat"]')
    options = {"model": "m", "base_url": server.url, "temperature": 0.5, "mode": "hard"}
    options |= {"salt": "x", "effort": 1, "experiment": tmp_path / "study.toml"}
    (estimate,) = run(**options, dry_run=True)
    assert (estimate.entry, estimate.games, server.bodies) == ("chat@m", 4, [])
    assert played(run(**options)) == {"chat@m": (4, 4)}
    assert server.bodies[0]["temperature"] == 0.5
    assert "Hard mode" in server.bodies[0]["messages"][0]["content"]
    assert run(**options, dry_run=True)[0].games == 0
    with pytest.raises(TypeError, match="temprature"):
        run(temprature=1)
    with pytest.raises(InputError, match="no model's name"):
        run("random", temperature=1)
