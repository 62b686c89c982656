import attrs

from prodsys.errors import Span


def shape(node):
    """A syntax tree without its spans, as tuples that can be compared."""
    if attrs.has(type(node)):
        return type(node).__name__, *shape(attrs.astuple(node, recurse=False))
    if isinstance(node, tuple | list):
        return tuple(shape(part) for part in node if not isinstance(part, Span))
    return node
