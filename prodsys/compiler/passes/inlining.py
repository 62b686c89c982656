"""Writing out small names, so that whole chains can be tabulated, and dropping checks that tables prove needless."""

from collections.abc import Sequence
from functools import partial

from prodsys.compiler.nests import Nest, Require, Step
from prodsys.compiler.passes.tables import Tabulator
from prodsys.compiler.work import work
from prodsys.ir import build
from prodsys.ir.effects import Around, changed, facts_inside, rewrite_effects
from prodsys.ir.model import Bind, Effect
from prodsys.ir.rewriting import conjuncts, loop_facts, negation, rebuild, substitute
from prodsys.ir.terms import Apply, Checked, Const, Fold, Let, Local, Read, Term
from prodsys.ir.walk import free_locals, parts

SMALL_TERM = 40  # the most work that is repeated by writing out a name's value in its place


class Inliner:
    def __init__(self, tabulator: Tabulator) -> None:
        self.tabulator = tabulator

    def nest(self, nest: Nest) -> Nest:
        values: dict[Term, Term] = {}
        facts: list[Term] = []
        steps: list[Step] = []
        for step in nest.steps:
            step = changed(step, partial(self.term, values=values, facts=facts))
            if isinstance(step, Require):
                facts += conjuncts(step.condition)
                steps += [Require(each) for each in conjuncts(step.condition) if each != build.TRUE]
            elif isinstance(step, Bind) and self._is_small(step.value):
                values[step.local] = step.value
            else:
                steps.append(step)
        move, cost, rank = (self.term(each, values, facts) for each in (nest.move, nest.cost, nest.rank))
        return Nest(nest.name, tuple(steps), nest.kind, self._effects(nest.effects, values, facts), move, cost, rank)

    def _effects(
        self, effects: Sequence[Effect], values: dict[Term, Term], facts: Sequence[Term]
    ) -> tuple[Effect, ...]:
        def inlined(effect: Effect, around: Around) -> list[Effect]:
            effect = changed(effect, partial(self.term, values=values, facts=[*facts, *facts_inside(around)]))
            if isinstance(effect, Bind) and self._is_small(effect.value):
                values[effect.local] = effect.value
                return []
            return [effect]

        return rewrite_effects(effects, inlined)

    def _is_small(self, value: Term) -> bool:
        if isinstance(value, Const | Local):
            return True
        inputs = self.tabulator.inputs(value) if not value.may_fail else None
        return (
            inputs is not None and all(isinstance(each, Local | Read) for each in inputs) and work(value) <= SMALL_TERM
        )

    def term(self, term: Term, values: dict[Term, Term], facts: Sequence[Term]) -> Term:
        is_number = isinstance(term, Checked) or (term.low, term.high) != (0, 1)  # a condition keeps its parts
        if term.may_fail and is_number and self.tabulator.inputs(term) is not None:
            term = substitute(term, values)
            if sound := self.tabulator.without_check(term, facts):
                return sound
        match term:
            case Local():
                return values.get(term, term)
            case Let(local, value, body):
                value = self.term(value, values, facts)
                if self._is_small(value):
                    return self.term(body, values | {local: value}, facts)
                return build.bind(local, value, self.term(body, values, facts))
            case Apply("not", (Apply("and" | "or") | Fold("and" | "or") | Let() as inner,)):
                return self.term(negation(inner), values, facts)
            case Apply("and" | "or" | "if" as name, operands) if term.may_fail:
                new: list[Term] = []
                for operand in operands:
                    known = _known_after(name, new) if operand.may_fail else []
                    new.append(self.term(operand, values, [*facts, *known]))
                return rebuild(term, new)
            case Fold(_, counter, first, last, body, initial):
                first, last, initial = (self.term(each, values, facts) for each in (first, last, initial))
                bounds = loop_facts(counter, first, last) if body.may_fail else ()
                term = rebuild(term, (first, last, self.term(body, values, [*facts, *bounds]), initial))
                return _split(term)
        new_term = rebuild(term, [self.term(part, values, facts) for part in parts(term)])
        if isinstance(new_term, Checked):
            return self.tabulator.without_check(new_term, facts) or new_term
        return new_term


def _known_after(name: str, earlier: Sequence[Term]) -> list[Term]:
    """What holds when an `and`, `or` or `if` comes to the operand after these. Only the last few count."""
    holds = name == "and" or (name == "if" and len(earlier) == 1)
    tests = earlier[:1] if name == "if" else earlier[-8:]
    return [fact for test in tests for fact in conjuncts(test if holds else negation(test))]


def _split(term: Term) -> Term:
    """`all(a and b)` as `all(a) and all(b)`, where `a` depends on fewer parameters and so can be tested sooner."""
    match term:
        case Fold("and", counter, first, last, Apply("and", operands), Const(1)) if not term.may_fail:
            groups: dict[frozenset[Local], list[Term]] = {}
            outer = {*free_locals(first), *free_locals(last), counter}
            for each in operands:
                groups.setdefault(frozenset(free_locals(each)) - outer, []).append(each)
            if 1 < len(groups) <= 3:
                bodies = (build.connect("and", group) for group in groups.values())
                folds = (build.fold("and", counter, first, last, body, build.TRUE) for body in bodies)
                return build.connect("and", folds)
    return term
