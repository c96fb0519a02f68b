"""Each library that writes a checkpoint has an error of its own for a full disk."""

import pytest

from tests.support.processes import capped


@pytest.mark.parametrize(
    ("library", "cause"),
    [("safetensors", "File too large"), ("tokenizers", "File too large"), ("torch", "may be full")],
)
def test_a_checkpoint_that_finds_no_room_names_its_folder(tiny, tmp_path, library, cause):
    import torch
    from safetensors.torch import save_file
    from transformers import AutoTokenizer

    from sixtries.training.fitting import saving_in

    weights, tokenizer = {"w": torch.ones(100_000)}, AutoTokenizer.from_pretrained(tiny)
    save = {
        "safetensors": lambda: save_file(weights, tmp_path / "file"),
        "tokenizers": lambda: tokenizer.save_pretrained(tmp_path),
        "torch": lambda: torch.save(weights, tmp_path / "file"),
    }[library]
    with capped(50_000), pytest.raises(OSError, match=cause) as caught, saving_in(tmp_path):
        save()
    assert str(caught.value).startswith(f"cannot write {tmp_path}: ")
