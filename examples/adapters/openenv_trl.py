"""GRPO against a server: python openenv_trl.py MODEL URL [STEPS]

Start that with `sixtries serve --protocol openenv --reward efficiency`.
"""

import sys

import torch
from datasets import Dataset
from openenv import GenericEnvClient
from trl import GRPOConfig, GRPOTrainer

model, url, steps = sys.argv[1], sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else 100


class Wordle:
    """TRL makes one for each rollout of a batch, and offers `guess_word` to the model."""

    def __init__(self):
        self._client = GenericEnvClient(url).sync()

    def reset(self, seed, **_):
        self._last = self._client.reset(seed=seed)
        return self._last.observation["text"]

    def guess_word(self, word: str) -> str:
        """Play one guess and get its feedback.

        Args:
            word: The word to guess.
        """
        self._last = self._client.step({"word": str(word)})
        return self._last.observation["text"]

    def get_reward(self):
        return self._last.metadata["total_reward"]  # right also for a rollout that stopped early


# Every seed is a train word. The row's seed gives a whole group one secret.
rows = [{"prompt": [{"role": "user", "content": ""}], "seed": seed} for seed in range(1800)]
trainer = GRPOTrainer(
    model,
    environment_factory=Wordle,
    train_dataset=Dataset.from_list(rows),
    args=GRPOConfig(
        "runs/grpo",
        max_steps=steps,
        max_completion_length=512,
        bf16=torch.cuda.is_available(),
        report_to="none",
    ),
)
trainer.train()
print("reward", trainer.state.log_history[0]["reward"])
