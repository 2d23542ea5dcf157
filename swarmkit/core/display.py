"""How results draw themselves. The core draws nothing: the package hands it a renderer."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from swarmkit.core.result import Result


class Renderer(Protocol):
    def convergence(self, result: "Result") -> "Figure": ...

    def overview(self, result: Any, data: Any = None, **options: Any) -> "Figure": ...

    def as_html(self, result: "Result") -> str: ...


load_renderer: Callable[[], Renderer]
