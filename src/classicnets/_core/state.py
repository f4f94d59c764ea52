"""What a fitted model keeps, declared so that a model file can be written and checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np


class Shaped:
    """An array of given kinds (NumPy's letters, such as "f" or "iu"; "" for any) and sides.

    A side is a number or a name. Sides with the same name must agree, with each other and with a
    whole-number attribute of that name, such as ``n_features_in_``.
    """

    def __init__(self, kinds: str, *sides: str | int) -> None:
        self.kinds, self.sides = kinds, sides

    def matches(self, value: Any, sizes: dict[str, int]) -> bool:
        if not isinstance(value, np.ndarray) or value.ndim != len(self.sides):
            return False
        if self.kinds and value.dtype.kind not in self.kinds:
            return False
        return all(
            size == (sizes.setdefault(side, size) if isinstance(side, str) else side)
            for side, size in zip(self.sides, value.shape, strict=True)
        )


@dataclass(frozen=True)
class Maybe:
    """An attribute that may be absent or `None`."""

    kind: "Shaped | type | tuple[type, ...]"


Kind: TypeAlias = Shaped | Maybe | type | tuple[type, ...]


class Stateful:
    """An object that holds more than its constructor's arguments.

    `_state` names every attribute that a model file keeps. Those names are part of the format.
    """

    _state: ClassVar[Mapping[str, Kind]] = {}

    def _holds(self, name: str) -> bool:
        """Whether the attribute is there. An optional one is not computed just to find out."""
        lazy = isinstance(getattr(type(self), name, None), cached_property)
        if lazy and isinstance(self._state[name], Maybe):
            return name in vars(self)
        return hasattr(self, name)

    def _check_state(self) -> None:
        """Raise `ValueError` unless the state is safe to hand to a kernel.

        Subclasses extend this with whatever shapes cannot say, such as an index's range.
        """
        sizes = {name: value for name, value in vars(self).items() if isinstance(value, int)}
        for name, kind in self._state.items():
            value = getattr(self, name) if self._holds(name) else None
            if isinstance(kind, Maybe):
                if value is None:
                    continue
                kind = kind.kind
            fits = (
                kind.matches(value, sizes) if isinstance(kind, Shaped) else isinstance(value, kind)
            )
            if not fits:
                raise ValueError(f"{name} is missing, or has the wrong type or shape")
