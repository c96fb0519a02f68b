"""A figure is one field of a game's row and one measure, and then shows everywhere."""

import csv
import json
import re
from pathlib import Path

import pytest

import sixtries
from sixtries import Reply, ScriptedModel, Usage
from sixtries.game.kinds import WholeGame
from sixtries.stats import measures
from sixtries.stats.forms import Mean
from sixtries.stats.measures import REASONING_TOKENS, Measure, Unit

CACHED = Measure(
    "cached_per_game",
    "cached tokens a {task}",
    "cached a {task}",
    "Tokens that the provider had cached",
    Mean(lambda row: row.cached_tokens),
    Unit.TOKENS,
)


@pytest.fixture(autouse=True)
def one_more_measure():
    measures.MEASURES.append(CACHED)
    yield
    measures.MEASURES.remove(CACHED)


def model(name, reasoning, cached):
    reply = Reply("ANSWER: abide", usage=Usage(9000, 1000, 0.01, reasoning, cached))
    return ScriptedModel([reply], name)


@pytest.mark.parametrize(
    ("measure", "values"), [(REASONING_TOKENS, ("731", "579")), (CACHED, ("842", "468"))]
)
def test_a_measure_shows_in_the_terminal_the_page_compare_and_every_export(
    sixtries_cli, measure, values
):
    models = [model("a", 731, 842), model("b", 579, 468)]
    sixtries.evaluate(model=models, secrets=["abide"], out="run")
    shown = {"terminal": sixtries_cli("grade", "run", "--details")[1]}
    shown["compare"] = sixtries_cli("compare", "run")[1]
    shown["effect"] = sixtries_cli("compare", "run", "--by", "model")[1]
    shown["notebook"] = sixtries.compare("run")._repr_html_()
    for form in ("markdown", "latex", "csv"):
        shown[form] = sixtries_cli("export", "leaderboard", "run", "--format", form)[1]
    results = json.loads(sixtries_cli("grade", "run", "--json")[1])["results"]
    numbers = list(map(float, values))
    assert [each[measure.name] for each in results] == numbers
    rows = csv.DictReader(shown.pop("csv").splitlines())
    assert [float(row[measure.name]) for row in rows] == numbers
    for where, text in shown.items():
        assert measure.label_for(WholeGame) in text or measure.heading_for(WholeGame) in text, where
        assert all(value in text for value in values), where
    page = Path("run", "report.html").read_text("utf-8")
    assert tuple(re.findall(rf'data-figure="{measure.name}">(\d+)<', page)) == values


def test_no_two_measures_share_a_name():
    names = [each.name for each in measures.MEASURES]
    assert len(set(names)) == len(names)
