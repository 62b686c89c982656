"""Random rule files whose plans are worth looking for, with the answers by brute force over all states."""

from itertools import product
from math import inf

from hypothesis import strategies

import prodsys
from prodsys.cases.case import every, sizes_of
from prodsys.cases.describe import condition
from tests.generate import rule_file


def distances(ends, arcs):
    """From each tail to the nearest of the ends."""
    found, changed = dict.fromkeys(ends, 0), True
    while changed:
        changed = False
        for tail, head, cost in arcs:
            if (through := found.get(head, inf) + cost) < found.get(tail, inf):
                found[tail], changed = through, True
    return found


class Puzzle:
    """Left to chance, most goals hold at the start. So the goal is narrowed, and the starts are moved away from it."""

    def __init__(self, random):
        self.random, self.overrides = random, []
        lossy, costs = random.random() < 0.6, random.random() < 0.7
        self.text = rule_file(random, wide=False, most_states=200, lossy=lossy, costs=costs, rule_factor=3)
        rules = prodsys.loads(self.text)
        space, self.variables, self.sizes = rules.space, rules.model.variables, sizes_of(rules.model.variables)
        states = list(product(*map(range, self.sizes)))
        alive = [state for state in states if not (space.is_deadend and space.is_deadend.python()(state))]
        arcs = [(state, child, cost) for state in alive for _, child, cost in space.successors.python()(state)]
        steps = [(state, child, 1) for state, child, _ in arcs]

        if random.random() < 0.85:
            ends = random.sample(states, min(4, len(states)))
            ends.sort(key=lambda end: -max(distances([end], steps).values()))
            goal = " or ".join(self._around(end) for end in ends[: random.choice([1, 1, 2])])
            self.overrides.append(f"goal {goal}")
        goals = list(filter(prodsys.loads(self.text, set=self.overrides).space.is_goal.python(), alive))
        self.moves, costs = distances(goals, steps), distances(goals, arcs)

        far = sorted(self.moves, key=self.moves.get)[-4:]
        if far and random.random() < 0.85:
            starts = random.sample(far, min(len(far), len(rules.starts)))
            self.overrides.append(" ".join(f"start {rules.state(start)!r}" for start in starts))
        else:
            starts = rules.model.starts
        reached = distances(starts, [(child, state, 1) for state, child, _ in steps])
        if (others := [state for state in states if state not in reached]) and random.random() < 0.4:
            lost = random.choice(others)
            self.overrides.append(f"invariant not ({condition([1 << code for code in lost], self.variables)})")
            self.moves = distances([goal for goal in goals if goal != lost], [arc for arc in steps if arc[0] != lost])

        self.rules = prodsys.loads(self.text, set=self.overrides)
        self.length = min(self.moves.get(start, inf) for start in starts)
        self.cost = min(costs.get(start, inf) for start in starts) / rules.model.scale

    def _around(self, state):
        """A condition that holds in the state, and perhaps in others."""
        loose = self.random.choice([0, 0.3, 0.3])
        sets = [
            1 << code | (self.random.randint(0, every(size)) if self.random.random() < loose else 0)
            for code, size in zip(state, self.sizes, strict=True)
        ]
        return condition(sets, self.variables)

    def solve(self, **options):
        return prodsys.solve(self.rules, **{"heuristic": "zero", "engine": "python"} | options)

    def __repr__(self):
        return f"{self.text}\n--set {self.overrides}"


puzzles = strategies.randoms(use_true_random=True).map(Puzzle)
