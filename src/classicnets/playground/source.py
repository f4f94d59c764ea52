"""Writing the Python that repeats a run."""

import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

WIDTH = 88


class Call:
    """A call to the library that can be both made and written, so that the two cannot differ.

    >>> import classicnets as cn
    >>> call = Call(cn.OneHotClassifier, Call(cn.Backprop, hidden=[3]))
    >>> print(call)
    cn.OneHotClassifier(cn.Backprop(hidden=[3]))
    >>> call.make().net.hidden
    [3]
    """

    def __init__(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> None:
        self.function, self.arguments, self.keywords = function, arguments, keywords

    def make(self) -> Any:
        keywords = {name: _made(value) for name, value in self.keywords.items()}
        return self.function(*map(_made, self.arguments), **keywords)

    def __repr__(self) -> str:
        name = f"cn.{self.function.__qualname__}"
        parts = [*map(repr, self.arguments), *(f"{k}={v!r}" for k, v in self.keywords.items())]
        line = f"{name}({', '.join(parts)})"
        if len(line) <= WIDTH - len("model = "):
            return line
        return name + "(\n" + "".join(textwrap.indent(f"{p},\n", "    ") for p in parts) + ")"


class Named:
    """Data that the program defines once, at its top, and then calls by name."""

    def __init__(self, name: str, value: Any) -> None:
        self.name, self.value = name, value

    def __repr__(self) -> str:
        return self.name

    def definition(self) -> str:
        items = [repr(item) for item in np.asarray(self.value).tolist()]
        if len(line := f"{self.name} = [{', '.join(items)}]") <= WIDTH:
            return line
        each = max(1, (WIDTH - 4) // (2 + max(map(len, items))))
        lines = [", ".join(items[i : i + each]) + "," for i in range(0, len(items), each)]
        return "\n".join([f"{self.name} = [", *(f"    {line}" for line in lines), "]"])


def _made(value: Any) -> Any:
    if isinstance(value, Call):
        return value.make()
    return value.value if isinstance(value, Named) else value


def first_steps(steps: str, count: int) -> str:
    """The lines that take `count` steps of a generator, and leave the last in `step`."""
    return (
        f"steps = (step for step in {steps} if step.work)\n"
        f"for step in islice(steps, {count}):\n"
        "    pass  # step.work holds the arithmetic"
    )


def program(*paragraphs: str) -> str:
    """The paragraphs, under the imports that they need."""
    body = "\n\n".join(paragraphs)
    standard = "from itertools import islice\n\n" if "in islice(" in body else ""
    return f"{standard}import classicnets as cn\n\n{body}\n"
