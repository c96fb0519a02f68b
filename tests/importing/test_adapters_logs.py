"""Games played through the real Inspect and verifiers come back with the same rows."""

import pytest

import sixtries
from tests.adapters.drivers.verifiers import vf_eval
from tests.support.stand_in import Say

TASK = sixtries.task("Wordle-v0", 10000, split="test")
WORDS = ["zzzzz", "CRANE", "moist", TASK.secret]


def assert_comes_back(logs, out, model):
    run, played = sixtries.import_games(logs, out, grade=False), TASK.start()
    for word in WORDS:
        played.guess(word)
    ((game,), (result,)) = run.games(), run.results
    assert (game.secret, game.rows, game.model) == (TASK.secret, played.board.rows, model)
    assert (result.won, result.faults, run.skipped) == (1, {"not_a_word": 1}, [])
    return game


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_inspect(tmp_path, log_format):
    from tests.adapters.drivers.inspect_ai import inspect_ai, scripted

    logs, model = tmp_path / "logs", scripted([{"words": WORDS}])
    options = {"log_dir": str(logs), "log_format": log_format, "display": "none"}
    inspect_ai.eval("sixtries/wordle", model, sample_id=TASK.id, **options)
    assert len(assert_comes_back(logs, tmp_path / "run", "mockllm/model").replies) == 3


def test_verifiers(stand_in, tmp_path):
    (logs := tmp_path / "logs").mkdir()
    server = stand_in([Say(f"ANSWER: {word}", thinking="Hm.") for word in WORDS])
    chosen = ["--env.taskset.split", "test", "--select.include.ids", f'["{TASK.id}"]']
    vf_eval(server.url, str(logs), "sixtries-wordle", *chosen)
    game = assert_comes_back(logs, tmp_path / "run", "scripted")
    assert (game.tokens, game.replies[0].reasoning) == (480, "Hm.")


def test_inspects_cached_and_reasoning_tokens_are_kept(tmp_path):
    pytest.importorskip("inspect_ai", reason="needs an extra: make test-all")
    from inspect_ai.log import read_eval_log, write_eval_log
    from inspect_ai.model import ModelUsage

    from tests.adapters.drivers.inspect_ai import inspect_ai, scripted

    options = {"log_dir": str(tmp_path / "logs"), "display": "none"}
    (made,) = inspect_ai.eval(
        "sixtries/wordle", scripted([{"words": [TASK.secret]}]), sample_id=TASK.id, **options
    )
    log = read_eval_log(made.location)
    (call,) = (each for each in log.samples[0].events if each.event == "model")
    cache = {"input_tokens_cache_read": 850, "input_tokens_cache_write": 50}
    call.output.usage = ModelUsage(input_tokens=100, output_tokens=40, reasoning_tokens=30, **cache)
    write_eval_log(log, made.location)
    (game,) = sixtries.import_games(tmp_path / "logs", tmp_path / "run", grade=False).games()
    assert game.usage == sixtries.Usage(1000, 40, None, 30, 850)
