"""A real vision model in process. It is tiny: it need not read well, nor win."""

import pytest

import sixtries
from sixtries import InputError
from sixtries.review.seeing import looks_of
from tests.support.real_models import cached

PLAYER = "workflow,feedback=image,assist=choices"


def test_smolvlm_reads_a_picture_and_plays(tmp_path):
    pytest.importorskip("torch", reason="needs the local extra: make test-all")
    model = sixtries.open_model(f"hf:{cached('HuggingFaceTB/SmolVLM-256M-Instruct')}")
    short = sixtries.variant("Wordle-v0-lying", lies=0, max_guesses=2)
    run = sixtries.evaluate(PLAYER, model, variant=short, limit=2, grade=False, out=tmp_path)
    assert [len(game.guesses) for game in run.games()] == [1, 1]
    looks = [look for game in run.games() for look in looks_of(game)]
    assert [len(look.read) for look in looks] == [1, 1]
    # It shifts and drops letters, but the word is in the picture alone.
    assert any(look.shown[0].word[1:] in look.read[0].word for look in looks)


def test_a_model_that_cannot_see_stops_the_run(smollm2, tmp_path):
    with pytest.raises(InputError, match="takes no pictures"):
        sixtries.evaluate(PLAYER, f"hf:{smollm2}", variant="Wordle-v0-lying", out=tmp_path)
