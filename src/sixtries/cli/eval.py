import json
from collections.abc import Collection, Sequence
from typing import Annotated

import msgspec
from cyclopts import Parameter

from sixtries.cli import UNDONE, complain, options
from sixtries.cli.options import NO_RULES, NO_TASKS, JsonFlag, RuleOptions, TaskOptions, print_json
from sixtries.cli.runs import Details, show_results
from sixtries.evaluation.dry_run import Estimate
from sixtries.evaluation.evaluate import Evaluation
from sixtries.evaluation.experiment import read_experiment
from sixtries.evaluation.settings import EvalSettings, ModelOptions, PlayerOptions, RunOptions
from sixtries.files import NoRoomError
from sixtries.formatting import counted, in_series
from sixtries.records.folder import MANIFEST
from sixtries.report.terminal.progress import Announcer, ProgressBar, Watcher
from sixtries.report.terminal.screen import console, safe, table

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
      sixtries eval --model ollama:qwen3 --limit 50 --live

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
    if done.stopped or job.undone:
        cause = done.stopped or f"{counted(job.undone, 'game')} errored"
        complain(f"{cause}; to go on, run the same command with --out {done.folder}")
        return UNDONE
    short = [
        each.entry for each in done.results if each.figures.partial and each.info.origin.planned
    ]
    if short:
        complain(f"the folder has games that this command did not ask of {in_series(short)}")
    return 0


def show_estimates(estimates: Sequence[Estimate], as_json: bool) -> None:
    if as_json:
        print_json({"estimates": msgspec.to_builtins(estimates)})
        return
    screen = console()
    for each in estimates:
        if request := each.first_request:
            screen.rule(safe(f"First prompt of {each.entry}"))
            for message in request.messages:
                said = "[a picture]\n" * len(message.pictures) + message.text
                screen.print(safe(f"{message.role}:", "bold"), safe(said), "", sep="\n")
            for tool in request.tools:
                said = f"{tool.description} {json.dumps(tool.parameters, ensure_ascii=False)}"
                screen.print(safe(f"tool {tool.name}:", "bold"), safe(said), "", sep="\n")
    sums = table("entry", "games", "calls", "at most", "tokens in", "tokens out", "cost")
    for each in estimates:
        short, long = each.short, each.long
        cost = "unknown" if long.cost is None else f"${short.cost:,.2f}-{long.cost:,.2f}"
        counts = (each.games, each.calls, each.most_calls)
        read = "-".join(dict.fromkeys(f"{used.input_tokens:,}" for used in (short, long)))
        written = f"{short.output_tokens:,}-{long.output_tokens:,}"
        sums.add_row(safe(each.entry), *(f"{count:,}" for count in counts), read, written, cost)
    screen.print(sums)
    long_reply = max(each.long_reply for each in estimates)
    screen.print(
        f"\nNo model was called. The ranges run from replies of a few lines to {long_reply:,} "
        "tokens each. A weak player makes more calls; --max-cost sets a limit."
    )
