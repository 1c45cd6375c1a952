"""A certificate's argument as a LaTeX document."""

import re
from collections.abc import Iterable, Iterator, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from typing import Any, NamedTuple

from keener.exact.numbers import decimals
from keener.exact.numbers.rationals import from_text, text
from keener.formats.files import FilePath
from keener.proofs import checker, wording
from keener.proofs.certificates import certificate_of
from keener.proofs.checker import Bounds, Data
from keener.results.latex import number_latex
from keener.version import __version__

_SYMBOLS = {"threshold": r"\xi^*", "index": "V_A", "index_A": "V_A", "index_B": "V_B"}
_SIGNS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
_SETTINGS = {"discount": r"\beta", "c1": "c_1", "c2": "c_2"}
_UNBROKEN_DIGITS = 30


class Piece(NamedTuple):
    """A range of discounts, with each arm's bounds there and the witnesses that give them."""

    discounts: Bounds
    indices: dict[str, Bounds]
    witnesses: dict[str, list[Data]]
    rule: str | None = None
    smaller: str | None = None  # the arm with the smaller index, if the rule shows only that


def lemma(certificate: Mapping[str, Any] | FilePath) -> str:
    """Check a certificate or its file, and return a LaTeX document that proves its claim.

    The document needs no packages. Run LaTeX twice, for its references.

    >>> import keener
    >>> problem = keener.Problem(keener.Bernoulli(0.7, 0.4), keener.Bernoulli(0.2, 0.6))
    >>> "begin{lemma}" in keener.lemma(keener.certify(problem, "threshold > 5/8"))
    True
    """
    data = certificate_of(certificate)
    checker.verify(data)
    quantity, sides = checker.read_claim(data["claim"])
    setting = [wording.INDEX, wording.PROBLEM] if quantity == "threshold" else [wording.INDEX]
    return _filled(
        wording.DOCUMENT,
        setting="\n\n".join(setting),
        hypotheses=_hypotheses(data["problem"], quantity),
        statement=_statement(quantity, sides),
        proof="\n\n".join(_proof(data["problem"], data["witness"], quantity, sides)),
        digest=data["sha256"][:16],
        version=__version__,
    )


def _filled(template: str, **values: str) -> str:
    return re.sub(r"@(\w+)", lambda match: values[match[1]], template)


# ---- Numbers. Only what the checker reads as a number gets into the document.


def _typeset(written: str) -> str:
    """A line may break between the groups of a long number's digits."""

    def grouped(digits: re.Match[str]) -> str:
        return r"\gap ".join(re.findall(r"\d{1,5}", digits[0]))

    if len(written) <= _UNBROKEN_DIGITS:
        return "{" + number_latex(written) + "}"
    return number_latex(re.sub(r"\d{6,}", grouped, written))


def _exact(number: Fraction) -> str:
    return _typeset(decimals.shortest(number))


def _number(written: str) -> str:
    return _exact(checker.number(written, "number"))


def _numbers(written: Iterable[str]) -> str:
    return ", ".join(f"${_number(x)}$" for x in written)


def _range(ends: Bounds) -> str:
    return rf"[{_exact(ends[0])},\allowbreak {_exact(ends[1])}]"


def _value(data: Data, key: str) -> str:
    low, high = checker.ends_at(data, key)
    return f"${_exact(low)}$" if low == high else f"anywhere in ${_range((low, high))}$"


def _equation(symbol: str, ends: Bounds) -> str:
    low, high = ends
    return f"${symbol} = {_exact(low)}$" if low == high else rf"${symbol} \in {_range(ends)}$"


def _listed(phrases: list[str]) -> str:
    *most, last = phrases
    return f"{', '.join(most)} and {last}" if most else last


# ---- The statement


def _hypotheses(problem: Data, quantity: str) -> str:
    arms = [f"Let ${name}$ observe {_arm(problem[name])}." for name in checker.ARMS_OF[quantity]]
    keys = _SETTINGS if quantity == "threshold" else ["discount"]
    settings = [_equation(_SETTINGS[key], checker.ends_at(problem, key)) for key in keys]
    return "\n".join([*arms, f"Let {_listed(settings)}."])


def _arm(arm: Data) -> str:
    if arm["family"] == "lattice":
        return (
            f"one of the scores {_numbers(arm['steps'])}. Its two laws are, in either order, the "
            f"one with the masses {_numbers(arm['steps'].values())}, and the one that multiplies "
            r"the mass of each score $x$ by $e^{\lambda x}$, where $\lambda \ne 0$ makes the "
            "products sum to $1$"
        )
    if arm["family"] == "categorical":
        return (
            f"one of ${len(arm['theta1'])}$ outcomes, with the probabilities "
            rf"{_numbers(arm['theta1'])} under $\theta_1$ and {_numbers(arm['theta2'])} under "
            r"$\theta_2$"
        )
    observed, parameter = wording.FAMILIES[arm["family"]]
    values = {key: _value(arm, key) for key in checker.KEYS[arm["family"]]}
    return (
        rf"{_filled(observed, **values)}, with {parameter} {values['theta1']} under $\theta_1$ "
        rf"and {values['theta2']} under $\theta_2$"
    )


def _statement(quantity: str, sides: checker.Inequalities) -> str:
    """Its numbers stand as the author wrote them."""
    sign, bound = sides[-1]
    if quantity == checker.DIFFERENCE:
        return f"V_A {_SIGNS[sign]} V_B"
    right = f"{_SYMBOLS[quantity]} {_SIGNS[sign]}"
    if len(sides) == 1:
        return f"{right} {_typeset(bound)}"
    lower_sign, lower = sides[0]
    return _between(lower, f"{_SIGNS[lower_sign.replace('>', '<')]} {right}", bound)


def _between(lower: str, middle: str, upper: str) -> str:
    """Long numbers get lines of their own."""
    is_long = max(len(lower), len(upper)) > _UNBROKEN_DIGITS
    return (r"$\\ $" if is_long else " ").join([_typeset(lower), middle, _typeset(upper)])


# ---- The proof


def _proof(
    problem: Data, witness: Data, quantity: str, sides: checker.Inequalities
) -> Iterator[str]:
    """Its paragraphs. Each method is argued once, however often it is used."""
    yield wording.MINIMA
    if "twins" in witness:
        yield wording.TWINS + (f"\n{wording.TWINS_THRESHOLD}" if quantity == "threshold" else "")
        return
    names = checker.ARMS_OF[quantity]
    is_box = "pieces" in witness
    if is_box:
        yield _corners(problem, names)
    pieces = list(_pieces(problem, witness, quantity))
    yield from dict.fromkeys(_rule(problem, piece, quantity) for piece in pieces if piece.rule)
    uses = [
        (its_own["method"], problem[name]["family"])
        for piece in pieces
        for name, witnesses in piece.witnesses.items()
        for its_own in witnesses
    ]
    for method in dict.fromkeys(method for method, _ in uses):
        yield _argument(method, [family for used, family in uses if used == method])
    lines = [
        _order(problem, piece, piece.smaller)
        if piece.smaller
        else _bounds(problem, piece, quantity, sides, is_box)
        for piece in pieces
    ]
    conclusion = wording.THRESHOLD_FOLLOWS if quantity == "threshold" else wording.FOLLOWS
    yield _filled(wording.BOUNDS, items="\n".join(lines), conclusion=conclusion)


def _ranged(problem: Data, names: str) -> list[str]:
    """The arms that have a range of parameters."""
    return [
        name
        for name in names
        if problem[name]["family"] in wording.GARBLINGS
        and any(map(checker.is_range, problem[name].values()))
    ]


def _corners(problem: Data, names: str) -> str:
    sentences = [wording.DISCOUNTS]
    ranged = _ranged(problem, names)
    if ranged:
        sentences.append(wording.GARBLING)
        sentences += dict.fromkeys(wording.GARBLINGS[problem[name]["family"]] for name in ranged)
    for name in ranged:
        weakest, strongest = checker.corners(problem[name], checker.Meter())
        sentences.append(
            f"The weakest case of ${name}$ has {_corner(weakest)}, and the strongest has "
            f"{', or else '.join(map(_corner, strongest))}."
        )
    return "\n".join([*sentences, wording.PIECES if ranged else wording.ENDS])


def _corner(arm: Data) -> str:
    pair = f"${_number(arm['theta1'])}$ against ${_number(arm['theta2'])}$"
    return f"{pair} with standard deviation ${_number(arm['sd'])}$" if "sd" in arm else pair


def _rule(problem: Data, piece: Piece, quantity: str) -> str:
    paragraph = r"\medskip\noindent" + wording.RULES[str(piece.rule)]
    if piece.smaller is None:
        return paragraph
    sentences = [paragraph]
    if piece.rule == "blackwell":
        is_normal = problem["A"]["family"] == "normal"
        sentences.append(wording.NORMAL_ORDER if is_normal else wording.FINITE_ORDER)
    if quantity == "threshold":
        sentences.append(wording.LARGER_IS_POSITIVE)
    return _filled(
        "\n".join(sentences),
        smaller=piece.smaller,
        larger=checker.ORDERS[piece.smaller],
        extreme="least" if piece.smaller == "A" else "most",
    )


def _argument(method: str, families: list[str]) -> str:
    sentences = [r"\medskip\noindent" + wording.METHODS[method]]
    if method == "fourier":
        sentences += dict.fromkeys(f"For {wording.TRANSFORMS[family]}." for family in families)
    return "\n".join(sentences)


def _pieces(problem: Data, witness: Data, quantity: str) -> Iterator[Piece]:
    names = checker.ARMS_OF[quantity]
    meter = checker.Meter()
    if "pieces" not in witness:
        beta = checker.number_at(problem, "discount")
        indices = {name: checker.index(problem[name], beta, witness[name], meter) for name in names}
        yield Piece((beta, beta), indices, {name: [witness[name]] for name in names})
        return
    for discounts, piece in checker.pieces_of(problem, witness):
        indices = checker.indices_over(problem, quantity, discounts, piece, meter)
        rule = piece.get("rule")
        smaller = piece["smaller"] if rule in ("slope", "blackwell") else None
        found = Piece(discounts, indices, {}, rule, smaller)
        for name in "" if rule == "blackwell" else smaller or names:
            weakest = [piece[name]["weakest"]] if "weakest" in piece[name] else []
            found.witnesses[name] = [*weakest, *piece[name].get("strongest", [])]
        yield found


def _order(problem: Data, piece: Piece, smaller: str) -> str:
    """The item of a piece whose rule orders the indices."""
    larger = checker.ORDERS[smaller]
    reason = "the test for Blackwell's order holds"
    if _ranged(problem, "AB"):
        reason += f" for each strongest case of ${smaller}$ against the weakest of ${larger}$"
    if piece.rule == "slope":
        weakest, _ = checker.corners(problem[larger], checker.Meter())
        reason = (
            rf"$V_{smaller} \le (1 - b)(1 + bs)$ at $b = {_exact(piece.discounts[1])}$, "
            f"with $s = {_exact(checker.slope(weakest, checker.Meter()))}$"
        )
    discounts = _equation(_SETTINGS["discount"], piece.discounts)
    return rf"\item {discounts}: $V_{smaller} \le V_{larger}$, since {reason}."


def _bounds(
    problem: Data, piece: Piece, quantity: str, sides: checker.Inequalities, is_box: bool
) -> str:
    """One item for each arm, or in a box for each piece."""
    phrases = []
    for name, (low, high) in _short_bounds(problem, piece.indices, quantity, sides).items():
        symbol = f"U_{name}" if piece.rule == "scaled" else f"V_{name}"
        bounds = _between(low, rf"\le {symbol} \le", high)
        if low == high:
            bounds = f"{symbol} = {_typeset(low)}"
        reason = "" if is_box else f", by {_method(*piece.witnesses[name])}"
        phrases.append(f"${bounds}${reason}")
    if not is_box:
        return "\n".join(rf"\item {phrase}." for phrase in phrases)
    discounts = _equation(_SETTINGS["discount"], piece.discounts)
    return rf"\item {discounts}: {_listed(phrases)}."


def _method(witness: Data) -> str:
    name = wording.METHOD_NAMES[witness["method"]]
    match witness["method"]:
        case "states":
            return rf"{name} with $\varepsilon = 2^{{-{witness['bits']}}}$"
        case "boundary":
            return f"{name} with $N = {witness['terms']}$"
        case "fourier":
            return f"{name} with $k = {witness['k']}$ and $J = {len(witness['counts']) - 1}$"
    return name


def _short_bounds(
    problem: Data, indices: dict[str, Bounds], quantity: str, sides: checker.Inequalities
) -> dict[str, tuple[str, str]]:
    """Rounded outward to few digits, but so that the claim follows from the printed numbers."""
    digits = 4
    while digits <= checker.MAX_LENGTH:
        short = {name: _rounded(bounds, digits) for name, bounds in indices.items()}
        printed = {name: (from_text(low), from_text(high)) for name, (low, high) in short.items()}
        if checker.follows(sides, checker.combine(problem, quantity, printed)):
            return short
        digits += 1 + digits // 20
    return {name: (text(low), text(high)) for name, (low, high) in indices.items()}


def _rounded(bounds: Bounds, digits: int) -> tuple[str, str]:
    low, high = bounds
    if low == high and len(text(low)) <= _UNBROKEN_DIGITS:
        return decimals.shortest(low), decimals.shortest(low)
    lower = decimals.rounded(low, digits, ROUND_FLOOR)
    upper = decimals.rounded(high, digits, ROUND_CEILING)
    return decimals.written(lower), decimals.written(upper)
