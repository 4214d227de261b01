"""Many rows, a bounded number at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

ROWS_AT_ONCE = 2000
Element = TypeVar("Element")


def batches(elements: Iterable[Element], size: int = ROWS_AT_ONCE) -> Iterator[list[Element]]:
    remaining = iter(elements)
    while batch := list(islice(remaining, size)):
        yield batch
