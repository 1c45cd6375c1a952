"""Values from separate programs and from plain enumeration, through the command."""

import json
import math
from fractions import Fraction
from pathlib import Path

import pytest

from keener import Enclosure, Interval

CASES = json.loads((Path(__file__).parent / "reference.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_reference_value(run, case):
    Path("problem.json").write_text(json.dumps(case["problem"]))
    verb, *options = case["command"].split()
    done = run(verb, "problem.json", *options, "--json")
    assert done.status == 0
    digits = int(options[options.index("--digits") + 1])
    for key, ends in case["values"].items():
        found = Enclosure.from_json(done.json[key])
        assert found.overlaps(Interval(*(math.inf if "Inf" in x else Fraction(x) for x in ends)))
        assert found.digits >= (3 if key == "regret" else digits)
