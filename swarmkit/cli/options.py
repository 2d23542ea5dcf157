"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import attrs
from typer import Argument, Option

if TYPE_CHECKING:
    from swarmkit.files import Dataset, Table

Source = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="CSV, TSV, aligned text, a workbook, Parquet, JSON lines, ARFF or .npy, also zipped; "
        "- for standard input; an image; or sample:wine, sample:iris, sample:digits.",
    ),
]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write each row with its cluster as .csv, .tsv, .xlsx or .parquet; an image as .png.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object in place of the summary.")]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
Workers = Annotated[int | None, Option(metavar="N", help="Processes [default: one a core].")]
Indices = Annotated[
    list[str] | None, Option(metavar="NAMES", help="Report these indices too, as in silhouette.")
]


def index_names(given: list[str] | None) -> list[str]:
    """The names, from a repeated option or from lists with commas."""
    return [name.strip() for names in given or () for name in names.split(",")]


@attrs.frozen
class Group:
    """Options that a command takes as one argument. Each field of a subclass is one of them."""

    def keywords(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer needs it, with a parameter for each field of each Group."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and issubclass(parameter.annotation, Group):
            groups[name] = parameter.annotation
            parameters += inspect.signature(parameter.annotation).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(*map(given.pop, attrs.fields_dict(group)))
        command(**given)

    keywords = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    vars(run)["__signature__"] = inspect.Signature(keywords)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


@attrs.frozen
class Search(Group):
    """The seed and the budget, as keywords of `swarmkit.cluster` and `swarmkit.compare`."""

    seed: Seed = 0
    max_seconds: Annotated[float | None, Option(metavar="S", help="Search for this long.")] = None
    max_evaluations: Annotated[  # a float, so that 1e6 will do
        float | None, Option(metavar="N", help="Evaluate this many candidates.")
    ] = None


@attrs.frozen
class Layout(Group):
    """How to read a file, where that cannot be detected."""

    encoding: Annotated[
        str | None, Option(metavar="NAME", help="As in utf-8 [default: detected].")
    ] = None
    delimiter: Annotated[
        str | None, Option(metavar="CHAR", help="A character, tab or space [default: detected].")
    ] = None
    decimal: Annotated[
        str | None, Option(metavar=".|,", help="The decimal mark [default: detected].")
    ] = None
    header: Annotated[
        bool | None,
        Option(
            "--header/--no-header", help="Whether the first row holds names [default: detected]."
        ),
    ] = None
    skip: Annotated[int, Option(metavar="N", min=0, help="Lines to skip above the table.")] = 0
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None

    def open(self, source: str) -> "Table":
        from swarmkit import files

        reading = self.keywords()
        del reading["decimal"]  # which matters only once cells are read as numbers
        return files.open_table(source, **reading)


@attrs.frozen
class Features(Group):
    """Which of a table's columns to use, and how."""

    scale: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="How to scale the columns: standard, minmax, common or none [default: standard].",
        ),
    ] = None
    truth: Annotated[
        str | None, Option(metavar="COLUMN", help="Known classes, to score the clusters against.")
    ] = None
    columns: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMNS", help="Use only these: names, or positions from 1, as in a,b,4..7."
        ),
    ] = None
    ignore: Annotated[list[str] | None, Option(metavar="COLUMNS", help="Leave these out.")] = None
    categories: Annotated[
        bool, Option("--categories", help="Use columns of categories and yes/no flags too.")
    ] = False
    weights: Annotated[str | None, Option(metavar="COLUMN", help="How much each row counts.")] = (
        None
    )
    missing: Annotated[
        str | None,
        Option(
            metavar="drop|mean|median|keep",
            help="Leave out rows with gaps, or fill them [default: keep them if the method can].",
        ),
    ] = None

    def select(self, table: "Table", decimal: str | None) -> "Dataset":
        """The features, unscaled and with their gaps."""
        from swarmkit.files.loading import select

        columns = self.columns or (), self.ignore or (), self.categories
        return select(table, self.truth, *columns, self.weights, decimal)
