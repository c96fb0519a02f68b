import json

import pytest

from sixtries import import_games


@pytest.fixture
def bring(tmp_path):
    """Saves text, or any other value as JSON, and imports it into the test's one run."""

    def imported(content, name="games.csv", **options):
        (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return import_games(file, tmp_path / "run", **{"grade": False} | options)

    return imported
