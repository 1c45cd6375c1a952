"""Matrix products on a BLAS that sets error flags after a correct result, as Apple's does."""

import subprocess
import sys

import numpy as np
import pytest

from keener.series.control.budget import Budget
from keener.series.numerics.doubles import product
from keener.series.numerics.fft import convolve

# keener is compiled afresh, with each a @ b followed by operations that set every flag.
WITH_FLAGS = """
import ast, builtins, importlib.machinery, numpy as np

def flagged(result):
    if np.asarray(result).dtype.kind in "fc":
        np.array([1, 0, 1e300, 1e-300]) / np.array([0, 0, 1e-300, 1e300])
    return result

class Flagging(ast.NodeTransformer):
    def visit_BinOp(self, node):
        self.generic_visit(node)
        is_product = isinstance(node.op, ast.MatMult)
        return ast.Call(ast.Name("flagged", ast.Load()), [node], []) if is_product else node

def get_code(loader, name, usual=importlib.machinery.SourceFileLoader.get_code):
    if not name.startswith("keener."):
        return usual(loader, name)
    tree = Flagging().visit(ast.parse(loader.get_data(loader.path)))
    return compile(ast.fix_missing_locations(tree), loader.path, "exec")

builtins.flagged = flagged
importlib.machinery.SourceFileLoader.get_code = get_code
import keener
weak = keener.Problem(keener.Bernoulli(0.03, 0.031), keener.Bernoulli(0.02, 0.022))
print(keener.risk(weak, prior=0.5, digits=6, time_limit=20).risk.digits)
"""


def test_spurious_flags_cost_the_risk_no_digit():
    done = subprocess.run([sys.executable, "-c", WITH_FLAGS], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) >= 6


@pytest.mark.parametrize("row", [[1e300, 1], [1e300, -1e300], [np.nan, 0], [1e300j, 0]])
def test_a_real_overflow_is_seen(row):
    with pytest.raises(ArithmeticError):
        product(np.array([row, [1, 1]]), np.full((2, 2), 1e300))


@pytest.mark.parametrize("entry", [1e153, 1e200, np.nan])
def test_a_real_overflow_in_a_convolution_is_seen(entry):
    first = np.full(4**6, entry, dtype=np.complex128)
    with pytest.raises(ArithmeticError):
        convolve(first, first.copy(), Budget(60))
