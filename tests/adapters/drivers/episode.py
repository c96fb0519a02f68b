from sixtries import Episode, task
from sixtries.environment.wording import OVER, TOOL


def play(scripts, reward):
    for script in scripts:
        episode = Episode(task(script["task"]["variant"], script["task"]["seed"]), reward)
        told, visible, steps = [], [], []
        for word in script["words"]:
            step = None if episode.finished else episode.guess(word)
            told.append(TOOL.tell(episode, step.result) if step else OVER)
            steps.append([step.reward if step else 0.0, episode.finished])
            visible.append([episode.facts(), repr(episode), repr(step)])
        yield {
            "prompt": TOOL.prompt(episode.board.rules),
            "told": told,
            "visible": visible,
            "steps": steps,
            "won": episode.board.won,
            "reward": episode.total,
        }
