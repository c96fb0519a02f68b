import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Each test starts with an empty disk cache of its own."""
    monkeypatch.setenv("SIXTRIES_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
