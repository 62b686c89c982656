"""Lists of nodes, recorded. The first of a strategy's lists is its OPEN, and taking a node from it is a step."""

from prodsys.search.events import Backtracked, Entered, Queued, Removed, Reopened, Selected
from prodsys.search.python import lists
from prodsys.search.recording.recorder import RecordingContext

_CANDIDATES_FOR_OPEN = ("frontier", "queue", "stack", "pending")


class Ledger:
    """What a queue and a frontier note alike."""

    def __init__(self, context: RecordingContext, name: str) -> None:
        opens = [each for each in _CANDIDATES_FOR_OPEN if each in context.names]
        self.name = "OPEN" if [name] == opens[:1] else name.upper()
        self._context, self._recorder = context, context.recorder
        self._closed = context.closed

    def select(self, node: int) -> None:
        number = self._context.nodes.number(node)
        self._recorder.step()
        self._recorder.note(Selected(number, self.name))
        self._closed.add(number)
        self._context.current = number

    def prepare_to_queue(self, node: int) -> int:
        """Take the node out of CLOSED, and give its number."""
        number: int = self._context.nodes.number(node)
        match self._recorder.steps[-1]:
            case [Selected(selected, source)] if selected == number and source not in (None, self.name):
                self._recorder.steps.pop()  # it only passes from one list to another, which is no step
                self._recorder.note(Removed(number, str(source)))
            case _ if number in self._closed:
                self._recorder.note(Reopened(number))
        self._closed.discard(number)
        return number


class Queue(lists.Queue):
    def __init__(self, context: RecordingContext) -> None:
        super().__init__(context)
        self._context, self._ledger = context, Ledger(context, context.making)
        self._name, self._note = self._ledger.name, context.recorder.note
        if self._name == "PS":
            context.recorder.notation = "lists"

    def push(self, node: int) -> None:
        super().push(node)
        if self._name == "PS":
            self._context.recorder.step()
            self._context.current = self._context.nodes.number(node)
            self._note(Entered(self._context.nodes.number(node)))
        elif self._name != "PENDING":  # a strategy's scratch list
            position = 0 if isinstance(self, Stack) else len(self) - 1
            self._note(Queued(self._ledger.prepare_to_queue(node), self._name, position))

    def pop(self) -> int:
        node = super().pop()
        if self._name == "PS":
            self._context.recorder.step()
            self._note(Backtracked(self._context.nodes.number(node), "no rules"))
        elif self._name in ("NPS", "NSS"):
            self._note(Removed(self._context.nodes.number(node), self._name))
        elif self._name != "PENDING":
            self._ledger.select(node)
        return node


class Stack(Queue, lists.Stack):
    pass
