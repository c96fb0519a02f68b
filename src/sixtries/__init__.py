"""A lab in which language models play Wordle."""
