"""A whole story on one sheet, as SVG, PNG, PDF, TikZ or DOT."""

from prodsys.views.picture import cards
from prodsys.views.picture.dot import dot_lines
from prodsys.views.picture.layout import lay_out
from prodsys.views.picture.painting import paint
from prodsys.views.picture.shapes import GREY, Group, Sprite, above, beside, lines, padded
from prodsys.views.picture.story import Story
from prodsys.views.picture.svg import svg
from prodsys.views.picture.tikz import tikz


def picture(story: Story, title: str, notice: str, format: str) -> bytes:
    if format == "dot":
        return "".join(f"{line}\n" for line in dot_lines(story, notice)).encode()
    sprite = sheet(story, notice)
    if format == "tex":
        return "".join(f"{line}\n" for line in tikz(sprite)).encode()
    return f"{svg(sprite, title)}\n".encode() if format == "svg" else paint(sprite, format)


def sheet(story: Story, notice: str) -> Sprite:
    deck, (looks, styles) = cards.Cards(story), story.last_looks()
    width, height, corners, routes, _ = lay_out(story, deck.sizes, range(len(story.nodes)), range(len(story.arcs)))
    ordered = sorted(routes, key=lambda arc: cards.ARCS[styles[arc]].width)
    shapes = [shape for arc in ordered for shape in cards.line(routes[arc], styles[arc])]
    shapes += [Group(*routes[arc].label, cards.label(story.arcs[arc], styles[arc])) for arc in ordered]
    shapes += [Group(*corner, deck.card(node, looks[node])) for node, corner in corners.items()]
    entries = cards.legend(story, looks.values(), styles.values())
    abreast = max(3, int(width // 130))
    rows = [beside(entries[n : n + abreast], 20) for n in range(0, len(entries), abreast)]
    if notice:
        rows.append(lines([notice], 12, GREY))
    return padded(above([Sprite(width, height + 8, shapes), *rows], 4), 8)
