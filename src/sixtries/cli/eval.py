from collections.abc import Collection
from typing import Annotated

from cyclopts import Parameter

from sixtries.cli import UNDONE, complain, options
from sixtries.cli.estimates import show_estimates
from sixtries.cli.options import NO_RULES, NO_TASKS, JsonFlag, RuleOptions, TaskOptions
from sixtries.cli.runs import Details, show_results
from sixtries.evaluation.evaluate import Evaluation
from sixtries.evaluation.experiment import read_experiment
from sixtries.evaluation.settings import EvalSettings, ModelOptions, PlayerOptions, RunOptions
from sixtries.evaluation.until_known import DecidedRun
from sixtries.files import NoRoomError
from sixtries.formatting import counted, in_series
from sixtries.records.folder import MANIFEST
from sixtries.report.terminal.comparisons import print_verdicts
from sixtries.report.terminal.progress import Announcer, ProgressBar, Watcher
from sixtries.report.terminal.screen import console

Players = Annotated[PlayerOptions, options.group("Players (repeat for a grid)", 1)]
Models = Annotated[ModelOptions, options.group("Models (repeat for a grid)", 2)]
NO_PLAYERS, NO_MODELS, NO_RUN = PlayerOptions(), ModelOptions(), RunOptions()


def evaluate(
    *,
    players: Players = NO_PLAYERS,
    models: Models = NO_MODELS,
    which: TaskOptions = NO_TASKS,
    rules: RuleOptions = NO_RULES,
    run: Annotated[RunOptions, Parameter(name="*")] = NO_RUN,
    live: bool = False,
    details: Details = False,
    as_json: JsonFlag = False,
    typed: Annotated[Collection[str], Parameter(parse=False)] = (),
) -> int:
    """Play games with models or baselines, and score them.

    It leaves a report, report.html, in the run folder. The same --out takes more models, players,
    games and repeats later, and plays only those.

    For example:
      sixtries eval
      sixtries eval --model openai:gpt-6-luna --limit 40 --max-cost 1 --out runs/luna
      sixtries eval --model openai:gpt-6-luna --limit 100 --out runs/luna
      sixtries eval --model hf:HuggingFaceTB/SmolLM2-135M-Instruct --limit 2 --watch
      sixtries eval --model smol --base-url http://127.0.0.1:8080/v1 --player chat
      sixtries eval --model ollama:qwen3 --player agent --memory full --memory last
      sixtries eval --model ollama:qwen3 --player workflow --agent mine="python my_agent.py"
      sixtries eval --model ollama:qwen3 --limit 50 --live
      sixtries eval --model openai:gpt-6-luna --split riddles --max-cost 5
      sixtries eval --model openai:gpt-6-luna --model ollama:qwen3 --until-known --margin 0.2
      sixtries eval --experiment core-1 --model openai:gpt-6-luna --dry-run
      sixtries eval --experiment core-1 --model openai:gpt-6-luna --max-cost 20 --out runs/core

    Args:
        live: Follow the run in the browser, as sixtries view does.
    """
    given = vars(players) | vars(models) | vars(which) | vars(rules) | vars(run)
    if run.experiment is not None:
        given |= read_experiment(run.experiment, overridden=typed)
    live, details = given.pop("live", live), given.pop("details", details)
    as_json = given.pop("json", as_json)
    given |= {name: tuple(dict.fromkeys(given[name])) for name in ("player", "model")}
    job = Evaluation(EvalSettings(**given))
    if job.settings.dry_run:
        show_estimates(job.estimate(), as_json)
        return 0
    if not live:
        return _play(job, as_json, details)
    from sixtries.cli.view import following, stay

    with following(job.folder) as url:
        code = _play(job, as_json, details)
        stay(url)
    return code


def _play(job: Evaluation, as_json: bool, details: bool) -> int:
    screen = console(stderr=True)
    with ProgressBar(screen) as bar:
        try:
            quiet = Announcer(screen) if job.has_human else bar
            done = job.run(Watcher(screen) if job.settings.watch else quiet)
        except (KeyboardInterrupt, NoRoomError) as error:
            if not (job.folder / MANIFEST).exists():
                raise
            done = job.sum_up(str(error) if isinstance(error, NoRoomError) else "interrupted")
    show_results(done, as_json, details)
    if isinstance(done, DecidedRun) and not as_json:
        print_verdicts(console(), done.comparisons, done.pairs, advise=not done.stopped)
    if done.stopped or job.errored:
        cause = done.stopped or f"{counted(job.errored, 'game')} errored"
        complain(f"{cause}; to go on, run the same command with --out {done.folder}")
        return UNDONE
    short = [
        each.entry for each in done.results if each.figures.partial and each.info.origin.planned
    ]
    if short and job.settings.suite and job.settings.limit:
        complain(f"to play the rest, run the command without --limit and with --out {done.folder}")
    elif short:
        complain(f"the folder has games that this command did not ask of {in_series(short)}")
    return 0
