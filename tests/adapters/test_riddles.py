"""Riddles through every framework: one attempt, and 1 for the right word under every reward."""

import json
from importlib import import_module

import pytest

import sixtries
from sixtries import Episode, InputError, load_run, tasks
from sixtries.environment.catalogue import Catalogue
from sixtries.environment.config import EnvConfig
from sixtries.environment.course import spec_of
from sixtries.environment.episode import total_of
from sixtries.environment.rewards import REWARDS
from sixtries.environment.wording import TOOL
from sixtries.game import riddles
from sixtries.game.riddles import Ladder
from tests.adapters.drivers.gymnasium import gym
from tests.adapters.drivers.inspect_ai import inspect_ai, scripted, wordle
from tests.adapters.drivers.textarena import ta
from tests.adapters.drivers.trl import WordleEnv, dataset
from tests.adapters.drivers.verifiers import vf_eval
from tests.support.servers import serving
from tests.support.stand_in import Say

DRIVERS = "episode ors_sdk openenv mcp gymnasium textarena trl verifiers inspect_ai"
ON_TOP = Ladder.chosen(length=11).tasks("riddles")
WRONG, JUNK = "abandonment", "zzzzzzzzzzz"


@pytest.mark.parametrize("name", DRIVERS.split())
def test_every_framework_pays_for_the_right_word_at_the_first_attempt(name):
    driver = import_module(f"tests.adapters.drivers.{name}")
    firsts = [ON_TOP[0].secret, WRONG, *([] if hasattr(driver, "WORDS_ONLY") else [JUNK])]
    scripts = [
        {"task": spec_of(riddle), "words": [first, riddle.secret]}
        for first, riddle in zip(firsts, ON_TOP, strict=False)
    ]
    games = list(driver.play(scripts, "skill", "riddles", length=11))
    paid = [(game["won"], game["reward"], game["credits"]) for game in games]
    assert paid == [(True, 1, [0]), (False, 0, [-1]), (False, 0, [-1])][: len(firsts)]
    assert f"For {WRONG.upper()}, row" in games[1]["critique"]
    for game, riddle in zip(games, ON_TOP, strict=False):
        if "prompt" in game:
            read = game["prompt"].lower().replace(" ", "")
            assert all(row.word in read for row in riddle.given)
            assert riddle.secret not in read


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("penalty", [0.0, 0.25])
def test_no_way_to_end_pays_as_well_as_the_word_and_none_better_than_a_try(reward, penalty):
    riddle, totals = ON_TOP[0], []
    for word in (riddle.secret, WRONG, riddle.given[0].word, JUNK, None):
        episode = Episode(riddle, reward, rejection_penalty=penalty)
        paid = episode.guess(word).reward if word else episode.stop() or episode.pay()
        assert (episode.finished, episode.total, episode.searches()) == (True, paid, [])
        assert total_of(riddle, episode.board, word == JUNK, reward, 10, penalty) == paid
        totals.append(paid)
    assert totals == [1, 0, 0, -penalty, -penalty]


def test_a_critique_tells_which_marks_were_the_lies():
    episode = Episode(tasks("riddles")[0], critique=True)
    episode.guess("zzzzz")
    assert episode.facts()["critique"].splitlines()[:3] == [
        "The riddle was not solved. The word was WAGER.",
        "ZZZZZ was rejected: Not in word list. The first attempt is the answer.",
        "In row 1, the 2nd mark was a lie.",  # OPERA is aappp, and was shown as apppp
    ]


def test_listing_makes_no_riddle(monkeypatch):
    monkeypatch.setattr(riddles, "_made", None)
    first = dataset("riddles-train", positions=16)
    specs = Catalogue().course("riddles-train").specs()
    assert (len(specs), specs[15]["id"]) == (50_000, first[15]["id"])


def test_trl_adds_the_rows_of_a_train_riddle_to_its_prompt():
    row, riddle = dataset("riddles-train", positions=8)[7], tasks("riddles-train")[7]
    whole = EnvConfig().prompt(TOOL, riddle)
    assert row["prompt"][0]["content"] + WordleEnv().reset(**row) == whole


@pytest.mark.parametrize("split", ["riddles", "riddles-train"])
@pytest.mark.parametrize("salt", ["", "mine"])
def test_a_listed_riddle_is_found_by_its_id_or_by_its_variant_and_seed(split, salt):
    catalogue = EnvConfig(salt=salt).catalogue
    course = catalogue.course(split)
    for number, riddle in enumerate(Ladder(salt=salt).tasks(split, 9)):
        spec = course.spec(number)
        without_id = {name: spec[name] for name in ("variant", "seed", "split")}
        assert spec == spec_of(riddle)
        assert course[number] == catalogue.find(spec) == catalogue.find(without_id) == riddle


def test_a_seed_that_a_trainer_makes_up_never_gives_a_test_riddle():
    found = Catalogue().find({"variant": "Riddle-9x3", "seed": 3})
    assert found.id == "Riddle-9x3_riddles-train3"


@pytest.mark.parametrize(
    ("options", "spec", "said"),
    [
        ({}, {"id": "Riddle-9x3_riddles3"}, "is a test task"),
        ({}, {"id": "Riddle-9x3_riddles25", "split": "test"}, "seeds 0 to 24"),
        ({}, {"id": "Riddle-6x1_riddles-train0"}, "unknown rung"),
        ({}, {"id": "Riddle-9x3_riddles-train0", "split": "test"}, "split does not go with"),
        ({}, {"variant": "Wordle-v0", "seed": 0, "split": "riddles"}, "names its rung"),
        ({}, {"variant": "Riddle-\n", "seed": 0}, "is no riddle"),
        ({"salt": "mine"}, {"id": "Riddle-9x3_riddles-train0"}, "another salt"),
        ({"theme": "5x1+7x1"}, {"id": "Riddle-9x3_riddles-train0"}, "not on these rungs"),
        ({"mode": "hard"}, {"id": "Riddle-9x3_riddles-train0"}, "drop --mode"),
    ],
)
def test_what_names_no_riddle_is_refused(options, spec, said):
    with pytest.raises(InputError, match=said):
        EnvConfig(**options).catalogue.find(spec)


def test_themes_choose_rungs_and_other_rules_list_no_riddles():
    chosen = EnvConfig(theme="9x4+5x2").catalogue.split("riddles")
    assert chosen == [each for each in tasks("riddles") if each.kind.theme in ("5x2", "9x4")]
    assert "riddles" not in EnvConfig(mode="hard").catalogue.splits
    with pytest.raises(InputError, match="drop --mode"):
        EnvConfig(mode="hard", theme="9x4")


def test_gymnasium_plays_one_rung_at_a_time_also_in_a_vector():
    with pytest.raises(InputError, match="choose one rung"):
        gym.make("sixtries/Wordle-v0", split="riddles-train")
    envs = gym.make_vec("sixtries/Wordle-v0", 2, split="riddles-train", theme="7x2")
    observations, _ = envs.reset(seed=4)
    assert observations["letters"].shape == (2, 7, 7)
    wanted = Ladder.chosen(7, 2).tasks("riddles-train", 2, first=4)
    words = wanted[0].variant.rules.lexicon.guesses
    assert list(envs.step([words.index(wanted[0].secret), 0])[1]) == [1, 0]


def test_textarenas_seeds_go_through_the_rungs():
    env = ta.make("sixtries/Wordle-v0-raw", split="riddles-train")
    env.reset(num_players=1, seed=10**6 + 7)
    (riddle,) = Ladder().tasks("riddles-train", 1, first=10**6 + 7)
    done, info = env.step(f"[{riddle.secret}]")
    assert (done, info["task"], env.close()[0]) == (True, "Riddle-11x5_riddles-train125000", {0: 1})


def test_a_server_plays_a_private_set_and_keeps_it(tmp_path, sixtries_cli):
    options = ("--split", "riddles", "--lies", 3, "--limit", 4, "--player", "optimal", "--json")
    with serving("--lies", "3", "--salt", "mine", "--out", str(tmp_path / "run")) as url:
        code, printed, _ = sixtries_cli("eval", "--host", url, "--salt", "mine", *options)
        assert (code, json.loads(printed)["results"][0]["solved_rate"]) == (0, 1)
        assert "another salt" in sixtries_cli("eval", "--host", url, *options)[2]
    (result,) = load_run(tmp_path / "run").results
    assert {name: own.solved for name, own in result.rungs.items()} == {"7x3": 2, "9x3": 2}
    assert sixtries_cli("report", tmp_path / "run", "--baselines")[0] == 0


def test_an_assistant_gets_no_solver_tool_for_a_riddle(sixtries_cli):
    code, _, said = sixtries_cli("mcp", "--split", "riddles", "--tool", "check_word", "--json")
    assert (code, "drop --tool" in said) == (2, True)


PRIVATE = Ladder.chosen(length=11, salt="mine").tasks("riddles", 3)
ANSWERS = [PRIVATE[0].secret, WRONG, JUNK]


def assert_come_back(logs, out):
    for _ in range(2):  # the second import knows them
        run = sixtries.import_games(logs, out)
    games = sorted(run.games(), key=lambda game: game.task.id)
    assert [(g.task.id, g.secret, g.task.given, g.task.kind) for g in games] == [
        (task.id, task.secret, task.given, task.kind) for task in PRIVATE
    ]
    assert [game.outcome for game in games] == ["won", "lost", "forfeited"]
    assert not any(game.misled for game in games)
    sixtries.evaluate("optimal", split="riddles", length=11, salt="mine", limit=3, out=out / "own")
    assert sixtries.compare(out, out / "own")[0].games == 3


def test_inspects_log_is_imported(tmp_path):
    model = scripted([{"words": [word]} for word in ANSWERS])
    options = {"log_dir": str(tmp_path / "logs"), "display": "none", "max_samples": 1, "limit": 3}
    inspect_ai.eval(wordle("riddles", length=11, salt="mine"), model, **options)
    assert_come_back(tmp_path / "logs", tmp_path / "run")


def test_verifiers_traces_are_imported(stand_in, tmp_path):
    (logs := tmp_path / "logs").mkdir()
    model = stand_in([Say(f"ANSWER: {word}") for word in ANSWERS])
    options = ["--env.taskset.split", "riddles", "--env.taskset.salt", "mine", "-n", "3"]
    options += ["--env.taskset.length", "11", "--max-concurrent", "1"]
    vf_eval(model.url, str(logs), "sixtries-wordle", *options)
    assert_come_back(logs, tmp_path / "run")
