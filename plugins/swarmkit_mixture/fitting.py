"""The search on a sample of the rows, and its result as a rule that labels any row."""

from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

import swarmkit
from swarmkit.kernels import Array, Floats, Integers, spans, spread
from swarmkit_mixture import constants
from swarmkit_mixture.em import EM, Mixtures, Terms, softmax
from swarmkit_mixture.encoding import Encoding
from swarmkit_mixture.forms import FORMS, Form
from swarmkit_mixture.search import Fit, Search, converge

_TERMS_PER_JOB = 2**19


class Fitted(NamedTuple):
    """One mixture. A component that is most probable for no row is given a `pinned` one."""

    form: str
    mixture: Mixtures
    pinned: Floats
    pinned_to: Integers

    @property
    def k(self) -> int:
        return self.mixture.coefficients.shape[1]

    def labels(self, encoding: Encoding, rows: Array, threads: int) -> Array:
        parts = self._each_part(encoding, rows, threads, lambda joint: joint[0].argmax(axis=0))
        return np.concatenate(parts, dtype=np.int32)

    def probabilities(self, encoding: Encoding, rows: Array, threads: int) -> Floats:
        def normalized(joint: Floats) -> Floats:
            softmax(joint, np.ones(joint.shape[2]))
            return joint[0].T

        return np.concatenate(self._each_part(encoding, rows, threads, normalized))

    def _each_part(
        self, encoding: Encoding, rows: Array, threads: int, read: Callable[[Floats], Array]
    ) -> list[Array]:
        def work(span: tuple[int, int]) -> Array:
            part = rows[slice(*span)]
            joint = Terms(encoding.apply(part), FORMS[self.form]).log_joint(self.mixture)
            for row, component in zip(self.pinned, self.pinned_to, strict=True):
                joint[0, component, _equal(part, row)] = np.inf
            return read(joint.clip(max=1e300) if len(self.pinned) else joint)

        size = max(1024, _TERMS_PER_JOB // max(self.mixture.coefficients.shape))
        return spread(work, spans(len(rows), size), threads)


@attrs.frozen(eq=False)
class Sample:
    """Weighted rows that stand for `count` of them, and all that a search of them needs."""

    rows: Array
    weights: Floats
    count: float
    encoding: Encoding
    covariance: str
    robust: bool
    seed: int

    def search(self, size: float) -> Search:
        """A search in which the rows count as `size` against the priors."""
        rows, prior_row = self.encoding.apply(self.rows), self.robust / size
        ems = [EM(rows, self.weights, self.encoding, form, prior_row) for form in self._forms()]
        return Search(rows, ems, np.random.default_rng(self.seed))

    def best_fit(self, k: int) -> Fit:
        search = self.search(self._counted(self.weights))
        return max(search.with_k(k), key=lambda fit: fit.icl(self.count))

    def unwarped(self, fit: Fit) -> "Sample | None":
        """The sample without the warps that these clusters make needless, if there are any."""
        encoding = self.encoding.unwarped(self.rows, self.weights, fit.responsibilities)
        return attrs.evolve(self, encoding=encoding) if encoding else None

    def refined(self, fit: Fit, rows: Array, weights: Floats) -> Fit:
        """The fit after EM on more rows."""
        prior_row = self.robust / self._counted(weights)
        em = EM(self.encoding.apply(rows), weights, self.encoding, fit.em.form, prior_row)
        return converge(em, em.expect(fit.mixture)[0], fit.mixture)

    def fitted(self, fit: Fit, spare: Callable[[], Array] | None = None) -> Fitted:
        """The fit as a rule under which each component has a row of the sample or of `spare`."""
        fit = fit.renumbered()
        fitted = Fitted(fit.em.form.name, fit.mixture, np.empty((0, 0)), np.empty(0, np.intp))
        shares = fit.responsibilities
        if np.bincount(shares.argmax(axis=0), minlength=fitted.k).all():
            return fitted
        rows = distinct(self.rows)
        if spare and len(rows) < fitted.k:
            rows = distinct(np.concatenate([rows, spare()]))
        probabilities = fitted.probabilities(self.encoding, rows, 1)
        labels, pinned = probabilities.argmax(axis=1), []
        for empty in np.setdiff1d(np.arange(fitted.k), labels):
            can_leave = np.bincount(labels)[labels] > 1
            pinned.append(row := np.where(can_leave, probabilities[:, empty], -1).argmax())
            labels[row] = empty
        return fitted._replace(pinned=rows[pinned].astype(np.float64), pinned_to=labels[pinned])

    def _counted(self, weights: Floats) -> float:
        """How many rows some drawn ones count as: few may stand for many copies."""
        return min(self.count, max(len(weights), constants.SAMPLE_ROWS[1]))

    def _forms(self) -> list[Form]:
        features = len(self.encoding.numbers)
        if not features:
            return [FORMS["diagonal"]]
        if self.covariance != "auto":
            form = FORMS[self.covariance]
            needed = 8 * len(form.pairs(features)[0]) * len(self.rows)
            swarmkit.require_memory(
                needed, f"the covariances of {features:,} features", "use covariance=diagonal"
            )
            return [form]
        most = np.inf, constants.MOST_SHARED_FEATURES, constants.MOST_FULL_FEATURES
        return [form for form, limit in zip(FORMS.values(), most, strict=True) if features <= limit]


def distinct(rows: Array) -> Array:
    """The different rows, where one gap equals another."""
    keys = np.ascontiguousarray(np.nan_to_num(rows, nan=np.inf) + 0.0)
    return rows[np.unique(keys.view(f"V{keys[0].nbytes}"), return_index=True)[1]]


def _equal(rows: Array, row: Floats) -> Array:
    return ((rows == row) | (np.isnan(rows) & np.isnan(row))).all(axis=1)
