"""Certified intervals for Keener's two-armed bandit and for Spitzer series.

>>> import keener
>>> problem = keener.Problem(keener.Bernoulli(0.7, 0.4), keener.Bernoulli(0.2, 0.6))
>>> keener.threshold(problem, decimals=10).rounded(10)
Decimal('0.6315243046')
"""

import os.path as _path
import typing as _typing

# In a checkout, exact/ and series/ stand beside this package, and git may not have made the links.
if not _path.isdir(_path.join(__path__[0], "exact")):
    __path__.append(_path.dirname(__path__[0]))

if _typing.TYPE_CHECKING:
    from keener.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The library is loaded at its first use, so that a command loads only what it runs."""
        _load()
        if name in ("LargestRoot", "exp"):  # functions in formulas, which need sympy
            from keener.exact.numbers.locks import imported

            return imported(f"keener.formulas.roots:{name}")
        if name not in globals():
            raise AttributeError(f"module 'keener' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        _load()
        return list(globals())

    def _load() -> None:
        from keener.exact.numbers.locks import imported, make_forks_wait_for_imports

        make_forks_wait_for_imports()
        public = imported("keener.public")
        globals().update({name: getattr(public, name) for name in ["__all__", *public.__all__]})
