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
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{secrets.token_hex(4)}{target.suffix}")
    try:
        scratch.touch()
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        scratch.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, scratch, str(scratch)):  # which users never see
            error.filename = str(path)
        raise
    finally:
        with contextlib.suppress(OSError):
            scratch.unlink()


def write_whole(path: Path, content: bytes, durable: bool = True) -> None:
    """Replace a file. If `durable`, wait for the disk, so that a power cut cannot lose both."""
    with replacing(path) as scratch, scratch.open("wb") as stream:
        stream.write(content)
        if durable:
            stream.flush()
            os.fsync(stream.fileno())
