"""The grammar as an LALR(1) table, and the loop that runs it.

Lark makes the table once per installation. It is cached as plain data, because importing Lark takes longer than
solving a small puzzle. A token's kind is its own text for a keyword or a sign, and `<NAME>` and so on for the rest.
"""

import marshal
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from prodsys import files
from prodsys.checkpoints import checkpoint
from prodsys.errors import Source, Span
from prodsys.language.parsing.spelling import plain_name, respelled

NAME, NUMBER, STRING, PICTURE = "<NAME>", "<NUMBER>", "<STRING>", "<PICTURE>"
END, JUNK = "<END>", "<JUNK>"
GRAMMAR = files.GRAMMARS / "rules.lark"

Token = tuple[str, str, int, int]  # kind, plain text, start, end
Builders = Mapping[str, Callable[..., Any]]

_DROP, _KEEP, _SPLICE = range(3)  # what a reduction does with a child
_ONE_CHILD = (_KEEP,)
_ALL_KEPT = {(_KEEP,) * count for count in range(8)}
_STACK_LIMIT = 2000
_UNCLOSED = r"""["“]{3}[\s\S]*|["“'‘].*"""  # one piece of junk, so that it is read only once
_KINDS = {kind.strip("<>"): kind for kind in (NAME, NUMBER, STRING, PICTURE, JUNK, END)}
_span = partial(tuple.__new__, Span)  # twice as quick as its constructor


class ParseTable(NamedTuple):
    actions: list[dict[str, int]]  # by state and token: the state to shift to, or ~n to reduce by production n
    gotos: list[dict[str, int]]
    productions: list[tuple[str, str, tuple[int, ...], bool]]  # head, builder, children, whether one child is inlined
    entries: dict[str, tuple[int, int]]  # the first and last state of each start symbol
    patterns: dict[str, str]
    fixed: list[str]  # keywords and signs, longest first
    openers: dict[str, list[str]]  # the keywords that start a part of a `file`, and a `clause`


class Stuck(Exception):
    """The parser cannot take `token`. `pending` holds the keywords and signs of everything that it has left open."""

    def __init__(self, token: Token, states: list[int], values: list[Any], starts: list[int]) -> None:
        self.token = token
        self.pending = [(word, at) for word, at in zip(values, starts, strict=True) if isinstance(word, str)]
        self.too_deep = len(states) > _STACK_LIMIT
        self._states = states

    def would_take(self, kind: str) -> bool:
        actions, gotos, productions, entries, *_ = table()
        states = self._states.copy()
        while (action := actions[states[-1]].get(kind)) is not None and action < 0:
            head, _, children, _ = productions[~action]
            del states[len(states) - len(children) :]
            states.append(gotos[states[-1]][head])
        return action is not None or (kind == END and (states[0], states[-1]) in entries.values())


@cache
def table() -> ParseTable:
    grammar = GRAMMAR.read_text(encoding="utf-8")
    entry = files.cache_entry("grammar", grammar, Path(__file__).read_bytes(), str(marshal.version))
    if cached := files.read_cached(entry):
        return ParseTable(*marshal.loads(cached))
    made = _make_table(grammar)
    files.write_cached(entry, marshal.dumps(tuple(made)))
    return made


def _make_table(grammar: str) -> ParseTable:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(grammar, parser="lalr", lexer="basic", start=["file", "expr"], maybe_placeholders=False)
    fixed = {each.name: each.pattern.value for each in lark.terminals if each.pattern.type == "str"}
    patterns = {str(each.name): each.pattern.to_regexp() for each in lark.terminals if each.name not in fixed}
    kinds = {"$END": END, **fixed, **{name: f"<{name}>" for name in patterns}}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    lalr = lark.parser.parser._parse_table
    rows = [lalr.states[state].items() for state in range(len(lalr.states))]
    return ParseTable(
        [{kinds[on]: to if do is Shift else ~numbers[to] for on, (do, to) in row if on in kinds} for row in rows],
        [{str(on): to for on, (_, to) in row if on not in kinds} for row in rows],
        [_production(rule) for rule in lark.rules],
        {start: (state, lalr.end_states[start]) for start, state in lalr.start_states.items()},
        patterns,
        sorted(fixed.values(), key=lambda text: (-len(text), text)),
        {head: sorted(kinds[name] for name in _first(lark.rules, head)) for head in ("file", "clause")},
    )


def _first(rules: Any, head: str) -> set[str]:
    from lark.grammar import NonTerminal
    from lark.parsers.grammar_analysis import calculate_sets

    first, _, _ = calculate_sets(rules)  # type: ignore[no-untyped-call]
    return {terminal.name for terminal in first[NonTerminal(head)]}


def _production(rule: Any) -> tuple[str, str, tuple[int, ...], bool]:
    """Follow Lark's conventions: `!` keeps quoted tokens, `_` splices a rule into its parent, `?` inlines one child."""
    children = tuple(
        (_KEEP if rule.options.keep_all_tokens or not symbol.filter_out else _DROP)
        if symbol.is_term
        else (_SPLICE if symbol.name.startswith("_") else _KEEP)
        for symbol in rule.expansion
    )
    head = str(rule.origin.name)
    builder = "" if head.startswith("_") else str(rule.alias or head)
    return head, builder, children, bool(rule.options.expand1 and not rule.alias)


@cache
def _scanner() -> re.Pattern[str]:
    patterns = table().patterns
    words = "|".join(f"(?P<{name}>{patterns[name]})" for name in ("NAME", "NUMBER", "PICTURE", "STRING"))
    reserved = "|".join(each for each in table().fixed if each.isalpha())  # NAME, tried first, takes the others
    signs = "|".join(re.escape(each) for each in table().fixed if not each.isalpha())
    skipped = f"(?:{patterns['SPACE']}|{patterns['COMMENT']})*+"
    rest = rf"(?P<reserved>(?:{reserved})\b)|(?P<JUNK>{_UNCLOSED}|\w+|.)|(?P<END>\Z)"
    return re.compile(f"{skipped}(?:(?P<sign>{signs})|{words}|{rest})")


class Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.text, self.offsets = respelled(source.text)

    def tokens(self, start: int = 0, end: int | None = None) -> Iterator[Token]:
        """The tokens between two offsets of the source, with END last."""
        text, offsets, typed = self.text, self.offsets, self.source.text
        stop = len(text) if end is None else bisect_left(offsets, end)
        unchanged = text is typed
        for match in _scanner().finditer(text, bisect_left(offsets, start), stop):
            group = match.lastgroup or ""
            word = match[group]
            kind = _KINDS.get(group, word)
            first, last = match.span(group)
            if not unchanged:
                first, last = offsets[first], offsets[last - 1] + 1 if word else offsets[last]
                if kind is NAME:
                    word = plain_name(typed[first:last])
            yield kind, word, first, last
            if kind is END:
                return

    def lines_starting(self, words: Iterable[str], start: int) -> Iterator[int]:
        """The offsets, from `start`, of those of `words` that start a line, in any case, outside pictures."""
        skipped = "|".join(table().patterns[name] for name in ("PICTURE", "STRING", "COMMENT"))
        pattern = re.compile(rf"(?m)^[^\S\n]*+(?P<word>(?i:{'|'.join(words)}))\b|{skipped}|{_UNCLOSED}")
        line = self.text.rfind("\n", 0, at := bisect_left(self.offsets, start)) + 1
        for match in pattern.finditer(self.text, at if self.text[line:at].strip() else line):
            if match["word"]:
                yield self.offsets[match.start("word")]

    def begins_line(self, offset: int) -> bool:
        text = self.source.text
        while offset and text[offset - 1] != "\n":
            offset -= 1
            if respelled(text[offset])[0].strip():
                return False
        return True


def run(start: str, source: Source, tokens: Iterable[Token], builders: Builders) -> Any:
    """Parse `tokens`. Each production, and each kind of token, becomes what its builder makes of a span and parts."""
    actions, gotos, productions, entries, *_ = table()
    state, final = entries[start]
    states, starts, end = [state], [0], 0
    values: list[Any] = [None]
    for count, token in enumerate(tokens):
        if count % 1024 == 0:
            checkpoint()
        kind, word, first, last = token
        if kind == NAME and word in actions[state]:
            kind = word
        while (action := actions[state].get(kind)) is not None and action < 0:
            head, builder, children, inline = productions[~action]
            if inline and children == _ONE_CHILD:
                state = states[-1] = _climb(states[-2], state, kind)
            else:
                base = len(values) - len(children)
                begin = starts[base] if children else first
                made = values[base:] if children in _ALL_KEPT else _parts(children, values[base:])
                if builder:
                    made = (
                        made[0] if inline and len(made) == 1 else builders[builder](_span((source, begin, end)), *made)
                    )
                state = gotos[states[base - 1]][head]
                del values[base:], starts[base:], states[base:]
                values.append(made)
                starts.append(begin)
                states.append(state)
            if state == final and kind == END:
                return values[1]
        if action is None or len(states) > _STACK_LIMIT:
            raise Stuck(token, states, values, starts)
        states.append(state := action)
        values.append(word if kind == word else builders[kind](_span((source, first, last)), word))
        starts.append(first)
        end = last
    raise AssertionError("the tokens did not end in END")


@cache
def _climb(below: int, state: int, kind: str) -> int:
    """The state after all the reductions that only pass a value up, as a lone number goes through every precedence."""
    actions, gotos, productions, *_ = table()
    while (action := actions[state].get(kind, 0)) < 0:
        head, _, children, inline = productions[~action]
        if not (inline and children == _ONE_CHILD):
            break
        state = gotos[below][head]
    return state


def _parts(children: tuple[int, ...], values: list[Any]) -> Any:
    parts: list[Any] = []
    for child, value in zip(children, values, strict=False):
        if child == _KEEP:
            parts.append(value)
        elif child == _SPLICE and parts:
            parts += value
        elif child == _SPLICE:
            parts = value  # grown in place, which keeps long lists linear
    return parts
