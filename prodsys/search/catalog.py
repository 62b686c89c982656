"""What each strategy promises. Listings, the manual and every result's `optimal` come from here alone."""

from collections.abc import Callable
from enum import Enum
from typing import Any, Literal

from attrs import frozen

from prodsys.search.options import BY_F, BY_G, BY_H, UNBOUNDED, Options
from prodsys.search.outcomes import Outcome
from prodsys.search.parameters import keywords_of
from prodsys.search.strategies import (
    backjumping,
    backtracking,
    best_first,
    bidirectional,
    games,
    irrevocable,
    local,
    mcts,
    rbfs,
    reduction,
    uninformed,
)

Procedure = Callable[..., Outcome]
Optimal = Literal["yes", "if-admissible", "unknown"]

PATH, AND_OR, GAME = "a search for a path", "an AND/OR problem", "a game"


class Cheapest(Enum):
    """When a strategy's plan is a cheapest one."""

    ALWAYS = "yes"
    IF_UNIFORM = "if all moves cost the same"
    IF_ADMISSIBLE = "if h is admissible"
    NO = "no"


@frozen
class Strategy:
    name: str
    procedure: Procedure
    family: str
    summary: str
    complete: str = "yes"  # on a finite space, without a bound: "yes", "no", or the condition
    cheapest: Cheapest = Cheapest.NO
    provided: tuple[str, Callable[[Options], bool]] | None = None  # what else `cheapest` assumes
    informed: bool = False
    takes: tuple[str, ...] = ()  # the options that it reads; without "bound", the space is cut to the bound for it
    every: Procedure | None = None  # what serves `--all` and `--count`
    both: Procedure | None = None  # what serves `--direction both`
    native: bool = True
    solves: tuple[str, ...] = (PATH,)
    own: bool = False  # written by a user, who alone vouches for the rest

    @property
    def optimal(self) -> str:
        return self.cheapest.value + (f", {self.provided[0]}" if self.provided else "")

    @property
    def parameters(self) -> dict[str, Any]:
        """Those that `--param` sets, with their defaults."""
        return keywords_of(self.procedure)

    def uses_heuristic(self, options: Options) -> bool:
        return self.informed and options.order in (BY_F, BY_H)

    def is_provided(self, options: Options) -> bool:
        return self.provided is None or self.provided[1](options)

    def counted(self, uniform_costs: bool) -> str:
        """What `--all` and `--count` find."""
        if self.cheapest is Cheapest.NO:
            return "loop-free plans"
        goes_by_length = self.cheapest is Cheapest.IF_UNIFORM and self.every is self.procedure
        return "shortest plans" if goes_by_length and not uniform_costs else "cheapest plans"

    def claim(self, options: Options, uniform_costs: bool, proven_heuristic: bool) -> Optimal:
        """What may be said of a plan that it found. A bound hides longer plans, which might be cheaper."""
        if self.cheapest is Cheapest.NO or not self.is_provided(options):
            return "unknown"
        if not uniform_costs and (self.cheapest is Cheapest.IF_UNIFORM or options.bound < UNBOUNDED):
            return "unknown"
        return "if-admissible" if self.cheapest is Cheapest.IF_ADMISSIBLE and not proven_heuristic else "yes"


STRATEGIES: dict[str, Strategy] = {}


def _family(family: str) -> Callable[..., None]:
    def declare(name: str, procedure: Procedure, summary: str, **promises: Any) -> None:
        STRATEGIES[name] = Strategy(name, procedure, family, summary, **promises)

    return declare


# fmt: off
_declare = _family("irrevocable")
_declare("recognize-act", irrevocable.recognize_act, "match, resolve the conflict, fire",
         complete="no", takes=("bound", "resolve", "seed"))
_declare("hill-climbing", local.hill_climbing, "take the best move while h improves",
         complete="no", informed=True, takes=("bound", "seed"))
_declare("annealing", local.annealing, "simulated annealing: take worse moves less and less often",
         complete="no", informed=True, takes=("bound", "seed"))

_declare = _family("backtracking")
_declare("backtrack", backtracking.backtrack, "BACKTRACK: try each rule in turn",
         complete="if no state can recur", takes=("bound",), every=backtracking.backtrack)
_declare("backtrack1", backtracking.backtrack1, "BACKTRACK1: also fail on a loop and at the bound",
         takes=("bound",), every=backtracking.backtrack1)
_declare("backtrack-lists", backtracking.backtrack_lists, "backtracking with the lists PS, NPS and NSS")
_declare("backjump", backjumping.backjump, "BACKTRACK1 that goes straight back to the move to blame",
         takes=("bound",), every=backjumping.backjump, native=False)
_declare("iddfs", backtracking.iddfs, "BACKTRACK1 with a rising bound",
         cheapest=Cheapest.IF_UNIFORM, takes=("bound",), every=backtracking.iddfs)
_declare("idastar", backtracking.idastar, "IDA*: backtracking with a rising threshold on g + h",
         cheapest=Cheapest.IF_ADMISSIBLE, informed=True, takes=("bound",), every=backtracking.idastar)
_declare("rbfs", rbfs.rbfs, "recursive best-first search, which keeps only a path and its children",
         cheapest=Cheapest.IF_ADMISSIBLE, informed=True, takes=("bound",))
_declare("branch-and-bound", backtracking.branch_and_bound, "backtracking that improves on its best plan",
         cheapest=Cheapest.IF_ADMISSIBLE, informed=True, takes=("bound",))

_declare = _family("graph search")
_declare("graphsearch", best_first.graphsearch, "GRAPHSEARCH: any order, improvements passed on",
         cheapest=Cheapest.IF_ADMISSIBLE, provided=("in order of f or g", lambda o: o.order in (BY_F, BY_G)),
         informed=True, takes=("order", "ties"), every=best_first.cheapest_plans)
_declare("bfs", uninformed.bfs, "breadth-first search",
         cheapest=Cheapest.IF_UNIFORM, takes=("bound",), every=best_first.cheapest_plans, both=bidirectional.bfs)
_declare("dfs", uninformed.dfs, "depth-first search", takes=("bound",))
_declare("ucs", best_first.astar, "uniform-cost search: algorithm A with h = 0",
         cheapest=Cheapest.ALWAYS, takes=("ties",), every=best_first.cheapest_plans, both=bidirectional.ucs)
_declare("greedy", best_first.greedy, "best-first search by h alone", informed=True, takes=("ties",))
_declare("astar", best_first.astar, "algorithm A: best-first search by g + weight × h",
         cheapest=Cheapest.IF_ADMISSIBLE, provided=("with a weight of at most 1", lambda o: o.weight <= 1),
         informed=True, takes=("ties", "weight"), every=best_first.cheapest_plans, both=bidirectional.mm)
_declare("modified-a", best_first.modified_a, "A* with f_m and NEST, which re-expands less",
         cheapest=Cheapest.IF_ADMISSIBLE, informed=True, takes=("ties",), every=best_first.cheapest_plans)
_declare("beam", best_first.beam, "breadth-first, keeping the best few of each layer",
         complete="no", informed=True, takes=("bound", "width", "ties"))

_declare = _family("problem reduction")
_declare("aostar", reduction.aostar, "AO*: best-first search for a solution tree",
         cheapest=Cheapest.IF_ADMISSIBLE, informed=True, takes=("bound",), solves=(AND_OR, PATH))

_declare = _family("games")
_game = {"complete": "if no position can recur", "cheapest": Cheapest.ALWAYS, "informed": True, "solves": (GAME,)}
_declare("minimax", games.minimax, "back up the value of every move", takes=("bound",), **_game)
_declare("alphabeta", games.alphabeta, "minimax that cuts off what cannot matter", takes=("bound",), **_game)
_declare("mcts", mcts.mcts, "Monte Carlo tree search: value the moves by random play",
         complete="no", informed=True, takes=("bound", "seed"), solves=(GAME,))
# fmt: on
