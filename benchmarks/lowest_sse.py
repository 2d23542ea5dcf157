"""`auto` on the least SSE, against KMeans, breathing k-means and HG-means."""

import functools
from typing import NamedTuple

import numpy as np
from bkmeans import BKMeans
from matplotlib.figure import Figure
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

import swarmkit
from benchmarks.everything.inputs import blobs, kinds
from benchmarks.harness import IMAGES, load, section, table, timed
from benchmarks.problems import BEST_KNOWN

# The data, k, and the mean SSE of the authors' C++ HG-means (population 10, 5000 iterations) with
# its time as a multiple of KMeans(n_init=10)'s. It does not install with pip, so it is not rerun.
HG_MEANS = [
    ("mssc/liver", 20, 80258.814, 24),
    ("uci/wbc", 20, 7605.3641, 74),
    ("uci/ionosphere", 30, 1006.2561, 143),
    ("mssc/pima", 40, 355181.55, 87),
    ("mssc/heart", 25, 98510.526, 45),
    ("mssc/u1060", 100, 97116220, 86),
    ("mssc/pcb3038", 50, 98295942, 104),
    ("mssc/image2310", 30, 3507365.9, 131),
    ("mssc/page-blocks", 25, 1.2028941e9, 104),
    ("mssc/pendigit", 20, 34019366, 110),
    ("mssc/letter", 26, 610788.62, 139),
]
SEEDS = 5
TEN_STARTS, ONE_START = "KMeans(n_init=10)", "KMeans"
BREATHING, HG = "breathing k-means", "HG-means"
TENTH, SLIVER, UNLIMITED = "1/10 of KMeans' time", "1/200 of HG-means' time", "no limit"
MEMETIC = "memetic(abc, hartigan)"
SHARES = [0.02, 0.05, 0.1, 0.3, 1, 3]


class Outcome(NamedTuple):
    seconds: float
    sse: float
    least: float


def repeated(fit, seeds=SEEDS):
    """The median time, and the mean and least SSE."""
    seconds, values = np.array([timed(functools.partial(fit, seed)) for seed in range(seeds)]).T
    return Outcome(np.median(seconds), values.mean(), values.min())


def contest(data, k, hg_sse, hg_multiple):
    def peer(kind, seeds=SEEDS, **options):
        return repeated(
            lambda s: kind(n_clusters=k, random_state=s, **options).fit(data).inertia_, seeds
        )

    def ours(seconds, optimizer="auto", seeds=SEEDS):
        run = functools.partial(
            swarmkit.cluster, data, k, optimizer, max_seconds=seconds, threads=1
        )
        return repeated(lambda seed: run(seed=seed).value, seeds)

    found = {ONE_START: peer(KMeans), TEN_STARTS: peer(KMeans, n_init=10)}
    unit = found[TEN_STARTS].seconds
    found |= {
        BREATHING: peer(BKMeans, seeds=3),
        HG: Outcome(hg_multiple * unit, hg_sse, hg_sse),
        UNLIMITED: ours(None),
        SLIVER: ours(hg_multiple * unit / 200),
        MEMETIC: ours(hg_multiple * unit / 10, MEMETIC, seeds=2),
    }
    found |= {share: ours(share * unit) for share in SHARES}
    return found | {TENTH: found[0.1]}


def gap(found, method, base=HG):
    return found[method].sse / found[base].sse - 1


def time_ratio(found, method):
    return found[method].seconds / found[TEN_STARTS].seconds


def show_gaps(contests):
    section(
        "The lowest SSE",
        f"""The SSE as a gap to HG-means', on raw features: the mean of {SEEDS} seeds, one thread.
        Below zero is better than HG-means. swarmkit is `cluster(X, k, max_seconds=...)`;
        `{MEMETIC}` has a tenth of HG-means' time and 2 seeds, and breathing k-means 3 seeds. The
        last rows give the time that whole calls took, as a multiple of {TEN_STARTS}'s: the
        greatest among the cases, and the geometric mean.""",
    )
    methods = [TEN_STARTS, BREATHING, TENTH, SLIVER, UNLIMITED, MEMETIC]
    gaps = np.array([[gap(found, method) for method in methods] for found in contests.values()])
    ratios = np.array([[time_ratio(found, m) for m in methods] for found in contests.values()])
    named = [*zip(contests, gaps, strict=True), ("mean gap", gaps.mean(axis=0))]
    table(
        ["case", *methods[:2], *(f"swarmkit, {method}" for method in methods[2:5]), MEMETIC],
        [
            *([name, *(f"{each:+.2%}" for each in row)] for name, row in named),
            ["longest time", *ratios.max(axis=0)],
            ["time", *np.exp(np.log(ratios).mean(axis=0))],
        ],
    )


def draw(contests):
    def place(method):
        cases = contests.values()
        best = [min(outcome.least for outcome in found.values()) for found in cases]
        gaps = [found[method].sse / least - 1 for found, least in zip(cases, best, strict=True)]
        return np.exp(np.mean([np.log(time_ratio(f, method)) for f in cases])), 100 * np.mean(gaps)

    figure = Figure((7.2, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.loglog(*zip(*map(place, SHARES), strict=True), "o-", color="#d55e00", ms=4)
    for name, method, marker, colour in [
        *((peer, peer, "s", "#2b3440") for peer in (ONE_START, TEN_STARTS, BREATHING, HG)),
        ("swarmkit, given max_seconds", SHARES[1], "", "#d55e00"),
        ("swarmkit, default", UNLIMITED, "D", "#d55e00"),
        (f"swarmkit, {MEMETIC}", MEMETIC, "^", "#0072b2"),
    ]:
        axes.plot(*place(method), marker=marker, color=colour)
        axes.annotate(name, place(method), (6, 5), textcoords="offset points", color=colour)
    axes.set(
        xlabel=f"time, as a multiple of {TEN_STARTS}'s",
        ylabel="SSE above the best known",
        xlim=(None, 500),
        ylim=(None, 12),
    )
    axes.set_title(f"Mean of {len(contests)} data sets, one thread", loc="left")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter("{x:g}%")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.savefig(IMAGES / "gap-against-time.png", dpi=130)
    print("![The gap to the best-known SSE against time](../../docs/images/gap-against-time.png)\n")


def everyday_inputs():
    """By name, data and k of the kinds that people bring."""
    rng = np.random.default_rng(0)

    def embeddings(rows, features):
        topics = blobs(rows, features, 60)[0] / 3 + rng.normal(size=(rows, features))
        data = topics / np.sqrt(np.arange(1, features + 1))
        return (data / np.linalg.norm(data, axis=1, keepdims=True)).astype(np.float32)

    return kinds(40_000) | {
        "200 × 4, k = 3": (blobs(200, 4, 3)[0], 3),
        "digits": (load_digits().data, 10),
        "1,000 × 10 normal, k = 30": (rng.normal(size=(1_000, 10)), 30),
        "30,000 × 8 uniform, k = 20": (rng.random((30_000, 8)), 20),
        "20,000 × 100 in 12 blobs, k = 5": (blobs(20_000, 100, 12)[0], 5),
        "5,000 × 384 embeddings, k = 20": (embeddings(5_000, 384), 20),
        "10,000 × 768, k = 20": (blobs(10_000, 768, 20)[0], 20),
    }


def against_one_start(data, k):
    def ours(seconds):
        run = functools.partial(swarmkit.cluster, data, k, max_seconds=seconds, threads=1)
        run(seed=0)  # loads the kernels
        return repeated(lambda seed: run(seed=seed).value)

    peer = repeated(lambda seed: KMeans(k, random_state=seed).fit(data).inertia_, 10)
    yield from (1e3 * peer.seconds, f"{peer.sse / peer.least - 1:+.2%}")
    for outcome in ours(None), ours(peer.seconds / 2):
        yield from (1e3 * outcome.seconds, f"{outcome.sse / peer.least - 1:+.2%}")


def best_known():
    for name, (k, *values) in (BEST_KNOWN | {"cmc": (3, None, 5532.1847)}).items():
        data, cells = load(f"uci/{name}")[0], []
        for objective, value in zip(["sse", "distance"], values, strict=True):
            run = functools.partial(swarmkit.cluster, data, k, objective=objective, threads=1)
            seconds, results = zip(
                *(timed(functools.partial(run, seed=s)) for s in range(20)), strict=True
            )
            hits = value and sum(result.value <= value * (1 + 1e-6) for result in results)
            cells += [f"{hits} of 20" if value else "none known", 1e3 * np.median(seconds)]
        yield name, k, *cells


def deadlines():
    for name, k in ("mssc/liver", 20), ("mssc/pcb3038", 50), ("mssc/letter", 26):
        run = functools.partial(swarmkit.cluster, load(name)[0], k, threads=1)
        limits = 0.001, 0.01, 0.1
        took = [timed(functools.partial(run, max_seconds=limit), 9)[0] for limit in limits]
        yield name.split("/")[1], *(1e3 * seconds for seconds in took)


@threadpool_limits.wrap(1)
def main():
    warm_up = np.random.default_rng(0).random((200, 3))
    (
        swarmkit.cluster(warm_up, 4, MEMETIC),
        swarmkit.cluster(warm_up, 4),
        BKMeans(n_clusters=4).fit(warm_up),
    )
    contests = {
        f"{name.split('/')[1]}, k = {k}": contest(load(name)[0], k, *hg)
        for name, k, *hg in HG_MEANS
    }
    show_gaps(contests)
    draw(contests)
    section(
        "Against one start of KMeans",
        f"""The median milliseconds, and the mean SSE as a gap to the best of ten KMeans starts.
        KMeans has those ten seeds and swarmkit {SEEDS}, on one thread. The last two columns give
        swarmkit half of one start's time as `max_seconds`. k is 10 unless stated, and the second
        to fourth sets have the shape of the first.""",
    )
    table(
        ["data", "KMeans, ms", "SSE", "swarmkit, ms", "SSE", "held to half, ms", "SSE"],
        [(name, *against_one_start(*case)) for name, case in everyday_inputs().items()],
    )
    section(
        "Best-known values",
        "Runs of `cluster(X, k)` that end within a millionth of the best known.",
    )
    table(["data", "k", "SSE", "ms", "sum of distances", "ms"], best_known())
    section(
        "Deadlines", "The median milliseconds of a whole call to `cluster`, by its `max_seconds`."
    )
    table(["data", "1 ms", "10 ms", "100 ms"], deadlines())


if __name__ == "__main__":
    main()
