"""Keeping a second writer out of a checkpoint, a journal or a study."""

import contextlib
import os
import weakref
from pathlib import Path


class Lock:
    """The right to write `path`, until it is released or collected, or its process dies."""

    def __init__(self, path: Path) -> None:
        import filelock

        target = Path(os.path.realpath(path))
        file = target.with_name(f".{target.name}.lock")
        lock = filelock.FileLock(file, thread_local=False)
        try:
            lock.acquire(timeout=0.1)
        except filelock.Timeout:
            raise ValueError(
                f"{path} is in use by another run. Wait for it to end, or give another name."
            ) from None

        def release() -> None:
            with contextlib.suppress(OSError):  # while it is held, so that no other's is removed
                file.unlink()
            lock.release()

        self.release = weakref.finalize(self, release)
