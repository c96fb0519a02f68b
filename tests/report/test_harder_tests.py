"""Lies, puzzles and pictures, in the page and in the exports."""

import base64
import csv
import json

import pytest

import sixtries
from sixtries import ScriptedModel
from sixtries.formatting import number, percent
from sixtries.game.feedback import score
from sixtries.game.kinds import Theme
from sixtries.report.glossary import THEMES
from tests.report import sample_runs
from tests.report.pages import PHONE, go, texts


@pytest.fixture(scope="module")
def puzzles(tmp_path_factory):
    return sample_runs.puzzles(tmp_path_factory.mktemp("runs") / "puzzles")


def test_a_replay_marks_the_given_row_and_each_tile_that_lied(visit, sixtries_cli, tmp_path):
    run = sample_runs.lying(tmp_path / "run")
    page, document = visit(run.folder)
    game = max(run.games_table(), key=lambda each: each["worst_loss"] or 0)
    assert game["worst_turn"] in [
        s["worst"]["turn"] for s in document["leaderboards"][0]["standings"] if s["worst"]
    ]
    go(page, f"#game?id={game['game']}")
    lies = [
        [
            n
            for n, (a, b) in enumerate(zip(row[6:], score(row[:5], game["secret"]), strict=True))
            if a != b
        ]
        for row in game["rows"]
    ]
    marked = page.locator(".move .tiles").evaluate_all(
        "all => all.map(row => [...row.children].flatMap((b, n) => b.title == 'lied' ? [n] : []))"
    )
    assert marked == lies and list(map(len, lies)) == [1] * game["score"] + [0]
    assert texts(page, ".move.given .turn") == ["1"] and texts(
        page, "[aria-current].move .turn"
    ) == ["2"]
    assert texts(page, ".move.end .said") == [f"Won in {game['score']} guesses."]
    moves = csv.DictReader(sixtries_cli("export", "moves", run.folder)[1].splitlines())
    own = [move["lied"] for move in moves if move["game"] == str(game["game"])]
    assert own == [" ".join(map(str, places)) for places in lies[1:]]


def test_a_position_has_a_loss_and_no_luck_or_score(visit, tmp_path):
    options = {"split": "positions-train", "variant": "Wordle-v0", "limit": 3}
    run = sixtries.evaluate("optimal", out=tmp_path / "run", **options)
    page, _ = visit(run.folder)
    assert texts(page, ".board:visible .ranking strong") == ["100%", "0.00"]
    assert "{task}" not in page.inner_text("body")
    go(page, "#game?id=1")
    assert texts(page, ".term small") == ["loss"]
    assert texts(page, ".move .luck") == []


def test_puzzles_are_shown_by_theme_and_never_beside_whole_games(visit, puzzles, tmp_path):
    games = sixtries.evaluate("entropy", variant="Wordle-v0", limit=1, out=tmp_path / "games")
    page, document = visit(games.folder, puzzles.folder, at="#overview?board=1", **PHONE)
    boards = {b["name"]: [s["entry"] for s in b["standings"]] for b in document["leaderboards"]}
    assert boards == {"Wordle-v0": ["entropy"], "Puzzles": ["optimal", "random"]}
    assert (
        set(THEMES) == set(Theme) and page.evaluate("document.documentElement.scrollWidth") == 360
    )
    for theme in ("all", *THEMES):
        scores = [result.puzzles[theme] for result in puzzles.results]
        where = ".board:visible .ranking" if theme == "all" else f"[data-theme={theme}]"
        figures = [(percent(each.solved_rate), number(each.mean_loss)) for each in scores]
        assert texts(page, f"{where} strong") == [each for pair in figures for each in pair]
    assert "Win rate" not in page.inner_text("#overview-view")
    page.locator("[data-theme=probe]").first.click()
    assert texts(page, ".games .secret .tag") == ["solved"]
    page.locator(".games .secret").click()
    assert texts(page, ".term small") == ["loss"] and THEMES["probe"] in page.inner_text(".side")
    assert texts(page, ".move.given") and "luck" not in page.inner_text(".side").lower()


def test_puzzles_that_are_not_graded_have_no_figures_and_do_not_look_unsolved(
    visit, puzzles, tmp_path
):
    bare = sample_runs.puzzles(tmp_path / "bare", ["entropy"], 2, grade=False)
    assert visit(bare.folder)[0].inner_text("h1") == "These puzzles are not graded yet."
    page, _ = visit(puzzles.folder, bare.folder)
    assert texts(page, "[data-figure=solved_rate]")[-1] == "-"
    assert "2 games with no grades" in go(page, "#games?outcome=unsolved").inner_text("#unsearched")


def test_puzzles_export_by_theme(sixtries_cli, puzzles):
    out = sixtries_cli("export", "leaderboard", puzzles.folder, "--format", "csv")[1]
    rows = {(row["entry"], row["theme"]): row for row in csv.DictReader(out.splitlines())}
    assert {key: float(row["mean_loss"]) for key, row in rows.items()} == {
        (result.entry, theme): own.mean_loss
        for result in puzzles.results
        for theme, own in result.puzzles.items()
    }
    assert {row["win_rate"] for row in rows.values()} == {""}
    for form, bar in (("markdown", " | "), ("latex", " & ")):
        out = sixtries_cli("export", "leaderboard", puzzles.folder, "--format", form)[1]
        lines = [line for line in out.splitlines() if bar in line]
        assert len({line.count(bar) for line in lines}) == 1 and f"{bar}(last guess){bar}" in out


def test_an_effect_on_puzzles_is_in_their_loss(sixtries_cli, puzzles):
    models = [ScriptedModel(lambda _: "ANSWER: crane", name) for name in "ab"]
    sample_runs.puzzles("run", ["workflow", "chat"], 1, model=models)
    (effect,) = json.loads(sixtries_cli("compare", "run", "--by", "player", "--json")[1])["effects"]
    assert (effect["measure"], effect["over"]) == ("mean_loss", "2 models")
    sixtries.evaluate(["workflow", "chat"], models, limit=2, grade=False, out="games")
    both = json.loads(sixtries_cli("compare", "run", "games", "--by", "player", "--json")[1])
    assert [(each["measure"], each["games"]) for each in both["effects"]] == [
        ("mean_loss", 2),
        ("mean_score", 4),
    ]


def test_a_replay_shows_the_picture_that_the_model_saw_and_what_it_misread(visit, sixtries_cli):
    run = sample_runs.pictured("run")
    page, _ = visit(run.folder)
    assert texts(page, "#seeing .figures text")[:3] == ["100%", "20%", "20%"]
    (picture,) = next(run.games()).prompts()[1][-1].pictures
    shown = go(page, "#game?id=1&move=2").locator(".look img")
    assert shown.get_attribute("src").endswith(base64.b64encode(picture.png).decode())
    assert shown.evaluate("img => img.decode().then(() => img.naturalWidth)") == picture.size[0]
    wrong = page.locator(".look .wrong").evaluate_all(
        "all => all.map(b => [b.textContent, b.title])"
    )
    assert wrong == [["C", "misread colour"], ["O", "misread letter"]]
    assert texts(page, ".move .tag.lost") == ["misread 1 letter and 1 colour"]
    out = sixtries_cli("export", "leaderboard", "run", "--format", "csv")[1]
    assert float(next(csv.DictReader(out.splitlines()))["misread_colour_rate"]) == 0.2
