"""Ten problems on named variables: five scikit-learn models, and five formulas."""

import functools
import warnings

import numpy as np
from sklearn import datasets, kernel_ridge, linear_model, svm, tree
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale

from swarmkit import Choice, Integer, Real


@functools.cache
def folds(name, rows):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    X, y = scale(X[:rows]), scale(y[:rows]) if name == "diabetes" else y[:rows]
    return [(X[a], y[a], X[b], y[b]) for a, b in KFold(3, shuffle=True, random_state=0).split(X)]


def error_of(model, data, rows, **fixed):
    """1 − accuracy, or 1 − R², by three-fold cross-validation."""

    def error(x):
        with warnings.catch_warnings(action="ignore"):
            scores = [model(**x, **fixed).fit(*f[:2]).score(*f[2:]) for f in folds(data, rows)]
        return 1 - np.mean(scores)

    return error


def log(lower, upper):
    return Real(lower, upper, log=True)


def branin(x):
    a, b = x["a"], x["b"]
    valley = (b - 5.1 / (4 * np.pi**2) * a**2 + 5 / np.pi * a - 6) ** 2
    factor, offset = {"p": (1.5, 3), "q": (1, 0), "r": (0.5, 8), "s": (2, 1)}[x["kind"]]
    return (
        factor * (valley + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10) + offset + abs(x["n"] - 3)
    )


def training(x):
    """Like a network's loss: the best rate depends on the solver, and a high one diverges."""
    best, floor = {"sgd": (-1.5, 0.1), "adam": (-3.2, 0), "rmsprop": (-3.6, 0.05)}[x["solver"]]
    excess = np.log10(x["rate"]) - best
    size = 0.02 * (np.log2(x["width"]) - 7) ** 2 + 0.01 * (x["layers"] - 4) ** 2
    penalty = 0.3 * (x["dropout"] - 0.2) ** 2 + 0.01 * (np.log10(x["decay"]) + 4) ** 2
    return 2.3 if excess > 1.5 else 0.2 + floor + 0.08 * excess**2 + size + penalty


def ackley(x):
    z = np.array([x["a"] - 0.7, x["b"] + 1.1, x["c"] - 0.3, x["m"] - 2, x["n"] + 1])
    z = np.append(z, [[2, 0, 3, 1, 2][x["u"]], [1, 2, 0][x["v"]]])
    return (
        20 + np.e - 20 * np.exp(-0.2 * (z**2).mean() ** 0.5) - np.exp(np.cos(2 * np.pi * z).mean())
    )


def rosenbrock(x):
    z = np.array([x["a"], x["m"] / 2, x["b"], x["n"] / 2]) + {"p": 0.5, "q": 0, "r": -1}[x["shift"]]
    return np.sum(100 * (z[1:] - z[:-1] ** 2) ** 2 + (1 - z[:-1]) ** 2)


def beam(x):
    """The mass of a cantilever, with a penalty for too much deflection."""
    density, modulus = {"steel": (7.8, 210), "alloy": (2.7, 70), "titanium": (4.5, 115)}[x["metal"]]
    area, inertia = {"bar": (1, 1), "tube": (0.36, 0.59), "I": (0.28, 0.55)}[x["section"]]
    stiffness = modulus * inertia * x["width"] * x["height"] ** 3 * (1 + 0.1 * x["ribs"])
    mass = density * area * x["width"] * x["height"] + 0.5 * x["ribs"]
    return mass + 50 * max(0, np.log(2e4 / stiffness)) + max(0, x["height"] / x["width"] - 4)


PROBLEMS = {
    "SVC, digits": (
        error_of(svm.SVC, "digits", 240),
        {
            "C": log(1e-3, 1e3),
            "gamma": log(1e-6, 10),
            "kernel": Choice(["rbf", "poly", "sigmoid"]),
            "degree": Integer(1, 5),
            "coef0": Real(0, 2),
        },
    ),
    "SVR, diabetes": (
        error_of(svm.SVR, "diabetes", 210, max_iter=2000),
        {
            "C": log(1e-3, 1e2),
            "gamma": log(1e-4, 10),
            "epsilon": log(1e-3, 2),
            "kernel": Choice(["rbf", "sigmoid", "linear"]),
        },
    ),
    "kernel ridge, diabetes": (
        error_of(kernel_ridge.KernelRidge, "diabetes", 210),
        {
            "alpha": log(1e-5, 1e3),
            "gamma": log(1e-5, 10),
            "kernel": Choice(["rbf", "laplacian", "poly"]),
            "degree": Integer(1, 4),
        },
    ),
    "tree, breast cancer": (
        error_of(tree.DecisionTreeClassifier, "breast_cancer", 300, random_state=0),
        {
            "max_depth": Integer(1, 12),
            "min_samples_leaf": Integer(1, 40),
            "max_features": Real(0.05, 1),
            "ccp_alpha": log(1e-5, 0.3),
            "criterion": Choice(["gini", "entropy"]),
        },
    ),
    "SGD, diabetes": (
        error_of(
            linear_model.SGDRegressor,
            "diabetes",
            300,
            penalty="elasticnet",
            max_iter=30,
            random_state=0,
        ),
        {
            "alpha": log(1e-6, 10),
            "eta0": log(1e-5, 0.3),
            "l1_ratio": Real(0, 1),
            "loss": Choice(["squared_error", "huber", "epsilon_insensitive"]),
            "learning_rate": Choice(["constant", "invscaling", "adaptive"]),
        },
    ),
    "Branin": (
        branin,
        {"a": Real(-5, 10), "b": Real(0, 15), "n": Integer(0, 10), "kind": Choice(list("pqrs"))},
    ),
    "training": (
        training,
        {
            "rate": log(1e-6, 1),
            "decay": log(1e-8, 0.1),
            "dropout": Real(0, 0.8),
            "width": Integer(8, 512),
            "layers": Integer(1, 10),
            "solver": Choice(["sgd", "adam", "rmsprop"]),
        },
    ),
    "Ackley": (
        ackley,
        dict.fromkeys("abc", Real(-5, 5))
        | dict.fromkeys("mn", Integer(-5, 5))
        | {"u": Choice(range(5)), "v": Choice(range(3))},
    ),
    "Rosenbrock": (
        rosenbrock,
        dict.fromkeys("ab", Real(-2, 3))
        | dict.fromkeys("mn", Integer(-4, 6))
        | {"shift": Choice(list("pqr"))},
    ),
    "beam": (
        beam,
        {
            "width": log(0.2, 20),
            "height": log(0.2, 30),
            "ribs": Integer(0, 8),
            "metal": Choice(["steel", "alloy", "titanium"]),
            "section": Choice(["bar", "tube", "I"]),
        },
    ),
}
