"""hmax, hadd, ff and lmcut on a relaxation that is laid out in arrays.

These functions only index, so they run as they are on both tiers: natively on a `Tables`, and in Python on lists.
Each begins with Dijkstra's algorithm over facts, in which an operator fires once its last need is settled.
"""

from math import inf

from prodsys.heuristics.relaxation.operators import ALWAYS, GOAL
from prodsys.heuristics.relaxation.queue import clear, lower, pop
from prodsys.heuristics.relaxation.tables import DEAREST, FAR, NEED, Tables
from prodsys.native.machine import Ints

_OUTSIDE, _ZONE, _BEFORE, _BEHIND, _SEEN = range(5)


def hmax(t: Tables, state: Ints) -> float:
    """The cost of the dearest fact that the goal needs."""
    _explore(t, state, False, False)
    return inf if t.cost[GOAL] == FAR else t.cost[GOAL] * t.unit


def hadd(t: Tables, state: Ints) -> float:
    """The sum of the costs of the facts that the goal needs, as if they shared no work."""
    _explore(t, state, True, False)
    return inf if t.cost[GOAL] == FAR else t.cost[GOAL] * t.unit


def ff(t: Tables, state: Ints) -> float:
    """The cost of a relaxed plan, traced back from the goal through the adders that hadd found cheapest."""
    _explore(t, state, True, False)
    if t.cost[GOAL] == FAR:
        return inf
    stack, best_adder, needs, paid = t.stack, t.best_adder, t.needs, t.paid
    stack[0] = GOAL
    size, total, taken = 1, 0, 0
    while size:
        size -= 1
        operator = best_adder[stack[size]]
        if t.tally[operator] < 0:
            continue
        t.tally[operator] = -1
        action = t.action_of[operator]
        if not paid[action]:
            paid[action] = 1
            t.chosen[taken] = action
            taken += 1
            total += t.prices[operator]
        for place in range(t.need_ends[operator], t.need_ends[operator + 1]):
            if t.cost[needs[place]] != 0:
                t.cost[needs[place]] = 0
                stack[size] = needs[place]
                size += 1
    for number in range(taken):
        paid[t.chosen[number]] = 0
    return total * t.unit


def lmcut(t: Tables, state: Ints) -> float:
    """While hmax is positive: find actions of which every plan has one, and take the least price off them all."""
    price, prices, trigger, chosen = t.price, t.prices, t.trigger, t.chosen
    for operator in range(t.operators):
        price[operator], trigger[operator] = prices[operator], -1
    for fact in range(t.facts):
        t.is_free[fact] = t.is_free_at_first[fact]
    _explore(t, state, False, True)
    if t.cost[GOAL] == FAR:
        return inf
    total, least_total = 0, t.cost[GOAL]  # actions with several operators can bring the total below hmax
    while t.cost[GOAL] > 0 and not t.is_hurried:
        actions, least = _cut(t), FAR
        for number in range(actions):
            least = min(least, price[t.action_ends[chosen[number]]])
        total += least
        for number in range(actions):
            t.paid[chosen[number]] = 0
            for operator in range(t.action_ends[chosen[number]], t.action_ends[chosen[number] + 1]):
                price[operator] -= least
                if price[operator] == 0:
                    for place in range(t.add_ends[operator], t.add_ends[operator + 1]):
                        t.is_free[t.adds[place]] = 1
                if trigger[operator] >= 0:
                    _fire_again(t, operator)
        _spread_savings(t)
    return max(total, least_total) * t.unit


def _explore(t: Tables, state: Ints, is_additive: bool, is_thorough: bool) -> None:
    """Find the cost of the goal; if it `is_thorough`, of every fact, and the trigger of every operator."""
    cost, tally, first_tally, users, ready = t.cost, t.tally, t.first_tally, t.users, t.chosen
    for fact in range(t.facts):
        cost[fact] = FAR
    for operator in range(t.operators):
        tally[operator] = first_tally[operator]
    lower(t, ALWAYS, 0)
    for cell in range(t.cells):
        field = 4 * cell
        code = state[t.fields_of_cells[field]] >> t.fields_of_cells[field + 1] & t.fields_of_cells[field + 2]
        fact = t.facts_of_codes[t.fields_of_cells[field + 3] + code]
        if cost[fact] != 0:
            lower(t, fact, 0)
    while is_thorough or cost[GOAL] == FAR:
        fact = pop(t)
        if fact < 0:
            return
        settled, fired = cost[fact], 0
        step = NEED + settled if is_additive else NEED
        for place in range(t.user_ends[fact], t.user_ends[fact + 1]):  # no branch, since none could be predicted
            operator = users[place]
            total = tally[operator] + step
            tally[operator], ready[fired] = total, operator
            fired += total >= 0
        for place in range(fired):
            operator = ready[place]
            if is_thorough:
                t.trigger[operator] = fact
            _fire(t, operator, min(tally[operator] + (0 if is_additive else settled), DEAREST))
    clear(t)


def _fire(t: Tables, operator: int, reached: int) -> None:
    place, end = t.add_ends[operator], t.add_ends[operator + 1]
    while True:
        fact = t.adds[place]
        if reached < t.cost[fact]:
            lower(t, fact, reached)
            t.best_adder[fact] = operator
        place += 1
        if place == end:
            return


def _fire_again(t: Tables, operator: int) -> None:
    cost, needs = t.cost, t.needs
    dearest = t.trigger[operator]
    for place in range(t.need_ends[operator], t.need_ends[operator + 1]):
        if cost[needs[place]] > cost[dearest]:
            dearest = needs[place]
    t.trigger[operator] = dearest
    _fire(t, operator, cost[dearest] + t.price[operator])


def _spread_savings(t: Tables) -> None:
    """Bring hmax up to date, from the facts that have become cheaper."""
    users, trigger = t.users, t.trigger
    fact = pop(t)
    while fact >= 0:
        for place in range(t.user_ends[fact], t.user_ends[fact + 1]):
            if trigger[users[place]] == fact:
                _fire_again(t, users[place])
        fact = pop(t)


def _cut(t: Tables) -> int:
    """Choose the actions that enter the goal zone, and give their number.

    Think of arcs from each operator's trigger to what it adds. The zone is what leads to the goal by free arcs.
    """
    marks, trail, adders, trigger = t.marks, t.trail, t.adders, t.trigger
    trail[0] = GOAL
    marks[GOAL] = _ZONE
    done, zone = 0, 1
    while done < zone:
        for place in range(t.adder_ends[trail[done]], t.adder_ends[trail[done] + 1]):
            if t.price[adders[place]] == 0 and trigger[adders[place]] >= 0:
                fact = _choose_trigger(t, adders[place])
                if marks[fact] != _ZONE:
                    marks[fact] = _ZONE
                    trail[zone] = fact
                    zone += 1
        done += 1
    actions, marked, height = 0, zone, t.cost[GOAL]
    for done in range(zone):
        for place in range(t.adder_ends[trail[done]], t.adder_ends[trail[done] + 1]):
            fact = trigger[adders[place]]
            if fact < 0:
                continue
            if t.cost[fact] >= height and marks[fact] != _ZONE:
                fact = _prefer_zone(t, adders[place])
                if marks[fact] == _OUTSIDE:
                    marked = _classify(t, fact, marked)
            action = t.action_of[adders[place]]
            if (t.cost[fact] < height or marks[fact] == _BEFORE) and not t.paid[action]:
                t.paid[action] = 1
                t.chosen[actions] = action
                actions += 1
    for done in range(marked):
        marks[trail[done]] = _OUTSIDE
    return actions


def _choose_trigger(t: Tables, operator: int) -> int:
    """For a free operator, whose trigger joins the zone. Of its dearest needs, the one that adds least to the zone.

    That is one which is in the zone already, or else one with no free adder, at which the zone ends. A small zone
    gives a small cut, which leaves more of the prices for later cuts (Lauer and Fickert, 2020).
    """
    trigger = _prefer_zone(t, operator)
    if t.marks[trigger] != _ZONE and t.is_free[trigger]:
        for place in range(t.need_ends[operator], t.need_ends[operator + 1]):
            if not t.is_free[t.needs[place]] and t.cost[t.needs[place]] == t.cost[trigger]:
                trigger = t.needs[place]
        t.trigger[operator] = trigger
    return trigger


def _prefer_zone(t: Tables, operator: int) -> int:
    """Of equally dear needs, one in the zone makes the best trigger: it keeps the zone and the cut small."""
    trigger = t.trigger[operator]
    for place in range(t.need_ends[operator], t.need_ends[operator + 1]):
        if t.marks[t.needs[place]] == _ZONE and t.cost[t.needs[place]] == t.cost[trigger]:
            trigger = t.needs[place]
    t.trigger[operator] = trigger
    return trigger


def _classify(t: Tables, fact: int, marked: int) -> int:
    """Mark a fact as `_BEFORE` the zone, if arcs lead to it from the state without entering the zone, or `_BEHIND`.

    No fact of the zone is cheaper than the goal, so every fact that is lies before it. A short search back to one of
    those replaces the usual search forward from the state. Gives the new length of the trail.
    """
    marks, trail, adders, height = t.marks, t.trail, t.adders, t.cost[GOAL]
    marks[fact] = _SEEN
    trail[marked] = fact
    done, end = marked, marked + 1
    while done < end:
        for place in range(t.adder_ends[trail[done]], t.adder_ends[trail[done] + 1]):
            earlier = t.trigger[adders[place]]
            if earlier < 0:
                continue
            if t.cost[earlier] < height or marks[earlier] == _BEFORE:
                for number in range(marked + 1, end):
                    marks[trail[number]] = _OUTSIDE
                marks[fact] = _BEFORE
                return marked + 1
            if marks[earlier] == _OUTSIDE:
                marks[earlier] = _SEEN
                trail[end] = earlier
                end += 1
        done += 1
    for number in range(marked, end):
        marks[trail[number]] = _BEHIND
    return end
