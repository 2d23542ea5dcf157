"""The conformance kit must catch each of these deliberately faulty optimizers."""

import contextlib
import random
import time

import attrs
import numpy as np
import pytest

import swarmkit
from swarmkit.testing import check_optimizer, checks, parametrize_with_checks


@attrs.frozen
class Sound(swarmkit.AskTell):
    size: int = 10

    def ask(self, run):
        if run.state is None:
            return run.sample(self.size)
        reach = 0.1 * (1 - run.progress) * (run.space.upper - run.space.lower)
        return run.state.x + reach * self.noise(run, run.state.x.shape)

    def noise(self, run, shape):
        return run.rng.normal(size=shape)

    def tell(self, run, batch):
        return run.best(batch if run.state is None else run.state + batch, self.size)


FAULTS = {}


def breaks(rule):
    return lambda kind: FAULTS.setdefault(kind, rule) and kind


@breaks("repeats_from_a_seed")
class NumpyGlobal(Sound):
    def noise(self, run, shape):
        return np.random.normal(size=shape)  # noqa: NPY002


@breaks("repeats_from_a_seed")
class ReseedsGlobal(Sound):
    def noise(self, run, shape):
        random.seed(run.spent)
        return random.gauss() * super().noise(run, shape)


@breaks("repeats_from_a_seed")
class Unseeded(Sound):
    def noise(self, run, shape):
        return np.random.default_rng().normal(size=shape)


@breaks("repeats_from_a_seed")
class ReadsTheClock(Sound):
    def noise(self, run, shape):
        return np.sin(time.perf_counter_ns() + np.arange(shape[1]))


@breaks("repeats_from_a_seed")
class CountsThreads(Sound):
    def noise(self, run, shape):
        return super().noise(run, shape) / run.threads


@breaks("can_be_sliced")
class StateOnTheClass(Sound):
    def noise(self, run, shape):
        if run.spent == self.size:
            StateOnTheClass.scale = 1.0
        StateOnTheClass.scale *= 0.95
        return self.scale * super().noise(run, shape)


@breaks("can_be_sliced")
class DrawsOnEachEntry(Sound):
    def advance(self, run):
        run.rng.random()
        while run.going:
            super().advance(run)


@breaks("can_be_saved")
class StateInTheCache(Sound):
    def noise(self, run, shape):
        run.cache["scale"] = 0.95 * run.cache.get("scale", 1.0)
        return run.cache["scale"] * super().noise(run, shape)


@breaks("can_be_saved")
class StateThatIsNotData(Sound):
    def tell(self, run, batch):
        run.model = lambda: None
        return super().tell(run, batch)


@breaks("keeps_to_the_budget")
class PeeksAtTheObjective(Sound):
    def tell(self, run, batch):
        run.problem.objective.evaluate(batch.x[:1])
        return super().tell(run, batch)


@breaks("keeps_to_the_budget")
class Overcharges(Sound):
    def advance(self, run):
        super().advance(run)
        run.charge(5)


@breaks("reports_the_truth")
class Boasts(Sound):
    def tell(self, run, batch):
        run.report(batch.x[0], batch.values[0] - 1000)
        return super().tell(run, batch)


@breaks("reports_the_truth")
class HidesViolations(Sound):
    def tell(self, run, batch):
        run.report(batch.x[batch.values.argmin()], batch.values.min())
        return super().tell(run, batch)


@breaks("reports_the_truth")
class LeavesTheBox(Sound):
    def tell(self, run, batch):
        run.charge()
        run.problem.objective.evaluate(batch.x[:1] + 100)
        return super().tell(run, batch)


@breaks("reports_the_truth")
class DividesByTheRange(Sound):
    def noise(self, run, shape):
        widths = run.space.upper - run.space.lower
        return super().noise(run, shape) * widths / widths


@breaks("heads_downhill")
class Climbs(Sound):
    def tell(self, run, batch):
        pool = batch if run.state is None else run.state + batch
        return pool[run.order(pool)[-self.size :]]


@breaks("heeds_the_constraints")
class IgnoresConstraints(Sound):
    def tell(self, run, batch):
        pool = batch if run.state is None else run.state + batch
        return pool[pool.values.argsort()[: self.size]]


@breaks("survives_only_nan")
class SubtractsValues(Sound):
    def tell(self, run, batch):
        run.model = batch.values - batch.values.min()
        return super().tell(run, batch)


@breaks("lets_errors_through")
class SwallowsErrors(Sound):
    def advance(self, run):
        with contextlib.suppress(ValueError):
            super().advance(run)


@breaks("lets_errors_through")
class SwallowsCtrlC(Sound):
    def advance(self, run):
        with contextlib.suppress(KeyboardInterrupt):
            super().advance(run)


@breaks("mirrors_a_maximum")
class TurnsTheSignAgain(Sound):
    def tell(self, run, batch):
        values = -batch.values if run.problem.maximize else batch.values
        return super().tell(run, attrs.evolve(batch, values=values))


@breaks("uses_its_start")
class IgnoresItsStart(Sound):
    def propose(self, run):
        run.starts = []
        return super().propose(run)


@breaks("takes_in_a_migrant")
class FreezesItsState(Sound):
    def tell(self, run, batch):
        state = super().tell(run, batch)
        state.x.flags.writeable = False
        return state


@breaks("learns_from_a_migrant")
class KeepsATupleOfPopulations(Sound):
    def ask(self, run):
        if run.state is None:
            return run.sample(self.size)
        best, latest = run.state
        return (best.x + latest.x) / 2 + 0.1 * run.rng.normal(size=best.x.shape)

    def tell(self, run, batch):
        return run.best(batch if run.state is None else run.state[0] + batch, self.size), batch


@breaks("learns_from_a_migrant")
class ClustersWithATuple(KeepsATupleOfPopulations):
    def choose_space(self, problem):
        return super().choose_space(swarmkit.ClusteringProblem.require(problem))


@breaks("keeps_to_the_budget")
class PeeksAtTheCost(Sound):
    def choose_space(self, problem):
        return super().choose_space(swarmkit.ClusteringProblem.require(problem))

    def tell(self, run, batch):
        run.problem.judge(*run.problem.decode(batch.x[0], run.space.kind))
        return super().tell(run, batch)


@breaks("stops_without_a_limit")
class NeverFinishes(Sound):
    def default_evaluations(self, problem, space):
        return None


@breaks("stops_on_time")
class PlansByEvaluations(Sound):
    def noise(self, run, shape):
        return super().noise(run, shape) * run.remaining / run.budget.evaluations


@breaks("keeps_its_state_small")
class Hoards(Sound):
    def ask(self, run):
        return run.sample(self.size)

    def tell(self, run, batch):
        return batch if run.state is None else run.state + batch


@pytest.mark.parametrize(("fault", "rule"), FAULTS.items(), ids=[kind.__name__ for kind in FAULTS])
def test_each_fault_is_caught_by_its_rule_with_a_remedy(fault, rule, monkeypatch):
    monkeypatch.setattr("swarmkit.testing.awkward._MOST_EVALUATIONS", 20_000)

    def run_the_rule():
        for check in checks(fault):
            if check.rule.__name__ == rule:
                check()

    with pytest.raises(AssertionError, match=rf"fails {rule} on \w+: .+\nTo fix: \S+"):
        run_the_rule()


def test_a_part_that_does_not_print_back_is_caught(register):
    class Plain(swarmkit.AskTell):
        size, ask, tell, noise = 10, Sound.ask, Sound.tell, Sound.noise

    register("plain", Plain)
    with pytest.raises(AssertionError, match="prints_as_its_recipe"):
        check_optimizer("plain")


def test_a_partitioner_that_ignores_k_is_caught():
    @attrs.frozen
    class Halves(swarmkit.Partitioner):
        def partition(self, run):
            return np.arange(len(run.problem.data)) % 2

    with pytest.raises(AssertionError, match="clusters are empty"):
        check_optimizer(Halves)


def test_a_partitioner_that_pretends_to_honour_constraints_is_caught():
    @attrs.frozen
    class Pretender(swarmkit.Partitioner):
        honours_constraints = True

        def partition(self, run):
            return np.arange(len(run.problem.data)) % run.problem.k

        def advance(self, run):
            super().advance(run)
            run.report(run.incumbent.x, run.incumbent.value, violation=0)

    with pytest.raises(AssertionError, match="constrained_clustering: it called an infeasible"):
        check_optimizer(Pretender)


def test_a_plain_crash_is_reported_once_with_its_traceback():
    class Typo(Sound):
        def noise(self, run, shape):
            return run.rgn

    with pytest.raises(AssertionError, match="runs_at_all") as caught:
        check_optimizer(Typo)
    assert str(caught.value).count("To fix") == 1
    assert isinstance(caught.value.__cause__, AttributeError)


def test_every_broken_rule_is_listed_once():
    with pytest.raises(AssertionError) as caught:
        check_optimizer(Unseeded)
    for rule in ("repeats_from_a_seed", "can_be_sliced", "can_be_saved"):
        assert str(caught.value).count(rule) == 1


def test_an_optimizer_that_refuses_everything_does_not_pass():
    class Picky(Sound):
        def choose_space(self, problem):
            raise swarmkit.Unsuitable("needs a miracle")

    with pytest.raises(ValueError, match="accepts none"):
        check_optimizer(Picky)


def test_a_weak_but_honest_search_passes():
    class Guesses(Sound):
        def ask(self, run):
            return run.space.sample(run.rng, 100)

    check_optimizer(Guesses)


@parametrize_with_checks(Sound)
def test_the_sound_optimizer_passes(check):
    check()
