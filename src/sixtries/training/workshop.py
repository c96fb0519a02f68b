"""The folder of a training run: its settings, a checkpoint, the curve, and at last the model."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sixtries.errors import InputError
from sixtries.runs.drafts import write_json
from sixtries.runs.folder import locked
from sixtries.runs.lines import UNREADABLE

SETTINGS, CURVE = "training.json", "curve.jsonl"
MODEL = "config.json"  # one of the files of the finished model
STATE = "trainer_state.json"  # the last file that a trainer writes into a checkpoint


def check_folder(out: Path, settings: Mapping[str, Any]) -> None:
    """Refuse a folder that holds anything but this very training run."""
    if not (out / SETTINGS).exists():
        if out.is_file() or any(out.glob("[!.]*")):  # the lock and a draft are hidden
            raise InputError(f"{out} holds something other than a training run: use another --out")
        return
    try:
        old = dict(json.loads((out / SETTINGS).read_bytes()))
    except (*UNREADABLE, TypeError) as error:
        raise InputError(
            f"{out / SETTINGS} is damaged: restore it, or use another --out"
        ) from error
    checkpoints = _checkpoints(out)
    if not checkpoints and (out / MODEL).exists():
        raise InputError(
            f"{out} holds a trained model, and no checkpoint to go on from: use another --out"
        )
    changed = [name for name, value in settings.items() if old.get(name) != value]
    if changed and checkpoints:
        name = changed[0]
        raise InputError(
            f"{out} was trained with other settings: {name.replace('_', '-')} "
            f"(was {old.get(name)}, now {settings[name]}); use the same, or another --out"
        )


@contextmanager
def working_in(out: Path, settings: Mapping[str, Any]) -> Iterator[Path | None]:
    """Hold the folder, and give the checkpoint to go on from, if there is one."""
    with locked(out):
        check_folder(out, settings)
        write_json(out / SETTINGS, settings)
        whole = _checkpoints(out)
        for each in set(out.glob("checkpoint-[0-9]*")).difference(whole):
            shutil.rmtree(each)  # the process was killed while it wrote this one
        yield max(whole, key=lambda each: state_of(each)["global_step"], default=None)


def state_of(checkpoint: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((checkpoint / STATE).read_bytes()))
    except (OSError, *UNREADABLE, TypeError):
        return {}


def _checkpoints(out: Path) -> list[Path]:
    return [each for each in out.glob("checkpoint-[0-9]*") if state_of(each)]
