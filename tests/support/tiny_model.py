"""A real transformers model with a few random weights, for where its play does not matter."""


def save_tiny_model(folder, tokenizer_of):
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    tokenizer = AutoTokenizer.from_pretrained(tokenizer_of, local_files_only=True)
    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_attention_heads": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes))
    for part in (tokenizer, model):
        part.save_pretrained(folder)
    return folder
