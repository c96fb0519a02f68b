"""Places where a game can be played, behind one protocol."""
