"""What lies beyond classical PDDL, and its name."""

from collections.abc import Container, Iterable, Sequence
from itertools import pairwise

from prodsys.errors import InputError
from prodsys.pddl.forms import Form, Node, Word, error, head, written

# Any other requirement only allows further forms, and those are refused where they are used.
_CHANGES_OF_MEANING = (":open-world", ":true-negation")

_NUMERIC = "numeric fluents"
_SECTIONS = {
    ":durative-action": "durative actions",
    ":axiom": "the axioms of PDDL 1.2, which `:derived` has replaced",
    ":constraints": "trajectory constraints",
    ":process": "processes",
    ":event": "events",
    ":task": "hierarchical tasks",
    ":method": "hierarchical tasks",
    ":htn": "hierarchical tasks",
    ":timeless": "timeless facts",
    ":extends": "domain extension",
}
_OPERATORS = {
    **dict.fromkeys(("<", "<=", ">", ">=", "assign", "increase", "decrease", "scale-up", "scale-down"), _NUMERIC),
    "preference": "preferences",
    "probabilistic": "probabilistic effects",
    "oneof": "nondeterminism",
    "unknown": "uncertain initial states",
}


def refusal(feature: str, node: Node) -> InputError:
    hint = (
        "prodsys reads classical PDDL: STRIPS, types, constants, negation, equality, disjunction, quantifiers, "
        "conditional effects, derived predicates and action costs"
    )
    return error(f"not supported: {feature}", node, hint)


def check_requirements(requirements: Iterable[Node]) -> None:
    for each in requirements:
        if not written(each).startswith(":"):
            raise error("a requirement starts with `:`", each, f"write `:{each}`" if isinstance(each, Word) else None)
        if each in _CHANGES_OF_MEANING:
            raise refusal(f"the requirement `{each}`", each)


def check_section(section: Node) -> None:
    if isinstance(section, Form) and (keyword := head(section)) in _SECTIONS:
        raise refusal(f"{_SECTIONS[keyword]} (`{keyword}`)", section[0])


def check_form(form: Form, predicates: Container[str]) -> None:
    """Refuse a part of a condition or effect that is not classical. A predicate may have a name such as `assign`."""
    name = head(form)
    if form[:2] == ["increase", ["total-cost"]] and len(form) == 3:
        raise refusal("a cost inside `when` or `forall`", form)
    if name in _OPERATORS and (name not in predicates or _is_nested(form)):
        raise refusal(f"{_OPERATORS[name]} (`{name}`)", form)
    if name == "=" and _is_nested(form):
        raise refusal(f"{_NUMERIC} (`=` on a function)", form)
    if name in predicates and _is_nested(form):
        raise error(f"the arguments of `{name}` must be objects or variables", form)


def check_fact(fact: Node, predicates: Container[str]) -> None:
    match fact:
        case ["at", Word() as time, Form()] if time[0].isdigit():
            raise refusal("timed initial literals", fact)
        case ["=", *_]:
            raise error("expected a function and its number, such as `(= (total-cost) 0)`", fact)
        case ["not", Form() as atom]:
            check_form(atom, predicates)
        case Form():
            check_form(fact, predicates)


def check_metric(metric: Form) -> bool:
    if metric[1:] not in (["minimize", ["total-cost"]], ["minimize", "total-cost"]):
        raise refusal(f"the metric `{' '.join(map(written, metric[1:]))}`; only `minimize (total-cost)` is", metric)
    return True


def functions(declarations: Sequence[Node]) -> dict[str, int]:
    """The declared functions, each with its number of arguments."""
    for before, node in pairwise(declarations):
        if before == "-" and node != "number":
            raise refusal("object fluents (a function whose type is not `number`)", node)
    forms = [each for each in declarations if isinstance(each, Form)]
    return {head(each): sum(isinstance(word, Word) and word.startswith("?") for word in each) for each in forms}


def _is_nested(form: Form) -> bool:
    return any(isinstance(part, Form) for part in form)
