"""Other harnesses' logs, written here in each one's form."""

import json
import shutil

import pytest

from sixtries import InputError, import_games
from tests.support.importing import INPUTS, games_in, played


def test_wordlebench(bring):
    games = [
        {"word": "abbey", "guesses": ["crane", "zzzzy", "abbey"], "tokens": 700, "timeMs": 1500},
        {"word": "moist", "guesses": [], "tokens": 0, "timeMs": 60_000},
    ]
    log = {"metadata": {"runDate": "2026-02-06T16:41"}, "models": [{"id": "m", "games": games}]}
    run = bring(log, "results.json", grade=True)
    assert games_in(run) == [
        ("abbey", "crane:aapap zzzzy:aaaac abbey:ccccc", "won", "2026-02-06"),
        ("moist", "", "errored", "2026-02-06"),
    ]
    assert (run.results[0].tokens, run.results[0].seconds_per_game) == (700, 1.5)
    assert run.moves_table()[1]["loss"] > 0


def test_clembench(tmp_path):
    def event(sender, receiver, said):
        return {
            "from": sender,
            "to": receiver,
            "timestamp": "2026-06-25T1",
            "action": {"content": said},
        }

    colours = "c<red> r<red> a<yellow> n<red> e<yellow>"
    events = [
        event("GM", "Player 1", "Play."),
        event("Player 1", "GM", "explanation: why not\nguess: crane"),
        event("GM", "GM", f"attempts = 1\nguess = crane\nguess_feedback = {colours}"),
        event("GM", "Player 1", f"guess_feedback: {colours}"),
        event("Player 1", "GM", "guess: cat"),
        event("GM", "GM", "Error: The length is wrong."),
    ]
    (folder := tmp_path / "logs/m/wordle/easy/instance_0").mkdir(parents=True)
    log = {"turns": [events], "players": {"Player 1": {"model_name": "m"}}}
    (folder / "interactions.json").write_text(json.dumps(log))
    (folder / "instance.json").write_text('{"target_word": "abbey"}')
    run = import_games(tmp_path / "logs", tmp_path / "run", grade=False)
    assert games_in(run) == [("abbey", "crane:aapap", "forfeited", "2026-06-25")]
    assert run.results[0].faults == {"wrong_length": 1, "stopped_early": 1}
    assert [each.text for each in next(run.games()).prompts()[1]][:2] == [
        "Play.",
        "explanation: why not\nguess: crane",
    ]


def test_verifiers_older_results_which_repeat_the_board(bring):
    board, refusal = (
        "\nC R A N E\nX X Y X Y",
        "\n[GAME] [abbez]\n[GAME] You attempted an invalid move.",
    )
    said = ["<guess>[crane]</guess>", board, "Not [moist]. <guess>[abbez]</guess>", board + refusal]
    said += ["<guess>[abbey]</guess>", f"{board}{refusal}\n[GAME] [abbey]"]
    turns = [{"role": ("assistant", "user")[n % 2], "content": text} for n, text in enumerate(said)]
    run = bring({"prompt": [], "completion": turns, "answer": "abbey"}, "wordle--m/1/results.jsonl")
    assert games_in(run) == [("abbey", "crane:aapap abbey:ccccc", "won", None)]
    assert (run.results[0].model, run.results[0].faults) == ("m", {"not_a_word": 1})


def episode(folder, game, changed=lambda text: text):
    """The older episode as one of this game, whose name is then only in its path."""
    copy = shutil.copytree(INPUTS / "clem-older" / "wordle", folder / game)
    (file,) = copy.rglob("interactions.json")
    file.write_text(changed(file.read_text()))
    return file


def test_clembenchs_other_games_are_counted_and_not_scored(tmp_path):
    logs = shutil.copytree(INPUTS / "clem-other-games", tmp_path / "logs")
    for game in ("wordle_withclue", "wordle_withcritic"):
        episode(logs, game)
    episode(logs, "drawing", lambda text: text.replace("guess_feedback", "grid"))
    (logs / "wordle" / "set" / "experiment.json").write_text('{"name": "set"}')
    run = import_games(logs, tmp_path / "run", grade=False)
    assert played(run) == [("toy-7b", "mango", "slate manor mango")]
    others = ["taboo", "drawing", "wordle_withclue", "wordle_withcritic"]
    assert (run.passed_over, run.other_files, run.skipped) == (dict.fromkeys(others, 1), 1, [])


def test_clembenchs_notes_of_2023_and_an_episode_that_lacks_its_instance(tmp_path):
    def as_in_2023(text):
        return text.replace("guess = ", "guess: ").replace("guess_feedback = ", "guess_feedback: ")

    episode(tmp_path / "logs", "wordle", as_in_2023).with_name("instance.json").unlink()
    run = import_games(tmp_path / "logs", tmp_path / "run", grade=False)
    assert played(run) == [("toy-7b", "chair", "slate crack chair")]


def test_a_harnesss_own_outcome_is_checked(tmp_path, bring):
    episode(tmp_path / "logs", "wordle", lambda text: text.replace("{", '{"Success": 0,', 1))
    with pytest.raises(InputError, match="is 0, but it is won in 3 guesses"):
        import_games(tmp_path / "logs", tmp_path / "run")
    assert import_games(tmp_path / "logs", tmp_path / "other", column="outcome=", grade=False)
    games = [{"word": "abbey", "guesses": ["crane"], "solved": True}]
    log = {"metadata": {"runDate": "2026-02-06"}, "models": [{"id": "m", "games": games}]}
    with pytest.raises(InputError, match="'solved' is True, but it is not won in 1 guess"):
        bring(log, "results.json")


def trace(start=1.7e9, model="m", **usage):
    messages = [
        {"role": "user", "content": "Go"},
        {"role": "assistant", "content": "ANSWER: abbey"},
    ]
    own = {
        "task": {"data": {"id": "Wordle-v0_seed1", "env_id": "Wordle-v0"}},
        "nodes": [{"message": each} for each in messages],
        "calls": [{"node": 1, "usage": usage or None}],
        "info": {"secret": "abbey", "rows": [["abbey", "ccccc"]]},
        "agent": {"config": {"model": model}},
        "timing": {"start": start},
        "ok": True,
    }
    return {"traces": [own]}


def test_verifiers_counts_cached_tokens_apart_and_we_among_the_input(bring):
    counts = {"cached_input_tokens": 900, "reasoning_tokens": 30}
    (game,) = bring(
        trace(prompt_tokens=100, completion_tokens=50, **counts), "t.jsonl"
    ).games_table()
    names = ("input_tokens", "cached_tokens", "output_tokens", "reasoning_tokens")
    assert [game[name] for name in names] == [1000, 900, 50, 30]


@pytest.mark.parametrize("start", [1e18, -1e18, 1e300])
def test_a_huge_timestamp_is_an_unknown_date(bring, start):
    assert games_in(bring(trace(start), "t.jsonl")) == [("abbey", "abbey:ccccc", "won", None)]


def test_a_damaged_game_is_named_in_the_logs_own_terms(bring):
    games = [{"word": "abbey", "guesses": ["abbey"]}]
    odd = [{"word": 5, "guesses": []}, games[0] | {"tokens": 10**30}, "x"]
    models = [{"id": "m", "games": games + odd}]
    models += [{"id": name, "games": games} for name in (float("nan"), "a\ud800")]
    run = bring({"metadata": {"runDate": 1e99}, "models": models}, "results.json")
    causes = ["at `$.word`", "at `$.tokens`", "Expected `object`", "no name", "half of a character"]
    assert run.imported == 1
    assert all(cause in each.why for cause, each in zip(causes, run.skipped, strict=True))


def test_a_trace_is_recognised_with_a_byte_order_mark_and_what_python_alone_writes(bring):
    text = "\ufeff" + json.dumps(trace(model=float("nan")) | {"note": "\ud800"})
    assert played(bring(text, "traces.jsonl")) == [("traces", "abbey", "abbey")]
