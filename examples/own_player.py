"""Your own agent in one file: it asks the model for several words, and plays one that fits.

sixtries eval --player examples/own_player.py:Shortlister --model ollama:qwen3 --limit 4
"""

import re

from sixtries import Board, Message, RefereedGame, Request, score


class Shortlister:
    async def play(self, game: RefereedGame) -> None:
        while not (board := await game.board()).over:
            history = "\n".join(f"{row.word} -> {row.feedback}" for row in board.rows)
            question = (
                f"Wordle (c = right place, p = wrong place, a = absent).\n{history}\n"
                f"List ten {game.rules.length}-letter words that could be the secret."
            )
            # Calls through game.model are recorded, counted, capped and resumable.
            reply = await game.model.complete(Request((Message("user", question),)))
            words = re.findall(r"\w+", reply.text.lower())
            legal = [word for word in words if board.refusal(word) is None]
            game.note(f"{len(legal)} of {len(words)} words were legal")
            if legal:  # otherwise ask again, until the step limit ends the game
                await game.guess(max(legal, key=lambda word: fits(word, board)))


def fits(word: str, board: Board) -> bool:
    return all(score(row.word, word) == row.feedback for row in board.rows)
