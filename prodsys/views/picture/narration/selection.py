"""Why a graph search selects one node and not another."""

from collections.abc import Sequence
from typing import NamedTuple

from prodsys.search.options import LATEST, LOWER_H
from prodsys.views.picture.story import Choice
from prodsys.views.picture.wording import figure


class Candidate(NamedTuple):
    """A node as it stands in a list just before a selection."""

    node: int
    name: str
    text: str  # of its entry in the list
    priority: float | None
    h: float | None
    depth: int
    arrival: int  # the lower, the longer it has been in the list


class Selection(NamedTuple):
    source: str  # the list that the node is taken from
    order: str | None  # what the priorities in that list are, such as "f"; None if they only keep an order
    ties: int
    winner: Candidate
    rivals: Sequence[Candidate]  # the nodes behind it

    @property
    def tied(self) -> list[Candidate]:
        priority = self.winner.priority
        return [rival for rival in self.rivals if priority is not None and rival.priority == priority]

    @property
    def tie_rule(self) -> str:
        if self.ties == LATEST:
            return "ties go to the later entry"
        h = self.winner.h
        is_by_h = self.ties == LOWER_H and self.order != "h" and h is not None
        if is_by_h and all((rival.h or 0) >= (h or 0) for rival in self.tied):  # a user's strategy may not pass h
            return "ties go to the lower h, then to the earlier entry"
        return "ties go to the earlier entry"

    def choices(self) -> list[Choice]:
        winner = self.winner
        choices = [Choice(winner.text, "right", node=winner.node)]
        for rival in self.rivals:
            if rival in self.tied:
                reason = f"{rival.name} is as good, but {self.tie_rule}, so {winner.name} is selected."
                choices.append(Choice(rival.text, "tie", reason, rival.node))
            else:
                choices.append(Choice(rival.text, "wrong", self._objection(rival), rival.node))
        return choices

    def _objection(self, rival: Candidate) -> str:
        winner = self.winner
        if self.order and rival.priority is not None and winner.priority is not None:
            than = "less" if winner.priority < rival.priority else "more"
            return f"{rival.name} has {self.order} = {figure(rival.priority)}, and another has {than}."
        if rival.depth != winner.depth:
            than = "deeper" if winner.depth > rival.depth else "shallower"
            return f"{rival.name} is at depth {rival.depth}, and another is {than}."
        when = "before" if winner.arrival < rival.arrival else "after"
        return f"Another node joined {self.source} {when} {rival.name}."
