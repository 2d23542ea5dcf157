"""The command line: one module a command. Each imports what is heavy only when it runs."""

import atexit
import gc
import signal
import sys
from collections.abc import Sequence


class _Terminated(BaseException):
    """SIGTERM, as an exception, so that unfinished files and workers are cleaned up."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command: by default the one that started this process."""
    if arguments is None:
        # Looking for garbage among imported modules would take a third of a short command's time.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        signal.signal(signal.SIGTERM, _terminate)
    try:
        from swarmkit.cli import terminal  # imported here, so that Ctrl-C meanwhile is caught
        from swarmkit.cli.app import app

        with terminal.reporting():
            app(arguments, prog_name="swarmkit")
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)
    except _Terminated:
        print("Terminated.", file=sys.stderr)
        sys.exit(128 + signal.SIGTERM)


def _terminate(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a second one ends the process at once
    raise _Terminated
