"""Reading the text files that users bring."""

import json
from pathlib import Path

from sixtries.errors import InputError
from sixtries.limits import MAX_FILE_BYTES
from sixtries.paths import expanded


def read_text(path: str | Path) -> str:
    """A file's text, in any Unicode encoding and with any line endings."""
    try:
        with expanded(path).open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error
    if len(raw) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB: use a smaller file")
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not Unicode; save it as UTF-8") from error
    return "\n".join(text.replace("\ufeff", "").removesuffix("\x1a").splitlines())
