"""A leaderboard of many models, and one of riddles, as a reader sees and saves them."""

from itertools import combinations
from xml.etree import ElementTree

import pytest

import sixtries
from sixtries.formatting import percent
from sixtries.game.ladder import RUNG_NAMES
from tests.report.pages import PHONE, settled, texts
from tests.report.sample_runs import SMALL, thinker
from tests.support.climber import climber

MODELS = [
    f"{maker}-large-preview-4.{version}{effort}"
    for maker in ("north", "south")
    for version in range(8)
    for effort in ("", "-thinking")
]
NAMES = {f"scripted:{model}" for model in MODELS}


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    models = [thinker(name, slips=n / 40, thoughts=10 + 3 * n) for n, name in enumerate(MODELS)]
    out = tmp_path_factory.mktemp("runs") / "crowd"
    return sixtries.evaluate("workflow", models, variant=SMALL, limit=2, out=out).folder


@pytest.fixture(scope="module")
def riddles(tmp_path_factory):
    models = [climber(rungs, f"to-{rungs}") for rungs in (2, 6)]
    out = tmp_path_factory.mktemp("runs") / "riddles"
    return sixtries.evaluate(["workflow", "random"], models, split="riddles", limit=16, out=out)


def saved_words(page, where):
    with page.expect_download() as download:
        page.locator(where).get_by_role("button", name="SVG").click()
    return "".join(ElementTree.fromstring(download.value.path().read_text("utf-8")).itertext())


def boxes(page, selector):
    return page.locator(selector).evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().toJSON())"
    )


def test_a_row_has_its_name_once_and_no_discs(visit, crowd):
    page, _ = visit(crowd)
    assert {name.strip() for name in texts(page, ".ranking .who")} == NAMES
    assert page.locator(".ranking .chip").count() == 0
    rows = zip(boxes(page, ".ranking tbody tr"), boxes(page, ".ranking .who a"), strict=True)
    assert all(row["height"] < name["height"] + 20 for row, name in rows)
    assert len({(box["left"], box["width"]) for box in boxes(page, ".ranking .wide .bar")}) == 1
    assert page.inner_text("h1").endswith("cannot be told from 31 others.")
    assert page.inner_text(".lead").startswith("These 32 win")
    assert "Player: workflow" in page.inner_text("caption")


def test_saved_pictures_have_their_title_every_whole_name_and_their_key(visit, crowd):
    page, _ = visit(crowd)
    keys = {
        "caption": "A place is the span",
        "#cost": "95% intervals",
        "#distribution": "X is games not won",
        "#turns": "A stronger colour is a greater loss",
        "#faults": "A stronger colour is more faults",
    }
    for where, key in keys.items():
        words = saved_words(page, where)
        assert key in words and "5 letters, 6 guesses" in words and "…" not in words
        assert all(name in words for name in NAMES)


def test_on_a_phone_the_charts_come_soon_and_keep_their_axes(visit, crowd):
    page, _ = visit(crowd, **PHONE)
    assert page.locator(".ranking tbody tr:visible").count() == 10
    assert boxes(page, "figure")[0]["top"] < 2 * PHONE["viewport"]["height"] + 200
    assert "The first 10 of 32" in page.inner_text("#distribution")
    page.get_by_role("button", name="Show all 32").click()
    page.get_by_role("button", name="Show fewer").wait_for()
    assert page.locator(".ranking tbody tr:visible").count() == 32
    assert set(texts(page, "#distribution .names text")) == NAMES
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert all(0 <= box["left"] <= box["right"] <= 360 for box in boxes(page, "figure svg text"))
    heads = [box["top"] for box in boxes(page, "#distribution .heads text")]
    for row in boxes(page, "#distribution .names text"):
        assert any(0 < row["top"] - head < PHONE["viewport"]["height"] for head in heads)


@pytest.mark.parametrize("device", [{}, PHONE])
def test_every_dot_has_a_label_and_no_label_hides_another(visit, crowd, device):
    page, _ = visit(crowd, **device)
    labels = boxes(page, "#cost .labels text")
    assert len(labels) == page.locator("#cost .places circle").count() >= 10
    for a, b in combinations(labels, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert across <= 0 or abs(a["top"] - b["top"]) >= 13


def test_riddles_set_the_rung_against_tokens_and_cost(visit, riddles):
    page, _ = visit(riddles.folder)
    results = {each.model: each for each in riddles.results if each.model}
    for chart, axis in (("#tokens", "Tokens a riddle"), ("#cost", "Cost a riddle")):
        ticks = f"{chart} [aria-label='y-axis tick label'] text"
        assert texts(page, ticks) == list(RUNG_NAMES) and axis in page.inner_text(chart)
        heights = [box["top"] + box["height"] / 2 for box in boxes(page, ticks)]
        dots = zip(
            texts(page, f"{chart} .labels text"), boxes(page, f"{chart} circle"), strict=True
        )
        step = heights[1] - heights[0]
        shown = {name: 1 + (b["top"] + b["height"] / 2 - heights[0]) / step for name, b in dots}
        assert shown == pytest.approx({"scripted:to-6": 6.5, "scripted:to-2": 2.5}, abs=0.1)
    rungs = [own for name in shown for own in results[name].rungs.values()]
    assert texts(page, "#rungs .figures text")[8:] == [percent(own.solved_rate) for own in rungs]
    assert texts(page, "#rungs .note") == [f"{own.tokens_per_game:,.0f}" for own in rungs]
    assert "grade" not in page.inner_text("#overview-view")
    page.locator("#rungs .figures a").last.click()
    assert texts(page, ".games .secret .tag") == ["unsolved"] * 2
    assert "not graded" not in settled(page).inner_text("#games-view")


def test_the_headline_is_of_the_models_though_a_baseline_leads(visit, riddles):
    page, document = visit(riddles.folder, **PHONE)
    assert document["leaderboards"][0]["standings"][0]["entry"] == "random"
    assert "scripted:to-6" in page.inner_text("h1") and "baselines aside" in page.inner_text("h1")
    assert "by rung, higher is better" in page.inner_text("caption")
    assert len({(box["left"], box["width"]) for box in boxes(page, ".ranking .wide .bar")}) == 1
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_riddles_of_some_rungs_go_by_the_share_solved(visit, tmp_path):
    run = sixtries.evaluate("workflow", climber(2), split="riddles", limit=3, out=tmp_path / "run")
    page, _ = visit(run.folder)
    assert "No entry played every rung" in page.inner_text(".notes")
    assert texts(page, "#rungs .figures text") == ["100%", "100%", "0%"]
    assert texts(page, "[data-figure=solved_rate]") == ["67%"]


def test_an_entry_of_the_easy_rungs_alone_does_not_head_the_riddles(visit, tmp_path):
    run = {"split": "riddles", "limit": 40}
    easy = sixtries.evaluate("workflow", climber(3), length=5, out=tmp_path / "easy", **run)
    whole = sixtries.evaluate("workflow", climber(6), out=tmp_path / "whole", **run)
    assert easy.results[0].solved_rate > whole.results[0].solved_rate
    page, document = visit(easy.folder, whole.folder)
    (board,) = document["leaderboards"]
    found = [(each["rung_name"], each["provisional"]) for each in board["standings"]]
    assert (board["ranked_by"], found) == ("rung", [("9x3", False), (None, True)])
    assert "did not play every rung is provisional" in page.inner_text(".notes")
    assert "None" not in page.inner_text("main") and "null" not in page.inner_text("main")
