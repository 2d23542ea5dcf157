"""The Optimizer interface, and the ask/tell way to write one."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.budget import Budget
from swarmkit.core.configured import Configured
from swarmkit.core.errors import Unsuitable
from swarmkit.core.parameters import parameter
from swarmkit.core.population import Population
from swarmkit.core.problem import Problem
from swarmkit.core.space import Space

if TYPE_CHECKING:
    from swarmkit.core.run import Run


class Optimizer(Configured, ABC):
    """A frozen attrs class of parameters. Everything that changes lives in the run."""

    spaces: ClassVar[tuple[str, ...]] = ("box",)  # the kinds it searches, best first; () for any
    honours_constraints: ClassVar[bool] = True
    single_objective: ClassVar[bool] = True
    multi_objective: ClassVar[bool] = False  # True if it can take a row of values for a candidate
    iterative: ClassVar[bool] = True  # False for a one-piece method, which takes no start
    keeps_order: ClassVar[bool] = False  # True if centre i always descends from the start's i
    modules: ClassVar[tuple[str, ...]] = ()  # slow imports, to be made before the clock starts

    @abstractmethod
    def advance(self, run: "Run") -> None:
        """Take one whole step, or more while `run.going`. `run.state` is None at first."""

    def resolve(self, problem: Problem, budget: Budget) -> "Optimizer":
        """The optimizer that does the work. One that stands for a recipe returns that."""
        return self

    def require_objectives(self, count: int) -> None:
        """Raise `Unsuitable` unless it can take that many objectives."""
        if count == 1 and not self.single_objective:
            raise Unsuitable("needs several objectives, as in objectives=2")
        if count > 1 and not self.multi_objective:
            raise Unsuitable(f"takes one objective, not {count}; try decompose({self.name})")

    def choose_space(self, problem: Problem) -> Space:
        """The space to search. Raise `Unsuitable("needs ...")` to refuse the problem."""
        if problem.constrained and not self.honours_constraints:
            raise Unsuitable("cannot honour constraints")
        return problem.space_of(*self.spaces)

    def default_evaluations(self, problem: Problem, space: Space) -> int | None:
        """The budget when none is given. None means that it calls `run.finish()` itself."""
        return problem.default_evaluations(space)

    def stops_by_itself(self, problem: Problem, space: Space) -> bool:
        """Whether it converges and leaves the rest of a budget. Hybrids then give it less."""
        return self.default_evaluations(problem, space) is None

    def members(self, run: "Run") -> Population | None:
        """The live population, for hybrids: by default the state's, or its `population`'s, x,
        values and violations."""
        holder = getattr(run.state, "population", run.state)
        fields = [getattr(holder, name, None) for name in ("x", "values", "violations")]
        arrays = [field for field in fields if isinstance(field, np.ndarray)]
        return Population(*arrays) if len(arrays) == 3 else None

    def recommend(self, run: "Run") -> Floats:
        """For a noisy problem, rows of candidates that may be better than the best draw.

        By default, the mean of the better half of the members, and then the best few.
        """
        if not (members := self.members(run)):
            return np.empty((0, run.space.size))
        x = run.best(members, (len(members) + 1) // 2).x
        mean = np.where(run.space.unordered | (not run.space.continuous), x[0], x.mean(axis=0))
        return np.vstack((mean, x[:3]))

    def receive(self, run: "Run", newcomer: Population) -> None:
        """Take in one solution in mid-run. It replaces a worse member, or goes to the parts."""
        if (members := self.members(run)) is None:
            run.team.forward(newcomer)
            return
        values = np.concatenate((members.values, newcomer.values))
        violations = np.concatenate((members.violations, newcomer.violations))
        worst = int(run.order(Population(members.x, values, violations))[-1])  # x is not read
        if worst < len(members):
            self.replace(run, worst, newcomer)

    def replace(self, run: "Run", index: int, newcomer: Population) -> None:
        """Overwrite one member. Extend this to reset what else belongs to that member."""
        members = self.members(run)
        assert members is not None, "only an optimizer with members can replace one"
        members.x[index] = newcomer.x[0]
        members.values[index] = newcomer.values[0]
        members.violations[index] = newcomer.violations[0]
        run.forget_moves(index)


@attrs.frozen
class MultiSpaceOptimizer(Optimizer):
    """An optimizer for several kinds of space, or by default any, among which `form` chooses."""

    spaces: ClassVar[tuple[str, ...]] = ()

    form: str | None = parameter(
        None, "the kind of space to search, such as box or labels; by default the problem's first"
    )

    def choose_space(self, problem: Problem) -> Space:
        space = super().choose_space(problem)
        if self.form and self.spaces and self.form not in self.spaces:
            raise Unsuitable(f"has the forms {' and '.join(self.spaces)}, not {self.form!r}")
        return problem.space_of(self.form) if self.form else space


class AskTell(Optimizer):
    """An optimizer in two steps of plain NumPy."""

    spaces: ClassVar[tuple[str, ...]] = ("box", "labels")

    @abstractmethod
    def ask(self, run: "Run") -> Floats:
        """Candidates, one per row. The core clips them and trims the last batch to the budget."""

    @abstractmethod
    def tell(self, run: "Run", batch: Population) -> Any:
        """The next state, as plain data, given the evaluated candidates."""

    def propose(self, run: "Run") -> Floats:
        """What `ask` gives, checked, with the run's starting points in the first batch."""
        x = np.array(self.ask(run), dtype=np.float64)
        if x.ndim != 2 or not len(x) or x.shape[1] != run.space.size:
            raise ValueError(
                f"{self.name}.ask must return candidates as rows of {run.space.size} numbers, "
                f"not an array of shape {x.shape}"
            )
        return run.with_starts(x)

    def advance(self, run: "Run") -> None:
        batch = run.evaluate(self.propose(run))
        if not run.remaining:  # a trimmed batch ends the run, so `tell` never has to expect one
            return
        before = run.state
        state = self.tell(run, batch)
        if state is None and run.state is not before:
            raise TypeError(f"{self.name}.tell must return the next state, not set run.state")
        run.state = state


def settle(optimizer: Optimizer, problem: Problem, budget: Budget) -> tuple[Optimizer, Space]:
    """The optimizer that will really run and its space, or `Unsuitable` with the reason."""
    try:
        while (resolved := optimizer.resolve(problem, budget)) is not optimizer:
            optimizer = resolved
        optimizer.require_objectives(problem.objectives)
        return optimizer, optimizer.choose_space(problem)
    except Unsuitable as refusal:
        raise Unsuitable(f"{optimizer.name} {refusal}") from None
