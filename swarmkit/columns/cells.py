"""Single cells as people write them: `12,5`, `1,234.5`, `(3.2)`, `$40`, `7 lbs`, `n/a`."""

import functools
import re

MISSING = {"", "?", "-", "--", "–", "—", ".", "na", "n/a", "<na>", "nan", "null", "none", "\\n"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#num!", "#ref!"}
SPACES = " '\u00a0\u202f\u2019"  # which may separate thousands under either decimal mark
THOUSANDS = {".": "," + SPACES, ",": "." + SPACES}
# An unsigned number, by its decimal mark. Groups of two digits are Indian: 12,34,567.
GRAMMAR = {
    mark: rf"(?:(?:\d+|[1-9]\d?\d?(?:,\d\d)*(?:[{group}]\d\d\d)+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][+-]?\d+)?"
    for mark, group in THOUSANDS.items()
}
# Only a currency stands before its number: `Store 12` is a name.
CURRENCY = (
    r"[A-Z]{0,2}[$¢-¥₠-₿฿]|(?:[kK]r|S?Fr|Rs|Rp)\.?|RM|zł|Kč"
    r"|USD|EUR|GBP|CHF|JPY|CNY|INR|KRW|RUB|TRY|BRL|MXN|ZAR|AED|PLN|CZK|HUF|[SND][EOK]K"
    r"|(?:AU|CA|NZ|HK|SG)D"
)
COMMON_UNIT = re.compile(rf"|{CURRENCY}|[%‰]|°[CF]?|[km]?g|[kcm]?m|m?s|min|h|m?[lL]")
_AMOUNT = re.compile(
    rf"[-+−(]?(?:({CURRENCY})\s*[-+−(]?)?(?:{GRAMMAR['.']}|{GRAMMAR[',']})[-)]?"
    rf"(?:\s*({CURRENCY}|[%‰]|(?!st|nd|rd|th)(?:°|[^\W\d_])(?:[^\W\d_]|[/.]){{0,9}}[23]?)\)?)?"
)


@functools.lru_cache(4096)
def unit_of(cell: str) -> str | None:
    """A number's unit in the singular, "" if it has none, and None if the cell is no number."""
    amount = _AMOUNT.fullmatch(cell.strip())
    return amount and re.sub(r"(?<=[a-z]{2})s$", "", amount[1] or amount[2] or "")


@functools.lru_cache(4096)
def is_number(cell: str) -> bool:
    """Whether a cell is a number in any notation, bare or with a common unit."""
    return (unit := unit_of(cell)) is not None and COMMON_UNIT.fullmatch(unit) is not None


def is_written(cell: str) -> bool:
    return cell.strip().lower() not in MISSING


@functools.lru_cache(4096)
def is_word(cell: str) -> bool:
    return not is_number(cell) and is_written(cell)
