"""Users' text and numbers, made fit to show in a terminal, a plot or a page."""

import math
import re
from collections.abc import Sequence

_UNSAFE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str, limit: int | None = None) -> str:
    """With control characters spelled out, so that none can steer a terminal or break an SVG."""
    text = _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)
    if limit is None:
        return text
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def number_text(value: float | None, digits: int = 4) -> str:
    """A number to about `digits` significant digits, with no exponent unless it is extreme."""
    if value is None or math.isnan(value):
        return "undefined"
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(items: Sequence[str], limit: int = 20) -> str:
    """`a, b and 3 more`."""
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more
