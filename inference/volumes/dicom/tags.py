"""Codes and numbers from a header, without the cost of pydicom's conversions.

These are plain ASCII by the standard. Names and descriptions are not, and go through pydicom.
"""

from functools import cache

from pydicom import Dataset
from pydicom.multival import MultiValue
from pydicom.tag import BaseTag, Tag


@cache
def _tag(keyword: str) -> BaseTag:
    return Tag(keyword)


def raw(header: Dataset, keyword: str) -> object:
    """The stored value: good for telling equal from unequal."""
    element = header.get_item(_tag(keyword), keep_deferred=True)
    return None if element is None else element.value


def code(header: Dataset, keyword: str) -> str:
    """Several values come joined by backslashes, as stored."""
    value = raw(header, keyword)
    if isinstance(value, bytes):
        return value.decode("latin-1").strip("\0 ")
    return text(value)


def numbers(header: Dataset, keyword: str) -> list[float]:
    stored = code(header, keyword)
    return [float(part) for part in stored.split("\\")] if stored else []


def short(header: Dataset, keyword: str, default: int = 0) -> int:
    """An unsigned binary number."""
    value = raw(header, keyword)
    if isinstance(value, bytes) and value:
        return int.from_bytes(value, "big" if header.original_encoding[1] is False else "little")
    return value if isinstance(value, int) else default


def seconds(header: Dataset, keyword: str) -> float | None:
    """The time of day in a time, or in a date with a time."""
    stored = code(header, keyword).replace(":", "").split("+")[0].split("-")[0]
    stored = stored[8:] if keyword.endswith("DateTime") else stored
    try:
        return int(stored[:2]) * 3600 + int(stored[2:4] or 0) * 60 + float(stored[4:] or 0)
    except ValueError:
        return None


def text(value: object) -> str:
    """A value that pydicom has decoded."""
    if isinstance(value, MultiValue | list):
        return "\\".join(map(str, value))
    return "" if value is None else str(value).replace("\0", "").strip()
