"""The table of `core-1`, of one run and of several people's, wherever it is shown."""

import csv
import io
import json
import shutil

import pytest
from rich.console import Console

import sixtries
from sixtries.records.suites import CORE_1
from sixtries.report.terminal.suite import print_suite
from tests.report.pages import texts
from tests.support.climber import climber, served_climber

MARKUP = "<b>*[red]_$x$&"


def core(out, model=(), **options):
    options = {"grade": False} | options
    return sixtries.evaluate(model=model, experiment="core-1", out=out, **options).folder


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    """Three folders of one name: two whole ones with the same model, and a graded trial."""
    root = tmp_path_factory.mktemp("people")
    return [
        core(root / "ada" / "core", climber(3, "m")),
        core(root / "bo" / "core", climber(6, "m")),
        core(root / "cy" / "core", climber(8, MARKUP), limit=3, grade=True, effort=1),
    ]


def table_of(sixtries_cli, *runs):
    code, out, _ = sixtries_cli("export", "leaderboard", *runs, "--json")
    (table,) = json.loads(out)["suites"]
    assert code == 0
    return table


def test_runs_of_different_people_make_one_table(sixtries_cli, people):
    table = table_of(sixtries_cli, *people)
    rows = table["rows"]
    assert [(row["run"], row["played"]) for row in rows] == [
        ("bo/core", 300),
        ("ada/core", 300),
        ("cy/core", 3),
    ]
    assert [row["tests"]["riddles"]["value"] for row in rows] == [6.5, 3.5, None]
    # One person's lack of grades costs no other the better figure.
    measures = [row["tests"]["lies"]["measure"] for row in rows]
    assert measures == ["mean_score", "mean_score", "adjusted_score"]
    assert "For scripted:m (bo/core) and scripted:m (ada/core) the raw mean" in table["methods"]
    assert "(cy/core, 3 played) are of only some of the 300 tasks" in table["methods"]


def test_each_cell_is_the_figure_of_that_tests_own_games(people):
    run = sixtries.load_run(people[0])
    (games, riddles), (plain, lies, rung) = run.results, run.suites[0].rows[0].scores
    for score, own in ((plain, "Wordle-v0"), (lies, "Wordle-v0-lying")):
        assert score.figure == (games.variants[own].mean_score, games.variants[own].mean_score_ci)
    assert rung.figure == (riddles.rung, riddles.rung_ci)


def test_their_runs_are_compared_on_the_same_tasks(sixtries_cli, people):
    code, out, _ = sixtries_cli("compare", *people[:2], "--json")
    found = {each["kind"]: each for each in json.loads(out)["comparisons"]}
    assert code == 0 and (found["game"]["games"], found["riddle"]["games"]) == (100, 200)
    assert (found["game"]["verdict"], found["riddle"]["verdict"]) == ("cannot_tell", "worse")
    assert not any(each["options"] for each in found.values())  # which the suite would refuse


def test_a_run_that_was_sent_needs_only_its_manifest_and_its_games(sixtries_cli, people, tmp_path):
    archive = shutil.make_archive(tmp_path / "sent", "zip", people[0].parent)
    assert "unpack it, and name the folder" in sixtries_cli("report", archive)[2]
    shutil.unpack_archive(archive, tmp_path / "inbox")
    assert "such as inbox/core" in sixtries_cli("report", "inbox")[2]
    for file in (tmp_path / "inbox" / "core").iterdir():
        if file.name in ("manifest.json", "games.jsonl"):
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
        else:
            file.unlink()
    assert table_of(sixtries_cli, "inbox/core") == table_of(sixtries_cli, people[0])


def test_the_terminal_shows_the_table_and_its_methods(sixtries_cli, people, tmp_path):
    code, out, _ = sixtries_cli("report", *people, "--out", tmp_path / "all.html")
    assert code == 0 and f"scripted:{MARKUP} (cy/core, partial: 3 of 300)" in out
    assert "9x3 (6.50)" in out and "Methods. We used the core-1 suite of sixtries" in out

    narrow = Console(file=io.StringIO(), width=80)
    print_suite(narrow, sixtries.load_run(people[1]).suites[0])
    row, intervals = narrow.file.getvalue().splitlines()[4:6]
    assert row.startswith("scripted:m ") and "9x3 (6.50)" in row and "6.33-6.66" in intervals


def test_details_add_the_usual_tables(sixtries_cli):
    command = ("eval", "--experiment", "core-1", "--player", "random", "--limit", 3, "--no-grade")
    assert "win rate" not in sixtries_cli(*command)[1]
    assert "win rate" in sixtries_cli(*command, "--details")[1]


def test_every_export_opens_with_the_table_and_keeps_a_name_as_text(sixtries_cli, people):
    def export(form):
        return sixtries_cli("export", "leaderboard", *people, "--format", form)[1]

    markdown, latex = export("markdown"), export("latex")
    assert markdown.startswith("### core-1\n\n| player | plain | 95% CI | lies | 95% CI | riddles")
    assert "**Methods.** We used" in markdown and "### Riddles" in markdown
    assert latex.index(r"\caption{core-1.") < latex.index(r"\paragraph{Methods.} We used")
    assert latex.count("usepackage") == 1 and MARKUP not in markdown + latex

    rows = list(csv.DictReader(io.StringIO(export("csv"))))
    own = [row for row in rows if row["leaderboard"] == "core-1"]
    assert own == rows[:3] and [row["riddles"] for row in own] == ["6.5", "3.5", ""]
    assert float(own[0]["riddles_low"]) < 6.5 < float(own[0]["riddles_high"])
    assert any(row["win_rate"] for row in rows[3:])


def test_a_notebook_shows_the_table(people):
    shown = sixtries.load_run(people[2])._repr_html_()
    assert shown.index("core-1 (partial)") < shown.index("win rate") and MARKUP not in shown


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_opens_with_the_table(visit, people, width):
    page, document = visit(*people, viewport={"width": width, "height": 800})
    assert texts(page, ".suite [data-test=riddles] strong") == ["9x3 (6.50)", "5x2 (3.50)", "-"]
    assert texts(page, ".suite tbody a")[-1] == f"scripted:{MARKUP}"
    assert page.locator(".suite-methods").text_content() == document["suites"][0]["methods"]
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator(".suite [data-test=plain] strong").first.bounding_box()["height"] < 30


def test_a_phone_shows_the_first_rows_until_it_is_asked_for_all(visit, tmp_path):
    run = core(tmp_path / "run", [climber(0, str(number)) for number in range(9)], limit=1)
    page, _ = visit(run, viewport={"width": 390, "height": 800})
    assert page.locator(".suite tbody tr:visible").count() == 8
    page.click("text=All 9 rows")
    assert page.locator(".suite tbody tr:visible").count() == 9


def test_the_methods_give_each_models_settings_and_no_address(sixtries_cli, stand_in):
    server = stand_in(served_climber(1))
    models = ("--model", "a,label=cold,temperature=0", "--model", 'b,extra-body={"top_k": 5}')
    options = ("--base-url", server.url, "--limit", 1, "--no-grade", "--out", "run")
    sixtries_cli("eval", "--experiment", "core-1", *models, *options)
    table = table_of(sixtries_cli, "run")
    assert "cold (a) with temperature 0.0 and otherwise default settings" in table["methods"]
    assert "b with further request fields (top_k)" in table["methods"]
    assert table["rows"][1]["remarks"] == ["its requests had further fields: top_k"]
    assert "127.0.0.1" not in json.dumps(table)


def test_a_run_counts_by_its_facts_and_not_by_the_command_that_made_it(tmp_path):
    core(tmp_path, climber(8), limit=1)
    run = sixtries.evaluate(model=climber(8), split="riddles", limit=8, repeats=2, out=tmp_path)
    (row,) = run.suites[0].rows
    assert [score.figures.played for score in row.scores] == [1, 0, 8]  # first attempts only


@pytest.mark.parametrize(
    "change", [{"player": "chat"}, {"prompt_version": 2}, {"example": "yes"}, {"feedback": "emoji"}]
)
def test_an_entry_with_other_prompts_is_left_out_by_name(change, tmp_path):
    core(tmp_path, climber(8), limit=1)
    run = sixtries.evaluate(model=climber(8), split="riddles", limit=1, out=tmp_path, **change)
    (table,) = run.suites
    assert [row.entry for row in table.rows] == ["workflow@scripted:climber"]
    assert table.left_out[0].startswith("Left out for another level, prompt or harness: ")


@pytest.mark.parametrize(
    ("games", "riddles", "both", "counts"),
    [
        ({}, {}, {}, True),
        ({}, {}, {"max_rejections": 1}, False),
        ({}, {}, {"seed": 1}, False),
        ({"limit": 98}, {}, {}, False),
        ({"split": "train"}, {}, {}, False),
        ({}, {"split": "riddles-train", "limit": 8}, {}, False),
        ({}, {"salt": "mine", "limit": 8}, {}, False),
    ],
)
def test_a_run_with_other_tasks_or_limits_is_not_called_core_1(
    games, riddles, both, counts, tmp_path
):
    common = {"model": sixtries.ScriptedModel([]), "out": tmp_path, "grade": False} | both
    variants = [variant for test in CORE_1.tests for variant in test.variants]
    sixtries.evaluate(variant=variants, **games, **common)
    run = sixtries.evaluate(**{"split": "riddles"} | riddles, **common)
    assert bool(run.suites) is counts and ("core-1" in json.dumps(run.to_json())) is counts


def test_a_report_names_the_runs_that_are_not_of_the_suite(sixtries_cli, people, tmp_path):
    sixtries.evaluate("random", limit=1, out=tmp_path / "other", grade=False)
    table = table_of(sixtries_cli, people[2], "other")
    assert table["notes"][-1] == "Left out for other tasks, rules or limits: other."


def test_a_game_on_another_secret_or_other_rows_does_not_count(people, tmp_path):
    file = shutil.copytree(people[0], tmp_path / "run") / "games.jsonl"
    games = [json.loads(line) for line in file.read_text().splitlines()]
    first, second = [game for game in games if game.get("theme") == "5x1"][:2]
    first["task"], second["task"] = second["task"], first["task"]
    file.write_text("".join(json.dumps(game) + "\n" for game in games))
    (table,) = sixtries.load_run(file.parent).suites
    assert (table.title, table.rows[0].played) == ("core-1 (partial)", 298)
