import contextlib
import json
import math

import attrs
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import swarmkit
from swarmkit import optimizer
from swarmkit.cli import main


@attrs.frozen
class Probe(swarmkit.AskTell):
    size: int = 5
    anything: object = None

    def ask(self, run):
        return run.sample(self.size)

    def tell(self, run, batch):
        return None


def test_objects_strings_and_the_command_line_run_the_same_search(tmp_path, capsys):
    text = "chain(pso(swarm=30), kmeans)"
    built = optimizer("chain", optimizer("pso", swarm=30), "kmeans")
    assert built == optimizer(text)
    assert str(built) == text

    X = np.random.default_rng(0).normal(size=(80, 2))
    np.save(tmp_path / "rows.npy", X)
    options = "-k 5 --seed 1 --max-evaluations 300 --scale none --json --optimizer"
    with pytest.raises(SystemExit):
        main(["cluster", str(tmp_path / "rows.npy"), *options.split(), text])
    expected = swarmkit.cluster(X, 5, built, seed=1, max_evaluations=300).value
    assert json.loads(capsys.readouterr().out)["value"] == expected


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("ATTA-C", "atta_c"),
        ("Average Linkage", "average_linkage"),
        ("k-means(start=random)", "kmeans(start='random')"),
        (" chain(\n\tPSO,\r\n\tk-means,\n) ", "chain(pso, kmeans)"),
        ("chain('abc', kmeans, shares=(3, 1))", "chain(abc, kmeans, shares=[3, 1])"),
        ("abc(start='rows')", "abc"),
    ],
)
def test_a_recipe_as_people_type_it_prints_plainly(typed, printed):
    assert str(optimizer(typed)) == printed


@pytest.mark.parametrize(
    "value",
    [
        -math.inf,
        -3,
        1e-300,
        "two  spaces",
        "it's é\n",
        True,
        (1, (math.inf, "a")),
        optimizer("pso(swarm=9)"),
    ],
    ids=repr,
)
def test_any_parameter_survives_printing(register, value):
    register("probe", Probe)
    assert optimizer(str(Probe(anything=value))) == Probe(anything=value)


leaves = st.one_of(
    st.sampled_from(["abc", "pso", "kmeans", "apc"]).map(optimizer),
    st.integers(4, 99).map(lambda colony: optimizer("abc", colony=np.int32(colony))),
    st.floats(0, 1).map(lambda rate: optimizer("abc", modification=rate)),
)


def hybrids(inner):
    parts = st.lists(inner, min_size=1, max_size=3)
    return st.one_of(
        st.builds(
            lambda name, ps: optimizer(name, *ps), st.sampled_from(["islands", "restarts"]), parts
        ),
        parts.map(lambda ps: optimizer("chain", *ps, shares=np.arange(len(ps)) + 0.5)),
        st.builds(lambda a, b: optimizer("memetic", a, b, rounds=3), inner, inner),
    )


@given(st.recursive(leaves, hybrids, max_leaves=8))
def test_a_nested_hybrid_prints_as_the_string_that_rebuilds_it(hybrid):
    assert optimizer(str(hybrid)) == hybrid


TOKENS = (
    "chain( memetic( restarts( abc( abc k-means ) ) , , = colony= shares= count= parts= [ ] ( 1 -1 "
    "0.5 1e999 2j inf None 'a' b'' * ** - . : { } lambda é \0 \ud800 \n # ... __import__"
)


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(TOKENS.split(" ")), max_size=9).map("".join) | st.text(max_size=20))
def test_any_text_is_refused_clearly_or_builds_what_it_prints(text):
    for recipe in (
        text,
        f"abc(colony={text})",
        f"chain(abc, {text})",
        f"chain(abc, shares={text})",
    ):
        built = None
        with contextlib.suppress(ValueError, TypeError):
            built = optimizer(recipe)
        assert built is None or optimizer(str(built)) == built


@pytest.mark.parametrize(
    ("recipe", "complaint", "culprit"),
    [
        ("chain(pso, kmaens)", "Did you mean 'kmeans'", "kmaens"),
        ("chain(abc, pso(pop_szie=10))", "unknown parameter 'pop_szie'.* swarm", "pso("),
        ("islands(ga, chain(abc(colony=2)))", "colony must be at least 4", "abc("),
        ("chain(abc(start='é'), sa)", "must be one of", "abc("),
        ("abc(start='éé', colony=2 + 2)", "expected a number", "2 + 2"),
        ("abc(40)", "named parameters", "40"),
        ("chain(abc; pso)", "cannot read", ";"),
        ("chain(abc, pso", "never closed", "(abc"),
        ("abc(colony=8, colony=9)", "once|repeated", "colony=9"),
    ],
)
def test_a_mistake_is_pointed_at(recipe, complaint, culprit):
    with pytest.raises(ValueError, match=complaint) as caught:
        optimizer(recipe)
    _, shown, pointer = str(caught.value).splitlines()
    assert shown[pointer.index("^") :].startswith(culprit)


@pytest.mark.parametrize("head", ["abc", optimizer("abc"), Probe])
def test_an_unknown_parameter_is_named_with_the_valid_ones(head):
    with pytest.raises(ValueError, match=r"'pop_szie'.* Choose from: .*(colony|size)"):
        optimizer(head, pop_szie=10)


def test_a_plain_field_is_checked_against_its_annotation():
    with pytest.raises(TypeError, match="probe: size must be a whole number, not 'big'"):
        optimizer(Probe, size="big")


def test_a_recipe_is_never_run(tmp_path):
    path = tmp_path / "written"
    for recipe in (f"open({str(path)!r}, 'w')", f"abc(colony=open({str(path)!r}, 'w').fileno())"):
        with pytest.raises(ValueError, match=r"unknown optimizer|expected a name"):
            optimizer(recipe)
    assert not path.exists()


@pytest.mark.parametrize(
    ("recipe", "complaint"),
    [
        ("abc" + " " * 10**6, "2000 characters"),
        ("chain(" * 13 + "abc" + ")" * 13, "nest 12 deep"),
        ("chain(" * 250 + "abc" + ")" * 250, "cannot read"),
        ("chain(" + "sa," * 600 + ")", "500 parts"),
        ("abc(colony=" + "-" * 1900 + "4)", "cannot read|expected a number"),
        ("abc(colony=" + "[" * 99 + "]" * 99 + ")", "expected a number"),
        ("abc(colony=" + "9" * 1900 + ")", "must be below"),
        ("  ", "empty"),
    ],
    ids=range(8),
)
def test_absurd_length_or_depth_is_refused(recipe, complaint):
    with pytest.raises(ValueError, match=complaint):
        optimizer(recipe)


def test_a_published_recipe_takes_parameters_and_nests(register):
    register("quick", "chain(abc, kmeans)")
    assert (
        str(optimizer("restarts(quick(shares=[1, 2]))"))
        == "restarts(chain(abc, kmeans, shares=[1, 2]))"
    )


def test_a_recipe_that_contains_itself_is_refused(register):
    register("loop", "chain(loop, loop)")
    with pytest.raises(ValueError, match="nest 12 deep"):
        optimizer("loop")


def test_a_class_published_only_as_an_instance_prints_under_that_name(register):
    register("wide", Probe(size=50))
    assert str(optimizer("wide")) == "wide"
    assert optimizer(str(Probe())) == Probe()


def test_objectives_handlers_and_indices_print_back_too():
    assert str(swarmkit.objective("minkowski(r=inf, p=1)")) == "minkowski(r=inf, p=1)"
    assert str(swarmkit.objective("silhouette")) == "silhouette"
    assert str(swarmkit.handler("DEB")) == "deb"
