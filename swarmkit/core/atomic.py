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


def write_whole(path: Path, content: bytes, durable: bool = True) -> None:
    """Replace a file. If `durable`, wait for the disk, so that even a power cut spares one."""
    with replacing(path) as scratch, scratch.open("wb") as stream:
        stream.write(content)
        if durable:
            stream.flush()
            os.fsync(stream.fileno())
