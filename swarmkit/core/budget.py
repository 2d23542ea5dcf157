"""The limits of a run."""

import attrs


@attrs.frozen
class Budget:
    """The first limit reached stops a run. `target` is a value to be minimised."""

    evaluations: int | None = None
    seconds: float | None = None
    target: float | None = None

    @property
    def limited(self) -> bool:
        """Whether the effort was set. If not, an optimizer stops by a rule of its own."""
        return self.evaluations is not None or self.seconds is not None
