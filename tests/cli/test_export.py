import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import sixtries
from sixtries import Reply, ScriptedModel, Usage
from sixtries.formatting import dollars, number
from tests.report import sample_runs
from tests.report.sample_runs import HOSTILE, SMALL

FORMAT_1 = Path(__file__).parents[1] / "runs" / "format_1"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return sample_runs.ladder(tmp_path_factory.mktemp("run"))


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_pandas_reads_games_and_moves_as_they_are_and_finds_evals_figures(
    sixtries_cli, run, suffix
):
    pandas = pytest.importorskip("pandas", reason="needs the dev extra")

    def read(what):
        assert sixtries_cli("export", what, run.folder, "--out", f"{what}.{suffix}")[:2] == (0, "")
        if suffix == "csv":
            return pandas.read_csv(f"{what}.csv")
        return pandas.read_json(f"{what}.jsonl", lines=True)

    games, moves = read("games"), read("moves")
    means = games.groupby("entry")[["score", "adjusted_score"]].mean()
    for result in run.results:
        assert list(means.loc[result.entry]) == pytest.approx(
            [result.mean_score, result.adjusted_score]
        )
    played = games[games.outcome != "errored"].set_index("game")
    by_game = moves.groupby("game")
    assert list(by_game.loss.sum()[played.index]) == pytest.approx(list(played.loss))
    assert list(by_game.rejection.count()[played.index]) == list(played.rejected)


@pytest.mark.parametrize("said", [HOSTILE, "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"])
def test_no_cell_is_a_formula_and_json_lines_are_exact(sixtries_cli, said):
    model = ScriptedModel(lambda request: said, said)
    sixtries.evaluate(model=model, variant=SMALL, limit=1, max_rejections=1, grade=False, out="run")
    out = sixtries_cli("export", "moves", "run")[1]
    (row,) = csv.DictReader(out.splitlines())
    assert row["reply"][0] in "'\ufffd" and row["reply"].endswith(said[-2:])
    assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in row.values())
    lines = sixtries_cli("export", "moves", "run", "--format", "jsonl")[1]
    assert json.loads(lines)["reply"] == said and "\x1b" not in out + lines


def test_filters_and_several_runs_and_json(sixtries_cli, run):
    command = ("export", "games", run.folder, FORMAT_1, "--outcome", "forfeited")
    found = json.loads(sixtries_cli(*command, "--json")[1])["games"]
    assert [(game["run"], game["entry"]) for game in found] == [("format_1", "Noter")] * 2
    assert json.loads(sixtries_cli(*command, "--out", "g.csv", "--json")[1]) == {"out": "g.csv"}
    assert len(Path("g.csv").read_text("utf-8").splitlines()) == 3


def test_the_leaderboard_is_a_markdown_table_in_which_names_stay_text(sixtries_cli, run):
    from markdown_it import MarkdownIt

    def rendered(folder):
        text = sixtries_cli("export", "leaderboard", folder)[1]
        return ElementTree.fromstring(f"<x>{MarkdownIt().enable('table').render(text)}</x>")

    tables = rendered(run.folder).findall("table")
    rows = {row[1].text: [cell.text for cell in row] for row in tables[0].find("tbody")}
    # One rival has an errored game, and so the stricter test of an unfinished run.
    assert len(tables) == 3 and rows["optimal"][0] == "1\N{EN DASH}2"
    for result in run.results:
        assert rows[result.entry][6] == number(result.adjusted_score)
        assert ("assisted" in (rows[result.entry][-1] or "")) == bool(result.assists)
    attacked = rendered(sample_runs.hostile("hostile").folder).find("table/tbody")
    assert {part.tag for part in attacked.iter()} == {"tbody", "tr", "td"}
    assert attacked[0][1].text.endswith("| **bold** [a](b)")


def test_the_leaderboard_has_cost_and_tokens_in_every_format(sixtries_cli, run):
    for name in ("board.csv", "board.tex", "board.md"):
        sixtries_cli("export", "leaderboard", run.folder, "--out", name)
    rows = csv.DictReader(Path("board.csv").read_text("utf-8").splitlines())
    rows = {row["entry"]: row for row in rows if row["leaderboard"] == "All 2 variants"}
    for result in run.results:
        row, cost = rows[result.entry], dollars(float(rows[result.entry]["cost_per_game"]))
        ends = [row[f"adjusted_score_{end}"] for end in ("low", "high")]
        assert [float(end) for end in ends if end] == list(result.adjusted_score_ci or ())
        assert float(row["tokens_per_game"]) == pytest.approx(result.tokens / result.played)
        spent = [f"{result.tokens / result.played:,.0f}", f"\\{cost}"] if result.model else "--"
        for name, bar in (("board.tex", " & "), ("board.md", " | ")):
            lines = Path(name).read_text("utf-8").splitlines()
            assert bar.join(spent) in next(x for x in lines if f"{bar}{result.entry}{bar}" in x)


def test_names_stay_text_in_latex_and_an_unknown_cost_is_not_zero(sixtries_cli):
    model = ScriptedModel(lambda request: Reply("no", usage=Usage(9, 1)), r"a_b&\input{x}%$~--")
    sixtries.evaluate(model=model, variant=SMALL, limit=1, max_rejections=1, grade=False, out="run")
    command = ("export", "leaderboard", "run", "--format")
    document = json.loads(sixtries_cli(*command, "latex", "--json")[1])
    (line,) = [each for each in document["latex"].splitlines() if each.startswith("1 &")]
    assert r"a\_b\&\textbackslash{}input\{x\}\%\$\textasciitilde{}-{}- &" in line
    assert re.search(r"& 10 & unknown & [\d.]+ \\\\$", line)  # tokens, cost and seconds
    out = sixtries_cli(*command, "csv")[1]
    (row,) = csv.DictReader(out.splitlines())
    assert row["cost_per_game"] == row["adjusted_score"] == ""


@pytest.mark.parametrize("command", ["games", "export games", "export moves"])
def test_a_filter_that_needs_grades_says_how_many_games_have_none(sixtries_cli, command):
    sixtries.evaluate("random", variant=SMALL, limit=3, grade=False, out="run")
    for which in ("--fault reused_absent", "--worst blunder"):
        assert "3 games went unsearched" in sixtries_cli(*f"{command} run {which}".split())[2]
    assert sixtries_cli(*f"{command} run --fault not_a_word".split())[2] == ""


@pytest.mark.parametrize("group", ["", "export", "train"])
def test_every_command_is_listed_with_a_description(sixtries_cli, group):
    listed = re.findall(r"^│ (\w+) +(.*)│$", sixtries_cli(*group.split(), "--help")[1], re.M)
    assert len(listed) > 1 and [name for name, said in listed if not said.strip()] == []


def test_a_game_as_share_text_and_as_a_picture(sixtries_cli):
    game = json.loads(sixtries_cli("games", FORMAT_1, "--outcome", "won", "--json")[1])["games"][0]
    shared = sixtries_cli("export", "share", FORMAT_1, game["game"])[1]
    assert shared.startswith(f"sixtries {game['score']}/6\n") and shared.endswith("🟩" * 5 + "\n")
    sixtries_cli("export", "svg", FORMAT_1, game["game"], "--out", "board.svg")
    letters = [text.text for text in ElementTree.parse("board.svg").findall("{*}text")]
    assert "".join(letters).lower() == "".join(row[:5] for row in game["rows"])
    blank = sixtries_cli("export", "svg", FORMAT_1, game["game"], "--no-letters")[1]
    assert game["secret"] not in "".join(ElementTree.fromstring(blank).itertext()).lower()


@pytest.mark.parametrize("command", ["games", "moves", "leaderboard", "share", "svg"])
def test_each_export_has_help_with_examples_and_json(sixtries_cli, command):
    code, out, _ = sixtries_cli("export", command, "--help")
    assert code == 0 and f"  sixtries export {command}" in out and "--json" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("games", "name a run"),
        ("gmaes {run}", "gmaes"),
        ("moves {run} --format xlsx", "xlsx"),
        ("moves {run} --entry nobody --out kept.csv", "nobody"),
        ("games {run} --out {run}/games.jsonl", "one of a run's own files"),
        ("svg {run} 999 --out kept.csv", "there is no game"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(sixtries_cli, run, arguments, cause):
    Path("kept.csv").write_text("mine")
    code, out, err = sixtries_cli("export", *(a.format(run=run.folder) for a in arguments.split()))
    assert (code, out, err.count("\n")) == (2, "", 1) and cause in err
    assert Path("kept.csv").read_text() == "mine"
