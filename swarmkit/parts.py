"""Optimizers, objectives, metrics, handlers, indices and operators by name."""

import numbers
from collections.abc import Callable
from typing import Any

import attrs

from swarmkit.clustering.dissimilarities.functions import SCIPY_NAMES, PairFunction, SciPyMetric
from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.objective import ClusterObjective, CostFunction, Index, OfCenters
from swarmkit.core.configured import class_of, configure
from swarmkit.core.handler import ConstraintHandler
from swarmkit.core.objective import Objective
from swarmkit.core.operators import Crossover, Neighbourhood, Operator, Selection
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.parameters import check, plain
from swarmkit.operators.functions import GivenFunction, KernelOperator
from swarmkit.registry.catalog import Entry, catalog, require_name
from swarmkit.registry.recipes import build

Recipe = str | Optimizer | type[Optimizer]
Criterion = str | ClusterObjective | Objective | Callable[..., Any]  # a class is callable too
Metric = str | Dissimilarity | Callable[..., Any]

_OTHER_NAMES = {"manhattan": "cityblock", "l1": "cityblock", "l2": "euclidean"}  # scikit-learn's
_SCRIPT = "this program"


def optimizers() -> list[str]:
    """The names of the installed optimizers."""
    return catalog().names("optimizer")


def optimizer(recipe: Recipe, /, *parts: Recipe, **parameters: Any) -> Optimizer:
    """A configured Optimizer from a name, a recipe, a class or another instance.

    `parts` are the members of a hybrid, as in `optimizer("chain", "pso", MySearch())`.
    """
    if parts:
        parameters["parts"] = tuple(map(optimizer, parts))
    return _configured("optimizer", Optimizer, recipe, parameters)


def handler(
    recipe: str | ConstraintHandler | type[ConstraintHandler], /, **parameters: Any
) -> ConstraintHandler:
    """A configured ConstraintHandler."""
    return _configured("handler", ConstraintHandler, recipe, parameters)


def objective(recipe: Criterion, /, **parameters: Any) -> ClusterObjective:
    """A clustering objective from a recipe, an index's name, a class or a plain cost function."""
    if (
        isinstance(recipe, str)
        and catalog().claims("index", recipe)
        and not catalog().claims("objective", recipe)
    ):
        recipe = index(recipe)
    made = _configured("objective", object, recipe, parameters)
    if isinstance(made, Index) and made.needs_truth:
        raise ValueError("an index that needs the true classes cannot be the objective")
    if isinstance(made, ClusterObjective):
        return made
    if isinstance(made, Objective):
        return OfCenters(made)
    if callable(made):
        return CostFunction(made)
    raise TypeError(f"objective must be a name, a ClusterObjective or a function, not {made!r}")


def metric(recipe: Metric | None, /, **parameters: Any) -> Dissimilarity | None:
    """A Dissimilarity from a recipe, one of SciPy's names, a class or a function of two rows.

    "euclidean" gives None, which stands for the coordinates as they are.
    """
    if isinstance(recipe, str) and not catalog().claims("metric", recipe.partition("(")[0]):
        name = _OTHER_NAMES.get(recipe.lower(), recipe.lower())
        if name not in (known := ["euclidean", *SCIPY_NAMES]):
            raise catalog().refusal("metric", recipe, sorted(known + catalog().names("metric")))
        return None if name == "euclidean" else SciPyMetric(name)
    made = _configured("metric", object, recipe, parameters)
    if isinstance(made, Dissimilarity | None):
        return made
    if callable(made):
        return PairFunction(made)
    raise TypeError(f"metric must be a name, a Dissimilarity or a function, not {made!r:.80}")


def indices() -> list[str]:
    """The names of the installed validity indices."""
    return catalog().names("index")


def index(name: str) -> Index:
    """A validity index, to be called with the data (or the true classes) and the labels."""
    found = _configured("index", Index, name, {})
    return attrs.evolve(found, label=name) if isinstance(name, str) else found


def operator(recipe: object, /, **parameters: Any) -> Operator:
    """An Operator from a recipe, a class, a function, or a kernel's record such as a Crossover.

    A move, mutation or repair is `f(rng, x) -> x`, and a crossover `f(rng, a, b) -> (a, b)`; they
    get copies, as the objective does. A selection is `f(rng, values, count) -> indices`, with the
    members' values from best to worst. `rng` is a NumPy Generator, also under `@numba.njit`.
    """
    if isinstance(recipe, Neighbourhood | Crossover | Selection):
        return KernelOperator(recipe)
    if callable(recipe) and not issubclass(class_of(recipe), Operator):
        return GivenFunction(recipe)
    made = _configured("operator", Operator, recipe, parameters)
    is_unnamed = isinstance(made, GivenFunction | KernelOperator) and isinstance(recipe, str)
    return attrs.evolve(made, label=recipe) if is_unnamed else made


def operator_parameter(doc: str, *, several: bool = False, or_rate: bool = False) -> Any:
    """Like `parameter`, for a field that is None or takes whatever `operator` does.

    With `several` a list of them becomes a tuple, and with `or_rate` it may be a probability.
    """

    def convert(given: Any) -> Any:
        if given is None or (or_rate and isinstance(given, numbers.Real)):
            return plain(given)
        is_list = several and isinstance(given, list | tuple)
        return tuple(map(operator, given)) if is_list else operator(given)

    def validate(part: Any, field: "attrs.Attribute[Any]", value: Any) -> None:
        if isinstance(value, numbers.Real):
            check(f"{part.name}: {field.name}", value, "float", at_least=0, at_most=1)

    return attrs.field(default=None, converter=convert, validator=validate, metadata={"doc": doc})


def register(name: str, offer: object) -> None:
    """Give a class, a configured part or an optimizer's recipe a name, without packaging it.

    Registering a name again replaces it. The name of an installed plugin is refused. A
    Dissimilarity serves as an objective and as a metric.
    """
    require_name(name)
    kinds = [_kind_of(offer)] + ["metric"] * issubclass(class_of(offer), Dissimilarity)
    for kind in kinds:
        for claim in catalog().claims(kind, name):
            if claim.package != _SCRIPT:
                raise ValueError(f"the {kind} {name!r} is already claimed by {claim.package}")
    for kind in kinds:
        catalog().remove(kind, name)
    for kind in kinds:
        catalog().add(kind, Entry(name, offer, _SCRIPT))


def _kind_of(offer: object) -> str:
    kinds = {
        "optimizer": (Optimizer, str),
        "index": (Index,),
        "objective": (ClusterObjective, Objective),
        "handler": (ConstraintHandler,),
        "operator": (Operator,),
    }
    for kind, bases in kinds.items():
        if issubclass(class_of(offer), bases):
            return kind
    raise TypeError(
        "only an optimizer, objective, handler, index or operator can be registered, not "
        f"{offer!r}; for a function, register swarmkit.operator(f), objective(f) or Index(f)"
    )


def _configured(kind: str, base: type, recipe: object, parameters: dict[str, Any]) -> Any:
    if isinstance(recipe, str):
        made = build(kind, recipe, **parameters)
    elif issubclass(class_of(recipe), base):
        made = configure(recipe, parameters)
    else:
        made = recipe
    if not isinstance(made, base):
        raise TypeError(
            f"{kind} must be a name, a recipe or a swarmkit.{base.__name__}, not {made!r}"
        )
    return made
