"""Shapes as a TikZ picture, which shrinks if it is wider than the line."""

from collections.abc import Iterator

from prodsys.views.latex import escaped
from prodsys.views.picture.shapes import NONE, Box, Curve, Sprite, Text, baseline, flattened

_LONGEST_SIDE = 4000  # points, well within the lengths that TeX can reckon with


def tikz(sprite: Sprite) -> Iterator[str]:
    scale = min(0.75, _LONGEST_SIDE / max(sprite.width, sprite.height))
    yield r"% This needs \usepackage{tikz}."
    yield r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield r"\begin{tikzpicture}[x=1pt, y=-1pt, inner sep=0, font=\sffamily\fontsize{10}{12}\selectfont]"
    yield rf"\useasboundingbox (0,0) rectangle ({sprite.width * scale:.2f},{sprite.height * scale:.2f});"
    yield from (_command(shape, x, y, scale) for shape, x, y in flattened(sprite.shapes, 0, 0))
    yield r"\end{tikzpicture}}"


def _command(shape: Box | Curve | Text, left: float, top: float, scale: float) -> str:
    def at(x: float, y: float) -> str:
        return f"({(left + x) * scale:.2f},{(top + y) * scale:.2f})"

    if isinstance(shape, Text):
        anchor, text = "base" if shape.anchor == "middle" else "base west", escaped(shape.text)
        style = f"anchor={anchor}, scale={shape.size * scale / 10:.3f}, text={_colour(shape.colour)}"
        bold = r"\bfseries " if shape.bold else ""
        return rf"\node[{style}] at {at(shape.x, baseline(shape))} {{{bold}{text}}};"
    styles = [] if shape.fill == NONE else [f"fill={_colour(shape.fill)}"]
    if shape.pen.colour != NONE:
        styles += [f"draw={_colour(shape.pen.colour)}", f"line width={shape.pen.width * scale:.2f}pt", shape.pen.dash]
    if isinstance(shape, Box):
        styles.append(f"rounded corners={shape.radius * scale:.2f}pt")
        path = f"{at(shape.x, shape.y)} rectangle {at(shape.x + shape.width, shape.y + shape.height)}"
    else:
        path, *rest = (at(*point) for point in shape.points)
        path += "".join(f" .. controls {rest[n]} and {rest[n + 1]} .. {rest[n + 2]}" for n in range(0, len(rest), 3))
    return rf"\path[{', '.join(styles)}] {path};"


def _colour(code: str) -> str:
    red, green, blue = bytes.fromhex(code[1:])
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"
