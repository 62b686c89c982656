"""`how`: the proof of a fact at the end of a line of moves."""

from collections.abc import Sequence

from attrs import evolve

from prodsys.chaining.history import replayed
from prodsys.chaining.proofs import Proof, prove
from prodsys.errors import Diagnostic, InputError
from prodsys.ir.model import Cells
from prodsys.language.syntax import Expr
from prodsys.language.text import make_source
from prodsys.results.answers import Result
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import AND_OR
from prodsys.solving.replay import read_moves


def asked_of(rules: object, expression: str) -> Expr:
    """The expression, checked before any work is done."""
    if not isinstance(rules, RuleSet):
        raise InputError("`how` needs a rule file")
    rules.file.require_rules("`how`")
    if rules.kind == AND_OR:
        raise InputError(Diagnostic("`how` follows one line of moves, and this file has `split` or `outcome`"))
    return rules._rule_base.expression(make_source("<expression>", expression))


def proof_after(rules: RuleSet, start: Cells, moves: Sequence[int], node: Expr) -> Proof:
    return prove(rules._rule_base, replayed(rules._rule_base, start, moves), node)


def with_proof(result: Result, rules: RuleSet, node: Expr) -> Result:
    if result.changes:
        return evolve(result, proof=prove(rules._rule_base, result.changes.history, node))
    path = result.plans[0] if result.plans else result.trail if result.direction == "forward" else None
    if path is None:
        return evolve(result, notes=(*result.notes, "There are no moves for `--how` to follow."))
    return evolve(result, proof=proof_after(rules, path.states[0]._cells, read_moves(rules, path.moves), node))
