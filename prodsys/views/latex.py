"""Texts and tables as LaTeX that needs no package."""

from collections.abc import Iterator, Sequence
from math import ceil, sqrt

from prodsys.views.tables import TextTable, cells_of
from prodsys.views.text import columns, visible

_SIGNS = {"<": "<", ">": ">", "|": "|", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "∞": r"\infty", "×": r"\times"}
_SIGNS |= {"←": r"\leftarrow", "→": r"\rightarrow", "α": r"\alpha", "β": r"\beta", "−": "-", "·": r"\cdot"}
_SPECIAL = str.maketrans(
    {each: f"\\{each}" for each in "#$%&{}"}
    | {each: f"{{{each}}}" for each in "[]*-`"}  # which would belong to a line break before them, or form a ligature
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "_": r"\textunderscore{}"}
    | {'"': r"\texttt{\char34}", "…": r"\dots{}", "\u2002": r"\enspace{}"}
    | {sign: f"${name}$" for sign, name in _SIGNS.items()}
)
_TYPED = str.maketrans(  # in a typewriter font, where each character must keep to its column
    {each: f"\\char{ord(each)}{{}}" for each in '#$%&{}\\^~_[]*-`<>|"'}
    | {" ": "~", "─": "{-}", "│": "|", "├": "+", "└": "+"}
)
_PER_LINE = 62  # characters of small text across a page
_LINES_PER_PIECE = 36
_WRITING_ROOM = r"\rule[-2em]{0pt}{2em}"


def escaped(text: str) -> str:
    return visible(text).translate(_SPECIAL).replace("{-}$>$", r"$\rightarrow$")


def latex_table(table: TextTable) -> Iterator[str]:
    """A `tabular` cannot be broken between pages, so a long table comes in several pieces."""
    header, *rows = cells_of(table)
    shares = _shares([header, *rows])
    layout = "|".join(rf"p{{\dimexpr{share:.3f}\linewidth-7pt\relax}}" for share in shares)
    pieces: list[list[list[list[str]]]] = [[]]
    used = 0
    for row in rows:
        height = 3 if _is_blank(row) else max(map(_height, row, shares))
        if pieces[-1] and used + height > _LINES_PER_PIECE:
            pieces.append([])
            used = 0
        pieces[-1].append(row)
        used += height
    size = r"\footnotesize" if sum(_word_widths([header, *rows])) <= _PER_LINE else r"\scriptsize"
    for piece in pieces:
        yield r"{\par\noindent" + size + r"\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}%"
        yield rf"\begin{{tabular}}{{|{layout}|}}\hline"
        yield _row(header, r"\bfseries")
        yield from map(_row, piece)
        yield r"\end{tabular}\par\medskip}"


def _shares(rows: list[list[list[str]]]) -> list[float]:
    """Each column has room for its longest word, and what is left goes where there is most text."""
    texts = [[line for cell in column for line in cell] for column in zip(*rows, strict=True)]
    words = _word_widths(rows)
    wishes = [sqrt(max(3 + max(map(columns, lines)) - word, 0)) for lines, word in zip(texts, words, strict=True)]
    spare = max(_PER_LINE - sum(words), 0) / (sum(wishes) or 1)
    widths = [word + spare * wish for word, wish in zip(words, wishes, strict=True)]
    return [width / sum(widths) for width in widths]


def _word_widths(rows: list[list[list[str]]]) -> list[int]:
    """Of the longest in each column, with its margins."""
    words = ([word for cell in column for line in cell for word in line.split()] for column in zip(*rows, strict=True))
    return [3 + max(map(columns, each), default=0) for each in words]


def _height(cell: list[str], share: float) -> int:
    return sum(ceil((columns(line) + 1) / (share * _PER_LINE)) for line in cell)


def _is_blank(row: list[list[str]]) -> bool:
    return not any(line.strip() for cell in row[1:] for line in cell)


def _row(row: list[list[str]], style: str = "") -> str:
    cells = [rf"\raggedright{style} " + r"\par ".join(map(escaped, cell)) for cell in row]
    return " & ".join(cells) + (_WRITING_ROOM if _is_blank(row) else "") + r"\tabularnewline\hline"


def latex_drawings(drawings: Sequence[str]) -> Iterator[str]:
    """Side by side in a typewriter font, as many as fit."""
    yield r"{\par\raggedright\footnotesize\ttfamily\frenchspacing\lineskip=1.5ex"
    for drawing in drawings:
        lines = r"\\".join(visible(line).translate(_TYPED) for line in drawing.split("\n"))
        yield rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{lines}\end{{tabular}}\hspace{{2em}}"
    yield r"\par\medskip}"


def latex_lines(lines: Sequence[str]) -> Iterator[str]:
    yield r"{\par\raggedright\footnotesize\ttfamily\frenchspacing"
    for line in lines:
        typed = visible(line).translate(_TYPED)
        yield r"\mbox{}" + (typed if line.lstrip().startswith("|") else typed.replace("~", r"\ ")) + r"\par"
    yield r"\medskip}"
