"""GRPO on a model whose chat template has tools: python trl_grpo.py MODEL [STEPS]"""

import sys
from functools import partial

import torch
from trl import GRPOConfig, GRPOTrainer

from sixtries.adapters.trl import WordleEnv, dataset, won

model, steps = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 100
trainer = GRPOTrainer(
    model,
    environment_factory=partial(WordleEnv, reward="skill"),
    # TRL takes one number for a rollout, so each task is one move. Whole games want `efficiency`.
    train_dataset=dataset("positions-train", "Wordle-v0"),
    reward_funcs=[won],
    args=GRPOConfig(
        "runs/grpo",
        reward_weights=[0.0],  # `won` is only logged
        max_steps=steps,
        max_completion_length=512,
        bf16=torch.cuda.is_available(),
        report_to="none",
    ),
)
trainer.train()
print("reward", trainer.state.log_history[0]["reward"])
