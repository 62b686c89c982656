"""A diagnostic as text: the cause, the place, the underlined source, and what to try."""

from itertools import accumulate

from prodsys.errors import Diagnostic, Span
from prodsys.views.text import columns, visible

_WIDTH = 110  # columns of source shown from one line
_LEAD = 40  # of which, at most, before the underline when the line is cut
_MOST_LINES = 5
_STYLES = {"error": "1;31", "warning": "1;33", "frame": "34", "message": "1", "hint": "1;36"}


def render(diagnostic: Diagnostic, severity: str = "error", color: bool = False) -> str:
    """The whole message, without a final line end. Control characters in users' text are shown, never obeyed."""

    def paint(text: str, style: str) -> str:
        return f"\x1b[{_STYLES.get(style, '1')}m{text}\x1b[0m" if color else text

    message, span, hint, notes = diagnostic
    lines = [f"{paint(severity, severity)}: {paint(_indented(message, 2), 'message')}"]
    margin = " "
    if span:
        excerpt = _excerpt(span)
        margin = " " * max(len(label) for label, _, _ in excerpt)
        lines.append(f"{margin}{paint('-->', 'frame')} {visible(repr(span))}")
        lines.append(paint(f"{margin} |", "frame"))
        for label, text, underline in excerpt:
            shown = _highlight(text) if color else text
            lines.append(f"{paint(label.rjust(len(margin)) + ' |', 'frame')} {shown}".rstrip())
            if underline:
                lines.append(f"{paint(margin + ' |', 'frame')} {paint(underline, severity)}")
    bullet = f"{margin} {paint('=', 'frame')}"
    lines += [f"{bullet} {_indented(note, len(margin) + 3)}" for note in notes]
    if hint:
        lines.append(f"{bullet} {paint('hint', 'hint')}: {_indented(hint, len(margin) + 9)}")
    return "\n".join(lines)


def _excerpt(span: Span) -> list[tuple[str, str, str]]:
    """The number, text and underline of each line that is shown."""
    text = span.source.text
    start = text.rfind("\n", 0, span.start) + 1
    end = text.find("\n", max(span.start, span.end - 1))
    lines = text[start : end if end >= 0 else None].split("\n")
    first, last = span.line, len(lines) - 1
    rows = []
    for index, line in enumerate(lines):
        if last < _MOST_LINES or index < 2 or index == last:
            left = span.start - start if index == 0 else len(line) - len(line.lstrip())
            right = span.end - start if index == last else len(line.rstrip())
            shown, underline = _underlined(line, left, right)
            rows.append((str(first + index), shown, underline if index == 0 or line.strip() else ""))
        elif index == 2:
            rows.append(("", "...", ""))
        start += len(line) + 1
    return rows


def _underlined(line: str, left: int, right: int) -> tuple[str, str]:
    lead = line[max(0, left - _WIDTH) : left][::-1]
    if _fitting(lead, _WIDTH - _LEAD // 2) == left:
        before = visible(line[:left])
    else:
        before = "..." + visible(line[left - _fitting(lead, _LEAD) : left])
    stop = left + _fitting(line[left : left + _WIDTH], _WIDTH - columns(before))
    shown = before + visible(line[left:stop]) + ("..." if line[stop:].strip() else "")
    return shown.rstrip(), " " * columns(before) + "^" * max(1, columns(visible(line[left : min(right, stop)])))


def _fitting(text: str, room: int) -> int:
    """How many characters of `text` fit."""
    return sum(total <= room for total in accumulate(columns(visible(c)) for c in text))


def _indented(text: str, indent: int) -> str:
    return ("\n" + " " * indent).join(map(visible, text.split("\n")))


def _highlight(line: str) -> str:
    from pygments import highlight
    from pygments.formatters.terminal import TerminalFormatter

    from prodsys.views.lexer import RulesLexer

    return highlight(line, RulesLexer(), TerminalFormatter()).replace("\n", "")
