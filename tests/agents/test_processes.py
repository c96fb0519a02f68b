"""An agent's process: what it is given, the ways in which it fails, and that none is left."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

import sixtries
from sixtries import ScriptedModel
from sixtries.records.live import read_live
from tests.support.scripts import faults, notes
from tests.support.stand_in import HANG, Say

# It leaves a child, and a daemon that has a session of its own and ignores SIGTERM.
LEAVING = """
import subprocess
daemon = "import os, signal, time; signal.signal(15, signal.SIG_IGN); os.fork() and os._exit(0); "
daemon += "os.setsid(); print(flush=True); time.sleep(600)"
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)", __file__])
child = subprocess.Popen([sys.executable, "-c", daemon, __file__], stdout=subprocess.PIPE)
child.stdout.readline()
"""


def running(folder):
    """The processes that have this folder in their command."""
    found = psutil.process_iter(["cmdline"])
    return [each for each in found if f"{folder}/mine.py" in (each.info["cmdline"] or ())]


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_it_gets_the_task_and_an_empty_folder_and_nothing_that_we_guard(
    play, stand_in, monkeypatch, tmp_path
):
    guarded = ["OPENAI_API_KEY", "GEMINI_API_KEY", "HF_TOKEN", "AWS_SECRET_ACCESS_KEY"]
    guarded += ["SIXTRIES_API_KEY", "SIXTRIES_TOKEN", "OPENAI_CUSTOM_HEADERS", "GITHUB_TOKEN"]
    for name in guarded:
        monkeypatch.setenv(name, f"guarded-{name}:x")
    monkeypatch.setenv("COPIED", "Bearer guarded-SIXTRIES_API_KEY:x")
    monkeypatch.setenv("RESULTS", str(tmp_path / "run"))
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "false")
    code = f"""
        parent = open(f"/proc/{{os.getppid()}}/environ").read() if sys.platform == "linux" else ""
        seen = [TASK, dict(os.environ), parent, os.getcwd(), os.listdir(), rpc("tools/list")]
        seen += [post(chat()).read().decode(), guess("crane"), guess("zzzzz")]
        open("litter", "w").close()
        json.dump(seen, open({str(tmp_path / "seen")!r}, "w"))
    """
    _, game = play(code, stand_in())
    seen = (tmp_path / "seen").read_text("utf-8")
    task, variables, _, folder, files, *_ = json.loads(seen)
    assert "Call guess_word" in task and files == [] and not Path(folder).exists()
    assert (variables["SIXTRIES_MODEL"], variables["TOKENIZERS_PARALLELISM"]) == ("m", "false")
    for hidden in ("guarded-", "abide", game.task.id, str(tmp_path / "run")):
        assert hidden.lower() not in seen.lower()


def test_a_key_that_its_command_names_is_passed_on_but_no_providers(agent, monkeypatch, tmp_path):
    monkeypatch.setenv("SEARCH_API_KEY", "for-searching")
    monkeypatch.setenv("GROQ_API_KEY", "for-a-model")
    command = 'mine=echo "[$SEARCH_API_KEY][$GROQ_API_KEY][$OPENAI_API_KEY]"'
    (game,) = sixtries.evaluate(agent=command, limit=1, grade=False, out=tmp_path / "run").games()
    assert game.error.endswith("[for-searching][][***]")


@pytest.mark.parametrize(
    ("code", "fault", "cause"),
    [
        (
            "guess('crane'); 1 / 0",
            "crashed",
            "exited with status 1; it last printed: ZeroDivisionError",
        ),
        (
            "guess('crane'); print('last'); os.kill(os.getpid(), 9)",
            "crashed",
            "status 137|signal 9",
        ),
        ("print('last'); import time; time.sleep(600)", "hung", "nor its model for 5 s"),
        ("import time\nwhile True: print('last'); time.sleep(0.1)", "hung", "for 5 s"),
        ("while True: print('last ' * 9999)", "flooded", "printed over 32 MB"),
        ("print('last')", "stopped_early", "stopped without a guess"),
        ("guess('crane'); print('last')", "stopped_early", "before the game was over"),
        ("print('last')\nwhile True: tool('none')", "never_ended", "all its tool calls"),
    ],
)
def test_a_failure_forfeits_its_own_game_alone_with_its_cause(code, fault, cause, agent, tmp_path):
    agents = [agent(code), agent("guess('abide')", "good")]
    options = {"secrets": ["abide"], "max_steps": 2, "out": tmp_path / "run"}
    run = sixtries.evaluate(
        agent=agents, grade=False, timeout=5 if fault == "hung" else 600, **options
    )
    games = {game.player: game for game in run.games()}
    assert (games["good"].outcome, games["mine"].outcome) == ("won", "forfeited")
    assert faults(games["mine"])[-1][0] == fault
    assert any(each in games["mine"].error for each in cause.split("|"))
    assert games["mine"].error in run.results[0].warnings[0]
    assert any(end in notes(games["mine"]) for end in ("last", "by zero"))
    assert len(notes(games["mine"])) < 5000 and not running(tmp_path)


def test_a_win_stands_however_the_agent_then_ends(play):
    _, game = play("guess('abide'); sys.exit(3)")
    assert (game.outcome, faults(game)) == ("won", [("crashed", 1)])


def test_a_slow_model_is_no_silence_of_the_agents(play, stand_in):
    slow = Say("ANSWER: abide")
    slow.pause = 1.2  # before each of six events
    model = sixtries.open_model("m", base_url=stand_in([slow]).url, timeout=5)
    _, game = play("post(chat(stream=True)).read(); guess('abide')", model)
    assert (game.outcome, game.error) == ("won", None)


def test_an_agent_that_cannot_start_is_not_scored_and_can_be_mended(play):
    run, game = play("import no_such_library")
    assert game.outcome == "errored" and "as it started; it last printed: ModuleNot" in game.error
    run, game = play("guess('abide')")
    assert [(each.entry, each.won, each.errored) for each in run.results] == [("mine", 1, 0)]
    with pytest.raises(sixtries.InputError, match="give the new agent another NAME"):
        play("guess('crane'); guess('abide')")


def test_one_that_did_not_start_leaves_the_cost_of_the_others_known(play, stand_in, tmp_path):
    code = f"open({str(tmp_path / 'first')!r}, 'x'); ask()"
    run, _ = play(code, stand_in(), secrets=["abide", "crane"], concurrency=1)
    assert (run.results[0].errored, run.results[0].cost) == (1, pytest.approx(140e-6))


def test_a_pipe_hides_no_failure(agent, tmp_path):
    mine = agent("import no_such_library") + " 2>&1 | tee log"
    (game,) = sixtries.evaluate(agent=mine, limit=1, grade=False, out=tmp_path / "run").games()
    assert game.outcome == "errored" and "no_such_library" in game.error


def test_an_agent_is_stopped_though_a_fork_of_ours_holds_its_keepers_input(play):
    forks = []

    def script(request):
        forks.append(multiprocessing.get_context("fork").Process(target=signal.pause))
        forks[0].start()
        return "ANSWER: crane"

    try:
        _, game = play(
            "ask(); post(chat()); import time; time.sleep(9999)", ScriptedModel(script), max_steps=1
        )
    finally:
        forks[0].kill()
    assert game.ending == "step_limit"


def test_its_output_stays_text(play):
    _, game = play(r"sys.stdout.buffer.write(b'\x1b[31mred\x1b]0;title\x07\xff\x00')")
    assert "red" in game.error and (game.error + notes(game)).replace("\n", "").isprintable()


def test_children_and_daemons_end_with_the_game(play, tmp_path):
    _, game = play(LEAVING + "guess('abide')")
    assert (game.outcome, game.error, running(tmp_path)) == ("won", None, [])


def command(agent, server, folder, *options):
    model = ["--model=m", "--base-url", server.url, "--no-grade", "--variant=Wordle-v0", "--json"]
    return [
        sys.executable,
        "-m",
        "sixtries",
        "eval",
        "--agent",
        agent,
        *model,
        *options,
        "--out",
        folder,
    ]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_a_run_that_is_stopped(number, agent, stand_in, tmp_path):
    server = stand_in([HANG])
    words = command(agent(LEAVING + "ask()"), server, tmp_path / "run", "--limit=2")
    with subprocess.Popen(words, start_new_session=True, stderr=subprocess.PIPE, text=True) as run:
        until(lambda: len(server.bodies) == 2)
        folders = {each.cwd() for each in running(tmp_path)}
        assert len(running(tmp_path)) >= 6
        os.killpg(run.pid, number)
        assert "Traceback" not in run.communicate()[1]
    if number == signal.SIGKILL:  # then the keepers go on for a moment
        until(lambda: not any(map(os.path.exists, folders)))
    assert running(tmp_path) == [] and not any(map(os.path.exists, folders))
    assert list(sixtries.load_run(tmp_path / "run").games()) == []


def test_sixteen_at_once_stay_under_a_cap_and_survive_kills(agent, stand_in, tmp_path):
    server, folder = stand_in([Say(tokens=(300, 40))], delay=0.2), tmp_path / "run"
    words = command(agent("play()"), server, folder, "--limit=90", "--split=all", "--max-steps=6")
    words += ["--max-tokens=40", "--max-tokens-total"]
    at_once = set()
    for calls in (150, 230, 310):
        with subprocess.Popen([*words, "160000"], stderr=subprocess.DEVNULL) as run:
            while len(server.bodies) < calls:
                assert run.poll() is None
                live = read_live(folder)
                at_once.add(live.in_play if live else 0)
                time.sleep(0.02)
            run.kill()
        until(lambda: not running(tmp_path))
    assert max(at_once) == 16

    capped = json.loads(subprocess.run([*words, "160000"], capture_output=True).stdout)
    assert "--max-tokens-total" in capped["stopped"] and capped["results"][0]["played"] < 90
    assert 100_000 < 340 * len(server.bodies) <= 160_000

    (result,) = json.loads(subprocess.run([*words, "900000"], capture_output=True).stdout)[
        "results"
    ]
    lines = (folder / "games.jsonl").read_text("utf-8").splitlines()
    games = list(sixtries.load_run(folder).games())
    assert len(lines) == len({game.task.id for game in games}) == result["played"] == 90
    assert Counter(game.error for game in games) == {None: 90}
    # Only the games in flight were paid for again, and all but the calls in flight are in the bill.
    billed = (result["input_tokens"] + result["output_tokens"]) / 340
    assert result["calls"] <= billed <= len(server.bodies) <= billed + 3 * 16
    assert len(server.bodies) <= result["calls"] + 3 * 16 * 6
