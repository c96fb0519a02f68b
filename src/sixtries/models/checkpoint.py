"""Loading a transformers model from the hub or a folder, with errors that say what to do."""

import logging
import sys
from typing import Any

import torch
import transformers
from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError

from sixtries.errors import InputError
from sixtries.paths import expanded


def load_checkpoint(source: str) -> tuple[Any, Any]:
    """The tokenizer, and the model on the GPU if there is one. No code from the hub is run."""
    folder = expanded(source)
    place = str(folder) if folder.is_dir() else source
    if folder.is_dir() and not (folder / "config.json").is_file():
        raise InputError(f"{source} has no config.json: name a folder that transformers saved")
    # We say in one line why a download failed, and draw no bars into a log.
    logging.getLogger("huggingface_hub.utils._http").setLevel(logging.ERROR)
    if not sys.stderr.isatty():
        transformers.utils.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    device = torch.accelerator.current_accelerator(check_available=True)
    try:
        config = transformers.AutoConfig.from_pretrained(place, trust_remote_code=False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(place, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise InputError(f"{source} has no chat template: use an instruction-tuned model")
        # Most CPUs emulate 16-bit arithmetic, several times slower.
        model: Any = transformers.AutoModelForCausalLM.from_pretrained(
            place, config=config, dtype="auto" if device else torch.float32, trust_remote_code=False
        )
    except InputError:
        raise
    except Exception as error:  # a damaged file raises whatever its reader likes
        raise InputError(f"cannot load {source}: {_explain(error, folder.is_dir())}") from error
    return tokenizer, model.to(device or "cpu").eval()


def context_of(model: Any) -> int:
    return getattr(model.config.get_text_config(), "max_position_embeddings", None) or 1 << 30


def end_tokens(tokenizer: Any, model: Any) -> list[int]:
    own = model.generation_config.eos_token_id
    ends = {*(own if isinstance(own, list) else [own]), tokenizer.eos_token_id}
    return [end for end in ends if end is not None]


def attends_to_all(model: Any) -> bool:
    """False with sliding windows or recurrent layers, for which a masked token still takes room."""
    layers = transformers.DynamicCache(config=model.config).layers
    return all(type(layer) is transformers.DynamicLayer for layer in layers)


def _explain(error: BaseException, is_folder: bool) -> str:
    cause = error.__cause__ or error.__context__
    if isinstance(cause, GatedRepoError):
        return "it is gated, so accept its terms on huggingface.co and set HF_TOKEN"
    if isinstance(cause, RepositoryNotFoundError | HFValidationError):
        return "there is no such folder, and no such model on the hub"
    if isinstance(error, OSError) and not is_folder:
        return "it is not in the cache and the hub is out of reach; check the name and the network"
    return str(error).strip().partition("\n")[0]
