"""A consultation, one answer at a time. Nothing here reads or prints."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple
from unicodedata import normalize

from attrs import frozen

from prodsys.chaining.history import History, replayed
from prodsys.chaining.proofs import Proof, prove, with_automatic_rules
from prodsys.chaining.prover import Prover
from prodsys.errors import Diagnostic, InputError, Mistake, does_not_work, shortened, similar
from prodsys.ir.effects import assignments
from prodsys.ir.model import Cells
from prodsys.ir.notation import brief, show
from prodsys.ir.sparse import as_state, sparse
from prodsys.ir.terms import Const
from prodsys.ir.values import BOOL, Domain, Lists, Range, Symbol
from prodsys.language.syntax import Expr
from prodsys.language.text import make_source
from prodsys.results.answers import Json, present
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH
from prodsys.solving.proving import asked_of

_TRUTHS = {"yes": 1, "y": 1, "true": 1, "no": 0, "n": 0, "false": 0}
_GROUPED = re.compile(r"-?\d{1,3}(,\d{3})+")  # 90,000
_MOST_CHOICES = 12
_MOST_REASONS = 20
_MOST_SEARCHED = 5000  # states


class Question(NamedTuple):
    cell: str  # such as `known[Hair]`
    text: str
    choices: tuple[str, ...]  # the possible answers, unless there are many
    expected: str  # in a few words: `yes/no`, `0..120`


@frozen(kw_only=True)
class Finding:
    """How a consultation stands. `unsolvable` means that backward chaining finds no proof."""

    status: Literal["solved", "unsolvable", "incomplete"]
    reason: Literal["input", "stuck"] | None = None  # a question is unanswered; or the rules call for a search
    asked: tuple[str, ...]
    plan: tuple[str, ...] | None = None
    said: tuple[str, ...] | None = None  # in a file with `say`, by the rules of the plan and the automatic ones
    proof: Proof | None = None

    def to_json(self) -> Json:
        return present(self, "status reason asked plan said") | ({"proof": self.proof.to_json()} if self.proof else {})


class Consultation:
    """Backward chaining from the goal. While there is a `question`, give it an `answer`; then ask for the `result`."""

    def __init__(self, rules: RuleSet) -> None:
        _check(rules)
        self.rules, self._base = rules, rules._rule_base
        self._prover = Prover(self._base)
        self._wanted = self._prover.go_on()

    @property
    def question(self) -> Question | None:
        if self._wanted is None:
            return None
        name, values = self._base.facts.name(self._wanted), self._base.facts.variable(self._wanted).type
        text = self._base.questions[self._wanted] or (f"Is {name} true?" if values is BOOL else f"What is {name}?")
        choices = ("yes", "no") if values is BOOL else tuple(map(_word, values)) if values.size <= _MOST_CHOICES else ()
        expected = "/".join(choices) if choices and not isinstance(values, Range) else brief(values)
        return Question(name, text, choices, expected)

    def answer(self, answer: str | bool | int) -> None:
        """As a person would type it. One that cannot be read raises `InputError`, and the question stands."""
        if self._wanted is None:
            raise InputError("the consultation is over, so there is no question to answer")
        values = self._base.facts.variable(self._wanted).type
        self._prover.tell(self._wanted, values[self._code(str(answer), values)])
        self._wanted = None
        self._wanted = self._prover.go_on()

    def _code(self, answer: str, values: Domain) -> int:
        typed = normalize("NFKC", answer).strip()
        word = typed.rstrip(".!。").strip("\"'“”‘’ ").casefold()
        words = _TRUTHS if values is BOOL else {}
        if values is not BOOL and not isinstance(values, Range) and values.size <= 10_000:
            exact = {_word(value): code for code, value in enumerate(values)}
            if typed in exact:
                return exact[typed]
            folded = [each.casefold() for each in exact]
            words = {each: code for code, each in enumerate(folded) if each != word or folded.count(word) == 1}
        if word in words:
            return words[word]
        typed = typed.replace(",", "") if isinstance(values, Range) and _GROUPED.fullmatch(typed) else typed
        if (code := self._code_of_expression(typed.rstrip(".!"), values)) is not None:
            return code
        question = self.question
        assert question is not None
        known = [*(question.choices or (() if isinstance(values, Range) else words)), "why"]
        wanted = "`yes` or `no`" if values is BOOL else f"one of {question.expected}"
        message = f"`{shortened(typed, 40)}` is not an answer here" if typed else "that was no answer"
        raise InputError(Diagnostic(message, None, similar(word, known) or f"type {wanted}, or `why`"))

    def _code_of_expression(self, typed: str, values: Domain) -> int | None:
        """People leave out the quotes of a text, and the brackets of a tuple or list."""
        if typed and isinstance(values, Lists) and (code := values.code(typed)) is not None:
            return code
        for text in (typed, f"({typed})", f"[{typed}]") if typed else ():
            with suppress(InputError):
                node = self._base.expression(make_source("<answer>", text))
                if self._base.interpreter.names.needs(node).state:
                    break
                if (code := values.code(self.rules.file.evaluate(node.span.source, ()))) is not None:
                    return code
        return None

    def why(self) -> list[str]:
        """What the question is for: a line for each rule that is being tried, from the nearest up to the goal."""
        if self._wanted is None:
            raise InputError("no question is open: `how` shows the proof")
        lines = list(self._reasons(self._base.facts.name(self._wanted)))
        if len(lines) > _MOST_REASONS:
            lines[_MOST_REASONS - 2 : -1] = [f"... and so on, through {len(lines) - _MOST_REASONS + 1:,} more rules."]
        return lines

    def _reasons(self, needed: str) -> Iterator[str]:
        if (demand := self._prover.demand) is not None:
            if isinstance(demand, int):
                name = self.rules.file.move_name(demand)
                yield f"{name} needs {needed}: an automatic rule fires as soon as it can."
            else:
                yield f"The dead end `{demand.span.excerpt(100)}` needs {needed}: no proof may pass through one."
            return
        for attempt in reversed(self._prover.stack):
            move, concluded = self.rules.file.move_name(attempt.candidate.move), self._base.facts.name(attempt.cell)
            yield f"{move} needs {_need(needed, attempt.condition)}, to conclude {concluded}."
            needed = concluded
        yield f"The goal needs {_need(needed, self._prover.goal)}."

    def how(self, expression: str | None = None) -> Proof:
        """The proof of the goal, or of an expression's value by what has been concluded so far."""
        if expression is not None:
            return self._proof(self._history(), asked_of(self.rules, expression), is_goal=False)
        if not self._prover.is_proved:
            raise InputError(Diagnostic("the goal is not proved", None, "name a fact, as in `how known[Mammal]`"))
        history = self._history()
        end = history.state_at(len(history.moves))
        if why := self.rules.file.deadend(end) or self.rules.file.unmet_goal(end):
            raise does_not_work(why)
        return self._proof(history, self._base.goal, is_goal=True)

    def _proof(self, history: History, node: Expr, is_goal: bool) -> Proof:
        return prove(self._base, history, node, self._prover.asked, is_goal, as_state(self._prover.start))

    def _history(self) -> History:
        return replayed(self._base, self._start(), self._prover.plan)

    def _start(self) -> Cells:
        """With the answers in place, and at rest."""
        return self.rules.file.at_rest(as_state(self._prover.start))

    def result(self) -> Finding:
        prover = self._prover
        asked = tuple(map(self._base.facts.name, prover.asked))
        if self._wanted is not None:
            return Finding(status="incomplete", reason="input", asked=asked)
        if prover.is_proved:
            plan = tuple(map(self.rules.file.move_name, prover.plan))
            return Finding(status="solved", asked=asked, plan=plan, proof=self.how(), said=self._said())
        if self._calls_for_search() and self._may_reach_goal():
            return Finding(status="incomplete", reason="stuck", asked=asked)
        return Finding(status="unsolvable", asked=asked)

    def _said(self) -> tuple[str, ...] | None:
        if not self.rules.file.has_sayings:
            return None
        return tuple(
            filter(None, with_automatic_rules(self._base, as_state(self._prover.start), self._prover.plan).said)
        )

    def _calls_for_search(self) -> bool:
        """Whether a rule for the goal does more than conclude: it retracts facts, or changes a value again.

        With automatic rules and dead ends, too, it may matter in which order the rules fire.
        """
        if self._prover.has_taken_back or self.rules.model.automatic:
            return True
        every = (assign for rule in self.rules.model.rules for assign, _ in assignments(rule.effects))
        return any(
            (assign.variable.values is BOOL and assign.code.low == 0)
            or (self._prover.plan and not isinstance(assign.code, Const))
            for assign in every
            if assign.variable in self._prover.consulted
        )

    def _may_reach_goal(self) -> bool:
        """False if the answers lead to few states, in whatever order the rules fire, and none of them is a goal."""
        if sparse(self._prover.start):
            return True
        successors, states = self.rules.program.function("successors"), [self._start()]
        seen, settled = set(states), 0
        with suppress(Mistake):
            for state in states:
                if self.rules.file.deadend(state):
                    continue
                if max(len(states), settled) > _MOST_SEARCHED or self.rules.file.unmet_goal(state) is None:
                    return True
                children = [child for _, child, _ in successors(state)]
                settled += len(children) if self.rules.model.automatic else 0  # bringing each to rest is the dear part
                states += (fresh := dict.fromkeys(child for child in children if child not in seen))
                seen.update(fresh)
            return False
        return True


def _check(rules: RuleSet) -> None:
    rules.file.require_rules("`consult`")
    model = rules.model
    if not model.has_goal and not model.game:
        hint = 'say what to prove, as in `--set "goal known[Tiger]"`; `solve` chains forward without one'
        raise InputError(Diagnostic("`consult` chains backward from the goal, and this file has none", None, hint))
    if rules.kind != PATH:
        message = "`consult` proves the goal along one line of moves, and `split`, `outcome` and `maximize` make a tree"
        raise InputError(Diagnostic(message, None, "use `solve`"))


def _word(value: object) -> str:
    return value if isinstance(value, str) else value.name if isinstance(value, Symbol) else show(value)  # type: ignore[arg-type]


def _need(cell: str, condition: Expr | None) -> str:
    text = condition.span.excerpt(100) if condition else cell
    return cell if text == cell else f"{cell} for `{text}`"
