"""A task before it is grounded: enough of its sections to refuse what is not classical PDDL, and to name things.

Predicates, their arguments and the shape of conditions and effects are left for the translator to check.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from prodsys.errors import Diagnostic, InputError, Source, plural, similar
from prodsys.ir.walk import closure
from prodsys.pddl import features
from prodsys.pddl.forms import Form, Node, Word, conjuncts, descendants, error, head, read_forms, written

Atom = tuple[str, ...]  # a predicate, function or action, then its arguments

NUMBER = re.compile(r"-?(\d{1,18}\.?\d{0,18}|\.\d{1,18})")
_SECTIONS = {
    "domain": (":requirements", ":types", ":constants", ":predicates", ":functions", ":derived", ":action"),
    "problem": (":domain", ":requirements", ":objects", ":init", ":goal", ":metric"),
}
_FIELDS = (":parameters", ":precondition", ":effect")


class Typed(NamedTuple):
    name: Word
    types: tuple[str, ...]  # several for `either`


class Action(NamedTuple):
    name: Word
    parameters: list[Typed]
    preconditions: list[Node]
    effects: list[Node]
    costs: list[Node]  # what it adds to `total-cost`
    form: Form


class Axiom(NamedTuple):
    """The derived predicate holds of the parameters wherever the condition does."""

    predicate: Word
    parameters: list[Typed]
    condition: Node


class LiftedTask:
    def __init__(self, domain: Source, problem: Source | None) -> None:
        self.domain_name, in_domain = _sections(domain, "domain")
        if problem is None:
            raise InputError(Diagnostic("a PDDL domain needs a problem", self.domain_name.span, "add `--problem FILE`"))
        self.problem_name, in_problem = _sections(problem, "problem")
        for keyword in (":domain", ":init", ":goal"):
            if not in_problem[keyword]:
                raise error(f"this problem has no `({keyword} ...)`", self.problem_name)
        if _content(in_problem[":domain"]) != [self.domain_name]:
            raise error(f"this problem is not for the domain `{self.domain_name}`", in_problem[":domain"][0])
        features.check_requirements(_content(in_domain[":requirements"] + in_problem[":requirements"]))

        self.supertypes = _supertypes(typed_list(_content(in_domain[":types"])))
        self.objects = self._objects(_content(in_domain[":constants"]), _content(in_problem[":objects"]))
        self.predicates = _content(in_domain[":predicates"])
        self.arities = {head(each): len(typed_list(each[1:])) for each in self.predicates if isinstance(each, Form)}
        self.functions = {"total-cost": 0} | features.functions(_content(in_domain[":functions"]))
        self.axioms = list(map(self._axiom, in_domain[":derived"]))
        self.derived = {axiom.predicate for axiom in self.axioms}
        self.actions: dict[str, Action] = {}
        for action in map(self._action, in_domain[":action"]):
            if self.actions.setdefault(action.name, action) is not action:
                raise error(f"there is already an action `{action.name}`", action.name)

        self.init: list[Node] = []
        self.numbers: dict[Atom, Fraction] = {}
        for fact in _content(in_problem[":init"]):
            self._add_initial_fact(fact)
        [self.goal_form] = in_problem[":goal"]
        if len(self.goal_form) != 2:
            raise error("a goal is one condition", self.goal_form, "join several with `(and ...)`")
        self.goal = conjuncts(self.goal_form[1])
        self._check_conditions(self.goal)
        self.has_metric = any(map(features.check_metric, in_problem[":metric"]))

    @property
    def initial_cost(self) -> Fraction:
        """The value of `total-cost` at the start, if the metric counts it."""
        return self.numbers.get(("total-cost",), Fraction(0)) if self.has_metric else Fraction(0)

    def members(self, types: Sequence[str]) -> list[str]:
        return [name for name in self.objects if self.is_a(name, types)]

    def is_a(self, name: str, types: Sequence[str]) -> bool:
        return not self.supertypes[self.objects[name]].isdisjoint(types)

    def variables(self, node: Node) -> list[Typed]:
        if not isinstance(node, Form):
            raise error("expected variables in brackets, such as `(?x - block)`", node)
        variables = self._with_known_types(typed_list(node))
        for number, (name, _) in enumerate(variables):
            if not name.startswith("?"):
                raise error("a variable starts with `?`", name)
            if any(name == earlier.name for earlier in variables[:number]):
                raise error(f"there is already a variable `{name}`", name)
        return variables

    def _with_known_types(self, entries: list[Typed]) -> list[Typed]:
        for entry in entries:
            for kind in entry.types:
                if kind not in self.supertypes:
                    assert isinstance(kind, Word)
                    raise error(f"there is no type `{kind}`", kind, similar(kind, list(self.supertypes)))
        return entries

    def _objects(self, constants: list[Node], objects: list[Node]) -> dict[str, str]:
        found: dict[str, str] = {}
        for name, types in self._with_known_types(typed_list(constants) + typed_list(objects)):
            if len(types) > 1:
                raise features.refusal("`either` as the type of an object", name)
            if name[0] in "?:":
                raise error(f"the name of an object cannot start with `{name[0]}`", name)
            if found.setdefault(name, types[0]) != types[0]:
                raise error(f"`{name}` is already an object of type `{found[name]}`", name)
        return found

    def _axiom(self, form: Form) -> Axiom:
        match form:
            case [_, Form([Word() as predicate, *parameters]) as atom, Form() as condition]:
                if predicate not in self.arities:
                    hint = similar(predicate, list(self.arities)) or "a derived predicate is declared there too"
                    raise error(f"`{predicate}` is not one of the `:predicates`", predicate, hint)
                variables = self.variables(Form(parameters))
                if len(variables) != (arity := self.arities[predicate]):
                    raise error(f"`{predicate}` takes {plural(arity, 'argument')}, not {len(variables)}", atom)
                self._check_conditions([condition])
                return Axiom(predicate, variables, condition)
        hint = "write `(:derived (PREDICATE ?x ...) CONDITION)`, and join several conditions with `(and ...)`"
        raise error("expected a predicate and one condition after `:derived`", form[0], hint)

    def _action(self, form: Form) -> Action:
        if len(form) < 2 or not isinstance(name := form[1], Word) or name in _FIELDS:
            raise error("this action has no name", form[0])
        fields: dict[str, Node] = {}
        for place in range(2, len(form), 2):
            if (keyword := form[place]) not in _FIELDS or not isinstance(keyword, Word):
                hint = similar(written(keyword), _FIELDS) or "join several conditions or effects with `(and ...)`"
                raise error("expected `:parameters`, `:precondition` or `:effect`", keyword, hint)
            if keyword in fields:
                raise error(f"this action already has `{keyword}`", keyword)
            if place + 1 == len(form) or not isinstance(form[place + 1], Form):
                raise error(f"expected brackets after `{keyword}`", keyword)
            fields[keyword] = form[place + 1]
        parameters, precondition, effect = (fields.get(keyword, Form()) for keyword in _FIELDS)
        variables, effects, costs = self.variables(parameters), [], []
        for each in conjuncts(effect):
            match each:
                case ["increase", ["total-cost"], Word() | Form() as amount]:
                    costs.append(self._amount(amount, [variable.name for variable in variables]))
                case _:
                    effects.append(each)
        self._check_conditions([precondition, *effects])
        self._check_settable(effects, "an effect")
        return Action(name, variables, conjuncts(precondition), effects, costs, form)

    def _amount(self, node: Node, variables: Sequence[str]) -> Node:
        """A number, a function that no action changes, or arithmetic on those."""
        if isinstance(node, Word) and NUMBER.fullmatch(node):
            return node
        if isinstance(node, Form) and node[:1] in (["+"], ["-"], ["*"], ["/"]) and len(node) > 1:
            for operand in node[1:]:
                self._amount(operand, variables)
        elif self._function(node, variables) == ("total-cost",):
            raise features.refusal("a cost that depends on `total-cost`", node)
        return node

    def _function(self, node: Node, variables: Sequence[str] = ()) -> Atom:
        name, *arguments = node if isinstance(node, Form) and node else [node]
        if not isinstance(name, Word) or name not in self.functions:
            hint = similar(written(name), list(self.functions))
            raise error(f"`{written(name)}` is neither a number nor one of the `:functions`", name, hint)
        if len(arguments) != self.functions[name]:
            raise error(f"`{name}` takes {plural(self.functions[name], 'argument')}, not {len(arguments)}", node)
        for argument in arguments:
            if written(argument) not in self.objects and argument not in variables:
                raise error(f"`{written(argument)}` is neither an object nor a parameter", argument)
        return name, *map(written, arguments)

    def _add_initial_fact(self, fact: Node) -> None:
        match fact:
            case ["=", Word() | Form() as function, Word() as number] if NUMBER.fullmatch(number):
                if self.numbers.setdefault(self._function(function), Fraction(number)) != Fraction(number):
                    raise error(f"`{written(function)}` already has another value", number)
            case ["and", *_]:
                for each in conjuncts(fact):
                    self._add_initial_fact(each)
            case _:
                features.check_fact(fact, self.arities)
                self._check_settable([fact], "`:init`")
                self.init.append(fact)

    def _check_settable(self, nodes: Iterable[Node], setter: str) -> None:
        for atom in (atom for node in nodes for atom in _atoms_set_by(node)):
            if head(atom) == "=":
                hint = "`=` asks whether two objects are the same; to record a value, use a predicate"
                raise error(f"{setter} cannot set `=`", atom, hint)
            if head(atom) in self.derived:
                raise error(f"{setter} cannot set `{head(atom)}`, which is a derived predicate", atom)

    def _check_conditions(self, nodes: Iterable[Node]) -> None:
        for node in (each for top in nodes for each in descendants(top) if isinstance(each, Form)):
            features.check_form(node, self.arities)
            if head(node) in ("forall", "exists") and len(node) == 3:
                self.variables(node[1])


def _atoms_set_by(effect: Node) -> Iterator[Node]:
    match effect:
        case ["and" | "not", *parts] | ["when" | "forall", _, *parts]:
            for part in parts:
                yield from _atoms_set_by(part)
        case _:
            yield effect


def typed_list(nodes: Sequence[Node]) -> list[Typed]:
    """Reads a list such as `a b - t c`. A name without a type, as `c` is here, is an `object`."""
    entries: list[Typed] = []
    names: list[Word] = []
    rest = iter(nodes)
    for node in rest:
        if isinstance(node, Form):
            raise error("expected a name, or `-` and a type", node)
        if node == "-":
            types = _alternatives(next(rest, node))
            entries += [Typed(name, types) for name in names]
            names.clear()
        elif node.startswith("-"):
            raise error("a name cannot start with `-`", node)
        else:
            names.append(node)
    return entries + [Typed(name, ("object",)) for name in names]


def _alternatives(node: Node) -> tuple[str, ...]:
    if isinstance(node, Word) and node != "-":
        return (node,)
    if head(node) != "either" or len(node) < 2 or not isinstance(node, Form):
        raise error("expected a type after `-`: a name, or `(either a b)`", node)
    return tuple(dict.fromkeys(kind for each in node[1:] for kind in _alternatives(each)))


def _supertypes(declared: list[Typed]) -> dict[str, set[str]]:
    """For each type, itself and all its ancestors. One that is only mentioned as a parent counts as declared."""
    parents: dict[str, set[str]] = {"object": set()}
    for name, types in declared:
        if len(types) > 1:
            raise features.refusal("`either` as the parent of a type", name)
        parents.setdefault(types[0], set())
        parents.setdefault(name, set()).add(types[0])
    return {kind: closure([kind, "object"], parents.__getitem__) for kind in parents}


def _sections(source: Source, kind: str) -> tuple[Word, dict[str, list[Form]]]:
    match whole := read_forms(source):
        case [["define", [Word() as found, Word() as name], *sections], *rest] if found in _SECTIONS:
            if found != kind:
                hint = "give the domain as the file, and the problem with `--problem`"
                raise error(f"this is a PDDL {found}, where a {kind} is expected", found, hint)
        case _:
            place = whole[0][0] if whole and isinstance(whole[0], Form) and whole[0] else (whole or [whole])[0]
            raise error(f"a PDDL {kind} starts with `(define ({kind} NAME)`", place)
    if rest:
        raise error("this stands after the end of `define`", rest[0], "is there one `)` too many before it?")
    by_keyword: dict[str, list[Form]] = defaultdict(list)
    for section in sections:
        features.check_section(section)
        if (keyword := head(section)) not in _SECTIONS[kind] or not isinstance(section, Form):
            hint = similar(keyword, _SECTIONS[kind]) or f"its sections are {', '.join(_SECTIONS[kind])}"
            raise error(f"this is not a section of a {kind}", section, hint)
        if by_keyword[keyword] and keyword not in (":derived", ":action"):
            raise error(f"there is already a `{keyword}`", section[0])
        by_keyword[keyword].append(section)
    return name, by_keyword


def _content(sections: list[Form]) -> list[Node]:
    return [node for section in sections for node in section[1:]]
