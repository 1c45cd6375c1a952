"""Write the reference tables:  python tables/regenerate.py [FOLDER]"""

import sys
from pathlib import Path

import keener

TENTHS = [f"0.{k}" for k in range(1, 10)]
BERNOULLI = keener.grid(family="bernoulli", theta1=TENTHS, theta2=TENTHS)
SHIFTS = ["0.001", "0.01", *(f"{k / 10}" for k in range(1, 41))]
DISCOUNTS = ["0", *TENTHS, "0.95", "0.99", "0.999", "0.9999", "1"]

TABLES = {
    "bernoulli-index.csv": ("index", [c for c in BERNOULLI if c["theta1"] > c["theta2"]]),
    "normal-overshoot.csv": ("overshoot", keener.grid(family="normal", theta1=SHIFTS, theta2=0)),
    "threshold-by-discount.csv": (
        "threshold",
        keener.grid(A=keener.Bernoulli(0.7, 0.4), B=keener.Bernoulli(0.2, 0.6), discount=DISCOUNTS),
    ),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for name, (quantity, cases) in TABLES.items():
        table = keener.table(cases, quantity, digits=30)
        (folder / name).write_text(table.to_csv(), encoding="utf-8", newline="")
