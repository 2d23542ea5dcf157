import numpy as np
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_thread_for_scikit_learn():
    """Its threads spin for seconds on a busy machine."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def sse_of():
    """The SSE of a labelling about its own means, in plain NumPy."""

    def sse(rows, labels, weights=None):
        rows, total = rows.astype(float), 0.0
        weights = np.ones(len(rows)) if weights is None else weights
        for label in np.unique(labels[weights > 0]):
            group, shares = rows[labels == label], weights[labels == label]
            group = group - group[shares.argmax()]
            total += shares @ ((group - np.average(group, 0, shares)) ** 2).sum(1)
        return total

    return sse


@pytest.fixture(scope="session")
def blobs():
    """Rows about k random centres, and the centre of each."""

    def make(count, features, k, spread=10.0, seed=0):
        rng = np.random.default_rng(seed)
        labels = rng.integers(k, size=count)
        centers = spread * rng.normal(size=(k, features))
        return centers[labels] + rng.normal(size=(count, features)), labels

    return make
