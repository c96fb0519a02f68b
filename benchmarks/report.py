"""How long a report takes to build and to open, as a file and in `view`, and what following costs.

    python benchmarks/report.py

Needs the `browser` and `dev` extras, and Chrome or Chromium. The model is scripted, and reasons in
random words, which compress worse than prose. The larger run holds the smaller ten times over.
"""

import asyncio
import json
import multiprocessing
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
THOUGHTS, OPENINGS, GRADED = 200, 5, 60
FOLLOWED, ROUNDS, REPLY_SECONDS = 1000, 3, 0.1


def apart(job, *arguments):
    """In a fresh process, so that time and memory are the job's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def build(run: Path) -> tuple[float, float, int]:
    from sixtries.report.html.page import make_report

    started = time.process_time()
    left_out = make_report([run])["transcripts"]["left_out"]
    unit = 1e6 if sys.platform == "darwin" else 1e3
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    return time.process_time() - started, peak, left_out


def play(out: Path) -> Path:
    """2,000 games: four entries that use the model, on 125 secrets, four times each."""
    import sixtries
    from tests.report.sample_runs import SMALL, thinker

    players = ["workflow", "workflow,assist=clues", "tools", "tools,strategy=yes"]
    model = thinker(thoughts=THOUGHTS, slips=0.4)
    sixtries.evaluate(players, model, variant=SMALL, split="all", limit=125, repeats=4, out=out)
    return out


def tenfold(run: Path, out: Path) -> Path:
    shutil.copytree(run, out)
    manifest = json.loads((run / "manifest.json").read_bytes())
    repeats = manifest["settings"]["repeats"]
    for holder in (manifest["settings"], *manifest["task_sets"].values()):
        holder["repeats"] *= 10
    (out / "manifest.json").write_text(json.dumps(manifest), "utf-8")
    for name in ("games.jsonl", "grades.jsonl"):
        lines = list(map(json.loads, (run / name).read_bytes().splitlines()))
        with (out / name).open("w", encoding="utf-8") as file:
            for copy in range(10):
                for line in lines:
                    print(json.dumps(line | {"repeat": line["repeat"] + copy * repeats}), file=file)
    return out


def opening(browser, address: str) -> tuple[float, float]:
    """From navigation until the view is drawn, in a fresh tab: wall time, and the tab's CPU."""
    with browser.new_page() as page:
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        started = time.perf_counter()
        page.goto(address)
        page.wait_for_selector("body[data-shown]", timeout=600_000)
        seconds = time.perf_counter() - started
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
    return seconds, metrics["ProcessTime"]


def medians(trials) -> list[float]:
    return list(map(statistics.median, zip(*trials, strict=True)))


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("google-chrome")
        yield playwright.chromium.launch(executable_path=found)


@contextmanager
def viewing(folder: Path):
    """A new `sixtries view`: its address, and a function for the CPU seconds it has used since."""
    import psutil

    command = [sys.executable, "-m", "sixtries", "view", folder, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            process = psutil.Process(server.pid)
            before = sum(process.cpu_times()[:2])
            yield address, lambda: sum(process.cpu_times()[:2]) - before
        finally:
            server.terminate()


def measure_view(run: Path, games: int) -> None:
    """Each opening is the first of a new server, which has read nothing yet."""

    def first_opening(view: str) -> tuple[float, float, float]:
        with viewing(run) as (address, used):
            return *opening(browser, f"{address}?run=.#{view}"), used()

    def tell(what: str, wall: float, tab: float, server: float) -> None:
        cpu = f"{tab:.2f} CPU s in the tab and {server:.2f} in the server"
        print(f"  view opens {what} in {wall:.2f} s: {cpu}, at load {os.getloadavg()[0]:.1f}")

    with chromium() as browser:
        for view in ("overview", "games", f"game?id={games}"):
            tell(f"at #{view}", *medians(first_opening(view) for _ in range(OPENINGS)))


def play_slowly(out: Path) -> tuple[float, float]:
    """A run whose model takes its time, as one over a network does: wall and CPU seconds."""
    import sixtries
    from tests.report.sample_runs import SMALL, thinker

    class Slow:
        name, inner = "slow", thinker(thoughts=THOUGHTS)

        async def complete(self, request):
            await asyncio.sleep(REPLY_SECONDS)
            return await self.inner.complete(request)

    options = {"variant": SMALL, "split": "all", "limit": 125, "repeats": FOLLOWED // 250}
    started, cpu = time.perf_counter(), time.process_time()
    sixtries.evaluate(["workflow", "tools"], Slow(), out=out, **options)
    return time.perf_counter() - started, time.process_time() - cpu


def measure_following(folder: Path) -> None:
    """The same run alone and with a page open on it, in turns."""
    alone, followed = [], []
    with chromium() as browser:
        for number in range(ROUNDS):
            alone.append(apart(play_slowly, folder / f"alone-{number}"))
            with viewing(folder) as (address, used), browser.new_page() as page:
                page.goto(f"{address}?run=followed-{number}#live")
                followed.append((*apart(play_slowly, folder / f"followed-{number}"), used()))
                page.get_by_text(f"{FOLLOWED:,} of {FOLLOWED:,} games played").wait_for()
    print(f"{FOLLOWED:,} games at {REPLY_SECONDS} s a reply, at load {os.getloadavg()[0]:.1f}")
    print("  alone: {:.1f} s and {:.1f} CPU s".format(*medians(alone)))
    print(
        "  followed: {:.1f} s and {:.1f} CPU s, and {:.1f} in the server".format(*medians(followed))
    )


def measure(run: Path, games: int) -> None:
    seconds, peak, left_out = apart(build, run)
    report = run / "report.html"
    print(f"{games:,} games, {(run / 'games.jsonl').stat().st_size / 1e6:.0f} MB of records")
    print(f"  built in {seconds:.1f} CPU s, with {peak:.0f} MB of memory at most")
    print(f"  weighs {report.stat().st_size / 1e6:.1f} MB; {left_out:,} transcripts left out")
    with chromium() as browser:
        for view in ("overview", "games", f"game?id={games}"):
            address = f"{report.as_uri()}#{view}"
            wall, cpu = medians(opening(browser, address) for _ in range(OPENINGS))
            load = os.getloadavg()[0]
            print(f"  opens at #{view} in {wall:.2f} s and {cpu:.2f} CPU s, at load {load:.1f}")


def compare_many(out: Path) -> None:
    """The whole command, from the start of Python, on a run of 100 entries."""
    import sixtries
    from tests.report.sample_runs import SMALL, thinker

    models = [thinker(f"m{number}", slips=number / 200) for number in range(100)]
    sixtries.evaluate("workflow", models, variant=SMALL, split="all", limit=50, out=out)
    before, started = sum(os.times()[2:4]), time.perf_counter()
    command = [sys.executable, "-m", "sixtries", "compare", out]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    wall, cpu = time.perf_counter() - started, sum(os.times()[2:4]) - before
    print(f"compare of 100 entries: {wall:.1f} s, {cpu:.1f} CPU s, {len(printed) / 1e3:.0f} kB")


def place_many(out: Path, entries: int) -> None:
    """The leaderboard of so many entries of 50 ungraded games, and the page that has it."""
    from sixtries.review.games import games_of, open_runs
    from sixtries.review.tables import game_row
    from sixtries.stats.entries import run_entries
    from sixtries.stats.standings import leaderboards
    from tests.report.sample_runs import tabled

    chance = random.Random(0)
    means = {f"model-{number}": 3 + 3 * number / entries for number in range(entries)}
    scores = {
        name: [min(7, max(2, round(chance.gauss(mean, 1)))) for _ in range(50)]
        for name, mean in means.items()
    }
    runs = open_runs([tabled(out, scores)])
    played = run_entries(runs, map(game_row, games_of(runs)))
    leaderboards(played[:2])  # which loads SciPy
    started = time.process_time()
    (board,) = leaderboards(played)
    tested = f"{len(board.comparisons):,} pairs in {time.process_time() - started:.2f} CPU s"
    seconds, peak, _ = apart(build, out)
    size = (out / "report.html").stat().st_size / 1e6
    with chromium() as browser:
        _, tab = opening(browser, (out / "report.html").as_uri())
    page = f"built in {seconds:.1f} CPU s and {peak:.0f} MB, weighs {size:.1f} MB"
    print(f"{entries} entries: {tested}; the page is {page}, and opens in {tab:.1f} CPU s")


def best_moves(out: Path) -> None:
    """The two halves of grading, with nothing in the engine's cache."""
    import sixtries
    from sixtries.engine import Engine
    from sixtries.engine.solver import load_kernels
    from sixtries.review.alternatives import alternatives
    from sixtries.review.grades import grade_game

    run = sixtries.evaluate("random", limit=GRADED, grade=False, out=out)
    load_kernels()
    grading = ranking = 0.0
    for game in run.games():
        engine, started = Engine(sixtries.variant(game.variant).rules), time.process_time()
        grade_game(engine, game.rows)
        graded = time.process_time()
        alternatives(engine, game.rows)
        grading, ranking = grading + graded - started, ranking + time.process_time() - graded
    print(f"{GRADED} games of random: {grading:.1f} CPU s to grade, {ranking:.2f} for best moves")


def main() -> None:
    sys.path.insert(0, str(ROOT))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["SIXTRIES_CACHE"] = str(folder / "cache")
        apart(best_moves, folder / "random")
        apart(compare_many, folder / "many")
        for entries in (32, 200, 400):
            apart(place_many, folder / f"{entries}-entries", entries)
        small = apart(play, folder / "small")
        measure(small, 2_000)
        measure(large := apart(tenfold, small, folder / "large"), 20_000)
        measure_view(large, 20_000)
        measure_following(folder)


if __name__ == "__main__":
    main()
