"""ATTA-C against its published results, and its growth with the rows."""

from sklearn.datasets import make_blobs

import swarmkit
from benchmarks.harness import load, section, study, table
from swarmkit.studies import Case

PUBLISHED = {"wine": (0.840, 2.9, 7.2), "wbc": (0.943, 2.0, 13.9)}  # Rand, clusters, seconds


def measure(data, truth, seeds):
    runs = study([Case(swarmkit.ClusteringProblem(data), truth)], ["atta_c"], seeds, indices="rand")
    return [runs.values(name).mean() for name in ("rand", "k", "seconds")]


if __name__ == "__main__":
    measure(*load("uci/wine"), 1)
    section(
        "ATTA-C",
        """At its defaults and without k: the mean of 20 seeds, or one seed on the blobs. The
        published figures are those of Ghosh et al. (2008), from C++ on a 3.2 GHz Xeon.""",
    )
    rows = [
        [name, *measure(*load(f"uci/{name}"), 20), *theirs] for name, theirs in PUBLISHED.items()
    ]
    for count in 2_000, 10_000:
        blobs = make_blobs(count, 8, centers=4, random_state=0)
        rows.append([f"4 blobs, {count:,} × 8", *measure(*blobs, 1), "", "", ""])
    table(["data", "Rand", "clusters", "s", "published Rand", "clusters", "s"], rows)
