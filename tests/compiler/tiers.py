"""Three ways to run generated code, each as a function of a tuple of cells, and their comparison with the reference.

The "simulated" tier runs native source in CPython. It spares Numba's time, and objects to what a machine would let
pass: an index out of bounds, a shift too far, an overflow.
"""

import ast
import math
import operator
from functools import cache

import pytest

from prodsys.compiler.code import Code
from prodsys.compiler.layout import signed
from prodsys.compiler.runtime import NAMESPACE
from prodsys.errors import Mistake
from prodsys.language.cells import member_cells
from prodsys.native import toolchain
from prodsys.native.machine import Ints, bits_float
from tests.reference import Wrong

MISTAKE = "mistake"


class Memory:
    def __init__(self, words, start=0):
        self.words, self.start = words, start

    def at(self, index):
        return Memory(self.words, self.start + index)

    def __getitem__(self, index):
        assert index >= 0
        return self.words[self.start + index]

    def __setitem__(self, index, word):
        assert index >= 0
        self.words[self.start + index] = word

    def read(self, count):
        return self.words[:count]


def machine_operation(name, left, right):
    if name in ("lshift", "rshift"):
        assert 0 <= right < 64
        return signed(getattr(operator, name)(left, right))
    result = getattr(operator, name)(left, right)
    assert isinstance(result, float) or result == signed(result)
    return result


class Strict(ast.NodeTransformer):
    def visit_BinOp(self, node):
        self.generic_visit(node)
        name = {ast.LShift: "lshift", ast.RShift: "rshift", ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}.get(
            type(node.op)
        )
        arguments = [ast.Constant(name), node.left, node.right]
        return ast.Call(ast.Name("machine_operation", ast.Load()), arguments, []) if name else node


def simulated(code):
    source = ast.unparse(Strict().visit(ast.parse(code.source)))
    function = Code(code.name, source, NAMESPACE | {"machine_operation": machine_operation}, code.data).python()
    data = Memory(tuple(code.data) if code.is_pure else list(code.data))
    return lambda *pointers: function(data, *pointers)


def compiled(routine, method):
    toolchain.link(routine)

    def call(*pointers):
        result = getattr(routine, method)(*pointers)
        if math.isnan(result) if method == "measure" else result == -1:
            raise Mistake
        return result

    return call


class Tier:
    """`tier` is "python", "simulated" or "native"."""

    def __init__(self, program, tier):
        if tier == "simulated" and program.model.automatic:  # what lets them follow a move is not generated
            tier = "python"
        self.program, self.tier, self.native = program, tier, tier != "python"
        self.pointer = Ints.of if tier == "native" else Memory
        self.function = cache(self.function)

    def function(self, name, method, *arguments, **keywords):
        if name in ("successors", "connectors", "images") and self.tier != "simulated":
            return compiled(self.program.routine(name), method) if self.native else self.program.function(name)
        code = getattr(self.program, name)(*arguments, **keywords, **({"native": True} if self.native else {}))
        if self.tier == "native":
            return compiled(code.routine(), method)
        return simulated(code) if self.native else code.python()

    def state(self, cells):
        return self.pointer(self.program.layout.pack(cells)) if self.native else cells

    def records(self, name, cells):
        layout, out = self.program.layout, self.pointer([-7] * self.program.room)
        count, stride = self.function(name, "fill")(self.state(cells), out), layout.words + 2
        assert count <= (self.program.image_capacity if name == "images" else self.program.capacity)
        words = out.read(count * stride)
        for start in range(0, len(words), stride):
            move, cost, *child = words[start : start + stride]
            assert layout.pack(layout.unpack(child)) == tuple(child)
            yield move, layout.unpack(child), bits_float(cost)

    def successors(self, cells):
        return list(self.records("successors", cells)) if self.native else self.function("successors", None)(cells)

    def connectors(self, cells):
        return self.function("connectors", None)(cells)

    def images(self, cells):
        return (
            [each[1] for each in self.records("images", cells)] if self.native else self.function("images", None)(cells)
        )

    def is_goal(self, cells):
        return bool(self.function("goal", "test")(self.state(cells)))

    def is_deadend(self, cells):
        return bool(self.function("deadend", "test")(self.state(cells)))

    def heuristic(self, name, cells, **keywords):
        term = self.program.model.heuristics[name]
        return self.function("number", "measure", term, name, **keywords)(self.state(cells))


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (Mistake, Wrong):
        return MISTAKE


def assert_agrees(tier, reference, cells):
    """Gives the state's successors."""
    model = tier.program.model

    def scaled(amount):
        return amount if amount == MISTAKE else pytest.approx(float(amount * model.scale))

    names = [
        "successors",
        *(["connectors"] if not tier.native and any(rule.kind != "then" for rule in model.rules) else []),
    ]
    for name in reversed(names):
        expected = outcome(getattr(reference, name), cells)
        wanted = expected if expected == MISTAKE else [(*each[:-1], scaled(each[-1])) for each in expected]
        assert outcome(getattr(tier, name), cells) == wanted, (name, cells)
    for name in ["is_goal", *["is_deadend"] * bool(model.deadends), *["images"] * bool(model.symmetries)]:
        assert outcome(getattr(tier, name), cells) == outcome(getattr(reference, name), cells), (name, cells)
    for name in model.heuristics:
        wanted = scaled(outcome(reference.heuristic, name, cells, model.goal_codes))
        assert outcome(tier.heuristic, name, cells) == wanted, (name, cells)
    return [] if expected == MISTAKE else [child for _, child, _ in expected]


def random_state(model, random):
    """Any codes, except that each list has as many members as its length says."""
    cells = [random.randrange(each.codes) for each in model.variables for _ in range(each.size)]
    for variable in (each for each in model.variables if each.lists):
        for position in range(variable.size):
            length, nothing = cells[variable.first + position], variable.lists.items.size
            for offset, cell in enumerate(member_cells(variable, position)):
                cells[cell] = random.randrange(nothing) if offset < length else nothing
    return tuple(cells)


def assert_agrees_on_walk(tier, reference, random, steps):
    """Along random moves from the start, and in states drawn from nowhere."""
    model = tier.program.model
    cells = model.starts[0]
    for step in range(steps):
        children = assert_agrees(tier, reference, cells)
        cells = random.choice(children) if children and step < steps * 2 / 3 else random_state(model, random)
