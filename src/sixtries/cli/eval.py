from contextlib import ExitStack
from pathlib import Path

from sixtries.cli import UNDONE, complain
from sixtries.cli.dry_run import show_estimates
from sixtries.cli.eval_options import NO_MODELS, NO_PLAYERS, ModelOptions, PlayerOptions
from sixtries.cli.grade import show_results
from sixtries.cli.options import NO_RULES, NO_TASKS, JsonFlag, RayOption, RuleOptions, TaskOptions
from sixtries.engine import DEFAULT_EFFORT
from sixtries.lab.evaluate import CONCURRENCY, Evaluation, make_plan
from sixtries.lab.event_loop import run_to_end
from sixtries.lab.rehearsal import rehearse
from sixtries.report.progress import Announcer, ProgressBar
from sixtries.report.screen import console
from sixtries.report.watcher import Watcher
from sixtries.review.figures import counted
from sixtries.review.results import Run
from sixtries.runs.folder import MANIFEST
from sixtries.runs.referee import Limits
from sixtries.runs.runner import Observer


def evaluate(
    *,
    players: PlayerOptions = NO_PLAYERS,
    models: ModelOptions = NO_MODELS,
    which: TaskOptions = NO_TASKS,
    rules: RuleOptions = NO_RULES,
    out: Path | None = None,
    experiment: Path | None = None,
    host: str = "local",
    repeats: int = 1,
    seed: int = 0,
    max_rejections: int = Limits.max_rejections,
    max_steps: int | None = None,
    concurrency: int = CONCURRENCY,
    max_cost: float | None = None,
    max_tokens_total: int | None = None,
    no_grade: bool = False,
    effort: float = DEFAULT_EFFORT,
    watch: bool = False,
    dry_run: bool = False,
    ray: RayOption = None,
    as_json: JsonFlag = False,
) -> int:
    """Play games with models or baselines, and score them.

    It leaves a report, report.html, in the run folder.

    For example:
      sixtries eval
      sixtries eval --model openai:gpt-4.1-mini --limit 40 --max-cost 1 --out runs/mini
      sixtries eval --model hf:HuggingFaceTB/SmolLM2-135M-Instruct --limit 2 --watch
      sixtries eval --model smol --base-url http://127.0.0.1:8080/v1 --player chat
      sixtries eval --model ollama:qwen3 --player agent --memory full --memory last

    Args:
        out: The run folder, by default a new one under runs/. Give it again to resume.
        experiment: A TOML file of these options. The command line overrides it.
        host: Where to play: local (the default), browser, or the URL of sixtries serve.
        repeats: Play each task so many times; by default once.
        seed: Fixes every random choice of ours; by default 0.
        max_rejections: The rejection that forfeits a game; by default the 10th.
        max_steps: The most model calls in a game; by default 50 for six guesses.
        concurrency: Games at once; by default 16.
        max_cost: A cap on the whole run, in US dollars.
        max_tokens_total: A cap on the whole run, in tokens.
        no_grade: Leave out the engine's grades.
        effort: The work allowed on grading one position; by default 10.
        watch: Show one game at a time, with its board and the model's reasoning.
        dry_run: Show the first prompt and an estimate of the cost. Call no model.
    """
    plan = make_plan(
        players.players(has_model=bool(models.model)),
        models.models(),
        which.split,
        which.secrets,
        rules.chosen(which.salt),
        which.limit,
        repeats,
        seed,
        Limits(max_rejections, max_steps),
        host,
    )
    at_once = 1 if watch else concurrency
    job = Evaluation(plan, out, at_once, max_cost, max_tokens_total, not no_grade, effort, ray)
    if dry_run:
        show_estimates(run_to_end(rehearse(plan)), as_json)
        return 0
    screen = console(stderr=True)
    with ExitStack() as stack:
        observer: Observer
        if watch:
            observer = Watcher(screen)
        elif any(entry.info.player == "human" for entry in plan.entries):
            observer = Announcer(screen)
        else:
            observer = stack.enter_context(ProgressBar(screen))
        run = _run(job, observer)
    return _show(run, as_json)


def _run(job: Evaluation, observer: Observer) -> Run:
    try:
        return job.run(observer)
    except KeyboardInterrupt:
        if not (job.folder / MANIFEST).exists():
            raise
        return job.sum_up("interrupted")


def _show(run: Run, as_json: bool) -> int:
    show_results(run, as_json)
    if not run.partial and not run.stopped:
        return 0
    left = sum(result.planned - result.played for result in run.results)
    cause = run.stopped or f"{counted(left, 'game')} errored"
    complain(f"{cause}; to go on, run the same command with --out {run.folder}")
    return UNDONE
