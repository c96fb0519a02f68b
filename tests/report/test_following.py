"""What a page that follows runs keeps of its reader's, and what it says when they go away."""

import os
import shutil
import signal
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest

import sixtries
from sixtries import ScriptedModel
from sixtries.records.live import LIVE, Live, write_live
from sixtries.report.view.keys import Handover
from sixtries.report.view.reading import RunReader
from sixtries.report.view.selection import Selection
from tests.report.pages import PHONE, go, texts
from tests.report.sample_runs import SMALL, thinker
from tests.report.slow_run import OPENER, SECRETS
from tests.report.viewing import WAITER, address_in, python, shows

SELECTED = "String(getSelection())"


class Growing:
    """A run on show in a page. It takes one more game for each entry when it is told to."""

    def __init__(self, page, folder, serve):
        self.page, self._folder, self._limit = page, folder, 2
        self.play()
        page.goto(f"{serve(folder.parent)}?run={folder.name}")
        page.wait_for_selector("body[data-shown] #overview-view h1")

    def play(self, *, grade=False):
        self._limit += 1
        options = {"variant": SMALL, "split": "all", "limit": self._limit, "out": self._folder}
        sixtries.evaluate(["workflow", "tools"], thinker(thoughts=900), grade=grade, **options)

    def grow(self, *, grade=False):
        self.play(grade=grade)
        self.wait_for_the_page()

    def wait_for_the_page(self):
        self.page.locator("body").evaluate(
            """async () => {
                do await new Promise((done) => setTimeout(done, 50));
                while (fetchingFigures || (await ask("status")).stamp !== figuresStamp);
            }"""
        )


@pytest.fixture
def run(page, serve, tmp_path):
    return Growing(page, tmp_path / "runs" / "run", serve)


def select(element):
    element.evaluate("element => getSelection().selectAllChildren(element)")
    return element.page.evaluate(SELECTED)


@pytest.mark.parametrize("device", [{"viewport": {"width": 1280, "height": 500}}, PHONE])
def test_an_opened_prompt_stays_open_while_games_and_its_own_grade_come_in(page, run, device):
    page.set_viewport_size(device["viewport"])
    go(page, "#game?id=1&move=2")
    page.locator(".earlier > summary").click()
    reasoning = page.locator(".reasoning pre").first
    reasoning.evaluate("box => { box.scrollTop = 40; box.focus(); }")
    words, top = select(page.locator(".earlier pre").first), reasoning.bounding_box()["y"]
    for grade in (False, True):
        run.grow(grade=grade)
        assert page.locator(".earlier pre").first.is_visible()
        assert words and page.evaluate(SELECTED) == words
        assert reasoning.evaluate("box => [box.scrollTop, box.matches(':focus')]") == [40, True]
        assert reasoning.bounding_box()["y"] == pytest.approx(top, abs=1)
    assert page.locator(".side .term.par").count() == 1


def test_the_overview_keeps_its_folds_its_scrolling_and_its_selection(page, run):
    go(page, "#about").get_by_text("Licences of the charting libraries").click()
    go(page, "#overview").set_viewport_size({"width": 860, "height": 600})
    page.add_style_tag(content=".board table.ranking { min-width: 1200px; }")
    table = page.locator(".board:visible .scroll").first
    table.evaluate("box => { box.scrollLeft = 150; }")
    words = select(page.locator("#duels h2"))
    page.locator("#duels").scroll_into_view_if_needed()
    run.grow(grade=True)
    assert table.evaluate("box => box.scrollLeft") == 150
    assert words and page.evaluate(SELECTED) == words
    assert go(page, "#about").locator("details[open]", has_text="Licences").count() == 1


def test_the_list_of_games_keeps_what_is_typed_selected_and_in_sight(page, run):
    page.set_viewport_size({"width": 1280, "height": 300})
    go(page, "#games?reverse=1").get_by_placeholder("Secret or guess").press_sequentially("a")
    name = texts(page, ".games .number")[-1]
    row = page.locator(".games tr").filter(has=page.get_by_text(name, exact=True))
    row.scroll_into_view_if_needed()
    top = row.bounding_box()["y"]
    page.locator("#filters input").evaluate("input => input.focus({preventScroll: true})")
    run.grow()
    assert row.bounding_box()["y"] == pytest.approx(top, abs=1)
    page.keyboard.type("b")
    assert page.input_value("#filters input") == "ab"
    go(page, "#games?reverse=1")
    words = select(row.locator(".secret b"))
    run.grow()
    assert words and page.evaluate(SELECTED) == words
    assert row.evaluate("row => row.contains(getSelection().anchorNode)")


def test_an_open_menu_is_not_closed_by_an_update(page, run):
    go(page, "#game?id=1").click("#versus")
    with page.expect_response(lambda response: "/figures" in response.url):
        run.play()
    page.wait_for_event("response", lambda response: "/status" in response.url)
    assert page.locator("#versus:open").count() == 1
    page.keyboard.press("Escape")
    run.wait_for_the_page()


def test_a_board_in_play_stands_still_while_its_text_is_selected(page, serve, tmp_path):
    (gate := tmp_path / "gate").touch()
    with python("tests.report.slow_run", tmp_path / "slow", gate):
        page.goto(f"{serve(tmp_path)}?run=slow#live")
        shows(page, ".playing .reasoning", OPENER)
        words = select(page.locator(".playing small").first)
        gate.write_text(SECRETS[0])
        shows(page, ".run .lead", "1 of 3 games played, 1 graded")
        assert words and page.evaluate(SELECTED) == words
        assert page.locator(".playing").count() == 2
        page.evaluate("getSelection().removeAllRanges()")
        page.locator(".playing", has_text=words).wait_for(state="detached")


def test_the_tab_of_eval_live_says_that_it_was_killed_and_follows_each_resume(page, tmp_path):
    (player := tmp_path / "waiter.py").write_text(f"GATE = {str(tmp_path / 'gate')!r}{WAITER}")
    (secrets := tmp_path / "secrets").write_text("abide")
    options = ("--secrets", secrets, "--no-grade", "--json", "--out", tmp_path / "run")
    command = ("sixtries", "eval", "--live", "--player", f"{player}:Waiter", *options)
    addresses = set()
    for _ in range(2):
        with python(*command) as run:
            addresses.add(url := address_in(run.stderr))
            if len(addresses) == 1:
                page.goto(url)
                page.evaluate("window.neverReloaded = true")
            shows(page, ".playing .tiles", "CRANE")
        shows(page, "#trouble", "The server has stopped")
        assert texts(page, ".run .state") == ["out of reach"]
        assert page.locator(".playing, .beating").count() == 0
    with python(*command) as run:
        addresses.add(url := address_in(run.stderr))
        shows(page, ".run .state", "playing")
        assert page.url == url and page.locator("#trouble").is_hidden()
        (tmp_path / "gate").touch()
        shows(page, ".run .state", "finished")
    assert len(addresses) == 3 and page.evaluate("window.neverReloaded")


def test_a_run_that_is_moved_away_does_not_hold_up_the_others(page, serve, tmp_path):
    runs = tmp_path / "runs"
    for name in "abcd":
        sixtries.evaluate("random", variant=SMALL, limit=1, grade=False, out=runs / name)
    page.goto(f"{serve(runs)}?run=a&run=b&run=c#runs")
    page.get_by_label("Compare d").check()
    shutil.move(runs / "a", tmp_path / "a")
    page.get_by_label("Compare a").wait_for(state="detached")
    page.get_by_role("button", name="Compare the ticked runs").click()
    shows(page, ".brand .title", "b, c, d")
    assert "run=a" not in page.url
    shutil.move(runs / "b", tmp_path / "b")
    shows(page, "#trouble", "b is not in the folder")
    page.reload()
    shows(page, "#trouble", "b is not in the folder")
    shows(page, ".board", "d:random")
    assert "b:random" not in page.inner_text("#overview-view")
    shutil.move(tmp_path / "b", runs / "b")
    shows(page, ".board", "b:random")
    assert page.locator("#trouble").is_hidden()


def test_the_only_run_on_show_is_said_to_have_gone(page, serve, tmp_path):
    sixtries.evaluate("random", variant=SMALL, limit=1, grade=False, out=tmp_path / "runs" / "a")
    page.goto(f"{serve(tmp_path / 'runs')}?run=a#live")
    shows(page, ".run .state", "finished")
    shutil.move(tmp_path / "runs" / "a", tmp_path / "a")
    shows(page, "#trouble", "moved or deleted")


def test_a_tab_passes_to_the_next_view_of_its_folder_and_to_no_other(page, ladder, tmp_path):
    def view(folder):
        return python("sixtries", "view", folder, "--port", port)

    port, asked = 0, set()
    page.on("request", lambda request: asked.add(urlsplit(request.url).path.split("/")[1]))
    with view(ladder.folder) as first:
        page.goto(url := address_in(first.stdout))
        shows(page, ".brand .title", "ladder")
    port = urlsplit(url).port
    with view(tmp_path):
        shows(page, "#trouble", "Another view has this port")
    assert len(asked) == 1
    with view(ladder.folder) as second:
        again = address_in(second.stdout)
        page.wait_for_url(f"{again}*")
        page.locator("#trouble").wait_for(state="hidden")
    assert again != url


def test_ctrl_c_ends_the_access_of_whoever_had_the_address(ladder):
    with python("sixtries", "view", ladder.folder, "--port", 0) as first:
        url = address_in(first.stdout)
        with urlopen(f"{url}runs") as answer:
            following = answer.headers["Sixtries-Next"].split()[0]
        first.send_signal(signal.SIGINT)
        assert first.wait() == 0
    with python("sixtries", "view", ladder.folder, "--port", urlsplit(url).port) as second:
        assert len(following) == 32 and following not in address_in(second.stdout)


def test_a_key_is_handed_over_once_on_one_port_and_only_from_a_private_file(tmp_path, monkeypatch):
    def keys(port=9000):
        return Handover("view", tmp_path).keys_at(port)

    monkeypatch.setenv("SIXTRIES_CACHE", str(tmp_path / "cache"))
    first, second, elsewhere = keys(), keys(), keys(9001)
    assert second.own == first.following and elsewhere.own not in (*first, *second)
    (file,) = (tmp_path / "cache" / "views").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    file.chmod(0o644)
    assert keys(9001).own != elsewhere.following
    for damage in ("", "[9000, 5]", '[9000, ""]', f'[70000, "{first.own}"]'):
        file.write_text(damage)
        assert Handover("view", tmp_path).port is None
    monkeypatch.setenv("SIXTRIES_CACHE", str(file))  # where nothing can be written
    assert len({*keys(), *keys()}) == 4


def test_riddles_wait_for_no_grades_beside_games_that_get_them(page, serve, tmp_path):
    sixtries.evaluate("random", variant=SMALL, limit=2, out=tmp_path / "run")
    silent = ScriptedModel(["No idea."])
    sixtries.evaluate(model=silent, split="riddles", limit=2, out=tmp_path / "run")
    write_live(tmp_path / "run", Live({}, 0, [], grading=True))
    selection = Selection({tmp_path / "run": RunReader(tmp_path / "run")})
    assert selection.figures(None)["summary"]["waiting"] == 0
    page.goto(f"{serve(tmp_path)}?run=run#game?id=3&move=end")
    shows(page, ".move.end", "No accepted word was named.")
    assert "graded" not in page.inner_text("#game-view")


def test_a_run_until_known_counts_towards_its_most_and_is_never_finished(page, serve, tmp_path):
    options = {"variant": SMALL, "split": "all", "limit": 40, "out": tmp_path / "run"}
    run = sixtries.evaluate(["workflow", "entropy"], thinker(slips=1), until_known=True, **options)
    page.goto(f"{serve(tmp_path)}?run=run#live")
    shows(page, ".run .lead", f"{len(run.games_table())} of at most 80 games played")
    shows(page, ".run .state", "ended")
    write_live(run.folder, Live({}, 0, [], grading=False))
    os.utime(run.folder / LIVE, (0, 0))  # as a process that was killed leaves it
    shows(page, ".run .state", "stopped")
