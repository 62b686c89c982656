"""A story in the DOT language."""

from collections.abc import Iterable, Iterator
from html import escape

from prodsys.views.drawing import HOLE, Drawing, Grid
from prodsys.views.picture import cards
from prodsys.views.picture.figures import colour, fact_lines
from prodsys.views.picture.story import Story


def dot_lines(story: Story, notice: str) -> Iterator[str]:
    """For those who want to edit the picture, or lay it out in another way."""
    looks, styles = story.last_looks()
    yield "digraph search {"
    yield f"  graph [ordering=out, fontname=Helvetica, label={_label(notice)}]"
    yield "  node [shape=box, fontname=Helvetica]\n  edge [fontname=Helvetica, fontsize=11]"
    for number, node in enumerate(story.nodes):
        look, (fill, pen) = looks[number], cards.NODES[looks[number].status]
        heading = " ".join(filter(None, [node.name, node.role, f"#{look.order}" if look.order else ""]))
        rows = [_words([heading]), *(_figures(node.drawing) if node.drawing else []), _words([*look.values, look.tag])]
        table = "".join(f"<tr><td>{row}</td></tr>" for row in rows if row)
        style = f'style="rounded,filled,{pen.dash}", fillcolor="{fill}", color="{pen.colour}", penwidth={pen.width:g}'
        yield f'  n{number} [{style}, label=<<table border="0" cellspacing="0">{table}</table>>]'
    for number, arc in enumerate(story.arcs):
        pen, text = cards.ARCS[styles[number]], _label(*cards.label_lines(arc))
        style, tail = f'style={pen.dash}, color="{pen.colour}", penwidth={pen.width:g}', f"n{arc.tail}"
        if len(arc.heads) > 1:
            yield f"  a{number} [shape=plain, label={text}]\n  {tail} -> a{number} [{style}, dir=none]"
            tail, text = f"a{number}", '""'
        way = "both" if arc.return_label else "back" if story.nodes[arc.tail].backward else "forward"
        yield from (f"  {tail} -> n{head} [{style}, dir={way}, label={text}]" for head in arc.heads)
    yield "}"


def _words(texts: Iterable[str]) -> str:
    """In an HTML-like label, where a backslash would still start a name such as \\N."""
    return "<br/>".join(escape(text).replace("\\", "\\\\") for text in texts if text.strip())


def _label(*texts: str) -> str:
    return f"<{words}>" if (words := _words(texts)) else '""'


def _figures(drawing: Drawing) -> Iterator[str]:
    for figure in drawing.figures:
        if isinstance(figure, Grid):
            rows = "".join(f"<tr>{''.join(_cell(word, drawing) for word in row)}</tr>" for row in figure.rows)
            yield f'<table border="0" cellspacing="0">{rows}</table>'
        else:
            text = str(Drawing((figure,), ())).split("\n")
            width = max(map(len, text))
            yield f'<font face="Courier">{_words(line.ljust(width).replace(" ", chr(160)) for line in text)}</font>'
    yield _words(fact_lines(drawing))


def _cell(word: str, drawing: Drawing) -> str:
    if word == HOLE:
        return "<td></td>"
    return f'<td border="1" width="20" bgcolor="{colour(word, drawing.vocabulary)}">{_words([word])}</td>'
