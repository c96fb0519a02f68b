"""Which game a trainer gets: a train word for any seed, and under lies no game that it has met."""

import random
import threading
from collections import OrderedDict
from collections.abc import Callable

from sixtries.environment.catalogue import Catalogue, check_seed
from sixtries.errors import InputError
from sixtries.game.tasks import Task, can_redeal, redeal_game, task, words_of_pool
from sixtries.game.variants import Variant

DEALS = 2**53  # a deal's number is below this, so that JSON holds it exactly in any language
RECENT_TASKS = 4  # the rollouts of so many groups can overtake one another on their way


class Deck:
    """One variant's tasks, for frameworks whose `reset` takes a seed or nothing.

    Every seed and every draw stays within the split, which by default is the train pool. One seed
    always gives one game. Puzzles have no seeds of their own, so seed n is the split's puzzle n.
    Of `positions-train` it is that seed's position, and a draw is from all there are. So it is of
    a weighted train pool, whose list of tasks leaves some rare words out. Riddles have variants of
    their own, and seed n is the split's riddle n.
    """

    def __init__(self, of: str | Variant | Catalogue, split: str | None = None) -> None:
        catalogue = of if isinstance(of, Catalogue) else Catalogue(of)
        self.variant, *others = catalogue.variants.values()
        if others:
            raise InputError("this environment plays one variant: name one")
        self.tasks = catalogue.course(split or "train-full")
        self._split = split
        self._by_weight = self.variant.rules.lexicon.is_weighted and split in (None, "train-full")
        self._dice = random.Random()

    def deal(self, seed: object = None) -> Task:
        """Give the task of a seed, which also fixes the draws that follow it, or else draw one."""
        if seed is None:
            return self.draw(self._dice.randrange)
        self._dice.seed(check_seed(seed))
        return self.run_from(seed, 1)[0]

    def draw(self, below: Callable[[int], int]) -> Task:
        """Draw a task with these dice, which give a number from 0 to under their argument."""
        if self.tasks.is_endless:
            return self.tasks.task(below(DEALS))
        if self._by_weight:
            return task(self.variant, below(DEALS))
        drawn = self.tasks[below(len(self.tasks))]
        return redeal_game(drawn, below(DEALS)) if can_redeal(drawn) else drawn

    def odds(self) -> list[tuple[str, int]]:
        """List the secrets that `draw` gives, each with its weight, if the split has an end."""
        if not self._by_weight:
            return [(each.secret, 1) for each in self.tasks]
        words = words_of_pool(self.variant, "train")
        return list(zip(words, self.variant.rules.lexicon.weights_of(words), strict=True))

    def run_from(self, seed: object, count: int) -> list[Task]:
        """Give the tasks of a seed and of the seeds after it."""
        first = check_seed(seed)
        return [self._task_of(number) for number in range(first, first + count)]

    def _task_of(self, seed: int) -> Task:
        if self._split is None or self._by_weight:
            return task(self.variant, seed)
        return self.tasks.task(seed - (self.tasks[0].seed or 0))


class Dealer:
    """Gives each group of rollouts on a train task with lies a deal that no policy has met.

    No framework says which rollouts make a group. So a rollout joins the task's last deal if none
    of that deal's games has ended, as when a batch is opened at once, or if the task is among the
    latest few, as when a group is played game by game. Any other begins a new deal.
    """

    def __init__(self) -> None:
        self._dice = random.Random()  # not seeded, or a resumed training would repeat its deals
        self._lock = threading.Lock()
        self._unended: dict[str, int] = {}
        self._recent: OrderedDict[str, int] = OrderedDict()

    def deal(self, task: Task) -> Task:
        """Give the game for one rollout. Pass it to `ended` when that is over or left."""
        if not can_redeal(task):
            return task
        with self._lock:
            number = self._recent.pop(task.id, None) or self._unended.get(task.id)
            if number is None:
                number = self._unended[task.id] = self._dice.randrange(1, DEALS)
            self._recent[task.id] = number
            if len(self._recent) > RECENT_TASKS:
                self._recent.popitem(last=False)
        return redeal_game(task, number)

    def ended(self, task: Task) -> None:
        with self._lock:
            if self._unended.get(task.id) == task.deal:
                del self._unended[task.id]
