"""A run's games in the terminal: the list, and one game step by step."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from sixtries.game.feedback import Row
from sixtries.game.letters import capitals
from sixtries.models.protocol import Message, ToolCall
from sixtries.report.analysis import LABEL_STYLES, print_sum
from sixtries.report.names import short_names
from sixtries.report.screen import has_colour, one_line, safe, table
from sixtries.report.tiles import LEGEND, tiles
from sixtries.review.archive import Played
from sixtries.review.figures import counted, in_words, number, signed
from sixtries.review.listing import GameRow
from sixtries.review.protocol_faults import protocol_faults
from sixtries.review.story import Attempt
from sixtries.runs.records import Asked, Claimed, Ending, Event, Noted, Used


def print_games(screen: Console, rows: Sequence[GameRow], found: int) -> None:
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
        made.add_row(
            str(row.game),
            safe(one_line(names[row.entry])),
            safe(capitals(row.secret) or "?"),
            row.outcome,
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
    screen.print(f"{len(rows):,} of " * (len(rows) < found) + counted(found, "game"))


def print_replay(screen: Console, game: Played, *, prompts: bool, brief: bool) -> None:
    record, attempts, colour = game.record, game.attempts(), has_colour(screen)
    secret = capitals(record.secret) or "an unknown secret"
    screen.print(safe(one_line(f"Game {game.number}: {game.entry} on {secret}"), "bold"))
    screen.print(safe(record.task, "dim"))
    if not colour:
        screen.print(LEGEND)
    faults = protocol_faults(record) if game.card.played else []
    sent, waiting = iter(record.prompts()), list(attempts)
    for step, events in enumerate(record.steps(), 1):
        told = [] if brief else [part for e in events for part in _told(e, sent, prompts)]
        own = ", ".join(name for name, at in faults if at == step)
        if told or own:
            screen.print(Text.assemble((f"\nStep {step} ", "bold"), safe(own, "yellow")))
        for title, text in told:
            screen.print(Padding(safe(one_line(title), "cyan"), (0, 0, 0, 2), expand=False))
            screen.print(Padding(safe(text), (0, 0, 0, 4), expand=False))
        while waiting and (waiting[0].step or 0) <= step:
            screen.print(Text("\n").join([Text(), *_attempt(waiting.pop(0), colour)]))
    for attempt in waiting:
        screen.print(Text("\n").join([Text(), *_attempt(attempt, colour)]))
    why = "" if record.ending is Ending.RETURNED else f" ({in_words(record.ending)})"
    error = f": {record.error}" if record.error else ""
    screen.print(safe(f"\n{record.outcome.capitalize()}{why}{error}", "bold"))
    if game.graded:
        print_sum(screen, game.graded.game, stopped=record.outcome == "forfeited")


def _told(
    event: Event, sent: Iterator[tuple[Message, ...]], prompts: bool
) -> Iterator[tuple[str, str]]:
    """What was said in an event, each part under a title."""
    match event:
        case Asked(reply=reply):
            for message in next(sent) if prompts else ():
                calls = () if message.role == "tool" else message.calls
                yield f"prompt, {message.role}", _with_calls(message.text, calls)
            if reply.reasoning:
                yield "reasoning", reply.reasoning
            yield "reply", _with_calls(reply.text, reply.calls)
        case Used(use):
            yield f"result of {use.tool}({use.arguments})" if use.tool else "result", use.result
        case Claimed(won):
            yield "claim", "won" if won else "lost"
        case Noted(text):
            yield "note", text


def _with_calls(text: str, calls: Sequence[ToolCall]) -> str:
    return "\n".join(filter(None, [text, *(f"{call.name}({call.arguments})" for call in calls)]))


def _attempt(attempt: Attempt, colour: bool) -> Iterator[Text]:
    if attempt.feedback is None:
        late = f"{capitals(attempt.word)}: " * (attempt.rejection is None)
        yield safe(f"x  {one_line(f'{late}{attempt.reason}')}", "yellow")
        return
    line = Text(f"{attempt.turn:<3}") + tiles(Row(attempt.word, attempt.feedback), colour)
    if not (grade := attempt.grade):
        yield line
    else:
        mark = "" if grade.exact else "~"
        figures = f"loss {mark}{grade.loss:.2f}  luck {mark}{signed(grade.luck)}"
        line.append(f"  {grade.candidates:,} > {grade.remaining:,}  {figures}  ")
        yield line.append(grade.label, LABEL_STYLES[grade.label])
        best = [f"{capitals(each.word)} {each.expected:.3f}" for each in attempt.best]
        if grade.loss > 0:
            yield safe(f"   best: {', '.join(best) or capitals(grade.best)}", "dim")
    if attempt.broke:
        yield safe(f"   broke: {'; '.join(attempt.broke)}", "dim")
