"""hmax, hadd, ff and lmcut on a relaxation that is laid out in arrays.

These functions only index, so they run as they are on both tiers: natively on a `RelaxedTask`, and in Python on lists.
Each begins with Dijkstra's algorithm over facts, in which an operator fires once its last need is settled.
"""

from math import inf

from prodsys.heuristics.relaxation.operators import ALWAYS, GOAL
from prodsys.heuristics.relaxation.queue import clear, lower, pop
from prodsys.heuristics.relaxation.task import DEAREST, FAR, NEED, RelaxedTask
from prodsys.native.machine import Ints

# The marks that lmcut gives to facts while it looks for a cut.
_UNMARKED = 0
_IN_ZONE = 1  # the goal can be reached from it for nothing
_BEFORE_ZONE = 2  # it can be reached from the state without entering the goal zone
_BEHIND_ZONE = 3  # it cannot
_SEEN = 4  # the search that decides between those two has met it


def hmax(task: RelaxedTask, state: Ints) -> float:
    """The cost of the dearest fact that the goal needs."""
    _explore(task, state, False, False)
    return inf if task.cost[GOAL] == FAR else task.cost[GOAL] * task.unit


def hadd(task: RelaxedTask, state: Ints) -> float:
    """The sum of the costs of the facts that the goal needs, as if they shared no work."""
    _explore(task, state, True, False)
    return inf if task.cost[GOAL] == FAR else task.cost[GOAL] * task.unit


def ff(task: RelaxedTask, state: Ints) -> float:
    """The cost of a relaxed plan, traced back from the goal through the adders that hadd found cheapest."""
    _explore(task, state, True, False)
    if task.cost[GOAL] == FAR:
        return inf
    stack, best_adder, needs, paid = task.stack, task.best_adder, task.needs, task.paid
    stack[0] = GOAL
    size, total, taken = 1, 0, 0
    while size:
        size -= 1
        operator = best_adder[stack[size]]
        if task.tally[operator] < 0:  # it is in the plan already
            continue
        task.tally[operator] = -1
        action = task.action_of[operator]
        if not paid[action]:
            paid[action] = 1
            task.chosen[taken] = action
            taken += 1
            total += task.prices[operator]
        for place in range(task.need_ends[operator], task.need_ends[operator + 1]):
            if task.cost[needs[place]] != 0:
                task.cost[needs[place]] = 0  # so that no fact is taken up twice
                stack[size] = needs[place]
                size += 1
    for number in range(taken):
        paid[task.chosen[number]] = 0
    return total * task.unit


def lmcut(task: RelaxedTask, state: Ints) -> float:
    """While hmax is positive: find actions of which every plan has one, and take the least price off them all."""
    price, prices, trigger, chosen = task.price, task.prices, task.trigger, task.chosen
    for operator in range(task.operators):
        price[operator], trigger[operator] = prices[operator], -1
    for fact in range(task.facts):
        task.is_free[fact] = task.is_free_at_first[fact]
    _explore(task, state, False, True)
    if task.cost[GOAL] == FAR:
        return inf
    total, least_total = 0, task.cost[GOAL]  # actions with several operators can bring the total below hmax
    while task.cost[GOAL] > 0 and not task.is_hurried:
        actions, least = _cut(task), FAR
        for number in range(actions):
            least = min(least, price[task.action_ends[chosen[number]]])
        total += least
        for number in range(actions):
            task.paid[chosen[number]] = 0
            for operator in range(task.action_ends[chosen[number]], task.action_ends[chosen[number] + 1]):
                price[operator] -= least
                if price[operator] == 0:
                    for place in range(task.add_ends[operator], task.add_ends[operator + 1]):
                        task.is_free[task.adds[place]] = 1
                if trigger[operator] >= 0:
                    _fire_again(task, operator)
        _spread_savings(task)
    return max(total, least_total) * task.unit


def _explore(task: RelaxedTask, state: Ints, is_additive: bool, is_thorough: bool) -> None:
    """Find the cost of the goal; if it `is_thorough`, of every fact, and the trigger of every operator."""
    cost, tally, first_tally, users, ready = task.cost, task.tally, task.first_tally, task.users, task.chosen
    for fact in range(task.facts):
        cost[fact] = FAR
    for operator in range(task.operators):
        tally[operator] = first_tally[operator]
    lower(task, ALWAYS, 0)
    for cell in range(task.cells):
        fields, field = task.fields_of_cells, 4 * cell
        code = state[fields[field]] >> fields[field + 1] & fields[field + 2]
        fact = task.facts_of_codes[fields[field + 3] + code]
        if cost[fact] != 0:
            lower(task, fact, 0)
    while is_thorough or cost[GOAL] == FAR:
        fact = pop(task)
        if fact < 0:
            return
        settled, fired = cost[fact], 0
        step = NEED + settled if is_additive else NEED
        # This loop has no branch, since none could be predicted.
        for place in range(task.user_ends[fact], task.user_ends[fact + 1]):
            operator = users[place]
            total = tally[operator] + step
            tally[operator], ready[fired] = total, operator
            fired += total >= 0
        for place in range(fired):
            operator = ready[place]
            if is_thorough:
                task.trigger[operator] = fact
            _fire(task, operator, min(tally[operator] + (0 if is_additive else settled), DEAREST))
    clear(task)


def _fire(task: RelaxedTask, operator: int, reached: int) -> None:
    """Offer each fact that the operator adds the cost at which it has been reached. It adds at least one."""
    place, end = task.add_ends[operator], task.add_ends[operator + 1]
    while True:
        fact = task.adds[place]
        if reached < task.cost[fact]:
            lower(task, fact, reached)
            task.best_adder[fact] = operator
        place += 1
        if place == end:
            return


def _fire_again(task: RelaxedTask, operator: int) -> None:
    """After its price or the cost of its trigger has fallen: find its dearest need anew, and fire it from there."""
    cost, needs = task.cost, task.needs
    dearest = task.trigger[operator]
    for place in range(task.need_ends[operator], task.need_ends[operator + 1]):
        if cost[needs[place]] > cost[dearest]:
            dearest = needs[place]
    task.trigger[operator] = dearest
    _fire(task, operator, cost[dearest] + task.price[operator])


def _spread_savings(task: RelaxedTask) -> None:
    """Bring hmax up to date, from the facts that have become cheaper."""
    users, trigger = task.users, task.trigger
    fact = pop(task)
    while fact >= 0:
        for place in range(task.user_ends[fact], task.user_ends[fact + 1]):
            if trigger[users[place]] == fact:
                _fire_again(task, users[place])
        fact = pop(task)


def _cut(task: RelaxedTask) -> int:
    """Choose the actions that enter the goal zone, and give their number.

    Think of arcs from each operator's trigger to what it adds. The zone is what leads to the goal by free arcs.
    """
    marks, trail, adders, trigger = task.marks, task.trail, task.adders, task.trigger
    trail[0] = GOAL
    marks[GOAL] = _IN_ZONE
    done, zone = 0, 1
    while done < zone:  # grow the zone backward from the goal; the trail lists its facts
        for place in range(task.adder_ends[trail[done]], task.adder_ends[trail[done] + 1]):
            if task.price[adders[place]] == 0 and trigger[adders[place]] >= 0:
                fact = _choose_trigger(task, adders[place])
                if marks[fact] != _IN_ZONE:
                    marks[fact] = _IN_ZONE
                    trail[zone] = fact
                    zone += 1
        done += 1
    actions, marked, goal_cost = 0, zone, task.cost[GOAL]
    for done in range(zone):  # an operator is in the cut if it adds a fact of the zone, and its trigger lies before it
        for place in range(task.adder_ends[trail[done]], task.adder_ends[trail[done] + 1]):
            fact = trigger[adders[place]]
            if fact < 0:
                continue
            if task.cost[fact] >= goal_cost and marks[fact] != _IN_ZONE:
                fact = _prefer_zone(task, adders[place])
                if marks[fact] == _UNMARKED:
                    marked = _classify(task, fact, marked)
            action = task.action_of[adders[place]]
            if (task.cost[fact] < goal_cost or marks[fact] == _BEFORE_ZONE) and not task.paid[action]:
                task.paid[action] = 1
                task.chosen[actions] = action
                actions += 1
    for done in range(marked):
        marks[trail[done]] = _UNMARKED
    return actions


def _choose_trigger(task: RelaxedTask, operator: int) -> int:
    """For a free operator, whose trigger joins the zone. Of its dearest needs, the one that adds least to the zone.

    That is one which is in the zone already, or else one with no free adder, at which the zone ends. A small zone
    gives a small cut, which leaves more of the prices for later cuts (Lauer and Fickert, 2020).
    """
    trigger = _prefer_zone(task, operator)
    if task.marks[trigger] != _IN_ZONE and task.is_free[trigger]:
        for place in range(task.need_ends[operator], task.need_ends[operator + 1]):
            if not task.is_free[task.needs[place]] and task.cost[task.needs[place]] == task.cost[trigger]:
                trigger = task.needs[place]
        task.trigger[operator] = trigger
    return trigger


def _prefer_zone(task: RelaxedTask, operator: int) -> int:
    """Of equally dear needs, one in the zone makes the best trigger: it keeps the zone and the cut small."""
    trigger = task.trigger[operator]
    for place in range(task.need_ends[operator], task.need_ends[operator + 1]):
        if task.marks[task.needs[place]] == _IN_ZONE and task.cost[task.needs[place]] == task.cost[trigger]:
            trigger = task.needs[place]
    task.trigger[operator] = trigger
    return trigger


def _classify(task: RelaxedTask, fact: int, marked: int) -> int:
    """Mark a fact as before the zone, if arcs lead to it from the state without entering that, or else behind it.

    No fact of the zone is cheaper than the goal, so every fact that is lies before it. A short search back to one of
    those replaces the usual search forward from the state. Gives the new length of the trail.
    """
    marks, trail, adders, goal_cost = task.marks, task.trail, task.adders, task.cost[GOAL]
    marks[fact] = _SEEN
    trail[marked] = fact
    done, end = marked, marked + 1
    while done < end:
        for place in range(task.adder_ends[trail[done]], task.adder_ends[trail[done] + 1]):
            earlier = task.trigger[adders[place]]
            if earlier < 0:
                continue
            if task.cost[earlier] < goal_cost or marks[earlier] == _BEFORE_ZONE:
                for number in range(marked + 1, end):
                    marks[trail[number]] = _UNMARKED
                marks[fact] = _BEFORE_ZONE
                return marked + 1
            if marks[earlier] == _UNMARKED:
                marks[earlier] = _SEEN
                trail[end] = earlier
                end += 1
        done += 1
    for number in range(marked, end):
        marks[trail[number]] = _BEHIND_ZONE
    return end
