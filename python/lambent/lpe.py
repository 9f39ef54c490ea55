"""Light path expressions. A dialect that is not given is told from the text."""

from . import _core
from ._values import warning


def matches(expression: str, path: str, dialect: str = "") -> bool:
    """Whether it takes a path, written from the camera outwards: "C RD TS:glass La:key"."""
    with warning() as warnings:
        return _core.lpe_matches(expression, path, dialect, warnings)


def explain(expression: str, dialect: str = "") -> str:
    """In plain words, with paths that it takes and leaves."""
    with warning() as warnings:
        return _core.lpe_explain(expression, dialect, warnings)


def built_in(name: str) -> dict[str, str]:
    """The expression of a built-in light pass, or those of a set's members."""
    if passes := _core.lpe_built_in(name):
        return dict(passes)
    raise KeyError(f"there is no built-in light pass or set '{name}'")
