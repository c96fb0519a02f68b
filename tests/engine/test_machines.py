"""The engine in a container and in a forked worker."""

import json
import multiprocessing
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sixtries


def test_a_read_only_install_with_no_home_gives_a_hint(tmp_path):
    # Permissions do not bind root, so a file stands wherever a folder would have to be made.
    package, no_folder = tmp_path / "site" / "sixtries", tmp_path / "file"
    shutil.copytree(
        Path(sixtries.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__")
    )
    for file in (no_folder, package / "engine" / "kernels" / "__pycache__"):
        file.touch()
    homes = ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "NUMBA_CACHE_DIR", "SIXTRIES_CACHE")
    environment = os.environ | dict.fromkeys(homes, str(no_folder))
    main = "from sixtries.cli import main; raise SystemExit(main())"
    done = subprocess.run(
        [sys.executable, "-c", main, "hint", "crane:apaac", "--json"],
        env=environment | {"PYTHONPATH": str(package.parent)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["total"] == 3906
    assert ["Compiling" in done.stderr, "set SIXTRIES_CACHE" in done.stderr] == [True, True]
    assert len([line for line in done.stderr.splitlines() if "searching" not in line]) == 2


def adjusted_score(out):
    return sixtries.evaluate("entropy", limit=2, out=out).results[0].adjusted_score


@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_worker_evaluates_after_its_parent_has(tmp_path):
    here = adjusted_score(tmp_path / "parent")
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    worker = context.Process(target=lambda: results.put(adjusted_score(tmp_path / "child")))
    worker.start()
    worker.join(120)
    worker.kill()
    assert worker.exitcode == 0 and results.get() == here
