import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sixtries import InputError, task, tasks
from sixtries.environment.catalogue import Catalogue
from sixtries.environment.config import EnvConfig
from sixtries.environment.course import spec_of
from sixtries.environment.dealing import Deck
from sixtries.environment.wording import ANSWER
from sixtries.game.puzzles import puzzle_line
from sixtries.players.parsing import bracketed_answer

TEST_POOL = {each.secret for each in tasks("test-full", "Wordle-v0")}


def test_a_task_is_found_by_any_part_of_its_spec_that_is_enough():
    wanted = task("Wordle-v0-long", 3)
    for fields in ("id", "env_id seed", "variant seed", "id env_id variant seed"):
        spec = {field: spec_of(wanted)[field] for field in fields.split()}
        assert Catalogue().find(spec | {"prompt": "other columns are ignored"}) == wanted
    assert Catalogue().find({"env_id": "Wordle-v0", "seed": np.int64(3)}) == task(seed=3)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({}, "no task is named"),
        ({"env_id": "Wordle-v9", "seed": 0}, "unknown variant 'Wordle-v9'"),
        ({"env_id": ["Wordle-v0"], "seed": 0}, "unknown variant"),
        ({"id": "Wordle-v0_puzzles99999"}, "unknown puzzle"),
        ({"id": "Wordle-v0"}, "unknown task"),
        ({"id": "Wordle-v0_seed" + "9" * 5000}, "unknown task"),
        ({"id": "Wordle-v0_seed1", "seed": 2}, "seed does not go with the rest"),
        ({"env_id": "Wordle-v0", "variant": "Wordle-v0-long", "seed": 2}, "variant does not go"),
        *(({"env_id": "Wordle-v0", "seed": s}, "integer") for s in ("1", 1.0, True, None, [1])),
        ({"env_id": "Wordle-v0", "seed": 10**30}, "64 bits"),
    ],
)
def test_a_bad_spec_is_refused_in_a_short_line(spec, message):
    with pytest.raises(InputError, match=message) as refused:
        Catalogue().find(spec)
    assert len(str(refused.value)) < 160


def test_a_test_task_is_found_by_its_id_and_never_by_its_seed_alone():
    wanted = task("Wordle-v0-long", 10_003, split="test")
    assert Catalogue().dealt(wanted.id) == Catalogue().find(spec_of(wanted)) == wanted
    found = Catalogue().find({"variant": "Wordle-v0-long", "seed": 10_003})
    assert found in tasks("train-full", "Wordle-v0-long")


def test_a_train_seed_is_a_tasks_own_and_no_draw_or_run_strays_into_the_test_pool():
    deck = Deck("Wordle-v0")
    for seed in (0, 1799, 5000, 9999, 10_465, 123_456):
        first, second = deck.run_from(seed, 2)
        assert first == deck.deal(seed) == task(seed=seed)
        assert seed == 9999 or second.secret == task(seed=seed + 1).secret
    strays = [*deck.run_from(9000, 20_000), *(deck.deal() for _ in range(500))]
    assert not TEST_POOL & {each.secret for each in strays}


@pytest.mark.parametrize("split", ["train", "test", "train-full", "test-full"])
def test_with_a_split_every_seed_stays_within_it(split):
    deck, within = Deck("Wordle-v0", split), tasks(split, "Wordle-v0")
    assert all(deck.deal(seed) in within for seed in (None, 0, 7, 10_000, 2**40, -1))
    assert deck.deal(within[7].seed) == within[7]


def test_seeds_do_not_race_between_threads():
    def secrets(seed):
        deck = Deck("Wordle-v0")
        return [deck.deal(seed).secret, *(deck.deal().secret for _ in range(50))]

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(secrets, range(64))) == list(map(secrets, range(64)))


@pytest.mark.parametrize(
    ("reply", "word"),
    [
        ("[crane]", "crane"),
        ("Not [house], so [ CRANE ].", "CRANE"),
        ("[crane], hoping for [G] in place [1]", "crane"),
        ("<think>[house]</think> [crane] <think>[mouse]", "crane"),
        ("<think>[house]", None),
        ("crane", None),
        ("[" * 100_000, None),
    ],
)
def test_the_last_bracketed_word_is_played(reply, word):
    read = bracketed_answer(reply)
    assert read == word if word else read.kind == "unparsable"


def test_an_episode_with_the_default_reward_loads_no_engine():
    code = "import sixtries as s, sys; s.Episode(s.task()).guess('crane'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "numpy"} & set(loaded)


def test_a_curriculum_is_splits_one_after_another_with_puzzles_of_some_themes():
    catalogue = Catalogue(theme="probe+one_word")
    puzzles = [each for each in tasks("puzzles-train") if each.kind.theme in ("probe", "one_word")]
    assert catalogue.split("puzzles-train+train") == puzzles + tasks("train")
    assert catalogue.find(spec_of(puzzles[-1])) == puzzles[-1]
    assert "puzzles" not in Catalogue("Wordle-v0-long").splits


def test_your_own_puzzles_take_the_place_of_the_shipped_ones_of_their_pool(tmp_path):
    train, test = tasks("puzzles-train")[7], tasks("puzzles")[7]
    (file := tmp_path / "mine.txt").write_text(f"{puzzle_line(test)}\n{puzzle_line(train)}\n")
    catalogue = Catalogue(puzzles=file)
    for split, wanted in (("puzzles-train", train), ("puzzles", test)):
        (puzzle,) = catalogue.split(split)
        assert (puzzle.secret, catalogue.find({"id": puzzle.id})) == (wanted.secret, puzzle)


def test_the_lying_variant_can_be_played_where_no_variant_was_named_and_shows_its_opener():
    config = EnvConfig()
    lying = config.catalogue.find({"id": "Wordle-v0-lying_seed3"})
    word, marks = lying.given[0]
    assert config.prompt(ANSWER, lying).endswith(f"{word.upper()} -> {marks}\nGuesses left: 8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": 1}, "unknown option 'penalty'"),
        ({"max_rejections": "3"}, "must be an integer"),
        ({"max_rejections": 0}, "1 or more"),
        ({"rejection_penalty": "0.1"}, "must be a number"),
        ({"prompt": "Find {{ secret }} now."}, "'secret' is undefined; it can use"),
        ({"prompt": "my prompt.txt"}, "cannot read my prompt.txt"),
        ({"theme": "easy"}, "unknown theme 'easy'"),
        ({"theme": "probe", "lies": 1}, "puzzles are positions of"),
        ({"puzzles": "missing.txt"}, "cannot read missing.txt"),
        ({"lies": 1, "mode": "hard"}, "colours that lie"),
    ],
)
def test_a_bad_option_is_refused_before_any_game(options, message):
    with pytest.raises(InputError, match=message):
        EnvConfig(**options)
