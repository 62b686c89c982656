"""Propositional rules, which only test and set cells that they name outright.

A rule base may have thousands, so no code is written for each. One function examines them all, from their numbers.
"""

from typing import NamedTuple

from prodsys.ir.model import Assign, Bind, Rule
from prodsys.ir.terms import Apply, Const, Read, Term, Variable


class Proposition(NamedTuple):
    variable: Variable
    cell: int
    code: int
    holds: bool = True  # whether the cell has that code, or any other


class Propositional(NamedTuple):
    conditions: list[Proposition]
    effects: list[Proposition]  # each on another cell
    rank: int


def propositional(rule: Rule) -> Propositional | None:
    if rule.parameters or rule.cost.may_fail or type(rule.rank) is not Const:
        return None
    conditions, effects = [], {}
    for step in rule.steps:
        if type(step) is Bind or not (tested := _tested(step[0])):
            return None
        conditions.append(tested)
    for each in rule.effects:
        if type(each) is not Assign or type(each.position) is not Const or type(each.code) is not Const:
            return None
        cell = each.variable.first + int(each.position.value)
        effects[cell] = Proposition(each.variable, cell, int(each.code.value))
    is_clear = len(effects) == len(rule.effects)
    return Propositional(conditions, list(effects.values()), int(rule.rank.value)) if is_clear else None


def _tested(term: Term) -> Proposition | None:
    match term:
        case Read(variable, Const(position)):
            return Proposition(variable, variable.first + int(position), 1)
        case Apply("not", (Read(variable, Const(position)),)):
            return Proposition(variable, variable.first + int(position), 0)
        case Apply("==" | "!=" as name, (Read(variable, Const(position)), Const(int(code)))):
            return Proposition(variable, variable.first + int(position), code, name == "==")
    return None
