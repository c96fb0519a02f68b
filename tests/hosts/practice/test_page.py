"""The practice page as a person meets it, in a real browser."""

import json
import threading

import pytest

from sixtries import Lexicon, Rules, variant
from sixtries.game.kinds import Theme
from sixtries.game.lies import lying_tiles
from sixtries.game.puzzles import puzzle
from sixtries.game.tasks import tasks_for
from sixtries.game.variants import Variant
from sixtries.review.page import PageReviewer
from tests.support.browsers import ARABIC, AS_DRAWN, HEBREW

pytestmark = pytest.mark.asyncio(loop_scope="module")

MOVES = "**/api/games/*"
NYT = ("--lexicon", "nyt")  # as `Rules()` has it
MISSES = ["crane", "moist", "bulky", "fudge", "vouch", "wimpy"]


def games_on(server):
    return [[row.word for row in game.wordle.board.rows] for game in server.games.values()]


def task_page(server, task):
    from sixtries.hosts.practice.server import PracticeGame

    return f"{server.address}play/{server.add(PracticeGame(task, server.settings))}"


def stop(server):
    server.__exit__()
    return int(server.address.split(":")[-1].strip("/"))


async def lose_replies(page, count):
    """The next so many moves reach the server, and their replies do not come back."""

    async def lose(route):
        await route.fetch()
        await route.abort()

    await page.route(MOVES, lose, times=count)


async def test_each_tab_has_its_own_game_through_a_reload_and_a_new_game(serve, tab):
    server = serve()
    first = await tab(server.address)
    await first.play("crane")
    second = await tab(server.address)
    await second.play("moist", "abide")
    assert await second.statistics() == [1, 1, 1]
    await second.page.get_by_role("button", name="New game").click()
    await second.enter()
    await second.play("bulky")

    await first.page.reload()
    await first.enter("Continue")
    await first.play("abide")
    assert await first.statistics() == [2, 2, 2]
    await first.page.get_by_role("button", name="New game").click()
    await first.page.get_by_test_id("Play").wait_for()

    await second.page.reload()
    await second.enter("Continue")
    assert await second.rows() == ["bulky"]
    assert games_on(server) == [["crane", "abide"], ["moist", "abide"], ["bulky"], []]


async def test_a_duplicated_tab_gets_a_new_game_and_a_closed_tabs_game_goes_on(serve, tab):
    server = serve()
    first = await tab(server.address)
    await first.play("crane")
    async with first.page.expect_popup() as opening:  # which copies the tab's own storage
        await first.page.evaluate("void open(location.href)")
    await (await opening.value).get_by_test_id("Play").wait_for()
    await first.page.close()
    assert await (await tab(server.address, "Continue")).rows() == ["crane"]


async def test_two_tabs_on_one_task_catch_up_and_spend_nothing_unseen(serve, tab):
    address = task_page(serve(), tasks_for(["abide"])[0])
    first, second = await tab(address), await tab(address)
    await second.play(*MISSES)
    await first.type("abide")
    await first.sees("The board was out of date")
    assert await first.statistics() == [1, 0, 0]
    assert await first.rows() == MISSES


async def test_a_lost_reply_costs_one_guess_whatever_is_typed_next(serve, tab):
    server = serve()
    person = await tab(server.address)
    await lose_replies(person.page, 1)
    await person.play("crane")  # the page asks again by itself

    await lose_replies(person.page, 3)
    await person.type("moist")
    await person.sees("The server cannot be reached")
    await person.play("")

    await lose_replies(person.page, 3)
    await person.page.evaluate("toasts.replaceChildren()")
    await person.type("bulky")
    await person.sees("The server cannot be reached")
    for _ in "bulky":
        await person.page.keyboard.press("Backspace")
    await person.play("fudge")
    assert [await person.rows()] == games_on(server) == [["crane", "moist", "bulky"]]


async def test_a_reply_that_never_comes_does_not_freeze_the_page(serve, tab):
    server = serve()
    person = await tab(server.address)
    await person.page.route(MOVES, lambda route: route.fetch(), times=1)
    await person.play("crane")
    assert [await person.rows()] == games_on(server) == [["crane"]]


@pytest.mark.parametrize("when", ["the row turns", "the reply is lost"])
async def test_a_game_is_counted_once_though_the_page_reloads_as_it_ends(serve, tab, when):
    person = await tab(serve(pace=0.3).address)
    if when == "the row turns":
        await person.page.evaluate("""() => new MutationObserver((_, watching) => {
            if (!document.querySelector("[data-animation=flip-in]")) return;
            watching.disconnect();
            window.setTimeout = () => {};
            location.reload();
        }).observe(document, {subtree: true, attributes: true})""")
        await person.type("abide")
    else:
        await lose_replies(person.page, 3)
        await person.type("abide")
        await person.sees("The server cannot be reached")
        await person.page.reload()
    await person.page.get_by_test_id("See Stats").wait_for()
    await person.page.reload()
    await person.enter("See Stats")
    assert await person.statistics() == [1, 1, 1]


async def test_a_server_that_is_down_and_one_that_has_restarted_are_told_apart(serve, tab):
    server = serve()
    guessing, switching, reloading = [await tab(server.address) for _ in range(3)]
    await reloading.play("crane")
    port = stop(server)
    await switching.page.get_by_label("Settings").click()
    hard = switching.page.get_by_role("switch", name="Hard Mode")
    await hard.click()
    await switching.sees("The server cannot be reached")

    server = serve(port=port)
    await hard.click()
    await switching.sees("The server no longer has this game")
    assert not await hard.is_checked()

    await guessing.type("moist")
    await guessing.sees("The server no longer has this game")
    await guessing.page.get_by_role("button", name="New game").click()
    await guessing.enter()
    await guessing.play("moist")

    await reloading.page.reload()
    await reloading.sees("The server no longer has your last game")
    assert games_on(server) == [["moist"], []]


async def test_a_load_that_fails_says_so_and_keeps_the_game(serve, tab):
    person = await tab(serve().address)
    await person.play("crane")
    await person.page.route(MOVES, lambda route: route.abort(), times=3)
    await person.page.reload()
    await person.page.get_by_role("button", name="Try again").click()
    await person.enter("Continue")
    assert await person.rows() == ["crane"]


async def test_hard_mode_says_how_often_a_letter_is_needed_and_stays_on(serve, tab):
    person = await tab(serve(secret="abbey").address)
    await person.page.get_by_label("Settings").click()
    await person.page.get_by_role("switch", name="Hard Mode").click()
    await person.page.get_by_role("switch", name="Hard Mode", checked=True).wait_for()
    person = await tab(person.page.url)
    await person.play("kebab")
    await person.type("table")
    await person.sees("Guess must contain B (at least twice)")


# The tiles of a row and the keys that are cut off, covered or out of the window.
OUT_OF_SIGHT = """(row) => [...row.children, ...document.querySelectorAll(".key, nav button")]
    .filter((each) => {
        const {left, right, top, bottom, width, height} = each.getBoundingClientRect();
        const [x, y] = [left + width / 2, top + height / 2];
        const edges = [[left + 1, y], [right - 1, y], [x, top + 1], [x, bottom - 1]];
        return width < 20 || !edges.every((at) => each.contains(document.elementFromPoint(...at)));
    }).map((each) => each.ariaLabel)"""


@pytest.mark.parametrize(("length", "guesses"), [(5, 6), (11, 6), (5, 20)])
async def test_the_open_row_and_the_keys_are_in_sight_on_a_phone(serve, tab, length, guesses):
    rules = variant(length=length, max_guesses=guesses).rules
    secret, *misses = rules.lexicon.answers[:guesses]
    person = await tab(
        serve(variant=Variant("page", rules), secret=secret, pace=0.01).address, size=(844, 340)
    )
    for number, word in enumerate(misses, 2):
        await person.play(word)
        row = person.page.get_by_role("group", name=f"Row {number}", exact=True)
        assert await row.evaluate(OUT_OF_SIGHT) == []
    for width, height in [(320, 568), (568, 260), (480, 320), (390, 844), (844, 340)]:
        await person.page.set_viewport_size({"width": width, "height": height})
        await person.page.evaluate(
            "new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))"
        )
        assert await row.evaluate(OUT_OF_SIGHT) == [], (width, height)
        assert await person.page.evaluate("document.documentElement.scrollWidth") == width


async def reviewed_moves(person):
    moves = person.page.get_by_role("region", name="Review").get_by_role("listitem")
    await moves.first.wait_for()
    return [" ".join(text.split()) for text in await moves.all_inner_texts()]


async def test_after_a_game_each_guess_is_graded_and_before_it_nothing_is(serve, tab):
    asked, reviewer, ready = [], PageReviewer(Rules()), threading.Event()

    def review(board, secret, given):
        asked.append(board.over)
        ready.wait(60)
        return reviewer(board, secret, given)

    server = serve("leak", secret="abbey", reviewer=review)
    person = await tab(server.address)
    await person.play("crane", "kebab")
    (token,) = server.games
    early = await person.page.request.get(f"{server.address}api/games/{token}/review")
    await person.page.get_by_label("Statistics").click()
    assert await person.statistics() == [0, 0, 0]
    assert (early.status, asked, await person.page.locator(".review").count()) == (409, [], 0)
    await person.close()

    await person.play("abbey")
    await person.sees("Grading your guesses")
    assert (await person.page.request.get(server.address)).ok  # a search holds up no other call
    ready.set()
    assert await reviewed_moves(person) == [
        "C R A N E good 2,309 words → 46 loss 0.01 luck +0.01 TARSE was better.",
        "K E B A B inaccuracy 46 words → 1 loss 0.37 luck +0.78"
        " It is sound, but tells too little. PETAL was better.",
        "A B B E Y best 1 word loss 0.00 luck +0.00",
    ]
    await person.sees("par 3.41 + loss 0.38 − luck 0.79 = score 3")
    await person.page.get_by_text("How to read this").click()
    await person.sees("from 0.75 a blunder")
    assert asked == [True]


async def test_a_lost_game_is_graded_as_the_command_grades_it(serve, tab, sixtries_cli):
    person = await tab(serve(reviewer=PageReviewer(Rules())).address, size=(320, 568))
    await person.play(*MISSES)
    await person.page.reload()
    await person.enter("See Stats")
    shown = await reviewed_moves(person)
    graded = json.loads(sixtries_cli("review", "--secret", "abide", *MISSES, *NYT, "--json")[1])
    for text, move in zip(shown, graded["moves"], strict=True):
        assert f" {move['label']} " in text and f"loss {move['loss']:.2f}" in text
    assert "It was the last try, and could not be the word" in shown[-1]
    assert shown[-1].endswith("Possible: ABIDE")
    await person.sees("A lost game scores 7")
    assert await person.page.locator("dialog").evaluate("d => d.scrollWidth <= d.clientWidth")


async def test_an_obscure_better_word_comes_with_an_everyday_one(serve, tab):
    everyday = variant(lexicon="everyday")
    server = serve(variant=everyday, secret="dicky", reviewer=PageReviewer(everyday.rules))
    person = await tab(server.address)
    await person.play("crane", "mamma", "dicky")
    second = (await reviewed_moves(person))[1]
    assert second.endswith("KUTIS was better. The best everyday word, TOILS, loses 0.02.")


async def test_a_game_is_graded_in_the_mode_that_was_switched_on(serve, tab, sixtries_cli):
    person = await tab(serve(reviewer=PageReviewer(Rules())).address)
    await person.page.get_by_label("Settings").click()
    await person.page.get_by_role("switch", name="Hard Mode").click()
    await person.close()
    await person.play("abide")
    options = ["--secret", "abide", "abide", "--mode", "hard", *NYT, "--json"]
    await person.sees(f"par {json.loads(sixtries_cli('review', *options)[1])['par']:.2f} ")
    await person.sees("Graded in hard mode")


async def switch_hard_mode(person, to):
    await person.page.get_by_label("Settings").click()
    await person.page.get_by_role("switch", name="Hard Mode").click()
    await person.page.get_by_role("switch", name="Hard Mode", checked=to).wait_for()
    await person.close()


async def test_hard_mode_that_is_switched_off_after_the_end_holds_from_the_next_game(serve, tab):
    server = serve(reviewer=PageReviewer(Rules()))
    person = await tab(server.address)
    await person.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await switch_hard_mode(person, True)
    await person.play("abide")
    graded = await reviewed_moves(person)
    await person.close()
    await switch_hard_mode(person, False)
    await person.page.get_by_label("Statistics").click()
    await person.page.get_by_role("button", name="Copy result").click()
    await person.sees("Copied")
    copied = await person.page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("sixtries 1/6*")

    await person.page.reload()
    await person.enter("See Stats")
    assert await reviewed_moves(person) == graded
    await person.sees("Graded in hard mode")
    await person.page.get_by_role("button", name="New game").click()
    await person.enter()
    assert [game.wordle.rules.mode for game in server.games.values()] == ["hard", "normal"]


OPEN_AS_IT_TURNS = """(panel) => new MutationObserver((_, watching) => {
    if (!document.querySelector("[data-animation=flip-in]")) return;
    watching.disconnect();
    document.querySelector(`nav [aria-label=${panel}]`).click();
}).observe(document, {subtree: true, attributes: true})"""


@pytest.mark.parametrize("panel", ["Statistics", "Settings"])
async def test_a_panel_that_is_opened_during_the_last_flip_does_not_hide_the_result(
    serve, tab, panel
):
    person = await tab(serve(reviewer=PageReviewer(Rules())).address)
    await person.page.clock.install()
    await person.page.evaluate(OPEN_AS_IT_TURNS, panel)
    await person.play("abide")
    await person.page.clock.run_for(5000)
    if panel == "Settings":
        await person.page.get_by_label("Close").click()
    await person.sees("Solved in 1 of 6.")
    assert len(await reviewed_moves(person)) == 1 and await person.statistics() == [1, 1, 1]
    await person.close()


async def test_a_winning_row_is_not_told_that_it_tells_too_little(serve, tab, sixtries_cli):
    person = await tab(serve(secret="kebab", reviewer=PageReviewer(Rules())).address)
    await person.play("crane", "kebab")
    last = (await reviewed_moves(person))[-1]
    assert last.endswith(" It won, but needed luck. On average PETAL does better.")
    told = sixtries_cli("review", "--secret", "kebab", "crane", "kebab", *NYT)[1]
    assert "PETAL   won, but needed luck" in told and "too little" not in told


@pytest.mark.parametrize("words", [HEBREW, ARABIC])
async def test_a_right_to_left_script_is_drawn_from_the_right_with_its_final_forms(
    serve, tab, words
):
    rules, (secret, miss, *_) = Rules(Lexicon.of(words, words)), words
    person = await tab(
        serve(variant=Variant("page", rules), secret=secret, reviewer=PageReviewer(rules)).address
    )
    for word in (miss, secret):
        for key in [*word, "Enter"]:
            await person.page.dispatch_event("body", "keydown", {"key": key})
        await person.at_rest()
    await reviewed_moves(person)
    for rows in (".board .row", ".review .example"):
        drawn = [await person.page.locator(rows).nth(n).evaluate(AS_DRAWN) for n in (0, 1)]
        assert drawn == [miss[::-1], secret[::-1]]


async def test_five_lying_greens_do_not_win_and_the_review_marks_each_lie(serve, tab):
    lying = variant("Wordle-v0-lying")
    dealt = (tasks_for(["night"], lying, f"{number}-")[0] for number in range(200))
    task = next(each for each in dealt if each.start().guess("light").feedback == "ccccc")
    server = serve(reviewer=PageReviewer(lying.rules, effort=0))
    person = await tab(task_page(server, task), None)
    await person.sees("8 tries. Every row has 1 lie.")
    await person.enter()
    await person.play("light")
    await person.sees("All green, but it is not the secret")

    await person.page.reload()
    await person.sees("You have used 1 of your 8 tries.")
    await person.enter("Continue")
    assert await person.page.locator("[data-false-greens]").get_attribute("aria-label") == "Row 2"
    assert await person.page.locator(".key[data-state], .lied").count() == 0
    await person.play("night")
    await person.sees("Solved in 2 of 8.")
    given, *moves = await reviewed_moves(person)
    assert (given, len(moves)) == (f"{' '.join(task.given[0].word.upper())} given", 2)
    marked = await person.page.locator(".review .tile").evaluate_all(
        "tiles => tiles.flatMap((tile, n) => tile.ariaLabel.endsWith('a lie') ? [n] : [])"
    )
    assert marked == [*lying_tiles(task.given[0], "night"), 5]
    await person.sees("= score 2")


async def test_a_visitor_gets_an_opener_and_no_hard_mode_under_lies(serve, tab):
    server = serve(variant="Wordle-v0-lying")
    person = await tab(server.address)
    assert [len(await person.rows()), *map(len, games_on(server))] == [1, 1]
    await person.page.get_by_label("Settings").click()
    await person.page.get_by_role("switch", name="Hard Mode").click()
    await person.sees("There is no hard mode where colours lie")


async def test_a_puzzle_shows_its_rows_and_takes_one_move(serve, tab):
    server = serve()
    person = await tab(task_page(server, puzzle(Theme.WIDE, "abide", MISSES[:2], "mine")), None)
    await person.sees("5 letters, 1 try.")
    await person.enter()
    await person.play("bulky")
    await person.type("abide")
    await person.sees("The game is over")
    assert [await person.rows()] == games_on(server) == [MISSES[:3]]


async def test_a_review_that_fails_says_so_and_is_asked_for_again(serve, tab):
    person = await tab(serve(secret="salet", reviewer=PageReviewer(Rules())).address)
    await person.page.route("**/review", lambda route: route.abort())
    await person.play("salet")
    await person.sees("There is no review. The server cannot be reached.")
    await person.page.unroute("**/review")
    await person.close()
    await person.page.get_by_label("Statistics").click()
    await person.sees("The word is not on the answer list")
