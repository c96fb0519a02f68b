"""SmolLM2-135M before and after fine-tuning, unaided, on the Wordle-v0 test pool.

    python benchmarks/learning.py runs/learning

It runs the `sixtries` commands that it prints, and needs the `train` extra and matplotlib. Run it
again to resume. With `--tuning` it plays train words that were kept out of the data, and never
touches the test pool.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean

import sixtries
from sixtries.engine.threads import cores
from sixtries.players.teacher import held_out

MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPT = os.path.relpath(Path(__file__).resolve().parents[1] / "examples" / "compact.jinja")
LEVEL = ["--player", "workflow", "--prompt", PROMPT]
# Twenty different letters, so that a tile's letter also tells its place.
TEACHER = ["--teacher", "fitting", "--openers", "slime,frank,botch,pudgy"]
TRAINING = ["--learning-rate", "3e-4", "--batch", "12", "--micro-batch", "12", "--layers", "20"]
# Both models get these. Clue faults come with the grades, and need no effort.
PLAY = ["--temperature", "0.8", "--max-tokens", "10", "--concurrency", "64", "--effort", "0"]
VALIDATION_WORDS = 64


def run(*commands: list[object]) -> None:
    """Several commands run at once, and share the cores: decoding gains little from a second."""
    started, before = time.monotonic(), os.times()
    threads = {"OMP_NUM_THREADS": str(max(1, cores() // len(commands)))}
    running = []
    for words in (list(map(str, command)) for command in commands):
        print("$ sixtries", shlex.join(words), flush=True)
        whole = [sys.executable, "-m", "sixtries", *words]
        running.append(subprocess.Popen(whole, env=os.environ | threads))
    if failed := [code for code in [each.wait() for each in running] if code]:
        sys.exit(failed[0])
    wall, cpu = time.monotonic() - started, sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{wall:.0f} s, and {cpu:.0f} s of CPU\n", flush=True)


def write_secrets(folder: Path) -> tuple[Path, Path]:
    """The train pool twice over, and rarer words against rote learning; and validation words."""
    pool = [task.secret for task in sixtries.tasks("train-full", "Wordle-v0")]
    lexicon = sixtries.Rules().lexicon
    barred = held_out(lexicon).union(lexicon.answers)
    rarer = [w for w in lexicon.common if w not in barred and not w.endswith(("s", "ed"))]
    train, validation = folder / "train.txt", folder / "validation.txt"
    train.write_text("\n".join(pool[VALIDATION_WORDS:] * 2 + rarer[::2]), "utf-8")
    validation.write_text("\n".join(pool[:VALIDATION_WORDS]), "utf-8")
    return train, validation


def draw_curve(folder: Path) -> None:
    from matplotlib import pyplot

    text = (folder / "model" / "curve.jsonl").read_text("utf-8")
    lines = [json.loads(line) for line in text.splitlines()]
    steps, checks = ([x for x in lines if key in x] for key in ("loss", "eval_loss"))
    blocks = [steps[start : start + 10] for start in range(0, len(steps), 10)]
    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(6.4, 3.2), layout="constrained")
    axes.plot(
        [fmean(x["seconds"] for x in block) / 60 for block in blocks],
        [fmean(x["loss"] for x in block) for block in blocks],
        label="training, mean of 10 steps",
    )
    axes.plot(
        [x["seconds"] / 60 for x in checks],
        [x["eval_loss"] for x in checks],
        "o-",
        label=f"{VALIDATION_WORDS} train-pool words kept out of the data",
    )
    axes.set(xlabel="minutes of training", ylabel="loss for each reply token", xlim=0, ylim=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(folder / "curve.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=25, help="of training")
    parser.add_argument("--tuning", action="store_true", help="play the validation words")
    asked = parser.parse_args()
    folder = asked.folder
    folder.mkdir(parents=True, exist_ok=True)
    train, validation = write_secrets(folder)
    data, checks = train.with_suffix(".jsonl"), validation.with_suffix(".jsonl")
    export = ["export", "conversations", *LEVEL, *TEACHER]
    words = ["--split", "test-full", "--variant", "Wordle-v0"]
    play = ["eval", *LEVEL, *PLAY, *(["--secrets", validation] if asked.tuning else words)]
    mix = ["--games", 7000, "--slips", 0.25, "--opener-share", 0.04]
    plain = ["--games", VALIDATION_WORDS, "--slips", 0, "--opener-share", 0]
    model, started = folder / "model", time.monotonic()
    run(
        [*export, "--secrets", train, *mix, "--out", data],
        [*export, "--secrets", validation, *plain, "--out", checks],
    )
    budget = ["--minutes", asked.minutes, "--validation", checks]
    run(["train", "sft", data, "--model", MODEL, *TRAINING, *budget, "--out", model])
    run(
        [*play, "--model", f"hf:{model}", "--out", folder / "after"],
        [*play, "--model", MODEL, "--out", folder / "before"],
    )
    run(["compare", folder / "after", folder / "before"])
    draw_curve(folder)
    won = [game for game in sixtries.load_run(folder / "after").games() if game.outcome == "won"]
    clean = sum(len(game.replies) == len(game.rows) for game in won)
    print(f"{clean} of the {len(won)} wins came with no rejected word.")
    print(f"In all {(time.monotonic() - started) / 60:.1f} minutes.")


if __name__ == "__main__":
    main()
