"""The numbers that Python and the kernels agree on. Importing this does not load Numba."""

NORMAL, HARD, STRICT = range(3)

IMPOSSIBLE = (1 << 40) - 1  # the total of a position in which a win must be, and cannot be, forced
UNBOUNDED = 1 << 39  # a beta above every other total

CHUNK = 512  # columns whose bits make up one vector

# The slots of a thread's meter. Work is counted in rough processor cycles, never read off a clock.
WORK, WORK_LIMIT, STAMP, ANCHORS, FURTHEST = range(5)
# The meter goes on with where its arrays are, and then with the rules and what all threads share.
STACK, STACK_END, TALLY, STAMPS, STOP = range(5, 10)
LENGTH, FEATURE_COUNT, MODE, MUST_WIN, WEIGHTED, SALT, FEATURES, WEIGHTS, MEMO = range(10, 19)
SLOTS = 19

# A question of a batch starts with these slots: its candidates and their weight once it is
# answered, the rows of its board, a column to value or else how many best moves to find, and any
# size from which it is not wanted. Each row is a column and the features of it that the secret has.
# Then comes the answer: a total and a word for each move.
SIZE, WEIGHT, DEPTH, GUESS, PLACES, SKIPPED_FROM, STEPS = range(7)
# A batch's queue starts with these slots, and goes on with where each question starts.
TAKEN, ASKED, STARTS = range(3)

NARROW_FROM = 20_000  # moves times candidates; fewer are refuted before a table is narrowed

# The kernels that Python calls, with how many numbers each takes.
ENTRIES = {
    "tabulate": 5,
    "begin_table": 5,
    "answer_batch": 6,
    "least_floor": 2,
    "order_moves": 7,
    "try_moves": 8,
    "crowding": 5,
    "spread": 11,
}


def table_bytes(planes: int, features: int, height: int, capacity: int) -> int:
    """More than a table of this size takes."""
    columns = capacity + CHUNK
    return columns * (height * planes + features // 8 + 9) + 22 * height + 1152
