import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from sixtries.engine.book import game_name
from sixtries.engine.store import BEST_OPENERS_KEY, DiskCache
from sixtries.game.lexicon import load_lexicon
from sixtries.game.rules import Rules


def test_a_value_is_read_back_and_a_missing_one_is_none(cache):
    assert DiskCache("game").get("key") is None
    assert not cache.exists()
    DiskCache("game").put("key", ["crâne", 7])
    assert DiskCache("game").get("key") == ["crâne", 7]
    assert DiskCache("other").get("key") is None


def test_lists_rules_objective_and_version_each_give_another_file(monkeypatch):
    variants = [Rules(), Rules(load_lexicon("original")), Rules(max_guesses=5), Rules(mode="hard")]
    names = {game_name(rules, False) for rules in variants} | {game_name(Rules(), True)}
    monkeypatch.setattr("sixtries.engine.book.VERSION", -1)
    assert len(names | {game_name(Rules(), False)}) == 6


@pytest.mark.parametrize("damage", [lambda b: b"junk" * 2000, lambda b: b[:5000], lambda b: b""])
def test_a_damaged_file_is_started_afresh(damage):
    store = DiskCache("game")
    store.put("key", 1)
    store.path.write_bytes(damage(store.path.read_bytes()))
    assert store.get("key") is None
    store.put("key", 2)
    assert store.get("key") == 2


def test_a_changed_value_is_not_believed():
    store = DiskCache("game")
    store.put("key", 7883)
    with closing(sqlite3.connect(store.path)) as db, db:
        db.execute("UPDATE t SET value = '7882'")
    assert store.get("key") is None


def test_a_folder_that_cannot_be_written_keeps_nothing(cache):
    cache.write_text("a file where the folder should be")
    DiskCache("game").put("key", 1)
    assert DiskCache("game").get("key") is None


def test_processes_write_at_once_and_lose_nothing():
    code = (
        "import sys; from sixtries.engine.store import DiskCache\n"
        "for n in range(40): DiskCache('game').put(f'{sys.argv[1]} {n}', n)"
    )
    writers = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert all(DiskCache("game").get(f"{name} {n}") == n for name in "abc" for n in range(40))


def test_past_the_size_limit_the_oldest_results_go_and_the_best_openers_stay(cache, monkeypatch):
    monkeypatch.setenv("SIXTRIES_CACHE_MB", "1")
    idle, booked, busy = DiskCache("idle"), DiskCache("booked"), DiskCache("busy")
    idle.put("result", 1)
    booked.put_all([(BEST_OPENERS_KEY, [["salet", 7920]]), ("result", 1)])
    for n in range(300):
        busy.put(str(n), "x" * 10_000)
    assert sum(file.stat().st_size for file in cache.glob("*/*")) < 1.2 * 2**20
    assert not idle.path.exists() and booked.items(9) == [(BEST_OPENERS_KEY, [["salet", 7920]])]
    kept = sorted(int(key) for key, _ in busy.items(300))
    assert len(kept) > 50 and kept == list(range(300 - len(kept), 300))


def test_a_limit_that_is_no_number_is_named_and_ignored(monkeypatch, caplog):
    monkeypatch.setenv("SIXTRIES_CACHE_MB", "lots")
    DiskCache("game").put("key", 1)
    assert DiskCache("game").get("key") == 1 and "SIXTRIES_CACHE_MB must be" in caplog.text
