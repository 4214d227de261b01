"""Who trains, who picks the best checkpoint, and who is scored. Whole groups go together."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from enum import StrEnum

from inference.refusal import Refusal


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


SHARES = {Split.TRAIN: 0.7, Split.TEST: 0.2, Split.VALIDATION: 0.1}
SPLIT_NAMES = {
    **{split.value: split for split in Split},
    **{"training": Split.TRAIN, "val": Split.VALIDATION, "testing": Split.TEST},
}


def parse_split(text: str, place: str) -> Split:
    if (split := SPLIT_NAMES.get(text.casefold())) is None:
        raise Refusal(f'The split of {place} is "{text}". Write train, validation or test.')
    return split


def digest(content: str | bytes) -> str:
    """Recognises something again, and reveals nothing about it."""
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[
        :16
    ]


def assign_splits(
    sizes: Mapping[str, int],
    fixed: Mapping[str, Split] = {},
    shares: Mapping[Split, float] = SHARES,
) -> dict[str, Split]:
    """A split for each patient or video, so that items come near `shares`. `fixed` never move."""
    splits = {group: fixed[group] for group in sizes if group in fixed}
    filled: Counter[Split] = Counter()
    for group, split in splits.items():
        filled[split] += sizes[group]
    free = sorted(sizes.keys() - splits.keys(), key=lambda group: (-sizes[group], digest(group)))
    for group in free:
        size = sizes[group]
        splits[group] = min(shares, key=lambda each: (filled[each] + size / 2) / shares[each])
        filled[splits[group]] += size
    # With few groups, shares alone would leave nothing to score on.
    for split in shares:
        training = [group for group in splits if splits[group] == Split.TRAIN]
        spare = [group for group in training if group not in fixed]
        if not filled[split] and spare and len(training) > 1:
            splits[min(spare, key=sizes.__getitem__)] = split
    return splits
