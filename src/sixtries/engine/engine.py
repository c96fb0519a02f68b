"""The engine as its users see it: boards in, moves out, and no search made twice."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from sixtries.engine.book import REPLIES_FROM, game_name, shipped_book
from sixtries.engine.openers import SavedProof, best_opener_among, best_openers
from sixtries.engine.results import Asked, Moves, Results
from sixtries.engine.store import DiskCache
from sixtries.engine.threads import Call, cores, in_order, interruptibly
from sixtries.engine.values import Farm, Move, OnProgress, Progress, SearchStoppedError
from sixtries.errors import InputError
from sixtries.game.board import Board, WordList
from sixtries.game.feedback import Row
from sixtries.game.rules import Mode, Rules

if TYPE_CHECKING:
    from sixtries.engine.position import Position
    from sixtries.engine.solver import Solver, TryMoves

DEFAULT_EFFORT = 10.0
OVERLAP_FROM = 500  # candidates; the parts of a smaller position are valued one by one
OPENING_SHARE = 0.1  # of the effort, which is enough to try the most promising openers

T = TypeVar("T")


def check_effort(effort: float) -> None:
    if not effort >= 0:
        raise InputError(f"the effort must be 0 or more, not {effort}")


class Engine:
    """Exact values and best moves under one set of rules. Any thread may call it.

    Each remaining answer is as likely as its weight says. A lost game costs one guess more than the
    limit, or with `must_win` is forbidden. `effort` limits the work spent on one position, in
    units of about a second of one core; past it a move is marked inexact. `math.inf` lifts it.
    Without `stored`, the engine uses no opening book and no disk cache. A search that has
    taken two seconds calls `on_progress` ten times a second, in the thread that asked for it.

    An engine is cheap to make: those with equal rules share what they have found. This class is
    for plain Wordle, and `engine_for` gives the engine of any mechanic that has one.
    """

    solves: ClassVar[type[Rules]] = Rules  # that mechanic alone: a subclass is another game

    def __init__(
        self,
        rules: Rules,
        *,
        effort: float = DEFAULT_EFFORT,
        threads: int | None = None,
        must_win: bool = False,
        stored: bool = True,
        on_progress: OnProgress | None = None,
    ) -> None:
        if type(rules) is not self.solves:
            cure = "sixtries.engine_for gives the engine of any that has one"
            raise InputError(f"this engine does not know the mechanic {rules.mechanic}: {cure}")
        check_effort(effort)
        if threads is not None and threads < 1:
            raise InputError(f"the number of threads must be 1 or more, not {threads}")
        self.rules, self.effort, self.must_win = rules, effort, must_win
        self.threads = threads or cores()
        self.game = game_name(rules, must_win)
        self.book = shipped_book(self.game) if stored else None
        self.store = DiskCache(self.game) if stored else None
        self.on_progress = on_progress
        self.farm: Farm | None = None
        self._results = Results(self.game, self.store, effort)
        self._stopped = False
        self._calls: set[Call] = set()
        self._others: dict[Rules, Engine] = {}
        self._helping: tuple[TryMoves, ExitStack] | None = None

    def under(self, rules: Rules) -> "Engine":
        """Give an engine with these options for other rules of its mechanic. `stop` ends both."""
        if rules == self.rules:
            return self
        if rules not in self._others:
            other = type(self)(
                rules,
                effort=self.effort,
                threads=self.threads,
                must_win=self.must_win,
                stored=self.store is not None,
                on_progress=self.on_progress,
            )
            self._others.setdefault(rules, other)
        if self._stopped:
            raise SearchStoppedError
        return self._others[rules]

    def best_guess(self, board: Board) -> str:
        """The best guess. If exact, it depends on the board alone. Ties go to a candidate."""
        return self.best_move(board).word

    def best_move(self, board: Board) -> Move:
        return self.best_moves(board, 1)[0]

    def best_moves(self, board: Board, count: int) -> Moves:
        """Up to `count` moves, best first, less those that another guess makes redundant.

        The empty board gives no more than its book holds. If a win must be forced and cannot be,
        the result is one move with no total.
        """
        if prepared := self._prepared(board, count):
            return prepared
        candidates = self._candidates(board)
        self._check_count(count)
        if len(candidates) == 1 or (len(candidates) == 2 and count == 1):
            weights = self.rules.lexicon.weights_of(candidates)
            total = self._total_of_few(weights, board.guesses_left)
            return (self._exact(self._likeliest(candidates), total, candidates),)
        if not board.rows and (best := best_openers(self.book, self.store)):
            return tuple(self._exact(word, total, candidates) for word, total, _ in best)[:count]
        if self._asks_for_reply(board.rows, count) and (reply := self._reply(board)):
            return reply  # which needs no compile
        self._ask([(board, count)])
        prepared = self._prepared(board, count)
        return prepared or self._best_moves(_position(board, candidates), count)

    def best_among(self, board: Board, words: tuple[str, ...]) -> Move | None:
        """The best move that is a candidate or one of these guesses.

        The empty board has only its book to choose from, and gives None without one.
        """
        candidates = self._candidates(board)
        if not board.rows:
            opener = best_opener_among({*words, *candidates}, self.book, self.store)
            if opener is None:
                return None
            move = self._exact(opener.word, opener.total, candidates)
            return replace(move, exact=opener.is_proven)
        if len(candidates) <= 2:
            return self.best_move(board)
        from sixtries.engine.position import numbers_of

        position, numbers = _position(board, candidates), numbers_of(self.rules.lexicon, words)
        return self._call(
            position, lambda call: self._solver(call).best_among(position, numbers, self.effort)
        )

    def evaluate(self, board: Board, word: str, *, as_played: bool = False) -> Move:
        """What one legal guess costs, or with `as_played` any string of the right length.

        The effort applies to each position that it can lead to.
        """
        if prepared := self._prepared(board, word):
            return prepared[0]
        candidates = self._candidates(board)
        self._check_guess(board, word, as_played)
        if self.book and not board.rows and word in self.book.openers:
            return self._exact(word, self.book.openers[word], candidates)
        if len(candidates) > 2:
            self._ask([(board, word)])
        if prepared := self._prepared(board, word):
            return prepared[0]
        position = _position(board, candidates)

        def search(call: Call) -> Moves:
            if self.farm and not board.rows and word in self.rules.lexicon.accepted:
                move, replies = self._on_farm(call, Engine._evaluate_opener, word)
                for key, reply in replies.items():
                    self._results.keep(f"{key} best 1", (reply,), True)
                return (move,)
            return (self._evaluate(position, word, call),)

        def once(call: Call) -> Moves:
            return self._results.once(position, word, partial(search, call), call)

        return (self._results.known(position, word) or self._call(position, once))[0]

    def prepare(self, questions: Iterable[tuple[Board, str | int]]) -> None:
        """Answer many questions at once, on all threads, so that each is then a look-up.

        A board comes with a guess to `evaluate`, or with a count of `best_moves`. No result changes
        by it. A question that is hard, or that would be refused, is left for when it is asked.
        """
        self._ask([each for each in questions if each[0].rules == self.rules])

    def value_after(self, before: Board, board: Board) -> float | None:
        """The mean guesses that `evaluate`, on the board before, took this one to need.

        None says that this is what its best move is worth, as it always is without lies.
        """
        return None

    def worst_loss(self, board: Board) -> float:
        """A loss that no legal guess here exceeds, and never less than one guess.

        In normal mode the worst that a guess can do is to tell nothing. Where clues bind it can
        also lead into a trap, and then only giving up is sure to be worse.
        """
        if self.rules.mode is Mode.NORMAL:
            return 1.0
        return max(1.0, board.guesses_left + 1 - (self.best_move(board).expected or 0))

    def replies(self, opener: str) -> dict[str, Move]:
        """The best move in each large position that a first guess can lead to, by its key."""
        board = Board(self.rules)
        parts = _position(board, self._candidates(board)).after(opener)
        return {
            part.key: self._best_moves(part, 1)[0]
            for part in parts
            if part.left and len(part.candidates) >= REPLIES_FROM
        }

    def entropy_guess(self, board: Board) -> str:
        """The legal guess of greatest entropy. Ties go to a candidate, then by the alphabet."""
        candidates = self._candidates(board)
        if len(candidates) <= 2:
            return self._likeliest(candidates)
        position = _position(board, candidates)

        def search(call: Call) -> Moves:  # a choice by a rule of its own, which has no total
            return (Move(self._solver(call).entropy_guess(position), None, 0, True, 0),)

        def once(call: Call) -> Moves:
            return self._results.once(position, "by entropy", partial(search, call), call)

        return (self._results.known(position, "by entropy") or self._call(position, once))[0].word

    def prove_openers(
        self, count: int, on_progress: Callable[[Progress], None] | None = None
    ) -> Moves:
        """The best first moves, found by search whatever the effort, and kept as the game's book.

        Progress is saved as it goes, so that a call that was cut short is resumed by the next.
        """
        board, proof = Board(self.rules), SavedProof(self.store, count)
        position = _position(board, self._candidates(board))

        def report(progress: Progress) -> None:
            proof.save(progress)
            if on_progress:
                on_progress(progress)

        def search(call: Call) -> Moves:
            elsewhere = partial(self._on_farm, call, Engine._try_openers)
            helpers = (self.farm.width, elsewhere) if self.farm else None
            return self._solver(call).prove(position, count, proof.so_far(), report, helpers)

        moves = self._call(position, search)
        proof.finish(moves)
        return moves

    @property
    def lacks_book(self) -> bool:
        """Whether this game's best opener was left unproven, which `make_book` would cure."""
        if not self.store or self.rules.lexicon.has_a_past or best_openers(self.book, self.store):
            return False
        return self._results.unproven(_position(Board(self.rules), self.rules.lexicon.answers))

    def stop(self) -> None:
        """From any thread: make this engine's calls, now and later, raise `SearchStoppedError`.

        Other engines go on. Ctrl-C is milder: it ends only the call that it interrupts.
        """
        self._stopped = True
        for call in self._calls.copy():
            call.stop()
        for other in self._others.copy().values():
            other.stop()

    def _prepared(self, board: Board, asked: str | int) -> Moves | None:
        if self._stopped:
            raise SearchStoppedError
        return (
            self._results.by_board.get((board.rows, asked)) if board.rules == self.rules else None
        )

    def _ask(self, questions: Sequence[tuple[Board, str | int]]) -> None:
        """Put a batch to the kernels. They do not seek sure wins, nor work on the empty board."""
        if self.must_win or not self.effort or not self.rules.is_plain:
            return
        known = self._results.by_board
        new = {
            (board.rows, asked): board
            for board, asked in questions
            if board.rows and (board.rows, asked) not in known and not board.over
        }
        if not new:
            return
        from sixtries.engine.batches import Question, answers_to, can_batch

        if not can_batch(self.rules.lexicon):
            return
        for_book = {key: board for key, board in new.items() if self._asks_for_reply(*key)}
        # The kernels leave the large positions of those to the book, which is read while they work.
        batch = [Question(*key, REPLIES_FROM if key in for_book else None) for key in new]
        replies: dict[Asked, Moves | None] = {}

        def read_book() -> None:
            replies.update((key, self._reply(board)) for key, board in for_book.items())

        with self._new_call(len(new)) as call:
            found = answers_to(batch, self.rules, self.effort, self.threads, call, read_book)
        self._results.keep_by_board(
            (key, moves or replies.get(key)) for key, moves in zip(new, found, strict=True)
        )

    def _asks_for_reply(self, rows: tuple[Row, ...], asked: str | int) -> bool:
        """Whether this asks for the best move after an opener that the book has."""
        is_reply = asked == 1 and len(rows) == 1
        return is_reply and self.book is not None and rows[0].word in self.book.openers

    def _reply(self, board: Board) -> Moves | None:
        """The book's move after an opener, if that left a position large enough to be in it."""
        words, source = board.candidates()
        if len(words) < REPLIES_FROM or source is not WordList.ANSWERS:
            return None
        return self._in_book(_position(board, words))

    def _in_book(self, position: "Position") -> Moves | None:
        size = len(position.candidates)
        if size >= REPLIES_FROM and self.book and (reply := self.book.reply(position.key)):
            return (position.move(*reply, True),)
        return None

    def _on_farm(self, call: Call, work: Callable[..., Any], *arguments: object) -> Any:
        assert self.farm is not None
        return self.farm.call(call.stopped, work, *arguments)

    def _evaluate_opener(self, word: str) -> tuple[Move, dict[str, Move]]:
        move = self.evaluate(Board(self.rules), word)
        return move, {} if move.total is None else self.replies(word)

    def _try_openers(self, moves: Any, betas: Any) -> tuple[int, int]:
        if self._helping is None:  # the table is kept for the batches that follow
            board, stack = Board(self.rules), ExitStack()
            position = _position(board, self._candidates(board))
            solver = self._solver(Call(len(position.candidates)))
            self._helping = stack.enter_context(solver.helping(position)), stack
        return self._helping[0](moves, betas)

    def _check_count(self, count: int) -> None:
        if count < 1:
            raise InputError(f"the number of moves must be 1 or more, not {count}")

    def _check_guess(self, board: Board, word: str, as_played: bool) -> None:
        if not (as_played and len(word) == self.rules.length) and (refusal := board.refusal(word)):
            raise InputError(str(refusal))

    def _candidates(self, board: Board) -> tuple[str, ...]:
        if self._stopped:
            raise SearchStoppedError
        if board.rules != self.rules:
            raise ValueError("the board has other rules than the engine")
        if board.over:
            raise InputError("the game is over: there is no move to make")
        for row in board.rows:
            if len(row.word) != self.rules.length:
                raise InputError(str(board.refusal(row.word)))
        if not (words := board.candidates().words):
            raise InputError("no accepted word fits these rows: check their colours")
        return words

    def _solver(self, call: Call) -> "Solver":
        from sixtries.engine.solver import Solver

        return Solver(self.must_win, self.threads, call)

    def _call(self, position: "Position", search: Callable[[Call], T]) -> T:
        with self._new_call(len(position.candidates)) as call:
            return interruptibly(partial(search, call), call, self.on_progress)

    @contextmanager
    def _new_call(self, words: int) -> Iterator[Call]:
        call = Call(words)
        self._calls.add(call)
        try:
            if self._stopped:
                raise SearchStoppedError
            yield call
        finally:
            self._calls.remove(call)

    def _likeliest(self, candidates: Sequence[str]) -> str:
        weights = self.rules.lexicon.weights_of(candidates)
        return candidates[weights.index(max(weights))]

    def _exact(self, word: str, total: float | None, candidates: Sequence[str]) -> Move:
        return Move(word, total, len(candidates), True, self.rules.lexicon.weight_of(candidates))

    def _total_of_few(self, weights: Sequence[int], left: int) -> int | None:
        """With no guess left, or two candidates at most. A loss costs as one more guess would."""
        if self.must_win and left < len(weights):
            return None
        return 2 * sum(weights) - max(weights) if left else sum(weights)

    def _known_best(self, position: "Position", count: int) -> Moves | None:
        if count == 1 and (reply := self._in_book(position)):
            return reply
        return self._results.known(position, f"best {count}")

    def _best_moves(self, position: "Position", count: int) -> Moves:
        known = self._known_best(position, count)
        return known or self._call(position, partial(self._best, position, count))

    def _best(self, position: "Position", count: int, call: Call) -> Moves:
        def search() -> Moves:
            return self._solver(call).best_moves(position, count, self._effort_for(position))

        return self._results.once(position, f"best {count}", search, call)

    def _effort_for(self, position: "Position") -> float:
        """A past changes daily, so it has no book. Nobody should wait each day for a vain proof."""
        is_opening = position.left == self.rules.max_guesses
        return self.effort * (OPENING_SHARE if is_opening and self.rules.lexicon.has_a_past else 1)

    def _evaluate(self, position: "Position", word: str, call: Call) -> Move:
        def value(part: "Position") -> tuple[float | None, bool]:
            if part.left == 0 or len(part.candidates) <= 2:
                return self._total_of_few(part.weights, part.left), True
            best = (self._known_best(part, 1) or self._best(part, 1, call))[0]
            call.settled[part] = len(part.candidates)
            return best.total, best.exact

        size = len(position.candidates)
        total: float = position.weight
        exact = True
        # Each part uses all threads, but not while it is set up: a second one fills those gaps.
        at_once = min(self.threads, 2) if size >= OVERLAP_FROM else 1
        with closing(in_order(value, position.after(word), at_once)) as parts:
            for rest, proven in parts:
                if rest is None:  # one part that is lost settles the guess
                    return position.move(word, None, proven)
                total, exact = total + rest, exact and proven
        return position.move(word, total, exact)


# Grading asks several things of each board, and the games of a run share their first ones.
@lru_cache(maxsize=64)
def _position(board: Board, candidates: tuple[str, ...]) -> "Position":
    from sixtries.engine.position import Position

    return Position.of(board, candidates)
