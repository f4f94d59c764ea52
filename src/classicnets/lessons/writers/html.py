"""A sheet as one self-contained page, or as the part of one that a notebook shows."""

from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from classicnets.lessons.sheet import Sheet, one_line
from classicnets.plot.embedding import svg_source

WIDTH = 100
DIAGRAM_INCHES = 4.4, 3.0


def to_html(sheet: Sheet, draw: Callable[[Any], str | None], standalone: bool = True) -> str:
    """`draw` puts the diagram on some axes and gives its caption, or `None` if there is none."""
    captions: list[str | None] = []
    source = "" if sheet.blank else svg_source(lambda ax: captions.append(draw(ax)), DIAGRAM_INCHES)
    diagram = {"source": source, "caption": captions[0]} if any(captions) else None
    return _template().render(sheet=sheet, width=WIDTH, diagram=diagram, standalone=standalone)


@cache
def _template() -> Template:
    pages = Environment(
        loader=PackageLoader("classicnets.lessons", "writers"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["one_line"] = one_line
    return pages.get_template("sheet.html")
