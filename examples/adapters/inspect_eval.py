"""Eight tasks in Inspect: python inspect_eval.py MODEL [BASE_URL]

From a shell, that is: inspect eval sixtries/wordle --model MODEL -T reward=efficiency --limit 8
"""

import sys

import inspect_ai

from sixtries.adapters.inspect_ai import wordle

model, base_url = sys.argv[1], sys.argv[2] if sys.argv[2:] else None
(log,) = inspect_ai.eval(wordle(reward="efficiency"), model, model_base_url=base_url, limit=8)
for score in log.results.scores:
    print(score.name, score.metrics["mean"].value)
