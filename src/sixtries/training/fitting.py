"""What the recipes share: the model, the optimiser, the clock, checkpoints and the curve."""

import json
import logging
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import huggingface_hub.constants
import torch
import transformers

from sixtries.errors import InputError
from sixtries.models.checkpoint import load_checkpoint
from sixtries.training.settings import Course, Trained
from sixtries.training.workshop import CURVE, state_of

WARM_UP = 0.03  # of the run
# A tied head is not saved twice, and checkpoints are numbered.
_FALSE_ALARMS = ("missing keys in the checkpoint model loaded: ['lm_head.weight']", "mtime may not")
Report = Callable[[dict[str, float]], None]


def load_student(course: Course) -> tuple[Any, Any]:
    """The tokenizer, and the model in 32 bits: a small update would vanish in a 16-bit weight."""
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True  # TRL would report each run
    if torch.cuda.device_count() > 1:
        raise InputError("training uses one GPU: choose it, as in CUDA_VISIBLE_DEVICES=0")
    tokenizer, model = load_checkpoint(course.model)
    model.float()
    if course.layers is not None:
        depth = model.config.get_text_config().num_hidden_layers
        stacks = (each for each in model.modules() if isinstance(each, torch.nn.ModuleList))
        stack = next((each for each in stacks if len(each) == depth), None)
        if stack is None or course.layers > depth:
            raise InputError(
                f"{course.model} has no stack of {course.layers} layers: drop --layers"
            )
        model.requires_grad_(False)
        stack[-course.layers :].requires_grad_(True)
    return tokenizer, model


def arguments(course: Course, batch: int, steps: int) -> dict[str, Any]:
    """The trainer's settings on this machine. Nothing is reported or uploaded."""
    rows, passes = course.split(batch)
    on_gpu = torch.accelerator.is_available()
    return {
        "output_dir": str(course.out),
        "max_steps": steps,
        "per_device_train_batch_size": rows,
        "per_device_eval_batch_size": rows,
        "gradient_accumulation_steps": passes,
        "seed": course.seed % 2**32,
        "use_cpu": not on_gpu,
        # Most CPUs, and GPUs before Ampere, only emulate bfloat16.
        "bf16": torch.cuda.is_available() and torch.cuda.is_bf16_supported(False),
        "activation_checkpointing": on_gpu,
        "dataloader_pin_memory": torch.cuda.is_available(),
        "use_cache": True,  # it is saved in the model's config, for those who generate with it
        "logging_steps": 1,
        "save_strategy": "no",  # the Pace says when
        "save_total_limit": 1,
        "disable_tqdm": True,
        "report_to": "none",
        "push_to_hub": False,
    }


def _is_news(record: logging.LogRecord) -> bool:
    return not any(alarm in record.getMessage() for alarm in _FALSE_ALARMS)


class Pace(transformers.TrainerCallback):
    """Measures a run in steps and minutes at once, so that the rate has decayed by either end."""

    def __init__(self, course: Course, steps: int, checkpoint: Path | None, report: Report) -> None:
        self._course, self._steps, self._report = course, steps, report
        self._checkpoint = checkpoint
        before = state_of(checkpoint) if checkpoint else {}
        self._first_step: int = before.get("global_step", 0)
        self._curve = [x for x in before.get("log_history", ()) if "seconds" in x]
        self._earlier: float = self._curve[-1]["seconds"] if self._curve else 0.0
        self._saved = self._earlier
        self._started: float | None = None
        self._used_rate = 0.0

    def optimizers(self, model: Any) -> tuple[Any, Any]:
        weights = [each for each in model.parameters() if each.requires_grad]
        optimizer = torch.optim.AdamW(
            weights, self._course.learning_rate, (0.9, 0.98), weight_decay=0.0, fused=True
        )
        # A function, since the scheduler would try to save any other callable.
        return optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: self._rate(n))

    def run(self, trainer: Any) -> Trained:
        """Train what is left, and leave the model at the top of the folder."""
        trainer.remove_callback(transformers.PrinterCallback)
        for name in ("transformers.trainer", "transformers.trainer_utils"):
            logging.getLogger(name).addFilter(_is_news)
        out, checkpoint = self._course.out, self._checkpoint
        if self._progress(self._first_step) < 1:
            trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        else:  # it was done, but may have been stopped before the model was saved
            trainer.model.load_state_dict(load_checkpoint(str(checkpoint))[1].state_dict())
        trainer.save_model()
        step = int(self._curve[-1]["step"])
        last = {k: v for line in self._curve if line["step"] == step for k, v in line.items()}
        return Trained(str(out), f"hf:{out}", step, self._first_step, last["seconds"], last)

    def on_train_begin(self, args: Any, state: Any, control: Any, **known: Any) -> None:
        self._started = time.monotonic()
        # The checkpoint's rate was for its own budget, which may since have been raised.
        for group in known["optimizer"].param_groups:
            group["lr"] = self._course.learning_rate * self._rate(self._first_step)

    def on_pre_optimizer_step(self, args: Any, state: Any, control: Any, **known: Any) -> None:
        self._used_rate = known["optimizer"].param_groups[0]["lr"]

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._progress(state.global_step) >= 1:
            control.should_training_stop = True
            control.should_evaluate = args.eval_strategy != "no"
        due = self._seconds >= self._saved + 60 * self._course.save_minutes
        if control.should_training_stop or due:
            control.should_save, self._saved = True, self._seconds

    def on_log(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        line = state.log_history[-1]
        if "train_runtime" in line:  # the trainer's summary of this sitting
            return
        line["seconds"] = round(self._seconds, 3)  # so that the checkpoint carries the clock
        if "learning_rate" in line:  # after a resume, the trainer's is that of the old budget
            line["learning_rate"] = self._used_rate
        fresh = self._first_step == state.global_step - 1 or not self._curve
        self._curve.append(line)
        with (self._course.out / CURVE).open("w" if fresh else "a", encoding="utf-8") as file:
            file.writelines(json.dumps(x) + "\n" for x in (self._curve if fresh else [line]))
        self._report(line)

    @property
    def _seconds(self) -> float:
        return self._earlier + (0 if self._started is None else time.monotonic() - self._started)

    def _progress(self, steps: int) -> float:
        minutes = self._course.minutes
        return max(steps / self._steps, self._seconds / (60 * minutes) if minutes else 0)

    def _rate(self, steps: int) -> float:
        """The share of the learning rate for the next step: briefly up, then straight down."""
        return max(0.0, min(self._progress(steps + 1) / WARM_UP, 1 - self._progress(steps)))
