"""Plans, grids and experiment files that are far too large are refused before any work."""

import json
from pathlib import Path

import pytest

import sixtries
from sixtries import InputError
from sixtries.evaluation import settings
from sixtries.evaluation.entries import count_entries, entries_for
from sixtries.evaluation.experiment import read_experiment
from sixtries.evaluation.settings import EvalSettings

DOTS = "a." * 20_000 + "a"


def refusal(sixtries_cli, *arguments):
    code, printed, said = sixtries_cli("eval", *arguments, "--out", "run")
    assert (code, printed, said.count("\n"), Path("run").exists()) == (2, "", 1, False)
    return said


@pytest.mark.parametrize("more", [(), ("--dry-run",)])
@pytest.mark.parametrize("repeats", [16_667, 10**9, 10**15])
def test_a_plan_of_too_many_games(sixtries_cli, repeats, more):
    said = refusal(sixtries_cli, "--repeats", repeats, *more)
    assert f"3 entries x 200 tasks x {repeats:,} repeats" in said
    assert "the limit is 10,000,000 games" in said


def test_python_is_refused_the_same_plan(tmp_path):
    with pytest.raises(InputError, match="the limit is 10,000,000 games"):
        sixtries.evaluate("random", repeats=10**9, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_grid_of_too_many_entries_opens_no_model(sixtries_cli, monkeypatch):
    monkeypatch.setattr(settings, "open_model", lambda *_, **__: pytest.fail("it was opened"))
    grid = [f"--temperature={n / 100}" for n in range(100)]
    grid += [f"--memory=window:{n + 1}" for n in range(100)]
    said = refusal(sixtries_cli, "--model", "m", "--player", "agent", *grid)
    assert "the grid has 10,000 entries, and the limit is 1,000" in said


def test_a_grid_is_counted_as_it_is_made(stand_in):
    given = EvalSettings(
        player=("agent", "agent,memory=log", "workflow", "random"),
        memory=("full", "last"),
        feedback=("letters", "emoji", "words"),
        model=("m", "n,temperature=1"),
        temperature=(0, 0.5, 0.5),
        base_url=stand_in().url,
    )
    made = entries_for(given.players(True), given.models(), sixtries.tasks("test")[:1])
    axes = {"memory": given.memory, "feedback": given.feedback}
    assert len(made) == count_entries(given.player, axes, models=3) == 37


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"{DOTS} = 1", "a key of 20,001 parts, and the limit is 32"),
        (f"[{DOTS}]", "a key of 20,001 parts"),
        (f"[[{DOTS}]]", "a key of 20,001 parts"),
        (f"extra-body = {{ {DOTS} = 1 }}", "a key of 20,001 parts"),
        ("\"=\" . ',' .\t" * 10_000 + "a = 1", "a key of 20,001 parts"),
        (f'salt = """a""""\n{DOTS} = "a"', "a key of 20,001 parts"),
        (f"# '''\n{DOTS} = 1 # '''", "a key of 20,001 parts"),
        ("".join(f"a{n}.b.c = 1\n" for n in range(20_000)), "at most 250,000"),
        ("extra-body = " + "{a.b.c.d.e.f.g.h = " * 200 + "1" + "}" * 200, "more than 64 deep"),
        ("limit = " + "1" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:24],
)
def test_an_experiment_file_that_would_swamp_its_reader(sixtries_cli, text, said):
    Path("study.toml").write_text(text)
    assert said in refusal(sixtries_cli, "--experiment", "study.toml")


def test_dots_in_strings_numbers_and_comments_are_no_parts_of_a_key(tmp_path):
    (file := tmp_path / "study.toml").write_text(
        f"# {DOTS}\n"
        f"temperature = [{'0.5, ' * 100}]\n"
        f'extra-body.a.b = ["\\"{DOTS}", \'{DOTS}\', """\n"{DOTS}""", \'\'\'\n{DOTS}\'\'\']\n'
    )
    options = read_experiment(file)
    assert json.loads(options["extra_body"]) == {"a": {"b": [f'"{DOTS}', DOTS] * 2}}
    assert len(options["temperature"]) == 100
