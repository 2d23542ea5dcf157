"""Why a method and a number of clusters were chosen, in words and as a panel."""

import math
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from swarmkit.clustering.models import Candidate, Hierarchical
from swarmkit.clustering.result import ClusterResult
from swarmkit.core.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TITLES = ["k", "Evidence", "Last split", "At", ""]
LEGEND = "Evidence is a split's lead over chance, in about standard errors; those above 0 are made."
_TALLEST = 12.0  # bars are cut off at so many standard errors


@runtime_checkable
class Chosen(Protocol):
    """The model of a recipe that chose between methods. It read these `columns`, or all."""

    method: str
    reason: str
    columns: Array | None


def method_of(result: ClusterResult) -> str:
    """The recipe whose clusters these are."""
    return result.model.method if isinstance(result.model, Chosen) else result.optimizer


def reason_for(result: ClusterResult) -> str | None:
    return result.model.reason if isinstance(result.model, Chosen) else None


def candidates(result: ClusterResult) -> list[Candidate]:
    """The numbers of clusters that the method considered, if it found k itself."""
    return result.model.candidates() if isinstance(result.model, Hierarchical) else []


def cells(candidate: Candidate) -> list[str]:
    k, evidence, basis, (large, small), verdict = candidate
    if k == 1:
        return ["1", "", "", "", verdict]
    strength = f"{evidence:+.1f}" if math.isfinite(evidence) else ("none", "certain")[evidence > 0]
    return [str(k), strength, f"{large:.1%} | {small:.1%}", basis, verdict]


def record(candidate: Candidate) -> dict[str, Any]:
    """A candidate as a dict for JSON, with None for infinite evidence."""
    evidence = candidate.evidence if math.isfinite(candidate.evidence) else None
    return candidate._asdict() | {"evidence": evidence}


def draw(axes: "Axes", result: ClusterResult) -> None:
    """A bar for the split that makes each k. The last one above the line is the choice."""
    from swarmkit.plots.canvas import ACCENT, INK, PALETTE

    rows = candidates(result)
    colours = {"found": ACCENT, "close": PALETTE[1], "given": PALETTE[0], "": INK}
    for place, row in enumerate(rows):
        height = 0.0 if row.k == 1 else max(-_TALLEST, min(row.evidence, _TALLEST))
        bar = axes.bar(place, height, 0.6, color=colours[row.verdict])
        axes.bar_label(
            bar, ["\n".join(filter(None, [row.verdict, cells(row)[1]]))], size=8, padding=2
        )
    axes.axhline(0, color=INK, lw=0.8)
    axes.use_sticky_edges = False
    axes.margins(y=0.5)
    axes.set_xticks(range(len(rows)), [str(row.k) for row in rows])
    axes.set(
        title=f"Why k = {result.model.found}", xlabel="k", ylabel="evidence for its last split"
    )
