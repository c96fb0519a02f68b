import shlex
import sys
import textwrap
from pathlib import Path

import pytest

import sixtries

SUPPORT = Path(__file__).parents[1] / "support"


@pytest.fixture
def agent(tmp_path):
    """Writes an agent's code to a file, and gives its `NAME=COMMAND`."""
    pytest.importorskip("mcp", reason="needs the mcp extra: make test-all")

    def write(code, name="mine"):
        file = tmp_path / f"{name}.py"
        head = f"import sys; sys.path.append({str(SUPPORT)!r})\nfrom bare_agent import *\n"
        file.write_text(head + textwrap.dedent(code), "utf-8")
        return f"{name}={shlex.join([sys.executable, str(file)])}"

    return write


@pytest.fixture
def play(agent, tmp_path):
    """Has such an agent play ABIDE, and gives the run and its one game, if that was recorded."""

    def run(code, model=(), **options):
        if hasattr(model, "url"):
            model = sixtries.open_model("m", base_url=model.url, price=(1, 2))
        options = {"secrets": ["abide"], "grade": False, "out": tmp_path / "run"} | options
        done = sixtries.evaluate(model=model, agent=agent(code), **options)
        return done, next(done.games(), None)

    return run
