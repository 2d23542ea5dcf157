"""Every use of Numba's and CPython's private API.

A release of Numba may break any of it, which is why pyproject.toml bounds Numba from above.
"""

import numba

if numba.config.DISABLE_JIT:
    raise RuntimeError(
        "swarmkit does not support NUMBA_DISABLE_JIT, since its kernels have no Python form. "
        "Unset the variable; to debug your own function, pass it without @numba.njit"
    )
