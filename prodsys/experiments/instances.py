"""The instances of an experiment: files × problems × values of constants × starts."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from math import prod
from numbers import Number
from os import fspath
from typing import Any, NamedTuple

from prodsys.api.loading import File, Overrides, as_rule_set, from_file, layered, loads, names_python
from prodsys.api.problems import by_name, made_by
from prodsys.arguments import choice
from prodsys.errors import InputError, Source
from prodsys.experiments.shipping import Parcel, digest, pack
from prodsys.ir.model import Cells
from prodsys.ir.values import Range
from prodsys.language.given import Input, Override, content, label
from prodsys.language.layers import read_source
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import PATH
from prodsys.search.problem import Problem
from prodsys.solving.parameters import literal, values_of
from prodsys.solving.replay import Moves, started_after

MOST_RUNS = 100_000

Subject = RuleSet | File | Problem[Any] | Mapping[str, Problem[Any] | Iterable[Problem[Any]]]
Starts = Callable[[RuleSet], Mapping[int, list[Cells]]]  # by depth

_PIECE = r"\s*(-?\d{1,18})\s*(?:\.\.\s*(-?\d{1,18})\s*)?"


class Instance(NamedTuple):
    name: str
    parameters: dict[str, int]
    subject: Parcel
    task: str  # a digest
    kind: str = PATH
    heuristics: tuple[str, ...] = ()
    uniform_costs: bool = False
    is_rule_set: bool = False
    sample: int | None = None
    start: Cells | None = None
    described: str | None = None
    has_goal: bool = True  # or is a game


def check_size(runs: int) -> None:
    if runs > MOST_RUNS:
        raise InputError(f"this experiment has more than the limit of {MOST_RUNS:,} runs")


def numbers(text: str) -> list[int] | None:
    """What `4..6,10` lists, or None for a text of another form."""
    pieces = [re.fullmatch(_PIECE, piece) for piece in text.split(",")]
    ranges = [range(int(each[1]), int(each[2] or each[1]) + 1) for each in pieces if each]
    if len(ranges) < len(pieces):
        return None
    check_size(sum(map(len, ranges)))
    return list(dict.fromkeys(number for each in ranges for number in each))


def swept(text: str) -> Sequence[Any]:
    """The values that `0.9,0.99` or `1..5` lists. What stands in brackets or quotes is one value."""
    values = [literal(text)] if text[0] in "([{'\"" else numbers(text)
    if values == []:
        raise InputError(f"`{text}` is an empty range")
    return values or [literal(piece.strip()) for piece in text.split(",")]


def instances(
    subjects: Sequence[Any],
    problems: Sequence[str],
    every: bool,
    inputs: Sequence[File],
    overrides: Overrides,
    after: Moves | None,
    starts: Starts | None,
) -> Iterator[Instance]:
    written = [each for each in subjects if _is_written(each)]
    if written and (inputs or after or starts):
        raise InputError("`input`, `after` and `depth` need a rule file")
    if (problems or overrides) and not all(isinstance(each, str) for each in written):
        raise InputError("`problem` and `set` need a rule file, or a function that makes problems")
    groups = _grouped(each for each in written if not isinstance(each, str))
    texts = _texts(overrides) if len(written) < len(subjects) else ()
    layers = [layered(each, texts) for each in inputs] or [texts]
    for subject in subjects:
        if _is_written(subject):
            yield from _made(subject, problems, overrides) if isinstance(subject, str) else _take(subject, groups)
            continue
        loader = _loader(subject, every)
        for each in layers:
            for name, parameters, rules in _variants(subject, loader, problems, every, each):
                yield from _with_starts(name, parameters, started_after(rules, after), starts)


def _is_written(subject: Subject) -> bool:
    """Whether it stands for problems in Python."""
    return isinstance(subject, Problem | Mapping) or names_python(subject)


def _grouped(subjects: Iterable[Any]) -> dict[str, list[Problem[Any]]]:
    """Problems of one name are its samples, and are averaged."""
    groups: dict[str, list[Problem[Any]]] = {}
    for subject in subjects:
        for name, problems in by_name(subject).items():
            groups.setdefault(name or type(problems[0]).__name__, []).extend(problems)
    return groups


def _take(subject: Any, groups: dict[str, list[Problem[Any]]]) -> Iterator[Instance]:
    """A group is listed where its first problem was given."""
    for name in _grouped([subject]):
        yield from _samples(name, {}, groups.pop(name, []))


def _made(reference: str, chosen: Sequence[str], overrides: Overrides) -> Iterator[Instance]:
    """What a function makes, for each combination of its arguments."""
    if isinstance(overrides, Mapping):
        axes = {name: value if isinstance(value, range) else [value] for name, value in overrides.items()}
    else:
        axes = values_of(overrides, swept, "set")  # type: ignore[arg-type]
    check_size(prod(map(len, axes.values())))
    for values in product(*axes.values()):
        arguments = dict(zip(axes, values, strict=True))
        varied = {name: value for name, value in arguments.items() if len(axes[name]) > 1}
        found = made_by(reference, arguments)
        for name in chosen or found:
            choice("problem", name, found)
            words = [reference, name, *(f"{key}={value}" for key, value in varied.items())]
            parameters = {key: value for key, value in varied.items() if isinstance(value, int)}
            yield from _samples(" ".join(filter(None, words)), parameters, found[name])


def _samples(name: str, parameters: dict[str, int], problems: Sequence[Problem[Any]]) -> Iterator[Instance]:
    for sample, problem in enumerate(problems, 1):
        parcel, own = pack(problem, f"the problem `{name}`"), ("heuristic",) if hasattr(problem, "heuristic") else ()
        number = sample if len(problems) > 1 else None
        yield Instance(name, parameters, parcel, parcel.digest, heuristics=own, sample=number)


def _texts(overrides: Overrides) -> tuple[Override, ...]:
    def written(value: object) -> object:
        if isinstance(value, range):
            check_size(len(value))
            return ",".join(f"{number}..{number}" for number in value) or "1..0"
        return value

    return layered(None, {k: written(v) for k, v in overrides.items()} if isinstance(overrides, Mapping) else overrides)


def _loader(subject: RuleSet | File, every: bool) -> Callable[..., RuleSet]:
    if subject == "-":  # it can be read only once
        return partial(loads, read_source("-").text)
    if isinstance(subject, RuleSet) and every:
        raise InputError("`all_problems` applies when a file is loaded: give the file")
    return partial(as_rule_set, subject)


def _variants(
    subject: RuleSet | File,
    loader: Callable[..., RuleSet],
    problems: Sequence[str],
    every: bool,
    texts: tuple[Override, ...],
) -> Iterator[tuple[str, dict[str, int], RuleSet]]:
    lists = [text for text in texts if isinstance(text, str) and _may_be_list(text)]
    fixed = [text for text in texts if text not in lists]
    given = [label(each) for each in texts if isinstance(each, Input)]
    chosen: list[str | None] = [*problems, *(loader(problem=None, set=fixed).problems if every else ())]
    for problem in dict.fromkeys(chosen or [None]):
        base = loader(problem=problem, set=fixed) if lists else None
        varied = {text: listed for text in lists if base and (listed := _listed(base, text))}
        check_size(prod(len(values) for _, values in varied.values()))
        if empty := next((text for text, (_, values) in varied.items() if not values), None):
            raise InputError(f"`--set {empty}` is an empty range")
        for values in product(*(values for _, values in varied.values())):
            parameters = {name: value for (name, _), value in zip(varied.values(), values, strict=True)}
            settings = {text: f"{name}={parameters[name]}" for text, (name, _) in varied.items()}
            name = " ".join([_name(subject), *filter(None, [problem]), *given, *settings.values()])
            try:
                rules = loader(
                    problem=problem, set=[settings.get(text, text) if isinstance(text, str) else text for text in texts]
                )
            except InputError as error:
                where = (f"in the instance `{name}`",) if settings else ()
                raise InputError(*(d._replace(notes=(*d.notes, *where)) for d in error.diagnostics)) from None
            yield name, parameters, rules


def _may_be_list(text: str) -> bool:
    """Whether it is like `N=4,8` or `N=1..len(levels)`, where the dots lie outside all brackets."""
    name, _, value = text.partition("=")
    is_range = re.match(r"""[^\[{"']*?\.\.""", value)
    return name.strip().isidentifier() and bool(is_range or ("," in value and numbers(value)))


def _listed(rules: RuleSet, text: str) -> tuple[str, list[int]] | None:
    """The constant and its values, unless the text gives it just one. The ends of a range may be constants."""
    name, _, value = map(str.strip, text.partition("="))
    if not _is_number(rules, name):
        return None
    if (values := numbers(value)) is not None:
        return name, values
    if not isinstance(span := rules.file.evaluate(Source("--set", value), rules.model.starts[0]), Range):
        return None
    check_size(span.size)
    return name, list(range(span.low, span.high + 1))


def _is_number(rules: RuleSet, name: str) -> bool:
    """For a type, or a constant that is a set, `1..5` is one value."""
    with suppress(InputError):
        return isinstance(rules.file.evaluate(Source("--set", name), rules.model.starts[0]), Number)
    return False


def _name(subject: RuleSet | File) -> str:
    if not isinstance(subject, RuleSet):
        return fspath(subject).removesuffix(".rules")
    assert subject._origin is not None
    loader, (file, *_), problem, overrides, _ = subject._origin
    return " ".join([_name(file) if loader is from_file else "rules", *filter(None, [problem]), *map(label, overrides)])


def _with_starts(name: str, parameters: dict[str, int], rules: RuleSet, starts: Starts | None) -> Iterator[Instance]:
    origin = rules._origin
    assert origin is not None
    texts = [each.text for each in origin.snapshot.values() if isinstance(each, Source)]
    texts += origin.arguments if origin.loader is not from_file else []
    moved = False if rules.model is rules.file.model else list(map(rules.file.describe, rules.model.starts))
    task = digest(texts, origin.problem, tuple(map(content, origin.overrides)), moved)
    offered = rules.heuristics or tuple(filter(None, [rules.file.default_heuristic]))
    plain = Instance(name, parameters, pack(rules, name), task, rules.kind, offered, rules.uniform_costs, True)
    plain = plain._replace(has_goal=rules.model.has_goal or bool(rules.model.game))
    if starts is None:
        yield plain
        return
    for depth, states in starts(rules).items():
        for sample, state in enumerate(states, 1):
            yield plain._replace(
                name=f"{name} depth={depth}",
                parameters=parameters | {"depth": depth},
                task=digest(task, described := rules.file.describe(state)),
                sample=sample,
                start=state,
                described=described,
            )
