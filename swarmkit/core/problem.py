"""What is to be solved: a space, an objective and constraints, in one or more encodings."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from swarmkit.core.archive import Archive, IncumbentArchive
from swarmkit.core.arrays import Floats
from swarmkit.core.errors import Unsuitable
from swarmkit.core.objective import Kernel, Objective
from swarmkit.core.parameters import check
from swarmkit.core.population import Solution
from swarmkit.core.result import Result
from swarmkit.core.space import Space


@attrs.frozen(eq=False)
class Encoding:
    """One way to write a problem's solutions as vectors, and the objective of those vectors.

    A solution passes between two encodings as `second.encode(first.decode(x))`. A problem lists
    its encodings by falling `priority`. One below 0 is only for methods that can search no other.
    """

    space: Space
    objective: Objective
    priority: int = attrs.field(default=0, kw_only=True)

    def decode(self, x: Floats) -> Any:
        """The solution that a candidate stands for, in the problem's own terms."""
        return self.space.decode(x)

    def decode_rows(self, x: Floats) -> Any:
        """Candidates as a result shows its population: the rows of an array, or else a list."""
        space = self.space
        return space.decode(x) if space.only_casts else [space.decode(row) for row in x]

    def encode(self, solution: Any) -> Floats:
        """A candidate that stands for a solution, or for one near it."""
        return self.space.encode(solution)

    @property
    def points(self) -> float:
        """How many different solutions the candidates stand for, or an upper bound on that."""
        return self.space.points

    def hash_kernel(self) -> Kernel | None:
        """Where many candidates stand for one solution, a kernel `hash(x)` of that solution."""
        return None


class Problem:
    """Give a subclass a `space` and an `objective`, and `violations` if it has constraints.

    The first two may be properties, class attributes, or set in `__init__`.
    """

    maximize: bool = False
    noisy: bool = False  # whether a point's value varies, so that the result needs an estimate
    objectives: int = 1  # with more, the objective gives a row of them for each candidate
    front_size: int = 100  # the most points of a Pareto front in the result
    start: Solution | None = None  # a first candidate; its value is not read
    other_starts: Sequence[Solution] = ()  # the rest of a first population
    optimum: float | None = None  # the best known value, for studies; no search reads it
    tolerance: float = 1e-8  # the error up to which a study counts a run as a success

    if TYPE_CHECKING:

        @property
        def space(self) -> Space: ...

        @property
        def objective(self) -> Objective: ...

    def require_complete(self) -> None:
        """Refuse a subclass that lacks its space or its objective."""
        check("objectives", self.objectives, "int", at_least=1, at_most=100)
        check("front_size", self.front_size, "int", at_least=1, at_most=100_000)
        for name, kind in (("space", Space), ("objective", Objective)):
            found = inspect.getattr_static(self, name, None)  # a property may be slow to compute
            if not isinstance(found, kind) and (callable(found) or not hasattr(found, "__get__")):
                raise TypeError(
                    f"{type(self).__name__}.{name} must be a swarmkit.{kind.__name__}, "
                    f"not {found!r:.60}"
                )

    def violations(self, x: Floats) -> Floats:
        """How far each row of x is from feasible: 0 if it is feasible, else positive."""
        return np.zeros(len(x))

    @property
    def constrained(self) -> bool:
        """Whether the user set constraints, which not every optimizer can honour."""
        return type(self).violations is not Problem.violations

    def identity(self) -> dict[str, Any]:
        """The named settings and arrays by which a checkpoint or a study knows this problem."""
        space, others = self.space, [each.x for each in self.other_starts]
        return {
            "the number of variables": space.size,
            "the space": np.stack((space.lower, space.upper, space.integral)),
            "the direction": "maximum" if self.maximize else "minimum",
            "being constrained": self.constrained,
            "the start": self.start and self.start.x,
            "the other starts": np.array(others) if others else None,
            "being noisy": self.noisy or None,
            "the number of objectives": self.objectives if self.objectives > 1 else None,
            "front_size": self.front_size if self.objectives > 1 else None,
            **space.identity(),
        }

    @property
    def evaluates_once(self) -> bool:
        """Whether a run on a discrete space keeps its outcomes, and repeats no evaluation."""
        return False

    # Encodings

    def encodings(self) -> Mapping[str, Encoding]:
        """The ways to search this problem, by their space's kind, with the preferred one first."""
        objective = self.objective
        if self.constrained:
            objective = _Constrained(objective, self.violations)
        return self.encodings_of(objective)

    def encodings_of(self, objective: Objective) -> Mapping[str, Encoding]:
        """The problem's space under an objective, and the encodings that this space adds."""
        offered = [Encoding(self.space, objective), *self.space.other_encodings(objective)]
        return {each.space.kind: each for each in sorted(offered, key=lambda each: -each.priority)}

    def recode(self, x: Floats, source: str, target: str) -> Floats:
        """A candidate of one kind of space as one of another."""
        if source == target:
            return x
        encodings = self.encodings()
        return encodings[target].encode(encodings[source].decode(x))

    def space_of(self, *kinds: str) -> Space:
        """The first of these kinds of space that the problem offers; with none, its preferred."""
        offered = self.encodings()
        if fitting := [offered[kind] for kind in kinds or offered if kind in offered]:
            return min(fitting, key=lambda encoding: encoding.priority < 0).space
        raise Unsuitable(f"searches {' or '.join(kinds)}, which this problem does not offer")

    @property
    def concurrent(self) -> bool:
        """Whether several runs may evaluate candidates at once, each on a thread."""
        return next(iter(self.encodings().values())).objective.concurrent

    # Problems that leave their size open, as clustering does without k

    @property
    def open_ended(self) -> bool:
        """Whether solutions may differ in size, so that one search cannot continue another's."""
        return False

    def sized_like(self, solution: Solution | None) -> "Problem":
        """An open-ended problem, restricted to the size of a solution or else to the least size."""
        return self

    def require_comparable(self) -> None:
        """Raise `Unsuitable` if the objective cannot fairly rank solutions of different sizes."""

    # Default budgets

    def require_affordable(self) -> None:
        """Refuse a run with no limit, if even the least default budget would take very long."""

    def default_evaluations(self, space: Space) -> int:
        """The budget of a search that was given no limit and has no stopping rule."""
        return min(max(20_000, 2_000 * space.size), 200_000)

    def default_moves(self, space: Space) -> int:
        """Likewise, for a search by small moves, which can cost far less."""
        return self.default_evaluations(space)

    # The result

    def new_archive(self) -> Archive:
        """What keeps the best of a run."""
        if self.objectives == 1:
            return IncumbentArchive()
        from swarmkit.core.fronts.archive import ParetoArchive

        return ParetoArchive(self)

    def conclude(
        self, best: Solution, model: object, threads: int
    ) -> tuple[type[Result], dict[str, Any]]:
        """The class of the result, and those of its fields that describe the solution."""
        value = -best.value if self.maximize else best.value
        return Result, {"x": self.solution_of(best), "value": value, "violation": best.violation}

    def solution_of(self, best: Solution) -> Any:
        """A candidate as a result or a callback shows it."""
        return self.encodings()[best.kind].decode(best.x)

    def align_to_start(self, result: Result, threads: int) -> Result:
        """The result in whichever of its equivalent forms continues `start`."""
        return result


@attrs.frozen
class _Constrained(Objective):
    """An objective and a function for the violations. Its kernels would not know of those."""

    objective: Objective
    violations: Callable[[Floats], Floats]

    def evaluate(self, x: Floats) -> Floats:
        return self.objective.evaluate(x)

    def evaluate_with_violations(self, x: Floats, threads: int) -> tuple[Floats, Floats]:
        return self.evaluate(x.copy()), self.violations(x)
