"""Libraries that only some features need."""

from importlib import import_module
from types import ModuleType


class MissingExtraError(ImportError):
    """A feature needs a library that is not installed."""


def require(module: str, purpose: str) -> ModuleType:
    """Import an optional library, or say in one line how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        raise MissingExtraError(f"{purpose} needs {package}: pip install {package}") from error
