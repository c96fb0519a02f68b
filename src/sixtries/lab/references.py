"""Baselines for a run that was played without them."""

from pathlib import Path

from sixtries.game.tasks import Task
from sixtries.game.variants import Variant
from sixtries.hosts.names import open_host
from sixtries.lab.evaluate import CONCURRENCY, Evaluation
from sixtries.lab.roster import entries_for
from sixtries.players.baselines import BASELINES
from sixtries.runs.folder import RunFolder
from sixtries.runs.plan import Plan
from sixtries.runs.referee import Limits
from sixtries.runs.runner import Observer


def play_baselines(run: RunFolder, observer: Observer) -> Path | None:
    """Play and grade the baselines that a run lacks on its secrets, as a run inside its folder.

    A second call finds them played. None if the run has them all, or no secret that is known.
    """
    manifest = run.manifest
    variants = {name: Variant(name, run.rules(name)) for name in manifest.variants}
    known = {
        game.task: Task(game.task, variants[game.variant], None, game.secret)
        for game in run.games()
        if game.secret in variants[game.variant].rules.lexicon.accepted
    }
    missing = [name for name in BASELINES if name not in manifest.entries]
    if not known or not missing:
        return None
    tasks, settings = [known[task] for task in sorted(known)], manifest.settings
    entries, host = entries_for(missing, []), open_host("local")
    plan = Plan(entries, tasks, settings.split, settings.limit, 1, settings.seed, Limits(), host)
    # A run that has gone on since has more secrets, and its baselines need a folder of their own.
    out = run.path / f"baselines-{len(tasks)}"
    return Evaluation(plan, out, CONCURRENCY, None, None, grade=True).run(observer).folder
