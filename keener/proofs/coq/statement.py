"""The text of Claim.v. Its theorem uses only Spec.v and Coq's standard library."""

from keener.model.problem import Problem
from keener.proofs.claims import Claim, Inequality
from keener.proofs.coq.arms import ListedArm, literal, quotient
from keener.proofs.coq.witnesses import CoqWitness
from keener.version import __version__

_FILE = """\
(* Written by keener {version}. To know what is proved, read Spec.v and the theorem below.
   Its proof only says how to compute: no choice there can make a false statement pass. *)
From Coq Require Import QArith Reals List.
From Keener Require {modules}.
From Keener Require Import Spec.
Import ListNotations.
Open Scope R_scope.

Theorem claim :
{statement}.
Proof.
  {tactic}
{witnesses}.
Qed.

Check claim.
"""


def claim_file(
    problem: Problem, claim: Claim, arms: dict[str, ListedArm], witnesses: dict[str, CoqWitness]
) -> str:
    names = claim.arms
    definitions = {name: arms[name].term for name in names} | {"beta": literal(problem.discount)}
    if claim.quantity == "threshold":
        tactic = "ThresholdClaims.prove_threshold"
        definitions |= {"c1": literal(problem.c1), "c2": literal(problem.c2)}
        conclusion = (
            "exists xi, threshold A B beta c1 c2 xi /\\ bayes_threshold A B beta c1 c2 xi /\\\n"
            f"    {_inequalities('xi', claim)}"
        )
    elif claim.compares_indices:
        tactic = "IndexClaims.prove_order"
        (side,) = claim.inequalities
        smaller, larger = names = "BA" if side.is_lower else "AB"
        conclusion = (
            f"exists V{smaller} V{larger}, index {smaller} beta V{smaller} /\\ "
            f"index {larger} beta V{larger} /\\ V{smaller} {_less(side)} V{larger}"
        )
    else:
        tactic = "IndexClaims.prove_index"
        conclusion = f"exists V, index {names} beta V /\\ {_inequalities('V', claim)}"
    lines = [f"let {name} := {term} in" for name, term in definitions.items()]
    modules = {module for witness in witnesses.values() for module in witness.modules}
    return _FILE.format(
        version=__version__,
        modules=" ".join([*sorted(modules), tactic.partition(".")[0]]),
        statement="\n".join(f"  {line}" for line in [*lines, conclusion]),
        tactic=tactic,
        witnesses="\n".join(f"    ({witnesses[name].term})" for name in names),
    )


def bound_literal(side: Inequality) -> str:
    """A bound that was written as a fraction stays one."""
    return quotient(side.bound) if "/" in side.written else literal(side.bound)


def _inequalities(variable: str, claim: Claim) -> str:
    chain = variable
    for side in claim.inequalities:
        if side.is_lower:
            chain = f"{bound_literal(side)} {_less(side)} {chain}"
        else:
            chain = f"{chain} {_less(side)} {bound_literal(side)}"
    return chain


def _less(side: Inequality) -> str:
    return "<" if side.is_strict else "<="
