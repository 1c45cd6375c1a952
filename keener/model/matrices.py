"""A scoring matrix, and the law of its score for two letters drawn from a background."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from keener.exact.laws.finite import MAX_OUTCOMES, distribution
from keener.exact.laws.lattice import common_unit
from keener.exact.numbers.decimals import approximate
from keener.exact.numbers.errors import InputError, quoted
from keener.exact.numbers.reading import rational
from keener.model.families.lattice import Lattice

MAX_LETTERS = math.isqrt(MAX_OUTCOMES)

# In 100,000 residues. A. B. Robinson and L. R. Robinson, PNAS 88 (1991), 8880–8884, as tabulated
# by NCBI's BLAST in blast_stat.c, which is in the public domain.
_ROBINSON = {
    "A": 7805, "C": 1925, "D": 5364, "E": 6295, "F": 3856, "G": 7377, "H": 2199,
    "I": 5142, "K": 5744, "L": 9019, "M": 2243, "N": 4487, "P": 5203, "Q": 4264,
    "R": 5129, "S": 7120, "T": 5841, "V": 6441, "W": 1330, "Y": 3216,
}  # fmt: skip
_NEVER_NUCLEOTIDES = frozenset("EFLPQ")  # the other amino acids' letters are also codes for bases


class Background(NamedTuple):
    """Letters with their frequencies as they were given, and words for where they come from."""

    frequencies: Sequence[tuple[str, object]]
    source: str


class Alphabet:
    """The letters of a matrix. Case counts only if it tells two of them apart."""

    def __init__(self, letters: Sequence[str]) -> None:
        if len(letters) > MAX_LETTERS:
            raise InputError(f"a matrix may have at most {MAX_LETTERS} letters")
        if odd := [letter for letter in letters if not letter.isprintable()]:
            raise InputError(f"the letter {quoted(odd[0])} holds a control character")
        self._keeps_case = len({letter.upper() for letter in letters}) < len(set(letters))
        self.letters = self.distinct(letters, "the columns")

    def spelt(self, letter: str) -> str:
        return letter if self._keeps_case else letter.upper()

    def distinct(self, letters: Iterable[str], place: str) -> list[str]:
        counts = Counter(map(self.spelt, letters))
        for letter, count in counts.items():
            if count > 1:
                raise InputError(f"the letter {quoted(letter)} appears twice in {place}")
        return list(counts)


@dataclass(frozen=True)
class ScoringMatrix:
    alphabet: Alphabet
    scores: Mapping[tuple[str, str], Fraction]  # for every row and column
    own_background: Background | None = None

    def arm(self, background: Background | None) -> Lattice:
        """The scores under θ2, against their tilt."""
        background = background or self.own_background or self._default_background()
        frequencies = self._frequencies(background)
        shares = distribution(list(frequencies.values()), "background")
        law = self._score_law(dict(zip(frequencies, shares, strict=True)))
        _require_k(law, background.source)
        arm = Lattice(law, normalize=True)
        listed = " ".join(
            f"{letter}:{approximate(share, 8)}" for letter, share in frequencies.items()
        )
        rescaled = "" if sum(frequencies.values()) == 1 else ", rescaled to a sum of 1"
        arm.origin = f"The background is {background.source}{rescaled}: {listed}."
        return arm

    def _default_background(self) -> Background:
        letters = self.alphabet.letters
        if _NEVER_NUCLEOTIDES.intersection(letters):
            frequencies = [(letter, Fraction(n, 100_000)) for letter, n in _ROBINSON.items()]
            return Background(frequencies, "Robinson and Robinson's")
        for bases in ("ACGT", "ACGU"):
            if set(bases) <= set(letters):
                return Background([(base, Fraction(1, 4)) for base in bases], "uniform")
        raise InputError(
            "the letters are neither the amino acids nor A, C, G and T or U, "
            'so give a background, as in "A:0.6 B:0.4"'
        )

    def _frequencies(self, background: Background) -> dict[str, Fraction]:
        """Of the letters that count."""
        given = background.frequencies
        letters = self.alphabet.distinct((letter for letter, _ in given), "the background")
        frequencies = {}
        for letter, (_, written) in zip(letters, given, strict=True):
            if frequency := rational(written, f"background[{quoted(letter)}]"):
                if letter not in self.alphabet.letters:
                    raise InputError(
                        f"the matrix lacks {quoted(letter)}, a letter of the background, "
                        f"which is {background.source}"
                    )
                frequencies[letter] = frequency
        return frequencies

    def _score_law(self, shares: Mapping[str, Fraction]) -> dict[Fraction, int]:
        """The scores with whole weights, which need no reducing on the way."""
        denominator = math.lcm(*(share.denominator for share in shares.values()))
        counts = {letter: int(share * denominator) for letter, share in shares.items()}
        pairs: Counter[Fraction] = Counter()
        for row in counts:
            for column in counts:
                pairs[self.scores[row, column]] += counts[row] * counts[column]
        return pairs


def _require_k(law: Mapping[Fraction, int], source: str) -> None:
    """Karlin and Altschul's hypotheses: a negative mean, and a positive score."""
    if any(law):
        common_unit(law)  # which bounds the size of the mean
    mean = sum((score * weight for score, weight in law.items()), Fraction(0)) / sum(law.values())
    if mean < 0 < max(law):
        return
    cause = "no score is positive" if mean < 0 else "it needs a negative mean score"
    raise InputError(
        f"K does not exist, since {cause}. The mean is {approximate(mean, 6)}, "
        f"and the background is {source}"
    )
