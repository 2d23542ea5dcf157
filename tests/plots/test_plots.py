from xml.etree import ElementTree

import attrs
import numpy as np
import pandas as pd
import pytest

import swarmkit
from swarmkit import plots
from swarmkit.plots.profiles import Axis, Profiles, in_words

RNG = np.random.default_rng(0)
NAMES = ["$cost$ or $\\bad{", "<b>x</b>\x07", "_東京"]


def blobs(features, rows=60):
    return RNG.normal(size=(rows, features)) + 9 * (np.arange(rows) % 3)[:, None]


def panel(figure, title):
    return next(axes for axes in figure.axes if axes.get_title("left").startswith(title))


def test_two_features_are_drawn_as_they_are_with_a_colour_for_each_cluster():
    X = blobs(2)
    result = swarmkit.cluster(X, 3, seed=0)
    dots = panel(result.plot(), "Clusters").collections[0]
    label_of = dict(zip(map(tuple, X), result.labels, strict=True))
    pairs = zip(dots.get_offsets(), dots.get_facecolors(), strict=True)
    assert len({(label_of[tuple(xy)], tuple(colour)) for xy, colour in pairs}) == 3
    assert len(dots.get_offsets()) == 60


def test_the_projection_keeps_clusters_apart_despite_a_wider_noise():
    X = np.column_stack([blobs(1, 300), 20 * RNG.normal(size=(300, 2))])
    labels = np.arange(300) % 3
    found = swarmkit.cluster(X, 3, seed=0)
    centers = np.array([X[labels == number].mean(axis=0) for number in range(3)])
    result = attrs.evolve(found, labels=labels, centers=centers)
    badges = panel(result.plot(), "Clusters").texts
    assert np.ptp([badge.get_position()[0] for badge in badges]) > 15


def test_the_curve_ends_at_the_reported_value():
    result = swarmkit.minimize(lambda x: x @ x, [(-1, 2)] * 2, "abc", seed=0, max_evaluations=300)
    curve = result.plot().axes[0].lines[0]
    assert tuple(curve.get_xydata()[-1]) == (300, result.value)
    assert "Best solution" in result._repr_html_()


@pytest.mark.parametrize(
    ("space", "cells"),
    [
        ({"kind": swarmkit.Choice(["<a>"]), "n": (0, 1)}, "<td>kind</td><td>&lt;a&gt;</td>"),
        (swarmkit.Permutation(3), "<td>2</td>"),
    ],
)
def test_a_notebook_shows_a_solution_in_the_users_terms(space, cells):
    assert cells in swarmkit.minimize(len, space, seed=0, max_evaluations=5)._repr_html_()


def test_a_medoid_with_a_gap_is_drawn():
    X = blobs(3)
    X[::3, 0] = np.nan
    result = swarmkit.cluster(X, 3, metric="gower", seed=0)
    assert np.isnan(result.centers).any()
    assert np.isfinite([t.get_position() for t in panel(result.plot(), "Clusters").texts]).all()


def test_a_precomputed_matrix_is_drawn_when_it_is_passed():
    matrix = abs((X := blobs(1)) - X.T)
    figure = swarmkit.cluster(matrix, 3, metric="precomputed", seed=0).plot(matrix)
    assert len(panel(figure, "Clusters").collections[0].get_offsets()) == 60


def test_a_tiny_cluster_among_many_rows_is_drawn():
    X = np.append(RNG.normal(size=(60_000, 2)), RNG.normal(500, size=(8, 2)), axis=0)
    dots = panel(swarmkit.cluster(X, 2, seed=0).plot(X), "Clusters").collections[0].get_offsets()
    assert len(dots) < 11_000
    assert np.count_nonzero(dots[:, 0] > 490) == 8


@pytest.mark.parametrize("features", [1, 2, 5])
def test_an_outlier_is_drawn_at_the_edge_and_squeezes_nothing(features):
    X = blobs(features, 300)
    width = np.ptp(panel(swarmkit.cluster(X, 3, seed=0).plot(), "Clusters").get_xlim())
    X[7, 0] = 1e5
    axes = panel(swarmkit.cluster(X, 3, "mixture", seed=0).plot(), "Clusters")
    assert np.ptp(axes.get_xlim()) < 1.2 * width
    assert len(axes.collections[-1].get_offsets()) == 1


def test_a_frame_with_categories_and_gaps_is_drawn_and_described():
    frame = pd.DataFrame({"x": blobs(1, 90)[:, 0], "plan": ["<a>", "b", "b"] * 30})
    frame.loc[4, "x"] = np.nan
    result = swarmkit.cluster(frame, 3, seed=0)
    assert "plan = &lt;a&gt;: 100%, against 33%" in result._repr_html_()
    assert len(panel(result.plot(frame), "Clusters").collections[0].get_offsets()) == 90


@pytest.mark.parametrize(
    ("X", "k"), [(blobs(1), 3), (blobs(40), 25), (np.ones((1, 3)), 1), (np.ones((5, 1)), 1)]
)
def test_awkward_shapes_are_drawn(X, k):
    assert swarmkit.cluster(X, k, seed=0).plot()._repr_png_().startswith(b"\x89PNG")


@pytest.mark.filterwarnings("error")
def test_column_names_stay_text_in_svg_and_html(tmp_path):
    result = swarmkit.cluster(pd.DataFrame(blobs(3), columns=NAMES), 3, seed=0)
    plots.save(result.plot(), tmp_path / "a.svg")
    texts = set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert texts >= {NAMES[0], "<b>x</b>\\x07", NAMES[2]}
    assert "&lt;b&gt;x&lt;/b&gt;" in result._repr_html_()


def test_other_data_is_refused():
    with pytest.raises(ValueError, match=r"shape \(5, 2\), but what was clustered had \(60, 2\)"):
        swarmkit.cluster(blobs(2), 3, seed=0).plot(np.ones((5, 2)))


def test_profiles_match_pandas_whatever_the_magnitude():
    frame = pd.DataFrame(blobs(3) * [1, 0, 1]).mask(RNG.random((60, 3)) < 0.1)
    labels = np.arange(60) % 3
    profiles = Profiles.of(list(map(Axis, "abc")), frame.to_numpy() * [1, 1, 1e200], labels, 3)
    means = frame.groupby(labels).mean()
    assert np.allclose(profiles.means / [1, 1, 1e200], means)
    assert np.allclose(profiles.scores, ((means - frame.mean()) / frame.std(ddof=0)).fillna(0))


def test_a_cluster_of_most_rows_is_told_from_the_others_and_not_from_the_mean():
    labels = np.arange(100) >= 95
    values = np.column_stack([10 + 20 * labels, np.arange(100) % 5])
    profiles = Profiles.of([Axis("tenure", unit="month"), Axis("x")], values, labels * 1, 2)
    assert in_words(profiles.traits(0, 3)) == "tenure 10.0 months, against 11.0"


def test_show_hands_the_figure_to_pyplot(monkeypatch):
    from matplotlib import pyplot

    shown = []
    pyplot.switch_backend("agg")
    monkeypatch.setattr(pyplot, "show", lambda: shown.append(pyplot.gcf()))
    figure = swarmkit.cluster(blobs(2), 3, seed=0).plot()
    figure.show()
    pyplot.close(figure)
    assert shown == [figure]
