"""The ways to sum a Spitzer series, by the name that forces each."""

from collections.abc import Iterator, Mapping

from keener.exact.numbers.locks import imported

from .spitzer import SumMethod

_HOMES = {
    "one-sided": "closed:OneSided",
    "lambert": "closed:Lambert",
    "roots": "roots:Roots",
    "walk": "counts.stepwise:TermByTerm",
    "chunks": "counts.chunks:Chunks",
    "blocks": "counts.blocks:Blocks",
    "zeta": "normal:Zeta",
    "erfc": "normal:Erfc",
    "contour": "contour:Contour",
    "types": "types:Types",
    "sandwich": "sandwich:Sandwich",
    "direct": "direct:Direct",
    "fourier": "fourier:Fourier",
    "squeeze": "squeeze:Squeeze",
}


class LazyMethods(Mapping[str, type[SumMethod]]):
    """Each is loaded when it is asked for, and the scheduler stops asking at a quick one."""

    def __getitem__(self, name: str) -> type[SumMethod]:
        method: type[SumMethod] = imported(f"{__name__}.{_HOMES[name]}")
        return method

    def __iter__(self) -> Iterator[str]:
        return iter(_HOMES)

    def __len__(self) -> int:
        return len(_HOMES)


METHODS = LazyMethods()
