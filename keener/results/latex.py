"""Numbers, text and tables as LaTeX, for notebooks and papers."""

import re
import unicodedata

from keener.exact.numbers.algebraic import Algebraic
from keener.exact.numbers.locks import IMPORTING
from keener.version import __version__

_MOST_FLOATING_ROWS = 30
_LONGEST_CLOSED_FORM = 300
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_SIGNS = {
    letter: f"\\{name}"
    for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK.split(), strict=True)
} | {"−": "-", "·": r"\cdot", "×": r"\times", "±": r"\pm", "≤": r"\le", "≥": r"\ge", "∞": r"\infty"}
_ESCAPES = {
    **{ord(character): f"\\{character}" for character in "#$%&_{}"},
    **{ord(character): f"${character}$" for character in "<>|"},
    ord("\\"): r"\textbackslash{}",
    ord("^"): r"\^{}",
    ord("~"): r"\~{}",
    ord("–"): "--",
    ord("—"): "---",
    **{ord(character): "'" for character in "‘’"},
    **{ord(character): f"${command}$" for character, command in _SIGNS.items()},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def number_latex(written: str) -> str:
    powers = re.sub(r"e\+?(-?\d+)", r" \\times 10^{\1}", re.sub(r"e\+0\b", "", written))
    return powers.replace("inf", r"\infty").replace("±", r"\pm")


def text_latex(text: str) -> str:
    """Text that LaTeX prints, and does not run."""
    escaped = re.sub(r"\s+", " ", text).translate(_ESCAPES)
    return re.sub(r"[^ -~À-Ïà-ïÑ-Öñ-öØ-Ýø-ýßŁłŒœ]", lambda match: _spelt_out(match[0]), escaped)


def _spelt_out(character: str) -> str:
    """A letter with its accent, or else the code of a character that plain LaTeX lacks."""
    parts = unicodedata.normalize("NFD", character)
    letter, marks = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and (accent := _ACCENTS.get(marks)):
        return f"\\{accent}{{{letter}}}"
    return f"(U+{ord(character):04X})"


def closed_form_latex(exact: Algebraic, value: str) -> str:
    """The digits in `value`, with the closed form if it is short."""
    if len(str(exact)) > _LONGEST_CLOSED_FORM:
        return value
    with IMPORTING:
        import sympy

    if exact.degree <= 2:
        return f"{sympy.latex(exact.to_sympy())} = {value}"
    polynomial = sympy.Poly(exact.coefficients[::-1], sympy.Symbol("x")).as_expr()
    return rf"{value}, \text{{ a root of }} {sympy.latex(polynomial)}"


def table_latex(columns: list[list[str]], caption: str, label: str | None) -> str:
    """Each column starts with its heading. The cells and the caption are LaTeX already."""
    caption = rf"\caption{{{caption}}}"
    if label:
        caption += rf"\label{{{re.sub('[^A-Za-z0-9:_.-]', '-', label)}}}"
    return "\n".join(_environment(columns, caption)) + "\n"


def _environment(columns: list[list[str]], caption: str) -> list[str]:
    """A float, which also suits a paper in two columns, or for many rows a longtable."""
    alignment = "".join(_alignment(column[1:]) for column in columns)
    # The braces keep a leading [ or * from being read as part of the command before it.
    heading, *body = (
        re.sub(r"^(?=[\[*(])", "{}", " & ".join(cells)) + r" \\"
        for cells in zip(*columns, strict=True)
    )
    top = [r"\toprule", heading, r"\midrule"]
    if len(body) <= _MOST_FLOATING_ROWS:
        return [
            rf"% Written by keener {__version__}. It needs \usepackage{{booktabs}}.",
            r"\begin{table}[htbp]\centering",
            rf"{caption}\medskip",
            rf"\begin{{tabular}}{{{alignment}}}",
            *top,
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    return [
        rf"% Written by keener {__version__}. It needs \usepackage{{booktabs,longtable}}.",
        rf"\begin{{longtable}}{{{alignment}}}",
        rf"{caption}\\",
        *top,
        r"\endfirsthead",
        *top,
        r"\endhead",
        *body,
        r"\bottomrule",
        r"\end{longtable}",
    ]


def _alignment(cells: list[str]) -> str:
    """Flush right where that lines up the decimal points."""
    decimals = (re.match(r"\$-?\d*(\.?\d*)\$", cell) for cell in cells if re.search(r"\w", cell))
    places = {len(number[1]) if number else None for number in decimals}
    return "r" if len(places) == 1 and None not in places else "l"
