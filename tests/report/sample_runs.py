"""Runs for the report's tests and its benchmark. Every model here is scripted."""

import json
import random
import re
from dataclasses import replace

import sixtries
from sixtries import Board, Lexicon, ModelError, Reply, Row, ScriptedModel, ToolCall, Usage
from sixtries.environment.rollouts import RolloutWriter
from sixtries.game.board import Outcome
from sixtries.game.endings import Ending
from sixtries.game.lexicon import load_lexicon
from sixtries.records.games import Verdict

ANSWERS = load_lexicon().answers[::12]
SMALL = sixtries.variant(lexicon=Lexicon.of(ANSWERS))
STRICT = sixtries.variant(lexicon=Lexicon.of(ANSWERS), mode="strict")
HOSTILE = (
    '=HYPERLINK("x")</script><script>window.hacked=1</script><img src=x onerror="window.hacked=1">'
    "<!-- [bold red]tag[/nope] {{ 7 * 7 }} \x1b[2J\x1b]0;title\x07\u202e | **bold** [a](b)"
)


def thinker(name="thinker", *, slips=0.2, thoughts=40, errors=0.0, tool_slips=0.0):
    """Plays a word that fits, but now and then any word or none, at `workflow` or with tools."""
    prose = load_lexicon(None, 7).answers + load_lexicon(None, 4).answers

    def reply(request):
        chance = random.Random(f"{request.seed} {request.messages[-1].text}")
        if chance.random() < errors:
            return ModelError("the server is overloaded")
        rows = _rows(request)
        fitting = Board(SMALL.rules, rows).candidates().words
        slip = chance.random() < slips + tool_slips * bool(request.tools)
        word = chance.choice([*ANSWERS, *["qzqzq"] * 150] if slip else fitting)
        reasoning = " ".join(chance.choices(prose, k=thoughts))
        read = sum(len(message.text) for message in request.messages) // 4
        usage = Usage(read, thoughts + 8, (read + 4 * (thoughts + 8)) * 4e-7)
        if not request.tools:
            return Reply(f"{len(fitting)} words fit.\nANSWER: {word}", reasoning, usage=usage)
        call = ToolCall("guess_word", json.dumps({"word": word}), f"id{request.step}")
        return Reply("", reasoning, (call,), usage=usage)

    return ScriptedModel(reply, name)


def _rows(request):
    told = [m for m in request.messages if m.role == "tool"] or request.messages[-1:]
    found = re.findall(r"(\w{5}) -> ([cpa]{5})", "\n".join(message.text for message in told))
    return tuple(Row(word.lower(), marks) for word, marks in dict.fromkeys(found))


def ladder(out, limit=24):
    """Two variants, two levels, an assist, two baselines, and some games that errored."""
    players = ["workflow", "workflow,assist=clues", "tools", "random", "optimal"]
    model = thinker(errors=0.01, slips=0.3)
    return sixtries.evaluate(
        players, model, variant=[SMALL, STRICT], split="all", limit=limit, out=out
    )


def study(out, limit=16):
    """Three models at two levels, each of which plays worse with tools; and a baseline."""
    slips = {"large": 0.1, "medium": 0.15, "small": 0.3}
    models = [thinker(name, slips=each, tool_slips=0.5) for name, each in slips.items()]
    options = {"variant": SMALL, "split": "all", "limit": limit, "out": out}
    return sixtries.evaluate(["workflow", "tools", "optimal"], models, **options)


def tabled(out, scores):
    """An imported run with no grades. `scores` has each model's guesses on the first secrets.

    Seven is a game that was lost, and None one that was not played.
    """
    lines = ["model,secret,guesses"]
    for model, own in scores.items():
        for secret, score in zip(ANSWERS, own, strict=False):
            if score is not None:
                guesses = [*ANSWERS[-6:][: score - 1], secret][:6]
                lines.append(f"{model},{secret},{' '.join(guesses)}")
    file = out.with_suffix(".csv")
    file.write_text("\n".join(lines), "utf-8")
    return sixtries.import_games(file, out, grade=False).folder


def training(out, stages=3):
    """As a trainer leaves a run: stages of four games, of which each later one wins one more."""
    with RolloutWriter(out, player="workflow", model="pupil") as writer:
        for stage in range(stages):
            for number, task in enumerate(sixtries.tasks("all", SMALL)[:4]):
                rows = (Row(task.secret, "ccccc"),) if number <= stage else ()
                outcome = Outcome.WON if rows else Outcome.FORFEITED
                verdict = Verdict(outcome=outcome, ending=Ending.RETURNED, error=None, rows=rows)
                writer.add(task, verdict, f"steps {10 * stage + 1}-{10 * stage + 10}")
    return out


def lying(out, limit=3):
    """One lie a row, after a given opener."""
    rules = sixtries.variant(lexicon=Lexicon.of(ANSWERS), lies=1, max_guesses=9)
    opened = replace(rules, opener=True)
    return sixtries.evaluate(
        ["entropy", "random"], variant=opened, split="all", limit=limit, out=out
    )


def puzzles(out, players=("optimal", "random"), limit=5, **options):
    return sixtries.evaluate(players, split="puzzles", limit=limit, out=out, **options)


def pictured(out):
    """The model takes one grey tile for green, reads one letter wrong, and wins even so."""
    said = ["ANSWER: crane", "READ: CRONE green grey yellow grey green\nANSWER: abide"]
    model = ScriptedModel(said, "squinter")
    return sixtries.evaluate("workflow,feedback=image", model, secrets=["abide"], out=out)


def hostile(out):
    """Every text that a model, a provider or a user can choose is an attack."""

    def reply(request):
        if request.step == 2:
            return ModelError(HOSTILE)
        call = ToolCall(HOSTILE, HOSTILE, "id")
        return Reply(HOSTILE, HOSTILE, (call,) if request.tools else ())

    model = ScriptedModel(reply, HOSTILE)
    return sixtries.evaluate(["workflow", "tools"], model, variant=SMALL, limit=1, out=out)


def from_a_page(out, day="2024-01-01"):
    """As `daily` and `mcp` leave a game: no secret, a row nobody saw played, no model calls."""
    run = sixtries.evaluate("random", secrets=["abide"], grade=False, out=out)
    game = json.loads((run.folder / "games.jsonl").read_bytes())
    use = {"tool": "guess_word", "arguments": '{"word": "gloom"}', "result": "GLOOM -> aaaaa"}
    game |= {
        "task": f"Wordle-v0_daily-{day}",
        "secret": "",
        "outcome": "forfeited",
        "rows": [["crane", "aapac"], ["gloom", "aaaaa"]],
        "events": [{"type": "guessed", "row": ["gloom", "aaaaa"]}, {"type": "used", "use": use}],
    }
    (run.folder / "games.jsonl").write_text(json.dumps(game) + "\n", "utf-8")
    return run.folder
