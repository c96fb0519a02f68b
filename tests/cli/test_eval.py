import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sixtries.cli import COMMANDS
from sixtries.evaluation.experiment import options_in
from tests.support.real_models import free_port
from tests.support.scripts import solve
from tests.support.stand_in import HANG, Fail, Say

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = ("--variant", "Wordle-v0", "--no-grade", "--out", "run")


def solver(body):
    return Say(solve(body["messages"][-1]["content"]))


def on(server):
    return ("eval", "--model", "smol", "--base-url", server.url, *QUICK)


def test_json_is_one_document_with_the_fixed_fields(sixtries_cli):
    code, out, err = sixtries_cli("eval", "--player", "random", "--no-grade", "--json")
    (result,) = json.loads(out)["results"]
    fixed = "entry player model planned won lost forfeited errored win_rate win_rate_ci mean_score"
    fixed += " adjusted_score legal_rate seconds_per_game faults variants"
    assert code == 0 and set(fixed.split()) <= set(result)
    assert [each["planned"] for each in result["variants"].values()] == [50] * 4
    assert err == "200 games planned: 1 entry x 200 tasks\n"


def test_games_run_at_once_up_to_the_concurrency(sixtries_cli, stand_in):
    server = stand_in(solver, delay=0.3)
    code, out, _ = sixtries_cli(*on(server), "--limit", 8, "--concurrency", 6, "--price", 1, 2)
    assert (code, server.most_in_flight) == (0, 6)
    assert f"${len(server.bodies) * 140e-6:.4f}" in out


def test_an_assist_is_named_in_the_table_and_in_the_json(sixtries_cli, stand_in):
    command = (*on(stand_in(solver)), "--limit", 1, "--assist", "clues")
    assert "assisted by the harness (clues)" in sixtries_cli(*command)[1]
    assert json.loads(sixtries_cli(*command, "--json")[1])["results"][0]["assists"] == ["clues"]


def test_a_spent_quota_stops_the_run_at_once_and_it_resumes(sixtries_cli, stand_in):
    quota = {"error": {"message": "You are out of credit", "code": "insufficient_quota"}}
    server = stand_in([Fail(429, quota)])
    code, out, err = sixtries_cli(*on(server), "--concurrency", 3)
    assert code == 1 and "PARTIAL: 0 of 50" in out and len(server.bodies) <= 3
    assert "You are out of credit" in err and "--out run" in err
    server.script = solver
    assert sixtries_cli(*on(server))[0] == 0
    code, _, err = sixtries_cli(*on(server), "--seed", 1)
    assert code == 2 and "seed (was 0, now 1)" in err


def test_watch_shows_reasoning_and_board_and_model_text_stays_text(sixtries_cli, stand_in):
    hostile = "[bold red]tag[/nope] :smile: \x1b[2J\x1b]0;title\x07"
    server = stand_in(
        [Say(hostile, thinking="Let me think."), Say("ANSWER: abide"), Fail(400, hostile)]
    )
    Path("secrets.txt").write_text("abide\ngloom")
    _, out, err = sixtries_cli(*on(server), "--secrets", "secrets.txt", "--watch")
    assert "unparsable at step 1" in err
    assert "Let me think." in err and "[A] [B] [I] [D] [E]" in err
    for text in (out, err):
        assert "[bold red]tag[/nope] :smile:" in text and "\x1b" not in text and "\x07" not in text


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_an_interrupted_run_keeps_every_reply(sixtries_cli, stand_in, how):
    server = stand_in(lambda body: solver(body) if len(server.bodies) <= 10 else HANG)
    command = (*on(server), "--limit", "8", "--concurrency", "4")
    process = subprocess.Popen(
        [sys.executable, "-m", "sixtries", *command],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(server.bodies) < 14 and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(how)
    out, err = process.communicate(timeout=60)
    if how == signal.SIGINT:
        assert process.returncode == 1 and "PARTIAL" in out
        assert "interrupted" in err and "Traceback" not in err
    server.script = solver
    code, out, _ = sixtries_cli(*command, "--json")
    (result,) = json.loads(out)["results"]
    assert code == 0 and result["calls"] == len(server.bodies) - 4


def test_a_grid_runs_from_the_command_line_or_a_file(sixtries_cli, stand_in):
    server = stand_in()
    Path("lab").mkdir()
    Path("lab/words.txt").write_text("crane\nslate\n")
    Path("lab/grid.toml").write_text(
        f"""
        player = ["workflow", "agent", "random"]
        model = ["a", "b"]
        base_url = "{server.url}"
        memory = ["full", "last"]
        strategy = [true, false]
        secrets = "words.txt"
        max-steps = 1
        no_grade = true
        repeats = 9
        """,
        encoding="utf-8-sig",
    )
    _, out, err = sixtries_cli("eval", "--experiment", "lab/grid.toml", "--repeats=2", "--json")
    entries = [result["entry"] for result in json.loads(out)["results"]]
    assert err.startswith("44 games planned: 11 entries x 2 tasks x 2 repeats")
    assert {"workflow@a", "agent@b", "agent,memory=last,strategy=no@a", "random"} <= set(entries)
    typed = "--player agent --player agent-json --calling prompt --temperature 0 --temperature 1"
    _, out, _ = sixtries_cli(*on(server), *typed.split(), "--limit=1", "--max-steps=1", "--json")
    assert json.loads(out)["results"][3]["entry"] == "agent-json@smol,temperature=1.0"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing yet\n", "sets no option"),
        ("grade = false", "--grade"),
        ("limit = false", "limit"),
        ('experiment = "base.toml"', "names another experiment file"),
    ],
)
def test_no_line_of_an_experiment_file_is_passed_over(sixtries_cli, text, cause):
    Path("grid.toml").write_text(text)
    code, _, err = sixtries_cli("eval", "--experiment", "grid.toml")
    assert (code, cause in err) == (2, True)


def test_an_experiment_files_flags_may_be_false_and_its_model_a_folder_beside_it(sixtries_cli):
    Path("lab/mine").mkdir(parents=True)
    Path("lab/off.toml").write_text("dry-run = false\nray = false\nno-grade = true\nlimit = 1")
    out = sixtries_cli("eval", "--experiment=lab/off.toml", "--player=random", "--json")[1]
    assert json.loads(out)["results"][0]["won"] == 1
    Path("lab/models.toml").write_text('model = ["hf:mine", "hf:org/name"]')
    assert options_in({"experiment": "lab/models.toml"}) == {
        "model": (f"hf:{Path('lab/mine')}", "hf:org/name")
    }


def test_the_example_player_and_tool_run_from_their_files(sixtries_cli, stand_in):
    Path("secrets.txt").write_text("abide")
    server = stand_in([Say("1. Crane 2. Slate 3. Abide")])
    command = (*on(server), "--secrets", "secrets.txt", "--json")
    _, out, _ = sixtries_cli(*command, "--player", f"{EXAMPLES / 'own_player.py'}:Shortlister")
    (result,) = json.loads(out)["results"]
    assert (result["entry"], result["won"], result["calls"]) == ("Shortlister@smol", 1, 2)

    calls = [("guess_word", '{"word": "crane"}'), ("untried_letters", '{"vowels_only": true}')]
    server = stand_in([Say(calls=calls)])
    own_tool = f"{EXAMPLES / 'own_tool.py'}:untried_letters"
    command = ("eval", "--model=m", "--base-url", server.url, "--limit=1", "--max-steps=2")
    sixtries_cli(*command, "--no-grade", "--player", "tools", "--tools", own_tool)
    assert server.bodies[1]["messages"][-1]["content"] == "i o u"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--player genius", "unknown player 'genius': choose from random"),
        ("--variant Wordle-v9", "unknown variant 'Wordle-v9': choose from Wordle-v0"),
        ("--split dev", "unknown split 'dev'"),
        ("--model acme:big", "unknown provider in 'acme:big'"),
        ("--model gpt-4", "--base-url"),
        ("--model openai:", "names no model"),
        ("--model m --base-url localhost", "http://HOST:PORT/v1"),
        ("--model m --base-url {closed}", "cannot reach"),
        ("--model m --base-url {closed} --max-cost 1", "needs a price"),
        ("--model m --base-url {closed} --player random", "no player here uses the model"),
        ("--model m --base-url {closed} --temperature nan", "temperature must be 0 or more"),
        ("--model m --base-url {closed} --memory last", "--memory needs"),
        (
            "--model m --base-url {closed} --player tools,memory=last --memory full",
            "--memory needs",
        ),
        ("--player chat", "needs a model"),
        ("--assist clues", "--assist needs --model"),
        ("--assist lots", "lots"),
        ("--temperature 1", "add --model"),
        ("--limit 0", "limit must be 1 or more"),
        ("--limit many", "many"),
        ("--concurrency 0", "concurrency must be 1 or more"),
        ("--length 12", "4 to 11"),
        ("--length 6 --lexicon nyt", "use lexicon english"),
        ("--secrets none.txt", "cannot read none.txt"),
        ("--secrets words.txt", "words.txt, line 2: 'zzzzz' is not an accepted guess"),
        ("--secrets words.txt --split test", "give one"),
        ("--answers words.txt --length 6", "no words of 6 letters ('crane', 'zzzzz')"),
        ("--out words.txt", "cannot write in words.txt"),
        ("--player none.py:Mine", "cannot read none.py"),
        ("--player mine.py:Other", "defines no Other"),
        ("--player mine.py:Mine", "is no player"),
        ("--player mine.py", "as in mine.py:MyName"),
        ("--experiment words.txt", "not valid TOML"),
        ("--frobnicate", "--frobnicate"),
    ],
)
def test_bad_input_gets_one_line_before_any_game(sixtries_cli, arguments, cause):
    Path("words.txt").write_text("crane\nzzzzz\n")
    Path("mine.py").write_text("class Mine: pass")
    closed = f"http://127.0.0.1:{free_port()}/v1"
    code, out, err = sixtries_cli("eval", *arguments.format(closed=closed).split())
    assert (code, out, err.count("\n")) == (2, "", 1) and cause in err
    assert not Path("runs").exists()


def test_a_name_that_the_provider_cannot_have_is_bad_input(sixtries_cli, stand_in):
    code, _, err = sixtries_cli("eval", "--model=openrouter:m", "--base-url", stand_in().url)
    assert (code, "must be prefixed" in err) == (2, True)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google", "openrouter"])
def test_a_missing_key_is_named(provider):
    from sixtries import InputError, open_model

    with pytest.raises(InputError, match=f"set {provider.upper()}_API_KEY"):
        open_model(f"{provider}:some-model")


@pytest.mark.parametrize(
    ("model", "missing", "extra"), [("ollama:x", "pydantic_ai", "llm"), ("hf:x", "torch", "local")]
)
def test_a_missing_extra_gives_the_install_command(
    sixtries_cli, monkeypatch, model, missing, extra
):
    for name in [missing, *(name for name in sys.modules if name.startswith(f"{missing}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    for name in ("model", "billing"):  # the second is the first that needs the extra
        monkeypatch.delitem(sys.modules, f"sixtries.models.hosted.{name}", raising=False)
    closed = f"http://127.0.0.1:{free_port()}/v1"
    code, _, err = sixtries_cli("eval", "--model", model, "--base-url", closed)
    assert code == 2 and f'pip install ".[{extra}]"' in err


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_with_examples_and_json(sixtries_cli, command):
    code, out, _ = sixtries_cli(command, "--help")
    assert code == 0 and f"  sixtries {command}" in out and "--json" in out


@pytest.mark.parametrize("arguments", ["--help", "tasks", "eval --player random --no-grade"])
def test_nothing_heavy_is_imported_until_it_is_needed(tmp_path, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "sixtries", *arguments.split()]
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=tmp_path, check=True, env=env
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sixtries.cli" in imported
    assert not imported & {"numba", "numpy", "scipy", "torch", "pydantic_ai"}


def test_eval_leaves_a_report_and_names_it(sixtries_cli):
    command = ("eval", "--player", "random", "--limit", 2, *QUICK)
    assert sixtries_cli(*command)[1].endswith(f"Report: {Path('run', 'report.html')}\n")
    written = Path(json.loads(sixtries_cli(*command, "--json")[1])["report"])
    assert "random won 2 of 2 games." in written.read_text("utf-8")


def test_a_report_that_cannot_be_written_costs_the_run_nothing(sixtries_cli):
    Path("run/report.html").mkdir(parents=True)
    code, out, err = sixtries_cli("eval", "--player", "random", "--limit", 2, *QUICK, "--json")
    assert (code, json.loads(out)["report"], json.loads(out)["results"][0]["won"]) == (0, None, 2)
    assert "no new report" in err and "run sixtries report run" in err


def test_a_huge_run_gets_its_report_only_when_asked(sixtries_cli, monkeypatch):
    monkeypatch.setattr("sixtries.report.html.page.MOST_GAMES_UNASKED", 2)
    code, _, err = sixtries_cli("eval", "--player", "random", "--limit", 3, *QUICK)
    assert code == 0 and "more than 2 games" in err and not Path("run/report.html").exists()
