"""The models of `gains` for DIDPPy, with the variables, moves and bounds of the rule files. Run as a process.

DIDPPy can also be told that less of a variable is better, and then drops dominated states. That speeds up the salesman,
so it is used there. It slows the knapsack down.
"""

import json
import sys
from pathlib import Path
from typing import Any

import didppy as dp

SECONDS = 60


def knapsack(weight: list[int], value: list[int], CAPACITY: int) -> Any:
    model, end = dp.Model(maximize=True), len(weight)
    item = model.add_element_var(model.add_object_type(end + 1), target=0)
    room = model.add_int_var(target=CAPACITY)
    weights, values = model.add_int_table([*weight, 1]), model.add_int_table([*value, 0])
    rest, onward = dp.IntExpr.state_cost(), (item, item + 1)
    fits = [item < end, weights[item] <= room]
    model.add_transition(dp.Transition("take", values[item] + rest, fits, [onward, (room, room - weights[item])]))
    model.add_transition(dp.Transition("leave", rest, [item < end], [onward]))
    model.add_base_case([item == end])
    model.add_dual_bound(room * values[item] // weights[item])
    return model


def salesman(far: list[list[int]], prize: list[int], HOURS: int) -> Any:
    model, towns = dp.Model(maximize=True), range(1, len(prize))
    town = model.add_object_type(len(prize))
    at = model.add_element_var(town, target=0)
    clock = model.add_int_resource_var(target=0, less_is_better=True)
    unseen, is_home = model.add_set_var(town, target=list(towns)), model.add_int_var(target=0)
    distance, rest = model.add_int_table(far), dp.IntExpr.state_cost()
    in_reach = {to: unseen.contains(to) & (clock + distance[at, to] + far[to][0] <= HOURS) for to in towns}
    for to in towns:
        effects = [(at, to), (clock, clock + distance[at, to]), (unseen, unseen.remove(to))]
        model.add_transition(dp.Transition(f"visit {to}", prize[to] + rest, [in_reach[to]], effects))
    nothing_left = [~each for each in in_reach.values()]
    model.add_transition(dp.Transition("return", rest, [is_home == 0, *nothing_left], [(is_home, 1)]))
    model.add_base_case([is_home == 1])
    model.add_dual_bound(sum(in_reach[to].if_then_else(prize[to], 0) for to in towns))
    return model


if __name__ == "__main__":
    kind, data, solver = sys.argv[1:]
    built = {"knapsack": knapsack, "salesman": salesman}[kind](**json.loads(Path(data).read_text("utf-8")))
    solution = getattr(dp, solver)(built, time_limit=SECONDS, quiet=True).search()
    print(json.dumps({"gain": solution.cost, "is_optimal": solution.is_optimal, "expanded": solution.expanded}))
