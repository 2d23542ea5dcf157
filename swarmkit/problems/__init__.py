"""Ready-made problems, and suites of them for studies."""

from swarmkit.problems.suites import suite

__all__ = ["suite"]
