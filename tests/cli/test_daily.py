"""Every command here names a page on loopback."""

import json
import re
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

import sixtries
from sixtries import Lexicon, Rules
from sixtries.game.variants import Variant
from sixtries.hosts.practice.settings import FAST, PageSettings, obstacles_named
from tests.support.browsers import Visitor, chromium_path, find_ref

PLAYERS = """
class Opener:
    uses_model = False

    async def play(self, game):
        await game.guess("qqqqq")
        await game.guess("crane")
"""


@pytest.fixture
def page():
    chromium_path()
    from sixtries.hosts.practice.server import PracticeServer

    def serve(*obstacles, secret="abide", rules=None):
        settings = PageSettings(obstacles_named(obstacles), FAST)
        played = rules if isinstance(rules, Variant) else Variant("page", rules or Rules())
        return stack.enter_context(PracticeServer(played, secret, settings)).address

    with ExitStack() as stack:
        yield serve


@pytest.fixture
def daily(sixtries_cli):
    Path("mine.py").write_text(PLAYERS)
    return lambda url, *options: sixtries_cli("daily", "--url", url, "--headless", *options)


def test_it_solves_an_answer_off_our_list_and_shows_share_text_review_and_film(page, daily):
    options = ["--date", "2024-04-06", "--video", "game.mp4", "--out", "run"]
    code, out, error = daily(page("all", secret="kefir"), *options)
    assert code == 0
    assert re.match(r"sixtries \d/6\n\n([⬜🟨🟩]{5}\n)+🟩{5}\n\nguess ", out)
    assert "not on the answer list" in out and out.endswith(f"{Path('run', 'report.html')}\n")
    assert "/games/wordle/2024-04-06" in error and "[K] [E] [F] [I] [R]" in error
    assert "robot notice" in error
    (game,) = sixtries.load_run("run").games()
    assert (game.player, game.secret, game.outcome) == ("optimal", "kefir", "won")

    import imageio_ffmpeg

    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", "game.mp4", "-f", "null", "-"]
    film = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "960x720" in film and int(re.findall(r"frame= *(\d+)", film)[-1]) > 25


@pytest.mark.parametrize(
    ("url", "day", "title"),
    [
        (None, "2024-04-06", "Wordle 1,022"),
        ("https://nytimes.com/games/wordle/2024-04-06", None, "Wordle 1,022"),
        ("http://localhost:8765/", None, "sixtries"),
        ("https://nytimes.com.invalid/", "2024-04-06", "sixtries"),
    ],
)
def test_only_the_real_puzzle_has_a_number(url, day, title):
    """No page is opened here."""
    pytest.importorskip("playwright", reason="needs the browser extra")
    from sixtries.evaluation.daily import DailyPuzzle

    assert DailyPuzzle.at(url, day).title == title


def test_a_profile_keeps_a_half_played_game_and_hard_mode(page, daily):
    url, options = page(), ["--profile", "profile", "--json", "--no-grade"]
    _, out, _ = daily(url, *options, "--mode", "hard", "--player", "mine.py:Opener")
    first = json.loads(out)
    assert (first["outcome"], first["secret"]) == ("forfeited", None)
    assert first["rows"] == [["crane", "aapac"]]
    assert sixtries.grade(first["folder"]).results[0].adjusted_score > 3

    code, out, _ = daily(url, *options[:-1])
    second = json.loads(out)
    assert (code, second["outcome"], second["rows"][0]) == (0, "won", ["crane", "aapac"])
    assert re.match(r"sixtries \d/6\*\n", second["share"])
    assert Path(second["report"]).is_file()
    (game,) = sixtries.load_run(second["folder"]).games()
    assert (game.entry, len(game.task.given)) == ("optimal", 1)
    assert [move["guess"] for move in second["review"]["moves"]] == [
        row.word for row in game.rows[1:]
    ]


def test_a_game_that_is_found_finished_is_not_the_players(page, daily, stand_in):
    url, options, model = page(), ["--profile", "profile", "--json", "--out", "run"], stand_in()
    first = json.loads(daily(url, *options)[1])
    code, out, error = daily(url, *options, "--model", "m", "--base-url", model.url)
    assert (code, model.bodies) == (0, []) and "rows played already" in error
    assert (json.loads(out)["rows"], json.loads(out)["review"]) == (first["rows"], first["review"])
    assert [each.entry for each in sixtries.load_run("run").results] == [
        "optimal",
        "played-earlier",
    ]


def test_the_same_out_never_gives_an_old_game_as_new_nor_loses_its_film(page, daily):
    url, options = page(), ["--out", "run", "--video", "game.mp4", "--json", "--no-grade"]
    assert json.loads(daily(url, *options)[1])["secret"] == "abide"
    film = Path("game.mp4").read_bytes()

    code, out, error = daily(url, *options)
    assert (code, out, error.count("\n")) == (2, "", 1) and "give another --out" in error
    code, out, error = daily(page("blocked"), *options)
    assert (code, json.loads(out)["rows"]) == (1, []) and "game.mp4 stays as it was" in error
    assert Path("game.mp4").read_bytes() == film

    assert json.loads(daily(page(secret="moist"), *options)[1])["secret"] == "moist"
    assert [game.secret for game in sixtries.load_run("run").games()] == ["abide", "", "moist"]
    assert Path("game.mp4").read_bytes() != film


def test_a_game_in_the_pages_own_hard_mode_is_not_given_as_new_either(page, daily):
    url, options = page(rules=Rules(mode="hard")), ["--out", "run", "--no-grade"]
    assert daily(url, *options)[0] == 0
    code, out, error = daily(url, *options)
    assert (code, out) == (2, "") and "give another --out" in error


def test_the_pages_hard_mode_keeps_the_weights_and_the_past(page, daily):
    Path("past.txt").write_text("crane\n")
    options = ["--past", "past.txt", "--player", "mine.py:Opener", "--no-grade", "--out", "run"]
    assert daily(page(rules=Rules(mode="hard")), *options)[0] == 0
    (game,) = sixtries.load_run("run").games()
    assert game.task.variant == sixtries.variant(lexicon="everyday", mode="hard", past=["crane"])


def test_a_folder_takes_each_days_past_but_no_day_twice(page, daily):
    url, options = page(), ["--player", "mine.py:Opener", "--no-grade", "--out", "run"]

    def play(day, past, *more):
        Path("past.txt").write_text(past)
        return daily(url, "--date", day, "--past", "past.txt", *options, *more)

    assert play("2024-04-06", "crane\n")[0] == play("2024-04-07", "crane\nabide\n")[0] == 0
    code, _, error = play("2024-04-07", "crane\nabide\nmoist\n")
    assert code == 2 and "give another --out" in error
    assert play("2024-04-08", "crane\n", "--lexicon", "original")[0] == 2
    lexicons = [game.task.variant.rules.lexicon for game in sixtries.load_run("run").games()]
    assert [each.weights_of(["abide", "crane"]) for each in lexicons] == [[40, 2], [2, 2]]


def test_a_folder_of_the_first_release_goes_on_with_its_list(page, daily):
    shutil.copytree(Path(__file__).parents[1] / "runs" / "format_1_daily", "run")
    code, _, error = daily(page(), "--out", "run")
    assert code == 0 and "began with lexicon nyt, and keeps it" in error
    Path("past.txt").write_text("crane\n")
    options = ["--past", "past.txt", "--player", "mine.py:Opener", "--no-grade", "--out", "run"]
    assert daily(page(), *options)[0] == 0
    lexicons = [game.task.variant.rules.lexicon for game in sixtries.load_run("run").games()]
    assert [each.name for each in lexicons] == ["nyt"] * 3


def test_a_folder_takes_another_player_on_the_same_puzzle(page, daily):
    url = page()
    for player in ("optimal", "mine.py:Opener"):
        assert daily(url, "--player", player, "--out", "run", "--no-grade")[0] == 0
    first, second = sixtries.load_run("run").games()
    assert first.task.id == second.task.id


@pytest.mark.parametrize(
    ("secret", "rules", "reason"),
    [
        ("abide", sixtries.variant(lies=1), "the page's colours lie"),
        ("abide", sixtries.variant("Wordle-v0-lying"), "the page's colours lie"),
        ("tarsq", Rules(Lexicon.of(["tarsq"], Rules().lexicon.guesses)), "no word of our lists"),
    ],
)
def test_colours_that_no_word_has_are_not_blamed_on_the_player(page, daily, secret, rules, reason):
    code, out, error = daily(page(secret=secret, rules=rules), "--json")
    told = json.loads(out)
    assert (code, told["outcome"]) == (1, "errored") and reason in told["error"]
    assert "stopped_early" not in error


def test_a_word_that_only_the_page_knows_is_graded_as_played(page, daily):
    url = page(secret="crane", rules=Rules(Lexicon.of(["crane"], ["qqqqq"])))
    code, out, _ = daily(url, "--player", "mine.py:Opener", "--json")
    told = json.loads(out)
    assert (code, told["outcome"], len(told["rows"])) == (0, "won", 2)
    assert told["review"]["moves"][0]["label"] == "blunder" and Path(told["report"]).is_file()


def test_an_explorer_starts_at_the_welcome_with_hard_mode_set(page, daily, monkeypatch):
    model = sixtries.ScriptedModel(Visitor("abide"))
    monkeypatch.setattr("sixtries.evaluation.settings.open_model", lambda *_, **__: model)
    options = ["--player", "explorer", "--model", "scripted", "--mode", "hard", "--json"]
    told = json.loads(daily(page(), *options, "--no-grade")[1])
    assert (told["outcome"], told["mode"], told["secret"]) == ("won", "hard", "abide")
    assert any(find_ref(each.messages[-1].text, 'button "Play"') for each in model.requests)


def test_a_page_that_bars_the_way_is_an_errored_run_with_a_screenshot(page, daily):
    code, out, error = daily(page("blocked"), "--json", "--out", "run")
    told, (picture,) = json.loads(out), Path("run").glob("*.png")
    assert (code, told["outcome"], told["rows"], told["share"]) == (1, "errored", [], None)
    assert "robot notice" in told["error"] and picture.name in error.splitlines()[-1]


def test_bad_input_is_refused_before_the_page_is_opened(page, daily):
    url = page()
    for options, said in [
        (["--date", "yesterday"], "YYYY-MM-DD"),
        (["--date", "2021-06-18"], "no puzzle for"),
        (["--date", "2999-01-01"], "no puzzle for"),
        (["--video", "game.txt"], ".mp4, .webm, .gif"),
        (["--video", "nowhere/game.mp4"], "a folder that exists"),
        (["--profile", "mine.py"], "is a file"),
        (["--browser", "nowhere/chrome"], "no browser at"),
        (["--player", "agent"], "needs a model"),
        (["--lies", "1"], "has no lies"),
        (["--variant", "Wordle-v0-lying", "--lies", "0"], "no given row"),
        (["--effort", "-1"], "0 or more"),
        (["--model", "a", "--model", "b", "--base-url", url], "played once"),
    ]:
        code, out, error = daily(url, *options)
        assert (code, out, error.count("\n")) == (2, "", 1) and said in error
    assert "no web address" in daily("file:///mine.py")[2]
    assert not Path("runs").exists()
