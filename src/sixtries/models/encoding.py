"""Values and requests as JSON, whatever a model wrote into them."""

import json

import msgspec

from sixtries.models.protocol import Request


def encode(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:  # a model wrote half of a surrogate pair
        return json.dumps(msgspec.to_builtins(value), ensure_ascii=False).encode(errors="replace")


def encode_request(request: Request) -> bytes:
    """All that the model reads. Journals hold hashes of this, so it must never change."""
    said = [(message.role, message.text, message.calls) for message in request.messages]
    return encode([said, request.tools, request.schema, request.choices])
