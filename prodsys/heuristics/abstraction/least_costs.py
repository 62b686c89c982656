"""The least that a move may cost, where its cost is read from `distances`.

Such a distance is at least that in the graph of all the arcs that may be open, each at its least cost. So a walk
through a maze takes no fewer steps than it would with every door open.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import reduce
from math import inf
from typing import cast

from prodsys.cases.approximate import Approximator
from prodsys.cases.case import EVERYWHERE
from prodsys.cases.open_values import possible
from prodsys.cases.partial import Failure, Open, Split, Value, Varying, bounds, varying
from prodsys.cases.writes import Effects
from prodsys.compiler.searches.search import steps_of
from prodsys.heuristics.abstraction.evaluator import work_done
from prodsys.ir.effects import Path
from prodsys.ir.model import Bind, Rule
from prodsys.ir.rewriting import substitute
from prodsys.ir.searches import Distance, Step, has_search
from prodsys.ir.terms import Apply, Checked, Const, Let, Local, Number, Term, range_size
from prodsys.ir.walk import free_locals
from prodsys.language import reachability

Arguments = Mapping[Local, int]
Bound = Number | Varying  # from below. It is infinite where the term is sure to be a mistake
Graph = dict[int, reachability.Steps]  # for each node, where the arcs into it come from and what they cost


class _TooLittleKnown(Exception):
    pass


def without_names(term: Term, rule: Rule) -> Term:
    """With the value of each of the rule's `let`s in the place of its name."""
    for step in reversed(rule.steps):
        term = substitute(term, {step.local: step.value}) if isinstance(step, Bind) else term
    return term


class LeastCosts:
    def __init__(self, evaluator: Approximator) -> None:
        self._evaluator = evaluator
        self.is_cut_short = False  # whether more steps would have told more
        self._limit = 0
        self._graphs: dict[tuple[object, ...], Graph] = {}

    def of(self, rule: Rule, arguments: Arguments, limit: int) -> Bound:
        """In any state. Once the evaluator's work has passed the `limit`, a distance counts as 0."""
        cost, self._limit = without_names(rule.cost, rule), limit
        return self._least(cost, arguments) if has_search([cost]) else 0

    def _least(self, term: Term, arguments: Arguments) -> Bound:
        """It follows only the operators that never fall as their operands rise."""
        try:
            match term:
                case Checked(Distance() as distance) if term.low >= 0:
                    return self._distance(distance, arguments)
                case Checked(value):
                    return self._least(value, arguments)
                case Let(local, value, body):
                    return self._least(substitute(body, {local: value}), arguments)
                case Apply("if", (condition, yes, no)):
                    holds = self._evaluator.value(condition, arguments, EVERYWHERE)
                    taken = (yes, no) if isinstance(holds, Varying | Open) else (yes if holds else no,)
                    return self._combined("min", [self._least(each, arguments) for each in taken])
                case Apply("+" | "min" | "max" as name, operands):
                    return self._combined(name, [self._least(each, arguments) for each in operands])
                case Apply("*", (left, Const(factor)) | (Const(factor), left)) if factor > 0:
                    return self._combined("*", [self._least(left, arguments), factor])
            found = self._evaluator.value(term, arguments, EVERYWHERE)
        except Failure:
            return inf
        except (_TooLittleKnown, Split):
            return term.low
        return found.low if isinstance(found, Open) else found

    def _combined(self, name: str, operands: list[Bound]) -> Bound:
        def both(left: Bound, right: Bound) -> Bound:
            if isinstance(left, Varying) and isinstance(right, Varying) and left.cell != right.cell:
                right = bounds(right)[0]
            value = self._evaluator.combine(name, left, right)
            assert not isinstance(value, Open)
            return value

        return reduce(both, operands)

    def _distance(self, term: Distance, arguments: Arguments) -> Bound:
        member = self._evaluator.value(term.member, arguments, EVERYWHERE)
        graph, ways = self._graph(term, arguments), list[Bound]()
        to_member = {each: self._distances_to(each, graph) for each in _nodes(member)}
        for source, cost in self._arcs(term.sources, arguments):
            sources, members = _nodes(source), list(to_member.values())
            if isinstance(source, Varying):
                least = [min(each.get(node, inf) for each in members) for node in source.values]
                ways.append(varying(source.cell, source.codes, [cost + each for each in least]))
            elif isinstance(member, Varying):
                least = [min(to_member[each].get(node, inf) for node in sources) for each in member.values]
                ways.append(varying(member.cell, member.codes, [cost + each for each in least]))
            else:
                ways.append(cost + min(each.get(node, inf) for each in members for node in sources))
        return self._combined("min", ways or [inf])

    def _graph(self, term: Distance, arguments: Arguments) -> Graph:
        key = (term.steps, *(arguments.get(each) for each in free_locals(term.steps)))
        if key not in self._graphs:
            graph: Graph = defaultdict(list)
            for node in range(range_size(term.local)):
                for target, cost in self._arcs(term.steps, {**arguments, term.local: node}):
                    for each in _nodes(target):
                        graph[each].append((node, cost))
            self._graphs[key] = graph
        return self._graphs[key]

    def _arcs(self, count: Term, arguments: Arguments) -> Iterator[tuple[Value, Number]]:
        """Where each step may lead, and its least cost. To reach a node whose steps are a mistake is no move."""
        self._check()
        walker = Effects(self._evaluator, EVERYWHERE)
        try:
            for step, path in walker.reached(steps_of(count), Path(arguments)):
                assert isinstance(step, Step)
                yield walker.value(step.target, path.scope), max(bounds(walker.value(step.cost, path.scope))[0], 0)
        except Failure:
            return

    def _distances_to(self, end: int, graph: Graph) -> dict[int, Number]:
        def arcs_into(node: int) -> reachability.Steps:
            self._evaluator.work(1)
            return graph[node]

        self._check()
        return cast(dict[int, Number], reachability.least_costs([end], arcs_into))

    def _check(self) -> None:
        if work_done(self._evaluator) > self._limit:
            self.is_cut_short = True
            raise _TooLittleKnown


def _nodes(value: Value) -> list[int]:
    if (nodes := possible(value)) is None:
        raise _TooLittleKnown
    return list(map(int, nodes))
