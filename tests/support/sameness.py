"""For showing that two runs came to the same."""

import json

from sixtries import variant
from tests.support.stand_in import Say

ANSWERS = variant().rules.lexicon.answers


def by_the_prompt(words=ANSWERS):
    """A stand-in's script that gives the same reply to the same request, at any level."""

    def reply(body):
        word = words[sum(json.dumps(body["messages"]).encode()) % len(words)]
        tools = {each["function"]["name"] for each in body.get("tools", ())}
        calls = [("shout", '{"text": "a"}'), ("guess_word", json.dumps({"word": word}))]
        return Say(f"ANSWER: {word}", calls=[call for call in calls if call[0] in tools])

    return reply


def untimed(value):
    if isinstance(value, dict):
        return {key: untimed(each) for key, each in value.items() if "seconds" not in key}
    return list(map(untimed, value)) if isinstance(value, list) else value


def lines(path):
    """A JSON Lines file, in a fixed order and without its timings."""
    text = path.read_text("utf-8")
    return sorted(json.dumps(untimed(json.loads(line))) for line in text.splitlines())
