"""Narration: from the trace of a search to a `Story`, with a sentence and a question for each step.

Each family of strategies has a narrator, which reads the trace and knows nothing of the strategy.
"""

from prodsys.results.trace import Trace
from prodsys.views.picture.narration.andor import AndOrNarrator
from prodsys.views.picture.narration.game import GameNarrator
from prodsys.views.picture.narration.graph import GraphNarrator
from prodsys.views.picture.narration.irrevocable import IrrevocableNarrator
from prodsys.views.picture.narration.lists import ListsNarrator
from prodsys.views.picture.narration.narrator import Narrator
from prodsys.views.picture.narration.path import PathNarrator
from prodsys.views.picture.story import Story

_NARRATORS: dict[str, type[Narrator]] = {
    "graph": GraphNarrator,
    "path": PathNarrator,
    "cycle": IrrevocableNarrator,
    "lists": ListsNarrator,
    "andor": AndOrNarrator,
    "game": GameNarrator,
}


def story_of(trace: Trace) -> Story:
    return _NARRATORS[trace.notation](trace).narrate()
