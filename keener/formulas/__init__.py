"""Formulas in symbols; see docs/methods/formulas.md. Only `result` loads without sympy."""
