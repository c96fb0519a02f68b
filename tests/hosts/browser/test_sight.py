"""The explorer with screenshots, and the tasks that a page can and cannot hold."""

import pytest

import sixtries
from sixtries import InputError, ScriptedModel
from sixtries.records.events import Used
from tests.support.scripts import call

pytestmark = pytest.mark.asyncio(loop_scope="module")
PLAYER = "explorer,sight=screenshot"


async def test_an_explorer_plays_from_screenshots_and_clicks_by_position(visit, tmp_path):
    async with visit() as v:
        box = await v.page.get_by_test_id("Play").bounding_box()
        window = tuple(await v.page.evaluate("[innerWidth, innerHeight]"))
    steps = [call("look"), call("click", x=-5, y=10**6)]
    steps += [call("click", x=int(box["x"]) + 9, y=int(box["y"]) + 9), call("wait", seconds=1)]
    steps += [call("press", key="Escape"), call("wait", seconds=1)]
    steps += [call("type", text="abide", submit=True), call("look"), call("finish", status="won")]
    model, options = ScriptedModel(steps), {"secrets": ["abide"], "host": "browser"}
    (game,) = sixtries.evaluate(PLAYER, model, out=tmp_path / "run", grade=False, **options).games()
    first, last = model.requests[-1].pictures
    assert game.outcome == "won" and first != last and first.size == window
    results = [event.use.result for event in game.events if isinstance(event, Used)]
    assert "outside the screenshot" in results[1] and "Play" not in results[0]
    assert game.prompts()[-1] == model.requests[-1].messages
    (estimate,) = sixtries.evaluate(PLAYER, model, dry_run=True, **options)
    assert estimate.short.input_tokens > 10 * window[0] * window[1] / 28**2


async def test_a_page_holds_a_puzzle_but_no_lies(host, tmp_path):
    options = {"split": "puzzles", "limit": 2}
    on_page = sixtries.evaluate("optimal", host="browser", out=tmp_path / "page", **options)
    local = sixtries.evaluate("optimal", out=tmp_path / "local", **options)
    assert {g.rows for g in on_page.games()} == {g.rows for g in local.games()}
    assert on_page.results[0].puzzles["all"].solved == 2
    with pytest.raises(InputError, match="read as plain Wordle, not lies"):
        sixtries.evaluate("random", host="browser", lies=1, limit=1, out=tmp_path / "lies")
