"""What a paper calls each input and quantity. Any other column is headed by its own name."""

import re
from typing import NamedTuple

from keener.formats.cells import INPUT_COLUMNS
from keener.quantities.catalogue import known_output
from keener.results.latex import text_latex


class Name(NamedTuple):
    """`words` are LaTeX text, and `symbol` is mathematics. Either may be empty."""

    words: str
    symbol: str = ""

    @property
    def heading(self) -> str:
        return f"${self.symbol}$" if self.symbol else self.words

    @property
    def phrase(self) -> str:
        return "~".join(filter(None, (self.words, self.symbol and f"${self.symbol}$")))


WORDS = {
    **{name: name.title() for name in ("bernoulli", "poisson", "thompson")},
    "negbin": "negative binomial",
    "theta1": r"$\theta_1$",
    "theta2": r"$\theta_2$",
}

_INPUTS = {
    "theta1": Name("", r"\theta_1"),
    "theta2": Name("", r"\theta_2"),
    "sd": Name("", r"\sigma"),
    "c1": Name("cost", "c_1"),
    "c2": Name("cost", "c_2"),
    "discount": Name("discount", r"\beta"),
    "own_discount": Name("discount", r"\beta"),
    "smooth": Name("noise", r"\varepsilon"),
    "prior": Name("prior", r"\xi"),
    "policy_threshold": Name("rule's threshold", "t"),
    "pulls": Name("horizon", "n"),
    "alarm_cost": Name("alarm cost"),
    "sample_cost": Name("sample cost"),
    "tail_at": Name("level", "x"),
    "percentile": Name("percentile", "p"),
    "walk": Name("step"),
}

# In these, <W> stands for the letter of the index, and <n> for the number in a name such as up[2].
_QUANTITIES = {
    "threshold": Name("threshold", r"\xi^*"),
    "odds": Name("odds", r"\xi^*/(1-\xi^*)"),
    "index": Name("index", "<W>"),
    "index_A": Name("index", "<W>_A"),
    "index_B": Name("index", "<W>_B"),
    "log_ratio": Name("effect of the noise", r"\log(<W>_\varepsilon/<W>)"),
    "below[]": Name("probability", "P(S_{<n>}<0)"),
    "tie[]": Name("probability", "P(S_{<n>}=0)"),
    "above[]": Name("probability", "Q(S_{<n>}>0)"),
    "term[]": Name("term", "m_{<n>}"),
    "posterior": Name("posterior"),
    "risk": Name("risk", "R"),
    "f1": Name(r"expected pulls of B under $\theta_1$", "f_1"),
    "f2": Name(r"expected pulls of A under $\theta_2$", "f_2"),
    "regret": Name("regret", "R-R^*"),
    "reward": Name("expected reward", "U"),
    "bayes_risk": Name("least risk", "R^*"),
    "f1_jump": Name("jump", r"\Delta f_1"),
    "f2_jump": Name("jump", r"\Delta f_2"),
    "horizon_threshold": Name("threshold", r"\xi^*_n"),
    "horizon_risk": Name("least risk", "R^*_n"),
    "up_strict": Name(r"expected time to $S_n>0$ under $\theta_1$", "T_{>}"),
    "up_weak": Name(r"expected time to $S_n\ge0$ under $\theta_1$", r"T_{\ge}"),
    "down_strict": Name(r"expected time to $S_n<0$ under $\theta_2$", "T_{<}"),
    "down_weak": Name(r"expected time to $S_n\le0$ under $\theta_2$", r"T_{\le}"),
    "spacing": Name("spacing of the lattice", r"\log r"),
    "up[]": Name("ascending ladder mass", "g^+_{<n>}"),
    "down[]": Name("descending ladder mass", "g^-_{<n>}"),
    "up_renewal[]": Name("ascending renewal mass", "u^+_{<n>}"),
    "down_renewal[]": Name("descending renewal mass", "u^-_{<n>}"),
    "overshoot": Name("overshoot constant", r"\nu"),
    "lambda": Name("Karlin--Altschul parameter", r"\lambda"),
    "H": Name("relative entropy", "H"),
    "K": Name("Karlin--Altschul constant", "K"),
    "L": Name("Lorden number", "L"),
    "kl_12": Name("Kullback--Leibler information", "I_{12}"),
    "kl_21": Name("Kullback--Leibler information", "I_{21}"),
    "chernoff": Name("Chernoff information", "I_C"),
    "boundary": Name("stopping boundary", "b"),
    "false_alarm": Name("probability of a false alarm", r"\alpha"),
    "sample_size": Name("expected sample size", "E_2N"),
    "max_tail": Name("tail of the maximum", "P(M>x)"),
    "max_percentile": Name("percentile of the maximum", "M_p"),
    "max_zero": Name("atom of the maximum", "P(M=0)"),
    "max_mean": Name("mean of the maximum", r"E\,M"),
    "max_variance": Name("variance of the maximum", r"\mathrm{Var}\,M"),
    "lundberg": Name("Lundberg exponent", r"\gamma"),
    "cramer": Name(r"Cram\'er constant", "C"),
    **{f"up_moment_{k}": Name("ladder moment", rf"\mu^+_{k}") for k in range(1, 5)},
    **{f"down_moment_{k}": Name("ladder moment", rf"\mu^-_{k}") for k in range(1, 5)},
    "up_rho": Name("Siegmund correction", r"\rho_+"),
    "down_rho": Name("Siegmund correction", r"\rho_-"),
}


def input_name(column: str) -> Name:
    if column not in INPUT_COLUMNS:
        # A column of the user's own values must not pass for ours.
        return Name(text_latex(column) + (" as given" if known_output(column) else ""))
    arm, _, key = column.rpartition(".")
    words, symbol = _INPUTS.get(key, Name(text_latex(key)))
    if not arm:
        return Name(words, symbol)
    if symbol:
        return Name(words, f"{symbol}^{arm}")
    return Name(f"arm {arm}" if key == "family" else f"{words} of {arm}")


def quantity_name(quantity: str, discounted: bool) -> Name:
    stem, _, place = quantity.removesuffix("]").partition("[")
    words, symbol = _QUANTITIES.get(f"{stem}[]" if place else stem, Name(text_latex(quantity)))
    if discounted:
        words = re.sub("^expected (?=pulls|time)", "expected discounted ", words)
    return Name(words, symbol.replace("<n>", place).replace("<W>", "V" if discounted else "W"))
