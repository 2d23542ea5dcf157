"""Ready-made problems, and suites of them for studies."""

from swarmkit.problems.assignments import Assignment, assignment
from swarmkit.problems.suites import suite
from swarmkit.problems.tours import Tour, tour

__all__ = ["Assignment", "Tour", "assignment", "suite", "tour"]
