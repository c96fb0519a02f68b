"""Remake docs/report.png from a real run: SmolLM2-135M in this process, and the baselines.

    python scripts/make_screenshot.py [RUN_FOLDER]

Needs the `local`, `browser` and `dev` extras, and Chrome or Chromium. The run is kept in the
folder, by default runs/smollm2, so a second call only draws.
"""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import sixtries
from sixtries.report.html.page import make_report

ROOT = Path(__file__).resolve().parents[1]
MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
PLAYERS = ["workflow", "workflow,assist=choices", "random", "entropy", "optimal"]
WIDTH, MARGIN = 1200, 16


def picture(page: Page, address: str, first: str, last: str) -> Image.Image:
    """The page from the top of one element to the foot of another."""
    page.goto("about:blank")
    page.goto(address)
    page.wait_for_selector("body[data-shown]")
    above, below = (page.locator(each).first.bounding_box() for each in (first, last))
    top, foot = above["y"], below["y"] + below["height"] + MARGIN
    clip = {"x": 0, "y": top, "width": WIDTH, "height": foot - top}
    return Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True)))


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "runs" / "smollm2"
    model = sixtries.open_model(MODEL, temperature=0.7, max_tokens=32)
    sixtries.evaluate(PLAYERS, model, variant="Wordle-v0", limit=12, max_rejections=4, out=folder)
    report = make_report([folder])
    worst = next(s["worst"] for s in report["leaderboards"][0]["standings"] if s["model"])
    home = Path(report["report"]).resolve().as_uri()
    replay = f"{home}#game?id={worst['game']}&move={worst['turn']}"
    with sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=found)
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        parts = [
            picture(page, home, ".top", ".card.table"),
            picture(page, replay, ".side > *", ".side"),
        ]
    whole = Image.new("RGB", (WIDTH, sum(part.height for part in parts)))
    whole.paste(parts[0])
    whole.paste(parts[1], (0, parts[0].height))
    whole.quantize(256, dither=Image.Dither.NONE).save(ROOT / "docs" / "report.png", optimize=True)


if __name__ == "__main__":
    main()
