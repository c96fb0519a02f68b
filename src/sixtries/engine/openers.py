"""Which openers players are likeliest to use, so that a book can value those first.

No record of play lies behind this, only three habits: players repeat the openers that they have
heard of, they like common letters, and otherwise they pick a familiar word.
"""

from collections import Counter

from sixtries.game.lexicon import Lexicon

# Model-written: words that guides and solvers recommend, and that people and models reach for.
WELL_KNOWN = """
    crane slate adieu audio stare raise arise trace crate salet tarse soare roate later arose
    irate about house heart apple hello world plate great least train react alert aisle ouija
    tears rates tares tales notes stone water table ocean piano radio mouse steam dream saint
    reast carte caret canoe louie aeros lares words games plant place light guess first start
"""
STRONG = 150  # words off the answer list that are taken for their letters, of each kind


def likely_openers(lexicon: Lexicon) -> list[str]:
    """All accepted words, likeliest first.

    The order: well-known openers; the dictionary words, and then the other words, that are off
    the answer list but have the commonest letters; the answers; the rest. Within each group a
    word ranks by how many answers hold each of its letters, summed.
    """
    holders = Counter(letter for word in lexicon.answers for letter in set(word))
    ranked = sorted(lexicon.guesses, key=lambda word: -sum(holders[c] for c in set(word)))
    answers, common = set(lexicon.answers), set(lexicon.common)
    groups = [
        [word for word in WELL_KNOWN.split() if word in lexicon.accepted],
        [word for word in ranked if word in common and word not in answers][:STRONG],
        [word for word in ranked if word not in common][:STRONG],
        [word for word in ranked if word in answers],
        ranked,
    ]
    return list(dict.fromkeys(word for group in groups for word in group))
