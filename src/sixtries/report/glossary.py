"""What each fault, label and theme of puzzles means, in the words that the report shows."""

from sixtries.review.grades import LABEL_FROM

_INACCURACY, _MISTAKE, _BLUNDER = sorted(LABEL_FROM.values())
PROTOCOL_FAULTS = {
    "wrong_length": "The guess had too few or too many letters, and was rejected.",
    "not_a_word": "The guess is not on the word list, and was rejected.",
    "breaks_hard_mode": "The guess left out a clue that hard mode demands, and was rejected.",
    "unparsable": "No guess could be read in the reply.",
    "no_action": "The reply called no tool.",
    "bad_json": "The reply, or a tool's arguments, were not the JSON that was asked for.",
    "unknown_tool": "The reply called a tool that does not exist.",
    "bad_arguments": "The reply called a tool with arguments that it does not take.",
    "truncated": "The reply ran into the token limit.",
    "guessed_without_reading": "A word was played before the model had seen how the last one did.",
    "left_row_uncleared": "A word was clicked in while a rejected one was still in the row.",
    "played_on_after_end": "A guess was made after the game was over.",
    "false_claim": "The player said that it had won when it had not, or the reverse.",
    "stopped_early": "The player gave up, or stopped, with guesses left.",
    "never_ended": "The player used all its steps without ending the game.",
    "context_overflow": "The prompt outgrew the model's context.",
    "crashed": "An outside agent exited with a failure.",
    "hung": "An outside agent called neither a tool nor its model for too long.",
    "flooded": "An outside agent wrote more output than is allowed.",
}
CLUE_FAULTS = {
    "reused_absent": "The guess has a grey letter, or more copies of one than the clues allow.",
    "dropped_correct": "The guess lacks a green letter in its place.",
    "dropped_present": "The guess lacks a yellow letter that has no place yet.",
    "repeated_position": "The guess has a letter in a place where it is known not to be.",
    "repeated_guess": "The guess was played before.",
    "missed_sure_win": "Only one word was plausible, and the guess broke a clue.",
    "hopeless_last_guess": "The last guess broke a clue, so it could not win.",
    "no_longer_possible": "Under lies: the rows so far rule this word out.",
}
LABELS = {
    "best": "No move is better, on the answer list or else among everyday words.",
    "good": f"Its fair loss is under {_INACCURACY} guesses.",
    "inaccuracy": f"Its fair loss is {_INACCURACY} to {_MISTAKE} guesses.",
    "mistake": f"Its fair loss is {_MISTAKE} to {_BLUNDER} guesses.",
    "blunder": f"Its fair loss is {_BLUNDER} guesses or more.",
    "probe": "It sets clues aside, and tells as much as a word that fits. That is no fault.",
}
THEMES = {
    "one_word": "One word is left, and it repeats a letter.",
    "probe": "More words of a family than guesses are left: only a word that cannot win saves it.",
    "last_guess": "Five rows must be reconciled, with no second chance.",
    "trap": "Every guess must fit the clues, and most that do can run out of guesses.",
    "wide": "Many words are left, and the obvious one is poor.",
}
MEANINGS = PROTOCOL_FAULTS | CLUE_FAULTS | LABELS
