"""What is particular to OpenEnv, with its official client."""

from sixtries import load_run, task, tasks
from sixtries.environment.course import spec_of
from tests.adapters.drivers.openenv import ask


def test_each_way_of_naming_a_task_and_of_misnaming_one():
    wanted = [
        ({"seed": 7}, "Wordle-v0_seed7"),
        ({"variant": "Wordle-v0-long", "seed": 7}, "Wordle-v0-long_seed7"),
        ({"id": "Wordle-v0_seed10001", "split": "test"}, "Wordle-v0_seed10001"),
        ({"id": "Wordle-v0_seed10001"}, "is a test task"),
        ({"split": "test", "index": 5}, tasks("test")[5].id),
        ({"split": "train", "seed": 10_003}, tasks("train")[3].id),
        ({"split": "test", "index": 200}, "from 0 to 199"),
        ({"variant": "Wordle-v0-long", "split": "test", "seed": 10_004}, "long_seed10004"),
        ({"variant": "Riddle-9x3", "split": "riddles", "seed": 3}, "Riddle-9x3_riddles3"),
        ({"variant": "Riddle-9x3", "split": "riddles-train", "seed": 3}, "9x3_riddles-train3"),
        ({"split": "dev"}, "unknown split 'dev'"),
        ({"seed": "7"}, "must be an integer"),
        ({"secret": "crane"}, "a task has no 'secret'"),
    ]
    answers = ask({}, "reset", [request for request, _ in wanted])
    assert all(part in said for said, (_, part) in zip(answers, wanted, strict=True)), answers


def test_a_bare_reset_draws_train_words_and_a_game_that_is_left_is_kept_as_a_forfeit(tmp_path):
    ask({"out": str(tmp_path)}, "reset", [{}] * 40)
    secrets = [game.secret for game in load_run(tmp_path).games() if game.outcome == "forfeited"]
    assert len(secrets) == 40
    assert (
        30 < len(set(secrets) & {each.secret for each in tasks("train-full")}) == len(set(secrets))
    )


def test_the_token_is_asked_of_the_websocket_and_of_http():
    guarded, request = {"token": "sesame"}, [spec_of(task())]
    assert "403" in ask(guarded, "reset", request, {"Authorization": "Bearer sesam"})[0]
    assert ask(guarded, "reset", request, {"Authorization": "Bearer sesame"}) == [task().id]
    assert ask(guarded, "post", "/reset", {})[0] == 401


def test_a_step_over_plain_http_is_told_that_games_live_on_the_websocket():
    status, answer = ask({}, "post", "/step", {"action": {"word": "crane"}})
    assert (status, "/ws" in answer["detail"]) == (400, True)
