"""A command that finds no room names the file and the cause, and loses nothing that was stored."""

import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import sixtries
from sixtries.files import NoRoomError
from sixtries.records.storage import Appender
from tests.support.processes import capped, start

FULL = Path("/dev/full")
needs_full = pytest.mark.skipif(not FULL.exists(), reason="needs /dev/full")


@pytest.fixture
def run(tmp_path):
    return sixtries.evaluate("random", limit=4, out=tmp_path / "run", grade=False).folder


@pytest.fixture
def cramped(tmp_path):
    """Runs a command in which no file can pass so many bytes, and gives its code and output."""

    def finish(most_bytes, *arguments):
        process = start(*arguments, log=tmp_path / "log", most_bytes=most_bytes)
        process.join()
        return process.exitcode, (tmp_path / "log").read_text("utf-8")

    return finish


@pytest.mark.parametrize(
    "command",
    [
        "report RUN",
        "export games RUN",
        "export leaderboard RUN",
        "export svg RUN 1",
        "export conversations --teacher fitting --games 1",
    ],
)
def test_an_output_is_named_and_its_earlier_content_stays(cramped, run, tmp_path, command):
    (out := tmp_path / "out").write_text("earlier")
    arguments = [run if word == "RUN" else word for word in command.split()]
    code, said = cramped(20, *arguments, "--out", out)
    assert (code, said) == (1, f"sixtries: cannot write {out}: File too large\n")
    assert out.read_text() == "earlier" and not list(tmp_path.glob(".out*"))


def test_grading_names_its_file_keeps_whole_grades_and_goes_on(cramped, run):
    code, said = cramped(2500, "grade", run)
    assert code == 1 and f"cannot write {run / 'grades.jsonl'}: File too large" in said
    kept = (run / "grades.jsonl").read_bytes()
    assert 0 < len(list(map(json.loads, kept.splitlines()))) < 4
    assert sixtries.grade(run).results[0].figures.graded == 4
    assert (run / "grades.jsonl").read_bytes().startswith(kept)


def test_eval_says_how_to_go_on_if_its_grades_find_no_room(cramped, run):
    code, said = cramped(100, "eval", "--player", "random", "--limit", 4, "--out", run)
    assert code == 1 and f"cannot write {run / 'results.json'}: File too large" in said
    assert f"grades.jsonl: File too large; to go on, run the same command with --out {run}" in said


def test_a_line_that_lacks_only_its_end_is_taken_back(tmp_path):
    with closing(Appender(tmp_path / "lines")) as file:
        file.append("first")
        with capped(len(b'"first"\n"second"')), pytest.raises(NoRoomError, match="lines: File too"):
            file.append("second")
        file.append("third")
    assert (tmp_path / "lines").read_bytes() == b'"first"\n"third"\n'


@needs_full
def test_a_device_that_is_full_is_named(sixtries_cli, run):
    code, _, said = sixtries_cli("export", "share", run, 1, "--out", FULL)
    assert (code, said) == (1, "sixtries: cannot write /dev/full: No space left on device\n")


@needs_full
@pytest.mark.parametrize("command", ["tasks --limit 1", "tasks --split all --json", "--help"])
def test_standard_output_that_is_full_gets_one_line(command):
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    with FULL.open("w") as full:
        arguments = [sys.executable, "-m", "sixtries", *command.split()]
        done = subprocess.run(
            arguments, stdout=full, stderr=subprocess.PIPE, env=buffered, check=False
        )
    said = b"sixtries: cannot write standard output: No space left on device\n"
    assert (done.returncode, done.stderr) == (1, said)
