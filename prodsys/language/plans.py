"""Reading plans: moves as people type them, and as `solve` prints them."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from prodsys.collector import collector_paused
from prodsys.errors import Diagnostic, InputError, Source, Span, plural, similar
from prodsys.ir.model import Model, Rule
from prodsys.ir.values import Value
from prodsys.language.faults import Fault
from prodsys.language.parsing.parse import ERROR_LIMIT, parse_tokens
from prodsys.language.parsing.table import END, JUNK, NAME, Scanner, Token
from prodsys.language.syntax import Call, Expr, Name
from prodsys.language.tables import code_of
from prodsys.language.text import make_source, read_file

PLAN_LIMIT = 256 << 20
"""Bytes in a plan file, which may hold a drawn state after every move."""

# Left for `re` to compile when a plan is first read, since every `solve` imports this file.
_LINE = r"""(?mx)
    ^ (?: [^\S\n] | [│├└─] )*+                              # the lines of a solution tree
    (?: (?i:step) [^\S\n]*+ [0-9]++ [^\S\n]*+ [.):]      # Step 1:
      | (?: (?i:step) [^\S\n]++ | \( )? [0-9]++ (?: [^\S\n]*+ [.):,] | \b )
      | [-*•] (?=\s)
    )?+ [^\S\n]*+
    ( (?![#;|\s]) (?: [^#;"“'‘\n]++ | "(?:[^"\\\n]|\\.)*+" | '[^'\n]*+' | [“‘][^"“'‘\n]*+["“'‘] | ["“'‘].* )++ )
    """
_MOST_ERRORS = 20
_AFTER_SEMICOLON = re.compile(r"[^\S\n]*[;；][^\S\n]*(\w+)")
_FORM = "write a move like `MOVE(A, Table)` or `CLIMB`, one to a line; a comment starts with `#`"


def read_plan(file: str | Path) -> Source:
    """The text of a plan file, or of standard input for `-`."""
    return read_file(file, PLAN_LIMIT)


def numbered_moves(source: Source, model: Model, value_of: Callable[[Expr], Value]) -> list[int]:
    """The moves of a plan, as the model numbers them. `value_of` evaluates an argument."""
    rules = {rule.name: rule for rule in model.rules}
    moves, errors, known = [], list[Diagnostic](), dict[str, int]()
    values: dict[str, Value] = {}

    def value_once(argument: Expr) -> Value:
        text = argument.span.text
        return values[text] if text in values else values.setdefault(text, value_of(argument))

    for node in read_moves(source):
        try:
            if (text := node.span.text) not in known:
                name, arguments = (node.function, node.arguments) if isinstance(node, Call) else (node, ())
                known[text] = _number(_rule_called(name, rules, model), arguments, node.span, value_once)
            moves.append(known[text])
            _refuse_semicolon(node.span, rules)
        except InputError as error:
            errors += error.diagnostics
            if len(errors) >= _MOST_ERRORS:
                break
    if errors:
        raise InputError(*errors)
    return moves


def _rule_called(name: Expr, rules: Mapping[str, Rule], model: Model) -> Rule:
    if isinstance(name, Name) and name.name in rules:
        return rules[name.name]
    typed = name.span.text
    if any(rule.name == typed for rule in model.automatic):
        hint = "it fires by itself, so leave it out"
        raise InputError(Diagnostic(f"`{typed}` is an automatic rule, and not a move", name.span, hint))
    hint = similar(typed, list(rules)) or f"the rules are {', '.join(list(rules)[:12])}"
    raise InputError(Diagnostic(f"there is no rule `{typed}`", name.span, hint))


def _number(rule: Rule, arguments: tuple[Expr, ...], span: Span, value_of: Callable[[Expr], Value]) -> int:
    names = [each.local.name for each in rule.parameters]
    if len(arguments) != len(names):
        message = f"`{rule.name}` takes {plural(len(names), 'argument')}, not {len(arguments)}"
        raise InputError(Diagnostic(message, span, f"write `{rule.name}({', '.join(names)})`".replace("()", "")))
    instance = 0
    for parameter, argument in zip(rule.parameters, arguments, strict=True):
        role = f"the type of `{parameter.local.name}` in `{rule.name}`"
        try:
            instance = instance * parameter.codes + code_of(value_of(argument), parameter.values, role)
        except Fault as fault:
            raise InputError(fault.at(argument.span).diagnostic()) from None
    return rule.first_move + instance


def _refuse_semicolon(move: Span, rules: Mapping[str, Rule]) -> None:
    """A comment that starts with a rule's name may have been meant as the next move."""
    if (match := _AFTER_SEMICOLON.match(move.source.text, move.end)) and match[1] in rules:
        hint = "separate moves with commas or line ends; to leave one out, put `#` before it"
        message = "`;` starts a comment, so this move would be skipped"
        raise InputError(Diagnostic(message, Span(move.source, *match.span(1)), hint))


@collector_paused()
def read_moves(source: Source) -> list[Expr]:
    """Each move, as a `Name` or a `Call`. Equal lines share their arguments, which keep the place of the first."""
    if re.match(r"\s*[{\[]", source.text):
        source = from_json(source)
    scanner = Scanner(source)
    moves: list[Expr] = []
    mistakes: list[Diagnostic] = []
    seen: dict[str, tuple[int, list[Name | Call]]] = {}
    for line in re.finditer(_LINE, scanner.text):
        start, end = scanner.offsets[line.start(1)], scanner.offsets[line.end(1)]
        typed = source.text[start:end].rstrip()
        try:
            if typed not in seen:
                seen[typed] = start, list(_moves(scanner, start, end))
            first, found = seen[typed]
            moves += found if first == start else [_moved(each, start - first) for each in found]
        except InputError as error:
            mistakes += error.diagnostics
            if len(mistakes) >= ERROR_LIMIT:
                break
    if mistakes:
        raise InputError(*mistakes)
    return moves


def _moves(scanner: Scanner, start: int, end: int) -> Iterator[Name | Call]:
    """The moves of one line, which end at a closing parenthesis or a comma."""
    depth = 0
    tokens: list[Token] = []
    for token in scanner.tokens(start, end):
        kind = token[0]
        depth += (kind == "(") - (kind == ")")
        ends_move = kind == END or (depth <= 0 and kind in (",", ")"))
        if not ends_move or kind == ")":
            tokens.append(token)
        if ends_move and tokens:
            yield _move(scanner, tokens)
            depth, tokens = 0, []


def _move(scanner: Scanner, tokens: list[Token]) -> Name | Call:
    start, end = tokens[0][2], tokens[-1][3]
    if tokens[0][0] == JUNK or (tokens[0][0] == NAME and (len(tokens) == 1 or tokens[1][0] in ("(", JUNK))):
        move = parse_tokens(scanner, [*tokens, (END, "", end, end)], start)
        if isinstance(move, Name | Call):
            return move
    raise InputError(Diagnostic("this is not a move", Span(scanner.source, start, end), _FORM))


def _moved(move: Name | Call, by: int) -> Name | Call:
    name = move if isinstance(move, Name) else move.function
    name = Name(Span(name.span.source, name.span.start + by, name.span.end + by), name.name)
    if isinstance(move, Name):
        return name
    return Call(Span(name.span.source, name.span.start, move.span.end + by), name, move.arguments)


def from_json(source: Source) -> Source:
    """The plan in the output of `solve --json`, or a bare list of moves, with step n on line n."""
    import json

    try:
        content = json.loads(source.text)
    except (ValueError, RecursionError) as error:
        offset = getattr(error, "pos", 0)
        raise InputError(
            Diagnostic("this plan starts like JSON, but is not JSON", Span(source, offset, offset + 1), _FORM)
        ) from None
    plan = content.get("plan") if isinstance(content, dict) else content
    if not isinstance(plan, list) or not all(isinstance(move, str) for move in plan):
        hint = "`solve --json` writes one when it finds a plan"
        raise InputError(Diagnostic("this JSON has no `plan` that is a list of moves", Span(source, 0, 1), hint))
    return make_source(f"{source.name} (plan)", "\n".join(plan))
