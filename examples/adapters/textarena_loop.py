"""TextArena's usual loop, with a list of words in the agent's place."""

import textarena as ta

import sixtries.adapters.textarena  # noqa: F401 (registers the ids)

env = ta.make("sixtries/Wordle-v0")
env.reset(num_players=1, seed=0)
words, done = iter(["crane", "moist", "pudgy", "whelk", "fjord", "vixen"]), False
while not done:
    player, observation = env.get_observation()
    done, info = env.step(f"I will try [{next(words)}]")
rewards, game_info = env.close()
print(env.get_observation()[1], "\nreward", rewards[0])
