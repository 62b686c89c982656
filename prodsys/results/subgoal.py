"""What backward search has in place of states."""

from attrs import frozen


@frozen(repr=False)
class Subgoal:
    """The states that meet a condition, which is written in the rule language."""

    condition: str
    lacking: str | None = None  # a part of the condition that holds in no start, and that no rule brings about

    def __repr__(self) -> str:
        return self.condition
