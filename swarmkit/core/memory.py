"""How much memory a method may still take."""

import contextlib
from pathlib import Path

from swarmkit.core.errors import Unsuitable

_ALWAYS_FITS = 2**26
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def require_memory(needed: int, purpose: str, advice: str) -> None:
    """Refuse a problem, from `choose_space`, if that many bytes are not free."""
    if needed > _ALWAYS_FITS and needed > (spare := spare_bytes()):
        raise Unsuitable(
            f"needs {needed / 1e9:,.1f} GB of memory for {purpose}, and "
            f"{spare / 1e9:,.1f} GB is free; {advice}"
        )


def spare_bytes() -> int:
    """The machine's available memory, within any limit on this process or its container."""
    import psutil

    process, spare = psutil.Process(), [psutil.virtual_memory().available]
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # no container, or "max"
            spare.append(int(Path(path).read_text()) - process.memory_info().rss)
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        spare.append(limit - process.memory_info().vms)
    return max(0, min(spare))
