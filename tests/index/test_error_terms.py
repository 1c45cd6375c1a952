"""Error terms that the tests of whole methods do not see, each made large enough to."""

from fractions import Fraction

from flint import arb
from support import THREE, interval, sums

from keener.exact.numbers.balls import precision
from keener.series.control.budget import Budget
from keener.series.index.sandwich import periods
from keener.series.index.sandwich.spectrum import Spectrum


def test_a_short_sum_spans_the_gap_between_its_polynomials():
    truth = interval(sums(THREE, "types", 30).total)
    with precision(128):
        spectrum = Spectrum(THREE.law, Fraction(1), arb(0))
        found = periods.bracket(spectrum, periods.Integral(Fraction(64), 1, 64, 0), Budget(60))
    assert truth in interval(found.value)
    assert 1e-4 < interval(found.value).width < 1
