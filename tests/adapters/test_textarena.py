import subprocess
import sys

import pytest

from sixtries import InputError, task
from tests.adapters.drivers.textarena import ta


def test_the_default_wrappers_show_this_game_and_no_earlier_one():
    env = ta.make("sixtries/Wordle-v0")
    env.reset(num_players=1, seed=0)
    _, start = env.get_observation()
    assert not env.step("crane")[0]  # TextArena's wrapper adds the brackets
    assert "C R A N E" in env.get_observation()[1]
    assert env.step(f"[{task(seed=0).secret}]")[0]
    assert env.close()[0] == {0: 1}
    env.reset(num_players=1, seed=1)
    assert env.get_observation() == (0, start)
    assert env.close()[0] == {0: -1}


def test_the_tenth_reply_with_no_word_forfeits():
    env = ta.make("sixtries/Wordle-v0-raw")
    env.reset(num_players=1)
    assert [env.step("Let me think.")[0] for _ in range(10)] == [False] * 9 + [True]
    rewards, info = env.close()
    assert (rewards, info[0]["invalid_move"], info[0]["reason"]) == ({0: -1}, True, "forfeited")
    with pytest.raises(InputError, match="one player"):
        env.reset(num_players=2)


def test_it_needs_none_of_nltks_data():
    code = """if True:
        import nltk
        nltk.download = nltk.data.find = None  # TextArena itself imports the library
        import textarena, sixtries.adapters.textarena
        env = textarena.make("sixtries/Wordle-v0-long")
        env.reset(1, 0)
        print(env.step("[parents]")[1]["guesses_left"])
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "8\n"
