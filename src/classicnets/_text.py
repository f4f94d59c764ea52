"""Users' text, made safe for the places that would otherwise act on it."""

_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def printable(text: object) -> str:
    r"""One line, with anything that could steer a terminal or turn the text around spelled out.

    >>> print(printable("Köln\x1b[2J"))
    Köln\x1b[2J
    """
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def dot_string(text: object) -> str:
    """A quoted string of Graphviz's DOT language, which keeps its line breaks."""
    lines = (printable(line).translate(_DOT_ESCAPES) for line in str(text).split("\n"))
    return '"' + "\\n".join(lines) + '"'
