"""`positions-train` has no end, and names the same positions in every framework."""

import json
import subprocess

import pytest

import sixtries
from sixtries import InputError, load_run, tasks
from sixtries.environment import course
from sixtries.environment.catalogue import Catalogue
from sixtries.environment.course import spec_of
from sixtries.environment.wording import TOOL
from sixtries.game.deals import redeal
from sixtries.game.splits import positions
from sixtries.game.tasks import position
from tests.adapters.drivers import openenv
from tests.adapters.drivers.gymnasium import gym
from tests.adapters.drivers.inspect_ai import inspect_ai, scripted, wordle
from tests.adapters.drivers.ors_sdk import official_client
from tests.adapters.drivers.textarena import ta
from tests.adapters.drivers.trl import WordleEnv, dataset
from tests.adapters.drivers.verifiers import vf_eval
from tests.support.servers import python_of, serving
from tests.support.stand_in import Say

SPLIT, PLAIN = "positions-train", "Wordle-v0"
SEEDS = [0, 10_000, 50_001, 1_798_600_000, 2**53]


def test_listing_draws_nothing(monkeypatch):
    monkeypatch.setattr(course, "position", None)
    assert len(Catalogue().split(SPLIT)) == len(Catalogue().course(SPLIT).specs()) == 50_000
    assert dataset(SPLIT, PLAIN, positions=30)[29]["id"] == "Wordle-v0_position29"


def test_a_listed_task_is_found_by_its_id_or_by_its_seed_and_split():
    catalogue, wanted = Catalogue(), positions(9)
    assert catalogue.split(SPLIT)[:9] == wanted
    for spec, task in zip(catalogue.course(SPLIT).specs(), wanted, strict=False):
        without_id = {name: spec[name] for name in ("variant", "seed", "split")}
        assert spec == spec_of(task)
        assert catalogue.find(spec) == catalogue.find(without_id) == task
        assert catalogue.find({"id": task.id}) == task
    with pytest.raises(InputError, match="split does not go with"):
        catalogue.find({"id": wanted[0].id, "split": "test"})


def test_a_curriculum_meets_new_positions_in_each_lap():
    joined = Catalogue(PLAIN, positions=3).course(f"{SPLIT}+train")
    drawn, games = positions(6, PLAIN), tasks("train", PLAIN)
    assert [joined.task(n) for n in range(106)] == drawn[:3] + games + drawn[3:] + games


def test_lies_have_none_and_a_list_needs_a_size():
    lying = Catalogue("Wordle-v0-lying")
    assert SPLIT not in lying.splits
    for ask in (lambda: lying.split(SPLIT), lambda: lying.dealt("Wordle-v0-lying_position1")):
        with pytest.raises(InputError, match="under lies"):
            ask()
    for size in (0, "5", True):
        with pytest.raises(InputError, match="1 to 1,000,000 positions"):
            Catalogue(positions=size)


def test_gymnasium_and_textarena_take_any_seed_and_draw_from_all_there_are():
    single, arena = (each.make(f"sixtries/{PLAIN}", split=SPLIT) for each in (gym, ta))

    def in_arena(seed):
        arena.reset(num_players=1, seed=seed)
        return arena.close()[1][0]["task"]

    for reset in (lambda seed: single.reset(seed=seed)[1]["task"], in_arena):
        assert list(map(reset, SEEDS)) == [position(PLAIN, seed).id for seed in SEEDS]
        after = [[reset(seed), *(reset(None) for _ in range(20))] for seed in (3, 3)]
        assert after[0] == after[1]
        assert len({name for name in after[0] if int(name.rpartition("n")[2]) > 50_000}) == 20


def test_gymnasiums_vector_ends_each_game_with_its_move():
    vector = gym.make_vec(f"sixtries/{PLAIN}", 3, split=SPLIT, reward="skill")
    assert list(vector.reset(seed=4)[1]["task"]) == [position(PLAIN, n).id for n in (4, 5, 6)]
    assert vector.step([vector.words.index("crane")] * 3)[2].all()


def test_trl_with_no_dataset_goes_past_the_end_of_the_list():
    group = [WordleEnv(variant=PLAIN, split=SPLIT, positions=2) for _ in range(2)]
    for task in positions(5, PLAIN):
        assert all(env.reset().endswith(TOOL.position(task.board)) for env in group)
        assert [env.episode.task for env in group] == [task, task]


def test_verifiers_goes_past_the_end_of_the_list():
    code = """if True:
        from verifiers.v1.utils.loaders import load_taskset, taskset_config_type
        options = {"id": "sixtries-wordle", "split": "positions-train", "positions": 2}
        taskset = load_taskset(taskset_config_type("sixtries-wordle")(**options))
        print(taskset.bounded, *(task.data.id for task in taskset.take(9)))
    """
    printed = subprocess.check_output([python_of("verifiers"), "-c", code], text=True)
    assert printed.split() == ["False", *(task.id for task in positions(9))]


def test_inspect_has_200_unless_it_is_told_otherwise():
    assert [sample.id for sample in wordle(SPLIT).dataset] == [task.id for task in tasks(SPLIT)]
    assert len(wordle(SPLIT, positions=7).dataset) == 7


def test_openenv_takes_a_seed_an_index_past_the_list_or_neither():
    requests = [{"seed": 70_000}, {"seed": 3, "variant": "Wordle-v0-long"}, {"index": 41}]
    requests += [{"index": -1}, {}, {}]
    *named, refused, one, other = openenv.ask(
        {"positions": 8}, "reset", [each | {"split": SPLIT} for each in requests]
    )
    assert named == ["Wordle-v0_position70000", "Wordle-v0-long_position3", positions(42)[41].id]
    assert "from 0 on" in refused
    assert ("_position" in one, "_position" in other, one == other) == (True, True, False)
    listed = openenv.ask({"positions": 8}, "post", "/wordle/tasks", {"split": SPLIT})[1]["tasks"]
    assert listed == list(map(spec_of, positions(8)))


def test_a_server_lists_some_plays_any_and_keeps_them_without_listing_them(tmp_path, sixtries_cli):
    options = ("--variant", PLAIN, "--split", SPLIT, "--limit", 6, "--player", "optimal")
    with (
        serving("--variant", PLAIN, "--positions", "8", "--out", str(tmp_path / "run")) as url,
        official_client("ors-sdk", url) as ask,
    ):
        assert ask("list_tasks", SPLIT) == list(map(spec_of, positions(8, PLAIN)))
        assert ask("get_tasks", SPLIT, 99, 6, 20) == [position(PLAIN, n).id for n in (99, 6, 7)]
        specs = [{"variant": PLAIN, "seed": 10**9, "split": SPLIT, "deal": n} for n in (0, 1)]
        wanted = [redeal(position(PLAIN, 10**9), deal) for deal in (0, 1)]
        assert ask("secrets", specs) == [task.secret for task in wanted]
        assert sixtries_cli("eval", "--host", url, *options, "--no-grade")[0] == 0
    (result,) = json.loads(sixtries_cli("grade", tmp_path / "run", "--json")[1])["results"]
    assert (result["kind"], result["played"], result["solved_rate"]) == ("position", 8, 6 / 8)
    assert [game.task.given for game in load_run(tmp_path / "run").games()][:2] == [
        task.given for task in wanted
    ]
    assert len((tmp_path / "run" / "tasks.jsonl").read_text("utf-8").splitlines()) == 1
    assert sixtries_cli("report", tmp_path / "run", "--baselines")[0] == 0


def assert_come_back(logs, out):
    """The first got a rejection and a move, and the second no move."""
    for _ in range(2):  # the second import knows them
        run = sixtries.import_games(logs, out)
    games = sorted(run.games(), key=lambda game: game.task.id)
    assert [(g.task.id, g.secret, g.task.given, g.task.kind) for g in games] == [
        (task.id, task.secret, task.given, task.kind) for task in positions(2, PLAIN)
    ]
    assert [[row.word for row in game.guesses] for game in games] == [["crane"], []]
    assert [game.outcome for game in games] == ["answered", "forfeited"]
    (result,) = run.results
    assert (result.kind, result.legal_rate, result.mean_loss > 0) == ("position", 1 / 4, True)


def test_inspects_log_is_imported(tmp_path):
    model = scripted([{"words": ["zzzzz", "crane"]}, {"words": ["zzzzz", "zzzzz"]}])
    options = {"log_dir": str(tmp_path / "logs"), "display": "none", "max_samples": 1}
    inspect_ai.eval(wordle(SPLIT, PLAIN, positions=2), model, **options)
    assert_come_back(tmp_path / "logs", tmp_path / "run")


def test_verifiers_traces_are_imported(stand_in, tmp_path):
    (logs := tmp_path / "logs").mkdir()
    model = stand_in([Say(f"ANSWER: {word}") for word in ("zzzzz", "crane", "zzzzz", "zzzzz")])
    options = ["--env.taskset.split", SPLIT, "--env.taskset.variant", PLAIN, "-n", "2"]
    options += ["--env.taskset.max-rejections", "2", "--max-concurrent", "1"]
    vf_eval(model.url, str(logs), "sixtries-wordle", *options)
    assert_come_back(logs, tmp_path / "run")
