"""The methods paragraph of a suite's table, which says only what its runs show."""

from collections.abc import Iterator, Sequence

from sixtries.formatting import in_series, one_line
from sixtries.models.settings import SAMPLING
from sixtries.records.suites import Suite
from sixtries.stats.forms import grouped
from sixtries.stats.suite_scores import SuiteRow

GAME_SCORES = (
    "A game's score is the number of guesses made, or the limit plus one if it was not won. We"
    " report its mean adjusted for luck: par plus the expected guesses that each move loses against"
    " the best one, as a solver that knows the answer list finds them (under lies, partly by"
    " estimate). This has the same expectation as the raw mean."
)
RIDDLE_SCORES = (
    "For riddles we report the place on the ladder of rungs at which half are solved, by the"
    " Spearman-Karber estimate: a half plus the sum of the rungs' shares solved."
)
INTERVALS = (
    "Intervals are 95% and take the task as their unit: Student's, widened for skew by Hall's"
    " method, for games, and the score interval with a continuity correction for riddles."
)


def methods(suite: Suite, rows: Sequence[SuiteRow]) -> str:
    return one_line(" ".join(_sentences(suite, rows)))


def _sentences(suite: Suite, rows: Sequence[SuiteRow]) -> Iterator[str]:
    manifests = [row.run.folder.manifest for row in rows]
    versions = in_series(sorted({each.version for each in manifests}))
    days = sorted({each.created[:10] for each in manifests})
    when = f"on {days[0]}" if len(days) == 1 else f"between {days[0]} and {days[-1]}"
    runs = "a run" if len({row.run.name for row in rows}) == 1 else "runs"
    yield f"We used the {suite.name} suite of sixtries {versions}, in {runs} begun {when}."
    tests = [f"{test.size:,} {test.description}" for test in suite.tests]
    yield f"It has {'; '.join(tests[:-1])}; and {tests[-1]}. Each task is played once."
    models = [row for row in rows if row.info.model is not None]
    if models:
        yield from _on_the_models(suite, models)
    baselines = list(dict.fromkeys(row.info.player for row in rows if row.info.model is None))
    if baselines:
        who = "baselines {} are programs that know" if baselines[1:] else "baseline {} knows"
        yield f"The {who.format(in_series(baselines))} the answer lists."
    yield GAME_SCORES
    raw = [row.called() for row in rows if any(each.stands_in for each in row.scores)]
    if raw:
        yield f"For {in_series(raw)} the raw mean is given instead."
    yield from (RIDDLE_SCORES, INTERVALS)
    partial = [row.called(f"{row.played:,} played") for row in rows if row.partial]
    if partial:
        some = f"only some of the {suite.size:,} tasks"
        yield f"The figures of {in_series(partial)} are of {some}, and are no {suite.name} result."


def _on_the_models(suite: Suite, models: Sequence[SuiteRow]) -> Iterator[str]:
    yield (
        f"A model was called afresh for each guess (the {suite.level} level, prompt version"
        f" {suite.prompt_version}), and was given no word list, examples or tools by the harness."
        f" A game was forfeited after {suite.limits.max_rejections} rejected or unreadable"
        " guesses, and a riddle allowed one attempt."
    )
    groups = grouped(models, _sampling)
    ran = [f"{in_series(list(map(_named, own)))} with {said}" for said, own in groups.items()]
    yield f"We ran {'; '.join(ran)}."


def _named(row: SuiteRow) -> str:
    """Name a model, with the name behind its label and any other that its server gave."""
    asked = row.info.settings.get("model")
    facts = [asked] if asked else []
    served = [each for each in row.served_models if not str(asked or row.info.model).endswith(each)]
    if served:
        facts.append(f"served as {in_series(served)}")
    return row.called(*facts)


def _sampling(row: SuiteRow) -> str:
    settings = row.info.settings
    said = [f"{name} {settings[name]}" for name in SAMPLING if settings.get(name) is not None]
    if settings.get("extra_body"):
        said.append(f"further request fields ({', '.join(map(str, settings['extra_body']))})")
    given = f"{', '.join(said)} and otherwise default settings" if said else "default settings"
    return f"{given} (not taken: {', '.join(row.dropped)})" if row.dropped else given
