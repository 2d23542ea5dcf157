import collections
import threading

import attrs
import numba
import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import silhouette_score

import swarmkit
from swarmkit import optimizer
from swarmkit.core import codec
from swarmkit.core.loop import complete

BOUNDS = [(-5, 5)] * 4
IRIS = load_iris().data
COMBINATORS = ["chain", "restarts", "portfolio", "memetic", "islands"]


def sphere(x):
    return (x * x).sum()


compiled_sphere = numba.njit(sphere)


@attrs.frozen(eq=False)
class Spy(swarmkit.AskTell):
    """Steps about its best point, one candidate at a time, and notes what it sees."""

    step: float = 1.0
    quits_after: int | None = None
    asked: list = attrs.Factory(list)
    progress: list = attrs.Factory(list)
    threads: set = attrs.Factory(set)

    def ask(self, run):
        if run.state is None:
            x = run.sample(1)
        else:
            x = run.state.x + self.step * run.rng.normal(size=run.state.x.shape)
        self.asked.append(x[0])
        self.progress.append(run.progress)
        self.threads.add(threading.get_ident())
        return x

    def propose(self, run):
        self.asked[-1] = (x := super().propose(run))[0]
        return x

    def tell(self, run, batch):
        if self.quits_after and len(self.asked) % self.quits_after == 0:
            run.finish()
        return run.best(batch if run.state is None else run.state + batch, 1)


def minimize(name, *parts, f=sphere, budget=1000, threads=1, **parameters):
    hybrid = optimizer(name, *parts, **parameters)
    return swarmkit.minimize(f, BOUNDS, hybrid, seed=0, max_evaluations=budget, threads=threads)


def spent(*spies):
    return [len(spy.asked) for spy in spies]


def test_a_chain_splits_the_budget_by_its_shares_and_hands_on_the_best():
    first, second = Spy(), Spy()
    minimize("chain", first, second, shares=[3, 1])
    assert spent(first, second) == [750, 250]
    assert (second.asked[0] == min(first.asked, key=sphere)).all()


@pytest.mark.parametrize("name", ["chain", "portfolio", "islands"])
def test_a_part_that_ends_early_leaves_its_budget_to_the_others(name):
    spies = Spy(quits_after=10), Spy(), Spy()
    assert minimize(name, *spies).evaluations == sum(spent(*spies)) == 1000
    assert spent(*spies)[0] == 10


def test_a_last_stage_that_stops_by_itself_leaves_most_of_the_budget_to_the_search():
    search = Spy()
    result = swarmkit.cluster(IRIS, 3, optimizer("chain", search, "kmeans"), max_evaluations=1100)
    assert result.evaluations == 1100
    assert len(search.asked) > 1000


@pytest.mark.parametrize("polish", ["local", "nelder_mead", "axes", "chain(axes, local)"])
def test_a_polish_gets_a_small_share_and_the_budget_is_used(polish):
    search = Spy()
    assert minimize("chain", search, polish, budget=11_000).evaluations == 11_000
    assert search.progress[:10_000] == sorted(search.progress[:10_000])  # in one run
    assert len(search.asked) >= 10_000


def test_de_then_local_solves_a_shifted_rastrigin():
    def rastrigin(x):
        z = x - np.linspace(-2, 2, 20)
        return (z * z + 10 - 10 * np.cos(2 * np.pi * z)).sum()

    bounds = [(-5.12, 5.12)] * 20
    result = swarmkit.minimize(rastrigin, bounds, "chain(de, local)", seed=0, max_evaluations=20000)
    assert result.evaluations == 20_000
    assert result.value < 1e-8


def test_what_an_undeclared_polish_leaves_goes_back_to_the_search():
    search, polish = Spy(), Spy(quits_after=10)
    assert minimize("chain", search, polish).evaluations == 1000
    assert len(search.asked) > 950


@pytest.mark.parametrize("part", ["local", Spy(quits_after=10)], ids=["declared", "undeclared"])
def test_restarts_of_a_local_search_use_the_budget(part):
    assert minimize("restarts", part, budget=3000).evaluations == 3000


def test_a_chain_that_holds_a_search_is_restarted_like_a_search():
    search = Spy()
    minimize("restarts", optimizer("chain", search, Spy()))
    assert (np.diff(search.progress) < 0).sum() == 9


def test_a_chain_mixes_kinds_and_its_history_names_the_parts():
    result = swarmkit.cluster(IRIS, 6, "chain(apc, abc, kmeans)", seed=0, max_evaluations=600)
    assert list(dict.fromkeys(result.history.sources)) == ["apc", "abc", "kmeans"]
    assert (np.diff(result.history.evaluations) > 0).all()
    assert (result.predict(IRIS) == result.labels).all()


def test_without_k_the_first_stage_finds_it_and_the_rest_keep_it():
    X, _ = make_blobs(400, centers=[(0, 0), (6, 0), (0, 6), (6, 6)], random_state=0)
    result = swarmkit.cluster(X, optimizer="chain(peaks, abc, kmeans)", seed=0, max_evaluations=500)
    assert result.k == 4
    assert result.value == pytest.approx(KMeans(4, n_init=5, random_state=0).fit(X).inertia_)


def test_without_k_rivals_are_compared_only_by_an_index():
    rivals = "apc", "peaks"
    with pytest.raises(swarmkit.Unsuitable, match="always favour more clusters"):
        swarmkit.cluster(IRIS, optimizer=optimizer("portfolio", *rivals))
    result = swarmkit.cluster(IRIS, None, optimizer("portfolio", *rivals), objective="silhouette")
    alone = [silhouette_score(IRIS, swarmkit.cluster(IRIS, None, each).labels) for each in rivals]
    assert result.value == pytest.approx(max(alone))


@pytest.mark.parametrize("name", COMBINATORS)
def test_a_part_that_does_not_fit_is_named_before_anything_is_evaluated(name):
    spy = Spy()
    with pytest.raises(swarmkit.Unsuitable, match=f"^{name} has a part .*: kmeans only clusters"):
        minimize(name, spy, "kmeans")
    assert not spy.asked


@pytest.mark.parametrize(
    ("recipe", "complaint"),
    [
        ("chain", r"needs optimizers to combine, as in chain\("),
        ("memetic(abc)", "takes two optimizers"),
        ("chain(abc, pso, shares=[1])", "2 positive numbers"),
        ("chain(abc, pso, shares=[1, 0])", "2 positive numbers"),
        ("memetic(abc, apc)", "takes no start"),
    ],
)
def test_a_senseless_hybrid_is_refused(recipe, complaint):
    with pytest.raises(ValueError, match=complaint):
        swarmkit.cluster(IRIS, 3, recipe)


def test_restarts_begin_at_different_points_and_only_the_first_at_x0():
    spy = Spy()
    hybrid = optimizer("restarts", spy, count=4)
    swarmkit.minimize(sphere, BOUNDS, hybrid, x0=[1] * 4, seed=0, max_evaluations=100)
    firsts = [tuple(x) for x in spy.asked[::25]]
    assert firsts[0] == (1, 1, 1, 1)
    assert len(set(firsts)) == 4


def test_restarts_of_a_method_that_stops_by_itself_fill_the_budget():
    assert swarmkit.cluster(IRIS, 8, "restarts(kmeans)", max_evaluations=500).evaluations == 500


def test_a_portfolio_favours_the_part_that_gains():
    stuck, useful = Spy(step=0), Spy(step=0.01)
    minimize("portfolio", stuck, useful)
    assert 0 < 3 * len(stuck.asked) < len(useful.asked)


@pytest.mark.parametrize("name", ["portfolio", "islands"])
def test_a_nested_chain_reaches_its_last_stage_and_the_end_of_its_schedule(name):
    first, last = Spy(step=0.01), Spy(step=0.01)
    minimize(name, optimizer("chain", first, last), Spy(step=0))
    assert last.progress == sorted(last.progress)
    assert last.progress[-1] > 0.85


def test_islands_share_equally_and_a_migrant_reaches_the_next():
    stuck, useful = Spy(step=0), Spy()
    minimize("islands", useful, stuck, epochs=10)
    assert np.ptp(spent(stuck, useful)) == 0
    assert sphere(stuck.asked[-1]) <= min(map(sphere, useful.asked[:400]))


@pytest.mark.parametrize(
    ("f", "count"), [(sphere, 1), (compiled_sphere, 2)], ids=["python", "njit"]
)
def test_islands_take_threads_only_for_a_compiled_objective(f, count):
    meeting = threading.Barrier(count, timeout=30)

    class Meets(Spy):
        def ask(self, run):
            if run.state is None:
                meeting.wait()
            return super().ask(run)

    spies = Meets(), Meets()
    minimize("islands", *spies, f=f, budget=40, threads=2, epochs=1)
    assert len(spies[0].threads | spies[1].threads) == count


def test_islands_paused_by_the_clock_and_reloaded_equal_an_unbroken_run():
    problem = swarmkit.FunctionProblem(compiled_sphere, BOUNDS)
    recipe = "portfolio(islands(abc, chain(pso, local), sa, epochs=3), ga, turns=4)"
    options = {"seed": 0, "max_evaluations": 60_000}
    run, seconds = swarmkit.start(problem, recipe, threads=3, **options), 1e-4
    while not run.stop_reason:
        run.advance(seconds=(seconds := 1.05 * seconds))
        saved = codec.encode(run.snapshot())
        (run := swarmkit.start(problem, recipe, threads=2, **options)).restore(codec.decode(saved))
    broken, whole = complete(run), swarmkit.solve(problem, recipe, threads=1, **options)
    assert (broken.value, broken.evaluations) == (whole.value, whole.evaluations)
    assert np.array_equal(broken.history.evaluations, whole.history.evaluations)
    assert broken.history.sources == whole.history.sources


def test_pauses_do_not_change_the_order_in_which_islands_call_a_python_objective(monkeypatch):
    def calls_when_paused_every(seconds):
        calls = []
        monkeypatch.setattr("swarmkit.core.clock.now", lambda: 1e9 + len(calls))
        problem = swarmkit.FunctionProblem(lambda x: calls.append(x) or sphere(x), BOUNDS)
        hybrid = optimizer("islands", Spy(), Spy(), epochs=2)
        run = swarmkit.start(problem, hybrid, seed=0, max_evaluations=100)
        while not run.stop_reason:
            run.advance(seconds=seconds)
        return calls

    assert np.array_equal(calls_when_paused_every(6), calls_when_paused_every(1000))


@pytest.mark.parametrize("name", COMBINATORS)
def test_an_interrupted_hybrid_gives_its_true_count_and_best(name):
    values = []

    def f(x):
        if len(values) == 170:
            raise KeyboardInterrupt
        values.append(sphere(x))
        return values[-1]

    with pytest.raises(swarmkit.Interrupted) as caught:
        minimize(name, "abc", "pso", f=f, budget=3000)
    assert (caught.value.result.evaluations, caught.value.result.value) == (170, min(values))


@pytest.mark.parametrize("name", COMBINATORS)
def test_a_python_objective_is_not_called_past_the_target(name):
    result = swarmkit.minimize(sphere, BOUNDS, f"{name}(abc, pso)", seed=0, target=1)
    assert (result.stop_reason, result.evaluations) == ("target", result.history[-1].evaluations)


@pytest.mark.parametrize("name", COMBINATORS)
def test_under_the_clock_alone_every_part_gets_time(name, monkeypatch):
    spies = Spy(), Spy()
    monkeypatch.setattr("swarmkit.core.clock.now", lambda: 1e9 + sum(spent(*spies)))
    swarmkit.minimize(sphere, BOUNDS, optimizer(name, *spies), max_seconds=400)
    assert min(spent(*spies)) >= 40
    assert sum(spent(*spies)) == pytest.approx(400, abs=2)


@pytest.mark.parametrize("name", COMBINATORS)
def test_the_shortest_time_still_gives_an_answer(name):
    result = swarmkit.cluster(IRIS, 3, f"{name}(chain(abc, pso), kmeans)", max_seconds=1e-9)
    assert np.isfinite(result.value)


def test_memetic_refines_past_what_either_part_reaches():
    X, _ = make_blobs(600, centers=40, center_box=(-40, 40), random_state=0)
    hybrid, *parts = (
        swarmkit.cluster(X, 40, recipe, seed=0, max_evaluations=4000).value
        for recipe in ("memetic(abc, hartigan)", "abc", "hartigan")
    )
    assert hybrid < min(parts)


def test_memetic_puts_refined_points_into_the_population():
    stuck = Spy(step=0)
    result = minimize("memetic", stuck, "nelder_mead")
    assert sphere(stuck.asked[-1]) < 1e-3 * sphere(stuck.asked[0])
    assert collections.Counter(result.history.sources)["spy"] == 1
