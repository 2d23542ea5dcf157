"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Source = Annotated[
    str,
    Argument(
        metavar="FILE",
        help="CSV, TSV, aligned text, xlsx, Parquet, ARFF or .npy; - for standard input; an image; "
        "or sample:wine, sample:iris, sample:digits.",
    ),
]

Objective = Annotated[
    str, Option(metavar="NAME", help="What to minimise: sse, distance, or another from `list`.")
]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
MaxSeconds = Annotated[float | None, Option(metavar="S", help="Search for this long.")]
MaxEvaluations = Annotated[int | None, Option(metavar="N", help="Try this many candidates.")]
Threads = Annotated[int | None, Option(metavar="N", help="Threads to search on [default: all].")]

Scale = Annotated[
    str, Option(metavar="standard|minmax|none", help="How to put the columns on one scale.")
]
Truth = Annotated[
    str | None, Option(metavar="COLUMN", help="Known classes, to score the clusters against.")
]
Columns = Annotated[
    list[str] | None,
    Option(metavar="COLUMNS", help="Use only these: names, or positions from 1, as in a,b,4..7."),
]
Ignore = Annotated[list[str] | None, Option(metavar="COLUMNS", help="Leave these out.")]
Missing = Annotated[
    str | None, Option(metavar="drop|mean|median", help="Leave out rows with gaps, or fill them.")
]

Encoding = Annotated[str | None, Option(metavar="NAME", help="As in utf-8 [default: detected].")]
Delimiter = Annotated[
    str | None, Option(metavar="CHAR", help="A character, tab or space [default: detected].")
]
Decimal = Annotated[str | None, Option(metavar=".|,", help="The decimal mark [default: detected].")]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether the first row holds names [default: detected]."),
]
Skip = Annotated[int, Option(metavar="N", min=0, help="Lines to skip above the table.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]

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
