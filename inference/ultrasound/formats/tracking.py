"""PLUS names each transform by two spaces, as in ProbeToTracker. A pose is a chain of them."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

import numpy as np

from inference.refusal import Refusal
from inference.sources import Source
from inference.ultrasound.clip import PIXEL_MM
from inference.volumes.geometry import Affine

Link = tuple[str, str]
Transforms = dict[Link, Affine | None]
"""None where the tracker lost sight of a marker."""

NAME = re.compile(r"(\w+?)To([A-Z0-9]\w*)Transform")
SPACES = "ras", "patient", "reference", "tracker", "world"
"""The most useful first: a navigation system's own patient, then a marker on the patient."""

CONFIGURATION_BYTES = 1 << 20


def fixed_transforms(sweep: str, files: Sequence[Source]) -> tuple[list[Source], Transforms]:
    """The configuration that is meant for this sweep, if there is one, and its transforms."""
    folder, stem = posixpath.dirname(sweep), sweep.removesuffix(posixpath.splitext(sweep)[1])
    near = [file for file in files if posixpath.dirname(file.name) == folder] or files
    # PLUS saves "name_config.xml" beside "name.igs.mha".
    named = [file for file in near if file.name.startswith(f"{stem.removesuffix('.igs')}_config")]
    found = {file: each for file in named or near if (each := _configured(file))}
    if len(found) > 1:
        raise Refusal(f"{sweep} came with several PLUS configurations. Send only its own.")
    return list(found), next(iter(found.values()), {})


def image_poses(frames: Sequence[Mapping[str, str]], fixed: Transforms) -> list[Affine | None]:
    """From each frame's pixels to one space that stays still. Empty if no chain leads there."""
    recorded = [_recorded(fields) for fields in frames]
    moving = {link for transforms in recorded for link in transforms}
    chains = _chains(sorted(moving) + sorted(fixed))
    for space in SPACES:
        chain = chains.get(space, [])
        # A reference marker that was set up but never used must not cost the whole sweep.
        if any(link in moving for link, _ in chain):
            poses = [_followed(chain, fixed | dict.fromkeys(moving) | each) for each in recorded]
            if any(pose is not None for pose in poses):
                return poses
    return [None] * len(frames) if chains.keys() & set(SPACES) else []


def _configured(file: Source) -> Transforms:
    if file.path.stat().st_size > CONFIGURATION_BYTES:
        return {}
    try:
        items = ElementTree.parse(file.path).iterfind("CoordinateDefinitions/Transform")
    except (ElementTree.ParseError, ValueError, LookupError):
        return {}
    return {
        (item.get("From", "").lower(), item.get("To", "").lower()): _matrix(item.get("Matrix", ""))
        for item in items
    }


def _recorded(fields: Mapping[str, str]) -> Transforms:
    whole = all(fields.get(key, "OK").upper() == "OK" for key in ("ImageStatus", "Status"))
    return {
        (found[1].lower(), found[2].lower()): _matrix(value)
        if whole and fields.get(f"{key}Status", "OK").upper() == "OK"
        else None
        for key, value in fields.items()
        if (found := NAME.fullmatch(key))
    }


def _matrix(text: str) -> Affine | None:
    try:
        matrix = np.array(text.split(), float).reshape(4, 4)
    except ValueError:
        return None
    return matrix if (np.abs(matrix) < 1e6).all() else None


def _chains(links: Sequence[Link]) -> dict[str, list[tuple[Link, bool]]]:
    """The shortest way from the image to each space: its links, and whether each runs forwards."""
    chains, reached = {"image": list[tuple[Link, bool]]()}, ["image"]
    for space in reached:
        for link in links:
            forwards = link[0] == space
            if space in link and (other := link[forwards]) not in chains:
                chains[other] = [*chains[space], (link, forwards)]
                reached.append(other)
    return chains


def _followed(chain: Sequence[tuple[Link, bool]], transforms: Transforms) -> Affine | None:
    pose = np.eye(4)
    for link, forwards in chain:
        if (matrix := transforms[link]) is None:
            return None
        pose = (matrix if forwards else np.linalg.pinv(matrix)) @ pose
    # A calibration's third column is arbitrary, and often zero.
    across, down = pose[:3, :2].T
    normal, sides = np.cross(across, down), np.linalg.norm([across, down], axis=1)
    area = np.linalg.norm(normal)
    if not (PIXEL_MM[0] <= sides.min() <= sides.max() <= PIXEL_MM[1] and area > sides.prod() / 2):
        return None
    pose[:3, 2], pose[3] = normal / area, (0, 0, 0, 1)
    return pose
