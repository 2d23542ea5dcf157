"""The checkpoint file: a line with the version and a SHA-256, then what the codec wrote.

Only `search` depends on the classes of a release. It is a second encoding, nested as bytes, so
that the rest can be read without it.
"""

import hashlib
import os
import re
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from swarmkit.core import codec
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.atomic import write_whole
from swarmkit.core.history import History
from swarmkit.core.parameters import typed

Answer = tuple[list[float], list[Any]]  # a point, and what each function gave for it

VERSION = 1
_FIRST_LINE = re.compile(rb"swarmkit checkpoint (\d{1,9}) (\w+)\n")


@attrs.frozen(eq=False, kw_only=True)
class Checkpoint:
    """A run as it was last saved.

    `x` is the best solution, in the space that `kind` names: a "box" (for clustering, the centres
    in a row) or "labels". It is None before the first step ends. `stop_reason` is None unless the
    run is over.
    """

    x: Floats | None = typed(np.ndarray | None)
    kind: str = typed(str)
    value: float = typed(float)
    violation: float = typed(float)
    evaluations: int = typed(int)
    stop_reason: str | None = typed(str | None)
    history: History
    seed: int = typed(int)
    # What is needed to resume: the call's identity, the search, and the answers that came since.
    call: dict[str, str] = typed(dict, str, repr=False)
    search: Array = typed(np.ndarray, repr=False)
    answers: list[Answer] = typed(list, tuple, repr=False, factory=list)
    first_answer: Answer | None = typed(tuple | None, repr=False, default=None)

    @property
    def optimizer(self) -> str:
        return self.call["the optimizer"]


def write_checkpoint(path: Path, checkpoint: Checkpoint, durable: bool) -> None:
    fields = attrs.asdict(checkpoint, recurse=False)
    fields["history"] = attrs.asdict(checkpoint.history, recurse=False)
    content = codec.encode(fields)
    first_line = f"swarmkit checkpoint {VERSION} {hashlib.sha256(content).hexdigest()}\n"
    write_whole(path, first_line.encode() + content, durable)


def read_checkpoint(path: str | os.PathLike[str]) -> Checkpoint:
    """The best solution and history in a checkpoint of this or any earlier release."""
    with Path(path).open("rb") as stream:
        first_line = _FIRST_LINE.fullmatch(stream.readline(200))
        if not first_line:
            raise ValueError(f"{path} is damaged, or is not a swarmkit checkpoint")
        if (version := int(first_line[1])) != VERSION:
            raise ValueError(
                f"{path} is a checkpoint of version {version}; this swarmkit reads {VERSION}"
            )
        content = stream.read()
    if hashlib.sha256(content).hexdigest().encode() != first_line[2]:
        raise ValueError(f"{path} is damaged: it does not match its checksum")
    try:
        fields = codec.decode(content)
        history = History(**fields.pop("history"))
        return Checkpoint(history=history, **fields)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from error


def empty_history() -> History:
    return History(np.empty(0, np.int64), np.empty(0), np.empty(0), np.empty(0), [])
