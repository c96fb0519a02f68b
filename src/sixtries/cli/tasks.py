from sixtries.cli.options import NO_RULES, NO_TASKS, JsonFlag, RuleOptions, TaskOptions, print_json
from sixtries.environment.catalogue import spec_of
from sixtries.lab.selection import select_tasks


def tasks(
    *,
    which: TaskOptions = NO_TASKS,
    rules: RuleOptions = NO_RULES,
    reveal: bool = False,
    as_json: JsonFlag = False,
) -> None:
    """List the tasks of a split, one a line.

    For example:
      sixtries tasks --split train
      sixtries tasks --variant Wordle-v0 --reveal --json

    Args:
        reveal: Show the secrets.
    """
    found = select_tasks(which.split, which.secrets, rules.chosen(which.salt), which.limit)
    if as_json:
        listed = [spec_of(task) | ({"secret": task.secret} if reveal else {}) for task in found]
        print_json({"tasks": listed})
        return
    width = max(len(task.id) for task in found)
    print("\n".join(f"{t.id:{width}}  {t.secret}" if reveal else t.id for t in found))
