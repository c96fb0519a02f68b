"""How the tests share a machine, when pytest-xdist deals their files out to workers."""

import gc
import os

from sixtries.engine.threads import cores

MOST_WORKERS = 8  # each holds torch, and past this the longest file decides the time anyway
# With a worker on every core, further threads only spin while they wait for each other.
ONE_THREAD = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "LLAMA_ARG_THREADS",
)
# These start first, so that no worker is left alone with one at the end.
LONGEST = (
    "models/test_llama_server.py",
    "evaluation/test_cluster.py",
    "evaluation/test_faults.py",
    "adapters/test_conformance.py",
    "test_manual.py",
    "agents/test_examples.py",
    "agents/test_processes.py",
    "evaluation/test_grading.py",
    "hosts/browser/test_players.py",
    "training/test_grpo.py",
    "cli/test_train.py",
    "models/test_local.py",
    "evaluation/test_money.py",
    "engine/test_against_brute_force.py",
    "models/test_hosted.py",
    "test_limits.py",
    "test_keys.py",
)


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a browser, a server or a time-out."""
    return min(cores() + 1, MOST_WORKERS)


def pytest_configure(config):
    gc.set_threshold(50_000, 20, 100)  # once torch is loaded, a full collection takes a second
    if config.getoption("numprocesses"):
        for name in ONE_THREAD:
            os.environ.setdefault(name, "1")


def pytest_collection_modifyitems(config, items):
    places = {config.rootpath / "tests" / name: place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(item.path, len(places)))
