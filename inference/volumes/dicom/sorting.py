"""Sort DICOM files into stacks, and say why the rest are none."""

import posixpath
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from pydicom import uid

from inference.volumes.dicom import tags
from inference.volumes.dicom.frames import Frame, frames_of
from inference.volumes.dicom.instance import Instance
from inference.volumes.dicom.passes import Column, grouped, split_passes
from inference.volumes.dicom.stack import Stack
from inference.volumes.scan import Details, LeftOut

GAP_RATIO, NEIGHBOURS = 1.6, 5
"""A step this much longer than those on both sides of it is a gap, not a change of protocol."""


@dataclass(frozen=True)
class Incomplete:
    """A series that cannot be read as it stands."""

    instances: list[Instance]
    problem: str
    more_slices_would_mend_it: bool = True

    @property
    def details(self) -> Details:
        return self.instances[0].details


def sort_instances(
    instances: Sequence[Instance],
) -> tuple[list[Stack], list[Incomplete], list[LeftOut]]:
    frames, left_out = [], []
    for instance in instances:
        if (reason := _unusable(instance)) or not (own := frames_of(instance)):
            left_out.append(LeftOut(instance.source.name, reason or "an image without a position"))
        else:
            frames += own

    stacks, incomplete = [], []
    for series in grouped(frames, _series_key):
        details = series[0].instance.details
        found: list[Column] = []
        for parallel in _by_plane(series):
            passes = split_passes(parallel)
            if passes is None:
                problem = (
                    f"There are different images at the same positions in {_name(details)}, and "
                    "nothing to tell them apart. Export each scan or phase with its own UIDs."
                )
                incomplete.append(Incomplete(_instances(parallel), problem, False))
            elif len(passes[0].frames) == 1:
                reason = "a single slice; a scan needs the whole series, as a folder or zip"
                source = passes[0].frames[0].instance.source
                left_out.append(LeftOut(source.name, reason, lone_slice=source))
            else:
                found += passes
        for number, column in enumerate(found, start=1):
            name, selector = _name(details), details.series_number or details.series_uid
            if len(found) > 1:
                name, selector = f"{name}, part {number} of {len(found)}", f"{selector}.{number}"
            if gap := _gap(column, name):
                incomplete.append(Incomplete(_instances(column.frames), gap))
            else:
                stacks.append(Stack(name, selector, column.frames))
    return _with_unique_selectors(stacks), incomplete, left_out


def _unusable(instance: Instance) -> str | None:
    header, sop_class = instance.header, instance.sop_class
    if sop_class == uid.MediaStorageDirectoryStorage:
        return "a disc's index (DICOMDIR); choose the folder that holds it"
    if "Rows" not in header:
        return f"not an image but {sop_class.name}"
    if "LOCALIZER" in tags.code(header, "ImageType").upper():
        return "a localiser"
    if sop_class.startswith(uid.SecondaryCaptureImageStorage) and (
        "ImagePositionPatient" not in header
    ):
        return "a screenshot or dose sheet"
    if tags.short(header, "SamplesPerPixel", 1) != 1:
        return "a colour picture"
    if instance.modality not in {"CT", "MR", "OT", ""}:
        return f"neither CT nor MR but {instance.modality}"
    return None


def _series_key(frame: Frame) -> Hashable:
    header = frame.instance.header
    keywords = "PatientID", "PatientName", "PatientBirthDate", "StudyInstanceUID"
    identity = tuple(tags.code(header, keyword) for keyword in keywords)
    if series := tags.code(header, "SeriesInstanceUID"):
        return identity, series
    # Without UIDs, the folder and the rest of the header are all there is.
    keywords = "StudyDate", "SeriesNumber", "SeriesDescription", "FrameOfReferenceUID"
    folder = posixpath.dirname(frame.instance.source.name)
    return identity, folder, tuple(tags.code(header, keyword) for keyword in keywords)


def _by_plane(frames: list[Frame]) -> list[list[Frame]]:
    """Group by size and orientation, allowing for rounding."""
    planes: list[list[Frame]] = []
    for frame in frames:
        for plane in planes:
            steps = plane[0].steps
            if plane[0].size == frame.size and (
                frame.steps is steps
                or np.abs(frame.steps - steps).max() < 3e-3 * np.abs(steps).max()
            ):
                plane.append(frame)
                break
        else:
            planes.append([frame])
    return planes


def _gap(column: Column, name: str) -> str | None:
    steps = np.diff(column.heights)
    for at in np.flatnonzero(steps > GAP_RATIO * steps.min()).tolist():
        sides = steps[max(at - NEIGHBOURS, 0) : at], steps[at + 1 : at + 1 + NEIGHBOURS]
        usual = max(float(np.median(side)) for side in sides if side.size)
        if steps[at] > GAP_RATIO * usual:
            count = round(steps[at] / usual) - 1
            which = f"Slices {at + 2} to {at + 1 + count}" if count > 1 else f"Slice {at + 2}"
            before, after = (frame.instance.source.name for frame in column.frames[at : at + 2])
            return (
                f"{which} of {name} {'are' if count > 1 else 'is'} missing: there is a gap of "
                f"{steps[at]:.1f} mm between {before} and {after}. Export the whole series again."
            )
    return None


def _name(details: Details) -> str:
    number = f"series {details.series_number}" if details.series_number else "the series"
    return f"{number} ({details.series_description})" if details.series_description else number


def _instances(frames: Sequence[Frame]) -> list[Instance]:
    return list(dict.fromkeys(frame.instance for frame in frames))


def _with_unique_selectors(stacks: list[Stack]) -> list[Stack]:
    """Series numbers repeat between studies, and anonymisers drop them."""
    uses = Counter(stack.selector for stack in stacks)
    return [
        stack
        if stack.selector and uses[stack.selector] == 1
        else replace(stack, selector=f"n{number}", name=f"{stack.name} at {stack.sources[0].name}")
        for number, stack in enumerate(stacks, start=1)
    ]
