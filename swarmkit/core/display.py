"""How results draw themselves. The core draws nothing: the package hands it a renderer."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import polars
    from matplotlib.figure import Figure

    from swarmkit.core.fronts.result import FrontResult
    from swarmkit.core.result import Result


class Renderer(Protocol):
    def convergence(self, result: "Result") -> "Figure": ...

    def overview(self, result: Any, data: Any = None, **options: Any) -> "Figure": ...

    def as_html(self, result: "Result") -> str: ...

    def front_overview(self, result: "FrontResult") -> "Figure": ...

    def front_table(self, result: "FrontResult") -> "polars.DataFrame": ...

    def front_as_html(self, result: "FrontResult") -> str: ...


load_renderer: Callable[[], Renderer]
