from sixtries.environment.config import EnvConfig
from sixtries.environment.wording import OVER, TOOL


def play(scripts, reward, split="test", **options):
    config = EnvConfig(reward=reward, **options)
    for script in scripts:
        episode = config.episode(config.catalogue.find(script["task"]))
        told, visible, steps = [], [], []
        for word in script["words"]:
            step = None if episode.finished else episode.guess(word)
            told.append(TOOL.tell(episode, step.result) if step else OVER)
            steps.append([step.reward if step else None, episode.finished])
            visible.append([episode.facts(), repr(episode), repr(step)])
        yield {
            "prompt": config.prompt(TOOL, episode.task),
            "told": told,
            "visible": visible,
            "steps": steps,
            "won": episode.won,
            "reward": episode.total,
            "credits": episode.move_rewards or [],
            "critique": episode.facts()["critique"],
        }
