"""Our own Wordle page, with the markup, the timing and the traps of the real one."""
