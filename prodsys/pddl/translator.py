"""Running Fast Downward's translator. It is GPL, so it is never imported.

Left to itself it serves a planner: it drops what the goal does not need, and replaces a task whose goal is hopeless or
trivial by a token one. So it is given a goal that means nothing, and each part of the real goal as the precondition
of an action. Each derived predicate is also a precondition, so that its atoms are kept.
Costs and `either` are taken out too, since it reads only some of their forms.
"""

import re
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from prodsys.errors import Diagnostic, InputError, missing_extra, similar
from prodsys.files import cache_entry, read_cached, write_cached
from prodsys.pddl.derived import negating_themselves, prepared_axioms
from prodsys.pddl.forms import Form, Node, Word, descendants, head, written
from prodsys.pddl.lifted import Axiom, LiftedTask, Typed
from prodsys.search.monitor import Monitor

if TYPE_CHECKING:
    from subprocess import Popen

GOAL, DONE, KEEP = "@goal", "@done", "@keep"

_MODULE = "fast_downward.translate"
_OPTIONS = ("--keep-unimportant-variables", "--keep-no-ops", "--skip-variable-reordering", "--layer-strategy=max")
_OUT_OF_MEMORY, _BAD_INPUT = 20, 31
_TICK = 0.05


def translate(lifted: LiftedTask, monitor: Monitor | None) -> str:
    """The text of the finite-domain task. Raises `Stopped` at a limit of the monitor."""
    texts, installed = _Writer(lifted).texts(), _installation()
    entry = cache_entry("sas", *texts, *_OPTIONS, str(installed), str(installed.stat().st_mtime_ns))
    if (content := read_cached(entry)) is None:
        write_cached(entry, content := _run(texts, lifted, monitor))
    return content.decode()


def _installation() -> Path:
    found = find_spec("fast_downward") and find_spec(_MODULE)
    if not found or not found.origin:
        raise InputError(missing_extra("reading PDDL needs Fast Downward's translator", "pddl"))
    return Path(found.origin)


def _run(texts: tuple[str, str], lifted: LiftedTask, monitor: Monitor | None) -> bytes:
    from subprocess import DEVNULL, STDOUT, Popen
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="prodsys-", ignore_cleanup_errors=True) as name:
        domain, problem, output, log = (Path(name, each) for each in ("domain", "problem", "output.sas", "log"))
        domain.write_text(texts[0], "ascii")
        problem.write_text(texts[1], "ascii")
        command = [sys.executable, "-m", _MODULE, str(domain), str(problem), *_OPTIONS]
        with log.open("wb") as file, Popen(command, cwd=name, stdin=DEVNULL, stdout=file, stderr=STDOUT) as child:
            try:
                if monitor:
                    _watch(child, monitor)
                else:
                    child.wait()
            finally:
                child.kill()
        if child.returncode == _OUT_OF_MEMORY:
            raise MemoryError
        if child.returncode:
            raise InputError(_diagnostic(child.returncode, log.read_text("ascii", "replace"), lifted))
        return output.read_bytes()


def _watch(child: "Popen[bytes]", monitor: Monitor) -> None:
    """Hold the translator to the limits. Its children count too: on Windows, `python` may only launch the real one."""
    from contextlib import suppress
    from subprocess import TimeoutExpired

    import psutil

    monitor.phase = "grounding"
    while child.returncode is None:
        with suppress(TimeoutExpired):
            child.wait(_TICK)
        with suppress(psutil.Error):
            if child.returncode is None:
                process = psutil.Process(child.pid)
                if not monitor.allows(sum(each.memory_info().rss for each in (process, *process.children()))):
                    monitor.stop("memory")
        monitor.check()


class _Writer:
    def __init__(self, lifted: LiftedTask) -> None:
        self._lifted = lifted
        self._unions: dict[tuple[str, ...], str] = {}  # each `either` becomes a parent of its members

    def texts(self) -> tuple[str, str]:
        lifted = self._lifted
        actions = [self._action(*action[:4]) for action in lifted.actions.values()]
        actions += [self._action(f"{GOAL}{number}", [], [part], []) for number, part in enumerate(lifted.goal)]
        actions += [self._keeper(name) for name in sorted(lifted.derived)]
        axioms = prepared_axioms(lifted)
        helpers = [_atom(name, len(parameters)) for name, parameters, _ in axioms[len(lifted.axioms) :]]
        definitions = list(map(self._axiom, axioms))
        links = [(kind, parent) for kind, parents in lifted.supertypes.items() for parent in sorted(parents - {kind})]
        links += [(kind, union) for members, union in self._unions.items() for kind in members]
        links += [(union, "object") for union in self._unions.values()]
        domain = [
            "(define (domain task)",
            f"(:types {' '.join(f'{_type(kind)} - {_type(parent)}' for kind, parent in links)})",
            f"(:constants {' '.join(f'{name} - {_type(kind)}' for name, kind in lifted.objects.items())})",
            f"(:predicates {' '.join(map(written, [*lifted.predicates, *helpers]))} ({DONE}))",
            *definitions,
            *actions,
            f"(:action {DONE} :effect ({DONE})))",
        ]
        init = "\n".join(map(written, lifted.init))
        return "\n".join(domain), f"(define (problem task) (:domain task) (:init {init}) (:goal ({DONE})))"

    def _action(self, name: str, parameters: list[Typed], preconditions: list[Node], effects: list[Node]) -> str:
        precondition = " ".join(map(self._text, preconditions))
        effect = " ".join(self._text(each, is_effect=True) for each in effects)
        variables = self._variables(parameters)
        return f"(:action {name} :parameters ({variables}) :precondition (and {precondition}) :effect (and {effect}))"

    def _keeper(self, predicate: str) -> str:
        """An action that needs a derived predicate, so that the translator keeps its atoms."""
        atom = _atom(predicate, self._lifted.arities[predicate])
        parameters = [Typed(Word(variable), ("object",)) for variable in atom[1:]]
        return self._action(f"{KEEP}-{predicate}", parameters, [atom], [])

    def _axiom(self, axiom: Axiom) -> str:
        return f"(:derived ({axiom.predicate} {self._variables(axiom.parameters)}) {self._text(axiom.condition)})"

    def _variables(self, variables: Iterable[Typed]) -> str:
        return " ".join(f"{name} - {_type(self._union(types))}" for name, types in variables)

    def _union(self, types: tuple[str, ...]) -> str:
        if len(types) == 1 or "object" in types:
            return "object" if "object" in types else types[0]
        return self._unions.setdefault(types, "@".join(types))

    def _text(self, node: Node, is_effect: bool = False) -> str:
        if isinstance(node, Word):
            return node
        if not node:
            return "(and)"
        if head(node) in ("forall", "exists") and len(node) == 3:
            variables, body = self._lifted.variables(node[1]), self._text(node[2], is_effect)
            if not is_effect and not all(self._lifted.members(each.types) for each in variables):
                # The translator takes a quantifier with a constant body for that constant, even over no objects.
                body = f"(or (and) {body})" if node[0] == "forall" else f"(and (or) {body})"
            return f"({node[0]} ({self._variables(variables)}) {body})" if variables else body
        parts = (self._text(part, is_effect and (head(node), place) != ("when", 1)) for place, part in enumerate(node))
        return f"({' '.join(parts)})"


def _atom(predicate: str, arity: int) -> Form:
    return Form([Word(predicate), *(Word(f"?x{number}") for number in range(arity))])


def _type(name: str) -> str:
    """The translator keeps some names of types for itself."""
    return name if name == "object" else f"@{name}"


def _diagnostic(code: int, log: str, lifted: LiftedTask) -> Diagnostic:
    """The translator's log says what it was parsing and what is wrong, and perhaps what it expected and got."""
    if "not stratifiable" in log:
        return _unstratified(lifted)
    lines = log.strip().splitlines() or [f"exit code {code}"]
    last = max((number for number, line in enumerate(lines) if re.match(r"\t->|Parsing", line)), default=-1)
    if code != _BAD_INPUT or last + 1 == len(lines):
        return Diagnostic(f"the translator failed on this task: {lines[-1]}", lifted.problem_name.span)
    message = (lines[last + 1][0].lower() + lines[last + 1][1:]).rstrip(".").replace("'", "`")
    details = dict(line.partition(": ")[::2] for line in lines[last + 2 :])
    scope, got = _scope(log, lifted), details.get("Got")
    culprit = _culprit(scope, got, message)
    hint = f"write {details['Syntax']}" if details.get("Syntax") else None
    if isinstance(culprit, Word) and culprit == got:
        message, hint = f"{message}: `{got}`", hint or similar(got, [*lifted.arities, *lifted.objects])
    return Diagnostic(message, (lifted.domain_name if culprit is None else culprit).span, hint)


def _unstratified(lifted: LiftedTask) -> Diagnostic:
    predicate = (next(negating_themselves(lifted), None) or lifted.axioms[0]).predicate
    hint = "a recursive definition may negate only predicates that do not depend on it"
    return Diagnostic(f"`{predicate}` is defined by its own negation", predicate.span, hint)


def _scope(log: str, lifted: LiftedTask) -> list[Node]:
    """The part of the task that the translator was parsing."""
    if found := re.search(r"Parsing (\d+)\. axiom", log):
        axioms = lifted.axioms[int(found[1]) - 1 :][:1] or lifted.axioms  # a helper may be of any of them
        return [node for axiom in axioms for node in (axiom.predicate, axiom.condition)]
    if found := re.search(r"Parsing action '(.*)'", log):
        if action := lifted.actions.get(found[1]):
            return [action.name, *(action.effects if "Parsing effect" in log else action.preconditions)]
        return [lifted.goal[int(found[1].removeprefix(GOAL))]]
    if found := re.search(r"Parsing (element|predicate) #(\d+)", log):
        return [(lifted.init if found[1] == "element" else lifted.predicates)[int(found[2]) - 1]]
    return []


def _culprit(scope: list[Node], got: str | None, message: str) -> Node | None:
    """The node that the translator says it got; or else the first form that its message names."""
    nodes = [node for each in scope for node in descendants(each)]
    named = (node for node in nodes if isinstance(node, Form) and f"`{head(node)}`" in message)
    return next((node for node in nodes if written(node) == got), next(named, nodes[0] if nodes else None))
