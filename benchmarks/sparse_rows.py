"""Sparse rows against scikit-learn's KMeans, on the docstrings of the installed packages."""

import re
import sysconfig
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

import swarmkit
from benchmarks.harness import peak_bytes, section, table, timed

CASES = [(10_000, 8), (10_000, 20), (10_000, 50), (100_000, 20)]
LEAST_WORDS = 5


def paragraphs():
    files = sorted(Path(sysconfig.get_path("purelib")).rglob("*.py"))
    sources = (file.read_text("utf-8", errors="ignore") for file in files)
    docstrings = (text for source in sources for text in re.findall(r'(?s)"""(.*?)"""', source))
    found = {each.strip() for text in docstrings for each in text.split("\n\n")}
    texts = sorted(each for each in found if len(each.split()) >= LEAST_WORDS)
    return [texts[at] for at in np.random.default_rng(0).permutation(len(texts))]


def row(texts, k):
    X = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(texts)

    def ours():
        return swarmkit.cluster(X, k, seed=0, threads=1)

    swarmkit.cluster(X[:200], 3)
    seconds, result = timed(ours)
    theirs, rival = timed(lambda: KMeans(k, n_init=10, random_state=0).fit(X))
    memory = peak_bytes(ours) / (8 * (X.nnz + k * X.shape[1]))
    gap = f"{result.value / rival.inertia_ - 1:+.2%}"
    return f"{X.shape[0]:,}", f"{X.nnz:,}", k, gap, seconds, seconds / theirs, memory


if __name__ == "__main__":
    section(
        "Sparse rows",
        """TF-IDF of paragraphs from the installed packages' docstrings: the default's SSE and time
        against `KMeans(n_init=10)`. The peak is in float64 for each nonzero and centre's entry.""",
    )
    texts = paragraphs()
    rows = [row(texts[:count], k) for count, k in CASES]
    table(["Documents", "Nonzeros", "k", "SSE", "Seconds", "Of its time", "Peak"], rows)
