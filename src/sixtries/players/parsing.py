"""Reading the guess in a reply: what the model clearly gave as final, or nothing.

A word is never picked out of the reasoning and never corrected. Whether it is a legal guess is
the game's business. All patterns run on single lines of bounded length, so time is linear.
"""

import re

from sixtries.game.letters import fold, is_letters
from sixtries.game.rules import Rejection, RejectionKind
from sixtries.limits import read_json
from sixtries.models.protocol import Reply
from sixtries.models.thinking import split_thinking

MAX_LINE = 2000  # a longer line is reasoning, of which only the end can hold an answer
MAX_QUOTE = 60

_ANSWER = re.compile(r"(?<![^\W_])answer[*_` ]{0,6}[:：]", re.IGNORECASE)
_LABEL = re.compile(r"[\W_]*(?:(?:my|final|next) )*(?:guess|answer)(?: \d+)?[*_` ]*[:：]", re.I)
# HTML and LaTeX; then from first letter to last, with any vowel signs after it.
_WRAPPING = re.compile(r"</?[a-z]+>(?=.*</)|</[a-z]+>|\\(?:boxed|text(?:bf|tt)?|math(?:bf|rm))")
_TRIM = re.compile(r"[^\W_](?:.*[^\W_])?[^\x00-\x7f\u2000-\U0010ffff]*")
# Where a remark on the answer starts, and the words with which a remark takes the answer back.
_REMARK = re.compile(
    r"\s+(?=\([^()]*\)\W*$)|\s+-|[–—]|[.!]\s"
    r"|,?\s+(?=(?:because|since|as|which) )|,\s+(?=(?:an?|to) )"
)
_SECOND_THOUGHT = re.compile(
    r"^\W*(?:or|no|wait|actually)\b|\b(?:meant?|instead|rather|(?:guess|answer) is)\b",
    re.IGNORECASE,
)
_SPELLED = re.compile(r"[^\W\d_](?:[ ,.\-]{1,3}[^\W\d_]){2,}")  # C R A N E
# Bold, code and quotes. An apostrophe within a word is no quote.
_MARKED = re.compile(
    r"\*\*([^*]{1,40})\*\*|__([^_]{1,40})__|`([^`]{1,40})`|[\"“«]([^\"“”«»]{1,40})[\"”»]"
    r"|(?<!\w)['‘]([^'‘’]{1,40})['’](?!\w)"
)
_LETTERS = re.compile(r"[^\W\d_]+")
_CAN_BE_NAMED = re.compile(r"(?:(?:i|my|the|is|will|guess|word|final|next|try|choose)\W+)+", re.I)


def final_answer(reply: Reply) -> str | Rejection:
    """The word after the last `ANSWER:`, on that line or the next."""
    lines = answer_lines(reply)
    for number in reversed(range(len(lines))):
        line, last = lines[number], number == len(lines) - 1
        markers = [found for found in _ANSWER.finditer(line) if _is_marker(found, last)]
        if not markers:
            continue
        rest = line[markers[-1].end() :]
        if not _bare(rest) and not last:
            rest, last = lines[number + 1], number + 1 == len(lines) - 1
        if reply.truncated and not last:
            break  # it was thinking again when it was cut off
        word = _given_word(rest)
        return word or _unparsable(reply, line, "ANSWER: must be followed by exactly one word")
    return _unparsable(
        reply, lines[-1] if lines else "", "the reply must end with ANSWER: and a word"
    )


def last_line_answer(reply: Reply) -> str | Rejection:
    """The word alone on the last line, or the one word there in quotes, bold or capitals."""
    line = (answer_lines(reply) or [""])[-1]
    label = _LABEL.match(line)
    if reply.truncated:
        word = None
    elif label:
        word = _given_word(line[label.end() :]) or _marked_word(line[label.end() :])
    else:  # "Ready?" and "Next:" stand alone too, but are no guesses
        word = (None if line.endswith(("?", ":")) else _lone_word(line)) or _marked_word(line)
    return word or _unparsable(reply, line, "the last line must hold exactly one word")


def held_answer(reply: Reply, choices: tuple[str, ...]) -> str | None:
    """The choice in a reply whose decoding was held; None if the server ignored the schema."""
    text = split_thinking(reply.text or "")[1].strip()
    if text in choices:
        return text
    try:
        guess = read_json(text)["guess"]
    except (ValueError, LookupError, TypeError):
        return _lone_word(text) if len(text) < MAX_LINE and "\n" not in text else None
    return guess if isinstance(guess, str) else None


def answer_lines(reply: Reply) -> list[str]:
    """The lines outside the model's thinking that hold any letter or digit."""
    lines = (line[-MAX_LINE:] for line in split_thinking(reply.text or "")[1].splitlines())
    return [line.strip() for line in lines if _bare(line) and not re.fullmatch(r"```\w*", line)]


def _is_marker(found: re.Match[str], on_last_line: bool) -> bool:
    """Within a sentence of the reasoning, "this answer: ..." announces nothing."""
    before = found.string[max(0, found.start() - 12) : found.start()].lower()
    lead = re.findall(r"\w+|[.!]", before.replace("_", " "))[-1:] or ["."]
    own = lead[0] in (".", "!", "my", "final") or (on_last_line and lead[0] == "the")
    return own or found[0][0].isupper()


def _bare(text: str) -> str:
    """The text without the markup, quotes and punctuation around it."""
    core = _TRIM.search(_WRAPPING.sub("", text) if "</" in text or "\\" in text else text)
    return core[0] if core else ""


def _lone_word(text: str) -> str | None:
    word = _bare(text)
    if _SPELLED.fullmatch(word):
        word = "".join(_LETTERS.findall(word))
    # Underscores come in pairs as markup, and alone as the gap in a pattern such as CRAN_.
    return fold(word) if is_letters(word) and text.count("_") % 2 == 0 else None


def _given_word(text: str) -> str | None:
    """The word after a label: alone, before a remark, or as in `I choose CRANE`."""
    head, *remark = _REMARK.split(text.lstrip(" *`-–—("), maxsplit=1)
    if word := _lone_word(text):
        return word
    if remark and (
        _SECOND_THOUGHT.search(remark[0]) or _marked_words(remark[0]) - {_lone_word(head)}
    ):
        return None
    if word := _lone_word(head):
        return word
    lead = _CAN_BE_NAMED.match(head)
    named = _lone_word(head[lead.end() :]) if lead else None
    return named if named == _marked_word(head) else None


def _marked_word(line: str) -> str | None:
    words = _marked_words(line)
    return words.pop() if len(words) == 1 else None


def _marked_words(line: str) -> set[str]:
    marked = [_lone_word(found[found.lastindex or 0]) for found in _MARKED.finditer(line)]
    marked += [fold(word) for word in _LETTERS.findall(line) if word.isupper()]
    # Single letters and endings such as "ER" are clues under discussion, not guesses.
    return {word for word in marked if word and len(word) > 3}


def _unparsable(reply: Reply, line: str, reason: str) -> Rejection:
    if reply.truncated:
        reason = "the reply was cut off at the token limit, so reason more briefly"
    elif not line:
        reason = "the reply was empty"
    read = line if len(line) <= MAX_QUOTE else "..." + line[-MAX_QUOTE:]
    return Rejection(RejectionKind.UNPARSABLE, read, reason)
