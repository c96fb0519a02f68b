"""A run's games in the terminal: the list, and one game step by step."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from sixtries.formatting import counted, in_words, number, one_line, short_names, signed
from sixtries.game.endings import Ending
from sixtries.game.feedback import Row
from sixtries.game.letters import Alphabet
from sixtries.models.protocol import Message, ToolCall
from sixtries.records.events import Asked, Claimed, Event, Noted, Used
from sixtries.report.terminal.analysis import (
    LABEL_STYLES,
    excuse,
    label_text,
    print_sum,
    remark,
)
from sixtries.report.terminal.board import LEGEND, LIED, MISCOLOURED, fenced, tiles
from sixtries.report.terminal.screen import has_colour, safe, table
from sixtries.review.attempts import Attempt, Status
from sixtries.review.games import ReviewedGame
from sixtries.review.seeing import Look
from sixtries.review.tables import GameRow

NO_GRADE = "This game cannot be graded: its player acted on colours that do not fit the secret."


def print_games(
    screen: Console, rows: Sequence[GameRow], found: int, alphabets: Mapping[str, Alphabet]
) -> None:
    made = table("game", "player", "secret", "outcome", "score", "loss", "luck", left=4)
    made.add_column("worst move", overflow="fold")
    made.add_column("commonest fault", overflow="fold")
    model, names = short_names({row.entry: row.model for row in rows})
    for row in rows:
        mark = "~" if row.exact is False else ""
        worst = Text("")
        if row.worst_label:
            told = f"{row.worst_turn}: {row.worst_label} {number(row.worst_loss)}"
            worst = Text(told, LABEL_STYLES[row.worst_label])
        elif row.wrong_feedback:
            worst = Text("no grade: wrong colours", "yellow")
        made.add_row(
            str(row.game),
            safe(one_line(names[row.entry])),
            safe(alphabets[row.variant].capitals(row.secret) or "?"),
            row.outcome if row.solved is None else "solved" if row.solved else "unsolved",
            number(row.score, 0),
            mark + number(row.loss),
            "-" if row.luck is None else mark + signed(row.luck),
            worst,
            safe("".join(f"{n} {name}" for name, n in Counter(row.faults).most_common(1)), "dim"),
        )
    if model:
        screen.print(safe(f"Model: {model}\n", "bold"))
    if rows:
        screen.print(made, "")
    shown = f"{len(rows):,} of " if len(rows) < found else ""
    screen.print(shown + counted(found, "game"))


def print_replay(screen: Console, game: ReviewedGame, *, prompts: bool, brief: bool) -> None:
    record, attempts, colour = game.record, game.attempts(), has_colour(screen)
    alphabet = record.rules.alphabet
    secret = alphabet.capitals(record.secret) or "an unknown secret"
    screen.print(safe(one_line(f"Game {game.number}: {game.entry} on {secret}"), "bold"))
    repeat = f", repeat {record.repeat}" if record.repeat else ""
    screen.print(safe(record.task.id + repeat, "dim"))
    if not colour:
        screen.print(LEGEND)
    if record.rules.lies:
        screen.print(LIED)
    if record.misled:
        screen.print(MISCOLOURED)
    faults = game.faults
    looks = game.looks
    sent, waiting = iter(record.prompts()), attempts[len(record.task.given) :]
    for attempt in attempts[: len(record.task.given)]:
        screen.print(*_attempt(attempt, colour, alphabet))
    for step, events in enumerate(game.steps, 1):
        told = [] if brief else [part for e in events for part in _told(e, sent, prompts)]
        told += [("picture", _seen(look)) for look in looks if look.step == step]
        own = ", ".join(name for name, at in faults if at == step)
        if told or own:
            screen.print(Text.assemble((f"\nStep {step} ", "bold"), safe(own, "yellow")))
        for title, text in told:
            screen.print(Padding(safe(one_line(title), "cyan"), (0, 0, 0, 2), expand=False))
            screen.print(Padding(safe(text), (0, 0, 0, 4), expand=False))
        while waiting and (waiting[0].step or 0) <= step:
            screen.print(Text("\n").join([Text(), *_attempt(waiting.pop(0), colour, alphabet)]))
    for attempt in waiting:
        screen.print(Text("\n").join([Text(), *_attempt(attempt, colour, alphabet)]))
    why = "" if record.ending is Ending.RETURNED else f" ({in_words(record.ending)})"
    if record.ending is Ending.GAVE_UP and any(name == "false_claim" for name, _ in faults):
        why = " (it claimed a win)"
    error = f": {record.error}" if record.error else ""
    screen.print(safe(f"\n{record.outcome.capitalize()}{why}{error}", "bold"))
    if record.misled:
        screen.print(NO_GRADE)
    elif game.solved is not None:
        verdict = "solved" if game.solved else "not solved"
        kind = record.task.kind
        theme = f" of the theme {kind.theme}" if kind.theme else ""
        screen.print(safe(f"A {kind.name}{theme}: {verdict}"))
    elif game.graded:
        stopped = record.outcome == "forfeited"
        print_sum(screen, game.graded.game, stopped=stopped, lies=record.rules.lies)


def _told(
    event: Event, sent: Iterator[tuple[Message, ...]], prompts: bool
) -> Iterator[tuple[str, str]]:
    """What was said in an event, each part under a title."""
    match event:
        case Asked(reply=reply):
            for message in next(sent) if prompts else ():
                calls = () if message.role == "tool" else message.calls
                yield f"prompt, {message.role}", _with_calls(_with_pictures(message), calls)
            if reply.reasoning:
                yield "reasoning", reply.reasoning
            yield "reply", _with_calls(reply.text, reply.calls)
        case Used(use):
            yield f"result of {use.tool}({use.arguments})" if use.tool else "result", use.result
        case Claimed(won):
            yield "claim", "won" if won else "lost"
        case Noted(text):
            yield "note", text


def _with_pictures(message: Message) -> str:
    sizes = ("[a picture, {} by {}]".format(*each.size) for each in message.pictures)
    return "\n".join(filter(None, [*sizes, message.text]))


def _seen(look: Look) -> str:
    unparsed = f"What it wrote of {counted(look.unparsed, 'row')} could not be parsed."
    if not look.read:
        return unparsed if look.unparsed else "It did not say what it read."
    said = f"It misread {counted(len(look.misread(0)), 'letter')} and "
    said += (
        f"{counted(len(look.misread(1)), 'colour')}, in {len(look.read)} of {len(look.shown)} rows."
    )
    if look.unparsed:
        return f"{said} {unparsed}"
    if look.fits_read is None:
        return said
    return f"{said} Its guess {'fits' if look.fits_read else 'does not fit'} what it read."


def _with_calls(text: str, calls: Sequence[ToolCall]) -> str:
    return "\n".join(filter(None, [text, *(f"{call.name}({call.arguments})" for call in calls)]))


def _attempt(attempt: Attempt, colour: bool, alphabet: Alphabet) -> Iterator[Text]:
    capitals = alphabet.capitals
    if attempt.feedback is None:
        late = f"{capitals(attempt.word)}: " if attempt.status is Status.LATE else ""
        yield safe(f"x  {one_line(f'{late}{attempt.reason}')}", "yellow")
        return
    true, seen = Row(attempt.word, attempt.feedback), attempt.shown or attempt.feedback
    row = tiles(Row(attempt.word, seen), colour, alphabet, attempt.miscoloured or attempt.lied)
    line = Text(f"{attempt.turn:<3}") + row
    grade = attempt.grade
    if attempt.shown:
        yield line + Text(" true colours: ", "dim") + tiles(true, colour, alphabet)
        if true.won:
            yield Text("   It is the secret, but was not shown all green.", "dim")
        elif Row(attempt.word, seen).won:
            yield Text("   It was shown all green, but is not the secret.", "dim")
    elif grade is None:
        yield line.append("  given", "dim") if attempt.status is Status.GIVEN else line
    else:
        mark = "" if grade.exact else "~"
        figures = f"loss {mark}{grade.loss:.2f}  luck {mark}{signed(grade.luck)}"
        line.append(f"  {grade.candidates:,} > {grade.remaining:,}  {figures}  ")
        line.append(label_text(grade))
        yield line if grade.faults else line.append(f"  {remark(grade)}".rstrip(), "dim")
        tied = (each for each in attempt.best if each.expected == attempt.best[0].expected)
        best = [f"{fenced(capitals(each.word))} {each.expected:.3f}" for each in tied]
        if grade.excused:
            yield safe(f"   {excuse(grade, alphabet)}", "dim")
        elif grade.loss > 0:
            yield safe(f"   best: {', '.join(best) or capitals(grade.best)}", "dim")
    if attempt.broke and not attempt.misled and not (grade and grade.probe):
        yield safe(f"   broke: {'; '.join(attempt.broke)}", "dim")
