import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from sixtries import ScriptedModel, evaluate, load_run, tasks, variant
from sixtries.models.hosted.providers import PROVIDERS
from tests.support.browsers import chromium_path
from tests.support.servers import python_of
from tests.support.stand_in import Say
from tests.support.tiny_model import save_tiny_model

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
PRACTICE = "http://127.0.0.1:8765/"
NEEDS = {"serve": "ors", "mcp": "mcp", "--ray": "ray", "train ": "trl"}
SIZES = {"--games": "2", "--steps": "1", "--openers": "2"}


def commands(page):
    return re.findall(r"^\$ sixtries ([^\n#]+)", PAGES[page], re.MULTILINE)


def found(pattern):
    return [
        pytest.param(page, match, id=f"{page.name}-{number}")
        for page, text in sorted(PAGES.items())
        for number, match in enumerate(re.findall(pattern, text, re.DOTALL | re.MULTILINE))
    ]


@pytest.mark.parametrize(("page", "code"), found(r"^```python\n(.*?)^```"))
def test_python_examples_run(page, code, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    exec(compile(code, page.name, "exec"), {})


def test_no_example_names_a_model_that_its_provider_retires():
    """A published experiment is shown with the model that it was published with."""
    from pydantic_ai.providers import _model_deprecations as tables

    files = [*PAGES, ROOT / "Makefile", *ROOT.glob("examples/*.*"), *ROOT.glob("src/**/*.py")]
    lines = (line for file in files for line in file.read_text("utf-8").splitlines())
    text = "\n".join(line for line in lines if "--experiment" not in line)
    named = set(re.findall(r"\b(?:openai|anthropic|google):([a-z][\w.-]*\w)", text))
    retired = {
        re.sub(r"-\d{4}-?\d\d-?\d\d$", "", model)  # an alias goes with its snapshot
        for maker in ("OPENAI", "ANTHROPIC", "GEMINI_API")
        for model in getattr(tables, f"{maker}_MODEL_DEPRECATIONS")
    }
    assert named and "gpt-4.1-mini" in retired
    assert named & retired == set()


@pytest.fixture(scope="module")
def earlier_work(tmp_path_factory):
    """The runs and files that the manual takes its reader to have."""
    folder, words = tmp_path_factory.mktemp("reader"), variant().rules.lexicon.answers
    (folder / "my-words.txt").write_text("\n".join(words[::100]))
    shutil.copytree(ROOT / "examples", folder / "examples")
    secrets = [each.secret for each in tasks("train", "Wordle-v0")[:17]]
    model = ScriptedModel(lambda request: f"ANSWER: {secrets[min(request.step, 16)]}")
    for name, count in (("luna", 17), ("before", 3), ("after", 3)):
        evaluate("workflow", model, secrets=secrets[:count], out=folder / "runs" / name)
    levels = ["workflow", "agent", "agent-json"]
    evaluate(levels, model, secrets=["abide", "crane"], max_steps=2, out=folder / "runs" / "ladder")
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda p: p.name)
def test_commands_run(page, earlier_work, sixtries_cli, stand_in, monkeypatch, tmp_path, request):
    """As they stand, but on loopback, with a tiny model, and on fewer games."""
    shutil.copytree(earlier_work, tmp_path, dirs_exist_ok=True)
    text, model = "\n".join(commands(page)), stand_in([Say("ANSWER: salet")]).url
    for provider in PROVIDERS.values():
        monkeypatch.setenv(provider.url_variable, model)
    monkeypatch.setenv("RAY_AUTH_TOKEN", "for-these-tests")
    monkeypatch.setattr("sys.stdin", io.StringIO())
    for word, module in NEEDS.items():
        if word in text:
            pytest.importorskip(module, reason="needs an extra: make test-all")
    ours = {"10.0.0.5:6379": "local"}
    if "hf:" in text:
        tiny = save_tiny_model("tiny", request.getfixturevalue("smollm2"))
        ours["hf:Qwen/Qwen3-0.6B"] = f"hf:{tiny}"
    if "browser" in text:
        chromium_path()
    if "--agent" in text:  # the frameworks' venv is `python`, and the one that the tutorial makes
        programs = python_of("agents").parent
        monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
        Path("agent-env").symlink_to(programs.parent)
    begun, sizes = {}, []  # each folder's first limits; its games before and after it grew
    with ExitStack() as servers:
        if "daily" in text:  # never the real page
            ours[PRACTICE] = servers.enter_context(running(["practice", "--fast"]))
        for line in commands(page):
            words = shlex.split(line.replace("http://127.0.0.1:8080/v1", model))
            words = [ours.get(word, word) for word in words]
            if words[0] in ("serve", "practice"):
                ours["http://127.0.0.1:8080"] = servers.enter_context(running(words))
                continue
            if words[0] == "daily":
                words = with_options(words, {"--url": ours[PRACTICE]})
            target, limits, before = option(words, "--out"), low_limits(words), None
            if target in begun:
                limits, before = begun[target], games_in(target)
            elif target and words[0] in ("eval", "import"):
                shutil.rmtree(target, ignore_errors=True)  # the page makes it for itself
                begun[target] = limits
            code, out, err = sixtries_cli(*with_options(shortened(words), limits))
            assert code == 0, f"{line}\n{err}"
            assert out or Path(target).exists(), line
            if "--agent" in words:  # an agent that crashes only forfeits, which is no failure
                for game in load_run(target).games():
                    assert game.replies and game.ending != "crashed", f"{line}\n{game.error}"
            if before:
                after = games_in(target)
                assert "adding" in err and set(before) < set(after), line
                sizes.append((len(before), len(after)))
    if "## Grow a run" in PAGES[page]:  # twice the secrets, twice each; and then a second model
        assert sizes == [(2, 8), (8, 16)]


def option(words, name):
    return words[words.index(name) + 1] if name in words else None


def games_in(folder):
    return Path(folder, "games.jsonl").read_text("utf-8").splitlines()


def low_limits(words):
    """The options that end a model's games early. A suite takes none."""
    if "--model" not in words or words[:2] == ["train", "sft"] or "core-1" in words:
        return {}
    return {"--max-rejections": "1"} | ({} if "train" in words else {"--max-steps": "2"})


def shortened(words):
    briefer = {name: size for name, size in SIZES.items() if name in words}
    if words[0] == "eval":  # a tenth, so that a limit which the page raises still rises
        briefer["--limit"] = str(max(2, int(option(words, "--limit") or 0) // 10))
    if words[0] == "book":
        briefer["--guesses"] = "my-words.txt"
    if any(word.startswith("hf:") for word in words) and "sft" not in words:
        briefer["--max-tokens"] = "4"
    return with_options(words, briefer)


def with_options(words, options):
    words = [*words]
    for name, value in options.items():
        at = words.index(name) if name in words else len(words)
        words[at : at + 2] = [name, value]
    return words


@contextmanager
def running(words):
    command = [sys.executable, "-m", "sixtries", *with_options(words, {"--port": "0"})]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://[\d.:/]+", server.stdout.readline())[0]
        finally:
            server.terminate()


def test_every_page_is_in_the_readme_and_has_no_gap():
    for page, text in PAGES.items():
        assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[ROOT / "README.md"]
        assert not re.search(r"@[A-Z]+@|TODO", text), page.name


@pytest.mark.parametrize(("page", "link"), found(r"\]\((?!https?:)([^)]+)\)"))
def test_links_lead_somewhere(page, link):
    file, _, anchor = link.partition("#")
    target = (page.parent / file).resolve() if file else page
    assert target.exists()
    if anchor:
        headings = re.findall(r"^#+ (.+)", PAGES[target], re.MULTILINE)
        assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
