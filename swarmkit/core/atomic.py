"""Replacing a file so that a reader, or a crash, finds either the old one or the new."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes `path`'s place once it is complete, and otherwise vanishes."""
    path = path.resolve()
    scratch = path.with_name(f".{secrets.token_hex(4)}{path.suffix}")
    try:
        scratch.touch()
        if path.exists():
            shutil.copymode(path, scratch)
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_durably(path: Path, content: bytes) -> None:
    """Replace a file with one that has reached the disk, so that a power cut spares one of them."""
    with replacing(path) as scratch, scratch.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
