"""`swarmkit reproduce`: the two papers' experiments, beside their published figures."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from swarmkit.cli import options
from swarmkit.cli.terminal import note, say, show_table
from swarmkit.core.wording import number_text

if TYPE_CHECKING:
    from swarmkit.studies import Study
    from swarmkit.studies.reproduction.tables import Rows

DataDir = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        help="A folder of the UCI sets as wine.csv, wbc.csv, ..., each with a `class` column "
        "[default: only the bundled wine and iris].",
    ),
]
Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="For the tables and plots.")]
Runs = Annotated[int, Option(metavar="N", min=1, max=1000, help="Runs of each method on each set.")]


def reproduce(
    data_dir: DataDir = None,
    output: Folder = Path("reproduction"),
    runs: Runs = 20,
    seed: options.Seed = 0,
    workers: options.Workers = None,
) -> None:
    """Repeat the experiments of Ghosh et al. (2008) and Zhang et al. (2010)."""
    from swarmkit import plots
    from swarmkit.studies.reproduction import experiments, figures, sources, tables

    cases = sources.load_cases(data_dir)
    if absent := [name for name in sources.NAMES if name not in cases]:
        note(f"Not run, since their files are missing (see --data-dir): {', '.join(absent)}.")
    for name, case in cases.items():
        for line in case.notes:
            note(f"{name}: {line}")
    output.mkdir(parents=True, exist_ok=True)
    plan = experiments.Experiments(cases, runs, seed, workers)
    if ghosh := plan.ghosh():
        second, third = tables.table_2(ghosh), tables.table_3(ghosh, cases)
        tables.write(second, output / "ghosh-table-2.csv")
        tables.write(third, output / "ghosh-table-3.csv")
        _show_table_2(second, tables.MEASURES, runs)
        if narrowed := ", ".join(ghosh.narrowed):
            say(f"\nThe paper's δ leaves APC fewer than k groups on {narrowed}.")
            say("There its runs span a range about our δ, below.")
        _show_table_3(third)
        _note_failures(ghosh.apc, *ghosh.baselines)
    for number, parameter in enumerate(experiments.SWEEPS, 2):
        if sweep := plan.sweep(parameter):
            plots.save(
                figures.sweep_figure(sweep, parameter), output / f"ghosh-figure-{number}.png"
            )
    if zhang := plan.zhang():
        comparison = tables.zhang_table(zhang)
        tables.write(comparison, output / "zhang-comparison.csv")
        _show_zhang(comparison, runs)
        _note_failures(zhang)
    note(f"Wrote the tables and plots to {output}.")


def _show_table_2(rows: "Rows", titles: dict[str, str], runs: int) -> None:
    say(f"Ghosh et al. (2008), Table 2: the mean of {runs} runs, and its #rank")
    say("APC's runs span the paper's range of δ. The paper's seconds are those of a 3.2 GHz Xeon.")
    for dataset, of_set in itertools.groupby(rows, lambda row: row["dataset"]):
        lines: dict[tuple[str, str], list[str]] = {}
        for row, (source, prefix) in itertools.product(
            of_set, [("ours", ""), ("paper", "published_")]
        ):
            digits = 2 if row["measure"] == "seconds" else 7 if row["measure"] == "beta" else 6
            cell = number_text(row[f"{prefix}mean"], digits)
            ranked = cell if cell == "undefined" else f"{cell} #{row[f'{prefix}rank']:g}"
            lines.setdefault((row["method"], source), []).append(ranked)
        say()
        body = [[*key, *cells] for key, cells in lines.items()]
        show_table([dataset, "", *titles.values()], body, "<<>>>>>")


def _show_table_3(rows: "Rows") -> None:
    def spread(row: dict[str, Any], name: str) -> str:
        return f"{row[name]:.1f} ± {row[f'{name}_sd']:.1f}"

    say("\nGhosh et al. (2008), Table 3: APC's δ, and the clusters that ATTA-C finds")
    say("Our δ is APC's default, which has not seen the classes.\n")
    titles = ["", "Our δ", "Its Rand", "Paper's δ", "Classes", "Our clusters", "Paper's"]
    body = [
        [
            row["dataset"],
            *(f"{row[name]:.4f}" for name in ("delta", "rand_at_delta", "published_delta")),
            str(row["classes"]),
            *(spread(row, name) for name in ("clusters", "published_clusters")),
        ]
        for row in rows
    ]
    show_table(titles, body, "<>>>>>>")
    say()


def _show_zhang(rows: "Rows", runs: int) -> None:
    say(f"Zhang et al. (2010): SSE over {runs} runs, each method at its default budget")
    say("swarmkit does not have this paper's figures. auto shows the least SSE that it can find.")
    for dataset, of_set in itertools.groupby(rows, lambda row: row["dataset"]):
        body = [
            [
                row["method"],
                *(number_text(row[name], 7) for name in ("best", "mean", "worst")),
                f"{row['evaluations']:,.0f}",
                number_text(row["seconds"], 2),
            ]
            for row in of_set
        ]
        say()
        show_table([dataset, "Best", "Mean", "Worst", "Evaluations", "Seconds"], body, "<>>>>>")


def _note_failures(*studies: "Study") -> None:
    for study in studies:
        for dataset, group in itertools.groupby(study.failures, lambda run: run.problem):
            first, *others = group
            note(f"{dataset}: {1 + len(others)} runs failed, and are left out: {first.error}")
