"""The plain recognize-act cycle, as the reference: every instance is tried afresh in every state."""

from functools import partial

from prodsys.compiler.settling import at_rest
from prodsys.compiler.specificity import specificity
from prodsys.errors import Mistake
from prodsys.language.clauses import watching
from prodsys.search.strategies.irrevocable import first_chance, next_chance


def cells_read(rules, state, move):
    """As the file's own text is interpreted, so that nothing rests on what the compiler keeps of it."""
    read = set()

    def look(cell):
        read.add(cell)
        return state[cell]

    base, clauses = rules._rule_base, rules.file.clauses(move)
    environment = watching(clauses.arguments(move, state), look)
    for node, _ in clauses.in_turn(environment):
        base.interpreter.meter.reset()
        base.interpreter.value(node, environment)
    return read


def best(moves, measure):
    most = max(map(measure, moves), default=0)
    return [move for move in moves if measure(move) == most]


def newest(rules, state, ages, move):
    return max([0, *(ages[cell] for cell in cells_read(rules, state, move))])


def urgency(rules, state, move):
    return -rules.file._attempt(move, state).rank


def plain_cycle(rules, criteria, bound, seed=0):
    """The moves, and how it ends. For a mistake, the state in which it is made.

    Automatic rules follow a move only once it is among the best, so the mistakes that would follow others are not met.
    """
    model, space = rules.model, rules.space
    successors, is_goal = rules.program.successors().python(), space.is_goal.python()
    is_deadend = space.is_deadend.python() if space.is_deadend else lambda state: False
    automatic = rules.program.automatic().python() if model.automatic else lambda state: ()
    state, moves, seen, chance = model.starts[0], [], set(), first_chance(seed)
    ages, refracted = [0] * len(state), {}  # the cells that each instance read when it fired
    try:
        while True:
            order = tuple(sorted(set(ages)).index(age) for age in ages) if "recency" in criteria else ()
            if (memory := (state, frozenset(refracted), order)) in seen:
                return moves, "LOOP"
            seen.add(memory)
            is_dead = is_deadend(state)
            if not is_dead and is_goal(state):
                return moves, "SOLVED"
            if len(moves) >= bound:
                return moves, "CUTOFF"
            children = {} if is_dead else {move: child for move, child, _ in successors(state)}
            waiting, left = [move for move in children if move not in refracted], []
            while waiting and not left:
                front = waiting
                for criterion in criteria:
                    if criterion == "recency":
                        front = best(front, partial(newest, rules, state, ages))
                    elif criterion == "rank":
                        front = best(front, partial(urgency, rules, state))
                    elif criterion == "specificity":
                        front = best(front, lambda move: specificity(model.instance(move)[0]))
                front = list(front if "random" in criteria else front[:1])
                waiting = [move for move in waiting if move not in front]
                children |= {move: at_rest(automatic, children[move], state)[0] for move in front}
                left = [move for move in front if children[move] != state]
            if not left:
                return moves, "STUCK"
            chance = next_chance(chance)
            moves.append(move := left[chance % len(left) if "random" in criteria else 0])
            if "refraction" in criteria:
                refracted[move] = cells_read(rules, state, move)
            changed = {cell for cell, code in enumerate(children[move]) if code != state[cell]}
            refracted = {each: read for each, read in refracted.items() if not read & changed}
            ages = [len(moves) if cell in changed else age for cell, age in enumerate(ages)]
            state = children[move]
    except Mistake:
        return state, "MISTAKE"
