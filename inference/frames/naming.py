"""What files' names and folders say: which video a frame is from, and which files form a pair."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from inference.frames.video import is_video
from inference.splits import SPLIT_NAMES, Split

ROLES = {
    **dict.fromkeys(["smoky", "smoke", "smoked", "hazy", "input", "inputs", "result"], "smoky"),
    **dict.fromkeys(["clear", "gt", "target", "targets", "groundtruth", "source"], "clear"),
    **dict.fromkeys(["mask", "masks"], "mask"),
}
FRAME_NUMBER = re.compile(r"(^|[_\-. ])(frame|img|image)?\d+$", re.IGNORECASE)
NO_VIDEO = re.compile(r"(.*/)?(frame|img|image|pic|picture|photo|still|clean|dsc)s?", re.IGNORECASE)


def groups_by_name(names: Sequence[str]) -> list[str | None]:
    """The video that each file is from: its name without the frame number, under its folders.

    None where the name does not say, as when all stills are just "image" and a number.
    """
    groups = [_group(PurePosixPath(name)) for name in names]
    stills = {group for name, group in zip(names, groups, strict=True) if not is_video(name)}
    unnamed = {
        group for group in stills if len(stills - {None}) == 1 and NO_VIDEO.fullmatch(group or "")
    }
    return [
        group if is_video(name) or group not in unnamed else None
        for name, group in zip(names, groups, strict=True)
    ]


def split_by_name(name: str) -> Split | None:
    folders = reversed(PurePosixPath(name.casefold()).parts[:-1])
    return next((SPLIT_NAMES[folder] for folder in folders if folder in SPLIT_NAMES), None)


def set_by_name(name: str) -> str:
    """Its top folder, such as "real" or "generated", unless that is a split's or a role's."""
    top, _, rest = name.partition("/")
    return top if rest and top.casefold() not in {*ROLES, *SPLIT_NAMES} else ""


def paired(names: Iterable[str]) -> list[dict[str, str]]:
    """Files of one stem in neighbouring `smoky`, `clear` and `mask` folders, by their role."""
    pairs: dict[tuple[PurePosixPath, str], dict[str, str]] = {}
    for name in names:
        path = PurePosixPath(name)
        if role := ROLES.get(path.parent.name.casefold()):
            pairs.setdefault((path.parent.parent, path.stem), {})[role] = name
    return list(pairs.values())


def _group(path: PurePosixPath) -> str | None:
    if not is_video(path.name) and not FRAME_NUMBER.search(path.stem):
        return None
    folders = [part for part in path.parts[:-1] if part.casefold() not in {*ROLES, *SPLIT_NAMES}]
    stem = path.stem if is_video(path.name) else FRAME_NUMBER.sub("", path.stem)
    return "/".join(filter(None, [*folders, stem])) or None
