"""`auto` on the token tables of language models, against SuperKMeans, faiss and Intel's KMeans.

The tables are downloaded by name. `--cases gpt2:1000 ...` and `--peers faiss ...` choose fewer.
"""

import argparse
import functools
import os

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from sklearnex.cluster import KMeans
from superkmeans import SuperKMeans
from threadpoolctl import threadpool_limits

import swarmkit
from benchmarks.harness import section, table, timed
from benchmarks.large_clustering import by_faiss
from benchmarks.problems import sse

WORDS = "embeddings.word_embeddings.weight"
TABLES = {
    "gpt2": ("openai-community/gpt2", "wte.weight"),
    "minilm": ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", WORDS),
    "roberta": ("FacebookAI/roberta-base", f"roberta.{WORDS}"),  # on which nothing was tuned
}
CASES = ["gpt2:100", "gpt2:1000", "gpt2:10000", "minilm:500", "roberta:2000"]
MOST_WORK_FOR_PEERS = 5e10  # cells times k, beyond which faiss and intelex take minutes


def by_intelex(rows, k):
    model = KMeans(k, init="random", n_init=1, max_iter=25, random_state=0, n_jobs=1)
    return model.fit(rows).labels_


PEERS = {"faiss": by_faiss, "intelex": by_intelex}


def token_table(name):
    model, tensor = TABLES[name]
    with safe_open(hf_hub_download(model, "model.safetensors"), "np") as tensors:
        return tensors.get_tensor(tensor).astype(np.float32, copy=False)


def by_superkmeans(rows, k):
    """The seconds and labels of its hierarchical mode, with the quicker of its two labellings."""
    model = SuperKMeans(k, rows.shape[1], hierarchical=True, n_threads=1)
    training, centers = timed(functools.partial(model.train, rows))
    ways = [model.assign] + [model.assign_training_points] * (k > 128)
    runs = [timed(functools.partial(way, rows, centers)) for way in ways]
    seconds, labels = min(runs, key=lambda run: run[0])
    return training + seconds, labels


def contest(case, peers):
    name, k = case.split(":")
    rows, k = token_table(name), int(k)
    unit, labels = by_superkmeans(rows, k)
    base = sse(rows, labels)

    def ours(**options):
        return swarmkit.cluster(rows, k, seed=0, **{"threads": 1} | options).labels

    def cell(fit):
        seconds, labels = timed(fit)
        return f"{seconds / unit:.2f}×, {sse(rows, labels) / base - 1:+.1%}"

    yield from (f"{name}, {len(rows):,} × {rows.shape[1]}, k = {k:,}", unit)
    for options in {"max_seconds": unit / 2}, {}, {"threads": 2}, {"max_seconds": 8 * unit}:
        yield cell(functools.partial(ours, **options))
    for peer in peers:
        is_quick = rows.size * k <= MOST_WORK_FOR_PEERS
        yield cell(functools.partial(PEERS[peer], rows, k)) if is_quick else ""


@threadpool_limits.wrap(1)
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--cases", nargs="+", default=CASES)
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=list(PEERS))
    chosen = parser.parse_known_args()[0]
    swarmkit.cluster(np.random.default_rng(0).random((3000, 256), np.float32), 100)  # loads kernels
    stdout = os.dup(1)
    os.dup2(2, 1)  # SuperKMeans prints its warnings there
    rows = [list(contest(case, chosen.peers)) for case in chosen.cases]
    os.dup2(stdout, 1)
    section(
        "Embeddings",
        """From the array to a label for each row, once, on one thread unless stated. Each cell has
        the time as a multiple of hierarchical SuperKMeans', and the labels' SSE as a gap to its.
        Like faiss, scikit-learn-intelex starts from random rows and makes 25 passes; neither
        is run on the largest cases. Nothing was tuned on roberta.""",
    )
    limits = "max_seconds at half", "default", "default, two threads", "max_seconds at 8×"
    table(
        ["data", "SuperKMeans, s", *(f"swarmkit, {limit}" for limit in limits), *chosen.peers],
        rows,
    )


if __name__ == "__main__":
    main()
