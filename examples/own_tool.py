"""Your own tool for the levels that call tools.

sixtries eval --player tools --tools examples/own_tool.py:untried_letters --model ollama:qwen3
"""

import string

from sixtries import Board, tool


@tool
def untried_letters(board: Board, vowels_only: bool = False) -> str:
    """List the letters that no guess has used yet.

    Args:
        vowels_only: Leave out the consonants.
    """
    used = {letter for row in board.rows for letter in row.word}
    letters = "aeiou" if vowels_only else string.ascii_lowercase
    return " ".join(letter for letter in letters if letter not in used)
