"""The command line: one module a command. Each imports what is heavy only when it runs."""

from collections.abc import Sequence

import typer

from swarmkit.cli import (
    cluster,
    compare,
    describe,
    listing,
    new_plugin,
    predict,
    reproduce,
    terminal,
)

app = typer.Typer(
    help="Metaheuristic clustering and optimisation. Try: swarmkit cluster sample:wine -k 3",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback()(terminal.version_option)
app.command("cluster")(cluster.cluster)
app.command("compare")(compare.compare)
app.command("predict")(predict.predict)
app.command("reproduce")(reproduce.reproduce)
app.command("list")(listing.list_parts)
app.command("describe")(describe.describe)
app.command("new-plugin")(new_plugin.new_plugin)


def main(arguments: Sequence[str] | None = None) -> None:
    with terminal.reporting():
        app(arguments, prog_name="swarmkit")
