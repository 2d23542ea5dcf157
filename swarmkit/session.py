"""Asking for candidates and telling their values, for objectives measured outside Python.

The search runs on a thread of its own, where its objective waits for each answer. Any optimizer
can therefore be driven this way, compiled loops and hybrids included.
"""

import os
import queue
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from swarmkit import api, parts
from swarmkit.checkpoints.answers import Answer, AnswerLog
from swarmkit.checkpoints.journal import Journal
from swarmkit.core.arrays import Floats
from swarmkit.core.driven import DrivenRun
from swarmkit.core.handler import ConstraintHandler
from swarmkit.core.loop import complete, conclude
from swarmkit.core.parameters import check
from swarmkit.core.result import Result
from swarmkit.functions.calls import Outcomes, joined
from swarmkit.functions.problem import FunctionProblem
from swarmkit.parts import Recipe

Measure = Callable[[Floats], Outcomes]  # gives the values, and a row of inequalities for each


class _Abandoned(BaseException):
    """Ends the search's thread once its Session is gone."""


class Session:
    """A search whose caller measures the candidates: `ask`, then `tell`, until `done`.

    `inequalities` is the number of constraints g(x) <= 0 that are measured with each value. With
    `journal`, every answer is added to that file, and a new Session carries on from its end. The
    other keywords are those of `minimize`.
    """

    def __init__(
        self,
        bounds: api.Bounds,
        optimizer: Recipe = "auto",
        *,
        maximize: bool = False,
        inequalities: int = 0,
        x0: Any = None,
        noisy: bool = False,
        objectives: int = 1,
        front_size: int = 100,
        integrality: ArrayLike | None = None,
        seed: api.Seed = None,
        max_evaluations: int | None = None,
        target: float | None = None,
        handler: str | ConstraintHandler = "deb",
        journal: str | os.PathLike[str] | None = None,
    ) -> None:
        check("inequalities", inequalities, "int", at_least=0)
        check("maximize", maximize, "bool")
        self._width = inequalities
        self._journal = saved = None if journal is None else Journal(journal)
        if seed is None and saved:
            seed = saved.seed

        def start(measure: Measure, seed: api.Seed) -> DrivenRun:
            problem = FunctionProblem(
                _unreachable,
                bounds,
                inequalities=_unreachable if inequalities else None,
                x0=x0,
                integrality=integrality,
                vectorized=True,
                maximize=maximize,
                noisy=noisy,
                objectives=objectives,
                front_size=front_size,
            )
            problem.call = measure
            return api.start(
                problem,
                optimizer,
                seed=seed,
                max_evaluations=max_evaluations,
                target=target,
                handler=handler,
                threads=1,
            )

        # The search is in mid-step while it waits, so a second run records what has been told.
        told = self._told = list[Outcomes]()
        run = start(lambda x: told.pop(), seed)
        self._recorder, self._asked = run.recorder(run.problem), False
        self._latest: Floats | Result | BaseException | None = None
        if saved:
            saved.require_same(run, parts.optimizer(optimizer), inequalities)
        answers, inherited = (saved.answers, saved.inherited) if saved else ([], 0)
        # The same seed asks the same questions again. If it does not, as after an upgrade or under
        # a larger budget, a new search takes over from the best of all the answers.
        self._record(answers[:inherited])
        is_caught_up = self._launch(start, answers[:inherited], answers[inherited:])
        self._record(answers[inherited:])
        if saved and not is_caught_up:
            self._stop()
            self._launch(start, answers, [])
            saved.begin_search()

    @property
    def done(self) -> bool:
        """Whether the search has ended, so that there is nothing more to ask."""
        return isinstance(self._next(), Result)

    def ask(self) -> Any:
        """The candidates to measure: one per row, or a list of dicts for named variables.

        They stay the same until they are told.
        """
        batch = list(map(self._recorder.problem.space.decode, self._batch()))
        self._asked = True
        return np.array(batch) if isinstance(batch[0], np.ndarray) else batch

    def tell(self, values: ArrayLike, inequalities: ArrayLike | None = None) -> None:
        """Give each candidate's value, NaN for a failed measurement, and its row of g(x)."""
        if not self._asked:
            raise ValueError("there is nothing to tell: call ask() first")
        x = self._batch()
        answer = _checked(
            values, inequalities, len(x), self._width, self._recorder.problem.objectives
        )
        if self._journal:
            self._journal.add(x, answer)
        self._told.append(answer)
        self._recorder.evaluate(x)
        self._latest, self._asked = None, False
        self._channel.answers.put(answer)

    def result(self) -> Result:
        """The best so far. Until the search has ended, its `stop_reason` is "unfinished"."""
        if self._recorder.incumbent is None:
            raise ValueError("there is no result before the first tell()")
        latest = self._next()
        return latest if isinstance(latest, Result) else conclude(self._recorder, "unfinished")

    def __iter__(self) -> Iterator[Any]:
        """Each batch in turn, to be told before the next."""
        while not self.done:
            yield self.ask()
            if self._asked:
                raise ValueError("tell() each batch's values before taking the next")

    def _launch(
        self,
        start: Callable[[Measure, int], DrivenRun],
        inherited: Sequence[Answer],
        own: Sequence[Answer],
    ) -> bool:
        """Start a search where the recorder stands. True if it asks for all its `own` answers."""
        known = () if self._recorder.problem.noisy else inherited  # or a draw would count again
        channel = self._channel = _Channel(AnswerLog(known, reusable=True), AnswerLog(own))
        search = start(channel.measure, self._recorder.seed)
        if summary := self._recorder.summary():
            search.inherit(summary)
        self._stop = weakref.finalize(self, channel.answers.put, None)
        self._latest = None
        threading.Thread(target=channel.serve, args=(search,), daemon=True).start()
        if own:
            self._latest = channel.questions.get()
        return not channel.own

    def _record(self, answers: Sequence[Answer]) -> None:
        if answers:
            x, outcomes = zip(*answers, strict=True)
            self._told.append(joined(list(outcomes)))
            self._recorder.evaluate(np.array(x))

    def _batch(self) -> Floats:
        if isinstance(batch := self._next(), Result):
            raise ValueError(f"the search has ended ({batch.stop_reason}); see result()")
        return batch

    def _next(self) -> Floats | Result:
        if self._latest is None:
            self._latest = self._channel.questions.get()
        if self._journal and isinstance(self._latest, Result):
            self._journal.close()
        if isinstance(self._latest, BaseException):
            raise self._latest
        return self._latest


@attrs.frozen
class _Channel:
    """What the two threads share. It holds no Session, so that one can be collected."""

    inherited: AnswerLog  # what earlier searches were told
    own: AnswerLog  # what this search was told before the journal was opened again
    questions: queue.SimpleQueue[Floats | Result | BaseException] = attrs.Factory(queue.SimpleQueue)
    answers: queue.SimpleQueue[Outcomes | None] = attrs.Factory(queue.SimpleQueue)

    def serve(self, search: DrivenRun) -> None:
        try:
            self.questions.put(complete(search))
        except BaseException as error:
            self.questions.put(error)

    def measure(self, x: Floats) -> Outcomes:
        return self.inherited.complete(x, lambda rest: self.own.complete(rest, self._ask))

    def _ask(self, x: Floats) -> Outcomes:
        self.questions.put(x)
        if (answer := self.answers.get()) is None:
            raise _Abandoned
        return answer


def _unreachable(x: Floats) -> Floats:
    """Stands for the functions of a problem whose `call` is a measurement."""
    raise AssertionError("a Session's values come from tell()")


def _checked(
    values: ArrayLike, inequalities: ArrayLike | None, count: int, width: int, objectives: int
) -> Outcomes:
    measured = np.array(values, np.float64)
    if objectives == 1:
        measured = measured.ravel()
    elif (measured := np.atleast_2d(measured)).shape != (count, objectives):
        raise ValueError(
            f"this Session was made with objectives={objectives}, so tell needs {count} rows of "
            f"{objectives} values, not shape {measured.shape}"
        )
    if len(measured) != count:
        raise ValueError(f"tell needs {count} values, one for each candidate, not {len(measured)}")
    rows = np.empty((count, 0)) if inequalities is None else np.array(inequalities, np.float64)
    if rows.shape != (count, width) and (width != 1 or rows.shape != (count,)):
        raise ValueError(
            f"this Session was made with inequalities={width}, so tell needs {count} rows of "
            f"{width}, not shape {rows.shape}"
        )
    return [measured, rows.reshape(count, width)]
