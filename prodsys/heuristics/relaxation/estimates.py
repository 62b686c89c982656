"""hmax, hadd, ff and lmcut on a relaxation that is laid out in arrays.

These functions only index, so they run as they are on both tiers: natively on a `Tables`, and in Python on lists.
Each begins with Dijkstra's algorithm over facts, in which an operator fires once its last need is settled.
"""

from math import inf

from prodsys.heuristics.relaxation.operators import ALWAYS, GOAL
from prodsys.native.machine import Ints, Ints32, Record

FAR = 1 << 62  # the cost of a fact that has not been reached
DEAREST = (1 << 31) - 1  # hadd may grow exponentially, and stops here
NEED = 1 << 47  # more than the needs of an operator can cost together
BUCKETS = 2048

_OUTSIDE, _ZONE, _BEFORE, _BEHIND, _SEEN = range(5)


class Tables(Record):
    """Where `xs` has `x_ends`, the items of number n lie from `x_ends[n]` up to `x_ends[n + 1]`."""

    unit: float  # what a cost of 1 stands for
    is_hurried: bool  # set by another thread when the search is to stop
    cells: int
    fields_of_cells: Ints  # for each: its word, shift and mask, and where its codes begin in `facts_of_codes`
    facts_of_codes: Ints32
    facts: int
    operators: int
    needs: Ints32  # by operator
    need_ends: Ints32
    adds: Ints32
    add_ends: Ints32
    users: Ints32  # by fact
    user_ends: Ints32
    adders: Ints32
    adder_ends: Ints32
    prices: Ints32
    action_of: Ints32
    action_ends: Ints32  # the operators of an action are neighbours
    first_tally: Ints

    # The rest is scratch space.
    cost: Ints  # by fact
    best_adder: Ints32
    marks: Ints32
    stack: Ints32
    trail: Ints32
    tally: Ints  # by operator: its price, less a NEED for each unsettled need; for hadd, plus the settled ones' costs
    trigger: Ints32  # its dearest need, or -1
    price: Ints32
    chosen: Ints32
    paid: Ints32  # by action

    # The queue has a doubly linked ring of facts for each low cost, and a heap for the other costs.
    following: Ints32
    preceding: Ints32
    in_rings: int
    lowest: int
    heap: Ints
    in_heap: int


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
    stack[0], size, total, taken = GOAL, 1, 0, 0
    while size:
        size -= 1
        operator = best_adder[stack[size]]
        if t.tally[operator] < 0:
            continue
        t.tally[operator] = -1
        action = t.action_of[operator]
        if not paid[action]:
            paid[action], t.chosen[taken] = 1, action
            total, taken = total + t.prices[operator], taken + 1
        for place in range(t.need_ends[operator], t.need_ends[operator + 1]):
            if t.cost[needs[place]] != 0:
                t.cost[needs[place]] = 0
                stack[size], size = needs[place], size + 1
    for number in range(taken):
        paid[t.chosen[number]] = 0
    return total * t.unit


def lmcut(t: Tables, state: Ints) -> float:
    """While hmax is positive: find actions of which every plan has one, and take the least price off them all."""
    price, prices, trigger, chosen = t.price, t.prices, t.trigger, t.chosen
    for operator in range(t.operators):
        price[operator], trigger[operator] = prices[operator], -1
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
    _lower(t, ALWAYS, 0)
    for cell in range(t.cells):
        field = 4 * cell
        code = state[t.fields_of_cells[field]] >> t.fields_of_cells[field + 1] & t.fields_of_cells[field + 2]
        fact = t.facts_of_codes[t.fields_of_cells[field + 3] + code]
        if cost[fact] != 0:
            _lower(t, fact, 0)
    while is_thorough or cost[GOAL] == FAR:
        fact = _pop(t)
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
    _empty_queue(t)


def _fire(t: Tables, operator: int, reached: int) -> None:
    place, end = t.add_ends[operator], t.add_ends[operator + 1]
    while True:
        fact = t.adds[place]
        if reached < t.cost[fact]:
            _lower(t, fact, reached)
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
    fact = _pop(t)
    while fact >= 0:
        for place in range(t.user_ends[fact], t.user_ends[fact + 1]):
            if trigger[users[place]] == fact:
                _fire_again(t, users[place])
        fact = _pop(t)


def _cut(t: Tables) -> int:
    """Choose the actions that enter the goal zone, and give their number.

    Think of arcs from each operator's trigger to what it adds. The zone is what leads to the goal by free arcs.
    """
    marks, trail, adders, trigger = t.marks, t.trail, t.adders, t.trigger
    trail[0], marks[GOAL], zone, done = GOAL, _ZONE, 1, 0
    while done < zone:
        for place in range(t.adder_ends[trail[done]], t.adder_ends[trail[done] + 1]):
            if t.price[adders[place]] == 0 and trigger[adders[place]] >= 0:
                fact = _prefer_zone(t, adders[place])
                if marks[fact] != _ZONE:
                    trail[zone], marks[fact], zone = fact, _ZONE, zone + 1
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
                t.paid[action], t.chosen[actions], actions = 1, action, actions + 1
    for done in range(marked):
        marks[trail[done]] = _OUTSIDE
    return actions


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
    trail[marked], marks[fact], done, end = fact, _SEEN, marked, marked + 1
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
                trail[end], marks[earlier], end = earlier, _SEEN, end + 1
        done += 1
    for number in range(marked, end):
        marks[trail[number]] = _BEHIND
    return end


def _lower(t: Tables, fact: int, cost: int) -> None:
    """Give a fact a lower cost, and queue it. The ring of a cost has its head after the facts."""
    following, preceding = t.following, t.preceding
    t.cost[fact] = cost
    if cost >= BUCKETS:
        _sift_up(t.heap, t.in_heap, cost << 31 | fact)
        t.in_heap += 1
        return
    if following[fact] >= 0:
        following[preceding[fact]], preceding[following[fact]] = following[fact], preceding[fact]
    else:
        t.in_rings += 1
    ring = t.facts + cost
    first = following[ring]
    following[ring], following[fact], preceding[first], preceding[fact] = fact, first, fact, ring
    t.lowest = min(t.lowest, cost)


def _pop(t: Tables) -> int:
    """A cheapest fact of the queue, or -1."""
    following = t.following
    if t.in_rings:
        ring = t.facts + t.lowest
        while following[ring] == ring:
            ring += 1
        fact = following[ring]
        following[ring], t.preceding[following[fact]] = following[fact], ring
        following[fact], t.lowest, t.in_rings = -1, ring - t.facts, t.in_rings - 1
        return fact
    while t.in_heap:
        t.in_heap -= 1
        entry = _take_least(t.heap, t.in_heap)
        if entry >> 31 == t.cost[entry & DEAREST]:
            return entry & DEAREST
    return -1


def _empty_queue(t: Tables) -> None:
    t.in_heap = 0
    while t.in_rings:
        _pop(t)


def _sift_up(heap: Ints, place: int, entry: int) -> None:
    while place and heap[place - 1 >> 1] > entry:
        heap[place] = heap[place - 1 >> 1]
        place = place - 1 >> 1
    heap[place] = entry


def _take_least(heap: Ints, last: int) -> int:
    least, place = heap[0], 0
    while 2 * place + 1 < last:
        child = 2 * place + 1
        child += child + 1 < last and heap[child + 1] < heap[child]
        if heap[child] >= heap[last]:
            break
        heap[place], place = heap[child], child
    heap[place] = heap[last]
    return least
