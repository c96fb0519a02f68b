"""`--ray` against a real cluster of two worker nodes."""

import json
import os
import subprocess
import sys
from collections import Counter
from unittest.mock import patch

import psutil
import pytest

import sixtries
from sixtries import Lexicon, load_run, variant
from tests.support.climber import served_climber
from tests.support.sameness import by_the_prompt, lines, untimed
from tests.support.servers import ROOT
from tests.support.stand_in import Fail, StandIn
from tests.support.tiny_model import save_tiny_model

pytest.importorskip("ray", reason="needs the ray extra: make test-all")

NYT = variant().rules.lexicon
WORDS = Lexicon.of(NYT.answers[::12], NYT.guesses[::60])
SCRIPT = by_the_prompt(WORDS.answers)
OWN_PLAYER = """
import os
from neighbour import OPENER

class Own:
    uses_model = False

    async def play(self, game):
        game.note(os.environ.get("NODES", "not on a node"))
        await game.guess(OPENER)
"""
OWN_TOOL = '''
def shout(text: str) -> str:
    """Say it loud."""
    return text.upper()
'''


@pytest.fixture(scope="module", autouse=True)
def token():
    """Or Ray would write one into the home folder."""
    with patch.dict(os.environ, RAY_AUTH_TOKEN="for-these-tests"):
        yield


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nodes")
    variables = os.environ | {"SIXTRIES_CACHE": str(folder), "NODES": "on a node"}
    command = [sys.executable, "-P", ROOT / "tests" / "support" / "ray_cluster.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=variables, text=True, **pipes) as process:

        def tell(order=None):
            if order:
                print(order, file=process.stdin, flush=True)
            return next(line for line in process.stdout if line.startswith("at ")).split()[1]

        tell.address = tell()
        yield tell


@pytest.fixture
def run(tmp_path):
    """A command in a process of its own, on a short list, with a cache that nothing else has."""
    for name, words in (("answers", WORDS.answers), ("guesses", WORDS.guesses)):
        (tmp_path / f"{name}.txt").write_text("\n".join(words))

    def run(*arguments, code=0, cache="cache"):
        lists = ["--answers", "answers.txt", "--guesses", "guesses.txt"] * (arguments[0] != "grade")
        command = [sys.executable, "-m", "sixtries", *map(str, arguments), *lists, "--json"]
        variables = os.environ | {"SIXTRIES_CACHE": str(tmp_path / cache)}
        variables["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == code, done.stderr[-3000:]
        run.said = done.stderr
        return json.loads(done.stdout) if done.stdout else done.stderr

    return run


def test_a_run_is_the_same_as_on_one_machine_also_when_a_node_is_killed(
    cluster, run, stand_in, tmp_path
):
    def reply(body):
        if len(model.bodies) == kill_at:
            cluster("kill")  # which holds up the server, so that games are in play on that node
        return SCRIPT(body)

    (tmp_path / "tool.py").write_text(OWN_TOOL)
    (tmp_path / "prompt.txt").write_text("Guess a {{ length }}-letter word.")
    model, kill_at = stand_in(reply, delay=0.03), None
    players = ["random", "optimal", "workflow,prompt=prompt.txt", "tools,tools=tool.py:shout"]
    options = [f"--player={each}" for each in players] + ["--split=all", "--limit=24"]
    options += ["--model", "scripted", "--base-url", model.url, "--concurrency", 6]
    alone = run("eval", *options, "--out", "alone")
    calls, model.most_in_flight = len(model.bodies), 0
    kill_at = calls + calls // 4
    spread = run("eval", *options, "--out", "spread", "--ray", cluster.address, cache="other")
    cluster("add")

    assert "a Ray worker was lost" in run.said
    assert untimed(spread["results"]) == untimed(alone["results"])
    assert sum(each["planned"] - each["errored"] for each in spread["results"]) == 96
    for name in ("games.jsonl", "grades.jsonl", "journal.jsonl"):  # no line lost, none doubled
        assert lines(tmp_path / "spread" / name) == lines(tmp_path / "alone" / name)
    assert len(model.bodies) == 2 * calls  # no call was paid for twice
    assert 2 <= model.most_in_flight <= 6
    assert not list((tmp_path / "other").rglob("*.sqlite"))  # all searching was done elsewhere


def test_a_suite_is_the_same_as_on_one_machine(cluster, stand_in, tmp_path):
    command = [sys.executable, "-m", "sixtries", "eval", "--experiment=core-1", "--limit=3"]
    command += ["--model=m", "--base-url", stand_in(served_climber(8)).url, "--effort=1", "--json"]
    variables = os.environ | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    alone, spread = (
        json.loads(subprocess.check_output([*command, *more], cwd=tmp_path, env=variables))
        for more in (["--out=alone"], ["--out=spread", "--ray", cluster.address])
    )
    ((here,), (there,)) = (each["suites"][0]["rows"] for each in (alone, spread))
    assert untimed(there["tests"]) == untimed(here["tests"]) and there["played"] == 3


def test_lies_and_pictures_are_the_same_as_on_one_machine(cluster, run, stand_in, tmp_path):
    options = ["--variant=Wordle-v0-lying", "--split=all", "--limit=3", "--player=entropy"]
    options += ["--player=workflow,feedback=image", "--model=m", "--base-url", stand_in().url]
    options += ["--max-rejections=1"]
    run("eval", *options, "--out", "alone")
    run("eval", *options, "--out", "spread", "--ray", cluster.address)
    for name in ("games.jsonl", "grades.jsonl"):
        assert lines(tmp_path / "spread" / name) == lines(tmp_path / "alone" / name) != []


def test_caps_errors_and_resuming_work_as_on_one_machine(cluster, run, stand_in, tmp_path):
    model = stand_in(lambda body: Fail(400) if len(model.bodies) == 3 else SCRIPT(body))
    options = ["--model", "scripted", "--base-url", model.url, "--split=all", "--limit=12"]
    options += ["--no-grade", "--out", "run", "--ray", cluster.address]
    capped = run("eval", *options, "--max-tokens-total", 4000, code=1)
    assert "--max-tokens-total" in capped["stopped"]
    assert 0 < len(model.bodies) * 120 <= 4000 + 120
    assert "it went wrong" in capped["results"][0]["warnings"][0]
    assert not run("eval", *options)["partial"]
    assert len(model.bodies) == sum(len(g.replies) for g in load_run(tmp_path / "run").games()) + 1
    assert run("grade", "--ray", cluster.address, "run")["results"][0]["adjusted_score"] > 0


def test_a_run_grows_and_makes_no_call_twice(cluster, run, stand_in, tmp_path):
    model = stand_in(SCRIPT)
    options = ["--model=a", "--base-url", model.url, "--split=all", "--no-grade", "--out=run"]
    options += ["--ray", cluster.address]
    run("eval", *options, "--limit=2")
    run("eval", *options, "--limit=3")
    run("eval", *options, "--limit=3", "--repeats=2")
    grown = run("eval", *options, "--limit=3", "--repeats=2", "--model=b")
    assert [(each["entry"], each["won"] + each["lost"]) for each in grown["results"]] == [
        ("workflow@a", 6),
        ("workflow@b", 6),
    ]
    assert len(model.bodies) == sum(len(g.replies) for g in load_run(tmp_path / "run").games())


def test_a_users_code_and_model_reach_workers_that_cannot_see_them(cluster, run, tmp_path, smollm2):
    save_tiny_model(tmp_path / "model", smollm2)
    (tmp_path / "code").mkdir()
    (tmp_path / "code" / "own.py").write_text(OWN_PLAYER)
    (tmp_path / "code" / "neighbour.py").write_text(f"OPENER = {WORDS.answers[0]!r}")
    options = ["--player", "code/own.py:Own", "--player", "workflow,assist=choices"]
    options += ["--model", "hf:model", "--split=all", "--limit=4", "--no-grade", "--out", "run"]
    own, constrained = run("eval", *options, "--ray", cluster.address)["results"]
    assert (own["errored"], constrained["errored"], constrained["legal_rate"]) == (0, 0, 1.0)
    notes = Counter(
        g.events[0].text for g in load_run(tmp_path / "run").games() if g.entry == "Own"
    )
    assert notes == {"on a node": 4}


@pytest.mark.parametrize("options", [[], ["--mode=hard", "--must-win"]])
def test_a_book_is_the_same_as_on_one_machine_and_is_kept_here(cluster, run, options):
    options = [*options, "--openers", 6]
    spread = run("book", *options, "--ray", cluster.address, cache="other")
    assert spread == run("book", *options)
    hint = run("hint", *options[:-2], "--effort", 0, cache="other")
    assert (hint["best"], hint["exact"]) == (next(iter(spread["best"])), True)


def test_with_no_address_it_starts_a_cluster_that_reports_nothing_and_ends_it(sixtries_cli):
    seen = set()

    class Watcher(sixtries.ScriptedModel):
        async def complete(self, request):
            seen.update(" ".join(each.cmdline()) for each in psutil.Process().children())
            return sixtries.Reply("ANSWER: crane")

    before = set(psutil.Process().children(recursive=True))
    done = sixtries.evaluate(model=Watcher([]), limit=1, grade=False, ray="local")
    assert done.results[0].lost == 1
    assert any("raylet" in each and "127.0.0.1" in each for each in seen)
    assert not any("dashboard.py" in each for each in seen)
    started = set(psutil.Process().children(recursive=True)) - before
    assert not psutil.wait_procs(started, timeout=30)[1]


def test_what_cannot_work_is_refused_at_once(sixtries_cli):
    with StandIn() as gone:
        address = gone.url.split("/")[2]
    for options, message in (
        (["--ray", address], "no Ray cluster answers"),
        (["--ray=cluster"], "HOST:PORT"),
        (["--ray", "--player", "human"], "drop --ray"),
    ):
        code, _, err = sixtries_cli("eval", *options)
        assert (code, message in err) == (2, True)


def test_without_the_flag_ray_is_not_imported(tmp_path):
    code = """if True:
        import sys
        from sixtries.cli import main
        sys.exit(main(["eval", "--player", "optimal", "--limit", "1"]) or "ray" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, capture_output=True)


def test_weights_reach_the_workers(cluster, run, tmp_path):
    (tmp_path / "past.txt").write_text("\n".join(WORDS.answers[::2]))
    options = ["--past=past.txt", "--split=all", "--limit=6", "--player=random", "--player=optimal"]
    run("eval", *options, "--out", "alone")
    run("eval", *options, "--out", "spread", "--ray", cluster.address, cache="other")
    for name in ("games.jsonl", "grades.jsonl"):
        assert lines(tmp_path / "spread" / name) == lines(tmp_path / "alone" / name) != []
