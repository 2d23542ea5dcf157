"""The errors that swarmkit raises beyond plain ValueError and TypeError, and their wording."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swarmkit.core.result import Result


class Unsuitable(ValueError):
    """An optimizer cannot take this problem. Raised before anything is evaluated."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `result` is the best so far, or None if there is none yet."""

    def __init__(self, result: "Result | None" = None) -> None:
        super().__init__()
        self.result = result


def unknown(kind: str, name: str, known: Iterable[str], meant: str | None = None) -> str:
    """The message for a name that is not among the known ones, with the nearest suggested."""
    names = sorted(known)
    nearest = difflib.get_close_matches(meant or name.lower(), names, n=1, cutoff=0.65)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choices = f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
    return f"unknown {kind} {name[:80]!r}.{hint} {choices}"


@contextlib.contextmanager
def naming(source: object) -> Iterator[None]:
    """Say which file, or other named input, an error is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from error
