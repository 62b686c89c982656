"""Naming a subterm that a rule repeats, or that its innermost loop does not change, so that it is evaluated once."""

from collections import Counter
from collections.abc import Hashable, Sequence

from prodsys.compiler.bits import Usually
from prodsys.compiler.nests import Bits, Loop, Nest, Require, Step
from prodsys.compiler.work import work
from prodsys.ir import build
from prodsys.ir.effects import changed, terms_of, with_terms
from prodsys.ir.model import Assign, Bind, Each, Effect
from prodsys.ir.rewriting import rebuild, rewrite, substitute
from prodsys.ir.terms import CORE, Apply, Fold, Local, Read, Term
from prodsys.ir.walk import bound_locals, free_locals, parts, skeleton

WORTH_A_NAME = 3
WORTH_HOISTING = 6
MOST_WASTED = 60  # a named term is evaluated even where the conditions around it would have spared that


class _Namer:
    def __init__(self, nest: Nest) -> None:
        self.uses: Counter[Term] = Counter()
        pending = [*terms_of((*nest.steps, *nest.effects)), nest.cost, nest.rank]
        while pending:
            term = pending.pop()
            self.uses[term] += 1
            if self.uses[term] == 1 and not isinstance(term, Usually):
                pending += parts(term)
        self.names: dict[Term, Local] = {}
        self.known: set[Local] = set()
        self.outside: set[Local] | None = None  # what is known before the innermost loop
        self.binds: list[Bind] = []

    def named(self, term: Term, certain: bool = True) -> Term:
        """`certain` says that the term is evaluated whenever its step or effect is, so it may fail a little sooner."""
        if term in self.names:
            return self.names[term]
        if (steps := work(term)) < WORTH_A_NAME:
            return term
        needs = set(free_locals(term))
        repeats = self.uses[term] > 1 and (certain or steps <= MOST_WASTED) and needs <= self.known
        invariant = self.outside is not None and steps >= WORTH_HOISTING and needs <= self.outside
        if not (repeats or invariant) or (term.may_fail and not certain):
            return self._with_parts_named(term, certain)
        outside, self.outside = self.outside, None
        value = self._with_parts_named(term, certain)
        self.outside = outside
        self.names[term] = build.local(term.variable.name if isinstance(term, Read) else "shared", term.low, term.high)
        self.binds.append(Bind(self.names[term], value))
        return self.names[term]

    def _with_parts_named(self, term: Term, certain: bool) -> Term:
        if isinstance(term, Usually):  # nothing of the rare branch is worth evaluating early
            condition, yes, no = term.operands
            return rebuild(
                term, [self.named(condition, certain), self.named(yes, certain=False), substitute(no, {**self.names})]
            )
        sure = _parts_always_evaluated(term) if certain else 0
        return rebuild(term, [self.named(part, number < sure) for number, part in enumerate(parts(term))])

    def steps(self, steps: Sequence[Step]) -> list[Step]:
        result: list[Step] = []
        for step in steps:
            step = changed(step, self.named)
            result += [*self.taken(), step]
            if isinstance(step, Loop | Bits):
                self.outside = set(self.known)
            if not isinstance(step, Require):
                self.known.add(step.local)
        self.outside = None
        return result

    def effects(self, effects: Sequence[Effect]) -> tuple[Effect, ...]:
        """A name made here is good for the rest of these effects."""
        names, known = dict(self.names), set(self.known)
        result: list[Effect] = []
        for effect in effects:
            effect = changed(effect, self.named)
            result += self.taken()
            if isinstance(effect, Bind | Each):
                self.known.add(effect.local)
            if not isinstance(effect, Bind | Assign):
                effect = effect._replace(effects=self.effects(effect.effects))
            if isinstance(effect, Each):
                self.known.remove(effect.local)
            result.append(effect)
        self.names, self.known = names, known
        return tuple(result)

    def taken(self) -> list[Bind]:
        binds, self.binds = self.binds, []
        return binds


def _parts_always_evaluated(term: Term) -> int:
    """How many of its first parts the term is sure to evaluate."""
    if isinstance(term, Fold) or (isinstance(term, Apply) and term.operator in ("and", "or", "if")):
        return 1
    return len(parts(term)) if isinstance(term, Apply) or type(term) in CORE else 0


def _with_equals_alike(nest: Nest) -> Nest:
    """With one term for all those of one skeleton, so that they count as repeats."""
    first: dict[Hashable, Term] = {}

    def alike(term: Term) -> Term:
        return rewrite(term, lambda each: first.setdefault(skeleton(each), each) if bound_locals(each) else each)

    steps, effects = tuple(changed(step, alike) for step in nest.steps), with_terms(nest.effects, alike)
    return nest._replace(steps=steps, effects=effects, cost=alike(nest.cost), rank=alike(nest.rank))


def shared(nest: Nest) -> Nest:
    nest = _with_equals_alike(nest)
    namer = _Namer(nest)
    steps = namer.steps(nest.steps)
    for term in terms_of(each for each in nest.effects if isinstance(each, Assign)):
        namer.named(term)  # among the steps, so that checking for clashes can use the names too
    steps += namer.taken()
    effects = namer.effects(nest.effects)
    namer.uses.clear()
    return nest._replace(steps=tuple(steps), effects=effects, cost=namer.named(nest.cost), rank=namer.named(nest.rank))
