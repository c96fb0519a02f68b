"""What a reader must not be misled about, nor lose while moving through the report."""

import re
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest

import sixtries
from sixtries import ScriptedModel
from sixtries.report.glossary import CLUE_FAULTS, LABELS, MEANINGS, PROTOCOL_FAULTS
from sixtries.review import protocol_faults
from sixtries.review.clue_faults import ClueFault
from sixtries.review.grades import Label
from tests.report.pages import PHONE, go, settled, signed, texts
from tests.report.sample_runs import ANSWERS, SMALL, thinker
from tests.support.scripts import CLEAR, READ, WON, click, together


def play(out, player="workflow", model=None, **options):
    options = {"variant": SMALL, "split": "all", "limit": 8} | options
    return sixtries.evaluate(player, model or thinker(slips=0.6), out=out, **options)


def scripted(out, script):
    options = {"variant": SMALL, "secrets": [ANSWERS[2]], "out": out}
    return sixtries.evaluate("agent", ScriptedModel(script), **options).folder


def test_what_was_not_measured_does_not_look_like_zero(visit, tmp_path):
    graded, bare = play(tmp_path / "graded"), play(tmp_path / "bare", grade=False)
    page, _ = visit(graded.folder, bare.folder)
    clue_faults = set(graded.results[0].faults) & set(ClueFault)
    assert texts(page, "#faults .unmeasured text") == ["n/a"] * len(clue_faults) != []
    assert "not graded" in page.inner_text("#turns") and "not graded" in page.inner_text(".ranking")
    assert page.inner_text(".why").count("clue faults were not measured") == 1
    entry = "entry=bare:workflow@scripted:thinker"
    for needs_grades in (f"fault={min(clue_faults)}", "worst=blunder"):
        assert "8 games with no grades" in go(page, f"#games?{needs_grades}").inner_text(
            ".notice:visible"
        )
        assert texts(go(page, f"#games?{needs_grades}&{entry}"), ".empty") == [
            "No graded game fits."
        ]
    assert texts(go(page, "#games?fault=not_a_word"), "#unsearched") == []
    for order in ("sort=faults", "sort=faults&reverse=1"):
        marks = texts(go(page, f"#games?{order}"), ".games .worst")
        assert [mark == "not graded" for mark in marks] == [False] * 8 + [True] * 8
    assert "were not measured" in go(page, "#game?id=9").inner_text(".side header")
    page, _ = visit(sixtries.evaluate("random", limit=1, grade=False, out=tmp_path / "r").folder)
    assert "only grading finds clue faults" in page.inner_text("#charts")


def test_an_entry_that_is_graded_in_part_has_no_rate_of_clue_faults(visit, tmp_path):
    play(tmp_path / "run", limit=4)
    run = play(tmp_path / "run", grade=False)
    (standing,) = visit(run.folder)[1]["leaderboards"][0]["standings"]
    assert any(fault in CLUE_FAULTS for game in run.games_table() for fault in game["faults"])
    assert standing["faults_per_game"].keys() <= PROTOCOL_FAULTS.keys()


def test_best_lists_only_moves_that_none_beats_and_never_the_move_itself(visit, study):
    page, _ = visit(study.folder)
    moves = page.evaluate(
        """async () => (await Promise.all((await allGames()).map(loadSide)))
            .flatMap((side) => side.stops).filter((stop) => stop.attempt?.grade?.loss > 0)
            .map((stop) => [stop.attempt, stop.element.querySelector(".better b").textContent])"""
    )
    for attempt, listed in moves:
        least = attempt["best"][0][1]
        assert listed.lower().split(", ") == [w for w, each, _ in attempt["best"] if each == least]
    assert any(attempt["word"] in [w for w, *_ in attempt["best"]] for attempt, _ in moves)


def test_head_to_head_names_its_measure_and_a_cell_opens_its_row_less_its_column(visit, study):
    page, document = visit(study.folder)
    board = document["leaderboards"][0]
    count, duel = len(board["standings"]), board["comparisons"][len(board["standings"]) - 2]
    assert (duel["a"], duel["b"]) == tuple(board["standings"][n]["entry"] for n in (0, -1))
    assert "adjusted score less" in page.inner_text(".reading")
    for name, measure in (("Score", "mean_score"), ("Adjusted score", "adjusted_score")):
        page.locator("#duels").get_by_role("button", name=name, exact=True).click()
        page.locator(".reading", has_text=f"row's {name.lower()} less").wait_for()
        found, below = duel["measures"][measure], page.locator(".matrix tr").nth(count)
        mark = "▼" if found["p_corrected"] < 0.05 else "≈"
        assert below.locator("button").first.text_content() == mark + signed(-found["difference"])
    below.locator("button").first.click()
    chips = page.locator(".duel .chip").evaluate_all("all => all.map(chip => chip.title)")
    low, high = (signed(-end) for end in reversed(found["ci"]))
    assert chips == [duel["b"], duel["a"]]
    assert texts(page, ".duel tr:has-text('Adjusted score') td")[1:3] == [
        signed(-found["difference"]),
        f"{low} to {high}",
    ]


def test_no_best_is_named_among_those_that_are_tied(visit, tmp_path):
    page, _ = visit(play(tmp_path / "tied", model=[thinker("a"), thinker("b")]).folder)
    assert page.inner_text(".board h1").startswith("No clear best")
    assert page.inner_text(".lead").startswith("Both win 100% of their games")
    apart = [thinker("a", slips=0), thinker("b", slips=1)]
    page, _ = visit(play(tmp_path / "apart", model=apart, limit=16).folder)
    assert page.inner_text(".board h1") == "scripted:a plays best."


def test_a_fault_is_on_the_one_guess_that_made_it(visit, tmp_path):
    both = together(click(ANSWERS[0]), click(ANSWERS[1]))
    refused_first = together(click("qzqzq"), CLEAR, READ)
    late = together(click(ANSWERS[2]), click(ANSWERS[3]))
    page, _ = visit(
        scripted(tmp_path / "run", [both, READ, refused_first, late, WON]), at="#game?id=1"
    )
    tags = page.locator("a.move").evaluate_all(
        "all => all.map(move => [...move.querySelectorAll('.warn')].map(tag => tag.textContent))"
    )
    assert tags == [
        [],
        ["guessed without reading"],
        ["not a word"],
        [],
        ["played on after end"],
        [],
    ]


def test_a_false_claim_is_not_called_giving_up(visit, tmp_path):
    page, _ = visit(
        scripted(tmp_path / "run", [together(click(ANSWERS[0]), WON)]), at="#game?id=1&move=end"
    )
    assert texts(page, ".move.end .said")[0].startswith("The player claimed a win that it did not")
    assert texts(page, ".move.played .tag.warn") == []
    assert MEANINGS["false_claim"] in page.inner_text(".inspector")


def test_back_keeps_the_rows_that_were_shown_and_the_place(visit, ladder):
    page, _ = visit(ladder.folder, at="#games")
    page.get_by_role("button", name="Show more").click()
    row = settled(page).locator(".games .secret").nth(100)
    for way_back in (page.go_back, page.get_by_text("All games").click):
        row.scroll_into_view_if_needed()
        place = page.evaluate("scrollY")
        row.click()
        assert settled(page).evaluate("scrollY") < place
        way_back()
        assert settled(page).locator(".games .secret").count() == 120
        assert page.evaluate("scrollY") == place


def test_all_games_and_next_are_of_the_list_that_the_game_was_last_opened_from(visit, ladder):
    first, *others = ladder.games_table()
    page, _ = visit(ladder.folder, at=f"#games?entry={first['entry']}")
    for following in (next(g for g in others if g["entry"] == first["entry"]), others[0]):
        settled(page).get_by_role("link", name="#1", exact=True).click()
        named = urlencode({key: following[key] for key in ("entry", "task")})
        assert named in settled(page).get_by_text("Next", exact=True).get_attribute("href")
        page.get_by_text("All games").click()
        assert bool(settled(page).input_value("[name=entry]")) == (following is not others[0])
        go(page, "#games")
    go(page, "#games?outcome=won"), go(page, "#overview").locator(".why a:visible").first.click()
    assert settled(page).get_by_text("All games").get_attribute("href") == "#games"


def test_the_theme_outlasts_a_reload(visit, ladder):
    page, _ = visit(ladder.folder, color_scheme="light")
    page.click("#theme")
    page.reload()
    assert page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]") < 50


def test_on_a_phone_a_tapped_move_of_the_second_game_stays_under_the_finger(visit, ladder):
    page, _ = visit(ladder.folder, at="#game?id=1&vs=2", **PHONE)
    move = page.locator(".side").nth(1).locator("[data-move='2']")
    move.evaluate("move => move.scrollIntoView({block: 'center'})")
    before = move.bounding_box()["y"]
    move.click()
    settled(page)
    assert move.get_attribute("aria-current") and move.bounding_box()["y"] == pytest.approx(
        before, abs=1
    )
    page.get_by_label("Next move").click()
    assert 0 <= settled(page).locator(".move[aria-current]").nth(1).bounding_box()["y"] < 740


@pytest.mark.parametrize("width", [667, 844, 932, 1100])
def test_side_by_side_is_whole_on_a_phone_held_sideways(visit, ladder, width):
    page, _ = visit(ladder.folder, at="#game?id=1&vs=2", viewport={"width": width, "height": 390})
    cut = page.locator("html, .moves, .move, .side > header").evaluate_all(
        "all => all.map(each => each.scrollWidth - each.clientWidth)"
    )
    assert set(cut) == {0}


def test_a_sort_can_be_reversed_on_a_phone(visit, ladder):
    page, _ = visit(ladder.folder, at="#games?sort=score&outcome=won", **PHONE)
    falling = texts(page, ".games [data-label=Score]")
    page.get_by_label("Reverse the order").click()
    rising = texts(page, ".games [data-label=Score]")
    assert rising == sorted(rising) and rising[0] < falling[0]


def test_every_fault_and_label_is_explained_in_the_page(visit, ladder):
    assert list(PROTOCOL_FAULTS) == list(protocol_faults.PROTOCOL_FAULTS)
    assert set(CLUE_FAULTS) == set(ClueFault) and set(Label) < LABELS.keys()
    page, _ = visit(ladder.folder)
    page.get_by_text("What these faults mean").click()
    assert MEANINGS["not_a_word"] in page.inner_text("#faults")
    page.locator(".why a:visible").last.click()
    label = settled(page).locator(".move[aria-current] .label").get_attribute("class").split()[1]
    assert MEANINGS[label] in page.inner_text(".inspector")
    assert MEANINGS["reused_absent"] in go(page, "#games?fault=reused_absent").inner_text("main")
    setup = go(page, "#about").inner_text("main")
    assert all(meaning in setup for meaning in MEANINGS.values())


def test_the_report_gives_the_effects_that_compare_by_does(visit, study, sixtries_cli):
    page, document = visit(study.folder)
    for by in ("player", "model"):
        page.locator("#effects").get_by_role("button", name=by).click()
        page.locator("#effects [aria-pressed=true]", has_text=by).wait_for()
        told = sixtries_cli("compare", study.folder, "--by", by)[1]
        assert texts(page, ".findings li") == re.findall(r"^.*, over \d.*", told, re.MULTILINE)
        gaps = [
            each["difference"]
            for effect in document["leaderboards"][0]["effects"]
            for each in (
                effect["measures"]["adjusted_score"],
                *(p["difference"] for p in effect["parts"]),
            )
            if effect["by"] == by
        ]
        assert texts(page, "#effects .figures text") == list(map(signed, gaps))


def test_every_chart_is_saved_as_a_file_that_stands_alone(visit, study):
    from PIL import Image

    def saved(chart, kind):
        with page.expect_download() as download:
            page.locator(f"#{chart}").get_by_role("button", name=kind).click()
        return download.value.path()

    page, _ = visit(study.folder)
    for chart in ("effects", "distribution", "turns", "levels", "faults", "cost"):
        markup = saved(chart, "SVG").read_text("utf-8")
        words = "".join(ElementTree.fromstring(markup).itertext())
        assert page.inner_text(f"#{chart} h2") in words and not re.search(r"var\(|href", markup)
        assert "5 letters, 6 guesses" in words and "scripted:medium" in words
    assert "tools@scripted:small" in words and "Upright lines are 95% intervals" in words
    with Image.open(saved("cost", "PNG")) as picture:
        assert picture.width > 1500 and len(picture.getcolors(1 << 20)) > 100
