"""Real tables: accuracy with and without k, the likelihood of `mixture`, and a million rows."""

import contextlib
import io
import warnings

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.mixture._gaussian_mixture import (
    _compute_precision_cholesky,
    _estimate_gaussian_parameters,
)

import swarmkit
from benchmarks.harness import data_dir, peak_bytes, section, table, timed

HELD_BACK = {"crabs", "glass", "iris", "seeds", "splice", "wbc", "wine"}  # every third, by name
SEEDS = range(3)
FORMS = {"diagonal": "diag", "shared": "tied", "full": "full"}
PEER_ROWS = 3_000


def read(name):
    """A table's features with the numbers standardised, and its classes."""
    frame = pd.read_csv(data_dir() / f"tables/{name}.csv", keep_default_na=False, na_values=[""])
    classes, numbers = frame.pop("class"), frame.select_dtypes("number")
    frame[numbers.columns] = (numbers - numbers.mean()) / numbers.std().replace(0, 1)
    return frame, classes


def tables():
    return {path.stem: read(path.stem) for path in sorted((data_dir() / "tables").glob("*.csv"))}


def one_hot(frame):
    return pd.get_dummies(frame).astype(float).fillna(0).to_numpy()


def accuracy():
    section(
        "Real tables",
        f"""Adjusted Rand against the known classes, as a mean of {len(SEEDS)} seeds, with the
        numbers standardised. The peer is GaussianMixture(n_init=3) on the one-hot form of at most
        {PEER_ROWS:,} rows. Tables marked * were held back until the method was complete, when they
        scored 0.498 without k and 0.654 with it. A prior, a penalty and the discount for overlap
        were then changed with them in view, so they are no longer unseen.""",
    )
    found = {}
    for name, (frame, classes) in tables().items():
        k, step = classes.nunique(), 1 + len(frame) // PEER_ROWS
        unaided = [swarmkit.cluster(frame, seed=seed) for seed in SEEDS]
        told = [swarmkit.cluster(frame, k, "mixture", seed=seed) for seed in SEEDS]
        peer = GaussianMixture(k, n_init=3, random_state=0).fit_predict(one_hot(frame)[::step])
        means = [
            np.mean([adjusted_rand_score(classes, result.labels) for result in results])
            for results in (unaided, told)
        ]
        method = getattr(unaided[0].model, "method", "mixture")
        found[name] = [k, unaided[0].k, method, *means, adjusted_rand_score(classes[::step], peer)]
    rows = [[name + "*" * (name in HELD_BACK), *row] for name, row in found.items()]
    for title, names in (
        ("the others", set(found) - HELD_BACK),
        ("marked", HELD_BACK),
        ("all", found),
    ):
        rows.append([f"**{title}**", "", "", "", *np.mean([found[n][3:] for n in names], axis=0)])
    table(
        ["table", "classes", "k found", "by", "auto", "mixture, told k", "peer, told k"],
        [[*row[:4], *(f"{x:z.3f}" for x in row[4:])] for row in rows],
    )


def log_likelihood(rows, probabilities, form):
    """scikit-learn's own score of the mixture that these probabilities imply."""
    mixture = GaussianMixture(probabilities.shape[1], covariance_type=form)
    sizes, mixture.means_, covariances = _estimate_gaussian_parameters(
        rows, probabilities, 1e-6, form
    )
    mixture.weights_ = sizes / sizes.sum()
    mixture.precisions_cholesky_ = _compute_precision_cholesky(covariances, form)
    return mixture.score(rows)


def against_gaussian_mixture(rows, k, form):
    """The speed-up, and the lead in log-likelihood for each row."""
    recipe = swarmkit.optimizer("mixture", covariance=form, robust=False)
    ours, result = timed(lambda: swarmkit.cluster(rows, k, recipe, seed=0, threads=1), 3, warm=True)
    peer = GaussianMixture(k, covariance_type=FORMS[form], n_init=10, random_state=0)
    theirs, _ = timed(lambda: peer.fit_predict(rows))
    return theirs / ours, log_likelihood(rows, result.probabilities, FORMS[form]) - peer.score(rows)


def likelihood():
    section(
        "Likelihood of a mixture",
        """mixture(robust=False) against GaussianMixture(n_init=10) with the same form and k, on
        the tables of numbers and one thread. It reaches the peer within the peer's tolerance,
        0.001 a row. The speed-up is of its whole search, not of the time to get there.""",
    )
    numeric = [
        (frame.loc[:, frame.std() > 0].to_numpy(), classes.nunique())
        for frame, classes in tables().values()
        if all(dtype.kind == "f" for dtype in frame.dtypes)
    ]
    rows = []
    for form in FORMS:
        speedups, leads = np.array([against_gaussian_mixture(*case, form) for case in numeric]).T
        counts = (f"{np.sum(x)} of {len(leads)}" for x in (leads > -1e-3, leads > 1e-3))
        rows.append(
            [form, *counts, np.exp(np.log(speedups).mean()), speedups.min(), speedups.max()]
        )
    table(["form", "reached", "passed", "speed-up, geometric mean", "least", "greatest"], rows)


def k_prototypes(frame, k):
    from kmodes.kmodes import KModes
    from kmodes.kprototypes import KPrototypes

    words = [place for place, dtype in enumerate(frame.dtypes) if dtype.kind != "f"]
    filled = frame.fillna({name: "gap" if frame[name].dtype.kind != "f" else 0 for name in frame})
    if len(words) == frame.shape[1]:
        return KModes(k, n_init=1, random_state=0).fit_predict(filled)
    return KPrototypes(k, n_init=1, random_state=0).fit_predict(filled, categorical=words)


def stepmix(frame, k):
    from stepmix.stepmix import StepMix
    from stepmix.utils import get_mixed_descriptor

    words = [name for name in frame if frame[name].dtype.kind != "f"]
    codes = frame.assign(**{name: pd.factorize(frame[name])[0] for name in words})
    kinds = {"categorical_nan": words, "gaussian_diag_nan": list(frame.columns.drop(words))}
    values, model = get_mixed_descriptor(
        codes.mask(frame.isna()), **{kind: names for kind, names in kinds.items() if names}
    )
    with contextlib.redirect_stdout(io.StringIO()):
        peer = StepMix(k, measurement=model, random_state=0, verbose=0, progress_bar=0)
        return peer.fit(values).predict(values)


def mixed():
    section(
        "Tables with categories",
        """Adjusted Rand and seconds, told k, on one thread. Each peer makes one start. kmodes runs
        k-prototypes, or k-modes where there are no numbers.""",
    )
    methods = {
        "mixture": lambda frame, k: swarmkit.cluster(frame, k, seed=0, threads=1).labels,
        "kmodes": k_prototypes,
        "StepMix": stepmix,
    }

    def cell(method, frame, classes):
        method(frame[:100], 2)
        seconds, labels = timed(lambda: method(frame, classes.nunique()))
        return f"{adjusted_rand_score(classes, labels):z.2f} in {seconds:.2g} s"

    table(
        ["table", *methods],
        [
            [name, *(cell(method, frame, classes) for method in methods.values())]
            for name, (frame, classes) in tables().items()
            if any(dtype.kind != "f" for dtype in frame.dtypes)
        ],
    )


def planted(count, groups=8):
    rng = np.random.default_rng(0)
    classes = rng.integers(groups, size=count)
    frame = pd.DataFrame(rng.normal(0, 2, (groups, 10))[classes] + rng.normal(size=(count, 10)))
    for column in range(10):
        usual = rng.integers(5, size=groups)[classes]
        codes = np.where(rng.random(count) < 0.5, usual, rng.integers(5, size=count))
        frame[f"c{column}"] = pd.Categorical.from_codes(codes, list("vwxyz"))
    return frame.rename(columns=str), classes


def large():
    section(
        "Large tables without k",
        """Ten numbers and ten categories of five levels, in eight planted groups, on one thread.
        swarmkit starts from the frame, and KMeans(8) from its finished one-hot form.""",
    )
    swarmkit.cluster(planted(2_000)[0])
    rows = []
    for count in 250_000, 1_000_000:
        frame, classes = planted(count)
        ours, result = timed(lambda frame=frame: swarmkit.cluster(frame, seed=0, threads=1))
        memory = peak_bytes(lambda frame=frame: swarmkit.cluster(frame, seed=0, threads=1))
        matrix = np.ascontiguousarray(one_hot(frame))
        theirs, _ = timed(lambda matrix=matrix: KMeans(8, random_state=0).fit(matrix))
        agreement = f"{adjusted_rand_score(classes, result.labels):.3f}"
        rows.append([f"{count:,}", result.k, agreement, ours, theirs, memory / count])
    table(["rows", "k", "adjusted Rand", "seconds", "KMeans", "bytes a row"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    accuracy()
    likelihood()
    mixed()
    large()
