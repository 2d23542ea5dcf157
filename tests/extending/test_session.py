import gc
import threading

import numpy as np
import pytest

import swarmkit
from swarmkit import Session

BOUNDS = [(-5, 5)] * 3


def bowl(x):
    return ((x - 1) ** 2).sum(axis=1)


def fence(x):
    return np.column_stack([x[:, 0] - 0.5, -x[:, 1]])


def answer(session, batches=10**9):
    for _, x in zip(range(batches), session, strict=False):
        session.tell(bowl(x))
    return session.result()


@pytest.mark.parametrize(
    "recipe", ["auto", "pso", "sa", "cma_es", "islands(abc, chain(de, local))"]
)
def test_driving_an_optimizer_by_hand_equals_minimize(recipe):
    options = {"seed": 3, "max_evaluations": 333}
    session, told = Session(BOUNDS, recipe, inequalities=2, **options), 0
    for x in session:
        session.tell(bowl(x), fence(x))
        told += len(x)
    direct = swarmkit.minimize(bowl, BOUNDS, recipe, inequalities=fence, vectorized=True, **options)
    result = session.result()
    assert (result.value, result.evaluations) == (direct.value, told)
    assert result.history.sources == direct.history.sources


def test_the_best_so_far_can_be_read_at_any_time_and_skips_failed_measurements():
    session = Session(BOUNDS, "pso(swarm=4)", maximize=True, seed=0)
    x = session.ask()
    session.tell([np.nan, 7, None, 2])
    result = session.result()
    assert (result.value, result.evaluations, result.stop_reason) == (7, 4, "unfinished")
    assert (result.x == x[1]).all()


def test_a_wrong_answer_is_refused_and_can_be_given_again():
    session = Session(BOUNDS, "pso(swarm=4)", max_evaluations=4)
    with pytest.raises(ValueError, match=r"call ask\(\) first"):
        session.tell([1, 2, 3, 4])
    x = session.ask()
    with pytest.raises(ValueError, match="needs 4 values"):
        session.tell([1, 2, 3])
    with pytest.raises(ValueError, match="inequalities=0"):
        session.tell(bowl(x), fence(x))
    assert (session.ask() == x).all()
    session.tell(bowl(x))
    with pytest.raises(ValueError, match=r"has ended \(max_evaluations\)"):
        session.ask()


def test_a_loop_that_never_tells_is_stopped():
    with pytest.raises(ValueError, match="before taking the next"):
        list(Session(BOUNDS))


def test_an_abandoned_session_leaves_no_thread():
    before = set(threading.enumerate())
    session = Session(BOUNDS, "abc")
    answer(session, 3)
    (thread,) = set(threading.enumerate()) - before
    del session
    gc.collect()
    thread.join(10)
    assert not thread.is_alive()


def test_a_journal_carries_a_search_over_a_crash(tmp_path):
    journal = tmp_path / "trials.jsonl"
    seed = answer(Session(BOUNDS, "abc", max_evaluations=200, journal=journal), 4).seed
    with journal.open("a") as stream:
        stream.write('{"x": [[0.1, ')
    resumed = answer(Session(BOUNDS, "abc", max_evaluations=200, journal=journal))
    assert resumed.value == answer(Session(BOUNDS, "abc", max_evaluations=200, seed=seed)).value
    assert Session(BOUNDS, "abc", max_evaluations=200, journal=journal).done


def test_another_searchs_journal_or_another_file_is_left_untouched(tmp_path):
    journal, notes = tmp_path / "trials.jsonl", tmp_path / "notes.txt"
    answer(Session(BOUNDS, "abc", journal=journal), 2)
    notes.write_text("buy milk")
    for path, complaint in ((journal, "the space was"), (notes, "not a journal")):
        content = path.read_bytes()
        with pytest.raises(ValueError, match=complaint):
            Session([(0, 1)] * 3, "abc", journal=path)
        assert path.read_bytes() == content
