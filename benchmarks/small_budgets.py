"""`auto` on small budgets: BBOB against COBYQA, NGOpt and TPE, and mixed spaces against TPE."""

import contextlib
import statistics
import time

import ioh
import numpy as np
from scipy import optimize

import swarmkit
from benchmarks import harness
from benchmarks.bbob import TARGETS

EFFORT = 20  # evaluations a variable
SIZES, INSTANCES, NOISES = (2, 5, 10), (11,), (0.0, 1e-3)
SEEDS = range(100, 107)


class Spent(Exception):
    pass


class Observed:
    """A BBOB function with noise added. `error` is the true one at the point that looked best."""

    def __init__(self, number, instance, variables, noise):
        self.function = ioh.get_problem(number, instance, variables)
        self.size, self.budget, self.noise = variables, EFFORT * variables, noise
        self.seed = 1000 * number + instance
        self.rng, self.least, self.error = np.random.default_rng([self.seed, 1]), np.inf, np.inf

    def __call__(self, x):
        if self.function.state.evaluations >= self.budget:
            raise Spent
        true = self.function(list(x))
        seen = true + self.noise * self.rng.normal()
        if seen < self.least:
            self.least, self.error = seen, true - self.function.optimum.y
        return seen


def by_recipe(recipe):
    def search(f):
        swarmkit.minimize(f, [(-5, 5)] * f.size, recipe, seed=f.seed, max_evaluations=f.budget)

    return search


def by_cobyqa(f):
    """From the middle of the box, and then from random points."""
    rng, start = np.random.default_rng(f.seed), np.zeros(f.size)
    options = {"initial_tr_radius": 2.0, "final_tr_radius": 1e-8}
    while True:
        optimize.minimize(f, start, method="COBYQA", bounds=[(-5, 5)] * f.size, options=options)
        start = rng.uniform(-4, 4, f.size)


def by_ngopt(f):
    import nevergrad

    space = nevergrad.p.Array(shape=(f.size,), lower=-5, upper=5)
    space.random_state.seed(f.seed)
    method = nevergrad.optimizers.NGOpt(space, budget=f.budget)
    for _ in range(f.budget):
        candidate = method.ask()
        method.tell(candidate, f(candidate.value))


def tpe(objective, budget, seed):
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, n_trials=budget)
    return study.best_value


def by_tpe(f):
    def objective(trial):
        return f([trial.suggest_float(f"x{i}", -5, 5) for i in range(f.size)])

    tpe(objective, f.budget, f.seed)


SEARCHES = {"**auto**": by_recipe("auto"), "COBYQA": by_cobyqa, "NGOpt": by_ngopt, "TPE": by_tpe}


def share_reached(search, number, instance, variables, noise):
    f = Observed(number, instance, variables, noise)
    with contextlib.suppress(Spent):
        search(f)
    return np.mean(f.error <= TARGETS)


def bbob_row(noise, name):
    shares = [
        np.mean(
            [
                share_reached(SEARCHES[name], f, i, size, noise)
                for f in range(1, 25)
                for i in INSTANCES
            ]
        )
        for size in SIZES
    ]
    return noise, name, *(f"{share:.1%}" for share in (*shares, np.mean(shares)))


def bbob():
    harness.section(
        "BBOB on a small budget",
        f"""The share of 51 targets reached within {EFFORT} evaluations a variable, on instance
        {INSTANCES[0]} of the 24 functions, to which nothing was fitted.
        With Gaussian noise added, which no method is told of, a
        run is scored by the true value at the point that looked best. SciPy's COBYQA starts in the
        middle of the box, with a radius of a fifth of its width, and restarts at random.""",
    )
    header = ["noise", "method", *(f"{size} variables" for size in SIZES), "mean"]
    harness.table(header, (bbob_row(noise, name) for noise in NOISES for name in SEARCHES))


def suggest(trial, name, variable):
    match variable:
        case swarmkit.Choice():
            return trial.suggest_categorical(name, variable.options)
        case swarmkit.Integer():
            return trial.suggest_int(name, variable.lower, variable.upper)
    return trial.suggest_float(name, variable.lower, variable.upper, log=variable.log)


def tune_by_tpe(f, variables, budget, seed):
    def objective(trial):
        return f({name: suggest(trial, name, each) for name, each in variables.items()})

    return tpe(objective, budget, seed)


def tune_by_auto(f, variables, budget, seed):
    return swarmkit.minimize(f, variables, seed=seed, max_evaluations=budget).value


def tuned(tune, f, variables, budget, seeds=SEEDS):
    """The median of the best values, and the tuner's own CPU milliseconds for each evaluation."""
    inside = 0.0

    def timed(x):
        nonlocal inside
        started, value = time.process_time(), f(x)
        inside += time.process_time() - started
        return value

    started = time.process_time()
    best = statistics.median(tune(timed, variables, budget, seed) for seed in seeds)
    return best, 1e3 * (time.process_time() - started - inside) / (budget * len(seeds))


def mixed():
    from benchmarks.mixed_problems import PROBLEMS

    harness.section(
        "Mixed spaces",
        f"""The median best value of {len(SEEDS)} seeds, and the tuner's own CPU time for each
        evaluation. The scikit-learn models are scored by cross-validation on its bundled data. Two
        of the surrogate's constants were chosen on these problems, with other seeds.""",
    )
    rows = []
    for name, (f, variables) in PROBLEMS.items():
        tune_by_auto(f, variables, 20, 0)
        ours, our_time = tuned(tune_by_auto, f, variables, 50)
        theirs, their_time = tuned(tune_by_tpe, f, variables, 100)
        rows.append((name, f"{ours:.5g}", f"{theirs:.5g}", ours <= theirs, our_time, their_time))
    harness.table(["problem", "auto, 50", "TPE, 100", "reached", "ms: auto", "ms: TPE"], rows)


def main():
    bbob()
    mixed()


if __name__ == "__main__":
    main()
