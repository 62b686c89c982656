"""The explicit AND/OR graph of AO*, on packed states. The Python tier's has the idea, and does the same steps.

Nodes, connectors, links and heaps all lie in one array. Each is known by its place there, and 0 stands for none.
"""

from collections.abc import Iterator
from math import inf

from prodsys.native.machine import Callback, Ints, Record, bits_float, call_int, float_bits, items
from prodsys.native.memory import Words
from prodsys.search.context import Context
from prodsys.search.native import heaps
from prodsys.search.native.basics import CHILD, COST, MOVE, Meter, copy
from prodsys.search.native.states import States
from prodsys.search.options import UNBOUNDED
from prodsys.search.python.andor import FEW, LARGEST_COST, REVISIONS_PER_TIP, Connector, Node, refuse_large_cost
from prodsys.search.reduction import CHILDLESS, OUTCOME, SPLIT

# A node begins with a link. That is in a ring with one link of each parent whose mark leads to the node.
_PREVIOUS, _NEXT, _PARENT, _LINK = range(4)
_ROW, _DEPTH, _Q, _SOLVED, _MARK, _LINKS, _OPTIONS, _OPTION_COUNT, _PLACE, _WAITING, _NODE = range(_LINK, _LINK + 11)
# A connector ends with its children. While it waits for one, it keeps its heap entry and the next that waits.
_MOVE, _COST, _COUNT, _OWNER, _ESTIMATE, _TIE, _NEXT_WAITING, _CHILDREN = range(8)

_UNEXPANDED = _SETTLED = -1  # in place of a node's number of options, and of its place among those to be revised
_UNSOLVED = 1 << 62  # in the tie-break of a heap entry. Below it is a connector, or a node's place
_ITEM = _UNSOLVED - 1


class AndOrGraph(Record):
    meter: Meter
    bound: int
    reached_bound: bool
    table: States  # a row ends with the state's node
    key: Ints  # a state, then its depth, which counts only under a bound
    records: Ints
    graph: Words
    starts: Words
    nodes: Words  # those that were expanded, and then all that are to be revised
    queue: Words  # a heap of those
    hopeless: int  # once the queue is empty, no node before this place is unsettled
    refuse: int  # a callback

    def __init__(self, context: Context) -> None:
        meter, bound = context["meter"], context.options.bound
        super().__init__(meter=meter, bound=bound, table=States(meter, extra=1, tagged=bound < UNBOUNDED))
        self.graph, self.starts, self.nodes, self.queue = (Words(memory=meter.memory) for _ in range(4))
        self.key = Ints.zeros(meter.words + 1)
        self.records = meter.memory.resized(self.records, meter.capacity * (CHILD + meter.words))
        self._callback = Callback(lambda _: refuse_large_cost())
        self.refuse = self._callback.address
        self.graph.extend(1)

    def best_start(self) -> int:
        for start in range(self.starts.count, self.meter.start_count):
            self.starts.append(self.node_of(self.meter.starts.at(start * self.meter.words), 0))
        best = self.starts.words[0]
        for start in range(1, self.starts.count):
            node = self.starts.words[start]
            if self.q(node) < self.q(best) or (
                self.q(node) == self.q(best) and self.is_solved(node) and not self.is_solved(best)
            ):
                best = node
        return best

    def q(self, node: int) -> float:
        return bits_float(self.at(node)[_Q])

    def is_solved(self, node: int) -> bool:
        return self.at(node)[_SOLVED] != 0

    def mark(self, node: int) -> int:
        return self.at(node)[_MARK]

    def unsolved_child(self, connector: int) -> int:
        for number in range(self.at(connector)[_COUNT]):
            if not self.is_solved(self.child(connector, number)):
                return self.child(connector, number)
        return 0

    def expand(self, tip: int) -> Words:
        most, done = self.nodes.count // REVISIONS_PER_TIP, 0
        self.nodes.count = 0
        self.enlist(tip)
        while done < self.nodes.count:
            self.connect(self.nodes.words[done], most)
            done += 1
        return self.nodes

    def with_ancestors_along_marks(self, nodes: Words) -> Words:
        done = 0
        while done < nodes.count:
            node = nodes.words[done]
            link = self.at(node)[_NEXT]
            while link != node:
                self.enlist(self.at(link)[_PARENT])
                link = self.at(link)[_NEXT]
            done += 1
        return nodes

    def bottom_up(self, nodes: Words) -> Iterator[tuple[int, int, float]]:
        self.queue.count = self.hopeless = 0
        for place in range(nodes.count):
            node = nodes.words[place]
            options, count = self.options(node), self.at(node)[_OPTION_COUNT]
            for number in range(count if count <= FEW else 0):
                connector = heaps.tie(options, number) & _ITEM
                heaps.insert(options, number, bits_float(self.at(connector)[_COST]), connector)
            self.enqueue(node)
        return items(_settle_next, self, nodes.count)

    def revise(self, node: int, q: float, mark: int) -> None:
        if LARGEST_COST < q < inf:
            call_int(self.refuse, 0)
            raise OverflowError
        self.at(node)[_Q] = float_bits(q)
        old, links = self.mark(node), self.at(node)[_LINKS]
        if mark != old:
            for number in range(self.at(old)[_COUNT] if old else 0):
                link = self.at(links + number * _LINK)
                self.join(link[_PREVIOUS], link[_NEXT])
            self.at(node)[_MARK] = mark
            for number in range(self.at(mark)[_COUNT] if mark else 0):
                child, new = self.child(mark, number), links + number * _LINK
                self.at(new)[_PARENT] = node
                self.join(self.at(child)[_PREVIOUS], new)
                self.join(new, child)

    def label_solved(self, node: int) -> None:
        self.at(node)[_SOLVED] = 1

    def solution(self) -> Node:
        """The nodes under the marks, as the Python tier has them."""
        start = self.best_start()
        made, order = {start: self.unpacked(start)}, [start]
        for node in order:
            if mark := self.mark(node):
                children = [self.child(mark, number) for number in range(self.at(mark)[_COUNT])]
                for child in children:
                    if child not in made:
                        made[child] = self.unpacked(child)
                        order.append(child)
                move, cost = self.at(mark)[_MOVE], bits_float(self.at(mark)[_COST])
                kind = "outcome" if move & OUTCOME else "split" if move & SPLIT else "then"
                made[node].mark = Connector(move & CHILDLESS - 1, kind, [made[child] for child in children], cost)
        return made[start]

    def unpacked(self, node: int) -> Node:
        return Node(self.meter.unpack(self.state(node)), self.at(node)[_DEPTH])

    def at(self, place: int) -> Ints:
        """Good until the graph grows."""
        return self.graph.words.at(place)

    def allocate(self, words: int) -> int:
        self.graph.extend(words)
        return self.graph.count - words

    def state(self, node: int) -> Ints:
        return self.table.row(self.at(node)[_ROW])

    def options(self, node: int) -> Ints:
        return self.at(self.at(node)[_OPTIONS])

    def child(self, connector: int, number: int) -> int:
        return self.at(connector)[_CHILDREN + number]

    def join(self, link: int, following: int) -> None:
        self.at(link)[_NEXT], self.at(following)[_PREVIOUS] = following, link

    def enlist(self, node: int) -> None:
        if self.at(node)[_PLACE] == _SETTLED:
            self.at(node)[_PLACE], self.at(node)[_WAITING] = self.nodes.count, 0
            self.nodes.append(node)

    def node_of(self, state: Ints, depth: int) -> int:
        meter, table = self.meter, self.table
        copy(state, self.key, meter.words)
        self.key[meter.words] = depth
        row = table.number(self.key, table.hash(self.key))
        if row == meter.stored:
            meter.stored += 1
            table.row(row)[table.words] = self.new_node(row, depth)
        return table.row(row)[table.words]

    def new_node(self, row: int, depth: int) -> int:
        node, state, q = self.allocate(_NODE), self.table.row(row), 0.0
        fields = self.at(node)
        fields[_ROW], fields[_DEPTH], fields[_PLACE] = row, depth, _SETTLED
        fields[_SOLVED] = fields[_MARK] = fields[_LINKS] = fields[_OPTIONS] = 0
        self.join(node, node)
        if self.meter.is_deadend(state):
            q = inf
        elif self.meter.is_goal(state):
            fields[_SOLVED] = 1
        elif depth >= self.bound:
            q, self.reached_bound = inf, True
        else:
            q = self.meter.h(state)
        fields[_Q], fields[_OPTION_COUNT] = float_bits(q), _UNEXPANDED if q < inf and not fields[_SOLVED] else 0
        return node

    def connect(self, node: int, most: int) -> None:
        """Expand one node. Its children are enlisted for that too, until `most` nodes are."""
        size, depth = CHILD + self.meter.words, self.at(node)[_DEPTH] + 1 if self.bound < UNBOUNDED else 0
        self.meter.count_expansion()
        count = self.meter.arcs(self.state(node), self.records)
        first, widest, connectors, options = 0, 0, 0, self.allocate(heaps.ENTRY * count)
        while first < count:
            records = self.records_of_connector(first, count)
            connector = self.new_connector(node, self.records.at(first * size), records, depth)
            heaps.insert(self.at(options), connectors, bits_float(self.at(connector)[_COST]), connector)
            for number in range(self.at(connector)[_COUNT]):
                child = self.child(connector, number)
                if self.nodes.count < most and self.at(child)[_OPTION_COUNT] == _UNEXPANDED:
                    self.enlist(child)
            first, widest, connectors = first + records, max(widest, records), connectors + 1
        links = self.allocate(widest * _LINK)
        self.at(node)[_LINKS], self.at(node)[_OPTIONS], self.at(node)[_OPTION_COUNT] = links, options, connectors

    def records_of_connector(self, first: int, count: int) -> int:
        size, end = CHILD + self.meter.words, first + 1
        move = self.records[first * size + MOVE]
        while move & (SPLIT | OUTCOME) and end < count and self.records[end * size + MOVE] == move:
            end += 1
        return end - first

    def new_connector(self, node: int, first: Ints, records: int, depth: int) -> int:
        move, cost = first[MOVE], bits_float(first[COST])
        count = 0 if move & CHILDLESS else records
        connector = self.allocate(_CHILDREN + count)
        for number in range(count):
            record = first.at(number * (CHILD + self.meter.words))
            if number > 0:
                cost = _combined(move, cost, bits_float(record[COST]))
            child = self.node_of(record.at(CHILD), depth)
            self.at(connector)[_CHILDREN + number] = child
        fields = self.at(connector)
        fields[_MOVE], fields[_COST], fields[_COUNT], fields[_OWNER] = move, float_bits(cost), count, node
        self.meter.generated += count
        return connector

    def estimate(self, connector: int) -> float:
        fields = self.at(connector)
        below = self.q(fields[_CHILDREN]) if fields[_COUNT] else 0.0
        for number in range(1, fields[_COUNT]):
            below = _combined(fields[_MOVE], below, self.q(fields[_CHILDREN + number]))
        return bits_float(fields[_COST]) + below

    def enqueue(self, node: int) -> None:
        """By its first option, if it has one."""
        if self.at(node)[_OPTION_COUNT] > 0:
            options, count = self.options(node), self.queue.count // heaps.ENTRY
            tie = heaps.tie(options, 0) & _UNSOLVED | self.at(node)[_PLACE]
            self.queue.extend(heaps.ENTRY)
            heaps.insert(self.queue.words, count, heaps.key(options, 0), tie)

    def dequeue(self) -> int:
        place = heaps.tie(self.queue.words, 0) & _ITEM
        heaps.remove_first(self.queue.words, self.queue.count // heaps.ENTRY)
        self.queue.count -= heaps.ENTRY
        return self.nodes.words[place]

    def update_cheapest(self, node: int) -> bool:
        fields, options, queue = self.at(node), self.options(node), self.queue
        while fields[_OPTION_COUNT] > 0:
            old, tie = heaps.key(options, 0), heaps.tie(options, 0)
            if queue.count > 0 and heaps.precedes(queue.words, 0, old, tie & _UNSOLVED):
                break
            connector = tie & _ITEM
            if self.waits(connector, old, tie):
                new, new_tie = inf, tie
            else:
                new, new_tie = (
                    self.estimate(connector),
                    connector | (_UNSOLVED if self.unsolved_child(connector) else 0),
                )
            if new == inf:
                heaps.remove_first(options, fields[_OPTION_COUNT])
                fields[_OPTION_COUNT] -= 1
            elif new == old and new_tie == tie:
                return True
            else:
                heaps.replace_first(options, fields[_OPTION_COUNT], new, new_tie)
        return False

    def waits(self, connector: int, estimate: float, tie: int) -> bool:
        """Let the option wait for its first child that is unsettled, if there is one."""
        fields = self.at(connector)
        for number in range(fields[_COUNT]):
            child = self.at(fields[_CHILDREN + number])
            if child[_PLACE] != _SETTLED:
                fields[_ESTIMATE], fields[_TIE], fields[_NEXT_WAITING] = float_bits(estimate), tie, child[_WAITING]
                child[_WAITING] = connector
                return True
        return False

    def release_waiting(self, node: int) -> None:
        connector = self.at(node)[_WAITING]
        while connector != 0:
            fields = self.at(connector)
            parent, options = self.at(fields[_OWNER]), self.options(fields[_OWNER])
            heaps.insert(options, parent[_OPTION_COUNT], bits_float(fields[_ESTIMATE]), fields[_TIE])
            parent[_OPTION_COUNT] += 1
            if parent[_PLACE] != _SETTLED and heaps.tie(options, 0) == fields[_TIE]:
                self.enqueue(fields[_OWNER])
            connector = fields[_NEXT_WAITING]


def _settle_next(graph: AndOrGraph, _: int) -> tuple[int, int, float]:
    while graph.queue.count > 0:
        node = graph.dequeue()
        if graph.at(node)[_PLACE] == _SETTLED:
            continue
        if graph.update_cheapest(node):
            q, cheapest = heaps.key(graph.options(node), 0), heaps.tie(graph.options(node), 0) & _ITEM
            graph.at(node)[_PLACE] = _SETTLED
            graph.release_waiting(node)
            return node, cheapest, q
        graph.enqueue(node)
    while graph.at(graph.nodes.words[graph.hopeless])[_PLACE] == _SETTLED:
        graph.hopeless += 1
    node = graph.nodes.words[graph.hopeless]
    graph.at(node)[_PLACE] = _SETTLED
    return node, 0, inf


def _combined(move: int, one: float, other: float) -> float:
    """What two children of a connector cost together."""
    return max(one, other) if move & OUTCOME else one + other
