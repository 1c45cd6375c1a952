"""The layout of the source."""

import ast
import graphlib
import importlib.util
import os
import re
import sys
from pathlib import Path

from support import ROOT

# From the ground up. A module imports only from its own floor and those before it.
FLOORS = """
    version exact.numbers exact.laws series.control series.numerics series.laws series.arms
    series.fourier series.factor series.index series.maximum series.bandit series.risk
    model results quantities formulas formats workers tables checks proofs plots public cli __main__
""".split()  # noqa: SIM905


def source_files():
    """By module name, less the leading "keener"."""
    for top in ("exact", "series", "keener"):
        for folder, _, names in os.walk(ROOT / top):  # which does not follow the links
            for path in (Path(folder, name) for name in names if name.endswith(".py")):
                parts = path.relative_to(ROOT).with_suffix("").parts
                yield ".".join(parts[top == "keener" :]), path


SOURCE = dict(source_files())


def imported(module):
    """The full names that a module imports, also inside its functions."""
    package = f"keener.{module}".rpartition(".")[0]
    for node in ast.walk(ast.parse(SOURCE[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def own_imports(module):
    for name in imported(module):
        if name.startswith("keener."):
            parts = name.split(".")[1:]
            paths = (".".join(parts[:n]) for n in range(len(parts), 0, -1))
            yield next(m for path in paths for m in (path, f"{path}.__init__") if m in SOURCE)


def floor(module):
    return next(i for i, name in enumerate(FLOORS) if f"{module}.".startswith(f"{name}."))


def test_imports_point_down():
    inner = SOURCE.keys() - {"__init__", "exact.__init__", "series.__init__"}
    assert len(inner) > 100
    assert [(m, t) for m in inner for t in own_imports(m) if floor(t) > floor(m)] == []


def test_there_is_no_import_cycle():
    order = graphlib.TopologicalSorter({m: set(own_imports(m)) for m in SOURCE}).static_order()
    assert set(order) == SOURCE.keys()


def test_the_engine_neither_prints_nor_reads_files():
    for module in (m for m in SOURCE if m.startswith(("exact.", "series."))):
        assert not {name.partition(".")[0] for name in imported(module)} & {"click", "pathlib"}
        assert not re.search(r"\b(print|open)\(", SOURCE[module].read_text(encoding="utf-8"))


def test_the_checker_uses_the_standard_library_alone():
    libraries = {name.partition(".")[0] for name in imported("proofs.checker")}
    assert libraries <= sys.stdlib_module_names


def test_no_module_uses_the_cached_property_that_locks():
    users = [module for module in SOURCE if "functools.cached_property" in imported(module)]
    assert users == ["exact.numbers.locks"]  # for the type checker only
