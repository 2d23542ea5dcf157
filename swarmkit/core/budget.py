"""The limits of a run."""

from typing import Self

import attrs

from swarmkit.core.parameters import check, plain


@attrs.frozen
class Budget:
    """The first limit reached stops a run. `target` is a value to be minimised."""

    evaluations: int | None = None
    seconds: float | None = None
    target: float | None = None

    @classmethod
    def checked(
        cls,
        evaluations: float | None,
        seconds: float | None,
        target: float | None = None,
        maximize: bool = False,
    ) -> Self:
        """From a user's `max_evaluations`, `max_seconds` and `target`."""
        if isinstance(count := plain(evaluations), float) and count.is_integer():  # as in 1e5
            count = int(count)
        if count is not None:
            check("max_evaluations", count, "int", at_least=1)
        if seconds is not None:
            check("max_seconds", seconds, "float", above=0)
            seconds = float(seconds)
        if target is not None:
            check("target", target, "float")
            target = float(-target if maximize else target)
        return cls(count, seconds, target)

    @property
    def limited(self) -> bool:
        """Whether the effort was set. If not, an optimizer stops by a rule of its own."""
        return self.evaluations is not None or self.seconds is not None
