"""`--until-known` plays no more than the verdicts need, and ends on those that `compare` gives."""

import json
from itertools import pairwise

import pytest

import sixtries
from sixtries import InputError, ModelError, Reply, ScriptedModel, Usage
from sixtries.evaluation.until_known import round_ends
from sixtries.stats.comparison import LOOKED_AGAIN
from tests.support.scripts import solve
from tests.support.stand_in import Say


class Dawdler:
    """Wastes so many guesses, and then plays the first word that fits."""

    uses_model = False

    def __init__(self, name, wasted=0):
        self.name, self._wasted = name, wasted

    async def play(self, game):
        for word in ["fuzzy"] * self._wasted + ["slate"]:
            await game.guess(word)
        while not (board := await game.board()).over:
            await game.guess(board.candidates().words[0])


QUICK, TWIN, SLOW = Dawdler("quick"), Dawdler("twin"), Dawdler("slow", 2)


@pytest.fixture
def run(tmp_path):
    def evaluate(player=(), model=(), **options):
        usual = {"variant": "Wordle-v0", "out": tmp_path / "run", "grade": False}
        return sixtries.evaluate(player, model, **usual | {"until_known": True} | options)

    return evaluate


def played(run):
    return {result.entry: result.played for result in run.results}


def verdicts(comparisons):
    return {(each.a, each.b): (each.verdict, each.games) for each in comparisons}


def test_a_settled_entry_stops_while_the_close_ones_play_on(run):
    done = run([QUICK, TWIN, SLOW], split="test-full")
    games = played(done)
    assert games["slow"] <= 24 < 80 <= games["quick"] == games["twin"] <= 120
    assert verdicts(done.comparisons) == {
        ("quick", "twin"): ("equal", games["twin"]),
        ("quick", "slow"): ("better", games["slow"]),
        ("twin", "slow"): ("better", games["slow"]),
    }
    assert done.comparisons[0].sentence == "quick and twin are equal to within 0.1 in score."
    assert done.known and not done.partial and done.stopped is None
    assert verdicts(sixtries.compare(done.folder)) == verdicts(done.comparisons)
    assert played(run([QUICK, TWIN, SLOW], split="test-full")) == games


def test_a_wider_margin_ends_sooner_and_a_narrower_one_goes_on_from_there(run):
    wide = played(run([QUICK, TWIN], margin=0.5))["twin"]
    assert wide < played(run([QUICK, TWIN], margin=0.25))["twin"] <= 50


def test_the_split_ends_it_with_the_pair_unknown(run):
    done = run([QUICK, TWIN])
    assert played(done) == {"quick": 50, "twin": 50}
    assert not done.known and not done.partial and done.stopped is None
    assert run([QUICK, TWIN], split="test-full").known


def test_a_newcomer_is_ranked_against_the_folder_as_far_as_that_has_played(run):
    run([QUICK], limit=40, until_known=False)
    done = run([SLOW])
    assert played(done)["quick"] == 40 and played(done)["slow"] <= 24 and done.known
    assert LOOKED_AGAIN not in done.comparisons[0].notes
    done = run([TWIN])
    assert played(done)["twin"] == 40 and not done.known


def test_a_rival_that_limits_a_pair_is_named_in_place_of_advice_that_would_play_nothing(run):
    run([QUICK], limit=8, until_known=False)
    (found,) = run([Dawdler("slower", 1)]).comparisons
    assert (found.games, found.options) == (8, None)
    assert found.advice == "quick has played no more: name it in the command too."


def test_an_entry_that_played_nothing_leaves_its_verdicts_unknown(run):
    def fail(request):
        raise ModelError("down")

    done = run([QUICK, SLOW, "workflow"], ScriptedModel(fail), limit=19)
    assert [each.is_known for each in done.comparisons] == [True] and not done.known


def test_ctrl_c_before_the_grades_of_puzzles_leaves_results_and_a_way_on(sixtries_cli, tmp_path):
    (tmp_path / "own.py").write_text(
        "class Tired:\n"
        "    uses_model, moves = False, []\n"
        "    async def play(self, game):\n"
        "        self.moves.append(1)\n"
        "        if len(self.moves) == 5:\n"
        "            import signal; signal.raise_signal(signal.SIGINT)\n"
        "        await game.guess((await game.board()).candidates().words[0])\n"
    )
    command = "eval --split puzzles --until-known --player own.py:Tired --player random --out run"
    code, printed, said = sixtries_cli(*command.split(), "--concurrency", 1)
    assert code == 1 and "0 of 1 verdict known" in printed and "interrupted; to go on" in said


def test_a_run_that_had_its_one_look_goes_on_under_the_stricter_test(run):
    run([QUICK, SLOW], limit=6, until_known=False)
    (found,) = run([QUICK, SLOW]).comparisons
    assert found.verdict == "better" and LOOKED_AGAIN in found.notes


def model(name, wasted, failing=()):
    def reply(request):
        text = request.messages[-1].text
        if any(f"-> {marks}" in text for marks in failing):
            raise ModelError("down")
        rounds = text.count(" -> ")
        return Reply("ANSWER: fuzzy" if rounds < wasted else solve(text), usage=Usage(90, 10))

    return ScriptedModel(reply, name=name)


def test_a_cap_ends_it_and_a_resume_ends_where_one_command_would_have(run, tmp_path):
    models = [model("a", 0), model("b", 2)]
    capped = run(model=models, max_tokens_total=8000)
    assert "--max-tokens-total" in capped.stopped and not capped.known
    resumed, at_once = run(model=models), run(model=models, out=tmp_path / "other")
    assert resumed.known and played(resumed) == played(at_once)
    assert resumed.comparisons[0].measures == at_once.comparisons[0].measures


def test_a_game_that_errors_is_tried_once_by_a_command_and_again_by_the_next(run):
    ended = []
    first = run(model=[model("a", 0), model("b", 2, ["aaaac"])], on_game=ended.append)
    assert first.results[1].errored and len(ended) == len({game.key for game in ended})
    assert not run(model=[model("a", 0), model("b", 2)]).partial


def test_the_command_grades_as_it_goes_and_prints_the_verdicts(sixtries_cli):
    command = "eval --until-known --variant Wordle-v0 --player random --player optimal --out run"
    code, printed, said = sixtries_cli(*command.split())
    assert code == 0 and "at most 100 games" in said and "partial" not in printed
    assert "1 of 1 verdict known" in printed
    assert "games each: random is worse than optimal in adjusted score." in printed
    document = json.loads(sixtries_cli(*command.split(), "--json")[1])
    (found,) = document["comparisons"]
    assert document["known"] and found["sequential"] and found["games"] <= 24
    assert found == json.loads(sixtries_cli("compare", "run", "--json")[1])["comparisons"][0]


def test_riddles_are_told_apart_with_one_call_each(sixtries_cli, stand_in):
    server = stand_in(lambda body: Say("ANSWER: crane"))
    command = (
        f"eval --until-known --split riddles --model m --base-url {server.url} --json --no-grade"
    )
    code, printed, _ = sixtries_cli(*command.split(), "--player", "workflow", "--player", "random")
    (found,) = json.loads(printed)["comparisons"]
    assert (code, found["verdict"]) == (0, "worse") and len(server.bodies) == found["games"] <= 24


def test_a_dry_run_says_that_its_price_is_the_most(sixtries_cli):
    code, _, said = sixtries_cli("eval", "--until-known", "--dry-run", "--limit", 3)
    assert code == 0 and "the most that --until-known plays" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"player": [QUICK]}, "needs two entries"),
        ({"repeats": 2}, "drop --repeats"),
        ({"margin": 0}, "more than 0"),
        ({"margin": float("nan")}, "more than 0"),
        ({"margin": 0.2, "until_known": False}, "when --until-known stops"),
        ({"split": "riddles", "variant": None, "margin": 5}, "margin is a share"),
        ({"split": "puzzles"}, "drop --no-grade"),
        ({"experiment": "core-1", "variant": None}, "drop --until-known"),
    ],
)
def test_what_cannot_give_a_verdict_is_refused_before_anything_is_written(
    run, tmp_path, options, cause
):
    with pytest.raises(InputError, match=cause):
        run(**options)
    assert not (tmp_path / "run").exists()


def test_rounds_overshoot_by_at_most_eight_tasks_or_an_eighth():
    ends = [0, *round_ends(1001)]
    assert ends[-1] == 1001 and all(end % 8 == 0 for end in ends[:-1])
    assert all(0 < b - a <= max(8, a / 8) for a, b in pairwise(ends))
