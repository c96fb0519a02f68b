"""How long a report takes to build and to open, what it weighs, and what its best moves cost.

    python benchmarks/report.py

Needs the `browser` and `dev` extras, and Chrome or Chromium. The model is scripted, and reasons in
random words, which compress worse than prose. The larger run holds the smaller ten times over.
"""

import json
import multiprocessing
import os
import resource
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
THOUGHTS, OPENINGS, GRADED = 200, 5, 60


def apart(job, *arguments):
    """In a fresh process, so that time and memory are the job's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def build(run: Path) -> tuple[float, float, int]:
    from sixtries.lab.reporting import make_report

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
    manifest["settings"]["repeats"] *= 10
    (out / "manifest.json").write_text(json.dumps(manifest), "utf-8")
    for name in ("games.jsonl", "grades.jsonl"):
        lines = list(map(json.loads, (run / name).read_bytes().splitlines()))
        with (out / name).open("w", encoding="utf-8") as file:
            for copy in range(10):
                for line in lines:
                    print(json.dumps(line | {"repeat": line["repeat"] + copy * repeats}), file=file)
    return out


def seconds_to_show(browser, address: str) -> list[float]:
    """From navigation until the view is drawn, in a fresh tab: wall time, and the tab's CPU."""

    def once() -> tuple[float, float]:
        page = browser.new_page()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")
        started = time.perf_counter()
        page.goto(address)
        page.wait_for_selector("body[data-shown]")
        seconds = time.perf_counter() - started
        metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        page.close()
        return seconds, metrics["ProcessTime"]

    return list(map(statistics.median, zip(*(once() for _ in range(OPENINGS)), strict=True)))


def measure(run: Path, games: int) -> None:
    from playwright.sync_api import sync_playwright

    seconds, peak, left_out = apart(build, run)
    report = run / "report.html"
    print(f"{games:,} games, {(run / 'games.jsonl').stat().st_size / 1e6:.0f} MB of records")
    print(f"  built in {seconds:.1f} CPU s, with {peak:.0f} MB of memory at most")
    print(f"  weighs {report.stat().st_size / 1e6:.1f} MB; {left_out:,} transcripts left out")
    with sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=found)
        for view in ("overview", "games", f"game?id={games}"):
            wall, cpu = seconds_to_show(browser, f"{report.as_uri()}#{view}")
            load = os.getloadavg()[0]
            print(f"  opens at #{view} in {wall:.2f} s and {cpu:.2f} CPU s, at load {load:.1f}")


def best_moves(out: Path) -> None:
    """The two halves of grading, with nothing in the engine's cache."""
    import sixtries
    from sixtries.engine import Engine
    from sixtries.engine.solver import load_kernels
    from sixtries.review.grades import grade_game
    from sixtries.review.outlook import outlooks

    run = sixtries.evaluate("random", limit=GRADED, grade=False, out=out)
    load_kernels()
    grading = ranking = 0.0
    for game in run.games():
        engine, started = Engine(sixtries.variant(game.variant).rules), time.process_time()
        grade_game(engine, game.rows)
        graded = time.process_time()
        outlooks(engine, game.rows)
        grading, ranking = grading + graded - started, ranking + time.process_time() - graded
    print(f"{GRADED} games of random: {grading:.1f} CPU s to grade, {ranking:.2f} for best moves")


def main() -> None:
    sys.path.insert(0, str(ROOT))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["SIXTRIES_CACHE"] = str(folder / "cache")
        apart(best_moves, folder / "random")
        small = apart(play, folder / "small")
        measure(small, 2_000)
        measure(apart(tenfold, small, folder / "large"), 20_000)


if __name__ == "__main__":
    main()
