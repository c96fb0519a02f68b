"""The data that a report's page has packed."""

import base64
import json
import re
import zlib


def unpack(line):
    """A transcript's line begins with the number of its game."""
    return json.loads(zlib.decompress(base64.b64decode(line.rpartition(":")[2])))


def all_packed_in(page):
    blocks = re.findall(r'id="data-\w+">([^<]+)<', page)
    return [unpack(line) for block in blocks for line in block.split()]
