"""The report in a real browser."""

import json
import re
from pathlib import Path

import pytest

import sixtries
from sixtries import Lexicon, ScriptedModel
from sixtries.formatting import dollars, number, number_range, percent, percent_range
from sixtries.report.html.page import write_report
from tests.report import sample_runs
from tests.report.pages import PHONE, go, settled, signed, texts
from tests.report.sample_runs import ANSWERS, HOSTILE, SMALL, thinker
from tests.support.scripts import CLEAR, READ, WON, click, together

WRITTEN = {
    "win_rate": percent,
    "win_rate_ci": percent_range,
    "adjusted_score": number,
    "adjusted_score_ci": number_range,
    "mean_score": number,
    "loss_per_game": number,
    "best_move_rate": percent,
    "legal_rate": percent,
    "seconds_per_game": number,
}


@pytest.fixture
def listed(sixtries_cli, ladder):
    """The games of the ladder, as `games --json` gives them under some options."""
    return lambda *options: json.loads(sixtries_cli("games", ladder.folder, *options, "--json")[1])[
        "games"
    ]


def test_every_figure_of_a_leaderboard_is_the_one_in_evals_json(visit, ladder):
    page, document = visit(ladder.folder)
    results = {result["entry"]: result for result in ladder.to_json()["results"]}
    assert len(document["leaderboards"]) == 3
    for index, board in enumerate(document["leaderboards"]):
        page.locator("#boards a").nth(index).click()
        rows = settled(page).locator(".board:visible tbody tr").all()
        assert texts(page, ".board:visible [data-figure=par]") == [number(board["par"])]
        for row, standing in zip(rows, board["standings"], strict=True):
            result = results[standing["entry"]]
            own = result["variants"][board["name"]] if index else result
            shown = row.locator("[data-figure]").evaluate_all(
                "cells => Object.fromEntries(cells.map(c => [c.dataset.figure, c.textContent]))"
            )
            known = {name: write for name, write in WRITTEN.items() if own[name] is not None}
            assert shown == {name: written(own[name]) for name, written in known.items()} | {
                "played": str(own["won"] + own["lost"] + own["forfeited"]),
                "cost_per_game": dollars(standing["cost_per_game"]) if result["model"] else "-",
                "tokens_per_game": f"{own['tokens_per_game']:,.0f}" if result["model"] else "-",
            }


def test_every_figure_of_a_chart_is_the_one_in_the_json(visit, ladder):
    page, document = visit(ladder.folder)
    board = document["leaderboards"][0]
    standings = board["standings"]
    counts = [n for s in standings for n in (*s["distribution"].values(), s["lost"]) if n]
    assert texts(page, "#distribution .figures text") == list(map(str, counts))
    losses = [loss for each in standings for loss in each["loss_by_turn"]]
    assert texts(page, "#turns .figures text") == list(map(number, losses))
    rates = [rate for each in standings for rate in each["faults_per_game"].values()]
    assert [re.search(r"[\d.]+", t)[0] for t in texts(page, "#faults .figures text")] == [
        number(rate) for rate in rates
    ]
    models = [each for each in standings if each["model"]]
    scores = [f"{s['entry']}\nAdjusted score {number(s['adjusted_score'])}\n" for s in models]
    levels = [f"Level {each['level']}" for each in models]
    costs = [f"Cost a game, in US dollars: {dollars(each['cost_per_game'])}" for each in models]
    for chart, told in (("#levels", levels), ("#cost", costs)):
        assert texts(page, f"{chart} .places title") == list(map(str.__add__, scores, told))
    page.get_by_role("button", name="Tokens").click()
    assert texts(page, "#cost .places title")[0].endswith(f"{models[0]['tokens_per_game']:,.0f}")
    duel = board["comparisons"][1]
    page.locator(".matrix button").nth(1).click()
    assert texts(page, ".duel p") == [duel["sentence"]]
    gap = signed(duel["measures"]["adjusted_score"]["difference"])
    assert texts(page, ".duel tr:has-text('Adjusted score') td")[1] == gap


def test_assists_errors_partial_runs_and_ties_are_marked_without_scripts(visit, ladder):
    page, _ = visit(ladder.folder, java_script_enabled=False)
    table = page.locator(".ranking").first.inner_text()
    partial = next(result for result in ladder.results if result.errored)
    marks = ("assisted: clues", f"partial: {partial.played} of 24 played", "cannot be told from")
    assert all(mark in table for mark in (*marks, f"{partial.errored} errored", "baseline"))


def test_the_list_filters_and_sorts_as_the_terminal_does(visit, ladder, listed):
    page, _ = visit(ladder.folder)
    page.get_by_role("link", name="Games", exact=True).click()
    page.get_by_role("button", name="Show more").click()
    rows = settled(page).locator(".games tbody tr")
    cells = rows.evaluate_all(
        "rows => rows.map(r => [...r.cells].slice(4, 7).map(c => c.innerText))"
    )
    assert cells == [
        ["-"] * 3 if g["score"] is None else [str(g["score"]), number(g["loss"]), signed(g["luck"])]
        for g in listed()
    ]
    options, sizes = [], []
    for name, value in [
        ("sort", "worst"),
        ("outcome", "won"),
        ("variant", SMALL.id),
        ("worst", "inaccuracy"),
        ("fault", "not_a_word"),
        ("entry", "tools@scripted:thinker"),
    ]:
        page.select_option(f"[name={name}]", value)
        options += [f"--{name}", value]
        numbers = [f"#{game['game']}" for game in listed(*options)]
        assert texts(page, ".games .number") == numbers[:60]
        sizes.append(len(numbers))
    assert sizes == sorted(set(sizes), reverse=True) and sizes[-1] > 0
    page.get_by_text("Clear the filters").click()
    secret = listed()[0]["secret"]
    settled(page).fill("[name=word]", secret.upper())
    with_word = [g for g in listed() if secret in (g["secret"], *(r[:5] for r in g["rows"]))]
    assert texts(page, "#count") == [str(len(with_word))]


def test_a_game_opens_from_the_list_and_arrow_keys_step_through_it(
    visit, ladder, listed, sixtries_cli
):
    page, _ = visit(ladder.folder, at="#games?fault=not_a_word&entry=tools@scripted:thinker")
    game = listed("--fault", "not_a_word", "--entry", "tools")[0]
    told = json.loads(sixtries_cli("replay", ladder.folder, game["game"], "--prompts", "--json")[1])
    page.locator(".games .secret").first.click()
    terms = [re.sub("[()]", "", term).replace("−", "-") for term in texts(page, ".sum b")]
    assert terms == [*(number(game[term]) for term in ("par", "loss", "luck")), str(game["score"])]
    for attempt, events, prompt in zip(
        told["attempts"], told["steps"], told["prompts"], strict=True
    ):
        (line,) = texts(page, ".move[aria-current]")
        assert attempt["word"].upper() in line
        if grade := attempt["grade"]:
            left = f"{grade['candidates']} → {grade['remaining'] or 'won'}"
            assert f"{left}{number(grade['loss'])}{signed(grade['luck'])}" in line
            assert grade["label"] in line and all(clue in line for clue in attempt["broke"][:1])
            best = [word.upper() for word, *_ in attempt["best"]]
            assert texts(page, ".lines code")[: len(best)] == best
            assert texts(page, ".lines .strong .n") == [number(attempt["expected"], 3)]
        else:
            assert attempt["reason"] in line
        page.locator(".earlier summary").click()
        page.wait_for_selector(".earlier .message")
        sent = [m["text"] or f"guess_word({m['calls'][0]['arguments']})" for m in prompt]
        assert texts(page, ".message pre") == sent
        assert texts(page, ".reasoning pre") == [events[0]["reply"]["reasoning"]]
        assert texts(page, ".result pre") == [events[-1]["use"]["result"]]
        page.keyboard.press("ArrowRight")
    assert "Won in" in texts(page, ".move[aria-current]")[0]
    page.keyboard.press("ArrowLeft")
    assert f"&move={game['score']}&" in settled(page).url
    page.go_back()
    assert settled(page).input_value("[name=fault]") == "not_a_word"


def test_the_worst_move_has_a_link_and_a_rival_can_stand_beside_it(visit, ladder, listed):
    page, document = visit(ladder.folder)
    worst = document["leaderboards"][0]["standings"][-1]["worst"]
    page.locator(".board:visible .why a").last.click()
    assert texts(page, ".move[aria-current] .loss") == [number(worst["loss"])]
    secret = listed()[worst["game"] - 1]["secret"]
    (rival,) = listed("--entry", "optimal", "--secret", secret, "--variant", SMALL.id)
    page.select_option("#versus", str(rival["game"]))
    assert texts(page, ".side header .name b")[1] == "optimal"
    go(page, f"#game?id={worst['game']}&vs={rival['game']}&move=2")
    assert texts(page, ".move[aria-current] .turn") == ["2", "2"]
    left, right = (side.bounding_box() for side in page.locator(".side").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]


def test_an_agents_steps_stand_under_the_attempt_that_they_led_to(visit, tmp_path):
    first, secret = ANSWERS[:2]
    script = [click("qzqzq"), READ, CLEAR, together(click(first), click(secret)), READ, WON]
    model = ScriptedModel(script)
    run = sixtries.evaluate("agent", model, variant=SMALL, secrets=[secret], out=tmp_path / "run")
    page, _ = visit(run.folder)
    for move, steps in {"1.1": [1], "1": [2, 3, 4], "2": [4], "end": [5, 6]}.items():
        shown = texts(go(page, f"#game?id=1&move={move}"), ".step > summary b")
        assert shown == [f"Step {step}" for step in steps]


def test_what_a_model_says_stays_text(visit, tmp_path):
    page, _ = visit(sample_runs.hostile(tmp_path / "run").folder)
    shown = re.sub("[\x1b\x07\u202e]", "\ufffd", HOSTILE)
    for view in ("#overview", "#about", "#game?id=1&vs=2", "#game?id=2&move=end"):
        assert shown in go(page, view).inner_text("main")
        assert page.locator("main img, main script").count() == 0
    assert texts(page, ".reasoning pre") == [shown]
    assert go(page, "#games").locator(".games .chip").first.get_attribute("title").endswith(HOSTILE)
    assert page.evaluate("window.hacked") is None


def test_the_policy_forbids_the_network_and_any_other_script(browser, ladder, stand_in, tmp_path):
    server, page = stand_in(), browser.new_page()
    page.goto(write_report([ladder.folder], tmp_path / "report.html").as_uri())
    refused = page.evaluate(
        """(url) => new Promise((done) => {
            const seen = [];
            addEventListener("securitypolicyviolation", (event) => {
                if (seen.push(event.effectiveDirective) === 3) done(seen.sort());
            });
            fetch(url).catch(() => {});
            new Image().src = url;
            document.body.append(Object.assign(document.createElement("script"), {text: "1"}));
            setTimeout(done, 20000, seen);
        })""",
        server.url,
    )
    page.close()
    assert refused == ["connect-src", "img-src", "script-src-elem"]


def test_no_view_is_wider_than_a_phone(visit, ladder):
    page, _ = visit(ladder.folder, **PHONE)
    for view in ("#overview", "#about", "#games", "#game?id=1", "#game?id=1&vs=2&move=2"):
        assert go(page, view).evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_label("Previous move").click()
    assert not settled(page).url.endswith("move=2")


def test_every_chart_fits_its_card_and_an_empty_one_gives_its_reason(visit, ladder, tmp_path):
    page, _ = visit(ladder.folder)
    hidden = page.locator(".frame").evaluate_all(
        "all => all.map(f => f.scrollWidth - f.clientWidth)"
    )
    assert hidden == [0] * 7
    page, _ = visit(sample_runs.from_a_page(tmp_path / "daily"))
    assert "Loss by turn: these games are not graded." in page.inner_text("#charts")


def test_the_theme_follows_the_device_and_can_be_switched(visit, ladder):
    page, _ = visit(ladder.folder, color_scheme="dark")
    red = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"
    assert page.evaluate(red) < 50
    page.click("#theme")
    assert page.evaluate(red) > 200


def test_transcripts_that_are_left_out_are_owned_up_to(visit, ladder, listed):
    page, document = visit(ladder.folder, transcripts=0.03)
    kept, left_out = document["transcripts"].values()
    assert kept > 3 and kept + left_out == 72
    assert f"transcripts of {left_out} games are left out" in page.inner_text("#left-out")
    won = listed("--entry", "tools", "--outcome", "won", "--sort", "loss")
    assert texts(go(page, f"#game?id={won[0]['game']}"), ".reasoning")
    assert "left out" in go(page, f"#game?id={won[-1]['game']}").inner_text(".inspector")
    assert len(texts(page, ".move.played")) == won[-1]["score"]


def test_odd_runs_together_show_every_view(visit, ladder, tmp_path):
    words = ["слово", "книга", "масло", "слава"]
    russian = sixtries.variant(lexicon=Lexicon.of(words))
    options = {"variant": russian, "secrets": words[:1], "out": tmp_path / "russian"}
    unplayed = {"max_tokens_total": 0, "variant": SMALL, "out": tmp_path / "unplayed"}
    runs = [
        Path(__file__).parents[1] / "runs" / "format_1",
        sixtries.evaluate("random", grade=False, **options).folder,
        sixtries.evaluate("chat", ScriptedModel([]), **unplayed).folder,
        sample_runs.from_a_page(tmp_path / "daily"),
    ]
    page, document = visit(*runs)
    headlines = [
        go(page, f"#overview?board={n}").inner_text(".board:visible h1")
        for n in range(len(document["leaderboards"]))
    ]
    assert "No game has been played yet." in headlines
    games = [go(page, f"#game?id={n + 1}&move=end").inner_text("main") for n in range(8)]
    assert "The secret was СЛОВО" in games[6] and "The secret was never shown" in games[7]
    assert "guess_word" in go(page, "#game?id=8&move=2").inner_text(".inspector")
    for broken in ("#game?id=99", "#game", "#games?sort=constructor&entry=%", "#nowhere?board=-1"):
        assert go(page, broken).inner_text("main").strip()


def test_the_page_rounds_as_the_terminal_does(visit, ladder):
    page, _ = visit(ladder.folder)
    values = [n / 8 for n in range(-20, 21)] + [2.675, 1.005, 0.995, 1 / 3]
    assert page.evaluate("(all) => all.map((x) => fixed(x))", values) == list(map(number, values))


def test_the_stages_of_a_training_keep_their_order_and_are_drawn_as_a_line(visit, tmp_path):
    page, document = visit(sample_runs.training(tmp_path / "run"))
    assert (
        page.inner_text("h1") == "The win rate went from 25% in steps 1-10 to 75% in steps 21-30."
    )
    assert texts(page, "[data-figure=win_rate]") == ["25%", "50%", "75%"]
    assert texts(page, "#wins title") == [
        "steps 1-10: 0.25",
        "steps 11-20: 0.50",
        "steps 21-30: 0.75",
    ]
    assert document["leaderboards"][0]["comparisons"] == []
    assert "Loss over training: it was not measured." in page.inner_text("#charts")


def test_a_link_opens_the_same_game_after_the_run_has_resumed(visit, tmp_path):
    def play(*models):
        sixtries.evaluate(
            "workflow", models, variant=SMALL, limit=2, concurrency=1, out=tmp_path / "run"
        )
        return visit(tmp_path / "run", at=link)[0]

    def shown(page):
        return texts(page, ".side .name b"), texts(page, ".side .move .tiles")

    link = "#games"
    page = play(thinker("a", errors=1), thinker("b"))
    page.locator(".games tbody tr", has_text="scripted:b").last.locator("a").first.click()
    before, link = shown(page), page.evaluate("location.hash")
    assert shown(play(thinker("a"), thinker("b"), thinker("c"))) == before
