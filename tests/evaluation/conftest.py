import json

import pytest


@pytest.fixture
def ask(sixtries_cli):
    def ask(*command):
        code, printed, said = sixtries_cli(*command)
        assert code == 0, said
        return json.loads(printed) if "--json" in command else printed

    return ask
