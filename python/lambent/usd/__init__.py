"""USD stages as scenes, through Pixar's `usd-core`. `lambent.load` comes here for a USD file."""

from .._foreign import require

require("pxr", "usd-core", "USD files")

from ._stage import read  # noqa: E402

__all__ = ["read"]
