import pytest


@pytest.fixture(scope="session")
def tiny(smollm2, tmp_path_factory):
    """A folder with SmolLM2's tokenizer and a small random model, for tests of exact equality."""
    pytest.importorskip("trl", reason="needs the train extra: make test-all")
    import transformers

    transformers.set_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "head_dim": 8, "num_hidden_layers": 2}
    config = transformers.AutoConfig.from_pretrained(
        smollm2, **sizes, num_attention_heads=2, num_key_value_heads=1, initializer_range=0.3
    )
    folder = tmp_path_factory.mktemp("tiny")
    transformers.AutoModelForCausalLM.from_config(config).float().save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(smollm2).save_pretrained(folder)
    return str(folder)
