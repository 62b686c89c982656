"""Strategies as a user writes them: sound ones, and ones that misbehave."""

import os
import time
from pathlib import Path

from prodsys.search import FAIL, SOLVED, strategy

CALLS = []


@strategy(complete=True, optimal="if-admissible", native=True)
def best_first(graph, frontier):
    for start in graph.starts():
        frontier.push(start, graph.h(start), graph.h(start))
    while frontier:
        node = frontier.pop()
        if graph.is_goal(node):
            return graph.solution(node)
        for child, cost in graph.successors(node):
            g = graph.g(node) + cost
            if g < graph.g(child):
                graph.link(child, node, g)
                frontier.push(child, g + graph.h(child), graph.h(child))
    return FAIL


@strategy(native=True)
def uncompilable(graph, frontier):
    for start in graph.starts():
        frontier.push(start, os.getpid())
    return FAIL


def undeclared(tree):
    return FAIL


@strategy(complete=True)
def defeatist(tree):
    return FAIL


def boastful(tree):
    return tree.solution(tree.starts()[0])


def unlinked(graph, queue):
    queue.push(graph.starts()[0])
    while not graph.is_goal(node := queue.pop()):
        for child, _ in graph.successors(node):
            queue.push(child)
    return graph.solution(node)


@strategy(complete=True, native=True)
def returning_a_node(tree):
    for start in tree.starts():
        for child in tree.expand(start):
            if child == 2:
                return child
    return -1


def empty_handed(tree):
    return SOLVED


def raising(tree):
    return 1 // len(CALLS)


def misnamed(graph, fronteir):
    return FAIL


def crashing(tree):
    os._exit(7)


def hanging(tree):
    while True:
        pass


def hoarding(tree):
    while True:
        CALLS.append(b"x" * (8 << 20))
        time.sleep(0.002)


def remembering(graph, frontier):
    """Prints, and gives up if it has run before."""
    print("a word from the strategy")
    CALLS.append(1)
    return best_first(graph, frontier) if len(CALLS) == 1 else FAIL


class Doubling:
    """A problem written in Python. With a `gate`, it tells of its process there and waits until the gate opens."""

    def __init__(self, target, gate=None):
        self.target, self.gate = target, gate

    def starts(self):
        if self.gate:
            Path(self.gate, f"{os.getppid()}-{os.getpid()}.waiting").touch()
            while not Path(self.gate, "open").exists():
                time.sleep(0.01)
        return [1]

    def successors(self, n):
        return [("add", n + 1, 1), ("double", 2 * n, 1)]

    def is_goal(self, n):
        return n == self.target
