"""Whatever befalls a run, a resume ends where an undisturbed run does, and pays nothing twice."""

import json
import random
import shutil
import time
from collections import Counter

import pytest

from sixtries import Lexicon, variant
from sixtries.records.events import Asked
from sixtries.records.journal import UNCOUNTED, read_journal
from sixtries.records.lines import GameLine
from sixtries.records.storage import read_lines
from tests.support.processes import start
from tests.support.sameness import by_the_prompt, lines, untimed
from tests.support.stand_in import CUT, DROP, HANG, Fail, StandIn

NYT = variant().rules.lexicon
WORDS = Lexicon.of(NYT.answers[::58])
SCRIPT = by_the_prompt(WORDS.answers)
AT_ONCE = 4


class Trial:
    def __init__(self, folder, model):
        self.folder, self.model, self.out = folder, model, folder / "run"
        (folder / "words.txt").write_text("\n".join(WORDS.answers))

    def start(self, *options, log="log", **limits):
        words = self.folder / "words.txt"
        command = ["eval", "--answers", words, "--guesses", words, "--split=all", "--out", self.out]
        command += ["--player=workflow", "--player=tools", "--model=scripted", "--price", 1, 4]
        command += ["--base-url", self.model.url, "--concurrency", AT_ONCE, *options]
        return start(*command, log=self.folder / log, **limits)

    def finish(self, *options, **limits):
        process = self.start(*options, **limits)
        process.join()
        return process.exitcode, (self.folder / "log").read_text("utf-8")

    def replies_kept(self):
        games = list(read_lines(self.out / "games.jsonl", GameLine))
        pending = read_journal(self.out / "journal.jsonl", {game.key for game in games})
        recorded = sum(isinstance(event, Asked) for game in games for event in game.events)
        return recorded + len(list(pending))

    def outcome(self):
        """Every line of the games and of the journal counts, so that none may be there twice."""
        results = json.loads((self.out / "results.json").read_text("utf-8"))["results"]
        files = {name: lines(self.out / f"{name}.jsonl") for name in ("games", "journal", "grades")}
        return untimed(results), files


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with StandIn(SCRIPT) as model:
        trial = Trial(tmp_path_factory.mktemp("undisturbed"), model)
        assert trial.finish()[0] == 0
        yield trial


@pytest.fixture(scope="module")
def undisturbed(finished):
    assert len(finished.model.bodies) > 400
    return finished.outcome(), len(finished.model.bodies)


def test_kill_9_at_50_random_moments(undisturbed, stand_in, tmp_path):
    (outcome, calls), dice = undisturbed, random.Random(0)
    trial, killed, twice = Trial(tmp_path, stand_in(SCRIPT)), 0, 0
    while killed < 50:
        # The first kills fall about the making of the folder, and the last in grading and summing.
        wanted = calls * max(0, killed - 3) // 42
        process = trial.start()
        while process.is_alive() and len(trial.model.bodies) - twice < min(wanted, calls):
            time.sleep(0.001)
        time.sleep(dice.uniform(0, 0.4 if wanted in (0, calls) or wanted > calls else 0.01))
        process.kill()
        process.join()
        assert process.exitcode in (0, -9), (tmp_path / "log").read_text("utf-8")
        killed += process.exitcode == -9
        time.sleep(0.02)  # for the requests that had left to arrive
        twice = len(trial.model.bodies) - trial.replies_kept()
        assert twice <= AT_ONCE * killed
    assert trial.finish()[0] == 0
    assert trial.outcome() == outcome
    assert 0 < len(trial.model.bodies) - calls <= AT_ONCE * 50


def test_a_provider_that_fails_three_calls_in_ten(undisturbed, stand_in, tmp_path):
    (outcome, calls), dice, dealt = undisturbed, random.Random(0), Counter()
    failures = {
        "500": Fail(500),
        "429": Fail(429),
        "not JSON": Fail(200, "<html>Bad gateway"),
        "dropped": DROP,
        "cut": CUT,
        "hangs": HANG,
    }

    def reply(body):
        kind = dice.choices([*failures, "answers"], [8, 5, 6, 5, 5.5, 0.5, 70])[0]
        dealt[kind] += 1
        return failures.get(kind) or SCRIPT(body)

    trial = Trial(tmp_path, stand_in(reply))
    # So few retries that games do error, and resumes have to mend them.
    codes = [trial.finish("--timeout", 4, "--retries", 2)[0]]
    while codes[-1] and len(codes) < 8:
        codes.append(trial.finish("--timeout", 4, "--retries", 2)[0])
    assert (codes[0], codes[-1], len(dealt)) == (1, 0, 7)
    results, files = trial.outcome()
    files["games"] = [line for line in files["games"] if json.loads(line)["outcome"] != "errored"]
    given_up = [line for line in files["journal"] if json.loads(line)["request"] == UNCOUNTED]
    files["journal"] = [line for line in files["journal"] if line not in given_up]
    assert (results, files) == outcome
    assert len(given_up) == dealt["hangs"] + dealt["cut"] + dealt["dropped"]
    assert dealt["answers"] == calls


def test_a_disk_that_fills_again_and_again(undisturbed, stand_in, tmp_path):
    """The operating system makes one write short and refuses the next, as on a full disk."""
    (outcome, calls), trial = undisturbed, Trial(tmp_path, stand_in(SCRIPT))
    sizes = [100, 1000, 3001, 20_002, 100_003]
    for size in sizes:
        code, said = trial.finish(most_bytes=size)
        assert (code, "File too large" in said, "Traceback" in said) == (1, True, False), said
    assert trial.finish()[0] == 0
    assert trial.outcome() == outcome
    assert len(trial.model.bodies) - calls <= AT_ONCE * len(sizes)
    assert not list(trial.out.glob(".*.json*"))  # no draft is left


def test_a_full_disk_takes_no_grade_and_no_summary_that_the_folder_had(finished, tmp_path):
    trial = Trial(tmp_path, finished.model)
    shutil.copytree(finished.out, trial.out)
    grades = trial.out / "grades.jsonl"
    grades.write_bytes(b"".join(grades.read_bytes().splitlines(keepends=True)[:-1]))
    files = [grades, *(trial.out / name for name in ("results.json", "faults.jsonl"))]
    before = [file.read_bytes() for file in files]
    code, said = trial.finish(most_bytes=1000)
    assert (code, "File too large" in said) == (1, True), said
    assert [file.read_bytes() for file in files] == before


@pytest.mark.parametrize("name", ["games", "journal"])
def test_a_torn_last_line(undisturbed, stand_in, tmp_path, name):
    """The process is killed while every game waits, so no reply is lost on its way."""
    (outcome, calls), answered = undisturbed, 100
    model = stand_in(
        lambda body: HANG if 0 < len(model.bodies) - answered <= AT_ONCE else SCRIPT(body)
    )
    process = (trial := Trial(tmp_path, model)).start()
    while len(model.bodies) < answered + AT_ONCE:
        assert process.is_alive()
        time.sleep(0.01)
    process.kill()
    process.join()
    file = trial.out / f"{name}.jsonl"
    whole = file.read_bytes()
    last = whole.splitlines()[-1]
    # A game is written after its replies, so a torn reply is one that no game has used.
    file.write_bytes(whole[: -len(last) // 2] if name == "games" else whole + last[:-9])
    assert trial.finish()[0] == 0
    assert (trial.outcome(), len(model.bodies)) == (outcome, calls + AT_ONCE)


def test_two_processes_on_one_folder(undisturbed, stand_in, tmp_path):
    (outcome, calls), trial = undisturbed, Trial(tmp_path, stand_in(SCRIPT, delay=0.02))
    both = [trial.start(log=name) for name in "ab"]
    for process in both:
        process.join()
    assert sorted(process.exitcode for process in both) == [0, 2]
    assert "another process" in "".join((tmp_path / name).read_text("utf-8") for name in "ab")
    assert (trial.outcome(), len(trial.model.bodies)) == (outcome, calls)
