"""What the recipes share: the trainer's settings, the optimiser, the clock and the folder."""

import json
import logging
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import accelerate
import torch
import transformers
from accelerate.utils import broadcast_object_list
from transformers.integrations.integration_utils import get_available_reporting_integrations

from sixtries.errors import InputError
from sixtries.files import NO_ROOM, NoRoomError, writing
from sixtries.records.migration import completed
from sixtries.records.storage import UNREADABLE, locked, write_json
from sixtries.records.store import differences
from sixtries.training.loading import ADAPTER, in_bf16
from sixtries.training.settings import TrainConfig, Trained

SETTINGS, CURVE = "training.json", "curve.jsonl"
MODEL = "config.json"  # one of the files of the finished model
STATE = "trainer_state.json"  # the last file that a trainer writes into a checkpoint
WARM_UP = 0.03  # of the run
# A tied head is not saved twice, and checkpoints are numbered.
_FALSE_ALARMS = ("missing keys in the checkpoint model loaded: ['lm_head.weight']", "mtime may not")
Report = Callable[[dict[str, float]], None]


def stored_settings(out: Path) -> dict[str, Any]:
    try:
        stored = (
            dict(json.loads((out / SETTINGS).read_bytes())) if (out / SETTINGS).exists() else {}
        )
    except (*UNREADABLE, TypeError) as error:
        raise InputError(f"{out / SETTINGS} is damaged: restore it, or change --out") from error
    return completed(stored.get("player", ""), stored)


def check_folder(out: Path, settings: Mapping[str, Any]) -> None:
    """Refuse a folder that holds anything but this very training run."""
    if not (out / SETTINGS).exists():
        if out.is_file() or any(out.glob("[!.]*")):  # the lock and a draft are hidden
            raise InputError(f"{out} holds something other than a training run: use another --out")
        return
    old = stored_settings(out)
    checkpoints = _checkpoints(out)
    if not checkpoints and any((out / name).exists() for name in (MODEL, ADAPTER)):
        raise InputError(
            f"{out} holds a trained model, and no checkpoint to go on from: use another --out"
        )
    # A setting that the folder does not name was off.
    before = {name: old.get(name, None if now else now) for name, now in settings.items()}
    if checkpoints and (changed := differences(before, settings)):
        cure = "use the same, or another --out"
        raise InputError(f"{out} was trained with other settings: {changed[0]}; {cure}")


@contextmanager
def working_in(out: Path, settings: Mapping[str, Any]) -> Iterator[Path | None]:
    """Hold the folder, and give the checkpoint to go on from, if there is one."""
    processes().wait_for_everyone()
    with ExitStack() as held:
        if processes().is_main_process:
            held.enter_context(locked(out))
            check_folder(out, settings)
            write_json(out / SETTINGS, settings)
            for each in set(out.glob("checkpoint-[0-9]*")).difference(_checkpoints(out)):
                shutil.rmtree(each)  # the process was killed while it wrote this one
        processes().wait_for_everyone()
        yield max(_checkpoints(out), key=lambda each: state_of(each)["global_step"], default=None)


def state_of(checkpoint: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((checkpoint / STATE).read_bytes()))
    except (OSError, *UNREADABLE, TypeError):
        return {}


def _checkpoints(out: Path) -> list[Path]:
    return [each for each in out.glob("checkpoint-[0-9]*") if state_of(each)]


def processes() -> Any:
    """Accelerate's view of the processes that train together. Without a launcher there is one."""
    return accelerate.PartialState(cpu=not torch.accelerator.is_available())


def arguments(config: TrainConfig, batch: int) -> dict[str, Any]:
    """The trainer's settings on this machine. Call it first: it gives each process its GPU."""
    count, on_gpu = processes().num_processes, torch.accelerator.is_available()
    if count == 1 and torch.cuda.device_count() > 1:
        raise InputError(
            "there are several GPUs: choose one, as in CUDA_VISIBLE_DEVICES=0, "
            "or use all, with accelerate launch -m sixtries train"
        )
    if batch % count:
        raise InputError(f"{count} processes cannot share a step of {batch}: use a multiple")
    if missing := set(config.report_to).difference(get_available_reporting_integrations()):
        raise InputError(
            f"cannot report to {min(missing)}: install its package, and name it as transformers "
            "does, as in wandb, tensorboard, mlflow or trackio"
        )
    rows, passes = config.split(batch // count)
    return {
        "output_dir": str(config.out),
        "per_device_train_batch_size": rows,
        "per_device_eval_batch_size": rows,
        "gradient_accumulation_steps": passes,
        "seed": config.seed % 2**32,
        "use_cpu": not on_gpu,
        "bf16": in_bf16(config),
        "activation_checkpointing": on_gpu,
        "dataloader_pin_memory": torch.cuda.is_available(),
        "ddp_find_unused_parameters": False,
        "use_cache": True,  # it is saved in the model's config, for those who generate with it
        "logging_steps": 1,
        "save_strategy": "no",  # the Pace says when
        "save_total_limit": 1,
        "disable_tqdm": True,
        "report_to": list(config.report_to),
        "push_to_hub": False,
    }


@contextmanager
def saving_in(out: Path) -> Iterator[None]:
    """Turn each library's own error for a full disk into one that names the folder."""
    try:
        with writing(out):
            yield
    except Exception as error:
        in_rust = re.search(r"\(os error (\d+)\)", str(error))  # safetensors and tokenizers
        if in_rust and int(in_rust[1]) in NO_ROOM:
            number = int(in_rust[1])
            raise NoRoomError(number, os.strerror(number), str(out)) from error
        if re.search(r"PytorchStreamWriter failed|unexpected pos \d+", str(error)):
            cause = "PyTorch could not finish a file, so the disk may be full"  # it gives no cause
            raise OSError(f"cannot write {out}: {cause}") from error
        raise


def _is_news(record: logging.LogRecord) -> bool:
    return not any(alarm in record.getMessage() for alarm in _FALSE_ALARMS)


class Pace(transformers.TrainerCallback):
    """Measures a run in steps and minutes at once, so that the rate has decayed by either end."""

    def __init__(
        self, config: TrainConfig, steps: int, checkpoint: Path | None, report: Report
    ) -> None:
        self._config, self._steps, self._report = config, steps, report
        self._checkpoint = checkpoint
        before = state_of(checkpoint) if checkpoint else {}
        self._first_step: int = before.get("global_step", 0)
        self._curve = [x for x in before.get("log_history", ()) if "seconds" in x]
        self._earlier: float = self._curve[-1]["seconds"] if self._curve else 0.0
        self._saved = self._seconds = self._earlier
        self._started = 0.0
        self._used_rate = 0.0

    def optimizers(self, model: Any) -> tuple[Any, Any]:
        weights = [each for each in model.parameters() if each.requires_grad]
        optimizer = torch.optim.AdamW(
            weights, self._config.peak_rate, (0.9, 0.98), weight_decay=0.0, fused=True
        )
        # A function, since the scheduler would try to save any other callable.
        return optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: self._rate(n))

    def run(self, trainer: Any) -> Trained:
        """Train what is left, and leave the model at the top of the folder."""
        trainer.remove_callback(transformers.PrinterCallback)
        for name in ("transformers.trainer", "transformers.trainer_utils"):
            logging.getLogger(name).addFilter(_is_news)
        out, checkpoint = self._config.out, self._checkpoint
        with saving_in(out):
            if self._progress(self._first_step) < 1:
                trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
            else:  # it was done, but may have been stopped before the model was saved
                trainer._load_from_checkpoint(str(checkpoint))
            trainer.save_model()
        step = int(self._curve[-1]["step"])
        last = {k: v for line in self._curve if line["step"] == step for k, v in line.items()}
        name = f"hf:{out}" + ",reasoning-effort=none" * self._config.no_thinking
        return Trained(str(out), name, step, self._first_step, last["seconds"], last)

    def on_train_begin(self, args: Any, state: Any, control: Any, **known: Any) -> None:
        self._started = time.monotonic()
        # The checkpoint's rate was for its own budget, which may since have been raised.
        for group in known["optimizer"].param_groups:
            group["lr"] = self._config.peak_rate * self._rate(self._first_step)

    def on_pre_optimizer_step(self, args: Any, state: Any, control: Any, **known: Any) -> None:
        self._used_rate = known["optimizer"].param_groups[0]["lr"]
        self._read_clock()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._progress(state.global_step) >= 1:
            control.should_training_stop = True
            control.should_evaluate = args.eval_strategy != "no"
        due = self._seconds >= self._saved + 60 * self._config.save_minutes
        if control.should_training_stop or due:
            control.should_save, self._saved = True, self._seconds

    def on_log(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        line = state.log_history[-1]
        if "train_runtime" in line:  # the trainer's summary of this command
            return
        self._read_clock()
        line["seconds"] = round(self._seconds, 3)  # so that the checkpoint carries the clock
        if "learning_rate" in line:  # after a resume, the trainer's is that of the old budget
            line["learning_rate"] = self._used_rate
        fresh = self._first_step == state.global_step - 1 or not self._curve
        self._curve.append(line)
        if not state.is_world_process_zero:
            return
        with (self._config.out / CURVE).open("w" if fresh else "a", encoding="utf-8") as file:
            file.writelines(json.dumps(x) + "\n" for x in (self._curve if fresh else [line]))
        self._report(line)

    def _read_clock(self) -> None:
        """The main process's, so that all take the same rate, and save and stop together."""
        elapsed = self._earlier + time.monotonic() - self._started
        self._seconds = broadcast_object_list([elapsed])[0]

    def _progress(self, steps: int) -> float:
        minutes = self._config.minutes
        return max(steps / self._steps, self._seconds / (60 * minutes) if minutes else 0)

    def _rate(self, steps: int) -> float:
        """The share of the learning rate for the next step: briefly up, then straight down."""
        return max(0.0, min(self._progress(steps + 1) / WARM_UP, 1 - self._progress(steps)))
