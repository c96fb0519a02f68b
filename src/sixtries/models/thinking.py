"""Reasoning that a model writes into its answer."""

import re

_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)


def split_thinking(text: str) -> tuple[str, str]:
    """The reasoning in `<think>` tags, and the answer outside them.

    Some chat templates write the opening tag themselves, so all before a closing tag is reasoning.
    So is all after a tag that is never closed.
    """
    tags = list(_TAG.finditer(text))
    start = max((tag.end() for tag in tags if tag[1]), default=0)
    end = min((tag.start() for tag in tags if tag.start() >= start), default=len(text))
    if not tags:
        return "", text
    return _TAG.sub("\n", text[:start] + text[end:]).strip(), text[start:end].strip()
