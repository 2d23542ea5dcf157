"""`swarmkit cluster` on an image."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from swarmkit.cli import terminal
from swarmkit.core.arrays import Array
from swarmkit.core.wording import counted, number_text
from swarmkit.plots import choice

if TYPE_CHECKING:
    from swarmkit.cli.request import Request
    from swarmkit.images import Segmentation

Position = Annotated[
    float,
    Option(metavar="W", min=0, help="For an image: how much place counts beside colour; try 0.5."),
]
_MOST_ROWS = 30
_HARMLESS_SCALES = None, "standard", "none"  # a colour's channels always share one scale


def refuse(request: "Request", **for_tables: object) -> None:
    """Refuse the options that apply only to tables."""
    for group in request.constraints, request.features, request.criterion:
        for_tables |= group.keywords()
    for_tables |= {"objective": None, "scale": request.features.scale not in _HARMLESS_SCALES}
    if given := [f"--{name.replace('_', '-')}" for name, value in for_tables.items() if value]:
        raise ValueError(f"{', '.join(given)} cannot be used with an image")
    if len(request.counts) > 1:
        raise ValueError("an image takes one -k, not a range")


def run(
    source: str,
    request: "Request",
    position: float,
    output: Path | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    from swarmkit import images, plots
    from swarmkit.files.images import read_picture
    from swarmkit.images.figure import before_and_after

    k, objective = request.counts[0], request.criterion.objective_name
    settings: dict[str, Any] = {"checkpoint": request.checkpoint, "position": position}
    with terminal.progress("Reading"):
        picture = read_picture(source)
    if output:
        picture.check_destination(output)
    with terminal.progress("Clustering"):
        segments = images.segment(
            picture, k, request.optimizer, objective=objective, **settings, **request.limits
        )
    if k and segments.k < k:
        terminal.note(f"The image needs only {segments.k} of the {k} colours.")
    try:  # files first, since whatever reads stdout may close it
        if output:
            segments.save(output)
        if plot:
            plots.save(before_and_after(segments), plot)
        terminal.note_written(output, plot)
    finally:
        if as_json:
            terminal.show_json(_report(segments))
        else:
            _show(source, segments, request)


def _features(segments: "Segmentation") -> list[str]:
    colors = ["grey"] if segments.palette.shape[1] == 1 else ["red", "green", "blue"]
    return [*colors, "y", "x"][: segments.result.centers.shape[1]]


def _report(segments: "Segmentation") -> dict[str, Any]:
    result, (height, width) = segments.result, segments.labels.shape
    labels = segments.labels.ravel().tolist()
    return {
        "rows": len(labels),
        "rows_used": int(segments.sizes.sum()),
        "width": width,
        "height": height,
        "features": _features(segments),
        "k": segments.k,
        "optimizer": choice.method_of(result),
        "value": terminal.finite(result.value),
        "seconds": result.seconds,
        "seed": result.seed,
        "metrics": {"mean_squared_error": segments.error, "psnr": terminal.finite(segments.psnr)},
        "candidates": list(map(choice.record, choice.candidates(result))),
        "sizes": segments.sizes.tolist(),
        "centers": segments.palette.tolist(),
        "labels": [None if label < 0 else label for label in labels],
    }


def _show(source: str, segments: "Segmentation", request: "Request") -> None:
    from swarmkit.cli.summary import method_line, show_candidates

    result, (height, width) = segments.result, segments.labels.shape
    terminal.say(f"{source}: {width} × {height} pixels in {counted(segments.k, 'segment')}\n")
    error = f"{number_text(segments.error, 4)} a channel (PSNR {segments.psnr:.1f} dB)"
    facts = [
        ("Features", ", ".join(_features(segments))),
        ("Method", method_line(result, request)),
        ("Result", f"mean squared error {error}; seed {result.seed}"),
    ]
    terminal.show_table(["", ""], facts)
    show_candidates(result)
    rows = [
        [str(number), f"{size:,}", f"{size / segments.sizes.sum():.1%}", _colour_text(color)]
        for number, (size, color) in enumerate(zip(segments.sizes, segments.palette, strict=True))
    ]
    terminal.say()
    terminal.show_table(["Segment", "Pixels", "Share", "Colour"], rows[:_MOST_ROWS], ">>>")
    if len(rows) > _MOST_ROWS:
        terminal.say(f"... and {len(rows) - _MOST_ROWS:,} smaller segments")


def _colour_text(color: Array) -> str:
    return f"#{color.tobytes().hex()}" if len(color) == 3 else number_text(float(color[0]), 5)
