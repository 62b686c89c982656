"""A solution tree in words. Like any plan that `solve` prints, it can be given to `verify`."""

from collections.abc import Iterator
from itertools import islice

from prodsys.errors import one_line, shortened
from prodsys.results.answers import Result
from prodsys.results.trees import SolutionTree
from prodsys.views.text import columns, comma_lines, flush_left

_MOST_LINES = 60  # of a tree that is drawn in full; a larger one shows each subtree once
_MOST_INDENT, _MOST_MARGIN, _LONGEST_STATE = 90, 60, 200


def solution_lines(result: Result, states: bool) -> Iterator[str]:
    assert result.tree is not None
    yield from tree_lines(result.tree, states)
    if result.plan and any(len(each.children) > 1 for each in result.tree.subtrees()):
        yield "# The moves in order:"
        yield from (f"#   {line}" for line in comma_lines(result.plan, 97))


def tree_lines(tree: SolutionTree, states: bool = True) -> Iterator[str]:
    rows = list(islice(_rows(tree, states, once=False), _MOST_LINES + 1))
    if len(rows) > _MOST_LINES:
        rows = list(_rows(tree, states, once=True))
    margin = min(max(columns(left) for left, _ in rows), _MOST_MARGIN)
    for left, comment in rows:
        if not comment:
            yield left
        else:
            yield f"{flush_left(left, margin)}  # {comment}" if margin else f"# {comment}"


def _rows(root: SolutionTree, states: bool, once: bool) -> Iterator[tuple[str, str]]:
    """An only child continues its parent's column, so that a long plan does not drift to the right."""
    seen: set[object] = set()
    pending = [(root, "", "")]
    while pending:
        tree, lead, indent = pending.pop()
        state = shortened(repr(tree.state), _LONGEST_STATE) if states else ""
        if not tree.move or (once and tree.state in seen):
            yield lead, ": ".join(filter(None, [state, "as above" if tree.move else "goal"]))
            continue
        seen.add(tree.state)
        yield lead + tree.move, ": ".join(filter(None, [state, one_line(tree.said or "")]))
        if len(tree.children) == 1:
            pending += [(child, indent, indent) for child in tree.children if child.move]
            continue
        indent = indent[:_MOST_INDENT]
        for place, child in enumerate(reversed(tree.children)):
            pending.append((child, indent + ("├─ " if place else "└─ "), indent + ("│  " if place else "   ")))
