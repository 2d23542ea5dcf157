"""`swarmkit predict`: label new rows with a saved model."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Argument, Option

from swarmkit.cli import options, terminal

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="Written by `cluster --save`.")]
Cut = Annotated[
    int | None,
    Option("-k", "--k", metavar="N", help="Cut a model of peaks, mixture or apc at another k."),
]


def predict(
    model_file: ModelFile,
    source: options.Source,
    *,
    k: Cut = None,
    output: options.Output = None,
    as_json: options.Json = False,
    layout: options.Layout,
) -> None:
    """Label new rows, with the columns and scaling of a saved model."""
    from swarmkit import files
    from swarmkit.cli.summary import outlier_line

    model = files.Model.load(model_file)
    cut = model if k is None else model.cut(k)
    if output:
        files.check_destination(output, files.TABLE_SUFFIXES, [source, model_file])
    with terminal.progress("Labelling"):
        table = layout.open(source)
        data, labels = model.predict(table, layout.decimal)
        outliers = model.outliers(data.X, labels)
        labels = labels if cut is model else cut.label(data.X)
        if output:
            files.write_labelled(data, labels, output, outliers)
    for line in data.notes:
        terminal.note(line)

    sizes = np.bincount(labels, minlength=len(cut.numbers)).tolist()
    if as_json:
        terminal.show_json(
            {
                "rows": len(data.kept),
                "rows_used": len(labels),
                "features": data.features,
                "k": len(sizes),
                "sizes": sizes,
                "labels": data.label_column(labels).to_list(),
                "outliers": data.label_column(outliers).to_list(),
            }
        )
    else:
        terminal.say(f"{table.source}: labelled {len(labels):,} of {len(data.kept):,} rows\n")
        rows = [
            (str(number), f"{size:,}", f"{size / len(labels):.1%}")
            for number, size in enumerate(sizes)
            if size
        ]
        terminal.show_table(["Cluster", "Rows", "Share"], rows, ">>>")
        if outliers.any():
            terminal.say()
            terminal.show_table(["", ""], [("Outliers", outlier_line(data, outliers, model))])
    if output or not as_json:
        terminal.note(
            f"Wrote {output}." if output else "--output or --json gives each row's label."
        )
