"""What is drawn of a game. A `Game` draws itself in a notebook, so this layer is below it."""

from typing import Any, Protocol


class Drawable(Protocol):
    """It has the attributes that a `Game` has for its position, such as `owner` and `round`."""

    def __getattribute__(self, name: str, /) -> Any: ...
