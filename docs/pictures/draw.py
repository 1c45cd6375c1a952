"""Draw the manual's pictures again:  python docs/pictures/draw.py"""

from pathlib import Path

import keener
from keener import Bernoulli, Problem

HERE = Path(__file__).parent
PAGES = Problem(Bernoulli(0.03, 0.03), Bernoulli(0.025, 0.035), discount=0.99999, rewards=True)
EVERYDAY = keener.load(HERE.parents[1] / "examples" / "bernoulli.toml")
TWO_RULES = "myopic", "thompson"

pictures = {
    "risk": keener.plot_risk(PAGES, rules=TWO_RULES),
    "regret": keener.plot_risk(EVERYDAY, rules=TWO_RULES, regret=True),
    "convergence": keener.plot_convergence(Bernoulli(0.030, 0.031)),
    "threshold": keener.plot_threshold(Problem(Bernoulli(0.7, 0.3), Bernoulli(0.3, 0.01))),
    "tail": keener.plot_tail("erlang(2, 2) - erlang(2, 1.98)"),
}
pictures["risk"].set(yscale="log", ylim=(0.3, 1000), ylabel="conversions lost")
pictures["risk"].legend(frameon=False, loc="lower center")
pictures["regret"].legend(frameon=False, loc="upper right", bbox_to_anchor=(0.6, 0.7))
for name, axes in pictures.items():
    axes.figure.savefig(HERE / f"{name}.png", dpi=130, metadata={"Software": None})
