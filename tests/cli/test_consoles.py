"""Consoles and locales that know no emoji, as on older Windows."""

import json
import os
import subprocess
import sys

import pytest

RUSSIAN = ["слово", "книга", "школа", "город"]


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_commands_work_where_the_console_and_locale_know_no_emoji(tmp_path, encoding):
    (tmp_path / "words.txt").write_text("\n".join(RUSSIAN), "utf-8")
    code = """if True:
        import sys
        from sixtries.cli import main
        for line in sys.argv[1:]:
            assert main(line.split()) == 0, line
    """
    lines = [
        "eval --player random --answers words.txt --split all --out run --watch",
        "games run",
        "replay run 1",
        "review --secret abbey salet abbey",
        "export moves run --out moves.csv",
        "export share run 1",
        "play --secret abbey",
        "tasks --answers words.txt --split all --reveal --json",
    ]
    variables = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": encoding}
    variables |= {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [sys.executable, "-c", code, *lines],
        cwd=tmp_path,
        env=variables,
        input=b"abbey\n",
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    listed = json.loads(done.stdout[done.stdout.index(b'{\n  "tasks"') :])["tasks"]
    assert sorted(each["secret"] for each in listed) == sorted(RUSSIAN)
    assert any(word in (tmp_path / "moves.csv").read_text("utf-8") for word in RUSSIAN)
