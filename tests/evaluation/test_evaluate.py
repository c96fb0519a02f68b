import asyncio
import json
import shutil
from decimal import Decimal

import pytest

import sixtries
from sixtries import (
    ContextOverflowError,
    FatalModelError,
    InputError,
    ModelError,
    Reply,
    ScriptedModel,
    ToolCall,
    Usage,
)
from sixtries.records.folder import RunFolder
from sixtries.records.storage import locked
from tests.support.scripts import solve


@pytest.fixture
def run(tmp_path):
    def evaluate(player=(), model=(), **options):
        defaults = {"variant": "Wordle-v0", "limit": 12, "out": tmp_path / "run", "grade": False}
        return sixtries.evaluate(player, model, **defaults | options)

    return evaluate


class Solver:
    """A user's own Model, which pays by the call and can fail from some call on."""

    def __init__(self, good_calls=10**9, failure=None, cost=0.01):
        self.calls, self._good, self._failure, self._cost = 0, good_calls, failure, cost

    async def complete(self, request):
        await asyncio.sleep(0)
        if self.calls >= self._good:
            raise self._failure
        self.calls += 1
        return Reply(solve(request.messages[-1].text), usage=Usage(90, 10, self._cost))


def rows(run):
    return {record.key: record.rows for record in run.games()}


def test_the_figures_are_those_of_the_games(run):
    scripts = {
        "abide": ["ANSWER: abide"],
        "crane": ["ANSWER: zzzzz", "ANSWER: slate", "ANSWER: crane"],
        "gloom": ["ANSWER: slate"] * 6,
        "heron": ["?"] * 10,
        "third": [ModelError("down")],
    }
    lines = iter([line for script in scripts.values() for line in script])
    model = ScriptedModel(lambda request: next(lines))
    (result,) = run(model=model, secrets=list(scripts), concurrency=1).results
    counts = (result.planned, result.won, result.lost, result.forfeited, result.errored)
    assert counts == (5, 2, 1, 1, 1) and result.partial
    assert (result.win_rate, result.mean_score) == (2 / 4, (1 + 2 + 7 + 7) / 4)
    assert (result.legal_rate, result.distribution) == (9 / 20, {1: 1, 2: 1})
    assert result.faults == {"unparsable": 10, "not_a_word": 1}
    assert result.cost is None and result.warnings == ["1 errored: down"]


def test_the_run_folder_has_the_promised_fields(run):
    done = run("random", limit=2, repeats=2)
    manifest = json.loads((done.folder / "manifest.json").read_text())
    assert (manifest["format"], manifest["version"]) == (3, sixtries.__version__)
    games = list(map(json.loads, (done.folder / "games.jsonl").read_text().splitlines()))
    assert len(games) == 4
    for game in games:
        assert {"entry", "task", "player", "repeat", "secret", "outcome", "events"} <= set(game)
        assert all(marks == sixtries.score(word, game["secret"]) for word, marks in game["rows"])


def test_each_fault_is_listed_with_its_game_and_step(run):
    done = run(model=ScriptedModel(["ANSWER: crane", "?", "ANSWER: abide"]), secrets=["abide"])
    game = {"entry": "workflow@scripted", "task": "Wordle-v0_line1", "repeat": 0}
    stored = json.loads((done.folder / "faults.jsonl").read_text())
    assert [stored] == list(done.faults()) == [game | {"fault": "unparsable", "step": 2}]


def test_the_seed_fixes_every_random_choice_at_any_concurrency(run, tmp_path):
    first = rows(run("random", repeats=2))
    assert first == rows(run("random", repeats=2, concurrency=1, out=tmp_path / "again"))
    assert first != rows(run("random", repeats=2, seed=1, out=tmp_path / "other"))
    assert len(set(first.values())) > 20


def test_a_reply_is_on_disk_before_it_is_used(run, tmp_path):
    on_disk = []

    class Checker:
        async def play(self, game):
            await game.model.complete(sixtries.Request(()))
            on_disk.append((tmp_path / "run" / "journal.jsonl").read_text())

    run(Checker, ScriptedModel(["a paid reply"]), limit=1)
    assert "a paid reply" in on_disk[0]


@pytest.mark.parametrize("failure", [FatalModelError("no credit"), ModelError("down")], ids=repr)
def test_a_resume_ends_as_an_undisturbed_run_and_pays_for_no_call_twice(run, tmp_path, failure):
    calm = Solver()
    undisturbed = run(model=calm, out=tmp_path / "calm")
    first, second, third = Solver(30, failure), Solver(), Solver()
    broken = run(model=first)
    assert broken.partial and broken.results[0].cost == pytest.approx(0.30)
    assert broken.stopped == ("no credit" if isinstance(failure, FatalModelError) else None)
    resumed = run(model=second)
    assert rows(resumed) == rows(undisturbed) and not resumed.partial
    assert first.calls + second.calls == calm.calls
    assert resumed.results[0].cost == pytest.approx(undisturbed.results[0].cost)
    run(model=third)
    assert third.calls == 0


def test_a_server_that_stays_down_stops_the_run(run):
    stopped = run(model=Solver(0, ModelError("down")), limit=50, concurrency=2)
    assert stopped.stopped == "20 games in a row errored: down"
    assert stopped.results[0].unplayed >= 29


@pytest.mark.parametrize("cut", [1, 2, 40])
def test_a_torn_last_line_loses_no_game(run, cut):
    whole = run("random")
    expected, games = rows(whole), whole.folder / "games.jsonl"
    games.write_bytes(games.read_bytes()[:-cut])
    assert sixtries.load_run(whole.folder).results[0].played == (12 if cut == 1 else 11)
    assert rows(run("random")) == expected
    assert len([json.loads(line) for line in games.read_text().splitlines()]) == 12


def test_a_damaged_line_is_named_and_nothing_is_overwritten(run):
    games = run("random").folder / "games.jsonl"
    games.write_bytes(damaged := games.read_bytes().replace(b'"task"', b"task", 1))
    with pytest.raises(InputError, match="line 1 is damaged"):
        run("random")
    assert games.read_bytes() == damaged


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, r"seed \(was 0, now 1\)"),
        ({"seed": 1, "max_steps": 9}, r"seed \(was 0, now 1\); max-steps \(was unset, now 9\)"),
        ({"split": "train"}, r"split \(was test, now train\)"),
        ({"max_rejections": 3}, "max-rejections"),
        ({"variant": sixtries.variant(mode="hard")}, r"mode \(was normal, now hard\)"),
        ({"variant": sixtries.variant(salt="x")}, "salt"),
        ({"variant": sixtries.variant(max_guesses=7)}, r"max-guesses \(was 6, now 7\)"),
        ({"secrets": ["crane"]}, r"split \(was test, now unset\)"),
    ],
)
def test_a_resume_refuses_changed_settings_and_names_them(run, change, named):
    same = {"player": "workflow", "model": Solver(), "limit": 2}
    before = (run(**same).folder / "games.jsonl").read_bytes()
    with pytest.raises(InputError, match=named):
        run(**same | change)
    assert (run(**same, concurrency=1).folder / "games.jsonl").read_bytes() == before


def test_a_resume_notices_an_edited_prompt_or_other_secrets(run, tmp_path):
    def again(text, secret):
        (tmp_path / "prompt.txt").write_text(text)
        return run(f"workflow,prompt={tmp_path / 'prompt.txt'}", Solver(), secrets=[secret])

    again("Play.", "abide")
    with pytest.raises(InputError, match=r"prompt \(was"):
        again("Play well.", "abide")
    with pytest.raises(InputError, match="secrets"):
        again("Play.", "gloom")


def test_two_processes_cannot_share_a_folder(run, tmp_path):
    with locked(tmp_path / "run"), pytest.raises(InputError, match="another process"):
        run("random")


def test_a_newer_format_is_refused(run):
    folder = run("random").folder
    (folder / "manifest.json").write_text('{"format": 4}')
    with pytest.raises(InputError, match="upgrade sixtries"):
        sixtries.load_run(folder)


@pytest.mark.parametrize("concurrency", [1, 16, 256])
@pytest.mark.parametrize("cap", [{"max_cost": 2.0}, {"max_tokens_total": 20_000}], ids=str)
def test_a_cap_holds_cuts_no_game_short_and_survives_a_resume(run, cap, concurrency):
    model, options = Solver(), {"split": "test-full", "limit": 300, "concurrency": concurrency}
    capped = run(["workflow", "random"], model, **options, **cap)
    paid, free = capped.results
    # The last call must have room for a token a byte of prompt, and for a long reply: 2,500 more.
    fewest = 190 if "max_cost" in cap else 165
    assert fewest <= model.calls <= 200 and paid.calls == model.calls
    assert paid.partial and paid.played + paid.unplayed == 300 and free.played == 300
    assert capped.stopped.startswith("--max-")
    run(["workflow", "random"], model, **options, **cap)
    assert model.calls <= 200
    assert not run(["workflow", "random"], model, **options).partial


def test_one_cheap_first_game_does_not_open_the_floodgates(run):
    class Pricier(Solver):
        async def complete(self, request):
            self._cost = 1.0 if self.calls else 0.01
            return await super().complete(request)

    secrets = ["crane", *(task.secret for task in sixtries.tasks("test", "Wordle-v0"))]
    (result,) = run(model=Pricier(), secrets=secrets, limit=None, max_cost=10).results
    assert result.cost <= 10 and result.played >= 2


def test_a_resume_gets_past_games_that_always_error(run):
    class Fussy:
        async def play(self, game):
            if game.random.random() < 0.4:
                raise ValueError("not this one")

    runs = [run(Fussy, split="all", limit=150, concurrency=1) for _ in range(4)]
    assert [each.results[0].errored for each in runs[:2]] == [20, 40]
    assert runs[-1].stopped is None and runs[-1].results[0].unplayed == 0


def test_a_run_stops_when_many_games_error_alike_though_not_in_a_row(run):
    class Small(Solver):
        async def complete(self, request):
            if request.step == 4:  # which only the hard games reach
                raise ModelError(f"HTTP 400: {self.calls} tokens are more than we like")
            return await super().complete(request)

    stopped = run(model=Small(), split="all", limit=200).stopped
    assert "games errored alike: HTTP 400" in stopped and stopped.startswith("20 of")


def test_a_long_run_goes_on_through_rare_errors(run):
    class Unlucky:
        async def play(self, game):
            if game.random.random() < 0.03:
                raise ValueError("not this one")

    done = run(Unlucky, split="all", limit=1000)
    assert done.stopped is None and done.results[0].errored > 20


def test_a_price_given_on_resume_covers_the_earlier_calls(run, stand_in):
    server = stand_in()

    def model(**settings):
        return sixtries.open_model("m", base_url=server.url, max_tokens=20, **settings)

    assert run(model=model(), limit=2).results[0].played == 2
    assert run(model=model(price=(0, 1000)), max_cost=0.6).results[0].played == 4


def test_a_resume_notices_a_rewritten_tool(run):
    def first():
        """Help."""
        return "a"

    def second():
        """Help."""
        return "b"

    second.__name__ = "first"
    run(sixtries.player("tools", tools=[first]), Solver(), limit=1, max_steps=1)
    with pytest.raises(InputError, match=r"tools \(was"):
        run(sixtries.player("tools", tools=[second]), Solver(), limit=1, max_steps=1)


def test_a_cap_below_one_game_stops_between_calls(run):
    model = Solver()
    assert run(model=model, max_cost=0.025).results[0].played == 0
    assert 1 <= model.calls <= 2


def test_a_cost_cap_is_not_kept_blind(run):
    model = Solver(cost=None)
    assert "--price" in run(model=model, max_cost=1).stopped
    assert model.calls == 1


def test_common_truncation_is_warned_of(run):
    (result,) = run(model=ScriptedModel([Reply(truncated=True)] * 10), limit=1).results
    assert result.warnings == ["10 of 10 replies were cut off: raise --max-tokens"]


async def test_it_works_where_an_event_loop_is_running(run):
    assert run("random").results[0].played == 12


def test_a_run_with_own_lists_opens_anywhere(run, tmp_path):
    own = sixtries.variant(lexicon=sixtries.Lexicon.of(["слово", "буква", "книга"], name="nyt"))
    moved = shutil.move(run("random", variant=own, split="all").folder, tmp_path / "moved")
    assert RunFolder.open(moved).rules(own.id) == own.rules


@pytest.mark.parametrize(
    "reply",
    [
        Reply(usage=None),
        Reply(usage=Usage(None, None)),
        Reply(usage=Usage(1, 1, Decimal("0.1"))),
        Reply(calls=(ToolCall("guess_word", "{}", None),)),
        Reply(calls=(ToolCall("guess_word", {"word": "crane"}),)),
        Reply(state=object()),
    ],
)
def test_a_reply_that_could_not_be_read_back_stops_the_run_at_once(run, tmp_path, reply):
    model = ScriptedModel(lambda request: reply)
    with pytest.raises(InputError, match="the model's Reply cannot be stored"):
        run("tools", model, concurrency=1)
    assert len(model.requests) == 1
    assert sixtries.load_run(tmp_path / "run").results[0].unplayed == 12


def test_a_reply_with_none_for_its_text_or_reasoning_is_empty_there(run):
    script = [Reply(None), Reply("ANSWER: crane", None)]
    (result,) = run(model=ScriptedModel(script), secrets=["crane"]).results
    assert (result.won, result.faults) == (1, {"unparsable": 1})


def test_a_player_cannot_record_what_could_not_be_read_back(run, tmp_path):
    class Vague:
        async def play(self, game):
            game.claim(None)

    with pytest.raises(InputError, match="the record of Vague cannot be stored"):
        run(Vague)
    assert not list(sixtries.load_run(tmp_path / "run").games())


@pytest.mark.parametrize("setting", [{"seed": None}, {"repeats": 2.0}, {"max_steps": 10.0}])
def test_a_setting_of_the_wrong_type_is_refused_before_a_folder_is_made(run, tmp_path, setting):
    with pytest.raises(InputError, match="a setting cannot be stored: Expected `int"):
        run("random", **setting)
    assert not (tmp_path / "run").exists()


def test_a_first_prompt_that_does_not_fit_is_an_error_that_a_resume_mends(run):
    too_small = ScriptedModel([ContextOverflowError("16,000 tokens were asked of 8,192")])
    (result,) = run(model=too_small, secrets=["crane"]).results
    assert (result.errored, result.forfeited) == (1, 0) and "8,192" in result.warnings[0]
    assert run(model=ScriptedModel(["ANSWER: crane"]), secrets=["crane"]).results[0].won == 1


def test_a_run_that_never_began_may_be_asked_for_otherwise(run):
    assert run(model=ScriptedModel([FatalModelError("no such model")], "slip")).stopped
    (result,) = run(model=ScriptedModel(["ANSWER: crane"]), secrets=["crane"]).results
    assert (result.entry, result.won) == ("workflow@scripted", 1)


def test_someone_elses_results_are_not_written_over(run, tmp_path):
    (tmp_path / "results.json").write_text("mine")
    with pytest.raises(InputError, match=r"is no run, and its results\.json would be lost"):
        run("random", out=tmp_path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]
