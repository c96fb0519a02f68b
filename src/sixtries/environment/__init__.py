"""One Wordle episode with its prompt and rewards, which every adapter shares."""
