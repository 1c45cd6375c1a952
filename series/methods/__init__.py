"""The ways to sum a Spitzer series, by the name that forces each."""

from series.methods.closed import Lambert, OneSided
from series.methods.contour import Contour
from series.methods.counts.blocks import Blocks
from series.methods.counts.walk import Walk
from series.methods.direct import Direct
from series.methods.normal import Erfc, Zeta
from series.methods.roots import Roots
from series.methods.sandwich import Sandwich
from series.methods.squeeze import Squeeze
from series.methods.types import Types
from series.spitzer import Method

METHODS: dict[str, type[Method]] = {
    method.name: method
    for method in (
        OneSided,
        Lambert,
        Roots,
        Walk,
        Blocks,
        Zeta,
        Erfc,
        Contour,
        Types,
        Sandwich,
        Direct,
        Squeeze,
    )
}
