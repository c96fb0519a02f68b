"""Real `sixtries serve` processes, and the venvs of frameworks whose pins clash with ours."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]


@contextmanager
def serving(*options, **variables):
    """The URL of a server on a free port. It must write no traceback, whatever is sent to it."""
    command = [sys.executable, "-m", "sixtries", "serve", "--port", "0", "--json", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, env=os.environ | variables, **pipes) as server:
        try:
            lines = []
            while (line := server.stdout.readline()) and line != "}\n":
                lines.append(line)
            assert lines, server.stderr.read()
            yield json.loads("".join(lines) + "}")["url"]
        finally:
            server.terminate()
            written = server.communicate()
    assert written == ("", "")


def python_of(venv):
    import pytest

    pytest.importorskip("ors", reason="needs every extra: make test-all")
    python = ROOT / ".cache" / "venvs" / venv / "bin" / "python"
    if not python.exists():
        pytest.skip(f"needs the {venv} venv, which make test-all makes")
    return python


def openreward_variables(url):
    """Every address that the client knows is ours, and it looks for no update."""
    addresses = ("OPENREWARD_URL", "OPENREWARD_API_URL", "OPENREWARD_SESSION_URL")
    return os.environ | dict.fromkeys(addresses, url) | {"OPENREWARD_DISABLE_UPDATE_CHECK": "1"}
