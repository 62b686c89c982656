"""Playing by hand. The page keeps the moves, and sends them with each question."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from prodsys.arguments import Report
from prodsys.editor.playground.project import Project
from prodsys.errors import InputError, plural
from prodsys.ir.notation import show
from prodsys.results.answers import Json
from prodsys.ruleset import RuleSet
from prodsys.search.catalog import GAME
from prodsys.session.session import Session
from prodsys.session.words import advice, no_objection, standing
from prodsys.solving import heuristics
from prodsys.views.plans import in_a_row

_MOST_MOVES, _MOST_IDLE_RULES, _MOST_MEMBERS = 200, 40, 200
_THINKING_SECONDS = 2.0
_DIRECTIONS = {
    "ArrowLeft": ("left", "west", "l", "w", "左", "西", "<", "←"),
    "ArrowUp": ("up", "north", "u", "n", "上", "北", "^", "↑"),
    "ArrowRight": ("right", "east", "r", "e", "右", "东", "東", ">", "→"),
    "ArrowDown": ("down", "south", "d", "s", "下", "南", "v", "↓"),
}
_KEYS = {word: key for key, words in _DIRECTIONS.items() for word in words}


class Line:
    """A session, which is kept so that one more move does not replay those before it."""

    def __init__(self, rules: RuleSet, start: int) -> None:
        self.session, self.made = Session(rules), list[str]()
        self.session.restart(min(start, len(rules.model.starts)))

    def follow(self, moves: Sequence[str]) -> Session:
        """Make as many of the moves as can be made. The rules may have been edited since."""
        differing = (n for n, (made, wanted) in enumerate(zip(self.made, moves, strict=False)) if made != wanted)
        shared = next(differing, min(len(self.made), len(moves)))
        self.session.undo(len(self.made) - shared)
        del self.made[shared:]
        for move in moves[shared:]:
            try:
                self.session.apply(move)
            except InputError:
                break
            self.made.append(move)
        return self.session


_line = lru_cache(1)(Line)


def _session(project: Project, file: str, problem: str | None, start: int, moves: Sequence[str]) -> Session:
    return _line(project.rules(file, problem), start).follow(moves)


def problems(project: Project, file: str) -> list[str] | None:
    """None while a syntax error may hide some."""
    document = project.document(file)
    return [each.name.name for each in document.syntax.problems] if document.is_well_formed else None


def position(project: Project, **line: Any) -> Json:
    session = _session(project, **line)
    rules, moves = session.rules, session.moves
    firing = {move.partition("(")[0] for move in moves}
    keys = _arrow_keys(moves, rules)
    return {
        "picture": session.state._repr_svg_(),
        "text": repr(session.state)[:1000],
        "status": session.status,
        "sentence": _sentence(session),
        "depth": session.depth,
        "side": session.to_move,
        "moves": [
            {"name": move, "key": keys.get(move), "said": said}
            for move, said in zip(moves, session.said(_MOST_MOVES), strict=False)
        ],
        "automatic": in_a_row([name for name, _ in session.firings]),
        "unlisted": max(len(moves) - _MOST_MOVES, 0),
        "idle": [rule.name for rule in rules.model.rules if rule.name not in firing][:_MOST_IDLE_RULES],
        "starts": len(rules.model.starts),
        "hasGoal": rules.model.has_goal,
        "kind": rules.kind,
        "heuristics": heuristics.names(rules),
    }


def _sentence(session: Session) -> str:
    sentences = list(standing(session))
    if (status := session.status) == "playing":
        sentences.insert(0, f"{plural(session.depth, 'move')} made." if session.depth else "This is the start.")
    return " ".join(sentences) or ("This is a dead end." if status == "deadend" else "No move can be made.")


def _arrow_keys(moves: Sequence[str], rules: RuleSet) -> dict[str, str]:
    """A key makes a move if that alone names its direction."""
    directions, by_key = _directions(rules), defaultdict(list)
    for move in moves:
        if len(named := {directions[word] for word in _words(move) if word in directions}) == 1:
            by_key[named.pop()].append(move)
    return {found[0]: key for key, found in by_key.items() if len(found) == 1}


def _directions(rules: RuleSet) -> dict[str, str]:
    """The key for each word that is a direction in these rules. A lone `Down`, or a block called `D`, is none."""
    written = [rule.name for rule in rules.model.rules]
    for parameter in (each for rule in rules.model.rules for each in rule.parameters if each.codes <= 8):
        written += map(show, parameter.values)
    words = {word for text in written for word in _words(text)} & _KEYS.keys()
    if not any(words >= set(four) for four in ("lurd", "wnes", "<^>v")):
        words = {word for word in words if len(word) > 1 or not word.isascii()}
    return {word: _KEYS[word] for word in words} if len({_KEYS[word] for word in words}) > 1 else {}


def _words(move: str) -> list[str]:
    return re.findall(r"[^\W_]+|[<>^←↑→↓]", move.casefold())


def why(project: Project, move: str | None, **line: Any) -> Json:
    """Why a move or a rule does not fire; or, without one, why this is not a goal."""
    if reason := _session(project, **line).why(move):
        return {"reason": project.message(reason, "note")}
    return {"words": [no_objection(move)]}


def try_text(project: Project, text: str, **line: Any) -> Json:
    """What was typed is a move to make, a rule to ask about, `how` and a fact, or else an expression."""
    session = _session(project, **line)
    if asked := re.fullmatch(r"\s*how\s+(\w.*)", text):
        return {"proof": str(session.how(asked[1]))}
    if session.rules.file.first_word(text.strip()) not in (rule.name for rule in session.rules.model.rules):
        return {"words": [f"`{text}` is `{show(session.value(text), _MOST_MEMBERS)}`"]}
    if session.why(text) or text.strip() in (rule.name for rule in session.rules.model.rules if rule.parameters):
        return why(project, text, **line)
    session.apply(text)
    move = session.plan.moves[-1]
    session.undo()
    return {"move": move}


def hint(project: Project, progress: Report, **line: Any) -> Json:
    session = _session(project, **line)
    session.search = {"progress": progress, "time_limit": _THINKING_SECONDS if session.rules.kind == GAME else None}
    return {"move" if isinstance(answer := advice(session), str) else "words": answer}
