"""What there is to show of a search: nodes and arcs, and how each step changes their looks."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from attrs import Factory, define

from prodsys.views.drawing import Drawing


class Look(NamedTuple):
    status: str = "generated"  # see `cards.NODES`
    values: tuple[str, ...] = ()  # lines under the state
    order: str = ""  # its places in the order of expansion
    tag: str = ""  # a word on what became of it


class Node(NamedTuple):
    name: str
    drawing: Drawing | None  # None where the name says all
    backward: bool = False
    role: str = ""  # who moves, in a game


class Arc(NamedTuple):
    """From a node to its child, or to the several children of a connector."""

    tail: int
    heads: tuple[int, ...]
    label: str
    kind: str = "then"  # or "split", "outcome", "cut", or "meeting" between the two sides of a search
    return_label: str = ""  # of the move in the other direction, where one arc stands for both
    cost: float | None = None  # None where costs go without saying


class Listing(NamedTuple):
    """OPEN or the like. An entry is a text and the node that it stands for, if any."""

    title: str
    entries: Sequence[tuple[str, int | None]]
    before: int = 0  # entries that are left out
    after: int = 0
    unsorted_title: str = ""  # given if its order tells what comes next, so that Predict must shuffle it


class Choice(NamedTuple):
    """An answer that a student may give."""

    text: str
    verdict: Literal["right", "tie", "wrong"]  # a tie is as good, though the search takes another
    reason: str = ""
    node: int | None = None  # a click on this node gives the same answer


class Question(NamedTuple):
    text: str
    choices: Sequence[Choice]


@define
class Step:
    sentence: str = ""
    looks: dict[int, Look] = Factory(dict)  # by node
    styles: dict[int, str] = Factory(dict)  # by arc: see `cards.ARCS`
    listings: list[Listing] = Factory(list)
    fired: list[str] = Factory(list)
    focus: int | None = None
    named: set[int] = Factory(set)  # the nodes that the sentence speaks of, which must be in view
    standing: str = ""  # what holds for many steps, such as the bound of a pass
    question: Question | None = None  # to ask before this step is shown
    nodes: range = range(0)  # that can be seen after it
    arcs: range = range(0)


@define
class Story:
    nodes: list[Node] = Factory(list)
    arcs: list[Arc] = Factory(list)
    steps: list[Step] = Factory(list)
    legend: dict[str, str] = Factory(dict)  # what each status, and each style of arc, means here
    refusals: dict[str, str] = Factory(dict)  # why a node of each status is a wrong answer
    roots: list[int] = Factory(list)
    shows_costs: bool = False
    cut: bool = False  # the search went on
    layers: list[list[int]] = Factory(list)  # nodes that must stand in a row
    web: bool = False  # it has no top or bottom

    def last_looks(self) -> tuple[dict[int, Look], dict[int, str]]:
        looks = {node: look for step in self.steps for node, look in step.looks.items()}
        return looks, {arc: style for step in self.steps for arc, style in step.styles.items()}
