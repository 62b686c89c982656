"""Naming a subterm that a rule repeats, or that its innermost loop does not change, so that it is evaluated once."""

from collections import Counter
from collections.abc import Hashable, Sequence

from prodsys.compiler.bits import Usually
from prodsys.compiler.nests import Bits, Loop, Nest, Require, Step
from prodsys.compiler.work import work
from prodsys.ir import build
from prodsys.ir.effects import Around, Block, changed, rewrite_effects, terms_of
from prodsys.ir.model import Assign, Bind, Effect
from prodsys.ir.rewriting import rebuild, rewrite, substitute
from prodsys.ir.terms import CORE, Apply, Fold, Local, Read, Term
from prodsys.ir.walk import bound_locals, free_locals, parts, skeleton

WORTH_A_NAME = 3
WORTH_HOISTING = 6
MOST_WASTED = 60  # a named term is evaluated even where the conditions around it would have spared that


class _Namer:
    def __init__(self, nest: Nest) -> None:
        self.uses: Counter[Term] = Counter()
        pending = nest.terms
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
            result += [*self.new_binds(), step]
            if isinstance(step, Loop | Bits):
                self.outside = set(self.known)
            if not isinstance(step, Require):
                self.known.add(step.local)
        self.outside = None
        return result

    def effects(self, effects: Sequence[Effect]) -> tuple[Effect, ...]:
        """A name made here is good for the rest of the block that it is made in."""
        outside = self.names, self.known
        scopes = [(dict(self.names), set(self.known))]  # one for each depth

        def named(effect: Effect, around: Around) -> list[Effect]:
            self.names, self.known = scopes[len(around)]
            effect = changed(effect, self.named)
            if isinstance(effect, Bind):
                self.known.add(effect.local)
            elif isinstance(effect, Block):
                scopes[len(around) + 1 :] = [(dict(self.names), {*self.known, *bound_locals(effect)})]
            return [*self.new_binds(), effect]

        result = rewrite_effects(effects, named)
        self.names, self.known = outside
        return result

    def new_binds(self) -> list[Bind]:
        binds, self.binds = self.binds, []
        return binds


def _parts_always_evaluated(term: Term) -> int:
    """How many of its first parts the term is sure to evaluate."""
    if isinstance(term, Fold) or (isinstance(term, Apply) and term.operator in ("and", "or", "if")):
        return 1
    return len(parts(term)) if isinstance(term, Apply) or type(term) in CORE else 0


def _with_copies_merged(nest: Nest) -> Nest:
    """Terms that differ only in their bound names, as two uses of a `def` do, become one, and so count as repeats."""
    first: dict[Hashable, Term] = {}

    def alike(term: Term) -> Term:
        return rewrite(term, lambda each: first.setdefault(skeleton(each), each) if bound_locals(each) else each)

    return nest.with_terms(alike)


def shared(nest: Nest) -> Nest:
    nest = _with_copies_merged(nest)
    namer = _Namer(nest)
    steps = namer.steps(nest.steps)
    for term in terms_of(each for each in nest.effects if isinstance(each, Assign)):
        namer.named(term)  # among the steps, so that checking for clashes can use the names too
    steps += namer.new_binds()
    effects = namer.effects(nest.effects)
    namer.uses.clear()
    return nest._replace(steps=tuple(steps), effects=effects, cost=namer.named(nest.cost), rank=namer.named(nest.rank))
