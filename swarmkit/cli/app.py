"""The commands, as one Typer application."""

from collections.abc import Callable
from typing import Annotated

import typer

from swarmkit.checkpoints.identity import release
from swarmkit.cli import (
    cluster,
    compare,
    describe,
    listing,
    new_plugin,
    options,
    predict,
    reproduce,
    terminal,
)
from swarmkit.cli.compile import compile_ahead

app = typer.Typer(
    help="Metaheuristic clustering and optimisation. Try: swarmkit cluster sample:wine -k 3",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        terminal.say(f"swarmkit {release()}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


COMMANDS: dict[str, Callable[..., None]] = {
    "cluster": cluster.cluster,
    "compare": compare.compare,
    "predict": predict.predict,
    "reproduce": reproduce.reproduce,
    "list": listing.list_parts,
    "describe": describe.describe,
    "compile": compile_ahead,
    "new-plugin": new_plugin.new_plugin,
}
for name, command in COMMANDS.items():
    app.command(name)(options.with_groups(command))
