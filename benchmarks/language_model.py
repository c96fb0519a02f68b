"""A small language model on the Wordle-v0 test pool: fine-tuned, and then trained by GRPO.

    python benchmarks/language_model.py runs/language

It makes a transformer with a token for each letter, runs the `sixtries` commands that it prints,
and needs the `train` extra and matplotlib. Run it again to resume. With `--tuning` it plays train
words that were kept out of training, and never touches the test pool. `--fixed-openers` fine-tunes
SmolLM2-135M instead.

The prompt sums nothing up and suggests no word. Fine-tuning has 20,000 games of the `fitting`
teacher, on 1,588 train words and 3,995 rarer ones, in which no test word occurs even as a guess.
GRPO's settings came from two pilots with `skill`, and the temperature from three trials, all with
`--tuning`. The other rewards took the same settings.
"""

import argparse
import itertools
import json
import os
import random
import shlex
import string
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean

import sixtries
from sixtries.players.teacher import held_out

EXAMPLES = Path(os.path.relpath(Path(__file__).resolve().parents[1] / "examples"))
SMOLLM2 = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
OPENERS = ("trace", "sound", "blimp", "gawky")
REWARDS = ("skill", "efficiency")
VALIDATION_WORDS = 256
GROUPS, GROUP_SIZE = 16, 4

LEVEL = ["--player", "workflow", "--prompt", EXAMPLES / "spelled.jinja"]
TEACHER = ["--teacher", "fitting", "--games", 10000, "--replies", 3, "--slips", 0.2]
PLANS = {
    "probing": ["--openers", ",".join(OPENERS), "--openers-until", 3],
    "fitting": ["--seed", 1],
}
SFT = ["--learning-rate", 3e-3, "--batch", 64, "--micro-batch", 64, "--in-order"]
GRPO = ["--learning-rate", 2e-4, "--groups", GROUPS, "--group-size", GROUP_SIZE]
GRPO += ["--micro-batch", 64, "--max-tokens", 7, "--stage-steps", 25, "--save-minutes", 1]
# Clue faults come with the grades, and need no effort.
PLAY = ["--max-tokens", 7, "--concurrency", 64, "--effort", 0]
# Each is a model and its temperature. GRPO also sharpens a model, which cooling does for free.
ENTRANTS = {
    "sft": ("sft", 0.7),
    "cooler-sft": ("sft", 0.4),
    "skill": ("skill", 0.7),
    "efficiency": ("efficiency", 0.7),
    "blind": ("blind", 0.7),
}
PAIRS = [("skill", "sft"), ("skill", "cooler-sft"), ("efficiency", "sft"), ("skill", "efficiency")]
PAIRS += [("blind", "sft")]
TEST_POOL = ["--split", "test-full", "--variant", "Wordle-v0"]
# glibc would hand each large tensor's memory back, and then fault it in again for the next.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": "2000000000", "MALLOC_TRIM_THRESHOLD_": "4000000000"}


def run(*command: object) -> None:
    words, started, before = list(map(str, command)), time.monotonic(), os.times()
    print("$ sixtries", shlex.join(words), flush=True)
    done = subprocess.run([sys.executable, "-m", "sixtries", *words], env=os.environ | KEEP_MEMORY)
    if done.returncode:
        sys.exit(done.returncode)
    wall, cpu = time.monotonic() - started, sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{wall:.0f} s, and {cpu:.0f} s of CPU\n", flush=True)


def train_words() -> tuple[list[str], list[str]]:
    """Give the train pool, and rarer words that are neither answers nor test words."""
    pool = [task.secret for task in sixtries.tasks("train-full", "Wordle-v0")]
    lexicon = sixtries.Rules().lexicon
    barred = held_out(lexicon).union(lexicon.answers)
    return pool, [w for w in lexicon.common if w not in barred and not w.endswith(("s", "ed"))]


def write_words(folder: Path) -> None:
    """GRPO plays the answers. SFT gets them twice, and rarer words against learning by rote."""
    pool, rarer = train_words()
    validation, answers = pool[:VALIDATION_WORDS], pool[VALIDATION_WORDS:]
    lists = {"validation": validation, "answers": answers, "taught": answers * 2 + rarer}
    for name, words in lists.items():
        (folder / f"{name}.txt").write_text("\n".join(words), "utf-8")


def make_model(folder: Path) -> None:
    """Save a Llama with random weights, whose tokens are those that spelled.jinja writes."""
    import tokenizers
    import transformers

    words = ["<end>", "<unknown>", "Wordle.", "Answer:", "_", *string.ascii_letters]
    numbers = {word: number for number, word in enumerate(words)}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(numbers, unk_token="<unknown>"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=splitter,
        eos_token="<end>",
        pad_token="<end>",
        unk_token="<unknown>",
        chat_template=(EXAMPLES / "plain_chat.jinja").read_text("utf-8"),
    ).save_pretrained(folder)
    config = transformers.LlamaConfig(
        vocab_size=len(words),
        hidden_size=128,
        intermediate_size=256,
        num_hidden_layers=4,
        num_attention_heads=4,
        max_position_embeddings=128,
        initializer_range=0.05,
        bos_token_id=None,
        eos_token_id=numbers["<end>"],
    )
    transformers.set_seed(0)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)


def write_lessons(folder: Path) -> None:
    """Mix the games of both plans. Each game's lines stay together, so as to share a prefix."""
    games = []
    for name, plan in PLANS.items():
        out = folder / f"{name}.jsonl"
        if not out.exists():
            secrets = ["--secrets", folder / "taught.txt"]
            run("export", "conversations", *LEVEL, *TEACHER, *plan, *secrets, "--out", out)
        lines = out.read_text("utf-8").splitlines(keepends=True)
        by_game = itertools.groupby(lines, lambda line: json.loads(line)["task"])
        games += ["".join(game) for _, game in by_game]
    random.Random(0).shuffle(games)
    (folder / "train.jsonl").write_text("".join(games), "utf-8")


def fine_tune(folder: Path, steps: int) -> None:
    if not (folder / "blank" / "model.safetensors").exists():
        make_model(folder / "blank")
    write_lessons(folder)
    how = ["--model", f"hf:{folder / 'blank'}", *SFT, "--steps", steps]
    run("train", "sft", folder / "train.jsonl", *how, "--out", folder / "sft")


def reinforce(folder: Path, name: str, reward: str, steps: int, *rules: object) -> None:
    how = ["--model", f"hf:{folder / 'sft'}", *LEVEL, *GRPO, "--steps", steps]
    how += ["--secrets", folder / "answers.txt", "--reward", reward, *rules]
    run("train", "grpo", *how, "--out", folder / name)


def measure(folder: Path, tuning: bool) -> None:
    words = ["--secrets", folder / "validation.txt"] if tuning else TEST_POOL
    pool = "validation" if tuning else "test"
    played = {name: folder / f"{pool}-{name}" for name in ENTRANTS}
    for name, (model, temperature) in ENTRANTS.items():
        who = ["--model", f"hf:{folder / model}", "--temperature", temperature]
        run("eval", *LEVEL, *PLAY, *words, *who, "--out", played[name])
    for first, second in PAIRS:
        run("compare", played[first], played[second])
    for out in played.values():
        describe(out, OPENERS)
    describe_exposure(folder / "skill" / "rollouts", played["sft"], played["skill"])


def fixed_openers(folder: Path, tuning: bool) -> None:
    """Fine-tune SmolLM2 on a teacher that always opens with twenty different letters.

    Its secrets are 1,780 train words and 1,998 rarer ones. The settings came from four short pilots
    on train words.
    """
    openers, (pool, rarer) = ("slime", "frank", "botch", "pudgy"), train_words()
    secrets, validation, data = (folder / name for name in ("train.txt", "kept.txt", "train.jsonl"))
    secrets.write_text("\n".join(pool[64:] * 2 + rarer[::2]), "utf-8")
    validation.write_text("\n".join(pool[:64]), "utf-8")
    level = ["--player", "workflow", "--prompt", EXAMPLES / "compact.jinja", "--prompt-version", 1]
    how = ["--teacher", "fitting", "--openers", ",".join(openers), "--opener-share", 0.04]
    how += ["--games", 7000, "--slips", 0.25, "--secrets", secrets]
    run("export", "conversations", *level, *how, "--out", data)
    how = ["--learning-rate", 3e-4, "--batch", 12, "--micro-batch", 12, "--layers", 20]
    run("train", "sft", data, "--model", SMOLLM2, *how, "--steps", 637, "--out", folder / "model")
    play = ["eval", *level, "--temperature", 0.8, "--max-tokens", 10, "--concurrency", 64]
    play += ["--effort", 0, *(["--secrets", validation] if tuning else TEST_POOL)]
    run(*play, "--model", f"hf:{folder / 'model'}", "--out", folder / "after")
    run(*play, "--model", SMOLLM2, "--out", folder / "before")
    run("compare", folder / "after", folder / "before")
    describe(folder / "after", openers)


def describe(folder: Path, openers: tuple[str, ...]) -> None:
    """Print what `compare` does not show: wins with no rejection, and how play answers clues."""
    games = list(sixtries.load_run(folder).games())
    won = [game for game in games if game.outcome == "won"]
    clean = sum(len(game.replies) == len(game.rows) for game in won)
    rejections = fmean(len(game.replies) - len(game.rows) for game in games)
    fits = [
        all(sixtries.score(old.word, row.word) == old.feedback for old in game.rows[:number])
        for game in games
        for number, row in enumerate(game.rows)
        if (row.word,) != openers[number : number + 1]
    ]
    print(
        f"{folder.name}: {len(won)} of {len(games)} won, {clean} with no rejected word and "
        f"{sum(len(game.rows) <= 4 for game in won)} within four guesses; {rejections:.2f} "
        f"rejections a game; {sum(fits)} of {len(fits)} guesses past the openers fit every clue"
    )


def describe_exposure(rollouts: Path, before: Path, after: Path) -> None:
    """Split the wins by whether the model had guessed that word in GRPO, at another secret.

    The engine knows the whole answer list, so it credits such a guess like any other that fits.
    """
    guessed = {row.word for game in sixtries.load_run(rollouts).games() for row in game.rows}
    old, new = (
        {game.secret: game.outcome == "won" for game in sixtries.load_run(each).games()}
        for each in (before, after)
    )
    for label, words in (("guessed", set(new) & guessed), ("never guessed", set(new) - guessed)):
        print(
            f"{len(words)} secrets {label} in GRPO with skill: {sum(old[w] for w in words)} won "
            f"before it, and {sum(new[w] for w in words)} after"
        )


def draw_curves(folder: Path) -> None:
    from matplotlib import pyplot

    games_a_step, block = GROUPS * GROUP_SIZE, 20
    pyplot.rcParams["svg.fonttype"] = "none"
    figure, (wins, refused) = pyplot.subplots(1, 2, figsize=(8, 3), layout="constrained")
    for reward in REWARDS:
        text = (folder / reward / "curve.jsonl").read_text("utf-8")
        lines = [json.loads(line) for line in text.splitlines()]
        blocks = [lines[start : start + block] for start in range(0, len(lines), block)]
        games = [games_a_step * fmean(line["step"] for line in each) for each in blocks]
        for axes, key in ((wins, "win_rate"), (refused, "rejections")):
            axes.plot(games, [fmean(line[key] for line in each) for each in blocks], label=reward)
    wins.set(title="Rollouts won", ylim=(0, 1))
    wins.yaxis.set_major_formatter("{x:.0%}")
    refused.set(title="Rejections a game", ylim=0)
    for axes in (wins, refused):
        axes.set(xlabel="games of GRPO, on train words", xlim=0)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.locator_params("x", nbins=4)
        axes.spines[["top", "right"]].set_visible(False)
    wins.legend(frameon=False)
    figure.savefig(folder / "curves.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sft-steps", type=int, default=6000)
    parser.add_argument("--grpo-steps", type=int, default=300)
    parser.add_argument("--tuning", action="store_true", help="play the validation words")
    parser.add_argument("--fixed-openers", action="store_true", help="the other experiment")
    asked = parser.parse_args()
    folder = asked.folder
    folder.mkdir(parents=True, exist_ok=True)
    if asked.fixed_openers:
        fixed_openers(folder, asked.tuning)
        return
    write_words(folder)
    fine_tune(folder, asked.sft_steps)
    for reward in REWARDS:
        reinforce(folder, reward, reward, asked.grpo_steps)
    # This engine takes the train words for all the answers, so no credit can tell of a test word.
    reinforce(folder, "blind", "skill", asked.grpo_steps, "--answers", folder / "answers.txt")
    measure(folder, asked.tuning)
    draw_curves(folder)


if __name__ == "__main__":
    main()
