"""Searches in CPython, where the answer of a search is a list with the least cost of each node, or -1."""

from collections.abc import Callable, Iterable

from prodsys.compiler.python_tier import PythonTier
from prodsys.compiler.searches import runtime
from prodsys.compiler.searches.search import Question, Search
from prodsys.compiler.searches.writing import SearchWriter
from prodsys.compiler.writer import CHOICE, Text
from prodsys.ir.terms import Number

Answer = list[Number]

_ANSWERS_KEPT = 1024  # of one search in one state


def once_per_state(search: Callable[..., Answer]) -> Callable[..., Answer]:
    """Keeps the answers for the latest state."""
    latest: tuple[object, dict[tuple[Number, ...], Answer]] = (None, {})

    def remembering(state: object, *arguments: Number) -> Answer:
        nonlocal latest
        known, answers = latest
        if known is not state:
            known, answers = latest = state, {}
        if arguments not in answers:
            if len(answers) >= _ANSWERS_KEPT:
                answers.clear()
            answers[arguments] = search(state, *arguments)
        return answers[arguments]

    return remembering


class PythonSearches(SearchWriter):
    def __init__(self, tier: PythonTier) -> None:
        super().__init__(tier)
        self.tier = tier
        tier.namespace |= {each.__name__: each for each in (*runtime.CALLED, once_per_state)}

    def answer(self, question: Question, member: str, arguments: list[str]) -> Text:
        least = self.tier.call(self.names[question.search], arguments)
        if question.operator == "distance":
            return Text(f"float({least}[{member}])" if question.is_float else f"{least}[{member}]")
        if question.operator == "count":
            return Text(f"{least}.count(0)")
        least = self.tier.store("reached", least)
        return Text(f"{least}.index(0) if 0 in {least} else -1", CHOICE)

    def function(self, search: Search, asked: frozenset[int] | None) -> list[str]:
        least = self.tier.store("least", f"[-1] * {search.size}")
        self.write_search(search, least, asked)
        self.tier.line(f"return {least}")
        return ["@once_per_state", *self.tier.define(self.names[search], search.parameters, "list")]

    def table(self, name: str, entries: Iterable[int]) -> str:
        name = self.tier.global_name(name)
        self.tier.namespace[name] = tuple(entries)
        return name

    def array(self, name: str, length: int) -> str:
        return self.tier.store(name, f"[0] * {length}")
