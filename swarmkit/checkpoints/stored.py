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

from swarmkit.checkpoints.answers import Answer
from swarmkit.checkpoints.identity import OPTIMIZER, Identity
from swarmkit.checkpoints.probes import Probe
from swarmkit.core import codec
from swarmkit.core.arrays import Array, Floats
from swarmkit.core.atomic import write_whole
from swarmkit.core.history import History
from swarmkit.core.parameters import typed

VERSION = 2
_FIRST_LINE = re.compile(rb"swarmkit checkpoint (\d{1,9}) (\w+)\n")


@attrs.frozen(eq=False, kw_only=True)
class Checkpoint:
    """A run as it was last saved.

    `x` is the best solution, in the space that `kind` names: a "box" (for clustering, the centres
    in a row) or "labels". It is None before the first step ends. `stop_reason` is None unless the
    run is over. With several objectives, `x`, `value`, `front` and `xs` are as in a FrontResult,
    but candidates are not decoded. `variables` is `x` by name, where the variables have names; an
    option that is neither a number nor a string is given as text.
    """

    x: Floats | None = typed(np.ndarray | None)
    variables: dict[str, Any] | None = typed(dict | None, default=None)
    kind: str = typed(str)
    value: float = typed(float)
    violation: float = typed(float)
    evaluations: int = typed(int)
    failures: int = typed(int, default=0)
    seconds: float = typed(float)
    stop_reason: str | None = typed(str | None)
    history: History
    optimizer: str = typed(str)
    seed: int = typed(int)
    front: Floats | None = typed(np.ndarray | None, repr=False, default=None)
    xs: Floats | None = typed(np.ndarray | None, repr=False, default=None)
    stages: list[Any] = typed(list, tuple, repr=False, factory=list)  # earlier Pareto fronts
    # What is needed to resume: the call, the search with its digest, and the answers since.
    call: Identity = typed(dict, str, repr=False)
    probes: list[Probe] = typed(list, tuple, repr=False, factory=list)
    search: Array = typed(np.ndarray, repr=False)
    search_digest: str = typed(str, repr=False)
    answers: list[Answer] = typed(list, tuple, repr=False, factory=list)


def write_checkpoint(path: Path, checkpoint: Checkpoint, durable: bool) -> None:
    fields = attrs.asdict(checkpoint, recurse=False)
    fields["history"] = attrs.asdict(checkpoint.history, recurse=False)
    fields["probes"] = list(map(tuple, checkpoint.probes))
    content = codec.encode(fields)
    first_line = f"swarmkit checkpoint {VERSION} {hashlib.sha256(content).hexdigest()}\n"
    write_whole(path, first_line.encode() + content, durable)


def read_checkpoint(path: str | os.PathLike[str]) -> Checkpoint:
    """The best solution and history in a checkpoint of this or any earlier release."""
    with Path(path).open("rb") as stream:
        first_line = _FIRST_LINE.fullmatch(stream.readline(200))
        if not first_line:
            raise ValueError(f"{path} is damaged, or is not a swarmkit checkpoint")
        if (version := int(first_line[1])) not in (1, VERSION):
            raise ValueError(
                f"{path} is a checkpoint of version {version}; this swarmkit reads up to {VERSION}"
            )
        content = stream.read()
    if hashlib.sha256(content).hexdigest().encode() != first_line[2]:
        raise ValueError(f"{path} is damaged: it does not match its checksum")
    try:
        fields = codec.decode(content)
        if version == 1:
            fields = _from_version_1(fields)
        history, probes = History(**fields.pop("history")), fields.pop("probes")
        return Checkpoint(history=history, probes=[Probe(*each) for each in probes], **fields)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from error


def _from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It named the recipe that ran, not the one asked for, and kept its seconds in the search."""
    call, first = fields["call"], fields.pop("first_answer", None)
    search = codec.decode(fields["search"].tobytes(), lambda module, name, values: values)
    return fields | {
        "seconds": search["tally"]["seconds"],
        "optimizer": call.pop(OPTIMIZER),
        "probes": [Probe.of(first)] if first else [],
        "search_digest": call.pop("swarmkit's version"),
    }
