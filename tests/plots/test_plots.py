from xml.etree import ElementTree

import attrs
import numpy as np
import pandas as pd
import pytest

import swarmkit
from swarmkit import plots
from swarmkit.plots.contrast import contrasts, traits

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


def test_a_tiny_cluster_among_many_rows_is_drawn():
    X = np.append(RNG.normal(size=(60_000, 2)), [[500, 500]], axis=0)
    dots = panel(swarmkit.cluster(X, 2, seed=0).plot(X), "Clusters").collections[0].get_offsets()
    assert len(dots) < 11_000
    assert dots.max() == 500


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


def test_contrasts_are_standard_scores():
    rows = np.array([[0.0, 5, 1e200], [2, 5, 3e200]])
    contrast = contrasts(rows, np.array([[3.0, 5, 1e200]]))
    assert np.allclose(contrast, [[2, 0, -1]])
    assert traits(contrast[0], ["a", "b", "c"]) == "high a, low c"


def test_show_hands_the_figure_to_pyplot(monkeypatch):
    from matplotlib import pyplot

    shown = []
    pyplot.switch_backend("agg")
    monkeypatch.setattr(pyplot, "show", lambda: shown.append(pyplot.gcf()))
    figure = swarmkit.cluster(blobs(2), 3, seed=0).plot()
    figure.show()
    pyplot.close(figure)
    assert shown == [figure]
