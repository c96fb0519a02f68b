"""The rules of Wordle, its word lists and its tasks. Standard library only."""
