"""An imported game whose player was shown wrong colours is drawn as the player saw it."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import sixtries
from tests.report.pages import PHONE, go, texts

# The release of format 2 imported this log, and told of the wrong colours in notes.
RELEASED = Path(__file__).parents[1] / "runs" / "format_2_wrong_colours"
LOG = """player,secret,guesses,feedback
mixed,abbey,kebab abbey,ppcpp ccccc
mixed,abbey,crane abbey,aapap ccccc
mixed,moist,crane hoist,aaaaa ccccc
mixed,mango,crane mango tango,aappa ccacc acccc
misled,abbey,crane crane moist abbey,aapap caaap aaaaa ccccc
"""
ONE_TILE, SOUND, FALSE_WIN, HIDDEN_WIN, WORD_TWICE = range(1, 6)
SVG = "{http://www.w3.org/2000/svg}"
# Each row's colours, in which a capital is a tile that is marked.
AS_DRAWN = """rows => rows.map(row => [...row.children].map(
    tile => tile.matches('.wrong') ? tile.className[0].toUpperCase() : tile.className).join(''))"""


@pytest.fixture(params=["imported", "released"])
def run(request, sixtries_cli, tmp_path):
    if request.param == "released":
        return shutil.copytree(RELEASED, tmp_path / "run")
    (tmp_path / "wrong.csv").write_text(LOG, "utf-8")
    assert sixtries_cli("import", "wrong.csv", "--out", "run")[0] == 0
    return tmp_path / "run"


def test_the_terminal_draws_what_was_seen_and_says_why_there_is_no_grade(run, sixtries_cli):
    def replay(game):
        return sixtries_cli("replay", run, game)[1]

    assert "1  (K)*(E) [B] (A) (B)  true colours:  K  (E) [B] (A) (B)" in replay(ONE_TILE)
    assert "cannot be graded: its player acted on colours" in replay(ONE_TILE)
    assert "note" not in replay(ONE_TILE) and "lied" not in replay(ONE_TILE)
    assert "colours" not in replay(SOUND)
    assert "2  [H]*[O] [I] [S] [T]" in replay(FALSE_WIN) and "Forfeited" in replay(FALSE_WIN)
    assert "shown all green, but is not the secret" in replay(FALSE_WIN)
    assert "2  [M] [A]  N *[G] [O]" in replay(HIDDEN_WIN) and "\nWon" in replay(HIDDEN_WIN)
    assert "the secret, but was not shown all green" in replay(HIDDEN_WIN)
    assert "1   C   R  (A)  N  (E)\n\n2  [C]* R   A * N  (E)" in replay(WORD_TWICE)
    assert sixtries_cli("games", run)[1].count("no grade: wrong colours") == 4


def test_no_clue_that_the_player_lacked_is_held_against_it(run, sixtries_cli):
    before, after = sixtries_cli("replay", run, WORD_TWICE)[1].split("\n3 ")
    assert "broke:" in before and "broke:" not in after


def test_nothing_sends_the_user_to_grade_it(run, sixtries_cli):
    said = sixtries_cli("games", run, "--worst", "mistake")[2]
    assert said == "sixtries: 4 games went unsearched: a game in wrong colours cannot be graded\n"
    board = sixtries_cli("export", "leaderboard", run)[1]
    assert "wrong colours cannot be graded" in board and "sixtries grade" not in board


def test_the_tables_keep_the_true_colours_and_add_those_that_were_shown(run):
    games, moves = sixtries.load_run(run).games_table(), sixtries.load_run(run).moves_table()
    assert games[ONE_TILE - 1]["rows"] == ["kebab:apcpp", "abbey:ccccc"]
    assert games[ONE_TILE - 1]["shown_rows"] == ["kebab:ppcpp", "abbey:ccccc"]
    assert games[SOUND - 1]["shown_rows"] == []
    own = [move for move in moves if move["game"] == WORD_TWICE][:2]
    assert [(m["feedback"], m["shown"], m["miscoloured"], m["lied"]) for m in own] == [
        ("aapap", None, [], []),
        ("aapap", "caaap", [0, 2], []),
    ]


def test_share_text_has_the_true_result_over_the_squares_that_were_seen(run, sixtries_cli):
    def share(game):
        return sixtries_cli("export", "share", run, game)[1].splitlines()

    why = "Not graded: the player was shown wrong colours."
    assert share(FALSE_WIN) == ["sixtries X/6", "", "⬜" * 5, "🟩" * 5 + " wrong: tile 1", "", why]
    assert share(HIDDEN_WIN)[::3] == ["sixtries 2/6", "🟩🟩⬜🟩🟩 wrong: tile 3"]
    assert share(SOUND) == ["sixtries 2/6", "", "⬜⬜🟨⬜🟨", "🟩" * 5]


def test_a_picture_crosses_the_wrong_tiles_and_says_why(run, sixtries_cli):
    picture = ElementTree.fromstring(sixtries_cli("export", "svg", run, WORD_TWICE)[1])
    assert picture.find(f".//{SVG}title").text.startswith("crane:aapap crane:caaap ")
    crosses = [each.get("transform") for each in picture.findall(f"{SVG}g")]
    assert crosses == ["translate(36 57)", "translate(134 57)"]
    assert "Not graded" in "".join(picture.itertext())
    assert "crane" not in sixtries_cli("export", "svg", run, WORD_TWICE, "--no-letters")[1]


def test_the_page_draws_what_was_seen_in_its_list_and_its_replay(run, visit):
    page, document = visit(run, at="#games", **PHONE)
    assert "sixtries grade" not in json.dumps(document)
    assert page.locator(".games .tiles").evaluate_all(AS_DRAWN)[:8] == [
        *("Ppcpp", "ccccc", "aapap", "ccccc"),
        *("aaaaa", "Ccccc", "aappa", "ccAcc"),
    ]
    assert texts(page, ".worst small") == ["no grade: wrong colours"] * 4
    go(page, "#games?worst=mistake")
    assert texts(page, "#listed .notice") == [
        "4 games could not be searched: a game in wrong colours cannot be graded."
    ]
    go(page, f"#game?id={WORD_TWICE}&move=2")
    assert page.locator(".move > .tiles").evaluate_all(AS_DRAWN)[:2] == ["aapap", "CaAap"]
    assert page.locator(".true .tiles").evaluate_all(AS_DRAWN) == ["aapap"]
    assert texts(page, ".miscoloured") == ["Tiles 1, 3 were shown in a wrong colour."]
    assert page.locator(".broke").count() == 1
    said = page.inner_text("#game-view")
    assert "cannot be graded" in said and "lied" not in said and "transcript" not in said
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    go(page, f"#game?id={FALSE_WIN}")
    assert "It was shown all green, but is not the secret." in page.inner_text(".moves")
    go(page, f"#game?id={HIDDEN_WIN}")
    assert "It is the secret, but was not shown all green." in page.inner_text(".moves")


def test_shown_colours_that_are_no_colours_are_damage(run, sixtries_cli):
    games = run / "games.jsonl"
    games.write_bytes(games.read_bytes().replace(b"ppcpp", b"<b>"))
    code, _, said = sixtries_cli("replay", run, ONE_TILE)
    assert code == 2 and "game 1 is damaged" in said
